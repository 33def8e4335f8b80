//! Histograms of overlapping patterns.

use std::ops::Range;

use super::Bits;

/// Counts of the patterns of each width up to some greatest one.
#[derive(Debug, Default)]
pub struct Patterns {
    /// The counts of width `w` are at `2^w..2^(w + 1)`.
    levels: Vec<u32>,
    /// The counts, modulo 256, of the wider patterns that start at every [`STRIDE`]th bit.
    strided: Vec<u8>,
}

/// One wide pattern holds this many narrow ones: fewer increments, but a larger table to fold.
const STRIDE: usize = 4;

/// The widest pattern worth counting in place of narrower ones: its table fits the L2 cache.
const MAX_STRIDED_WIDTH: usize = 19;

/// The wide patterns that are sure to lie in one word.
const PER_WORD: usize = (64 - MAX_STRIDED_WIDTH) / STRIDE + 1;

impl Patterns {
    /// An upper bound on the bytes held after counting patterns of `width` bits.
    pub fn bytes(width: usize) -> u64 {
        16 << width
    }

    /// The counts of the last call, indexed by pattern.
    pub fn of_width(&self, width: usize) -> &[u32] {
        &self.levels[1 << width..2 << width]
    }

    /// Counts the patterns of every width up to `width`, with the stream closed into a ring.
    pub fn count_cyclic(&mut self, bits: &Bits, width: usize) {
        let len = bits.len();
        self.count_within(bits, 0..len, width);
        for start in (len + 1).saturating_sub(width)..len {
            let bit = |position| (bits.word_at(position % len) >> 63) as usize;
            // The leading one places the pattern in its level.
            self.levels[(start..start + width).fold(1, |index, at| 2 * index + bit(at))] += 1;
        }
        bits.vectorized(
            #[inline(always)]
            || {
                for narrower in (0..width).rev() {
                    drop_last_bit(&mut self.levels, narrower);
                }
            },
        );
    }

    /// Counts the patterns of exactly `width` bits that lie wholly inside `range`.
    pub fn count_within(&mut self, bits: &Bits, range: Range<usize>, width: usize) {
        let windows = (range.len() + 1).saturating_sub(width);
        self.levels.resize(self.levels.len().max(2 << width), 0);
        let counts = &mut self.levels[1 << width..2 << width];
        counts.fill(0);
        let wide = width + STRIDE - 1;
        let is_strided = wide <= MAX_STRIDED_WIDTH && windows >= 1 << wide;
        let end = range.start + windows;
        let rest = match is_strided {
            true => end - windows % (PER_WORD * STRIDE),
            false => range.start,
        };
        self.strided.clear();
        self.strided.resize(usize::from(is_strided) << wide, 0);
        let strided = &mut self.strided[..];
        bits.vectorized(
            #[inline(always)]
            || {
                if is_strided {
                    tally_strided(bits, range.start..rest, strided, counts);
                    fold::<1>(strided, counts);
                    fold::<2>(strided, counts);
                    fold::<4>(strided, counts);
                    fold::<8>(strided, counts);
                }
                for start in (rest..end).step_by(65 - width) {
                    let word = bits.word_at(start);
                    for offset in 0..(end - start).min(65 - width) {
                        counts[(word << offset >> (64 - width)) as usize] += 1;
                    }
                }
            },
        );
    }
}

/// Counts the wide patterns at `starts`. What a byte cannot hold goes straight to the `narrow` ones.
#[inline(always)]
fn tally_strided(bits: &Bits, starts: Range<usize>, wide: &mut [u8], narrow: &mut [u32]) {
    #[cold]
    fn carry(pattern: usize, narrow: &mut [u32]) {
        for offset in 0..STRIDE {
            narrow[(pattern >> offset) & (narrow.len() - 1)] += 256;
        }
    }

    let (mask, spare_bits) = (wide.len() - 1, 64 - (PER_WORD - 1) * STRIDE);
    let (wide, shift) = (&mut wide[..=mask], spare_bits - mask.count_ones() as usize);
    for start in starts.step_by(PER_WORD * STRIDE) {
        let word = bits.word_at(start) >> shift;
        for index in 0..PER_WORD {
            let pattern = (word >> (STRIDE * index)) as usize & mask;
            wide[pattern] = wide[pattern].wrapping_add(1);
            if wide[pattern] == 0 {
                carry(pattern, narrow);
            }
        }
    }
}

/// Adds the narrow patterns that have `ENDINGS` ways to go on to the end of a wide one.
#[inline(always)]
fn fold<const ENDINGS: usize>(wide: &[u8], narrow: &mut [u32]) {
    const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
    for part in wide.as_chunks::<ENDINGS>().0.chunks_exact(narrow.len()) {
        for (count, endings) in narrow.iter_mut().zip(part) {
            let mut bytes = [0; 8];
            bytes[..ENDINGS].copy_from_slice(endings);
            let word = u64::from_le_bytes(bytes);
            let twos = (word & EVEN_BYTES) + (word >> 8 & EVEN_BYTES);
            let fours = twos as u32 + (twos >> 32) as u32;
            *count += (fours & 0xffff) + (fours >> 16);
        }
    }
}

/// Fills the level of `width` bits from the one above it.
#[inline(always)]
fn drop_last_bit(levels: &mut [u32], width: usize) {
    let (sums, wider) = levels[1 << width..4 << width].split_at_mut(1 << width);
    for (sum, [zero, one]) in sums.iter_mut().zip(wider.as_chunks().0) {
        *sum = zero + one;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    fn plain_counts(plain: &[bool], width: usize) -> Vec<u32> {
        let mut counts = vec![0; 1 << width];
        plain
            .windows(width)
            .for_each(|window| counts[twin::number(window)] += 1);
        counts
    }

    #[test]
    fn the_widest_strided_table_gives_the_plain_counts() {
        for kind in [0, 3, twin::KINDS - 1] {
            let plain = twin::stream(kind, 600_001, 5);
            for bits in twin::packed(&plain, 0) {
                let mut patterns = Patterns::default();
                patterns.count_within(&bits, 3..plain.len(), 16);
                assert_eq!(patterns.of_width(16), plain_counts(&plain[3..], 16));
            }
        }
    }

    #[test]
    fn histograms_match_the_plain_ones() {
        twin::compare(20_000, |plain, bits, pick| {
            let mut patterns = Patterns::default();
            let (width, start) = (1 + pick % 18, pick % plain.len());
            patterns.count_within(bits, start..plain.len(), width);
            assert_eq!(
                patterns.of_width(width),
                plain_counts(&plain[start..], width)
            );

            patterns.count_cyclic(bits, width);
            for width in [1 + pick / 18 % width, width] {
                let ring: Vec<_> = plain
                    .iter()
                    .copied()
                    .cycle()
                    .take(plain.len() + width - 1)
                    .collect();
                assert_eq!(patterns.of_width(width), plain_counts(&ring, width));
            }
        });
    }
}
