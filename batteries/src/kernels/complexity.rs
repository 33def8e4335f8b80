//! Berlekamp-Massey on 512 blocks at once, one block to each bit of a vector.

use std::array;
use std::ops::{BitAnd, BitXor, Not};

use super::Bits;

const WORDS: usize = 8;
const LANES: usize = 64 * WORDS;

/// One bit of each of [`LANES`] blocks.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Slice([u64; WORDS]);

impl Slice {
    const ZERO: Self = Self([0; WORDS]);

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for index in 0..WORDS {
            self.0[index] = combine(self.0[index], other.0[index]);
        }
        self
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> u64 {
        self.0[lane / 64] << (lane % 64) >> 63
    }
}

impl BitAnd for Slice {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl BitXor for Slice {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }
}

impl Not for Slice {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.zip(self, |a, _| !a)
    }
}

/// The bytes that [`linear_complexities`] takes while it runs.
pub fn bytes(block_bits: usize) -> u64 {
    (3 * (block_bits + 2) * size_of::<Slice>()) as u64
}

/// Gives `record` the linear complexity of each whole block, in order.
pub fn linear_complexities(bits: &Bits, block_bits: usize, mut record: impl FnMut(usize)) {
    let blocks = bits.len() / block_bits;
    let [mut reversed, mut current, mut previous] =
        array::from_fn(|_| vec![Slice::ZERO; block_bits + 2]);
    let mut balance = vec![Slice::ZERO; (block_bits + 1).ilog2() as usize + 2];
    bits.vectorized(
        #[inline(always)]
        || {
            for first in (0..blocks).step_by(LANES) {
                let lanes = LANES.min(blocks - first);
                slice_blocks(
                    bits,
                    first * block_bits,
                    lanes,
                    &mut reversed[1..=block_bits],
                );
                let used = Slice(array::from_fn(|word| {
                    super::bits::leading(lanes.saturating_sub(64 * word))
                }));
                massey(&reversed, used, &mut current, &mut previous, &mut balance);
                for lane in 0..lanes {
                    let sign = -(balance[balance.len() - 1].lane(lane) as i64);
                    let value = balance
                        .iter()
                        .rev()
                        .fold(sign, |value, plane| 2 * value + plane.lane(lane) as i64);
                    record((value + block_bits as i64 + 1) as usize / 2);
                }
            }
        },
    );
}

/// Fills `reversed` with the bits of `lanes` consecutive blocks, last bit first.
#[inline(always)]
fn slice_blocks(bits: &Bits, start: usize, lanes: usize, reversed: &mut [Slice]) {
    let block_bits = reversed.len();
    for (index, slices) in reversed.rchunks_mut(64).enumerate() {
        let mut square = [Slice::ZERO; 64];
        for lane in 0..lanes {
            square[lane % 64].0[lane / 64] = bits.word_at(start + lane * block_bits + 64 * index);
        }
        transpose(&mut square);
        for (slice, row) in slices.iter_mut().rev().zip(&square) {
            *slice = *row;
        }
    }
}

/// Transposes [`WORDS`] 64 by 64 bit matrices by swapping ever smaller corners.
#[inline(always)]
fn transpose(square: &mut [Slice; 64]) {
    for size in [32, 16, 8, 4, 2, 1] {
        let right_halves = u64::MAX / ((1 << size) + 1);
        for band in square.chunks_exact_mut(2 * size) {
            let (upper, lower) = band.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let change = upper.zip(*lower, |a, b| (a ^ b >> size) & right_halves);
                *upper = *upper ^ change;
                *lower = lower.zip(change, |b, change| b ^ change << size);
            }
        }
    }
}

/// Runs the algorithm over `reversed`, which has a spare slice at each end.
///
/// `current` is the connection polynomial. `previous` is the one before the last change of length,
/// multiplied by x at each step by starting one slice earlier. `balance` holds the bit planes of
/// 2L - N - 1 after N steps, in two's complement: the length may change where that is negative.
#[inline(always)]
fn massey(
    reversed: &[Slice],
    used: Slice,
    current: &mut [Slice],
    previous: &mut [Slice],
    balance: &mut [Slice],
) {
    let block_bits = reversed.len() - 2;
    current.fill(Slice::ZERO);
    previous.fill(Slice::ZERO);
    balance.fill(!Slice::ZERO);
    (current[0], previous[block_bits + 1]) = (used, used);
    let mut discrepancy = reversed[block_bits];
    // No lane has a term above this in either polynomial.
    let mut degree = 1;

    for start in (1..=block_bits).rev() {
        let grows = discrepancy & balance[balance.len() - 1];
        let mut next = Slice::ZERO;
        let terms = current[..=degree].iter_mut().zip(&mut previous[start..]);
        for ((term, earlier), &bit) in terms.zip(&reversed[start - 1..]) {
            let corrected = *term ^ (discrepancy & *earlier);
            *earlier = *earlier ^ (grows & corrected);
            *term = corrected;
            next = next ^ (corrected & bit);
        }
        discrepancy = next;

        // Growing turns the balance into its complement; otherwise it falls by one.
        let mut borrow = !grows;
        for plane in &mut *balance {
            let old = *plane;
            *plane = old ^ borrow ^ grows;
            borrow = borrow & !old;
        }
        degree += 1;
        while current[degree].is_zero() && previous[start - 1 + degree].is_zero() {
            degree -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    fn plain_complexity(block: &[bool]) -> usize {
        let mut current = vec![false; block.len() + 1];
        current[0] = true;
        let (mut previous, mut length, mut gap) = (current.clone(), 0, 1);
        for step in 0..block.len() {
            if (0..=length).fold(false, |sum, i| sum ^ (current[i] & block[step - i])) {
                let before = current.clone();
                current[gap..]
                    .iter_mut()
                    .zip(&previous)
                    .for_each(|(term, other)| *term ^= other);
                if 2 * length <= step {
                    (previous, length, gap) = (before, step + 1 - length, 0);
                }
            }
            gap += 1;
        }
        length
    }

    #[test]
    fn complexities_match_the_plain_ones() {
        twin::compare(12_000, |plain, bits, pick| {
            let block_bits = 2 + pick / 3 % [16, 140, 1100][pick % 3];
            let expected: Vec<_> = plain
                .chunks_exact(block_bits)
                .map(plain_complexity)
                .collect();
            let mut found = Vec::new();
            linear_complexities(bits, block_bits, |length| found.push(length));
            assert_eq!(found, expected);
        });
    }
}
