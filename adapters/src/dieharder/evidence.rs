//! What the verdict takes from Dieharder's rows.

use randlab_parsers::dieharder::ROUNDING;
use randlab_schema::{Evidence, Metric};
use serde_json::json;

use super::rows::{RELIABILITY, STS_SERIAL, TaskRow, named};
use super::steps::{Reliability, Task};
use crate::external::{TailQuality, Tails};

/// A tie, which Dieharder scores as p = 1, fails one row of a perfect source now and then, not three.
const TOO_MANY_FAILED_ROWS: usize = 3;

/// One statistic for each test: its least p-value, times its number of rows (Bonferroni's bound).
///
/// Eight decimals put a floor under every row. Were each row to get an equal share, the three tests
/// that print 75 of the 114 rows would leave the others too little ever to fail.
pub(super) fn of(results: &[TaskRow]) -> Vec<Evidence> {
    let weigh = |(name, TaskRow { task, row }): (String, &TaskRow)| {
        let evidence = tails(*task).evidence(name, row.p_value, "Dieharder");
        (task.step.id, evidence)
    };
    let rows: Vec<_> = named(results).map(weigh).collect();
    let strongest = |test: &[(u32, Evidence)]| {
        let best = (test.iter().map(|(_, evidence)| evidence))
            .min_by(|a, b| a.log10_p.total_cmp(&b.log10_p))?;
        Some(Evidence {
            log10_p: best.log10_p.times(test.len() as f64),
            ..best.clone()
        })
    };
    rows.chunk_by(|a, b| a.0 == b.0)
        .filter_map(strongest)
        .collect()
}

/// The steps read the same bytes, so their p-values cannot be multiplied into stronger evidence.
/// Several failures still rule out a pass, and so does a run without one trusted test.
pub(super) fn inconclusive_reason(metrics: &[Metric]) -> Option<String> {
    let trusted = json!(Reliability::Good);
    let rows =
        || (metrics.iter()).filter(|metric| metric.details.get(RELIABILITY) == Some(&trusted));
    if !metrics.is_empty() && rows().next().is_none() {
        return Some("every test that ran is one that Dieharder itself distrusts".to_owned());
    }
    let failed = rows().filter(|metric| metric.has_failed()).count();
    (failed >= TOO_MANY_FAILED_ROWS)
        .then(|| format!("{failed} rows of trusted tests are FAILED, too many to be chance"))
}

fn tails(Task { step, psamples }: Task) -> Tails {
    use TailQuality::{Accurate, HeavyTailed, Rough, Unreliable};
    let (low, high) = match (step.reliability(), step.id, psamples) {
        (Reliability::DoNotUse, ..) => (Unreliable, Unreliable),
        (Reliability::Suspect, ..) => (Rough, Rough),
        // Runs is not uniform, and 1,000 psamples magnify the errors of the other two.
        (_, 15 | 201 | 204, 2..) => (HeavyTailed, Rough),
        // The p-value that combines psamples leans towards 1.
        (.., 2..) => (Accurate, Rough),
        // Sums of very many terms, read against a normal distribution.
        (_, 100 | 203, _) => (Accurate, Accurate),
        // An exact tie, which good data often gives, is scored as 1.
        (_, 101 | STS_SERIAL | 202, _) => (Accurate, Unreliable),
        (_, 209, _) => (HeavyTailed, Unreliable),
        // Small expected counts, a fitted variance, or tails that were measured as heavy.
        (_, 0 | 3 | 4 | 8..=10 | 13 | 15 | 17 | 200 | 207 | 208, _) => (HeavyTailed, Rough),
        _ => (Accurate, Rough),
    };
    Tails {
        low,
        high,
        rounding: [ROUNDING; 2],
    }
}

#[cfg(test)]
mod tests {
    use randlab_schema::stats::dieharder::{Grade, Row};

    use super::super::steps::STEPS;
    use super::*;

    /// The smallest p-value of a run of every step, after allowing for every piece of evidence.
    fn adjusted(p_value: impl Fn(u32) -> f64) -> f64 {
        let tasks = STEPS.iter().map(|step| step.with(1));
        let rows = tasks.flat_map(|task| task.expected_rows().map(move |_| task));
        let result = |task: Task| TaskRow {
            task,
            row: Row {
                name: task.step.name.to_owned(),
                ntuple: 0,
                tsamples: 1,
                psamples: 1,
                p_value: p_value(task.step.id),
                grade: Grade::Passed,
            },
        };
        let evidence = of(&rows.map(result).collect::<Vec<_>>());
        assert_eq!(evidence.len(), 31);
        let p_values = evidence.iter().map(|each| each.log10_p.p_value());
        31.0 * p_values.fold(1.0, f64::min)
    }

    #[test]
    fn a_row_at_zero_can_fail_a_run_of_every_step() {
        let zero_in = |test| adjusted(|id| if id == test { 0.0 } else { 0.5 });
        assert!(zero_in(3) < 1e-4 && zero_in(203) < 1e-4);
        assert!(zero_in(2) * 16.0 < 1e-4);
        // Tests 100 and 203 have the same tails, and 1 row and 33.
        assert!((zero_in(203) / zero_in(100) - 33.0).abs() < 1e-9);
    }
}
