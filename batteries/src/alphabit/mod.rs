//! TestU01's Alphabit and BlockAlphabit, as its user's guide defines their nine tests.
//!
//! Every test reads the whole input, as big-endian 32-bit words.

mod anderson_darling;
mod hamming;
mod overlapping;
#[cfg(test)]
mod tests;
mod walks;

use randlab_schema::stats::testu01::Statistic;

use self::hamming::Weights;
use self::overlapping::Overlapping;
use self::walks::Walks;
use crate::special::{chi_square_tail, ln_binomial};

/// The widths by which BlockAlphabit regroups the bits, in the order of its results.
pub const BLOCK_WIDTHS: [u32; 6] = [1, 2, 4, 8, 16, 32];

/// The least length that holds whole groups of 32 words and whole walks of 320 steps.
pub const STEP_BYTES: usize = 640;

/// Classes are joined until each expects this many (the guide's `gofs_MinExpected`).
const LEAST_EXPECTED: f64 = 10.0;

/// The nine tests on one stream, which is added piece by piece.
pub struct Alphabit {
    block_width: Option<u32>,
    regrouped: Vec<u8>,
    overlapping: Overlapping,
    weights: Weights,
    walks: (Walks<8>, Walks<40>),
}

impl Alphabit {
    /// For at least 8,192 `bytes` in whole words, and whole groups of 32 with a `block_width`.
    pub fn new(bytes: u64, block_width: Option<u32>) -> Self {
        Self {
            block_width,
            regrouped: Vec::new(),
            overlapping: Overlapping::new(bytes),
            weights: Weights::default(),
            walks: (Walks::new(), Walks::new()),
        }
    }

    /// Every piece but the last must be a multiple of [`STEP_BYTES`].
    pub fn add(&mut self, piece: &[u8]) {
        let piece = self.block_width.map_or(piece, |width| {
            regroup(piece, width, &mut self.regrouped);
            &self.regrouped
        });
        self.overlapping.add(piece);
        self.weights.add(piece);
        self.walks.0.add(piece);
        self.walks.1.add(piece);
    }

    /// The 17 p-values, under the library's names and in its order.
    pub fn finish(self) -> Vec<Statistic> {
        let named = (self.overlapping.p_values().into_iter())
            .chain(self.weights.p_values())
            .chain(self.walks.0.p_values())
            .chain(self.walks.1.p_values());
        let statistic = |(name, p_value)| Statistic {
            block_width: self.block_width,
            name,
            p_value: Some(p_value),
        };
        named.map(statistic).collect()
    }
}

/// Takes each 32 / `width` words as a square of fields of `width` bits, and transposes it.
fn regroup(bytes: &[u8], width: u32, regrouped: &mut Vec<u8>) {
    regrouped.clear();
    for group in bytes.as_chunks::<128>().0 {
        let group = group.as_chunks().0;
        let mut words: [u32; 32] = std::array::from_fn(|at| u32::from_be_bytes(group[at]));
        // Swaps the corners of ever smaller squares.
        let mut half = 16;
        while half >= width {
            let (rows, low) = ((half / width) as usize, u32::MAX / ((1 << half) + 1));
            for square in words.chunks_exact_mut(2 * rows) {
                let (upper, lower) = square.split_at_mut(rows);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    let differing = (*upper ^ *lower >> half) & low;
                    *upper ^= differing;
                    *lower ^= differing << half;
                }
            }
            half /= 2;
        }
        regrouped.extend_from_slice(words.map(u32::to_be_bytes).as_flattened());
    }
}

/// The chance of exactly `ones` among `bits` fair bits.
fn chance_of_ones(bits: usize, ones: usize) -> f64 {
    let half = 0.5f64.ln();
    match ones <= bits {
        true => ln_binomial(bits as u64, ones as u64, half, half).exp(),
        false => 0.0,
    }
}

/// What is expected and what was seen in one class of a chi-square test.
#[derive(Clone, Copy, Default)]
struct Class {
    expected: f64,
    seen: f64,
}

impl Class {
    /// A class for each of `counts`, with the `chance` of its index.
    fn all(counts: &[u64], chance: impl Fn(usize) -> f64) -> impl Iterator<Item = Self> {
        let total = counts.iter().sum::<u64>() as f64;
        counts.iter().enumerate().map(move |(index, &seen)| Self {
            expected: total * chance(index),
            seen: seen as f64,
        })
    }

    fn join(self, other: Self) -> Self {
        Self {
            expected: self.expected + other.expected,
            seen: self.seen + other.seen,
        }
    }

    fn is_large(self) -> bool {
        self.expected >= LEAST_EXPECTED
    }

    fn term(self) -> f64 {
        (self.seen - self.expected).powi(2) / self.expected
    }
}

/// The p-value of chi-square, with small classes joined from the left and the rest to the last.
fn fit(classes: impl Iterator<Item = Class>) -> f64 {
    let (mut joined, mut open) = (Vec::new(), Class::default());
    for class in classes {
        open = open.join(class);
        if open.is_large() {
            joined.push(std::mem::take(&mut open));
        }
    }
    let last = joined.pop().unwrap_or_default().join(open);
    let statistic = joined.iter().copied().map(Class::term).sum::<f64>() + last.term();
    chi_square_tail(statistic, joined.len() as f64)
}
