//! A plain description of the input.
//!
//! The stream is thought of as cut into frames of `stride_bits`. A *position* is an offset within
//! a frame, in the order of the stream: position 0 is the top bit of a frame's first byte.

use serde::{Deserialize, Serialize};

/// What the start of the input looks like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// How many bytes were looked at.
    pub bytes: u64,
    /// The width of one sample.
    pub bit_width: u64,
    /// How often each of the 256 values occurs.
    pub byte_counts: Vec<u64>,
    /// The share of ones at each position of a sample.
    pub ones: Shares,
    /// The first bits, frame after frame.
    pub bitmap: Bitmap,
    /// Bits cut out so that the first fault can be seen, where it can.
    pub close_up: Option<Bitmap>,
    /// Causes, without their consequences. Looked for only when `deep` has failed.
    pub faults: Vec<Fault>,
}

impl Survey {
    /// The share of all bits that are ones.
    pub fn share_of_ones(&self) -> f64 {
        let ones = (0..=u8::MAX).zip(&self.byte_counts);
        let ones = ones.map(|(byte, &count)| f64::from(byte.count_ones()) * count as f64);
        ones.sum::<f64>() / (8.0 * self.bytes.max(1) as f64)
    }
}

/// How often something holds at each of a run of positions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shares {
    pub stride_bits: u64,
    pub frames: u64,
    pub first_position: u64,
    pub shares: Vec<f64>,
}

/// The same run of positions from consecutive frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bitmap {
    pub stride_bits: u64,
    pub first_position: u64,
    /// The number of positions taken from each frame.
    pub width: u64,
    /// The positions at fault.
    pub marked: Vec<u64>,
    /// Frame after frame, each packed top bit first and padded to whole bytes.
    #[serde(with = "hex")]
    pub packed: Vec<u8>,
}

impl Bitmap {
    /// The packed bits of each frame.
    pub fn frames(&self) -> std::slice::ChunksExact<'_, u8> {
        self.packed
            .chunks_exact(self.width.div_ceil(8).max(1) as usize)
    }
}

/// Something wrong with the data that chance cannot explain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Fault {
    /// Every byte is a printable character.
    Text,
    /// From `from_byte` on, the stream repeats. A constant stream has a period of one byte.
    Cycle {
        from_byte: u64,
        period_bytes: u64,
        first_value: u8,
    },
    /// Long stretches of one byte value in data that otherwise varies. This, `Copies` and `Linear`
    /// occur only in runs that release 0.1.0 stored: `deep` has findings of its own for them.
    Stalls {
        count: u64,
        bytes: u64,
        first_byte: u64,
    },
    /// Blocks that occurred before; the first is at `first_byte`.
    Copies {
        bytes: u64,
        first_byte: u64,
        original_byte: u64,
    },
    /// Positions that repeat, shortest period first.
    BitCycles {
        stride_bits: u64,
        cycles: Vec<BitCycle>,
    },
    /// Positions whose next bit is the XOR of some of the `order` before it.
    Linear {
        stride_bits: u64,
        /// The first of those with the least order.
        position: u64,
        order: u64,
        /// How many positions were found to obey such a rule, and over how many frames.
        positions: u64,
        frames: u64,
    },
    /// Positions whose share of ones is not a half. At a stride of one bit, an overall bias.
    Skew(Outliers),
    /// Positions that equal the bit `lag` before them too often or too seldom.
    Dependence {
        lag: u64,
        /// How often the worst position would equal that bit if the two were independent.
        expected: f64,
        outliers: Outliers,
    },
    /// Binary data in which a 0x0D comes before every 0x0A, of which there are `line_feeds`.
    TextMode { line_feeds: u64 },
    /// A few byte values that are too common or too rare, worst first, while the rest are level.
    OddBytes { values: Vec<u8> },
    /// Values of `width` bits that are not equally common.
    UnevenValues { width: u64, counts: Vec<u64> },
    /// Byte counts that are closer to each other than chance allows.
    TooEven { chi_square: f64 },
}

/// A position and the number of frames after which it repeats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BitCycle {
    pub position: u64,
    pub period: u64,
}

/// The positions whose share is beyond chance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outliers {
    pub count: u64,
    /// The first few, worst first.
    pub worst: Vec<Outlier>,
    /// The shares around the worst.
    pub around: Shares,
}

/// A position and its share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlier {
    pub position: u64,
    pub share: f64,
}
