//! The pieces in which tests get the stream, and how costly tests thin them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::scales::{Measure, Scales, excesses};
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
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// Where `bytes` starts in the stream: a multiple of [`FIRST_BLOCK`].
    pub offset: u64,
    pub bytes: &'a [u8],
    /// The [`LONGEST_BLOCK`] bytes before the block, or as many as there are, and then the block.
    pub window: &'a [u8],
    /// Thinned tests read this many times as much of it as they otherwise would.
    density: u64,
    ones: Arc<OnceLock<(Vec<i32>, Scales)>>,
    /// The classes of its values, which several tests need and the first one works out. They are
    /// large, so [`Self::denser`] does not share them.
    pub classes: OnceLock<Vec<u64>>,
}

impl<'a> Block<'a> {
    /// The block `window[start..]`, which lies at `offset`.
    pub fn new(window: &'a [u8], start: usize, offset: u64) -> Self {
        Self {
            offset,
            bytes: &window[start..],
            window,
            density: 1,
            ones: Arc::default(),
            classes: OnceLock::new(),
        }
    }

    /// The same block, of which thinned tests read `factor` times as much.
    pub fn denser(&self, factor: u64) -> Self {
        Self {
            density: self.density.saturating_mul(factor),
            ones: Arc::clone(&self.ones),
            classes: OnceLock::new(),
            ..*self
        }
    }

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

    /// The [`excesses`] of ones and their sums, which several tests need and the first one counts.
    pub fn ones(&self) -> &(Vec<i32>, Scales) {
        self.ones.get_or_init(|| {
            let excesses = excesses(self.bytes, Measure::Ones);
            let scales = Scales::of(&excesses);
            (excesses, scales)
        })
    }

    /// The ranges of `window` that `thinning` takes from this block.
    ///
    /// The stream is cut into equal spans, and each gives one piece. Its place in the span is a hash
    /// of the offset, so the pieces are spread evenly and yet follow no period.
    pub fn pieces(&self, thinning: Thinning) -> impl Iterator<Item = Range<usize>> {
        let step = (thinning.step(self.offset) / self.density).max(1);
        let piece = match step {
            1 => self.end(),
            _ => thinning.piece,
        };
        let spans = self.offset / (piece * step)..self.end().div_ceil(piece * step);
        let index = |offset: u64| {
            self.start() + (offset.clamp(self.offset, self.end()) - self.offset) as usize
        };
        let pieces = spans.map(move |span| {
            let first = piece * (span * step + mixed(span) % step);
            index(first)..index(first + piece)
        });
        pieces.filter(|piece| !piece.is_empty())
    }

    /// The bytes of [`Self::pieces`], end to end.
    pub fn sample(&self, thinning: Thinning) -> Cow<'a, [u8]> {
        let pieces: Vec<_> = self.pieces(thinning).map(|at| &self.window[at]).collect();
        match pieces[..] {
            [only] => Cow::Borrowed(only),
            _ => Cow::Owned(pieces.concat()),
        }
    }
}

/// The output function of SplitMix64.
fn mixed(number: u64) -> u64 {
    let number = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

/// How much of a long stream a costly test looks at: every byte up to `whole_until`, then half that
/// many in each doubling of the length, but never under one part in `sparsest`. It takes `piece`
/// bytes at a time. All three are powers of two.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Thinning {
    whole_until: u64,
    sparsest: u64,
    piece: u64,
}

impl Thinning {
    /// Every byte.
    pub const NONE: Self = Self::new(MIB, 1, MIB);

    pub const fn new(whole_until: u64, sparsest: u64, piece: u64) -> Self {
        Self {
            whole_until,
            sparsest,
            piece,
        }
    }

    /// At `offset`, one part in this many is looked at.
    pub fn step(self, offset: u64) -> u64 {
        step(offset, self.whole_until, self.sparsest)
    }
}

/// A number that is 1 up to the offset `until`, and then doubles with the length up to `most`.
pub fn step(offset: u64, until: u64, most: u64) -> u64 {
    (offset / until + 1).next_power_of_two().min(most)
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
        let first = start.saturating_sub(LONGEST_BLOCK);
        let block = Block::new(&stream[first..end], start - first, offset);
        (start, offset) = (end, block.end());
        Some(block).filter(|block| !block.bytes.is_empty())
    })
}

/// Brings a table into the cache in order, which is several times faster than at random.
pub fn warm(table: &[u32]) {
    std::hint::black_box(table.iter().step_by(16).fold(0, |any, cell| any | cell));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinned_pieces_lie_in_every_part_of_a_block_and_at_every_phase_of_a_period() {
        let (window, thinning) = (vec![0; LONGEST_BLOCK], Thinning::new(MIB, 64, KIB));
        let mut phases = [0; 64];
        for index in 0..256 {
            let block = Block::new(&window, 0, (1000 + index) * MIB);
            let pieces: Vec<_> = block.pieces(thinning).collect();
            assert!(pieces.iter().map(|piece| piece.start >> 16).eq(0..16));
            for piece in pieces {
                assert_eq!(piece.len(), 1024);
                phases[piece.start / 1024 % 64] += 1;
            }
            assert_eq!(block.denser(64).sample(thinning).len(), LONGEST_BLOCK);
        }
        // Four standard deviations around 64.
        assert!(phases.iter().all(|count| (32..96).contains(count)));
    }
}
