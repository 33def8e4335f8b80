//! bzip2's move-to-front stage, with its code for runs.

use crate::simd::{VECTOR_BYTES, Vector, vectorized};

/// The space and ten digits.
const NUMBERS: usize = 11;

/// For each number: the bits of its pairs with lower ones, and all but those with higher ones.
const PAIRS: [[u64; 256]; 2] = {
    let (mut pairs, mut high, mut low, mut bit) = ([[0; 256], [!0; 256]], 1, 0, 1);
    while high < NUMBERS {
        pairs[0][high] |= bit;
        pairs[1][low] &= !bit;
        (low, bit) = (low + 1, bit << 1);
        if low == high {
            (high, low) = (high + 1, 0);
        }
    }
    pairs
};

/// A list of the numbers below 11, as a bit for each pair: whether the higher one is ahead.
/// By default they are in rising order.
#[derive(Default)]
pub struct MoveToFront(u64);

impl MoveToFront {
    /// Moves `number` to the front, and returns the place that it had.
    #[inline(always)]
    pub fn raise(&mut self, number: u8) -> u8 {
        let (before, number) = (self.0, usize::from(number));
        self.0 = (before | PAIRS[0][number]) & PAIRS[1][number];
        (before ^ self.0).count_ones() as u8
    }
}

/// For each number above zero: its bits below the top one, lowest first.
const DIGITS: [[u8; 8]; 256] = {
    let (mut table, mut number) = ([[0; 8]; 256], 2);
    while number < table.len() {
        let higher = u64::from_le_bytes(table[number / 2]);
        table[number] = (higher << 8 | number as u64 & 1).to_le_bytes();
        number += 1;
    }
    table
};

/// Each character as one more than its place among the recent ones. A run of repeats becomes its
/// length in bijective base 2, as symbols 0 and 1, and the last symbol ends the block.
///
/// `used` has a bit for each character that occurs.
pub fn symbols(sorted: &[u8], used: u16) -> Vec<u8> {
    const STRIDE: usize = 2 * VECTOR_BYTES;

    // Each character is compared with the one before, and the first with the front of the list.
    let padding = [sorted[sorted.len() - 1]; STRIDE];
    let text = [&[used.trailing_zeros() as u8], sorted, &padding].concat();
    let strides = sorted.len().div_ceil(STRIDE);
    // A symbol for each character, as if each repeat stood alone, and where there is no longer run.
    let (mut plain, mut literals) = (vec![0; (strides + 1) * STRIDE], vec![0; strides]);
    vectorized!(|zero| {
        let mut recent = MoveToFront::default();
        for code in (0..NUMBERS as u8)
            .rev()
            .filter(|code| used >> code & 1 == 1)
        {
            recent.raise(code);
        }
        let outputs = plain
            .as_chunks_mut::<STRIDE>()
            .0
            .iter_mut()
            .zip(&mut literals);
        for (start, (plain, literals)) in (0..).step_by(STRIDE).zip(outputs) {
            let part = &text[start..][..=STRIDE];
            let first = zero.load(part, 0).equal_bytes(zero.load(part, 1));
            let second =
                (zero.load(part, VECTOR_BYTES)).equal_bytes(zero.load(part, VECTOR_BYTES + 1));
            let mut changes = !(u64::from(second) << VECTOR_BYTES | u64::from(first));
            *literals = changes | changes << 1 & changes >> 1;
            while changes != 0 {
                let at = changes.trailing_zeros() as usize;
                plain[at] = recent.raise(part[at + 1]) + 1;
                changes &= changes - 1;
            }
        }
    });

    let (mut symbols, mut end, mut done) = (vec![0; sorted.len() + 8 + STRIDE], 0, 0);
    for (start, mut literals) in (0..).step_by(STRIDE).zip(literals) {
        while literals != 0 {
            let skipped = literals.trailing_zeros() as usize;
            let length = (literals >> skipped).trailing_ones() as usize;
            end = write_run(&mut symbols, end, start + skipped - done);
            symbols[end..][..STRIDE].copy_from_slice(&plain[start + skipped..][..STRIDE]);
            (end, done) = (end + length, start + skipped + length);
            literals &= literals.wrapping_add(1 << skipped);
        }
    }
    end = write_run(&mut symbols, end, sorted.len() - done);
    symbols.truncate(end);
    symbols.push(used.count_ones() as u8 + 1);
    symbols
}

/// Writes a run at `end`, and returns the new end.
#[inline(always)]
fn write_run(symbols: &mut [u8], mut end: usize, length: usize) -> usize {
    // Its bits below the top one are the digits.
    let mut number = length + 1;
    while number >= DIGITS.len() {
        std::hint::cold_path();
        symbols[end] = (number & 1) as u8;
        (end, number) = (end + 1, number / 2);
    }
    symbols[end..end + 8].copy_from_slice(&DIGITS[number]);
    end + (number | 1).ilog2() as usize
}
