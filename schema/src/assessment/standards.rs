//! How a source stands against standards other than SP 800-90B.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The kept bits against the figures of class PTG.2 in AIS 20/31, version 3.0. Data can refute
/// those, and only a stochastic model can establish them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ptg2 {
    /// In the bit position and capture where it is furthest from a half.
    pub share_of_ones: f64,
    /// Whether that is outside 0.493 to 0.507 by more than chance.
    pub bias_refuted: bool,
    /// The most that a bit can hold, given the best predictor's hits.
    pub min_entropy_at_most: f64,
    pub shannon_entropy_at_most: f64,
    /// Whether these rule out both a min-entropy of 0.98 and a Shannon entropy of 0.9998.
    pub entropy_refuted: bool,
}

/// The raw samples that seed a generator under SP 800-90C.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Seeding {
    /// The generator's security strength, in bits.
    pub strength: u32,
    /// What each sample is credited with: the claim, or the largest that holds if that is lower.
    pub min_entropy: f64,
    pub samples: u64,
}
