//! What TestU01's SmallCrush, Crush and BigCrush measure.

use strum::Display;

use super::testu01::Statistic;

/// A battery, displayed as the runner's first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Battery {
    SmallCrush,
    Crush,
    BigCrush,
}

/// One test of a battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    /// As in TestU01's guide and summaries, from 1.
    pub number: u32,
    /// The [`Statistic::family`] of all its statistics.
    pub family: &'static str,
    /// How many p-values it gives.
    pub statistics: usize,
}

/// A test that ran to its end.
#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    pub number: u32,
    pub bytes_read: u64,
    pub statistics: Vec<Statistic>,
}
