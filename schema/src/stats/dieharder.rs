//! What Dieharder measures.

use strum::{Display, EnumString};

/// Dieharder's own word for a p-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Grade {
    Passed,
    /// Within 0.005 of either end.
    Weak,
    /// Within 1e-6 of either end.
    Failed,
}

/// One line of results.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub ntuple: u32,
    /// The size of one sample, in the test's own unit.
    pub tsamples: u64,
    /// The samples whose p-values were combined into this one.
    pub psamples: u32,
    /// Rounded to eight decimals.
    pub p_value: f64,
    pub grade: Grade,
}
