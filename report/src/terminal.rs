//! What `run` prints when it is done.

use randlab_schema::diagnostics::{Diagnostics, Figures, Step, Walkthrough};
use randlab_schema::{Manifest, SuiteResult};

use super::table::{Cell, Table, Tone};
use super::text::{paragraph, parts, section, table, titled};
use super::{number, overview};
use crate::style::{self, DIM};

const CLASSES_SHOWN: usize = 40;

/// The verdict and its reasons, then the suites; if `verbose`, then every test.
pub fn terminal(manifest: &Manifest, diagnostics: &Diagnostics, verbose: bool) -> String {
    let judgement = &manifest.judgement;
    let verdict = format!("Verdict: {}\n", manifest.verdict);
    let verdict = style::paint(Tone::from(manifest.verdict).style(), verdict);
    let footnote = overview::footnote(manifest).map(|note| style::paint(DIM, paragraph(note)));
    let details = overview::attempted(manifest).filter(|_| verbose);
    let details = details.map(|result| detail(result, overview::figures(diagnostics, result)));
    parts([
        verdict + &paragraph(&judgement.headline),
        section("About the input", &manifest.warnings),
        section("What is wrong", &judgement.findings),
        titled("Evidence", table(&overview::reasons(judgement))),
        table(&overview::suites(manifest, overview::engine_kind)) + &footnote.unwrap_or_default(),
        section("Notes", &judgement.notes),
        section("Not tested", &judgement.not_tested),
        section("Next", &judgement.next_step),
        parts(details),
    ])
}

fn detail(result: &SuiteResult, figures: Option<&Figures>) -> String {
    let (suite, engine) = (result.suite, overview::engine_and_version(&result.engine));
    let metrics = table(&overview::metrics(result, result.metrics.iter()));
    let mut all = vec![titled(&format!("{suite} ({engine})"), metrics)];
    if let Some(figures) = figures {
        let title = format!("{suite}: p-values in each tenth from 0 to 1");
        all.push(titled(&title, table(&spreads(figures))));
        all.extend(figures.walkthroughs.iter().map(|walk| {
            let title = format!("{suite}/{}: {}", walk.test, walk.subject);
            titled(&title, walkthrough(walk))
        }));
    }
    parts(all)
}

fn spreads(figures: &Figures) -> Table {
    let rows = figures.rows.iter().map(|row| {
        let observed = row.bins.map(|count| count.to_string()).join(" ");
        [
            Cell::text(&row.name),
            Cell::text(observed),
            Cell::number(Some(number::real(row.counted as f64 / 10.0))),
            Cell::text(format!("{} of {}", row.passed, row.counted)),
        ]
    });
    Table::new(["Row", "Observed", "Expected", "Passed"], rows)
}

fn walkthrough(walk: &Walkthrough) -> String {
    let step = |step: &Step| paragraph(format!("{}: {}", step.label, number::real(step.value)));
    let (classes, rest) = overview::classes(walk, CLASSES_SHOWN);
    format!(
        "{}{}{}statistic {}, p-value {}\n",
        walk.steps.iter().map(step).collect::<String>(),
        table(&classes),
        rest.map(paragraph).unwrap_or_default(),
        number::real(walk.statistic),
        number::p_value(walk.p_value)
    )
}
