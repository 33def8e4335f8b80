//! What the long counts find.

use randlab_schema::text::{capitalised, counted, grouped, percent, significant};

use crate::word::{View, WordSize};

/// Patterns that are too common or too rare.
#[derive(Clone, Debug, PartialEq)]
pub enum Imbalance {
    /// Two bits of a little-endian 64-bit word, whose XOR equals their XOR `lag_bytes` earlier in
    /// `share` of cases. At a lag of 0, the share in which the two are equal.
    BitPair {
        bits: [u32; 2],
        lag_bytes: u64,
        share: f64,
    },
    /// `span` successive symbols whose values are not independent and uniform.
    Pattern { symbol: Symbol, span: u32 },
    /// The variance of the ones in a block, as a multiple of what is due.
    BlockVariance { block_bytes: u64, ratio: f64 },
    /// 16-bit values that come again within stretches of `within` values.
    Repeats {
        field: Field,
        within: u64,
        count: u64,
        due: f64,
    },
}

/// The same `bits` bits of every word, which lie in one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub size: WordSize,
    /// The lowest of them, counted in the little-endian word.
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    pub const WHOLE_STREAM: Self = Self {
        size: WordSize::Bits8,
        shift: 0,
        bits: 8,
    };
}

/// `bits 0 to 3 of each little-endian 32-bit word`.
impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { size, shift, bits } = *self;
        let order = match size {
            WordSize::Bits8 => "",
            _ => "little-endian ",
        };
        match bits {
            _ if *self == Self::WHOLE_STREAM => f.write_str("the bytes"),
            1 => write!(f, "bit {shift} of each {order}{size}"),
            _ => {
                let last = shift + bits - 1;
                write!(f, "bits {shift} to {last} of each {order}{size}")
            }
        }
    }
}

/// A small value that is taken from each word or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Field(Field),
    /// Whether most bits are ones, in each `block_bytes` of a field's bits put end to end.
    Majority {
        field: Field,
        block_bytes: usize,
    },
    /// The remainder of each word, or of its difference from the word before.
    Residue {
        view: View,
        modulus: u8,
        of_differences: bool,
    },
}

impl Imbalance {
    pub(super) fn sentence(&self) -> String {
        match *self {
            Self::BitPair {
                bits: [first, second],
                lag_bytes,
                share,
            } => format!(
                "Bits {first} and {second} of each little-endian 64-bit word {} in {} of cases, \
                 not 50%.",
                match lag_bytes {
                    0 => "are equal".to_owned(),
                    _ => format!(
                        "have the same XOR as the bits {} before them",
                        counted(lag_bytes, "byte")
                    ),
                },
                percent(share),
            ),
            Self::Pattern { symbol, span } => pattern(symbol, span),
            Self::BlockVariance { block_bytes, ratio } => format!(
                "The number of ones in a block of {} varies too {}: its variance is {} times what \
                 is due.",
                counted(block_bytes, "byte"),
                if ratio > 1.0 { "much" } else { "little" },
                significant(ratio, 5),
            ),
            Self::Repeats {
                field,
                within,
                count,
                due,
            } => format!(
                "16-bit values made of {field} come again too {} within stretches of {} values: \
                 {}, where {} are due.",
                if count as f64 > due {
                    "often"
                } else {
                    "seldom"
                },
                grouped(within),
                counted(count, "time"),
                grouped(due.round() as u64),
            ),
        }
    }

    pub(super) fn meaning(&self) -> &'static str {
        match self {
            Self::BitPair { lag_bytes: 0, .. } => {
                "The bits of a word are not independent. Look for crosstalk between data lines, or \
                 an output function that mixes too little."
            }
            Self::BitPair { .. } => {
                "This is the mark of a hash of a counter that mixes too little. The output is \
                 unfit for keys; for simulations, add a round of mixing or a large odd increment."
            }
            Self::Pattern {
                symbol: Symbol::Residue { .. },
                ..
            } => {
                "This is the mark of too few additions and rotations between outputs. The output \
                 is unfit for keys, and a simulation that uses this much of it may be biased."
            }
            Self::BlockVariance { ratio: 1.0.., .. } => {
                "The bias wanders, as it does with drift or low-frequency noise. The output needs \
                 conditioning."
            }
            Self::BlockVariance { .. } => {
                "Something keeps the ones and zeros in balance, such as feedback on a threshold or \
                 a line code, so earlier bits help to predict later ones."
            }
            Self::Pattern { .. } | Self::Repeats { .. } => {
                "Earlier output helps to predict later output. It is unfit for keys, and a \
                 simulation that uses this much of it may be biased."
            }
        }
    }
}

fn pattern(symbol: Symbol, span: u32) -> String {
    let (what, unit) = match symbol {
        Symbol::Field(field) => (field.to_string(), field.size.to_string()),
        Symbol::Majority { field, block_bytes } => (
            format!(
                "the weights of blocks of {} bits, taken from {field}",
                grouped(8 * block_bytes as u64)
            ),
            "block".to_owned(),
        ),
        Symbol::Residue {
            view,
            modulus,
            of_differences,
        } => {
            let (between, unit) = match of_differences {
                true => ("the differences between ", "difference".to_owned()),
                false => ("", view.size.to_string()),
            };
            let what = format!("the remainders modulo {modulus} of {between}{view}s");
            (what, unit)
        }
    };
    capitalised(&match span {
        ..=1 => format!("some values are too common in {what}."),
        _ => format!("some patterns over {span} successive {unit}s are too common in {what}."),
    })
}
