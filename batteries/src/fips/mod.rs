//! The statistical tests of FIPS 140-2, with the limits of its change notice of October 2001.

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use pulp::Arch;
use randlab_schema::stats::fips::{BLOCK_BYTES, Counts, WORD_BYTES};

use crate::sets;

const ONES: RangeInclusive<u64> = 9_726..=10_274;
/// The sum of the squared counts of a block's 5,000 nibbles: the standard's 2.16 < X < 46.17.
const SQUARES: RangeInclusive<u64> = 1_563_176..=1_576_928;
/// The runs of each bit with lengths 1 to 5, and 6 or more.
const RUNS: [RangeInclusive<u64>; 6] = [
    2315..=2685,
    1114..=1386,
    527..=723,
    240..=384,
    103..=209,
    103..=209,
];
const LONG_RUN: u32 = 26;

/// A block's 312.5 words, rounded up to whole vectors.
const WORDS: usize = 320;
const NIBBLES: u64 = 2 * BLOCK_BYTES as u64;

/// A block, top bit first, followed by zeros.
type Words = [u64; WORDS + 1];

/// Tests the whole blocks that follow the first word of `bytes`, which primes the continuous test.
pub fn test(bytes: &[u8]) -> Counts {
    test_with(sets::best(), bytes)
}

fn test_with(arch: Arch, bytes: &[u8]) -> Counts {
    let mut counts = Counts::default();
    for primed in bytes.windows(WORD_BYTES + BLOCK_BYTES).step_by(BLOCK_BYTES) {
        let failed = sets::run(
            arch,
            #[inline(always)]
            || failures(primed),
        );
        counts = counts.plus(Counts::of_block(failed));
    }
    counts
}

/// Which tests a block fails, given with the word before it.
#[inline(always)]
fn failures(primed: &[u8]) -> [bool; 5] {
    let block = &primed[WORD_BYTES..];
    let (ones, zeros) = (words(block, 0), words(block, !0));
    let stretches = [stretches(&ones), stretches(&zeros)];
    let runs_fit = |stretches: &[u64; 7]| {
        // A run of n bits holds one more stretch of each length up to n than of the next length.
        let at_least = |index: usize| stretches[index] - stretches[index + 1];
        let longer = |index: usize| if index < 5 { at_least(index + 1) } else { 0 };
        (0..6).all(|index| RUNS[index].contains(&(at_least(index) - longer(index))))
    };
    let pairs = (primed.as_chunks::<WORD_BYTES>().0.iter()).zip(block.as_chunks().0);
    let mut repeats = false;
    for (&before, &word) in pairs {
        repeats |= u32::from_ne_bytes(before) == u32::from_ne_bytes(word);
    }
    [
        !ONES.contains(&stretches[0][0]),
        !SQUARES.contains(&squared_nibble_counts(&ones)),
        !stretches.iter().all(runs_fit),
        may_have_long_run(block) && (has_long_run(&ones) || has_long_run(&zeros)),
        repeats,
    ]
}

#[inline(always)]
fn words(block: &[u8], flip: u64) -> Words {
    let mut words = [0; WORDS + 1];
    let (whole, rest) = block.as_chunks();
    for (word, &bytes) in words.iter_mut().zip(whole) {
        *word = u64::from_be_bytes(bytes) ^ flip;
    }
    for (index, &byte) in rest.iter().enumerate() {
        words[whole.len()] |= u64::from(byte ^ flip as u8) << (56 - 8 * index);
    }
    words
}

/// How many places start 1, 2, ... 7 ones in a row.
#[inline(always)]
fn stretches(words: &Words) -> [u64; 7] {
    let mut counts = [0u64; 7];
    for index in 0..WORDS {
        let (word, next) = (words[index], words[index + 1]);
        let mut starts = word;
        for (count, shift) in counts.iter_mut().zip(1..8) {
            *count = count.wrapping_add(starts.count_ones().into());
            starts &= word << shift | next >> (64 - shift);
        }
    }
    counts
}

/// A long run covers two whole bytes in a row, as a run in only one sound block in 14 does.
#[inline(always)]
fn may_have_long_run(block: &[u8]) -> bool {
    let mut found = false;
    for (&first, &second) in block.iter().zip(&block[1..]) {
        found |= (first == second) & matches!(first, 0 | u8::MAX);
    }
    found
}

#[inline(always)]
fn has_long_run(words: &Words) -> bool {
    let starts = |mut word: u64| {
        // Each step leaves the starts of stretches of 2, 4, 8, 16 and then 26 ones.
        for shift in [1, 2, 4, 8, LONG_RUN - 16] {
            word &= word << shift;
        }
        word
    };
    let mut found = 0;
    for index in 0..WORDS {
        found |= starts(words[index]) | starts(words[index] << 32 | words[index + 1] >> 32);
    }
    found != 0
}

#[inline(always)]
fn squared_nibble_counts(words: &Words) -> u64 {
    const LOW_BITS: u64 = 0x1111_1111_1111_1111;
    const QUARTER: usize = WORDS / 4;
    let mut counts = [0u64; 16];
    for index in 0..QUARTER {
        // Plane b has bit b of the 64 nibbles in four words.
        let mut planes = [0; 4];
        for (bit, plane) in planes.iter_mut().enumerate() {
            for part in 0..4 {
                *plane |= (words[index + part * QUARTER] >> bit & LOW_BITS) << part;
            }
        }
        let [low, high] = [(planes[0], planes[1]), (planes[2], planes[3])]
            .map(|(a, b)| [!a & !b, a & !b, !a & b, a & b]);
        for (value, count) in counts.iter_mut().enumerate().skip(1) {
            *count = count.wrapping_add((low[value % 4] & high[value / 4]).count_ones().into());
        }
    }
    // Not counted above, where the padding would add to it.
    counts[0] = NIBBLES - counts.iter().sum::<u64>();
    counts.iter().map(|count| count * count).sum()
}
