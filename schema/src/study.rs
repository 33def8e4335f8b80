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
    /// How the streams are related, where that is known.
    #[serde(default)]
    pub findings: Vec<String>,
    pub notes: Vec<String>,
    /// What the runs left out, and which of them did.
    pub not_tested: Vec<String>,
    /// Groups of runs that tested the very same bits.
    pub identical: Vec<Vec<String>>,
    /// Null unless the inputs were tested against each other.
    #[serde(default)]
    pub streams: Option<StreamsTested>,
    /// The names of `--vary`. With any, the runs are ranked, longest lasting first.
    #[serde(default)]
    pub varied: Vec<Varied>,
    pub runs: Vec<StudyRun>,
}

/// How far streams were tested against each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StreamsTested {
    pub count: u64,
    /// Those of all the streams, which were searched for overlaps.
    pub bytes: u64,
    /// Any shared stretch of this length is found.
    pub shortest_overlap_bytes: u64,
    /// The other tests between streams took at most this much from the start of each.
    pub head_bytes: u64,
    /// Whether every pair was tested for correlation, at least with no lag.
    pub every_pair: bool,
}

/// A name in a generator's command, and the values that it takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Varied {
    pub name: String,
    pub values: Vec<String>,
}

/// One input of a study. Its name is also its run's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StudyRun {
    #[serde(flatten)]
    pub judged: StudiedRun,
    pub input: String,
    /// The length at which it failed, if it did by its own verdict.
    #[serde(default)]
    pub failed_at_bytes: Option<u64>,
    /// Whether it tested all the streams together, as `interleaved` and `across` do.
    #[serde(default)]
    pub is_mix: bool,
    /// Its value for each of the study's `varied` names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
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
    /// The figures of an assessment, which has no suites.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub assessed: BTreeMap<String, Number>,
}

impl Digest {
    /// The least length at which a suite failed. For one that does not stream, that is all it read.
    pub fn failed_at_bytes(&self) -> Option<u64> {
        let failed = self.suites.iter().filter(|it| it.verdict == Verdict::Fail);
        let lengths = failed.map(|it| match it.metrics.get("failed_at_bytes") {
            Some(&Number::Count(bytes)) => bytes,
            _ => it.consumed_bytes,
        });
        let has_failed = self.verdict == Verdict::Fail && !self.suites.is_empty();
        has_failed.then(|| lengths.min().unwrap_or(self.input.bytes))
    }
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
