//! What the steps of an assessment found, besides their figures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Prediction;

/// The facts behind `reasons`, `not_done` and `warnings`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Findings {
    /// Any of these refutes the claim.
    pub failures: Vec<Finding>,
    /// What was asked for and could not be done. Any of these bars a pass.
    pub gaps: Vec<Finding>,
    pub not_done: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

/// A fact, and where it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    #[serde(flatten)]
    pub fact: Fact,
    /// The name of the data set.
    pub data: Option<String>,
    /// Where its block starts, if it has several.
    pub first_sample: Option<u64>,
}

/// The texts in these are those of the reader or an engine, as they gave them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub enum Fact {
    BelowClaim { min_entropy: f64 },
    NoEntropy,
    Predicted { by: Prediction },
    NotIid { tests: Vec<String> },
    ConditionedNotIid { tests: Vec<String> },
    RestartsNotIid { tests: Vec<String> },
    RestartSanity,
    RestartValidation,
    RestartsBelowClaim,
    HealthAlarms,

    TooFewSamples { samples: u64 },
    RestartSamples { samples: u64 },
    RestartFiles { files: u64 },
    ConditionedBits { bits: u64 },
    Incomplete { error: String },
    EngineFailed { error: String },
    BitsGrouped,
    RestartsInCapture { rows: u64, capture: String },
    RestartsContinue,
    RestartsPredicted { by: Prediction },

    NotTested { reason: String },
    NoRestarts,
    OneCondition,
    NoHealthTests,
    NoConditioner,
    ConditionerUnchecked,
    SweepUnconfirmed,
    NoModel,

    Reading { warning: String },
    SameSamples { other: String },
    ExtraRestarts { first_unused: String },
    LooksConditioned,
}

impl Fact {
    pub fn of(self, data: &str) -> Finding {
        self.at(data, None)
    }

    pub fn at(self, data: &str, first_sample: Option<u64>) -> Finding {
        let mut finding = Finding::from(self);
        (finding.data, finding.first_sample) = (Some(data.to_owned()), first_sample);
        finding
    }
}

impl From<Fact> for Finding {
    fn from(fact: Fact) -> Self {
        Self {
            fact,
            data: None,
            first_sample: None,
        }
    }
}
