//! A study's table, for the terminal, a spreadsheet and a page.

use anyhow::Result;
use maud::html;
use randlab_schema::text::counted;
use randlab_schema::{Digest, StudyRun, StudySummary, Verdict};

use crate::compare::{self, Plotted, Quantity, Reader, p_value_cell};
use crate::report::table::{Cell, Table, Tone};
use crate::report::{page, text};
use crate::run::folder::REPORT;
use crate::ui;

pub fn terminal(study: &StudySummary) -> String {
    let verdict = ui::paint(
        Tone::from(study.verdict).style(),
        format!("Verdict: {}\n", study.verdict),
    );
    // The table may fill several screens, so the verdict comes after it.
    text::parts([
        overview(study).terminal(),
        verdict + &text::paragraph(&study.headline),
        text::section("Notes", notes(study)),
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
            (overview(study).html())
            p.soft.small { "These verdicts allow for the number of inputs. Each run's own report judges it alone." }
        } }))
        (compare::plots(&plotted.collect::<Vec<_>>()))
        (page::section("figures", "Every headline figure", html! { .card { (figures.without_blank_columns().html()) } }))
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
                Cell::link(name, format!("{name}/{REPORT}"))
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
        .chain(["reason".to_owned()]);
    Table::new(titles, study.runs.iter().map(row))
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
