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
    let mut rows = vec![[
        Cell::text("result"),
        Cell::text(""),
        Cell::text("verdict"),
        Cell::text(assessment.verdict),
    ]];
    let mut add = |step: &str, data: &str, name: &str, value: Option<f64>| {
        rows.extend(value.map(|value| {
            [
                Cell::text(step),
                Cell::text(data),
                Cell::text(name),
                Cell::number(Some(value)),
            ]
        }));
    };
    add("result", "", "claim", assessment.claim);
    add("result", "", "min_entropy", assessment.min_entropy);
    add("result", "", "largest_claim", assessment.largest_claim);
    for Capture {
        name,
        min_entropy,
        blocks,
        estimates,
        ..
    } in &assessment.captures
    {
        add("raw", name, "min_entropy", *min_entropy);
        for block in blocks {
            add(
                "raw",
                name,
                &format!("block from sample {}", block.first_sample),
                Some(block.min_entropy),
            );
        }
        for estimate in estimates {
            add("raw", name, &estimate.label, Some(estimate.bits_per_sample));
        }
    }
    for row in assessment.sweep.iter().flatten() {
        add(
            "sweep",
            "",
            &format!("bits {}", row.keep_bits),
            Some(row.min_entropy),
        );
    }
    if let Some(tests) = &assessment.restart {
        add("restart", "", "h_i", Some(tests.h_i));
        add(
            "restart",
            "",
            "highest_count",
            Some(tests.highest_count.into()),
        );
        add("restart", "", "cutoff", Some(tests.cutoff.into()));
        add("restart", "", "h_r", tests.h_r);
        add("restart", "", "h_c", tests.h_c);
        add("restart", "", "min_entropy", tests.min_entropy);
    }
    if let Some(health) = &assessment.health {
        add(
            "health",
            "",
            "repetition_count_cutoff",
            Some(health.repetition_count_cutoff as f64),
        );
        add(
            "health",
            "",
            "adaptive_proportion_cutoff",
            Some(health.adaptive_proportion_cutoff as f64),
        );
        add("health", "", "window", Some(health.window as f64));
        add(
            "health",
            "",
            "alarms",
            health.run.as_ref().map(|run| run.alarm_count as f64),
        );
    }
    if let Some(found) = &assessment.conditioning {
        add("conditioning", "", "h_in", Some(found.h_in));
        add("conditioning", "", "h_prime", found.h_prime);
        add("conditioning", "", "h_out", Some(found.h_out));
    }
    Table::new(["step", "capture", "name", "value"], rows).csv()
}
