//! What the statistical tests of FIPS 140-2 count.

use strum::{IntoStaticStr, VariantArray};

/// A block is 20,000 bits.
pub const BLOCK_BYTES: usize = 2500;

/// The word of the continuous test. The first one of an input only primes that test.
pub const WORD_BYTES: usize = 4;

/// A test of one block, whose name is that of its metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Test {
    Monobit,
    Poker,
    Runs,
    LongRun,
    Continuous,
}

impl Test {
    pub const ALL: &[Self] = Self::VARIANTS;
}

/// The counts that `rngtest` prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub blocks: u64,
    /// The blocks that failed at least one test.
    pub failed_blocks: u64,
    /// The blocks that failed each test, in the order of [`Test::ALL`].
    pub failures: [u64; Test::ALL.len()],
}

impl Counts {
    /// For one block, given which tests it failed.
    pub fn of_block(failed: [bool; Test::ALL.len()]) -> Self {
        Self {
            blocks: 1,
            failed_blocks: failed.contains(&true).into(),
            failures: failed.map(u64::from),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            blocks: self.blocks + other.blocks,
            failed_blocks: self.failed_blocks + other.failed_blocks,
            failures: std::array::from_fn(|test| self.failures[test] + other.failures[test]),
        }
    }
}
