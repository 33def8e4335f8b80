//! The two JSON files of a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    EngineKind, InputRecord, Judgement, Profile, SourceEnd, Status, SuiteId, SuiteResult, Verdict,
};

/// The version of every file in a run folder.
pub const SCHEMA_VERSION: u32 = 1;

/// The name of a run's [`Manifest`] in its folder.
pub const MANIFEST_FILE: &str = "manifest.json";

/// `manifest.json`: everything about a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub schema_version: u32,
    pub randlab_version: String,
    /// The words of the command that started the run.
    pub command: Vec<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub profile: Profile,
    pub status: Status,
    pub verdict: Verdict,
    pub judgement: Judgement,
    pub input: InputRecord,
    /// Why no more of the input was read. Missing before version 0.3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_end: Option<SourceEnd>,
    /// Warnings about the input; each result has its own.
    pub warnings: Vec<String>,
    /// Faults of the input, such as a generator that died, which leave the run incomplete.
    pub errors: Vec<String>,
    /// Whether the run was stopped by Ctrl-C or its like.
    #[serde(default)]
    pub interrupted: bool,
    /// One for each suite, or two with `--engine both`.
    pub results: Vec<SuiteResult>,
}

/// `summary.json`: a run at a glance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub schema_version: u32,
    pub status: Status,
    pub verdict: Verdict,
    pub judgement: Judgement,
    pub input: InputRecord,
    pub suites: Vec<SuiteSummary>,
    pub failed_metrics: Vec<FailedMetric>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
    /// Whether the run was stopped by Ctrl-C or its like.
    #[serde(default)]
    pub interrupted: bool,
    /// Files in the run folder, relative to it.
    pub artifacts: Vec<String>,
}

/// One result in a [`Summary`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuiteSummary {
    pub suite: SuiteId,
    pub engine: EngineKind,
    pub status: Status,
    pub verdict: Verdict,
    pub metric_count: u64,
    pub passed_count: u64,
    pub failed_count: u64,
}

impl From<&SuiteResult> for SuiteSummary {
    fn from(result: &SuiteResult) -> Self {
        let [flagged, judged] = result.flagged_and_judged();
        Self {
            suite: result.suite,
            engine: result.engine.kind,
            status: result.status,
            verdict: result.verdict,
            metric_count: result.metrics.len() as u64,
            passed_count: judged - flagged,
            failed_count: flagged,
        }
    }
}

/// A metric that failed its suite's own rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailedMetric {
    pub suite: SuiteId,
    pub engine: EngineKind,
    pub name: String,
    pub value: Option<crate::Number>,
    pub p_value: Option<f64>,
}
