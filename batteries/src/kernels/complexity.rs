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
            .map(|buffer| aligned(buffer, (block_bits + 3) * words));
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

/// Runs the algorithm over `reversed`, the blocks' bits from last to first, with one spare slice
/// before and two after.
///
/// `current` is the connection polynomial. `previous` is the one before the last change of length,
/// multiplied by x at each step by starting one slice earlier. `balance` holds the bit planes of
/// 2L - N - 1 after N steps, in two's complement: the length may change where that is negative.
///
/// Stores set the pace, so each pass over the polynomials takes two steps. The second discrepancy
/// follows from what both polynomials foretold of that step's bit.
#[inline(always)]
fn massey<S: Simd>(
    simd: S,
    reversed: &[S::u64s],
    current: &mut [S::u64s],
    previous: &mut [S::u64s],
    balance: &mut [S::u64s],
) {
    let (block_bits, zero) = (reversed.len() - 3, simd.splat_u64s(0));
    balance.fill(simd.splat_u64s(!0));
    let mut first = simd.and_u64s(current[0], reversed[block_bits]);
    let mut of_current = simd.and_u64s(current[0], reversed[block_bits - 1]);
    let mut of_previous = first;
    // No lane has a term above this in either polynomial.
    let mut degree = 1;

    for start in (1..=block_bits).rev().step_by(2) {
        let discrepancies = [first, add_if(simd, of_current, first, of_previous)];
        let mut grows = [zero; 2];
        for step in 0..start.min(2) {
            grows[step] = step_balance(simd, balance, discrepancies[step]);
        }
        if start <= 2 {
            break;
        }
        let terms = degree + 2;
        let (bits, earlier) = (
            &reversed[start - 2..][..terms],
            &mut previous[start - 1..][..=terms],
        );
        let (mut lower, mut later_bit) = (zero, reversed[start - 3]);
        (first, of_current, of_previous) = (zero, zero, zero);
        for (at, (term, &bit)) in current[..terms].iter_mut().zip(bits).enumerate() {
            let once = add_if(simd, *term, discrepancies[0], earlier[at + 1]);
            let twice = add_if(simd, once, discrepancies[1], lower);
            let kept = add_if(simd, lower, grows[1], twice);
            lower = add_if(simd, earlier[at + 1], grows[0], once);
            (*term, earlier[at]) = (twice, kept);
            first = add_if(simd, first, twice, bit);
            of_current = add_if(simd, of_current, twice, later_bit);
            of_previous = add_if(simd, of_previous, kept, bit);
            later_bit = bit;
        }
        degree += 2;
        while is_zero::<S>(simd.or_u64s(current[degree], previous[start - 2 + degree])) {
            degree -= 1;
        }
    }
}

/// Gives the lanes whose length grows. That turns the balance into its complement; otherwise it falls
/// by one.
#[inline(always)]
fn step_balance<S: Simd>(simd: S, balance: &mut [S::u64s], discrepancy: S::u64s) -> S::u64s {
    let grows = simd.and_u64s(discrepancy, balance[balance.len() - 1]);
    let mut borrow = simd.not_u64s(grows);
    for plane in balance {
        let old = *plane;
        *plane = simd.xor_u64s(old, simd.xor_u64s(borrow, grows));
        borrow = simd.and_u64s(borrow, simd.not_u64s(old));
    }
    grows
}

#[inline(always)]
fn add_if<S: Simd>(simd: S, sum: S::u64s, condition: S::u64s, term: S::u64s) -> S::u64s {
    simd.xor_u64s(sum, simd.and_u64s(condition, term))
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
