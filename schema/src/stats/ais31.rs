//! BSI AIS 31, in its first version and in 3.0: the sizes, statistics and limits.

use std::ops::RangeInclusive;

use serde::Serialize;
use strum::{Display, EnumString};

use super::entropy::Estimate;

/// T0 compares this many words of this many bits.
pub const T0_WORDS: u64 = 1 << 16;
pub const T0_WORD_BITS: u64 = 48;

/// T1 to T5 are each run on this many blocks of this many bits.
pub const ROUNDS: u64 = 257;
pub const ROUND_BITS: u64 = 20_000;
/// The shortest run that fails T4.
pub const LONG_RUN: u32 = 34;
/// T5 compares this many pairs of bits, at as many shifts.
pub const T5_PAIRS: u32 = 5000;

/// T6 and T7 must end within this many bits, which is also all that BSI's program reads.
pub const P2_BITS: u64 = 7_200_000;
/// The bits that T6 and T7 count for each context.
pub const CONTEXT_BITS: u32 = 100_000;
/// T8's bytes that only fill its table, and those that it scores.
pub const T8_START_BYTES: u64 = 2560;
pub const T8_SCORED_BYTES: u64 = 256_000;
pub const T8_BITS: u64 = 8 * (T8_START_BYTES + T8_SCORED_BYTES);

/// T3's limits for runs of length 1 to 5, and of 6 or more.
const RUN_LIMITS: [RangeInclusive<u32>; 6] = [
    2267..=2733,
    1079..=1421,
    502..=748,
    223..=402,
    90..=223,
    90..=223,
];

/// The ones that T1 accepts in a block, and the open range of T2's statistic. Version 3.0 keeps both.
pub const MONOBIT_LIMITS: RangeInclusive<u32> = 9655..=10_345;
pub const POKER_LIMITS: [f64; 2] = [1.03, 57.4];

/// Version 3.0 gives each of its two predictors this many bits, and asks for this estimate.
pub const V3_PREDICTED_BITS: u64 = 1_000_000;
pub const V3_LEAST_ENTROPY: f64 = 0.95;
/// One trial of its four tests.
pub const V3_BYTES: u64 = 2 * (ROUND_BITS + V3_PREDICTED_BITS) / 8;

/// One trial of version 3.0's suite for internal random numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    pub ones: u32,
    pub poker: f64,
    /// MultiMMC, then LZ78Y.
    pub estimates: [Estimate; 2],
}

impl Trial {
    /// Whether each of T1 to T4 passed.
    pub fn passed(&self) -> [bool; 4] {
        let [t3, t4] = (self.estimates).map(|it| it.min_entropy >= V3_LEAST_ENTROPY);
        [
            MONOBIT_LIMITS.contains(&self.ones),
            poker_passes(self.poker),
            t3,
            t4,
        ]
    }
}

fn poker_passes(statistic: f64) -> bool {
    POKER_LIMITS[0] < statistic && statistic < POKER_LIMITS[1]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum Procedure {
    T0,
    #[serde(rename = "t1-t5")]
    #[strum(serialize = "t1-t5")]
    T1T5,
    P2,
}

/// A procedure on a source whose samples are `bit_width` bits wide, from 1 to 256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Setup {
    pub procedure: Procedure,
    pub bit_width: u64,
}

impl Setup {
    /// The bits of one pass.
    pub fn bits(self) -> u64 {
        match self.procedure {
            Procedure::T0 => self.whole_samples(T0_WORD_BITS) * T0_WORDS,
            Procedure::T1T5 => ROUNDS.div_ceil(self.bit_width + 1) * self.cycle_bits(),
            Procedure::P2 => P2_BITS,
        }
    }

    /// The most that one pass can read: T8 goes on from wherever T7 ended.
    pub fn max_bits(self) -> u64 {
        self.bits()
            + if self.procedure == Procedure::P2 {
                T8_BITS
            } else {
                0
            }
    }

    /// `bits`, rounded up to whole samples.
    pub fn whole_samples(self, bits: u64) -> u64 {
        bits.next_multiple_of(self.bit_width)
    }

    /// A round of consecutive bits, then one for each bit position of the samples that follow.
    pub fn cycle_bits(self) -> u64 {
        self.whole_samples(ROUND_BITS) + ROUND_BITS * self.bit_width
    }

