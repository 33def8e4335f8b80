//! What TestU01's batteries for bit streams measure.

use strum::Display;

/// A battery, displayed as the runner's first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Battery {
    Rabbit,
    Alphabit,
    BlockAlphabit,
}

/// One p-value of a battery.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistic {
    /// The width by which BlockAlphabit regrouped the bits.
    pub block_width: Option<u32>,
    /// The library's name for it, which Rabbit gives to more than one statistic.
    pub name: String,
    /// Both ends are bad. Absent where the library gave up on the data.
    pub p_value: Option<f64>,
}

impl Statistic {
    /// The test's name without its parameters: `HammingCorr` for `HammingCorr, L = 32`.
    pub fn family(&self) -> &str {
        self.name.split([',', ' ']).next().unwrap_or_default()
    }
}
