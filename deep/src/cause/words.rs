//! Bits of every word that repeat in a short cycle: the mark of a weak algorithm or a counter.

use randlab_schema::diagnostics::{BitCycle, Fault};

const WORD_BYTES: [usize; 4] = [1, 2, 4, 8];
const LONGEST_PERIOD: usize = 1 << 16;
/// A position must repeat for this many words before all of them are compared.
const TRIAL_WORDS: usize = 128;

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
