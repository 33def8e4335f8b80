//! How far each item's P can be trusted. `docs/verdict.md` has the method.

use randlab_schema::stats::gmt::{Item, SampleSize};

use crate::streams::pool::{Accuracy, CUMULATIVE_SUMS_FLOOR};

/// The P that the verdict weighs for one sample.
pub fn weighed(item: Item, p: f64) -> f64 {
    match item {
        Item::CumulativeForward | Item::CumulativeBackward => p.max(CUMULATIVE_SUMS_FLOOR),
        _ => p,
    }
}

/// Whether Q is one tail of a normal statistic, and so tells its sign.
pub fn is_signed(item: Item) -> bool {
    use Item::*;
    matches!(
        item,
        Monobit | Runs | BinaryDerivative { .. } | Autocorrelation { .. } | Universal | Dft
    )
}

/// At the standard's three sizes, every item has one.
pub fn of(item: Item, size: SampleSize) -> Option<Accuracy> {
    use Item::*;
    let n = size.bits() as f64;
    let patterns = |length: usize| (length as f64).exp2();
    match item {
        Monobit | BinaryDerivative { .. } | Autocorrelation { .. } => Accuracy::of_counts(n, 1.0),
        BlockFrequency { m } => Accuracy::of_counts(n / 4.0, n / m as f64),
        Poker { m } => Accuracy::of_patterns(n / m as f64 / patterns(m), patterns(m) - 1.0),
        SerialP1 { m } | SerialP2 { m } => {
            Accuracy::of_patterns(n / patterns(m), patterns(m) / 4.0)
        }
        ApproximateEntropy { m } => Accuracy::of_patterns(n / patterns(m + 2), patterns(m)),
        Runs => Accuracy::of_counts(n / 16.0, 1.0),
        // The longest classes expect about ten runs, whatever the size.
        RunsDistribution => Accuracy::of_counts(10.0, 16.0),
        LongestRunOfOnes { m } | LongestRunOfZeros { m } => {
            Accuracy::of_counts(0.068 * n / m as f64, 5.0)
        }
        MatrixRank => Accuracy::of_counts(0.1336 * n / 1024.0, 2.0),
        CumulativeForward | CumulativeBackward => Accuracy::of_counts(n / 16.0, 4.0),
        LinearComplexity { m } => Accuracy::of_counts(n / m as f64 / 96.0, 6.0),
        // The standard's variance is 5% to 6% too small at L = 7.
        Universal => Some(Accuracy::of_counts(n / 100.0, 1.0)?.inflated_by(0.06)),
        Dft => {
            // Padding ties neighbouring bins together, which raises the variance this much.
            let excess = match size {
                SampleSize::TwentyThousand => 0.65,
                SampleSize::Million => 0.06,
                SampleSize::HundredMillion => 0.35,
            };
            Some(Accuracy::of_counts(0.0125 * n, 1.0)?.inflated_by(excess))
        }
    }
}
