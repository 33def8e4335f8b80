//! What the tests of structure find.

use std::ops::Range;

use randlab_schema::text::grouped;

use crate::word::{View, WordSize};

/// A rule that the output obeys. Bits are counted from the lowest, which is bit 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Structure {
    /// Each bit is the exclusive or of some of the `degree` before it.
    Recurrence {
        /// The size of a little-endian word and the bit of it; absent for every bit of the stream.
        word: Option<(u32, u32)>,
        degree: u64,
    },
    /// Each word is made of a few earlier ones.
    Lagged {
        /// What the lags count; bits if absent.
        size: Option<WordSize>,
        /// Whether every byte obeys the rule.
        whole: bool,
        terms: Vec<Term>,
    },
    /// A weighted sum of nearby words is nearly constant, modulo their range.
    Lattice {
        view: View,
        bits: Range<u32>,
        /// Each weight, and the lag of its word.
        terms: Vec<(i64, u64)>,
    },
    /// Too many or too few of `values` equal an earlier one.
    Collisions {
        subject: Repeated,
        values: u64,
        repeats: u64,
        expected: f64,
    },
    /// The distances between points, each made of `bits` of `words` words, repeat too often.
    Spacings {
        view: View,
        bits: Range<u32>,
        words: u32,
        repeats: u64,
        /// A bound on the mean for a sound source.
        mean: f64,
    },
    /// In stretches of `bytes` bytes, `lost` bits are each the exclusive or of some others.
    Rank { bytes: u64, lost: u64 },
}

/// An earlier word in a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub operation: Operation,
    pub lag: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Plus,
    Minus,
    Xor,
}

/// The 32-bit values whose repeats are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeated {
    Words,
    /// The first or the last four bytes of each 64-bit word.
    Halves {
        first: bool,
    },
    /// The top 32 bits of the differences of successive words.
    Steps(View),
}

impl Structure {
    pub(super) fn sentence(&self) -> String {
        match self {
            Self::Recurrence { word, degree } => {
                let subject = match word {
                    None => "The stream of bits".to_owned(),
                    Some((8, bit)) => format!("Bit {bit} of each byte"),
                    Some((size, bit)) => format!("Bit {bit} of each little-endian {size}-bit word"),
                };
                format!(
                    "{subject} follows a linear recurrence of degree {}.",
                    grouped(*degree)
                )
            }
            Self::Lagged { size, whole, terms } => {
                let subject = match (size, whole) {
                    (Some(size), true) => format!("Each {size} follows"),
                    (Some(WordSize::Bits8), false) => "Some bytes follow".to_owned(),
                    (Some(size), false) => format!("Part of each {size} follows"),
                    (None, _) => "With n counting bits, some groups of 8 bits follow".to_owned(),
                };
                format!(
                    "{subject} the rule x[n] = {}, apart from any carry and offset.",
                    formula(terms.iter().map(|&term| (1, term)))
                )
            }
            Self::Lattice { view, bits, terms } => {
                let terms = terms.iter().map(|&(weight, lag)| {
                    let operation = if weight < 0 {
                        Operation::Minus
                    } else {
                        Operation::Plus
                    };
                    (weight.unsigned_abs(), Term { operation, lag })
                });
                format!(
                    "{} lie on a lattice. Modulo 2^{}, {} keeps coming near the same values.",
                    capitalised(&part(*view, bits)),
                    bits.len(),
                    formula(terms)
                )
            }
            Self::Collisions {
                subject,
                values,
                repeats,
                expected,
            } => {
                let subject = match subject {
                    Repeated::Words => "32-bit words".to_owned(),
                    Repeated::Halves { first: true } => "first halves of 64-bit words".to_owned(),
                    Repeated::Halves { first: false } => "second halves of 64-bit words".to_owned(),
                    Repeated::Steps(view) => {
                        let top = if view.size == WordSize::Bits32 {
                            ""
                        } else {
                            ", cut to their top 32 bits"
                        };
                        format!("differences of successive {view}s{top}")
                    }
                };
                format!(
                    "Of {} {subject}, {} repeat an earlier one, where chance gives {}.",
                    grouped(*values),
                    grouped(*repeats),
                    about(*expected)
                )
            }
            Self::Spacings {
                view,
                bits,
                words,
                repeats,
                mean,
            } => format!(
                "{}, taken {words} at a time and sorted, are too evenly spaced: {} spacings repeat, where chance gives under {}.",
                capitalised(&part(*view, bits)),
                grouped(*repeats),
                mean.ceil(),
            ),
            Self::Rank { bytes, lost } => format!(
                "Stretches of {} bytes hold at most {} independent bits, not {}: the rest follow from them by exclusive or.",
                grouped(*bytes),
                grouped(8 * bytes - lost),
                grouped(8 * bytes),
            ),
        }
    }

