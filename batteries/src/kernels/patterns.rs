//! Histograms of overlapping patterns.

use std::ops::Range;

use super::Bits;

/// Counts of the patterns of each width up to some greatest one.
#[derive(Debug, Default)]
pub struct Patterns {
    /// The counts of width `w` are at `2^w..2^(w + 1)`.
    levels: Vec<u32>,
    /// The counts of patterns that only start at every stride-th bit, in the same layout.
    strided: Vec<u32>,
}

/// The widest pattern worth counting in place of several narrower ones: its table fits the L2 cache.
const MAX_STRIDED_WIDTH: usize = 17;

impl Patterns {
    /// An upper bound on the bytes held after counting patterns of `width` bits.
    pub fn bytes(width: usize) -> u64 {
        16 << width.max(MAX_STRIDED_WIDTH)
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
        // One wide pattern holds `stride` narrow ones: fewer increments, but a larger table to fold.
        let cost = |stride: &usize| windows / stride + (1 << (width + stride - 1));
        let strides = 1..=MAX_STRIDED_WIDTH.saturating_sub(width) + 1;
        let stride = strides.min_by_key(cost).unwrap_or(1);
        let wide = width + stride - 1;
        for table in [&mut self.levels, &mut self.strided] {
            table.resize(table.len().max(2 << wide), 0);
        }

        let (levels, strided) = (&mut self.levels, &mut self.strided);
        bits.vectorized(
            #[inline(always)]
            || {
                let counts = &mut strided[1 << wide..2 << wide];
                counts.fill(0);
                tally(bits, range.start, windows / stride, stride, counts);
                levels[1 << wide..2 << wide].copy_from_slice(counts);

                // Each step takes in the patterns that start one bit earlier in the wide one.
                for narrower in (width..wide).rev() {
                    drop_last_bit(strided, narrower);
                    let size = 1 << narrower;
                    let (sums, wider) = levels[size..4 * size].split_at_mut(size);
                    let without_first = wider[..size].iter().zip(&wider[size..]);
                    for ((sum, first), (a, b)) in
                        sums.iter_mut().zip(&strided[size..]).zip(without_first)
                    {
                        *sum = first + a + b;
                    }
                }
                let left = windows % stride;
                tally(
                    bits,
                    range.start + windows - left,
                    left,
                    1,
                    &mut levels[1 << width..2 << width],
                );
            },
        );
    }
}

/// Adds `count` patterns, `stride` bits apart, to a table whose size gives their width.
#[inline(always)]
fn tally(bits: &Bits, start: usize, count: usize, stride: usize, table: &mut [u32]) {
    let width = table.len().ilog2() as usize;
    let per_word = (64 - width) / stride + 1;
    let mut done = 0;
    while done < count {
        let mut word = bits.word_at(start + done * stride);
        for _ in 0..per_word.min(count - done) {
            table[(word >> (64 - width)) as usize] += 1;
            word <<= stride;
        }
        done += per_word;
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
