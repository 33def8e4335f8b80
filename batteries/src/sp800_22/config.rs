//! The settings of a run, and what can be said of them before any bit is read.

use std::ops::RangeInclusive;

use randlab_schema::stats::sts::{TEMPLATE_BITS, Test, Variant};

use super::reference::{self, MIN_CYCLES, OVERLAPPING_BLOCK_BITS, TEMPLATE_BLOCKS};
use crate::kernels::rank::MATRIX_BITS;
use crate::kernels::spectrum;

/// From the standard's shortest worked example to the end of its table for the Universal test.
pub const STREAM_BITS: RangeInclusive<usize> = 10..=1 << 30;

/// The recommendation of section 2.2.7, which NIST's own defaults break.
const FEW_BLOCKS: &str = "M > n/100";

/// What to run. The fields after `stream_bits` are the standard's block lengths, in bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    pub variant: Variant,
    /// Order and repeats do not matter.
    pub tests: Vec<Test>,
    pub stream_bits: usize,
    pub block_frequency_bits: usize,
    pub non_overlapping_template_bits: usize,
    pub overlapping_template_bits: usize,
    pub approximate_entropy_bits: usize,
    pub serial_bits: usize,
    pub linear_complexity_bits: usize,
}

/// A parameter that no test could be run with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the {parameter} must be from {} to {} bits, not {value}", allowed.start(), allowed.end())]
pub struct OutOfRange {
    pub parameter: Parameter,
    pub value: usize,
    pub allowed: RangeInclusive<usize>,
}

/// The numeric fields of a [`Config`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Parameter {
    #[strum(to_string = "stream length")]
    Stream,
    #[strum(to_string = "block length of BlockFrequency")]
    BlockFrequency,
    #[strum(to_string = "template length of NonOverlappingTemplate")]
    NonOverlappingTemplate,
    #[strum(to_string = "template length of OverlappingTemplate")]
    OverlappingTemplate,
    #[strum(to_string = "block length of ApproximateEntropy")]
    ApproximateEntropy,
    #[strum(to_string = "block length of Serial")]
    Serial,
    #[strum(to_string = "block length of LinearComplexity")]
    LinearComplexity,
}

impl Parameter {
    /// The values that are accepted, whether or not NIST recommends them.
    pub fn allowed(self) -> RangeInclusive<usize> {
        match self {
            Self::Stream => STREAM_BITS,
            Self::BlockFrequency => 1..=*STREAM_BITS.end(),
            Self::NonOverlappingTemplate | Self::OverlappingTemplate => TEMPLATE_BITS,
            // Both count patterns of up to 24 bits.
            Self::ApproximateEntropy => 1..=23,
            Self::Serial => 2..=24,
            // The time for a block grows with its square.
            Self::LinearComplexity => 2..=20_000,
        }
    }
}

/// What a [`Config`] will do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Review {
    /// The tests that will run, in the standard order.
    pub runnable: Vec<Test>,
    /// The tests that were asked for and will not run.
    pub unrunnable: Vec<Unrunnable>,
    /// Recommendations that runnable tests break.
    pub warnings: Vec<Warning>,
}

/// A test that cannot be computed at this stream length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{test} needs streams of {needs}")]
pub struct Unrunnable {
    pub test: Test,
    pub needs: Needs,
}

/// The stream length that a test asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Needs {
    #[strum(to_string = "at least {bits} bits")]
    AtLeast { bits: usize },
    #[strum(to_string = "at most {bits} bits")]
    AtMost { bits: usize },
}

/// A test that runs outside NIST's recommendations, so that its p-values may not be uniform.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{test}: SP 800-22 recommends {condition}, but here {actual}")]
pub struct Warning {
    pub test: Test,
    /// The recommendation in the standard's symbols, such as `M > n/100`.
    pub condition: &'static str,
    /// The values that break it, such as `M = 128 and n = 1000000`.
    pub actual: String,
    /// Whether the p-values are still close to uniform. NIST's own defaults break such advice.
    pub harmless: bool,
}

impl Config {
    /// Every test on streams of 1,000,000 bits, with the block lengths that `variant` starts with.
    pub fn new(variant: Variant) -> Self {
        Self {
            variant,
            tests: Test::ALL.to_vec(),
            stream_bits: 1_000_000,
            block_frequency_bits: match variant {
                Variant::Arcetri => 16_384,
                Variant::Nist => 128,
            },
            non_overlapping_template_bits: 9,
            overlapping_template_bits: 9,
            approximate_entropy_bits: 10,
            serial_bits: 16,
            linear_complexity_bits: 500,
        }
    }

    /// The block length of `test`, if it has one to set.
    pub fn block_bits_mut(&mut self, test: Test) -> Option<&mut usize> {
        match test {
            Test::BlockFrequency => Some(&mut self.block_frequency_bits),
            Test::NonOverlappingTemplate => Some(&mut self.non_overlapping_template_bits),
            Test::OverlappingTemplate => Some(&mut self.overlapping_template_bits),
            Test::ApproximateEntropy => Some(&mut self.approximate_entropy_bits),
            Test::Serial => Some(&mut self.serial_bits),
            Test::LinearComplexity => Some(&mut self.linear_complexity_bits),
            _ => None,
        }
    }

