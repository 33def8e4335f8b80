//! One suite's collapsible part of the page.

use maud::{Markup, html};
use randlab_schema::SuiteResult;
use randlab_schema::diagnostics::Figures;
use randlab_schema::text::{counted, grouped};

use super::walkthrough::walkthrough;
use crate::figures::of_suite;
use crate::overview;
use crate::page::{self, prose};
use crate::table::Cell;

/// Up to this many rows are shown at once; of more, only those that were flagged.
const OPEN_ROWS: usize = 24;
const MOST_ROWS: usize = 400;

pub fn detail(result: &SuiteResult, figures: Option<&Figures>) -> Markup {
    let definition = randlab_adapters::suite(result.suite).definition();
    let commands = result.commands.iter().take(OPEN_ROWS);
    let commands: Vec<_> = commands
        .map(|command| randlab_system::shell_line(&command.argv))
        .collect();
    html! { details.card {
        summary { (Cell::verdict(result.verdict).html()) (definition.title) span.soft { (result.suite) ", " (overview::engine_kind(&result.engine)) } }
        // A link to something inside a collapsed part opens it.
        p #(overview::anchor(result)) { (prose(definition.about)) }
        p.soft { (prose(definition.rule)) }
        p.soft {
            "It tested " (counted(result.consumed_bytes, "byte")) " and left "
            (grouped(result.untested_remainder_bytes)) " untested."
        }
        (page::list("Errors", &result.errors))
        (page::list("Warnings", &result.warnings))
        (page::list("Not tested", &result.not_tested))
        @if let Some(figures) = figures { .figures { (page::all(of_suite(result, figures))) } }
        (metrics(result))
        @if let Some(figures) = figures.filter(|figures| !figures.walkthroughs.is_empty()) {
            details {
                summary { "Each test, step by step" }
                .figures.pairs { @for walk in &figures.walkthroughs { (walkthrough(walk, result)) } }
            }
        }
        @if !commands.is_empty() {
            details {
                summary { "Commands" }
                ul { @for command in &commands { li { code { (command) } } } }
                @if result.commands.len() > commands.len() { p.soft { (prose("The rest are in `manifest.json`.")) } }
            }
        }
    } }
}

fn metrics(result: &SuiteResult) -> Markup {
    let count = result.metrics.len();
    let all = overview::metrics(result, result.metrics.iter().take(MOST_ROWS));
    let flagged = || result.metrics.iter().filter(|metric| metric.has_failed());
    html! {
        @if count > OPEN_ROWS {
            @let flagged_count = flagged().count();
            @if flagged_count > 0 {
                h3 {
                    "Flagged by its own rule"
                    @if flagged_count > OPEN_ROWS { ": the first " (OPEN_ROWS) " of " (grouped(flagged_count as u64)) }
                }
                (overview::metrics(result, flagged().take(OPEN_ROWS)).html())
            }
            details {
                summary { "All " (counted(count as u64, "row")) }
                (all.html())
                @if count > MOST_ROWS { p.soft { (prose("The rest are in `summary.csv`.")) } }
            }
        } @else if count > 0 {
            h3 { "Results" }
            (all.html())
        }
    }
}
