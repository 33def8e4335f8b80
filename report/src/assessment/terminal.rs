//! What `assess`, `health` and `conditioning` print.

use randlab_schema::Verdict;
use randlab_schema::assessment::{Assessment, Capture, Conditioning, Health};
use randlab_schema::text::grouped;

use super::{predictions, tables, words};
use crate::style;
use crate::table::Tone;
use crate::text::{paragraph, parts, section, table};

/// With more blocks than this, a capture's line gives their range instead of each one.
const BLOCKS_LISTED: usize = 30;

/// The answer, its reasons, each step, and what was not done.
pub fn terminal(assessment: &Assessment) -> String {
    parts([
        verdict(assessment.verdict) + &paragraph(&assessment.headline),
        section("Why", &assessment.reasons),
        section("Warnings", &assessment.warnings),
        table(&tables::captures(assessment)),
        section(
            "Blocks, in order",
            assessment.captures.iter().filter_map(trend),
        ),
        table(&predictions::table(
            assessment
                .worst()
                .into_iter()
                .flat_map(|it| assessment.predictions_of(it)),
        )),
        section("Sweep", words::sweep(assessment)),
        table(&tables::sweep(assessment)),
        section(
            "Restart tests",
            assessment.restart.iter().flat_map(words::restart),
        ),
        assessment
            .health
            .as_ref()
            .map(health_tests)
            .unwrap_or_default(),
        assessment
            .conditioning
            .as_ref()
            .map(conditioning_terminal)
            .unwrap_or_default(),
        section("Other standards", words::standards(assessment)),
        section("Not done", &assessment.not_done),
    ])
}

pub fn health_terminal(health: &Health) -> String {
    parts([
        health
            .run
            .as_ref()
            .map(|run| verdict(run.verdict))
            .unwrap_or_default(),
        health_tests(health),
    ])
}

pub fn conditioning_terminal(found: &Conditioning) -> String {
    section("Conditioning", words::conditioning(found))
}

fn verdict(verdict: Verdict) -> String {
    style::paint(Tone::from(verdict).style(), format!("Verdict: {verdict}\n"))
}

fn health_tests(health: &Health) -> String {
    let alarms = health.run.as_ref().map(|run| {
        let more = run.alarm_count.saturating_sub(tables::ALARMS_SHOWN as u64);
        let more = (more > 0).then(|| {
            paragraph(format!(
                "There are {} more; `--json` lists up to 10,000.",
                grouped(more)
            ))
        });
        table(&tables::alarms(run)) + &more.unwrap_or_default()
    });
    parts([
        section("Health tests", words::health(health)),
        alarms.unwrap_or_default(),
    ])
}

fn trend(capture: &Capture) -> Option<String> {
    let figures: Vec<f64> = capture
        .blocks
        .iter()
        .map(|block| block.min_entropy)
        .collect();
    let trend = match *figures.as_slice() {
        [] | [_] => return None,
        [first, .., last] if figures.len() > BLOCKS_LISTED => {
            let [least, most] =
                [f64::min, f64::max].map(|pick| figures.iter().copied().fold(first, pick));
            let [first, last, least, most] = [first, last, least, most].map(words::entropy);
            format!("first {first}, last {last}, all from {least} to {most}")
        }
        _ => Vec::from_iter(figures.into_iter().map(words::entropy)).join(" "),
    };
    Some(format!("{}: {trend}", capture.name))
}
