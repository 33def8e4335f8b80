//! The pieces in which tests get the stream, and how costly tests thin them.

use std::sync::OnceLock;

use super::scales::excesses;
use crate::finding::Measure;
use crate::word::{View, WordSize};

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;

/// The length of the first block, and so the first checkpoint.
pub const FIRST_BLOCK: usize = 1 << 10;
/// The length of every block from this offset on, and of the history that comes with it.
pub const LONGEST_BLOCK: usize = 1 << 20;

/// The length of the block at `offset`: 1, 1, 2, 4 ... KiB, and 1 MiB from then on. So a block ends
/// at each power of two. Only the stream's last block can be shorter, by any number of bytes.
pub fn block_length(offset: u64) -> usize {
    offset.clamp(FIRST_BLOCK as u64, LONGEST_BLOCK as u64) as usize
}

/// A piece of the stream, which is never empty, and what came just before it.
#[derive(Debug)]
pub struct Block<'a> {
    /// Where `bytes` starts in the stream: a multiple of [`FIRST_BLOCK`].
    pub offset: u64,
    pub bytes: &'a [u8],
    /// The [`LONGEST_BLOCK`] bytes before the block, or as many as there are, and then the block.
    pub window: &'a [u8],
    ones: OnceLock<Vec<i32>>,
}

impl<'a> Block<'a> {
    /// The offset of the first byte after the block.
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    /// Where the block starts in `window`.
    pub fn start(&self) -> usize {
        self.window.len() - self.bytes.len()
    }

    /// The offset in the stream of `window[index]`.
    pub fn offset_of(&self, index: usize) -> u64 {
        self.offset - self.start() as u64 + index as u64
    }

    /// The [`excesses`] of ones, which several tests need and the first of them counts.
    pub fn excess_ones(&self) -> &[i32] {
        self.ones
            .get_or_init(|| excesses(self.bytes, Measure::Ones))
    }

    /// The start of the block: as much of it as `thinning` allows.
    pub fn sample(&self, thinning: Thinning) -> &'a [u8] {
        let length = block_length(self.offset) / thinning.step(self.offset) as usize;
        &self.bytes[..length.min(self.bytes.len())]
    }

    /// As much of the stream as [`Self::sample`] gives, but in few long pieces, which suits a table
    /// that must first come into the cache. Each `seat` gets other blocks, to spread the work.
    pub fn turn(&self, thinning: Thinning, seat: usize) -> &'a [u8] {
        let step = thinning.step(self.offset);
        // Pieces are short enough that each doubling has one.
        let parts = step.min((2 * MIB).div_ceil(thinning.whole_until));
        let length = match (self.offset / MIB + seat as u64) % (step / parts) {
            0 => block_length(self.offset) / parts as usize,
            _ => 0,
        };
        &self.bytes[..length.min(self.bytes.len())]
    }
}

/// How much of a long stream a costly test looks at: every byte up to `whole_until`, then half that
/// many in each doubling of the length, but never under one part in `sparsest`. Both are powers of
/// two.
#[derive(Clone, Copy, Debug)]
pub struct Thinning {
    pub whole_until: u64,
    pub sparsest: u64,
}

impl Thinning {
    pub const fn new(whole_until: u64, sparsest: u64) -> Self {
        Self {
            whole_until,
            sparsest,
        }
    }

    /// At `offset`, one part in this many is looked at.
    pub fn step(self, offset: u64) -> u64 {
        let step = (offset / self.whole_until + 1).next_power_of_two();
        step.min(self.sparsest)
    }
}

/// Appends the whole words of `bytes`, as `view` reads them, to `words`.
pub fn read_words(bytes: &[u8], view: View, words: &mut Vec<u64>) {
    fn read<const BYTES: usize>(bytes: &[u8], view: View, words: &mut Vec<u64>) {
        let (whole, _) = bytes.as_chunks::<BYTES>();
        words.extend(whole.iter().map(|word| view.value(little_endian(word))));
    }
    match view.size {
        WordSize::Bits8 => read::<1>(bytes, view, words),
        WordSize::Bits16 => read::<2>(bytes, view, words),
        WordSize::Bits32 => read::<4>(bytes, view, words),
        WordSize::Bits64 => read::<8>(bytes, view, words),
    }
}

/// A word of up to eight bytes.
#[inline(always)]
pub fn little_endian<const BYTES: usize>(word: &[u8; BYTES]) -> u64 {
    let mut padded = [0; 8];
    padded[..BYTES].copy_from_slice(word);
    u64::from_le_bytes(padded)
}

/// The blocks of `stream[start..]`, where `stream[start]` is at `offset` and starts a block.
pub fn blocks(stream: &[u8], mut start: usize, mut offset: u64) -> impl Iterator<Item = Block<'_>> {
    std::iter::from_fn(move || {
        let end = stream.len().min(start + block_length(offset));
        let block = Block {
            offset,
            bytes: &stream[start..end],
            window: &stream[start.saturating_sub(LONGEST_BLOCK)..end],
            ones: OnceLock::new(),
        };
        (start, offset) = (end, block.end());
        Some(block).filter(|block| !block.bytes.is_empty())
    })
}

/// The logarithm of the number of values that a byte can take.
pub const LN_BYTE: f64 = 8.0 * std::f64::consts::LN_2;

/// How many first bytes are equal.
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// How many last bytes are equal.
pub fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let pairs = a.iter().rev().zip(b.iter().rev());
    pairs.take_while(|(a, b)| a == b).count()
}

/// How many different values there are.
pub fn distinct_values(bytes: &[u8]) -> usize {
    let mut present = [false; 256];
    for &byte in bytes {
        present[usize::from(byte)] = true;
    }
    present.into_iter().filter(|&present| present).count()
}
