//! What the verdict takes from Dieharder's rows.

use randlab_parsers::dieharder::ROUNDING;
use randlab_schema::{Evidence, Metric};
use serde_json::json;

use super::steps::{Reliability, Task};
use super::{Finding, RELIABILITY, STS_SERIAL, named};
use crate::external::{Tails, Trust};

/// A tie gives a perfect source one `FAILED` row now and then, but not this many.
const TOO_MANY_FAILED_ROWS: usize = 3;

/// One piece for each test: its strongest row, times its number of rows (Bonferroni's bound).
///
/// Eight decimals put a floor under every row. Were each row to get an equal share, the three tests
/// that print 75 of the 114 rows would leave the others too little ever to fail.
pub(super) fn of(findings: &[Finding]) -> Vec<Evidence> {
    let weigh = |(name, Finding { task, row }): (String, &Finding)| {
        let evidence = tails(*task).evidence(name, row.p_value, "Dieharder");
        (task.step.id, evidence)
    };
    let rows: Vec<_> = named(findings).map(weigh).collect();
    let strongest = |test: &[(u32, Evidence)]| {
        let strength = |evidence: &&Evidence| evidence.log10_p.log10();
        let best = (test.iter().map(|(_, evidence)| evidence))
            .min_by(|a, b| strength(a).total_cmp(&strength(b)))?;
        Some(Evidence {
            log10_p: best.log10_p.times(test.len() as f64),
            ..best.clone()
        })
    };
    rows.chunk_by(|a, b| a.0 == b.0)
        .filter_map(strongest)
        .collect()
}

/// Rows that share bytes cannot be multiplied, so many failures weigh no more than one.
pub(super) fn inconclusive_reason(metrics: &[Metric]) -> Option<String> {
    let trusted = json!(Reliability::Good);
    let failed = (metrics.iter())
        .filter(|metric| metric.has_failed() && metric.details.get(RELIABILITY) == Some(&trusted))
        .count();
    (failed >= TOO_MANY_FAILED_ROWS)
        .then(|| format!("{failed} rows of trusted tests are FAILED, too many to be chance"))
}

fn tails(Task { step, psamples }: Task) -> Tails {
    use Trust::{Doubtful, Heavy, Sound, Wild};
    let (low, high) = match (step.reliability(), step.id, psamples) {
        (Reliability::DoNotUse, ..) => (Wild, Wild),
        (Reliability::Suspect, ..) => (Doubtful, Doubtful),
        // Runs is not uniform, and 1,000 psamples magnify the errors of the other two.
        (_, 15 | 201 | 204, 2..) => (Heavy, Doubtful),
        // The p-value that combines psamples leans towards 1.
        (.., 2..) => (Sound, Doubtful),
        // Sums of very many terms, read against a normal distribution.
        (_, 100 | 203, _) => (Sound, Sound),
        // An exact tie, which good data often gives, is scored as 1.
        (_, 101 | STS_SERIAL | 202, _) => (Sound, Wild),
        (_, 209, _) => (Heavy, Wild),
        // Small expected counts, a fitted variance, or tails that were measured as heavy.
        (_, 0 | 3 | 4 | 8..=10 | 13 | 15 | 17 | 200 | 207 | 208, _) => (Heavy, Doubtful),
        _ => (Sound, Doubtful),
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
        let finding = |task: Task| Finding {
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
        let evidence = of(&rows.map(finding).collect::<Vec<_>>());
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
