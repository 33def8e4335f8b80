//! What one engine made of one suite.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Details, Metric, Receipt, SuiteId, Verdict};

/// A suite's answer by its own rule, as its standard or its authors state it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Passed,
    Warning,
    Failed,
    Skipped,
    Error,
}

/// Whose code computed the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EngineKind {
    Builtin,
    Native,
}

/// The engine that ran, or that would have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EngineRecord {
    pub kind: EngineKind,
    pub name: String,
    /// Null for an engine that is not installed or does not tell.
    pub version: Option<String>,
    /// Present for an engine that `randlab deps` installed.
    pub receipt: Option<Receipt>,
}

/// A child process that was run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CommandRecord {
    pub argv: Vec<String>,
    /// Null when the program was killed.
    pub exit_code: Option<i32>,
    pub seconds: f64,
}

/// Why a suite did not run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skip {
    pub cause: SkipCause,
    pub message: String,
    /// Whether the suite was asked for, by name or by a flag, which makes the run incomplete.
    pub requested: bool,
    pub needed_bytes: Option<u64>,
}

/// The kinds of [`Skip`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SkipCause {
    NoEngine,
    TooLittleData,
    Unsupported,
}

/// When a suite ran and for how long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timings {
    /// RFC 3339, in UTC.
    pub started_at: Option<String>,
    /// Wall-clock time.
    pub seconds: f64,
}

/// One suite as run by one engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuiteResult {
    pub suite: SuiteId,
    pub engine: EngineRecord,
    pub status: Status,
    pub verdict: Verdict,
    /// Whether the suite ran whole, at a size and with settings that its standard accepts.
    pub normative: bool,
    /// The settings in effect, defaults included.
    pub settings: Details,
    /// The bits tested, counted from the start of the input.
    pub consumed_bits: u64,
    pub consumed_bytes: u64,
    pub untested_remainder_bytes: u64,
    pub commands: Vec<CommandRecord>,
    pub timings: Timings,
    pub metrics: Vec<Metric>,
    /// Tests of the suite that did not run, each with its reason.
    pub not_tested: Vec<String>,
    /// The names of the tests that the user chose not to run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Present when the status is `skipped`.
    pub skip: Option<Skip>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
    /// Files in the run folder, relative to it.
    pub artifacts: Vec<String>,
}

impl SuiteResult {
    /// A result with nothing in it, which counts as an error until it is filled.
    pub fn empty(suite: SuiteId, engine: EngineRecord) -> Self {
        Self {
            suite,
            engine,
            status: Status::Error,
            verdict: Verdict::Inconclusive,
            normative: false,
            settings: Details::new(),
            consumed_bits: 0,
            consumed_bytes: 0,
            untested_remainder_bytes: 0,
            commands: Vec::new(),
            timings: Timings::default(),
            metrics: Vec::new(),
            not_tested: Vec::new(),
            left_out: Vec::new(),
            skip: None,
            warnings: Vec::new(),
            errors: Vec::new(),
            artifacts: Vec::new(),
        }
    }

    /// Records an error. Rows that finished stay, but the result is no longer whole.
    pub fn add_error(&mut self, error: impl ToString) {
        self.errors.push(error.to_string());
        self.status = Status::Error;
        self.normative = false;
    }

    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    /// How many rows the suite's own rule flagged, and how many it judged.
    pub fn flagged_and_judged(&self) -> [u64; 2] {
        let judged = || self.metrics.iter().filter_map(|metric| metric.passed);
        [judged().filter(|passed| !passed).count(), judged().count()].map(|count| count as u64)
    }

    /// Whether the suite ran to its end.
    pub fn has_run(&self) -> bool {
        !matches!(self.status, Status::Skipped | Status::Error)
    }

    /// Whether this result leaves its run incomplete.
    pub fn is_gap(&self) -> bool {
        self.status == Status::Error || self.skip.as_ref().is_some_and(|skip| skip.requested)
    }
}
