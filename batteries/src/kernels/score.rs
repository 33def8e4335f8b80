//! A statistic with its p-value and the figures behind it.

use std::f64::consts::SQRT_2;

use randlab_schema::stats::sts::{Class, Count, Detail, Distribution};

use crate::special::{chi_square_tail, erfc, normal_cdf};

/// Beyond this many standard deviations a normal tail underflows.
const NORMAL_RANGE: f64 = 39.0;

#[derive(Clone, Debug)]
pub struct Score {
    pub p: f64,
    /// GM/T's Q: the upper tail alone.
    pub q: f64,
    pub detail: Detail,
}

impl Score {
    fn upper_tail(p: f64, statistic: f64, distribution: Distribution) -> Self {
        let detail = Detail {
            // A constant stream makes the Runs statistic infinite, which JSON cannot hold.
            statistic: statistic.clamp(f64::MIN, f64::MAX),
            distribution,
            counts: Vec::new(),
            quantities: Vec::new(),
        };
        Self { p, q: p, detail }
    }

    pub fn normal(z: f64) -> Self {
        let one_sided = Self::upper_tail(normal_cdf(-z), z, Distribution::Normal);
        Self {
            p: erfc(z.abs() / SQRT_2),
            ..one_sided
        }
    }

    pub fn chi_square(statistic: f64, degrees_of_freedom: usize) -> Self {
        let p = chi_square_tail(statistic, degrees_of_freedom as f64);
        let degrees_of_freedom = degrees_of_freedom as u64;
        Self::upper_tail(p, statistic, Distribution::ChiSquare { degrees_of_freedom })
    }

    /// SP 800-22 section 2.13.4, with the limits of its sums cut toward zero as programs do.
    pub fn walk_maximum(maximum: i64, steps: usize) -> Self {
        let unit = maximum as f64 / (steps as f64).sqrt();
        let ratio = steps as i64 / maximum;
        let reach = (NORMAL_RANGE / unit / 4.0) as i64 + 1;
        let bands = |first: i64, shift: i64| -> f64 {
            let cdf = |multiple: i64| normal_cdf(multiple as f64 * unit);
            let indices = first.max(-reach)..=((ratio - 1) / 4).min(reach);
            indices
                .map(|k| cdf(4 * k + shift + 1) - cdf(4 * k + shift - 1))
                .sum()
        };
        let p = 1.0 - bands((1 - ratio) / 4, 0) + bands((-3 - ratio) / 4, 2);
        let distribution = Distribution::WalkMaximum {
            steps: steps as u64,
        };
        Self::upper_tail(p.clamp(0.0, 1.0), maximum as f64, distribution)
    }

    /// Pearson's chi-square over `counts`.
    pub fn fit(counts: Vec<Count>, degrees_of_freedom: usize) -> Self {
        let term =
            |count: &Count| (count.observed as f64 - count.expected).powi(2) / count.expected;
        Self::chi_square(counts.iter().map(term).sum(), degrees_of_freedom).with_counts(counts)
    }

    /// The fit of classes that go up by one from `lowest`, the outer two being open-ended.
    pub fn fit_classes(observed: &[u64], lowest: i32, probabilities: &[f64]) -> Self {
        let total = observed.iter().sum::<u64>() as f64;
        let highest = lowest + observed.len() as i32 - 1;
        let count = |((value, &observed), probability)| {
            let class = match value {
                _ if value == highest => Class::AtLeast(value),
                _ if value == lowest && value != 0 => Class::AtMost(value),
                _ => Class::Exactly(value),
            };
            Count {
                class,
                observed,
                expected: total * probability,
            }
        };
        Self::fit(
            (lowest..)
                .zip(observed)
                .zip(probabilities)
                .map(count)
                .collect(),
            observed.len() - 1,
        )
    }

    pub fn with_counts(mut self, counts: Vec<Count>) -> Self {
        self.detail.counts = counts;
        self
    }

    pub fn with_count(mut self, class: Class, observed: u64, expected: f64) -> Self {
        self.detail.counts.push(Count {
            class,
            observed,
            expected,
        });
        self
    }

    pub fn with(mut self, name: &'static str, value: f64) -> Self {
        self.detail.quantities.push((name.into(), value));
        self
    }
}
