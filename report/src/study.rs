//! A study's table, for the terminal, a spreadsheet and a page.

use std::collections::BTreeMap;

use anyhow::Result;
use maud::html;
use randlab_schema::text::counted;
use randlab_schema::{SkipCause, StudyRun, StudySummary, SuiteId, Verdict};

use crate::compare::{self, Plotted, Quantity, Reader, Wording, p_value_cell};
pub use crate::ranking::longest_lasting;
use crate::style;
use crate::table::{Cell, Table, Tone};
use crate::{page, ranking, text};

const REASON: &str = "reason";

pub fn terminal(study: &StudySummary) -> String {
    let tone = Tone::from(study.verdict);
    let verdict = style::paint(tone.style(), format!("Verdict: {}\n", study.verdict));
    // The table may fill several screens, so the verdict comes after it.
    text::parts([
        match study.varied[..] {
            [] if study.findings.is_empty() => overview(study),
            _ => overview(study).without_column(REASON),
        }
        .terminal(),
        ranking::map(study).map_or(String::new(), |map| {
            map.terminal() + &text::paragraph(ranking::LEGEND)
        }),
        verdict + &text::paragraph(&study.headline),
        text::section("What is wrong", &study.findings),
        text::section("Notes", notes(study)),
        text::section("Not tested", &study.not_tested),
    ])
}

pub fn csv(study: &StudySummary) -> Result<String> {
    full_table(study, Reader::Program).csv()
}

pub(crate) fn plotted(study: &StudySummary) -> Vec<Plotted<'_>> {
    let plotted = study.runs.iter().filter_map(|run| {
        Some(Plotted {
            name: &run.judged.name,
            verdict: run.judged.verdict,
            digest: run.alone.as_ref()?,
        })
    });
    plotted.collect()
}

pub fn html(study: &StudySummary) -> String {
    let figures = full_table(study, Reader::Person);
    let is_search = !study.varied.is_empty();
    let (title, count, noun) = match &study.streams {
        _ if is_search => ("Ranking", study.runs.len() as u64, "combination"),
        Some(streams) => ("Runs", streams.count, "stream"),
        None => ("Inputs", study.runs.len() as u64, "input"),
    };
    let body = html! {
        (page::verdict_panel(study.verdict, html! {
            (page::headline(&study.headline))
            @for finding in &study.findings { p { (page::prose(finding)) } }
            @for note in notes(study) { p.soft { (page::prose(&note)) } }
        }))
        (page::all(ranking::shaded_map(study)))
        (page::section("runs", title, html! { .card {
            .stacked.runs.ranking[is_search] { (overview(&with_short_reasons(study)).html()) }
            p.soft.small { "These verdicts allow for the number of runs. Each run's own report judges it alone." }
            (page::list("Not tested", &study.not_tested))
        } }))
        @if !is_search { (compare::plots(&plotted(study))) }
        (page::section("figures", "Every headline figure", html! { .card { (figures.without_column(REASON).without_blank_columns().html()) } }))
    };
    let subject = format!("study of {}", counted(count, noun));
    page::page(
        &format!("{}: {subject} · randlab", study.verdict),
        &subject,
        body,
    )
}

/// A table is to be taken in at a glance, and each row links to the rest of its reason.
fn with_short_reasons(study: &StudySummary) -> StudySummary {
    let mut study = study.clone();
    let alone = study.runs.iter_mut().flat_map(|run| &mut run.alone);
    for reason in alone.flat_map(|it| &mut it.reason) {
        reason.truncate(reason.find(". ").map_or(reason.len(), |stop| stop + 1));
    }
    study
}

/// Narrow enough for a terminal, however many suites ran.
fn overview(study: &StudySummary) -> Table {
    if !study.varied.is_empty() {
        return ranking::ranking(study);
    }
    let quantities = [Quantity::Bytes, Quantity::FailedAt, Quantity::MIN_ENTROPY];
    table(study, &quantities, Reader::Person, Wording::Plain).without_blank_columns()
}

fn full_table(study: &StudySummary, reader: Reader) -> Table {
    let digests: Vec<_> = study.runs.iter().flat_map(|run| &run.alone).collect();
    let mut quantities = Quantity::all_of(&digests, reader);
    quantities.push(Quantity::FailedAt);
    table(study, &quantities, reader, Wording::Plain)
}

