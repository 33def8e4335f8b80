//! NIST SP 800-22: the tests, their rows and one stream's p-values.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// Lengths of template that can be asked for. The longest gives 17,622 rows.
pub const TEMPLATE_BITS: RangeInclusive<usize> = 2..=16;

/// The states of the Random Excursions test, in row order.
pub const EXCURSION_STATES: [i32; 8] = [-4, -3, -2, -1, 1, 2, 3, 4];

/// The states of the Random Excursions Variant test, in row order.
pub const EXCURSION_VARIANT_STATES: [i32; 18] = [
    -9, -8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];

/// The program whose numbers are reproduced, where the two differ.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Variant {
    /// arcetri/sts 3.2.7.
    #[default]
    Arcetri,
    /// NIST's own release 2.1.2.
    Nist,
}

/// The 15 tests, in the order in which both programs number and report them.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Test {
    Frequency,
    BlockFrequency,
    CumulativeSums,
    Runs,
    LongestRun,
    Rank,
    #[serde(rename = "DFT")]
    #[strum(serialize = "DFT")]
    Dft,
    NonOverlappingTemplate,
    OverlappingTemplate,
    Universal,
    ApproximateEntropy,
    RandomExcursions,
    RandomExcursionsVariant,
    Serial,
    LinearComplexity,
}

impl Test {
    /// Its rows among `metrics`, each of which is named by its test and then its variant.
    pub fn metrics(self, metrics: &[crate::Metric]) -> impl Iterator<Item = &crate::Metric> {
        (metrics.iter()).filter(move |metric| metric.name.split(' ').next() == Some(self.into()))
    }

    /// Every test, in order.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The test's number, from 1 to 15.
    pub fn number(self) -> usize {
        self as usize + 1
    }

    /// The test that has this number.
    pub fn from_number(number: usize) -> Option<Self> {
        Self::ALL.get(number.checked_sub(1)?).copied()
    }

    /// One label for each p-value of the test; an empty one if it has a single p-value.
    ///
    /// `template_bits` is the length of the non-overlapping templates.
    pub fn variants(self, template_bits: usize) -> Vec<String> {
        let signed = |states: &[i32]| states.iter().map(|state| format!("{state:+}")).collect();
        match self {
            Self::CumulativeSums => vec!["forward".into(), "backward".into()],
            Self::NonOverlappingTemplate => aperiodic_templates(template_bits)
                .iter()
                .map(|template| format!("{template:0template_bits$b}"))
                .collect(),
            Self::RandomExcursions => signed(&EXCURSION_STATES),
            Self::RandomExcursionsVariant => signed(&EXCURSION_VARIANT_STATES),
            Self::Serial => vec!["1".into(), "2".into()],
            _ => vec![String::new()],
        }
    }
}

/// The patterns that cannot overlap themselves, ascending; none outside [`TEMPLATE_BITS`].
pub fn aperiodic_templates(bits: usize) -> Vec<u32> {
    if !TEMPLATE_BITS.contains(&bits) {
        return Vec::new();
    }
    let overlaps = |pattern: u32, by: usize| pattern >> (bits - by) == pattern & ((1 << by) - 1);
    (0..1 << bits)
        .filter(|&pattern| !(1..bits).any(|by| overlaps(pattern, by)))
        .collect()
}

/// Names one of a stream's p-values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    pub test: Test,
    /// See [`Test::variants`].
    pub variant: String,
}

/// The rows of `tests`, in the order given: 188 for all tests and templates of 9 bits.
pub fn rows(tests: &[Test], template_bits: usize) -> Vec<Row> {
    let rows_of = |&test: &Test| {
        let variants = test.variants(template_bits).into_iter();
        variants.map(move |variant| Row { test, variant })
    };
    tests.iter().flat_map(rows_of).collect()
}

