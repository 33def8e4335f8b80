//! The page of an assessment: the answer, the estimate, the signal, each further step, and what was
//! not done.

use maud::{Markup, html};
use randlab_schema::assessment::{Assessment, Pictures};
use randlab_system::shell_line;

use super::words::{self, entropy};
use super::{charts, predictions, tables};
use crate::overview::{day, engine_and_version};
use crate::page::{self, prose, section};
use crate::table::{Cell, Table};

pub fn html(assessment: &Assessment, pictures: &Pictures) -> String {
    let (captures, worst) = (&assessment.captures, assessment.worst());
    let name = match captures.as_slice() {
        [only] => only.name.clone(),
        _ => format!("{} captures", captures.len()),
    };
    let body = html! {
        (page::verdict_panel(assessment.verdict, answer(assessment)))
        (section("estimate", "The estimate", html! { .card {
            (tables::captures(assessment).html())
            .figures.pairs {
                (page::all(charts::estimators(assessment)))
                div { (page::all(charts::breakdown(assessment, pictures))) }
            }
        } }))
        @if !assessment.predictors.is_empty() {
            (section("predictors", "Predictors", html! { .card {
                p.soft { "Each guesses a sample from earlier ones, and is shown where it does best. They are randlab's own, not the standard's." }
                (predictions::table(&assessment.predictors).html())
            } }))
        }
        @if let Some((signal, worst)) = pictures.signal.as_ref().zip(worst) {
            (section("signal", "The signal", html! { .card {
                p.soft { "The worst block of " code { (worst.name) } @if assessment.keep_bits.is_some() { ", with all of its bits" } "." }
                .figures.pairs { (page::all(charts::signal(signal, assessment))) }
            } }))
        }
        @if assessment.sweep.is_some() {
            (step("sweep", "Which bits to keep", &words::sweep(assessment), html! {
                details { summary { "Every choice that was tried" } (tables::sweep(assessment).html()) }
            }))
        }
        @if let Some(tests) = &assessment.restart {
            (step("restart", "Restart tests", &words::restart(tests), html! {
                .figures.pairs { (page::all(pictures.restarts.iter().flat_map(charts::restarts))) }
            }))
        }
        @if let Some(health) = &assessment.health {
            (step("health", "Health tests", &words::health(health), html! {
                @if let Some(run) = health.run.as_ref().filter(|run| run.alarm_count > 0) { (tables::alarms(run).html()) }
            }))
        }
        @if let Some(found) = &assessment.conditioning {
            (step("conditioning", "Conditioning", &words::conditioning(found), html! {}))
        }
        @if assessment.ptg2.is_some() {
            (step("standards", "Other standards", &words::standards(assessment), html! {}))
        }
        (step("not-done", "Not done", &assessment.not_done, html! {}))
        (section("reproduce", "To reproduce this assessment", provenance(assessment)))
    };
    let day = day(&assessment.started_at);
    page::page(
        &format!("{}: {name} · randlab", assessment.verdict),
        format!("SP 800-90B assessment · {name} · {day}"),
        body,
    )
}

fn answer(assessment: &Assessment) -> Markup {
    let standard = assessment.sp800_90b_min_entropy;
    let standard = standard.filter(|_| standard != assessment.min_entropy);
    let figures = [
        ("Min-entropy", assessment.min_entropy.map(entropy)),
        ("By SP 800-90B alone", standard.map(entropy)),
        ("Claim", assessment.claim.map(|claim| claim.to_string())),
        ("Margin", assessment.margin.map(words::margin)),
        ("Largest claim", assessment.largest_claim.map(entropy)),
        ("Bits kept", assessment.keep_bits.clone()),
    ];
    html! {
        (page::headline(&assessment.headline))
        .tiles { (page::facts(figures.into_iter().filter_map(|(label, figure)| Some((label, figure?))))) }
        (page::list("Why", &assessment.reasons))
        (page::list("Warnings", &assessment.warnings))
        p.next.soft { "This is a statistical estimate and not a certificate. See " a href="#not-done" { "what was not done" } "." }
    }
}

fn step(id: &str, title: &str, lines: &[String], more: Markup) -> Markup {
    section(
        id,
        title,
        html! { .card { ul { @for line in lines { li { (prose(line)) } } } (more) } },
    )
}

fn provenance(assessment: &Assessment) -> Markup {
    let engines: Vec<String> = assessment.engines.iter().map(engine_and_version).collect();
    let captures = assessment
        .captures
        .iter()
        .map(|capture| [&capture.name, "as decoded", &capture.input.sha256].map(Cell::text));
    let submitted = assessment.submission.iter().map(|file| {
        [
            &format!("submission/{}", file.file),
            &file.content,
            &file.sha256,
        ]
        .map(Cell::text)
    });
    html! { .card {
        (page::facts([
            ("Command", html! { code { (shell_line(&assessment.command)) } }),
            ("Track", html! { (assessment.track) }),
            ("Engines", html! { (engines.join(" and ")) }),
            ("Started", html! { (assessment.started_at) }),
        ]))
        .engines { (Table::new(["File", "Content", "SHA-256"], captures.chain(submitted)).html()) }
    } }
}
