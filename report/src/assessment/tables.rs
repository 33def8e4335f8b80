//! The tables of an assessment.

use anyhow::Result;
use randlab_schema::assessment::{Assessment, Capture, HealthRun};
use randlab_schema::text::grouped;

use super::words::{self, entropy};
use crate::table::{Cell, Table, Tone};

/// A longer list of alarms is left to the JSON.
pub const ALARMS_SHOWN: usize = 20;

/// Red below the claim, green at or above it.
pub fn tone(bits: f64, claim: Option<f64>) -> Tone {
    match claim {
        Some(claim) if bits < claim => Tone::Bad,
        Some(_) => Tone::Good,
        None => Tone::Neutral,
    }
}

pub fn captures(assessment: &Assessment) -> Table {
    let row = |capture: &Capture| {
        let margin = capture.min_entropy.zip(assessment.claim);
        [
            Cell::text(&capture.name),
            Cell::number(Some(grouped(capture.samples))),
            Cell::number(Some(capture.blocks.len())),
            Cell::number(capture.min_entropy.map(entropy)),
            margin.map_or(Cell::text(""), |(bits, claim)| {
                Cell::graded(words::margin(bits - claim), tone(bits, Some(claim)))
            }),
            Cell::text(capture.estimator.as_deref().unwrap_or_default()),
        ]
    };
    let header = [
        "Capture",
        "Samples",
        "Blocks",
        "Min-entropy",
        "Margin",
        "Estimator",
    ];
    Table::new(header, assessment.captures.iter().map(row)).without_blank_columns()
}

pub fn sweep(assessment: &Assessment) -> Table {
    let rows = assessment.sweep.iter().flatten().map(|row| {
        [
            Cell::text(&row.keep_bits),
            Cell::number(Some(entropy(row.min_entropy))),
            Cell::graded(if row.best { "best" } else { "" }, Tone::Good),
        ]
    });
    Table::new(["Bits kept", "Min-entropy", ""], rows)
}

pub fn alarms(run: &HealthRun) -> Table {
    let rows = run.alarms.iter().take(ALARMS_SHOWN).map(|alarm| {
        [
            Cell::number(Some(grouped(alarm.sample))),
            Cell::text(alarm.test),
            Cell::text(alarm.capture.as_deref().unwrap_or_default()),
        ]
    });
    Table::new(["Alarm at sample", "Test", "Capture"], rows).without_blank_columns()
}

/// Every figure of an assessment, one a row and unrounded.
pub fn csv(assessment: &Assessment) -> Result<String> {
    let verdict = assessment.verdict.to_string();
    let mut rows = vec![["result", "", "verdict", &verdict].map(Cell::text)];
    let mut add = |step: &str, data: &str, name: &str, value: Option<f64>| {
        let [step, data, name] = [step, data, name].map(Cell::text);
        rows.extend(value.map(|_| [step, data, name, Cell::number(value)]));
    };
    add("result", "", "claim", assessment.claim);
    add("result", "", "min_entropy", assessment.min_entropy);
    add(
        "result",
        "",
        "sp800_90b_min_entropy",
        assessment.sp800_90b_min_entropy,
    );
    add("result", "", "largest_claim", assessment.largest_claim);
    for capture @ Capture { name, .. } in &assessment.captures {
        add("raw", name, "min_entropy", capture.min_entropy);
        for block in &capture.blocks {
            let label = format!("block from sample {}", block.first_sample);
            add("raw", name, &label, Some(block.min_entropy));
        }
        for estimate in super::predictions::estimates(assessment, capture) {
            add("raw", name, &estimate.label, Some(estimate.bits_per_sample));
        }
    }
    for row in assessment.sweep.iter().flatten() {
        let label = format!("bits {}", row.keep_bits);
        add("sweep", "", &label, Some(row.min_entropy));
    }
    if let Some(tests) = &assessment.restart {
        let mut add = |name, value| add("restart", "", name, value);
        add("h_i", Some(tests.h_i));
        add("highest_count", Some(tests.highest_count.into()));
        add("cutoff", Some(tests.cutoff.into()));
        add("h_r", tests.h_r);
        add("h_c", tests.h_c);
        add("min_entropy", tests.min_entropy);
    }
    if let Some(health) = &assessment.health {
        let mut add = |name, count: u64| add("health", "", name, Some(count as f64));
        add("repetition_count_cutoff", health.repetition_count_cutoff);
        add(
            "adaptive_proportion_cutoff",
            health.adaptive_proportion_cutoff,
        );
        add("window", health.window);
        if let Some(lag) = &health.lag {
            add("lag_prediction_cutoff", lag.lag_prediction_cutoff);
            add("lag_prediction_run_cutoff", lag.lag_prediction_run_cutoff);
        }
        (health.run.iter()).for_each(|run| add("alarms", run.alarm_count));
    }
    if let Some(found) = &assessment.conditioning {
        add("conditioning", "", "h_in", Some(found.h_in));
        add("conditioning", "", "h_prime", found.h_prime);
        add("conditioning", "", "h_out", Some(found.h_out));
    }
    Table::new(["step", "capture", "name", "value"], rows).csv()
}