    /// Says which tests can run and which recommendations they break. Cheap.
    pub fn review(&self) -> Result<Review, OutOfRange> {
        self.check_ranges()?;
        let mut review = Review::default();
        for &test in Test::ALL.iter().filter(|test| self.tests.contains(test)) {
            if let Some(needs) = self.unmet_need(test) {
                review.unrunnable.push(Unrunnable { test, needs });
            } else {
                review.runnable.push(test);
                review.warnings.extend(self.warnings(test));
            }
        }
        Ok(review)
    }

    fn check_ranges(&self) -> Result<(), OutOfRange> {
        use Parameter::*;

        let values = [
            (Stream, self.stream_bits),
            (BlockFrequency, self.block_frequency_bits),
            (NonOverlappingTemplate, self.non_overlapping_template_bits),
            (OverlappingTemplate, self.overlapping_template_bits),
            (ApproximateEntropy, self.approximate_entropy_bits),
            (Serial, self.serial_bits),
            (LinearComplexity, self.linear_complexity_bits),
        ];
        for (parameter, value) in values {
            let allowed = parameter.allowed();
            if !allowed.contains(&value) {
                return Err(OutOfRange {
                    parameter,
                    value,
                    allowed,
                });
            }
        }
        Ok(())
    }

    fn unmet_need(&self, test: Test) -> Option<Needs> {
        let max_dft_bits = spectrum::max_points(self.stream_bits);
        let bits = match test {
            Test::Dft if self.stream_bits > max_dft_bits => {
                return Some(Needs::AtMost { bits: max_dft_bits });
            }
            Test::Frequency | Test::CumulativeSums | Test::Runs | Test::Dft => 0,
            Test::BlockFrequency => self.block_frequency_bits,
            // Section 2.4.2 starts at 128 bits.
            Test::LongestRun => reference::run_classes(self.variant, self.stream_bits)
                .block_bits
                .max(128),
            Test::Rank => MATRIX_BITS,
            Test::NonOverlappingTemplate => TEMPLATE_BLOCKS * self.non_overlapping_template_bits,
            Test::OverlappingTemplate => OVERLAPPING_BLOCK_BITS,
            Test::Universal => reference::universal_stream_bits(6),
            Test::ApproximateEntropy => self.approximate_entropy_bits + 1,
            // A cycle takes two steps.
            Test::RandomExcursions | Test::RandomExcursionsVariant => 2 * MIN_CYCLES as usize,
            Test::Serial => self.serial_bits,
            Test::LinearComplexity => self.linear_complexity_bits,
        };
        (self.stream_bits < bits).then_some(Needs::AtLeast { bits })
    }

    /// The "Input Size Recommendation" that ends each test's section of the standard.
    fn warnings(&self, test: Test) -> Vec<Warning> {
        let n = self.stream_bits;
        let log_n = n.ilog2() as usize;
        let long_stream = (n >= 1_000_000, "n ≥ 1000000", None);
        let template = |m| (matches!(m, 9 | 10), "m = 9 or 10", Some(('m', m)));
        // Whether each holds, how the standard writes it, and the block length that it concerns.
        let recommendations = match test {
            Test::Frequency | Test::CumulativeSums | Test::Runs => {
                vec![(n >= 100, "n ≥ 100", None)]
            }
            Test::BlockFrequency => {
                let m = self.block_frequency_bits;
                vec![
                    (n >= 100, "n ≥ 100", None),
                    (m >= 20, "M ≥ 20", Some(('M', m))),
                    (m > n / 100, FEW_BLOCKS, Some(('M', m))),
                ]
            }
            Test::LongestRun | Test::Universal => Vec::new(),
            Test::Rank => vec![(n >= 38 * MATRIX_BITS, "n ≥ 38912 (38 matrices)", None)],
            Test::Dft => vec![(n >= 1000, "n ≥ 1000", None)],
            Test::NonOverlappingTemplate => vec![template(self.non_overlapping_template_bits)],
            Test::OverlappingTemplate => {
                vec![long_stream, template(self.overlapping_template_bits)]
            }
            Test::ApproximateEntropy => {
                let m = self.approximate_entropy_bits;
                vec![(m + 5 < log_n, "m < floor(log2 n) - 5", Some(('m', m)))]
            }
            Test::RandomExcursions | Test::RandomExcursionsVariant => vec![long_stream],
            Test::Serial => {
                let m = self.serial_bits;
                vec![(m + 2 < log_n, "m < floor(log2 n) - 2", Some(('m', m)))]
            }
            Test::LinearComplexity => {
                let m = self.linear_complexity_bits;
                vec![
                    long_stream,
                    ((500..=5000).contains(&m), "500 ≤ M ≤ 5000", Some(('M', m))),
                    (n / m >= 200, "n/M ≥ 200", Some(('M', m))),
                ]
            }
        };
        let broken = recommendations.into_iter().filter(|&(holds, ..)| !holds);
        let warning = |(_, condition, block)| Warning {
            test,
            condition,
            actual: match block {
                Some((symbol, bits)) => format!("{symbol} = {bits} and n = {n}"),
                None => format!("n = {n}"),
            },
            harmless: condition == FEW_BLOCKS,
        };
        broken.map(warning).collect()
    }
}
