//! `report.html`: the verdict and its reasons, the suites, the detail folded away, and last what
//! reproduces the run.

mod suite;
mod walkthrough;

use std::collections::BTreeSet;

use maud::{Markup, html};
use randlab_schema::diagnostics::Diagnostics;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{InputRecord, Manifest, Verdict};

use super::page::{self, prose, section};
use super::table::{Cell, Table};
use super::{figures, number, overview, summary};

/// The page of a run.
pub fn html(manifest: &Manifest, diagnostics: &Diagnostics) -> String {
    let input = &manifest.input;
    let (name, day) = (overview::name(input), overview::day(&manifest.started_at));
    let body = html! {
        (page::verdict_panel(manifest.verdict, verdict(manifest, diagnostics)))
        (reasons(manifest))
        (section("suites", "Suites", suites(manifest)))
        @if diagnostics.survey.bytes > 0 {
            (section("input", "The input", pictures(diagnostics, input)))
        }
        @if overview::attempted(manifest).next().is_some() {
            (section("detail", "Each suite in detail", html! {
                @for result in overview::attempted(manifest) {
                    (suite::detail(result, overview::figures(diagnostics, result)))
                }
            }))
        }
        (section("reproduce", "To reproduce this run", provenance(manifest)))
    };
    page::page(
        &format!("{}: {name} · randlab", manifest.verdict),
        format!("{name} · {} · {day}", counted(input.bytes, "byte")),
        body,
    )
}

/// What is wrong if that is plain, with its picture; else the verdict in words and figures.
fn verdict(manifest: &Manifest, diagnostics: &Diagnostics) -> Markup {
    let judgement = &manifest.judgement;
    let mut statements = judgement.findings.iter().chain([&judgement.headline]);
    let first = statements.next().map_or("", String::as_str);
    html! {
        (page::headline(first))
        @for statement in statements { p.soft { (prose(statement)) } }
        @if judgement.findings.is_empty() {
            .tiles { (page::facts(key_figures(manifest))) }
        } @else {
            .figures {
                (page::all(figures::of_fault(diagnostics)))
                // A gross fault fails at once, and has pictures enough.
                @if diagnostics.survey.faults.is_empty() {
                    (page::all(figures::by_length(diagnostics)))
                }
            }
        }
        @if let Some(step) = &judgement.next_step { p.next { b { "Next: " } (prose(step)) } }
    }
}

fn pictures(diagnostics: &Diagnostics, input: &InputRecord) -> Markup {
    let survey = &diagnostics.survey;
    html! { .card {
        p.soft {
            "Drawn from " @if survey.bytes < input.bits / 8 { "the first " } @else { "all " }
            (counted(survey.bytes, "byte")) ", in which " (number::percent(survey.share_of_ones()))
            " of the bits are ones. " (figures::missing(diagnostics).unwrap_or_default())
        }
        .figures { (page::all(figures::of_input(diagnostics, input))) }
    } }
}

fn key_figures(manifest: &Manifest) -> Vec<(&'static str, String)> {
    let results = || manifest.results.iter();
    let (all, finished): (BTreeSet<_>, BTreeSet<_>) = (
        results().map(|result| result.suite).collect(),
        (results().filter_map(|result| result.has_run().then_some(result.suite))).collect(),
    );
    let judgement = &manifest.judgement;
    let mut figures = vec![
        (
            "Suites finished",
            format!("{} of {}", finished.len(), all.len()),
        ),
        ("Statistics weighed", grouped(judgement.statistics_weighed)),
    ];
    let least_p = judgement.adjusted_log10_p;
    figures.extend(least_p.map(|p| ("Least adjusted p", p.to_string())));
    let (suite, metric) = randlab_adapters::MIN_ENTROPY;
    let entropy = results()
        .filter(|result| result.suite == suite && result.has_run())
        .find_map(|result| result.metric(metric)?.value);
    figures.extend(entropy.map(|bits| {
        let width = counted(manifest.input.bit_width.into(), "bit");
        let bits = number::significant(bits.as_f64(), 3);
        ("Min-entropy estimate", format!("{bits} of {width}"))
    }));
    figures
}

fn reasons(manifest: &Manifest) -> Markup {
    let judgement = &manifest.judgement;
    let title = match manifest.verdict {
        Verdict::Fail => "The evidence",
        _ => "What stood out",
    };
    html! {
        @if !judgement.reasons.is_empty() {
            (section("evidence", title, html! { .card {
                .stacked.reasons { (overview::reasons(judgement).html()) }
                p.soft.small {
                    "An adjusted p-value bounds the chance that a perfect source gives a result this \
                     extreme anywhere among the " (counted(judgement.statistics_weighed, "statistic"))
                    " of this run."
                }
            } }))
        }
    }
}

fn suites(manifest: &Manifest) -> Markup {
    let table = overview::suites(manifest, overview::engine_kind);
    html! { .card {
        @if !table.is_empty() {
            .stacked.suites { (table.html()) }
            p.soft.small {
                "The verdict allows for how many statistics were looked at. The status is a suite's \
                 own rule, which does not: a perfect source often fails it."
                @if let Some(footnote) = overview::footnote(manifest) { br; (footnote) }
            }
        }
        (page::list("Errors", &summary::errors(manifest)))
        (page::list("Notes", &manifest.judgement.notes))
        (page::list("Not tested", &manifest.judgement.not_tested))
        (page::list("Warnings about the input", &manifest.warnings))
    } }
}

fn provenance(manifest: &Manifest) -> Markup {
    let facts =
        overview::provenance(manifest).map(|(label, value)| (label, html! { code { (value) } }));
    let engines = overview::attempted(manifest).map(|result| {
        let receipt = result.engine.receipt.as_ref();
        let settings = result
            .settings
            .iter()
            .map(|(key, value)| match value.as_str() {
                Some(text) => format!("{key}={text}"),
                None => format!("{key}={value}"),
            });
        [
            Cell::text(result.suite),
            Cell::text(overview::engine_and_version(&result.engine)),
            Cell::text(settings.collect::<Vec<_>>().join(", ")),
            Cell::text(receipt.map_or(String::new(), |receipt| {
                format!(
                    "{} at {}, {}",
                    receipt.source, receipt.hash, receipt.compiler
                )
            })),
        ]
    });
    let engines = Table::new(["Suite", "Engine", "Settings", "Built from"], engines);
    html! { .card { (page::facts(facts)) .stacked.engines { (engines.without_blank_columns().html()) } } }
}