pub(crate) fn table(
    study: &StudySummary,
    quantities: &[Quantity],
    reader: Reader,
    wording: Wording,
) -> Table {
    let row = |run: &StudyRun| {
        let name = &run.judged.name;
        let (verdict, alone) = (run.judged.verdict, run.alone.as_ref());
        let reason = (alone.filter(|_| verdict != Verdict::Pass)).and_then(|it| it.reason.as_ref());
        let mut cells = vec![
            match alone {
                Some(_) => Cell::link(name, format!("{name}/{}", page::PAGE_FILE)),
                None => Cell::text(name),
            },
            Cell::text(&run.input),
            wording.verdict(verdict, alone.map_or(&[], |alone| &alone.suites)),
            p_value_cell(run.judged.adjusted_log10_p),
        ];
        cells.extend(quantities.iter().map(|quantity| {
            alone.map_or(Cell::count(None), |it| quantity.cell(it, reader, wording))
        }));
        cells.extend(run.values.iter().map(Cell::text));
        let reason = run.error.as_ref().or(reason);
        cells.push(Cell::text(reason.map_or("", String::as_str)));
        cells
    };
    let mut titles = Vec::from(["run", "input", "verdict", "adjusted p"].map(String::from));
    titles.extend(quantities.iter().map(Quantity::to_string));
    titles.extend(study.varied.iter().map(|it| format!("{{{}}}", it.name)));
    titles.push(REASON.to_owned());
    Table::new(titles, study.runs.iter().map(row))
}

/// The suites that were skipped, grouped by why and in which runs.
pub fn not_tested(runs: &[StudyRun]) -> Vec<String> {
    skipped(runs, "no engine; see `randlab check`")
}

/// The same, with these words for an engine that is missing.
pub(crate) fn skipped(runs: &[StudyRun], no_engine: &str) -> Vec<String> {
    let mut skipped_in = BTreeMap::<(&str, SuiteId), Vec<&str>>::new();
    for run in runs {
        for result in run.alone.iter().flat_map(|alone| &alone.suites) {
            let why = match result.skip {
                Some(SkipCause::NoEngine) => no_engine,
                Some(SkipCause::TooLittleData) => "too little data",
                Some(SkipCause::Unsupported) => "not possible with this engine and input",
                None => continue,
            };
            let names = skipped_in.entry((why, result.suite)).or_default();
            names.push(&run.judged.name);
            names.dedup();
        }
    }
    let mut alike = BTreeMap::<(&str, Vec<&str>), Vec<&str>>::new();
    for ((why, suite), names) in skipped_in {
        alike.entry((why, names)).or_default().push(suite.as_str());
    }
    let line = |((why, names), suites): ((&str, Vec<&str>), Vec<&str>)| {
        let inputs = match names.len() == runs.len() {
            true => "any input".to_owned(),
            false => compare::first_few(names.iter(), ", "),
        };
        format!("{} did not run on {inputs}: {why}", suites.join(", "))
    };
    alike.into_iter().map(line).collect()
}

pub(crate) fn findings(study: &StudySummary) -> Vec<String> {
    let mut notes = Vec::from_iter(study.identical.iter().map(|names| {
        let names = compare::first_few(names.iter(), ", ");
        format!("These captures are identical, which no sound source gives twice: {names}.")
    }));
    notes.extend_from_slice(&study.notes);
    notes
}

pub(crate) fn differences(study: &StudySummary) -> Vec<String> {
    // The runs of a search are meant to differ, and streams are not there to be ranked.
    let alike = study
        .runs
        .iter()
        .filter(|run| !run.is_mix && study.varied.is_empty() && study.streams.is_none());
    let digests = alike.filter_map(|run| Some((&*run.judged.name, run.alone.as_ref()?)));
    compare::differences(&Vec::from_iter(digests))
}

fn notes(study: &StudySummary) -> Vec<String> {
    let differences = differences(study)
        .into_iter()
        .map(|it| format!("Not alike: {it}."));
    findings(study).into_iter().chain(differences).collect()
}
