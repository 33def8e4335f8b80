//! Streams of values as streams of digests, in which overlaps are found as they are in bytes.
//!
//! A row may hold far less than a bit, or hundreds. So each place gets the digest of as many rows as
//! make a match by chance unlikely anywhere in the streams.

use std::collections::VecDeque;
use std::f64::consts::LN_2;

use randlab_values::mix;

use super::values::Values;

/// Chance gives an equal pair of windows once in 2^this sets.
const RARE_BITS: f64 = 4.0;

/// A match that chance gives once in 2^this sets fails any study.
const TELLING_BITS: f64 = 24.0;

/// Only a law that nearly always gives one value would need more. It bounds the memory.
const MOST_ROWS: u64 = 1 << 18;

/// So many rows show how often a stream repeats itself.
const SAMPLED_ROWS: usize = 1 << 17;

/// A digest is two polynomial hashes, with these odd bases: the fractions of the golden ratio and e.
const BASES: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xb7e1_5162_8aed_2a6b];

#[derive(Clone, Copy, Debug)]
pub(super) struct Windows {
    pub row_bytes: usize,
    /// The rows in a window.
    pub rows: u64,
    /// So many equal rows are beyond doubt.
    pub telling_rows: u64,
    /// The logarithm of the chance that two rows are equal.
    pub ln_agreement: f64,
}

impl Windows {
    /// For `total` rows in all.
    pub fn new(values: &Values, total: u64, heads: &[Vec<u8>]) -> Self {
        let row_bytes = values.plain.row_bytes();
        // Streams that are uneven, each in itself, also agree more often, and that is no overlap.
        let ln_agreement = values.ln_agreement().max(repeats(heads, row_bytes).ln());
        let ln_pairs = 2.0 * (total.max(1) as f64).ln();
        let rows = |bits: f64| {
            let rows = (ln_pairs + bits * LN_2) / ln_agreement.abs();
            (rows.ceil() as u64).clamp(1, MOST_ROWS)
        };
        let longest = heads.iter().map(|head| head.len() / row_bytes).max();
        Self {
            row_bytes,
            rows: rows(RARE_BITS).min(longest.unwrap_or(0) as u64).max(1),
            telling_rows: rows(TELLING_BITS),
            ln_agreement,
        }
    }

    /// How many there are in a stream of this length.
    pub fn count(self, bytes: u64) -> u64 {
        (bytes / self.row_bytes as u64 + 1).saturating_sub(self.rows)
    }
}

/// The share of equal ones among the pairs of rows within a stream.
fn repeats(heads: &[Vec<u8>], row_bytes: usize) -> f64 {
    let each = (SAMPLED_ROWS / heads.len().max(1)).max(1 << 10);
    let pairs = |count: usize| count * count.saturating_sub(1) / 2;
    let (mut equal, mut all) = (0, 0);
    for head in heads.iter().take(SAMPLED_ROWS / each) {
        let rows = head.chunks_exact(row_bytes).take(each);
        let mut hashes = Vec::from_iter(rows.map(|row| hash(row)[0]));
        hashes.sort_unstable();
        let groups = hashes.chunk_by(|a, b| a == b);
        equal += groups.map(|group| pairs(group.len()) as u64).sum::<u64>();
        all += pairs(hashes.len()) as u64;
    }
    equal as f64 / all.max(1) as f64
}

#[inline]
fn hash(row: &[u8]) -> [u64; 2] {
    row.chunks(8).fold(BASES, |hashes, bytes| {
        let word = (bytes.iter()).fold(0, |word, &byte| word << 8 | u64::from(byte));
        hashes.map(|hash| mix(hash ^ word))
    })
}

/// Rolls the window along one stream.
pub(super) struct Digester {
    windows: Windows,
    /// The start of a row whose end has yet to come.
    partial: Vec<u8>,
    /// The hashes of the window's rows, their sum, and the weight in it of the oldest.
    latest: VecDeque<[u64; 2]>,
    sums: [u64; 2],
    oldest: [u64; 2],
}

impl Digester {
    pub fn new(windows: Windows) -> Self {
        Self {
            windows,
            partial: Vec::new(),
            latest: VecDeque::new(),
            sums: [0; 2],
            oldest: BASES.map(|base| base.wrapping_pow(windows.rows as u32 - 1)),
        }
    }

    /// Adds to `digests` those of the windows that end in the next `bytes`.
    pub fn feed(&mut self, bytes: &[u8], digests: &mut Vec<u8>) {
        self.partial.extend_from_slice(bytes);
        let whole = self.partial.len() - self.partial.len() % self.windows.row_bytes;
        for row in self.partial[..whole].chunks_exact(self.windows.row_bytes) {
            let new = hash(row);
            self.latest.push_back(new);
            self.sums =
                [0, 1].map(|at| self.sums[at].wrapping_mul(BASES[at]).wrapping_add(new[at]));
            if self.latest.len() as u64 == self.windows.rows
                && let Some(old) = self.latest.pop_front()
            {
                digests.extend_from_slice(self.sums.map(u64::to_be_bytes).as_flattened());
                let without =
                    |at: usize| self.sums[at].wrapping_sub(old[at].wrapping_mul(self.oldest[at]));
                self.sums = [0, 1].map(without);
            }
        }
        self.partial.drain(..whole);
    }
}