/// What one stream gave for one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PValue {
    Computed(f64),
    /// The walk returned to zero too seldom for the excursion tests. Both programs leave it out.
    TooFewCycles,
    /// Too biased for the Runs test. arcetri leaves the stream out; NIST counts it as p = 0.
    RunsPreconditionFailed,
}

impl PValue {
    /// The p-value, if there is one.
    pub fn computed(self) -> Option<f64> {
        match self {
            Self::Computed(p) => Some(p),
            Self::TooFewCycles | Self::RunsPreconditionFailed => None,
        }
    }

    /// The p-value that `variant` takes to the second level, unless it leaves the stream out.
    pub fn counted(self, variant: Variant) -> Option<f64> {
        match (self, variant) {
            (Self::RunsPreconditionFailed, Variant::Nist) => Some(0.0),
            _ => self.computed(),
        }
    }
}

/// One stream's p-values, one for each [`Row`] of the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    pub p_values: Vec<PValue>,
}

/// The intermediate values behind one p-value of SP 800-22 or GM/T 0005. Every number is finite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    /// The value that is looked up in `distribution`.
    pub statistic: f64,
    pub distribution: Distribution,
    /// What was counted; empty where the test has no classes, or more than 256.
    pub counts: Vec<Count>,
    /// Other named figures, such as the number of blocks.
    pub quantities: Vec<(Cow<'static, str>, f64)>,
}

/// What a statistic follows when the source is perfect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distribution {
    /// Standard normal; the p-value takes both tails.
    Normal,
    /// The p-value is the upper tail.
    ChiSquare { degrees_of_freedom: u64 },
    /// The greatest distance from zero of a random walk; the p-value is the upper tail.
    WalkMaximum { steps: u64 },
}

/// How often a class was seen, and how often a perfect source gives it on average.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub class: Class,
    pub observed: u64,
    pub expected: f64,
}

/// What a [`Count`] counts. Its `Display` is a label for a table or an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    AtMost(i32),
    Exactly(i32),
    AtLeast(i32),
    /// Matches in a block, numbered from 1.
    Block(u32),
    Pattern {
        value: u32,
        bits: u8,
    },
    /// Runs of one bit value that have this length, or at least this length.
    Run {
        of_ones: bool,
        length: u32,
        or_longer: bool,
    },
    Runs,
    Visits,
    BelowThreshold,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::AtMost(value) => write!(f, "≤{value}"),
            Self::Exactly(value) => write!(f, "{value}"),
            Self::AtLeast(value) => write!(f, "≥{value}"),
            Self::Block(number) => write!(f, "block {number}"),
            Self::Pattern { value, bits } => write!(f, "{value:0width$b}", width = bits.into()),
            Self::Run {
                of_ones,
                length,
                or_longer,
            } => {
                let bound = if or_longer { "≥" } else { "" };
                write!(f, "{}×{bound}{length}", u8::from(of_ones))
            }
            Self::Runs => f.write_str("runs"),
            Self::Visits => f.write_str("visits"),
            Self::BelowThreshold => f.write_str("below threshold"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_battery_has_188_rows() {
        let rows = rows(Test::ALL, 9);
        assert_eq!(rows.len(), 188);
        assert_eq!(rows[7].test.to_string(), "DFT");
        assert_eq!(rows[8].variant, "000000001");
        assert_eq!(rows[163].variant, "+1");
    }

    #[test]
    fn templates_are_the_unbordered_words() {
        let counts = [1, 2, 3, 4, 10, 16, 17].map(|bits| aperiodic_templates(bits).len());
        assert_eq!(counts, [0, 2, 4, 6, 284, 17_622, 0]);
    }

    #[test]
    fn only_nist_counts_a_failed_runs_precondition() {
        let p = PValue::RunsPreconditionFailed;
        assert_eq!(p.counted(Variant::Nist), Some(0.0));
        assert_eq!(p.counted(Variant::Arcetri), None);
        assert_eq!(PValue::TooFewCycles.counted(Variant::Nist), None);
    }
}
