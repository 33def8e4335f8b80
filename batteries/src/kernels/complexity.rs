//! Berlekamp-Massey on many blocks at once, one block to each bit of a vector.
//!
//! This is bit slicing: a slice is a vector that holds the same bit of every block, or of every block's polynomial.

use std::slice;

use pulp::bytemuck::cast_slice;
use pulp::{Simd, WithSimd};

use super::bits::leading;
use super::{Bits, CACHE_LINE, aligned};

/// The most bytes that [`linear_complexities`] takes while it runs.
pub fn bytes(block_bits: usize) -> u64 {
    (3 * (block_bits + 3) * CACHE_LINE) as u64
}

/// Gives `record` the linear complexity of each whole block, in order.
pub fn linear_complexities(bits: &Bits, block_bits: usize, record: impl FnMut(usize)) {
    bits.with_vectors(Complexities {
        bits,
        block_bits,
        record,
    });
}

struct Complexities<'a, F> {
    bits: &'a Bits,
    block_bits: usize,
    record: F,
}

impl<F: FnMut(usize)> WithSimd for Complexities<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self {
            bits,
            block_bits,
            mut record,
        } = self;
        let (blocks, words) = (bits.len() / block_bits, S::U64_LANES);
        let mut buffers: [Vec<u64>; 3] = Default::default();
        let [reversed, current, previous] = buffers
            .each_mut()
            .map(|buffer| aligned(buffer, (block_bits + 2) * words));
        let mut balance = vec![simd.splat_u64s(0); (block_bits + 1).ilog2() as usize + 2];

        for first in (0..blocks).step_by(64 * words) {
            let lanes = (blocks - first).min(64 * words);
            current.fill(0);
            previous.fill(0);
            for word in 0..lanes.div_ceil(64) {
                let (start, count) = (first + 64 * word, (lanes - 64 * word).min(64));
                let column = reversed[words..(block_bits + 1) * words]
                    .chunks_exact_mut(words)
                    .rev();
                slice_blocks(
                    bits,
                    block_bits,
                    start,
                    count,
                    column.map(|slice| &mut slice[word]),
                );
                // Unused lanes keep zero polynomials, which cost nothing.
                current[word] = leading(count);
                previous[(block_bits + 1) * words + word] = leading(count);
            }
            let (current, previous) = (
                S::as_mut_simd_u64s(current).0,
                S::as_mut_simd_u64s(previous).0,
            );
            massey(
                simd,
                S::as_simd_u64s(reversed).0,
                current,
                previous,
                &mut balance,
            );

            let planes: &[u64] = cast_slice(&balance);
            for lane in 0..lanes {
                let digit =
                    |plane: usize| (planes[plane * words + lane / 64] << (lane % 64) >> 63) as i64;
                let sign = -digit(balance.len() - 1);
                let value = (0..balance.len()).rfold(sign, |value, plane| 2 * value + digit(plane));
                record((value + block_bits as i64 + 1) as usize / 2);
            }
        }
    }
}

/// Writes one word for each position in a block, with that bit of `count` blocks from `first` on.
#[inline(always)]
fn slice_blocks<'a>(
    bits: &Bits,
    block_bits: usize,
    first: usize,
    count: usize,
    mut output: impl Iterator<Item = &'a mut u64>,
) {
    for offset in (0..block_bits).step_by(64) {
        let mut square = [0; 64];
        for (row, block) in square.iter_mut().zip(first..first + count) {
            *row = bits.word_at(block * block_bits + offset);
        }
        transpose(&mut square);
        for (row, word) in square.into_iter().zip(&mut output) {
            *word = row;
        }
    }
}

/// Transposes a bit matrix by swapping ever smaller corners.
#[inline(always)]
fn transpose(square: &mut [u64; 64]) {
    swap_corners::<32>(square);
    swap_corners::<16>(square);
    swap_corners::<8>(square);
    swap_corners::<4>(square);
    swap_corners::<2>(square);
    swap_corners::<1>(square);
}

#[inline(always)]
fn swap_corners<const SIZE: usize>(square: &mut [u64; 64]) {
    let right_halves = u64::MAX / ((1 << SIZE) + 1);
    for band in square.chunks_exact_mut(2 * SIZE) {
        for row in 0..SIZE {
            let change = (band[row] ^ band[row + SIZE] >> SIZE) & right_halves;
            band[row] ^= change;
            band[row + SIZE] ^= change << SIZE;
        }
    }
}

/// Runs the algorithm over `reversed`, the blocks' bits from last to first between two spare slices.
///
/// `current` is the connection polynomial. `previous` is the one before the last change of length,
/// multiplied by x at each step by starting one slice earlier. `balance` holds the bit planes of
/// 2L - N - 1 after N steps, in two's complement: the length may change where that is negative.
#[inline(always)]
fn massey<S: Simd>(
    simd: S,
    reversed: &[S::u64s],
    current: &mut [S::u64s],
    previous: &mut [S::u64s],
    balance: &mut [S::u64s],
) {
    let block_bits = reversed.len() - 2;
    balance.fill(simd.splat_u64s(!0));
    let mut discrepancy = simd.and_u64s(current[0], reversed[block_bits]);
    // No lane has a term above this in either polynomial.
    let mut degree = 1;

    for start in (1..=block_bits).rev() {
        let grows = simd.and_u64s(discrepancy, balance[balance.len() - 1]);
        let mut next = simd.splat_u64s(0);
        let terms = current[..=degree].iter_mut().zip(&mut previous[start..]);
        for ((term, earlier), &bit) in terms.zip(&reversed[start - 1..]) {
            let corrected = simd.xor_u64s(*term, simd.and_u64s(discrepancy, *earlier));
            *earlier = simd.xor_u64s(*earlier, simd.and_u64s(grows, corrected));
            *term = corrected;
            next = simd.xor_u64s(next, simd.and_u64s(corrected, bit));
        }
        discrepancy = next;

        // Growing turns the balance into its complement; otherwise it falls by one.
        let mut borrow = simd.not_u64s(grows);
        for plane in &mut *balance {
            let old = *plane;
            *plane = simd.xor_u64s(old, simd.xor_u64s(borrow, grows));
            borrow = simd.and_u64s(borrow, simd.not_u64s(old));
        }
        degree += 1;
        while is_zero::<S>(simd.or_u64s(current[degree], previous[start - 1 + degree])) {
            degree -= 1;
        }
    }
}

#[inline(always)]
fn is_zero<S: Simd>(slice: S::u64s) -> bool {
    cast_slice::<_, u64>(slice::from_ref(&slice))
        .iter()
        .fold(0, |any, word| any | word)
        == 0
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
