//! How far each test's p-values can be trusted, at any size. `docs/verdict.md` has the method.

use randlab_batteries::sp800_22::Config;
use randlab_schema::stats::sts::{PValue, Test, Variant};

use crate::streams::pool::{Accuracy, CUMULATIVE_SUMS_FLOOR};

/// The p-value that stands for a stream too biased for the Runs test. That takes four standard
/// deviations, a chance of 6.3e-5. It is set higher because computed p-values below it occur too.
const RUNS_PRECONDITION: f64 = 5e-4;

/// The p-value that the verdict weighs for one stream, if it weighs any.
pub fn weighed(test: Test, p: PValue) -> Option<f64> {
    match (test, p) {
        (_, PValue::RunsPreconditionFailed) => Some(RUNS_PRECONDITION),
        (Test::CumulativeSums, PValue::Computed(p)) => Some(p.max(CUMULATIVE_SUMS_FLOOR)),
        _ => p.computed(),
    }
}

/// None for a test whose p-values cannot be relied on with these settings.
pub fn of(test: Test, config: &Config) -> Option<Accuracy> {
    let bits = config.stream_bits;
    let n = bits as f64;
    let blocks = |length: usize| (bits / length) as f64;
    let patterns = |length: usize| (length as f64).exp2();
    match test {
        Test::Frequency => Accuracy::of_counts(n, 1.0),
        _ if bits < 100 => None,
        Test::BlockFrequency => {
            let m = config.block_frequency_bits;
            Accuracy::of_counts(blocks(m) * m as f64 / 4.0, blocks(m)).filter(|_| m >= 20)
        }
        Test::CumulativeSums => Accuracy::of_counts(n / 16.0, 4.0),
        Test::Runs => Accuracy::of_counts(n / 16.0, 1.0),
        Test::LongestRun => longest_run(config),
        Test::Rank => Accuracy::of_counts(0.1336 * blocks(1024), 2.0),
        // The standard divides the variance by 4, where 3.8 is right.
        Test::Dft if bits >= 1000 => Some(Accuracy::of_counts(0.0119 * n, 1.0)?.inflated_by(0.07)),
        Test::Dft => None,
        Test::NonOverlappingTemplate => {
            let m = config.non_overlapping_template_bits;
            let share = (1.0 - (2 * m - 1) as f64 / patterns(m)) / patterns(m);
            Accuracy::of_counts(blocks(8) * share, 8.0)
        }
        Test::OverlappingTemplate if config.overlapping_template_bits == 9 => {
            let misfit = match config.variant {
                Variant::Arcetri => 0.0,
                Variant::Nist => 8.7e-5,
            };
            classes(blocks(1032), 0.0704, 5.0, misfit)
        }
        Test::OverlappingTemplate => None,
        // The standard's variance is up to 8% too small at L = 6, and 10% too large at L = 16.
        Test::Universal => Some(Accuracy::of_counts(n / 100.0, 1.0)?.inflated_by(0.09)),
        Test::ApproximateEntropy => {
            let freedom = patterns(config.approximate_entropy_bits);
            let count = n / freedom;
            // A likelihood ratio exceeds its chi-square by this many standard deviations.
            let shift = (freedom / 8.0).sqrt() / count;
            let accuracy = Accuracy::of_patterns(count / 4.0, freedom).filter(|_| shift < 0.5)?;
            Some(accuracy.inflated_by(2.0 * shift))
        }
        // A stream counts from 500 cycles, few of which reach the outer states.
        Test::RandomExcursions => Accuracy::of_counts(8.0, 5.0),
        Test::RandomExcursionsVariant => Accuracy::of_counts(5.0, 1.0),
        Test::Serial => {
            let patterns = patterns(config.serial_bits);
            Accuracy::of_patterns(n / patterns, patterns / 4.0)
        }
        Test::LinearComplexity => {
            // Both programs have 0.01047 for the first class, where 1/96 is right.
            let m = config.linear_complexity_bits;
            classes(blocks(m), 1.0 / 96.0, 6.0, 2.7e-7).filter(|_| m >= 32)
        }
    }
}

fn longest_run(config: &Config) -> Option<Accuracy> {
    let (length, rarest, freedom, misfit) = match (config.variant, config.stream_bits) {
        (Variant::Arcetri, _) => (10_000, 0.068, 6.0, 0.0),
        (Variant::Nist, ..6272) => (8, 0.1875, 3.0, 0.0),
        (Variant::Nist, ..750_000) => (128, 0.1027, 5.0, 0.0),
        (Variant::Nist, _) => (10_000, 0.068, 6.0, 4.9e-5),
    };
    let blocks = (config.stream_bits / length) as f64;
    classes(blocks, rarest, freedom, misfit)
}

/// A chi-square over blocks that are sorted into classes. `misfit` is the chi-square distance
/// between the true class probabilities and those used, which each block adds to the statistic.
fn classes(blocks: f64, rarest: f64, freedom: f64, misfit: f64) -> Option<Accuracy> {
    Some(Accuracy::of_counts(blocks * rarest, freedom)?.inflated_by(blocks * misfit))
}
