//! What randlab's own predictors made of the samples.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A way to guess each sample from earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Predictor {
    /// The value that has lately been commonest, overall or after the last few samples.
    RecentValues,
    /// A weighted sum of earlier samples, with all of their bits.
    Linear,
    /// A linear recurrence over GF(2) in some bits, which may be noisy.
    Recurrence,
    /// A sum or difference of two or three earlier samples.
    LaggedRelation,
    /// Small weights that keep a sum of nearby samples close to a constant, modulo their range.
    Lattice,
    /// The samples of an earlier stretch, of this capture or another.
    Copy,
    /// Bits whose sums at strides of a power of two are those of a congruential generator. They
    /// count for nothing, however few of them that guesses.
    Congruence,
    /// A rule that a search of `deep` has confirmed. The samples count for nothing. It makes no
    /// guesses of its own, so its hit rate is the best of the others.
    Generator,
}

/// One predictor on one capture, in the stretch where it shows the least entropy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prediction {
    pub name: Predictor,
    pub capture: String,
    /// The share of its guesses that were right. Each was learnt from earlier samples alone.
    pub hit_rate: f64,
    /// The most that samples can hold if they are guessed so often, with room for chance.
    pub min_entropy: f64,
    /// Counted from 0.
    pub first_sample: u64,
    pub samples: u64,
    #[serde(flatten)]
    pub rule: Rule,
}

/// What a predictor had learnt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    /// How many samples back it looks: the degree of a recurrence, or the distance of a copy.
    pub reach: Option<u64>,
    /// The bits that follow a recurrence or a congruence. Bit 0 is the lowest of a whole sample.
    pub bits: Vec<u32>,
    /// Whether only those bits were guessed, so that the others count in full.
    pub bits_alone: bool,
    /// The capture that was copied, if it is another.
    pub original: Option<String>,
    /// The test of `deep` that confirmed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

impl Prediction {
    pub fn range(&self) -> Range<u64> {
        self.first_sample..self.first_sample + self.samples
    }

    /// The one with the lowest bound.
    pub fn lowest<'a>(all: impl IntoIterator<Item = &'a Self>) -> Option<&'a Self> {
        (all.into_iter()).min_by(|a, b| a.min_entropy.total_cmp(&b.min_entropy))
    }
}
