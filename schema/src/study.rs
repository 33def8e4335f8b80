//! Many runs at a glance.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Coverage, Details, EngineRecord, InputRecord, Log10P, Number, Profile, SkipCause, Status,
    StudiedRun, SuiteId, Verdict,
};

/// `study.json`: one verdict and one row for each input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StudySummary {
    pub schema_version: u32,
    /// Allows for the number of inputs.
    pub verdict: Verdict,
    pub headline: String,
    pub notes: Vec<String>,
    /// What the runs left out, and which of them did.
    pub not_tested: Vec<String>,
    /// Groups of runs that tested the very same bits.
    pub identical: Vec<Vec<String>>,
    pub runs: Vec<StudyRun>,
}

/// One input of a study. Its name is also its run's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StudyRun {
    #[serde(flatten)]
    pub judged: StudiedRun,
    pub input: String,
    /// Why the input has no run.
    pub error: Option<String>,
    /// The run as its own manifest judges it.
    pub alone: Option<Digest>,
}

/// What a table of runs shows of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Digest {
    pub input: InputRecord,
    pub profile: Profile,
    pub status: Status,
    pub verdict: Verdict,
    pub coverage: Coverage,
    pub adjusted_log10_p: Option<Log10P>,
    /// The plainest reason for a verdict other than `pass`.
    pub reason: Option<String>,
    pub suites: Vec<SuiteDigest>,
}

/// One result in a [`Digest`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuiteDigest {
    pub suite: SuiteId,
    pub engine: EngineRecord,
    pub status: Status,
    pub verdict: Verdict,
    /// Why it was skipped.
    pub skip: Option<SkipCause>,
    pub consumed_bytes: u64,
    pub settings: Details,
    /// The values of the suite's headline metrics.
    pub metrics: BTreeMap<String, Number>,
    /// As in the run's manifest. Null in older studies.
    #[serde(default)]
    pub normative: Option<bool>,
    /// One for each test, if the suite judges its tests by the share of streams that pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proportions: Vec<TestProportion>,
}

/// How many streams passed a test, in the worst of its variants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestProportion {
    pub test: String,
    pub variants: u64,
    pub passed: u64,
    /// Zero if the test did not run.
    pub counted: u64,
    /// Whether any variant failed the suite's own rule, on its proportion or its uniformity.
    pub flagged: bool,
}
