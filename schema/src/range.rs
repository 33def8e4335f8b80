//! Integers that are meant to be uniform on a range, and how often each came.

use std::fmt;
use std::num::IntErrorKind;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most classes that values are counted in, alone and as each member of a pair. Both tables
/// then have up to 1,024 cells, which keeps a manifest small.
const MOST_CLASSES: [u128; 2] = [1024, 32];

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ValueRange {
    pub low: i64,
    pub high: i64,
}

impl ValueRange {
    #[inline]
    pub fn size(self) -> u128 {
        u128::from(self.high.abs_diff(self.low)) + 1
    }

    #[inline]
    pub fn contains(self, value: i128) -> bool {
        (self.low.into()..=self.high.into()).contains(&value)
    }

    /// The number of classes for single values, and for each member of a pair. In a small range
    /// each value is a class. In a large one, neighbours share a class.
    pub fn classes(self) -> [usize; 2] {
        MOST_CLASSES.map(|most| self.size().min(most) as usize)
    }

    /// The class of the value `low + offset`.
    #[inline]
    pub fn class_of(self, offset: u64, classes: usize) -> usize {
        match self.size() == classes as u128 {
            true => offset as usize,
            // Dividing 128 bits is slow.
            false if self.size() < 1 << 54 => {
                (offset * classes as u64 / self.size() as u64) as usize
            }
            false => (u128::from(offset) * classes as u128 / self.size()) as usize,
        }
    }

    /// The values in a class.
    pub fn class(self, index: usize, classes: usize) -> Self {
        let start = |index: usize| {
            i128::from(self.low) + (index as u128 * self.size()).div_ceil(classes as u128) as i128
        };
        Self {
            low: start(index) as i64,
            high: (start(index + 1) - 1) as i64,
        }
    }
}

impl fmt::Display for ValueRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.low, self.high)
    }
}

impl FromStr for ValueRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ends = text.split_once("..=").or(text.split_once(".."));
        match ends.map(|(low, high)| (low.trim().parse::<i64>(), high.trim().parse::<i64>())) {
            Some((Ok(low), Ok(high))) if low < high => Ok(Self { low, high }),
            Some((Ok(_), Err(error))) if *error.kind() == IntErrorKind::PosOverflow => {
                Err("a range must end below 2^63; for whole 64-bit words give `--bit-width 64`")
            }
            _ => Err("give the least and the greatest value, such as `1..6`"),
        }
    }
}

/// How often the values of a [`ValueRange`] came, by class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RangeCounts {
    pub values: Vec<u64>,
    /// Pairs that do not overlap: a row for each first value, and in it a count for each second.
    pub pairs: Vec<u64>,
}

impl RangeCounts {
    pub fn empty(range: ValueRange) -> Self {
        let [values, pairs] = range.classes();
        Self {
            values: vec![0; values],
            pairs: vec![0; pairs * pairs],
        }
    }
}
