//! Berlekamp-Massey on one long sequence of bits.
//!
//! At each step the shortest recurrence of the bits so far predicts the next. For sound bits
//! every prediction is a fair coin, so a run of k right ones from a given step has chance 2^-k.
//!
//! The search forms no recurrences, only their errors on the bits to come. About 120 steps are
//! made on 128 bits of those errors, and then applied to the rest as one matrix.

use std::ops::Range;

use super::carryless::{Matrix, Multiplier, Words};

/// A stretch of bits that one recurrence predicted without an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Streak {
    pub degree: usize,
    pub predicted: Range<usize>,
}

/// The first of the longest streaks among `len` bits, packed lowest bit first.
pub fn longest_streak(bits: &[u64], len: usize, multiplier: Multiplier) -> Streak {
    run(bits, len, multiplier, |_| {})
}

/// The shortest recurrence of `len` bits, as the lags whose sum gives each bit, in rising order.
pub fn recurrence(bits: &[u64], len: usize, multiplier: Multiplier) -> Vec<usize> {
    // The polynomials 1 and x, whose products with the bits are the first errors and correction.
    let [mut current, mut previous] = [1, 2].map(|first| {
        let mut words: Vec<Words> = vec![[0; 4]; len / 256 + 1];
        words[0][0] = first;
        words
    });
    run(bits, len, multiplier, |matrix| {
        multiplier.transform(matrix, &mut current, &mut previous)
    });
    let is_term = |lag: &usize| current.as_flattened()[lag / 64] >> (lag % 64) & 1 == 1;
    (1..=len).filter(is_term).collect()
}

/// Gives `follow` the matrix of each batch of steps.
fn run(bits: &[u64], len: usize, multiplier: Multiplier, mut follow: impl FnMut(Matrix)) -> Streak {
    // Two more words, so that 128 bits can be read from any step.
    let mut errors: Vec<Words> = vec![[0; 4]; (bits.len() + 2).div_ceil(4)];
    errors.as_flattened_mut()[..bits.len()].copy_from_slice(bits);
    // The errors of the last recurrence of lower degree, moved so that the first is at this step.
    let mut correction = errors.clone();
    let mut carry = 1;
    for word in correction.as_flattened_mut() {
        (*word, carry) = (*word << 1 | carry, *word >> 63);
    }

    let mut search = Search::default();
    while search.step < len {
        let step = search.step;
        let matrix = search.advance(
            window(&errors, step),
            window(&correction, step),
            len.min(step + 127),
        );
        follow(matrix);
        multiplier.transform(
            matrix,
            &mut errors[step / 256..],
            &mut correction[step / 256..],
        );
    }
    search.end_streak();
    search.longest
}

/// The 128 bits from `start` on.
fn window(bits: &[Words], start: usize) -> u128 {
    let word = |index: usize| u128::from(bits.as_flattened()[start / 64 + index]);
    (word(0) | word(1) << 64) >> (start % 64) | word(2) << 64 << (63 - start % 64) << 1
}

#[derive(Default)]
struct Search {
    step: usize,
    degree: usize,
    streak_start: usize,
    longest: Streak,
}

impl Search {
    /// Steps towards `end` while the matrix of those steps fits its words, and returns it.
    fn advance(&mut self, mut errors: u128, mut correction: u128, end: usize) -> Matrix {
        let [mut top, mut bottom]: Matrix = [[1, 0], [0, 1]];
        loop {
            let room = ((bottom[0] | bottom[1]).leading_zeros() as usize).min(end - self.step);
            let right = ((errors as u64).trailing_zeros() as usize).min(room);
            errors >>= right % 64;
            bottom = bottom.map(|entry| entry << right);
            self.step += right;
            if right == room {
                return [top, bottom];
            }
            self.end_streak();
            // The degree grows at every other error, which no branch predictor can foresee.
            let grows = 2 * self.degree <= self.step;
            let mask = 0u64.wrapping_sub(grows.into());
            errors ^= correction;
            correction ^= errors & mask as i64 as u128;
            top = [top[0] ^ bottom[0], top[1] ^ bottom[1]];
            bottom = [bottom[0] ^ top[0] & mask, bottom[1] ^ top[1] & mask];
            self.degree =
                std::hint::select_unpredictable(grows, self.step + 1 - self.degree, self.degree);
        }
    }

    #[inline(always)]
    fn end_streak(&mut self) {
        let predicted = self.streak_start..self.step;
        if predicted.len() > self.longest.predicted.len() {
            self.longest = Streak {
                degree: self.degree,
                predicted,
            };
        }
        self.streak_start = self.step + 1;
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    fn plain_streak(bits: &[bool]) -> Streak {
        let mut current = vec![false; bits.len() + 1];
        current[0] = true;
        let (mut previous, mut degree, mut gap) = (current.clone(), 0, 1);
        let (mut longest, mut start) = (Streak::default(), 0);
        for step in 0..bits.len() {
            if (0..=degree).fold(false, |sum, i| sum ^ (current[i] & bits[step - i])) {
                let before = current.clone();
                for (term, other) in current[gap..].iter_mut().zip(&previous) {
                    *term ^= other;
                }
                if 2 * degree <= step {
                    (previous, degree, gap) = (before, step + 1 - degree, 0);
                }
                start = step + 1;
            } else if step + 1 - start > longest.predicted.len() {
                longest = Streak {
                    degree,
                    predicted: start..step + 1,
                };
            }
            gap += 1;
        }
        longest
    }

    #[test]
    fn streaks_match_the_plain_ones() {
        for seed in 0..60 {
            let noise = TestSource::Chacha20.bytes(1 + 31 * seed, seed as u64);
            // Fair, sparse, dense, and linear with rare errors.
            let mut plain = Vec::new();
            for (at, &byte) in noise.iter().enumerate() {
                plain.push(match seed % 4 {
                    3 if at > 2 * seed => plain[at - seed] ^ plain[at - 2 * seed] ^ (byte == 0),
                    1 => byte < 4,
                    2 => byte < 240,
                    _ => byte < 128,
                });
            }
            let pack = |bits: &[bool]| bits.iter().rfold(0, |word, &bit| 2 * word + u64::from(bit));
            let packed: Vec<_> = plain.chunks(64).map(pack).collect();
            let expected = plain_streak(&plain);
            for multiplier in Multiplier::all() {
                assert_eq!(
                    longest_streak(&packed, plain.len(), multiplier),
                    expected,
                    "{multiplier:?}"
                );
            }
        }
    }
}
