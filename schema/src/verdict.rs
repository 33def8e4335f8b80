//! randlab's own answer, and what it rests on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::SuiteId;

/// The key in a metric's `details` for the chance that a perfect source fails that row.
pub const FALSE_ALARM_RATE: &str = "false_alarm_rate";

/// The key in a metric's `details` for the number of streams behind a pass rate.
pub const STREAMS_COUNTED: &str = "counted";

/// The adjusted p-value that gives `fail`. It lies well inside the promised 0.1%, because no
/// statistic's far tail is known exactly.
pub const FAIL_LEVEL: f64 = 1e-4;

/// randlab's answer, which accounts for the number of statistics that were looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Pass,
    Suspect,
    Fail,
    /// Nothing failed, but something that should have run did not.
    Inconclusive,
}

/// A p-value as its base-10 logarithm, which stays finite far below the range of a double.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
pub struct Log10P(f64);

impl Log10P {
    /// Stands for a p-value that was computed as exactly zero.
    const UNDERFLOW: f64 = -324.0;

    /// A p-value that is not a number counts as 1: it is no evidence of anything.
    pub fn of(p_value: f64) -> Self {
        Self::from_log10(if p_value < 0.0 {
            Self::UNDERFLOW
        } else {
            p_value.log10()
        })
    }

    pub fn from_log10(log10: f64) -> Self {
        Self(if log10 == f64::NEG_INFINITY {
            Self::UNDERFLOW
        } else {
            log10.min(0.0)
        })
    }

    /// The p-value multiplied by `factor`, at most 1.
    pub fn times(self, factor: f64) -> Self {
        Self::from_log10(self.0 + factor.log10())
    }

    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    pub fn total_cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }

    pub fn log10(self) -> f64 {
        self.0
    }

    pub fn p_value(self) -> f64 {
        10f64.powf(self.0)
    }
}

/// Two significant digits: `0.034`, `1.2e-9`.
impl std::fmt::Display for Log10P {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            ..-300.0 => f.write_str("< 1e-300"),
            ..-3.0 => write!(f, "{:.1e}", self.p_value()),
            log10 => write!(f, "{:.*}", (1.0 - log10.floor()) as usize, self.p_value()),
        }
    }
}

/// One statistic as the verdict weighs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub statistic: String,
    /// Small is bad. A perfect source gives at most `x` with a chance of at most `x`, so both tails
    /// and any known miscalibration are already accounted for.
    pub log10_p: Log10P,
    /// What was seen, in a few plain words.
    pub note: Option<String>,
}

impl Evidence {
    pub fn new(
        statistic: impl Into<String>,
        log10_p: Log10P,
        note: impl Into<Option<String>>,
    ) -> Self {
        Self {
            statistic: statistic.into(),
            log10_p,
            note: note.into(),
        }
    }
}

/// Evidence that decided a verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    pub suite: SuiteId,
    #[serde(flatten)]
    pub evidence: Evidence,
    /// The p-value after allowing for every statistic of the run.
    pub adjusted_log10_p: Log10P,
}

/// How much it says that a run found no fault, from least to most.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    /// Something that should have run did not, so the run can only fail or be inconclusive.
    Incomplete,
    /// Entropy was estimated, and nothing was tested.
    EntropyOnly,
    /// So few bits that only a gross fault could show.
    Slight,
    Fair,
}

/// Why a run got its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// The verdict in one sentence.
    pub headline: String,
    /// The smallest adjusted p-value of the run; null if there was nothing to weigh.
    pub adjusted_log10_p: Option<Log10P>,
    pub statistics_weighed: u64,
    pub coverage: Coverage,
    /// The strongest evidence, strongest first; empty for a pass.
    pub reasons: Vec<Reason>,
    /// What is wrong with the data, where that is plain.
    pub findings: Vec<String>,
    /// Why a suite's own status differs from its verdict.
    pub notes: Vec<String>,
    pub not_tested: Vec<String>,
    pub next_step: Option<String>,
    /// For each suite that gave evidence, what a run of that suite alone would have found.
    #[serde(default)]
    pub suites_alone: Vec<SuiteAlone>,
}

/// A suite's strongest evidence, allowing for its own statistics but not for the other suites.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuiteAlone {
    pub suite: SuiteId,
    pub verdict: Verdict,
    pub statistic: String,
    pub adjusted_log10_p: Log10P,
}

/// The verdict on many runs together, which allows for their number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StudyJudgement {
    pub verdict: Verdict,
    /// The verdict in one sentence, which names the inputs that decided it.
    pub headline: String,
    /// One for each run, in the order given.
    pub runs: Vec<StudiedRun>,
    /// Why a run's own verdict differs from its verdict in the study.
    pub notes: Vec<String>,
}

/// One run of a study. Alone it has its own verdict and p-value; in a [`StudyJudgement`] both
/// allow for the other runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StudiedRun {
    pub name: String,
    pub verdict: Verdict,
    pub coverage: Coverage,
    pub adjusted_log10_p: Option<Log10P>,
}
