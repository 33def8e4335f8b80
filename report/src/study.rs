//! A study's table, for the terminal, a spreadsheet and a page.

use std::collections::BTreeMap;

use anyhow::Result;
use maud::html;
use randlab_schema::text::counted;
use randlab_schema::{Digest, SkipCause, StudyRun, StudySummary, SuiteId, Verdict};

use crate::PAGE_FILE;
use crate::compare::{self, Plotted, Quantity, Reader, p_value_cell};
use crate::style;
use crate::table::{Cell, Table, Tone};
use crate::{page, text};

const REASON: &str = "reason";

pub fn terminal(study: &StudySummary) -> String {
    let verdict = style::paint(
        Tone::from(study.verdict).style(),
        format!("Verdict: {}\n", study.verdict),
    );
    // The table may fill several screens, so the verdict comes after it.
    text::parts([
        overview(study).terminal(),
        verdict + &text::paragraph(&study.headline),
        text::section("Notes", notes(study)),
        text::section("Not tested", &study.not_tested),
    ])
}

pub fn csv(study: &StudySummary) -> Result<String> {
    table(
        study,
        &Quantity::all_of(&digests(study), Reader::Program),
        Reader::Program,
    )
    .csv()
}

pub fn html(study: &StudySummary) -> String {
    let plotted = study.runs.iter().filter_map(|run| {
        Some(Plotted {
            name: &run.judged.name,
            verdict: run.judged.verdict,
            digest: run.alone.as_ref()?,
        })
    });
    let figures = table(
        study,
        &Quantity::all_of(&digests(study), Reader::Person),
        Reader::Person,
    );
    let body = html! {
        (page::verdict_panel(study.verdict, html! {
            h1 { (study.headline) }
            @for note in notes(study) { p.soft { (page::prose(&note)) } }
        }))
        (page::section("runs", "Inputs", html! { .card {
            .stacked.runs { (overview(study).html()) }
            p.soft.small { "These verdicts allow for the number of inputs. Each run's own report judges it alone." }
            (page::list("Not tested", &study.not_tested))
        } }))
        (compare::plots(&plotted.collect::<Vec<_>>()))
        (page::section("figures", "Every headline figure", html! { .card { (figures.without_column(REASON).without_blank_columns().html()) } }))
    };
    let subject = format!("study of {}", counted(study.runs.len() as u64, "input"));
    page::page(
        &format!("{}: {subject} · randlab", study.verdict),
        &subject,
        body,
    )
}

/// Narrow enough for a terminal, however many suites ran.
fn overview(study: &StudySummary) -> Table {
    table(
        study,
        &[Quantity::Bytes, Quantity::MIN_ENTROPY],
        Reader::Person,
    )
    .without_blank_columns()
}

fn table(study: &StudySummary, quantities: &[Quantity], reader: Reader) -> Table {
    let row = |run: &StudyRun| {
        let name = &run.judged.name;
        let reason = run
            .alone
            .as_ref()
            .filter(|_| run.judged.verdict != Verdict::Pass)
            .and_then(|alone| alone.reason.as_ref());
        let mut cells = vec![
            if run.alone.is_some() {
                Cell::link(name, format!("{name}/{PAGE_FILE}"))
            } else {
                Cell::text(name)
            },
            Cell::text(&run.input),
            Cell::verdict(run.judged.verdict),
            p_value_cell(run.judged.adjusted_log10_p, reader),
        ];
        let blank = || Cell::number(None::<u64>);
        cells.extend(quantities.iter().map(|quantity| {
            run.alone
                .as_ref()
                .map_or_else(blank, |alone| quantity.cell(alone, reader))
        }));
        cells.push(Cell::text(
            run.error.as_ref().or(reason).map_or("", String::as_str),
        ));
        cells
    };
    let titles = ["run", "input", "verdict", "adjusted p"]
        .map(String::from)
        .into_iter();
    let titles = titles
        .chain(quantities.iter().map(Quantity::to_string))
        .chain([REASON.to_owned()]);
    Table::new(titles, study.runs.iter().map(row))
}

/// The suites that were skipped, grouped by why and in which runs.
pub fn not_tested(runs: &[StudyRun]) -> Vec<String> {
    let mut skipped_in = BTreeMap::<(&str, SuiteId), Vec<&str>>::new();
    for run in runs {
        for result in run.alone.iter().flat_map(|alone| &alone.suites) {
            let why = match result.skip {
                Some(SkipCause::NoEngine) => "no engine; see `randlab check`",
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

fn notes(study: &StudySummary) -> Vec<String> {
    let identical = study.identical.iter().map(|names| {
        format!(
            "These captures are identical, which no sound source gives twice: {}.",
            compare::first_few(names.iter(), ", ")
        )
    });
    let differences = compare::differences(&named(study))
        .into_iter()
        .map(|difference| format!("Not alike: {difference}."));
    identical
        .chain(study.notes.iter().cloned())
        .chain(differences)
        .collect()
}

fn named(study: &StudySummary) -> Vec<(&str, &Digest)> {
    study
        .runs
        .iter()
        .filter_map(|run| Some((run.judged.name.as_str(), run.alone.as_ref()?)))
        .collect()
}

fn digests(study: &StudySummary) -> Vec<&Digest> {
    study.runs.iter().flat_map(|run| &run.alone).collect()
}
