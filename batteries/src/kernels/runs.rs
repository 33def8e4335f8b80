//! Runs of equal bits: the longest in a block, and how many there are of each length.

use std::ops::{Range, RangeInclusive};

use super::Bits;
use super::bits::{funnel, leading};

/// What to XOR a word with so that runs of the wanted bit become runs of ones.
fn polarity(of_ones: bool) -> u64 {
    if of_ones { 0 } else { !0 }
}

/// Marks the bits that start `length` ones.
#[inline(always)]
fn run_starts(mut word: u64, length: usize) -> u64 {
    let mut covered = 1;
    while 2 * covered <= length {
        word &= word << covered;
        covered *= 2;
    }
    word & word << (length - covered)
}

/// Runs of 9 to 16 ones, which long blocks are classed by, take the same steps and so no branch.
#[inline(always)]
fn has_run(word: u64, length: usize) -> bool {
    let starts = match length {
        9..=16 => run_starts(word, 8) & run_starts(word, 8) << (length - 8),
        _ => run_starts(word, length),
    };
    starts != 0
}

/// Words that overlap so that every stretch of `span` bits in `range` lies in exactly one of them.
#[inline(always)]
fn overlapping_words(
    bits: &Bits,
    range: Range<usize>,
    span: usize,
    flip: u64,
) -> impl Iterator<Item = u64> {
    let end = range.end;
    range
        .step_by(65 - span)
        .map(move |start| (bits.word_at(start) ^ flip) & leading(end - start))
}

/// Counts whole blocks by their longest run. Lengths beyond `classes` count as its nearer end.
pub fn longest_runs(
    bits: &Bits,
    block_bits: usize,
    of_ones: bool,
    classes: RangeInclusive<usize>,
) -> Vec<u64> {
    let (shortest, longest) = classes.into_inner();
    let mut counts = vec![0; longest - shortest + 1];
    bits.vectorized(
        #[inline(always)]
        || {
            for block in 0..bits.len() / block_bits {
                let range = block * block_bits..(block + 1) * block_bits;
                let mut best = shortest;
                for word in overlapping_words(bits, range, longest, polarity(of_ones)) {
                    while best < longest && has_run(word, best + 1) {
                        best += 1;
                    }
                }
                counts[best - shortest] += 1;
            }
        },
    );
    counts
}

/// Counts whole blocks by how often `length` ones occur in them, overlaps included: 0 to 5 or more.
pub fn blocks_by_matches(bits: &Bits, block_bits: usize, length: usize) -> [u64; 6] {
    let mut counts = [0; 6];
    bits.vectorized(
        #[inline(always)]
        || {
            for block in 0..bits.len() / block_bits {
                let mut matches = 0;
                for word in overlapping_words(
                    bits,
                    block * block_bits..(block + 1) * block_bits,
                    length,
                    0,
                ) {
                    matches += run_starts(word, length).count_ones() as usize;
                }
                counts[matches.min(5)] += 1;
            }
        },
    );
    counts
}

/// The number of runs of each length from 1 to `longest` (below 64); longer ones count as `longest`.
pub fn run_lengths(bits: &Bits, of_ones: bool, longest: usize) -> Vec<u64> {
    const BATCH: usize = 64;
    let mut at_least = vec![0; longest];
    bits.vectorized(
        #[inline(always)]
        || {
            let mut before = 0;
            for start in (0..bits.len()).step_by(64 * BATCH) {
                let mut words = [0; BATCH + 1];
                for (word, position) in words.iter_mut().zip((start..bits.len()).step_by(64)) {
                    *word = (bits.word_at(position) ^ polarity(of_ones))
                        & leading(bits.len() - position);
                }
                // The first bits of the runs that are still going.
                let mut heads = [0; BATCH];
                for (head, &word) in heads.iter_mut().zip(&words) {
                    *head = word & !funnel(before, word, 63);
                    before = word;
                }
                for (offset, count) in at_least.iter_mut().enumerate() {
                    let mut going = 0;
                    for index in 0..BATCH {
                        heads[index] &= funnel(words[index], words[index + 1], offset);
                        going += u64::from(heads[index].count_ones());
                    }
                    *count += going;
                }
            }
        },
    );
    let longer = at_least.iter().skip(1).chain(&[0]);
    at_least
        .iter()
        .zip(longer)
        .map(|(all, longer)| all - longer)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    fn plain_runs(plain: &[bool], of_ones: bool) -> impl Iterator<Item = usize> {
        plain
            .split(move |&bit| bit != of_ones)
            .map(<[bool]>::len)
            .filter(|&length| length > 0)
    }

    #[test]
    fn longest_runs_match_the_plain_ones() {
        twin::compare(30_000, |plain, bits, pick| {
            let (block_bits, shortest, longest) =
                [(8, 1, 4), (128, 4, 10), (10_000, 10, 16)][pick % 3];
            let of_ones = pick % 2 == 0;
            let mut expected = vec![0; longest - shortest + 1];
            for block in plain.chunks_exact(block_bits) {
                let best = plain_runs(block, of_ones).max().unwrap_or(0);
                expected[best.clamp(shortest, longest) - shortest] += 1;
            }
            assert_eq!(
                longest_runs(bits, block_bits, of_ones, shortest..=longest),
                expected
            );
        });
    }

    #[test]
    fn matches_match_the_plain_ones() {
        twin::compare(20_000, |plain, bits, pick| {
            let (block_bits, length) = (16 + pick % 1100, 2 + pick % 15);
            let mut expected = [0; 6];
            for block in plain.chunks_exact(block_bits) {
                let matches = block
                    .windows(length)
                    .filter(|window| !window.contains(&false));
                expected[matches.count().min(5)] += 1;
            }
            assert_eq!(blocks_by_matches(bits, block_bits, length), expected);
        });
    }

    #[test]
    fn run_lengths_match_the_plain_ones() {
        twin::compare(20_000, |plain, bits, pick| {
            let (of_ones, longest) = (pick % 2 == 0, 1 + pick % 23);
            let mut expected = vec![0; longest];
            plain_runs(plain, of_ones).for_each(|length| expected[length.min(longest) - 1] += 1);
            assert_eq!(run_lengths(bits, of_ones, longest), expected);
        });
    }
}