    /// The bit of a sample that a round tests, from the top; none for consecutive bits.
    pub fn bit_position(self, round: u64) -> Option<u64> {
        (round % (self.bit_width + 1)).checked_sub(1)
    }
}

/// One pass through a procedure, as far as it got.
#[derive(Clone, Debug, PartialEq)]
pub enum Pass {
    T0 { all_distinct: bool },
    T1T5(Vec<Round>),
    P2(Vec<P2Result>),
}

impl Pass {
    /// Whether each basic test passed. Every round counts, and every statistic of T7.
    pub fn outcomes(&self) -> Vec<bool> {
        match self {
            Self::T0 { all_distinct } => vec![*all_distinct],
            Self::T1T5(rounds) => rounds.iter().flat_map(|round| round.passed).collect(),
            Self::P2(readings) => readings.iter().flat_map(P2Result::outcomes).collect(),
        }
    }

    pub fn failures(&self) -> usize {
        self.outcomes().into_iter().filter(|passed| !passed).count()
    }
}

/// T1 to T5 on one block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Round {
    pub passed: [bool; 5],
    pub measured: Measurements,
}

/// The statistics of T1 to T5 on one block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurements {
    pub ones: u32,
    pub poker: f64,
    /// By length, then by bit value.
    pub runs: [[u32; 2]; 6],
    pub long_run: bool,
    /// The most correlated shift in the first half, and how far its count was from 2,500.
    pub shift: u32,
    pub shift_deviation: u32,
    /// The bits of the second half that differ from the bit `shift` further on.
    pub differences: u32,
}

impl From<Measurements> for Round {
    fn from(measured: Measurements) -> Self {
        let mut runs = measured.runs.iter().zip(RUN_LIMITS);
        Self {
            passed: [
                MONOBIT_LIMITS.contains(&measured.ones),
                poker_passes(measured.poker),
                runs.all(|(counts, limits)| counts.iter().all(|count| limits.contains(count))),
                !measured.long_run,
                (2327..=2673).contains(&measured.differences),
            ],
            measured,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum P2Test {
    T6a,
    T6b,
    T7a,
    T7b,
    T8,
}

impl P2Test {
    pub const ALL: [Self; 5] = [Self::T6a, Self::T6b, Self::T7a, Self::T7b, Self::T8];

    /// The bits that it reads at a time. In T6 and T7, all but the last are the context.
    pub fn tuple_bits(self) -> u64 {
        match self {
            Self::T6a => 1,
            Self::T6b => 2,
            Self::T7a => 3,
            Self::T7b => 4,
            Self::T8 => 8,
        }
    }

    pub fn statistic_count(self) -> usize {
        match self {
            Self::T7a => 2,
            Self::T7b => 4,
            _ => 1,
        }
    }

    pub fn limit(self) -> f64 {
        match self {
            Self::T6a => 0.025,
            Self::T6b => 0.02,
            Self::T7a | Self::T7b => 15.13,
            Self::T8 => 7.976,
        }
    }

    pub fn accepts(self, statistic: f64) -> bool {
        match self {
            Self::T6a | Self::T6b => statistic < self.limit(),
            Self::T7a | Self::T7b => statistic <= self.limit(),
            Self::T8 => statistic > self.limit(),
        }
    }
}

/// One test of P2.
#[derive(Clone, Debug, PartialEq)]
pub struct P2Result {
    pub test: P2Test,
    /// Empty if the data ran out at [`P2_BITS`] with some context too rare. That fails the pass.
    pub statistics: Vec<f64>,
    /// Where the next test starts.
    pub end_bit: u64,
    /// The bits past the end of the data, which BSI's T8 reads as zeros.
    pub padding_bits: u64,
}

impl P2Result {
    pub fn out_of_data(test: P2Test) -> Self {
        Self {
            test,
            statistics: Vec::new(),
            end_bit: P2_BITS,
            padding_bits: 0,
        }
    }

    pub fn ran_out_of_data(&self) -> bool {
        self.statistics.is_empty()
    }

    pub fn outcomes(&self) -> Vec<bool> {
        if self.ran_out_of_data() {
            return vec![false];
        }
        self.statistics
            .iter()
            .map(|&statistic| self.test.accepts(statistic))
            .collect()
    }

    pub fn passed(&self) -> bool {
        !self.outcomes().contains(&false)
    }
}
