//! `diagnostics.json`: what the report's pictures need beyond the manifest.

mod picture;
mod survey;

pub use picture::*;
use serde::{Deserialize, Serialize};
pub use survey::*;

use crate::{EngineKind, SuiteId};

/// The diagnostics of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    pub schema_version: u32,
    pub survey: Survey,
    /// The fault that was named, where `survey` does not show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault_picture: Option<Picture>,
    /// Of the bits. Absent in older runs, and where the bits are too few or all alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub correlation: Option<Correlation>,
    pub suites: Vec<SuiteDiagnostics>,
}

/// The autocorrelation and the spectrum of a series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Correlation {
    pub samples: usize,
    /// From lag 1.
    pub by_lag: Vec<f64>,
    /// Power in decibels above that of white noise, at equal steps up to half of the sample rate.
    pub spectrum: Vec<f64>,
    /// How many segments the spectrum is the mean of.
    pub segments: usize,
    /// The series is of bits, but the spectrum is of the samples that they make up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spectrum_is_of_samples: bool,
    /// The strongest, from a finer spectrum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
}

/// A spectral line, in cycles a sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub frequency: f64,
    pub within: f64,
}

/// The pictures of one result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuiteDiagnostics {
    pub suite: SuiteId,
    pub engine: EngineKind,
    #[serde(flatten)]
    pub figures: Figures,
}

/// What a suite offers to be drawn. Every number in it must be finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub rows: Vec<RowSpread>,
    pub walkthroughs: Vec<Walkthrough>,
    pub estimates: Vec<Estimate>,
    pub checkpoints: Vec<Checkpoint>,
    /// Checkpoints whose `worst_assessment` names a test, and whose p-values can be plotted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence_by_length: Vec<Checkpoint>,
    /// The fault that the suite named, as a picture or as a description of the stream's start. The
    /// run moves these to its [`Diagnostics`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault_picture: Option<Picture>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault_survey: Option<Survey>,
    /// What the values of the input look like, each with its title.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub value_pictures: Vec<(String, Picture)>,
    /// If that fault is a line in the spectrum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line_period_bytes: Option<f64>,
}

/// How one row's p-values fell over many streams or samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowSpread {
    /// The test that the row belongs to, as `randlab explain` names it.
    pub test: String,
    /// The row's metric.
    pub name: String,
    /// Counts in tenths of the unit interval.
    pub bins: [u64; 10],
    pub passed: u64,
    pub counted: u64,
    /// The least and the greatest share of passes that the standard accepts.
    pub band: [f64; 2],
}

/// One test on one stream, from its counts to its p-value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walkthrough {
    /// The test, as `randlab explain` names it.
    pub test: String,
    /// Which stream and which of the test's rows: `stream 0, template 000000001`.
    pub subject: String,
    /// Intermediate values, in the order in which they are computed.
    pub steps: Vec<Step>,
    pub classes: Vec<Class>,
    pub statistic: f64,
    pub distribution: Distribution,
    pub p_value: f64,
}

/// A named intermediate value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub label: String,
    pub value: f64,
}

/// A count and what a perfect source would give on average.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub label: String,
    pub observed: f64,
    pub expected: f64,
}

/// The distribution of a statistic for a perfect source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Distribution {
    /// The standard normal; both tails count.
    Normal,
    /// The size of a standard normal.
    HalfNormal,
    ChiSquare {
        degrees_of_freedom: f64,
    },
    /// The furthest that a random walk of n steps strays, divided by the square root of n.
    WalkMaximum,
}

/// One estimator's min-entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Estimate {
    /// The estimator and what it looked at: `Lag, bit string`.
    pub label: String,
    pub bits_per_sample: f64,
    /// Whether it sets the suite's result.
    pub decisive: bool,
}

/// The worst result after a given length of input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub bytes: u64,
    pub results: u64,
    pub anomalies: u64,
    /// The nearer tail of the most extreme p-value.
    pub worst_log10_p: crate::Log10P,
    /// The engine's own word for the worst result.
    pub worst_assessment: String,
    pub failed: bool,
    /// The p-value of each test that had one, if the suite tells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<(String, crate::Log10P)>,
}
