//! What a suite hands to the verdict, and how the verdict should take it.

use serde::{Deserialize, Serialize};

use crate::diagnostics::Figures;
use crate::{Evidence, SuiteResult};

/// What one engine's run gave. The result's verdict and artifacts are left for the run to fill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuiteOutcome {
    pub result: SuiteResult,
    pub evidence: Vec<Evidence>,
    /// What is wrong with the data, in sentences. They are shown if the run fails or is suspect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<String>,
    /// Why the result may not pass, even if its evidence shows no fault.
    #[serde(rename = "doubt")]
    pub inconclusive_reason: Option<String>,
    pub figures: Figures,
}

impl From<SuiteResult> for SuiteOutcome {
    fn from(result: SuiteResult) -> Self {
        Self {
            result,
            evidence: Vec::new(),
            findings: Vec::new(),
            inconclusive_reason: None,
            figures: Figures::default(),
        }
    }
}

/// A suite's part in the verdict. Each suite states its own, so the verdict knows none by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Role {
    pub purpose: Purpose,
    pub share: Share,
    /// Whether it sees so many kinds of fault that a named profile cannot pass without it.
    pub essential: bool,
    /// Whether it only counts short patterns, so that bytes which it alone read are barely tested.
    pub only_counts: bool,
    /// How often a perfect source fails one row, unless the row has a [`crate::FALSE_ALARM_RATE`].
    pub row_false_alarm_rate: f64,
    /// Whether its standard's p-values are approximate, so that rows may fail more often than that.
    pub approximate_p_values: bool,
}

impl Role {
    /// A test of uniformity that is weighed like any other.
    pub const DEFAULT: Self = Self {
        purpose: Purpose::Uniformity,
        share: Share::Equal,
        essential: false,
        only_counts: false,
        row_false_alarm_rate: 0.0,
        approximate_p_values: false,
    };
}

/// The question that a suite answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Are the bits uniform and independent?
    Uniformity,
    /// Does raw noise, which may be biased, meet an assumption?
    NoiseTest,
    /// The same if the result's boolean `setting` is true, as `flag` makes it; else a measurement.
    NoiseTestIf {
        setting: &'static str,
        flag: &'static str,
    },
    /// How much entropy is there? This gives a figure, and no evidence.
    Measurement,
}

/// A suite's part of the run's false-alarm rate. It is split evenly over the suite's statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Share {
    /// One part for each suite of this kind that gave evidence.
    Equal,
    /// This fraction, whichever other suites ran. It is not taken from their parts.
    Fixed(f64),
}
