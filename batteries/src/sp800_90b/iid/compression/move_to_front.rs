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

/// For each number above zero: its bits below the top one, lowest first, and last how many they are.
const DIGITS: [[u8; 8]; 256] = {
    let (mut table, mut number) = ([[0; 8]; 256], 2);
    while number < table.len() {
        let higher = u64::from_le_bytes(table[number / 2]);
        table[number] = (higher << 8 | number as u64 & 1).to_le_bytes();
        table[number][7] = number.ilog2() as u8;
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
    let mut symbols = vec![0; sorted.len() + 8];
    let end = vectorized!(|zero| {
        let mut recent = MoveToFront::default();
        for code in (0..NUMBERS as u8)
            .rev()
            .filter(|code| used >> code & 1 == 1)
        {
            recent.raise(code);
        }
        let (symbols, mut end, mut last_change) = (&mut symbols[..], 0, 0);
        for start in (0..sorted.len()).step_by(STRIDE) {
            let part = &text[start..][..=STRIDE];
            let first = zero.load(part, 0).equal_bytes(zero.load(part, 1));
            let second =
                (zero.load(part, VECTOR_BYTES)).equal_bytes(zero.load(part, VECTOR_BYTES + 1));
            let mut changes = !(u64::from(second) << VECTOR_BYTES | u64::from(first));
            while changes != 0 {
                let at = changes.trailing_zeros() as usize + 1;
                let symbol = recent.raise(part[at]) + 1;
                end = write(symbols, end, start + at - last_change, symbol);
                (last_change, changes) = (start + at, changes & (changes - 1));
            }
        }
        let last = used.count_ones() as u8 + 1;
        write(symbols, end, sorted.len() + 1 - last_change, last)
    });
    symbols.truncate(end);
    symbols
}

/// Writes a run and then `symbol` at `end`, and returns the new end. `distance` is one more than the
/// length of the run, so its bits below the top one are the digits.
#[inline(always)]
fn write(symbols: &mut [u8], mut end: usize, mut distance: usize, symbol: u8) -> usize {
    while distance >= DIGITS.len() {
        std::hint::cold_path();
        symbols[end] = (distance & 1) as u8;
        (end, distance) = (end + 1, distance / 2);
    }
    let digits = usize::from(DIGITS[distance][7] % 8);
    let space = &mut symbols[end..end + 8];
    space.copy_from_slice(&DIGITS[distance]);
    space[digits] = symbol;
    end + digits + 1
}
