//! Exact rules that one bit of every word obeys: the marks of a weak algorithm.

use randlab_schema::diagnostics::{BitCycle, Fault};

use super::bit;

const WORD_BYTES: [usize; 4] = [1, 2, 4, 8];
const LONGEST_PERIOD: usize = 1 << 16;
/// A position must repeat for this many words before all of them are compared.
const TRIAL_WORDS: usize = 128;

/// A rule must hold for this many more bits than it takes to fit one to anything.
const MARGIN: usize = 64;
/// Enough for xoshiro256; tried at every position.
const SHORT_ORDER: usize = 288;
/// Enough for the Mersenne Twister; tried at one position.
const LONG_ORDER: usize = 20_000;
/// Sparse or slowly changing bits fit a short rule for a while, so each is followed this far.
const FOLLOWED_BITS: usize = 8192;

/// The positions that cycle, at the word size that shows the shortest cycle.
pub fn bit_cycles(data: &[u8]) -> Option<Fault> {
    let found = WORD_BYTES.into_iter().filter_map(|size| {
        let cycles = cycles_of_words(data, size);
        Some((cycles.first()?.period * size as u64, size, cycles))
    });
    let (_, size, cycles) = found.min_by_key(|&(period_bytes, ..)| period_bytes)?;
    Some(Fault::BitCycles {
        stride_bits: 8 * size as u64,
        cycles,
    })
}

/// Tries each period on all positions at once.
fn cycles_of_words(data: &[u8], size: usize) -> Vec<BitCycle> {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &b| word << 8 | u64::from(b));
    let words: Vec<u64> = data.chunks_exact(size).map(word).collect();
    // Those of `positions` that are the same in the first `count` words and `period` words on.
    let repeating = |positions: u64, period: usize, count: usize| {
        let mut pairs = words.iter().zip(&words[period..]).take(count);
        let left = pairs.try_fold(positions, |left, (a, b)| {
            Some(left & !(a ^ b)).filter(|&left| left != 0)
        });
        left.unwrap_or(0)
    };
    let mut open = u64::MAX >> (64 - 8 * size);
    let mut cycles = Vec::new();
    let longest = (words.len() / 2).min(words.len().saturating_sub(TRIAL_WORDS));
    for period in 1..=longest.min(LONGEST_PERIOD) {
        let likely = repeating(open, period, TRIAL_WORDS);
        // Each position gets one full comparison, which keeps the search linear.
        open &= !likely;
        let certain = repeating(likely, period, usize::MAX);
        // A period of one is a stuck position, which is found with the skewed ones.
        if certain != 0 && period > 1 {
            let positions = (0..8 * size as u64).rev().enumerate();
            cycles.extend(
                positions
                    .filter(|(shift, _)| certain >> shift & 1 == 1)
                    .map(|(_, position)| BitCycle {
                        position,
                        period: period as u64,
                    }),
            );
        }
    }
    cycles
}

/// The shortest linear recurrence that a position obeys, at the least stride that has it.
pub fn linear(data: &[u8]) -> Option<Fault> {
    let shortest = |candidates: Vec<(usize, usize)>, limit| {
        let found = candidates.into_iter().filter_map(|(stride, position)| {
            Some((order(data, stride, position, limit)?, stride, position))
        });
        let found: Vec<_> = found.collect();
        let &(order, stride, position) = found.iter().min()?;
        Some(Fault::Linear {
            stride_bits: stride as u64,
            position: position as u64,
            order: order as u64,
            positions: found.iter().filter(|each| each.1 == stride).count() as u64,
            frames: followed(data, stride, limit) as u64,
        })
    };
    let strides = [1].into_iter().chain(WORD_BYTES.map(|size| 8 * size));
    let every = strides.flat_map(|stride| (0..stride).map(move |position| (stride, position)));
    shortest(every.collect(), SHORT_ORDER).or_else(|| shortest(vec![(32, 7), (64, 7)], LONG_ORDER))
}

/// The number of frames over which a recurrence of order up to `limit` must hold.
fn followed(data: &[u8], stride: usize, limit: usize) -> usize {
    (8 * data.len() / stride).min(FOLLOWED_BITS.max(2 * limit + MARGIN))
}

/// The order of the recurrence that one position obeys, if it is at most `limit`.
fn order(data: &[u8], stride: usize, position: usize, limit: usize) -> Option<usize> {
    let length = followed(data, stride, limit);
    let limit = limit.min(length.checked_sub(MARGIN)? / 2);
    let bits: Vec<u8> = (0..length)
        .map(|frame| bit(data, frame * stride + position))
        .collect();
    let changes = bits.windows(2).filter(|pair| pair[0] != pair[1]).count();
    (changes > length / 4).then(|| shortest_recurrence(&bits, limit))?
}

/// Berlekamp and Massey's algorithm, which gives up once the order passes `limit`. The batteries'
/// kernel cannot, and is made for hundreds of short blocks at a time.
fn shortest_recurrence(bits: &[u8], limit: usize) -> Option<usize> {
    let push = |words: &mut [u64], bit: u64| {
        words.iter_mut().fold(bit, |carry, word| {
            let out = *word >> 63;
            *word = *word << 1 | carry;
            out
        });
    };
    let mut recent = vec![0u64; limit / 64 + 1];
    let mut rule = recent.clone();
    rule[0] = 1;
    // The rule before the last change of order, times x for each bit since.
    let mut spare = rule.clone();
    let mut order = 0;
    for (index, &bit) in bits.iter().enumerate() {
        push(&mut recent, u64::from(bit));
        push(&mut spare, 0);
        let terms = rule.iter().zip(&recent).fold(0, |sum, (a, b)| sum ^ a & b);
        if terms.count_ones() % 2 == 1 {
            rule.iter_mut().zip(&spare).for_each(|(a, b)| *a ^= b);
            if 2 * order <= index {
                spare.iter_mut().zip(&rule).for_each(|(a, b)| *a ^= b);
                order = index + 1 - order;
                if order > limit {
                    return None;
                }
            }
        }
    }
    Some(order)
}