    pub(super) fn meaning(&self) -> String {
        match self {
            Self::Recurrence { degree: ..=32, .. } => {
                "So short a rule comes from a counter, a small shift register or the low bits of a \
                 congruential generator. These bits are unfit for keys and for simulations."
            }
            Self::Recurrence { degree: 19_937, .. } => {
                "This is the degree of the Mersenne Twister and its kin. Such a generator is \
                 predictable and unfit for keys, yet serves most simulations."
            }
            Self::Recurrence { .. } => {
                "Shift-register generators such as xorshift do this, and so do the low bits of many \
                 that add. The bit is predictable, so the source is unfit for keys. It may still \
                 serve simulations that depend neither on that bit alone nor on the rank of \
                 matrices of bits."
            }
            Self::Lagged { .. } => {
                "Lagged Fibonacci and subtract-with-borrow generators do this. The output is \
                 predictable and unfit for keys, and such rules have skewed simulations of random \
                 walks and of spin systems."
            }
            Self::Lattice { .. } => {
                "Congruential and multiply-with-carry generators do this, as do others that only \
                 add, multiply and rotate. Earlier words give away part of the next, so the source \
                 is unfit for keys. Points made from successive words fall on parallel planes: the \
                 smaller the weights, the more that can skew a simulation."
            }
            Self::Collisions { repeats, expected, .. } if (*repeats as f64) < *expected => {
                "A generator that shows its whole state, such as a scrambled 32-bit counter, cannot \
                 repeat a value within its period. It is unfit for keys, and for simulations that \
                 draw more than some thousands of values and depend on coincidences."
            }
            Self::Collisions { subject: Repeated::Steps(_), .. } => {
                "Each word says something about the next, as when a counter is mixed too weakly. \
                 The source is unfit for keys, and may skew simulations."
            }
            Self::Collisions { .. } => {
                "Some values are likelier than others or never occur, as when a generator's state \
                 is too small or data is delivered twice. Keys and identifiers drawn from it \
                 collide too often."
            }
            Self::Spacings { .. } => {
                "Points made from these bits keep to a grid or to part of their range, as with \
                 generators that only add and multiply. The source is unfit for keys, and for \
                 simulations that sample space finely."
            }
            Self::Rank { .. } => {
                "Checksums do this, and so do linear generators, and extractors that give more bits \
                 than they take. Those bits add no entropy, so the source is unfit for keys as it is."
            }
        }
        .to_owned()
    }
}

/// `13 x[n] - x[n-55]`, from each term and its weight.
fn formula(terms: impl Iterator<Item = (u64, Term)>) -> String {
    let written = terms.enumerate().map(|(index, (weight, term))| {
        let sign = match (index, term.operation) {
            (0, Operation::Minus) => "-",
            (0, _) => "",
            (_, Operation::Plus) => " + ",
            (_, Operation::Minus) => " - ",
            (_, Operation::Xor) => " xor ",
        };
        let word = match term.lag {
            0 => "x[n]".to_owned(),
            lag => format!("x[n-{lag}]"),
        };
        match weight {
            1 => format!("{sign}{word}"),
            _ => format!("{sign}{weight} {word}"),
        }
    });
    written.collect()
}

/// `the bytes`, `bits 0 to 15 of the little-endian 32-bit words`.
fn part(view: View, bits: &Range<u32>) -> String {
    if bits.len() == view.size.bits() as usize {
        format!("the {view}s")
    } else {
        format!("bits {} to {} of the {view}s", bits.start, bits.end - 1)
    }
}

fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(1);
    first.to_uppercase() + rest
}

/// A mean count.
fn about(mean: f64) -> String {
    if mean < 0.5 {
        "hardly any".to_owned()
    } else {
        format!("about {}", grouped(mean.round() as u64))
    }
}
