//! The ones in blocks of 64 bytes, and their sums over blocks of every larger power of two.

use std::borrow::Cow;

use randlab_batteries::simd::vectorized;
use serde::{Deserialize, Serialize};

pub const BASE_BYTES: usize = 64;
/// Up to blocks of 32 MiB, whose sums still fit 32 bits when two are added.
const SCALES: usize = 20;

/// What is counted in a stretch of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Measure {
    Ones,
    /// Bits that differ from their neighbour.
    Changes,
}

/// How many fair coins `measure` tosses in [`BASE_BYTES`].
pub fn tosses(measure: Measure) -> i32 {
    match measure {
        Measure::Ones => 512,
        Measure::Changes => 504,
    }
}

/// For each whole [`BASE_BYTES`] of `bytes`, by how much the count exceeds half the tosses.
pub fn excesses(bytes: &[u8], measure: Measure) -> Vec<i32> {
    #[inline(always)]
    fn count(bytes: &[u8], half: i32, counted: impl Fn(u64) -> u64) -> Vec<i32> {
        let (blocks, _) = bytes.as_chunks::<BASE_BYTES>();
        let mut excesses = vec![0; blocks.len()];
        for (excess, block) in excesses.iter_mut().zip(blocks) {
            let words = block.as_chunks().0.iter();
            let ones = words.map(|&word| counted(u64::from_le_bytes(word)).count_ones());
            *excess = ones.sum::<u32>() as i32 - half;
        }
        excesses
    }
    let half = tosses(measure) / 2;
    vectorized!(|| match measure {
        Measure::Ones => count(bytes, half, |word| word),
        Measure::Changes => count(bytes, half, |word| (word ^ word << 1) & !1),
    })
}

/// The blocks of one size.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scale {
    pub blocks: u64,
    pub sum: i64,
    pub sum_of_squares: f64,
    /// The two neighbouring blocks whose sum is furthest from 0: the first's index, and the sum.
    pub worst_pair: (u64, i32),
    first: i32,
    last: i32,
}

/// Scale `k` has blocks of `BASE_BYTES << k` bytes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scales(pub [Scale; SCALES]);

impl Scales {
    pub fn of(excesses: &[i32]) -> Self {
        let mut scales = Self::default();
        scales.add(0, excesses);
        scales
    }

    /// Takes the next stretch of the stream, whose offset is a multiple of its coarsest blocks.
    pub fn merge(&mut self, later: &Self) {
        for (level, later) in later.0.iter().enumerate() {
            if later.blocks == 1 {
                return self.add(level, &[later.first]);
            } else if later.blocks > 0 {
                self.0[level].merge(later);
            }
        }
    }

    /// Takes the next blocks of one scale.
    fn add(&mut self, level: usize, excesses: &[i32]) {
        let mut excesses = Cow::Borrowed(excesses);
        for scale in &mut self.0[level..] {
            if excesses.is_empty() {
                break;
            }
            excesses = Cow::Owned(vectorized!(|| scale.add(&excesses)));
        }
    }
}

impl Scale {
    fn merge(&mut self, later: &Self) {
        self.sum += later.sum;
        self.sum_of_squares += later.sum_of_squares;
        self.join(later.first);
        let (index, sum) = later.worst_pair;
        if sum.abs() > self.worst_pair.1.abs() {
            self.worst_pair = (self.blocks + index, sum);
        }
        (self.blocks, self.last) = (self.blocks + later.blocks, later.last);
    }

    /// Pairs the last block with the `next`, and returns their sum.
    #[inline(always)]
    fn join(&mut self, next: i32) -> i32 {
        let across = self.last + next;
        if self.blocks == 0 {
            self.first = next;
        } else if across.abs() > self.worst_pair.1.abs() {
            self.worst_pair = (self.blocks - 1, across);
        }
        across
    }

    /// Returns the blocks of the next scale that `excesses` complete.
    #[inline(always)]
    fn add(&mut self, excesses: &[i32]) -> Vec<i32> {
        self.sum += excesses.iter().map(|&each| i64::from(each)).sum::<i64>();
        let squares = excesses.iter().map(|&each| i64::from(each).pow(2));
        self.sum_of_squares += squares.sum::<i64>() as f64;

        let across = self.join(excesses[0]);
        let sums = excesses.iter().zip(&excesses[1..]).map(|(a, b)| a + b);
        let furthest = sums.clone().map(i32::abs).fold(0, i32::max);
        if furthest > self.worst_pair.1.abs() {
            let found = (self.blocks..)
                .zip(sums)
                .find(|(_, sum)| sum.abs() == furthest);
            self.worst_pair = found.unwrap_or_default();
        }

        let odd = (self.blocks % 2) as usize;
        let (pairs, _) = excesses[odd..].as_chunks();
        let mut next = vec![across; odd + pairs.len()];
        for (sum, [a, b]) in next[odd..].iter_mut().zip(pairs) {
            *sum = a + b;
        }
        self.blocks += excesses.len() as u64;
        self.last = excesses[excesses.len() - 1];
        next
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use randlab_batteries::simd::on_each_instruction_set;

    #[test]
    fn scales_equal_a_count_bit_by_bit() {
        let data = TestSource::Chacha20.bytes(101 * BASE_BYTES, 1);
        let bit = |index: usize| data[index / 8] >> (index % 8) & 1 == 1;
        for measure in [Measure::Ones, Measure::Changes] {
            let counted = |&index: &usize| match measure {
                Measure::Ones => bit(index),
                Measure::Changes => index % 64 > 0 && bit(index) != bit(index - 1),
            };
            on_each_instruction_set(|| {
                let mut scales = Scales::default();
                data.chunks(8 * BASE_BYTES)
                    .for_each(|piece| scales.merge(&Scales::of(&excesses(piece, measure))));
                for (level, scale) in scales.0.iter().enumerate().take(5) {
                    let bits = (8 * BASE_BYTES) << level;
                    let excess = |block: usize| {
                        let count = (block * bits..(block + 1) * bits).filter(counted).count();
                        count as i32 - (tosses(measure) << level) / 2
                    };
                    let blocks: Vec<i32> = (0..101 >> level).map(excess).collect();
                    let squares: i32 = blocks.iter().map(|each| each * each).sum();
                    assert_eq!(scale.sum_of_squares, f64::from(squares));
                    assert_eq!(scale.sum, i64::from(blocks.iter().sum::<i32>()));
                    let pairs = (0..).zip(blocks.array_windows().map(|[a, b]| a + b));
                    assert_eq!(
                        Some(scale.worst_pair),
                        pairs.min_by_key(|pair| -pair.1.abs())
                    );
                }
            });
        }
    }
}
