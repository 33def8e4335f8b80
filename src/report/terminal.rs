//! What `run` prints when it is done.

use randlab_schema::diagnostics::{Diagnostics, Figures, Walkthrough};
use randlab_schema::{Manifest, SuiteResult};

use super::table::{Cell, Table, Tone};
use super::{number, overview};
use crate::ui::{self, BOLD, DIM};

const CLASSES_SHOWN: usize = 40;

/// The verdict and its reasons, then the suites; if `verbose`, then every test.
pub fn terminal(manifest: &Manifest, diagnostics: &Diagnostics, verbose: bool) -> String {
    let judgement = &manifest.judgement;
    let verdict = format!("Verdict: {}", manifest.verdict);
    let verdict = ui::paint(Tone::from(manifest.verdict).style(), verdict);
    let footnote = overview::footnote(manifest).map(|note| ui::paint(DIM, note) + "\n");
    let mut parts = vec![
        format!("{verdict}\n{}\n", ui::printable(&judgement.headline)),
        section(
            "What is wrong",
            &ui::printable(judgement.findings.join("\n")),
        ),
        section("Evidence", &table(&overview::reasons(judgement))),
        table(&overview::suites(manifest, overview::engine_kind)) + &footnote.unwrap_or_default(),
        section("Notes", &ui::printable(judgement.notes.join("\n"))),
        section(
            "Not tested",
            &ui::printable(judgement.not_tested.join("\n")),
        ),
        section(
            "Next",
            &ui::printable(judgement.next_step.as_deref().unwrap_or_default()),
        ),
    ];
    if verbose {
        for result in overview::attempted(manifest) {
            parts.extend(detail(result, overview::figures(diagnostics, result)));
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn detail(result: &SuiteResult, figures: Option<&Figures>) -> Vec<String> {
    let title = format!(
        "{} ({})",
        result.suite,
        overview::engine_and_version(&result.engine)
    );
    let metrics = overview::metrics(result, result.metrics.iter());
    let mut parts = vec![section(&title, &table(&metrics))];
    if let Some(figures) = figures {
        let title = format!("{}: p-values in each tenth from 0 to 1", result.suite);
        parts.push(section(&title, &table(&spreads(figures))));
        parts.extend(figures.walkthroughs.iter().map(|walk| {
            let title = format!("{}/{}: {}", result.suite, walk.test, walk.subject);
            section(&title, &walkthrough(walk))
        }));
    }
    parts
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
    let steps = walk.steps.iter();
    let steps = steps.map(|step| {
        format!(
            "{}: {}\n",
            ui::printable(&step.label),
            number::real(step.value)
        )
    });
    let (classes, rest) = overview::classes(walk, CLASSES_SHOWN);
    format!(
        "{}{}{}statistic {}, p-value {}",
        steps.collect::<String>(),
        table(&classes),
        rest.map(|rest| rest + "\n").unwrap_or_default(),
        number::real(walk.statistic),
        number::p_value(walk.p_value)
    )
}

fn table(table: &Table) -> String {
    if table.is_empty() {
        return String::new();
    }
    table.terminal()
}

/// An indented body under a title, or nothing if there is no body.
fn section(title: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    let body: String = body.lines().map(|line| format!("  {line}\n")).collect();
    format!("{}\n{body}", ui::paint(BOLD, title))
}
