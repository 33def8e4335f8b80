//! Finds the bits of a sample that follow a linear recurrence over GF(2), with or without noise.
//!
//! Berlekamp-Massey finds a long exact recurrence in one window, and a short noisy one in whichever
//! of many small windows happens to be clean. Under more noise only a recurrence of few terms
//! still predicts, and those of two are all tried.

use randlab_batteries::simd::vectorized;
use randlab_schema::assessment::{Predictor, Rule};

use super::rules::{CHECKED, Effort, Rules};
use super::{beats, plain_errors, positions};
use crate::searches::carryless::Multiplier;
use crate::searches::massey::{longest_streak, recurrence};

/// The words of a small window, which shows a degree of up to 118, and the most that are followed up.
const SMALL_WINDOW: usize = 4;
const FOLLOWED_UP: usize = 4;

/// A streak is followed up from this length, which chance gives in one small window of 8,000.
const LEAST_STREAK: usize = 20;

/// The words on which two terms are tried. They show a recurrence with up to 20% of its bits flipped.
const PAIR_WORDS: usize = 16;

/// A noisy recurrence is also applied with twice and four times its lags, where the noise is another.
const MULTIPLES: usize = 3;

/// Words that are cut into 2, 4 or 8 samples multiply the degree by that. Every eighth sample has
/// the words' own degree again.
const STRIDE: usize = 8;

/// How far a search goes.
struct Reach {
    /// The words of the long window, which shows a degree of up to half its bits.
    long_window: usize,
    small_windows: usize,
    pair_lag: usize,
}

impl Reach {
    fn of(effort: Effort) -> Self {
        let (long_window, small_windows, pair_lag) = match effort {
            Effort::Quick => (64, 32, 64),
            // These take in the Mersenne Twister and WELL44497, and the trinomial of degree 607.
            Effort::Thorough => (1400, 1024, 640),
        };
        Self {
            long_window,
            small_windows,
            pair_lag,
        }
    }
}

/// One bit of each sample, packed lowest first. The last sample is the top bit of the last word.
pub struct Lane(Vec<u64>);

impl Lane {
    /// At most `count` of the last samples, after zeros that fill the first word.
    pub fn of(samples: &[u8], bit: u32, count: usize) -> Self {
        let samples = &samples[samples.len().saturating_sub(count)..];
        let word = |samples: &[u8]| {
            let bits = samples
                .iter()
                .enumerate()
                .map(|(at, sample)| u64::from(sample >> bit & 1) << at);
            bits.fold(0, |word, bit| word | bit) << (64 - samples.len())
        };
        Self(samples.rchunks(64).rev().map(word).collect())
    }

    /// The last `words` words as they were `lag` samples earlier. The lane must reach that far.
    fn delayed(&self, words: usize, lag: usize) -> impl Iterator<Item = u64> {
        let (start, shift) = (self.0.len() - words - lag / 64 - 1, lag as u32 % 64);
        let pairs = self.0[start..=start + words].windows(2);
        pairs.map(move |pair| pair[1] << shift | pair[0].unbounded_shr(64 - shift))
    }

    /// For each bit of the last `words` words, the sum of those at the `lags` before it.
    pub fn sums(&self, words: usize, lags: impl Iterator<Item = usize>) -> Vec<u64> {
        let mut sums = vec![0; words];
        for lag in lags {
            sums.iter_mut()
                .zip(self.delayed(words, lag))
                .for_each(|(sum, word)| *sum ^= word);
        }
        sums
    }

    /// The lags of the recurrences that give the best streaks in `windows`.
    fn streaks<'a>(windows: impl Iterator<Item = &'a [u64]>) -> Vec<Vec<usize>> {
        let multiplier = Multiplier::fastest();
        let mut found = Vec::new();
        for window in windows {
            let predicted = longest_streak(window, 64 * window.len(), multiplier).predicted;
            // A long recurrence fits the bits on which it is checked, so its streak must stand alone.
            if predicted.len() >= LEAST_STREAK + window.len().min(64) - SMALL_WINDOW {
                let ones = predicted
                    .clone()
                    .filter(|at| window[at / 64] >> (at % 64) & 1 == 1)
                    .count();
                // A streak of one value is no sign of a recurrence.
                found.push((ones.min(predicted.len() - ones), window, predicted.end));
            }
        }
        found.sort_by_key(|&(variety, ..)| std::cmp::Reverse(variety));
        let best = found.into_iter().take(FOLLOWED_UP);
        best.map(|(_, window, end)| recurrence(window, end, multiplier))
            .collect()
    }

    /// The two lags up to `farthest` whose sum agrees most often with the latest bits, or least.
    fn best_pair(&self, farthest: usize) -> Vec<usize> {
        let delayed = |lag| {
            let mut words = self.delayed(PAIR_WORDS, lag);
            std::array::from_fn::<_, PAIR_WORDS, _>(|_| words.next().unwrap_or(0))
        };
        let all = Vec::from_iter((0..=farthest).map(delayed));
        vectorized!(|| {
            let (mut best, mut lags) = (0, Vec::new());
            for far in 2..all.len() {
                let rest: [u64; PAIR_WORDS] = std::array::from_fn(|at| all[0][at] ^ all[far][at]);
                for (near, words) in all[..far].iter().enumerate().skip(1) {
                    let errors: u32 = (0..PAIR_WORDS)
                        .map(|at| (rest[at] ^ words[at]).count_ones())
                        .sum();
                    let excess = errors.abs_diff(32 * PAIR_WORDS as u32);
                    if excess > best {
                        (best, lags) = (excess, vec![near, far]);
                    }
                }
            }
            lags
        })
    }
}

/// A bit is the sum of those at these lags, in rising order, or its complement.
#[derive(Clone, PartialEq)]
struct Taps {
    lags: Vec<usize>,
    is_inverted: bool,
    is_noisy: bool,
}

impl Taps {
    fn degree(&self) -> usize {
        self.lags.last().copied().unwrap_or(0)
    }

    /// With its errors on the last `words` words. None if the lane is too short for it.
    fn tried(lags: Vec<usize>, lane: &Lane, words: usize) -> Option<(usize, Self)> {
        // The first word may be partly filling.
        lane.0.len().checked_sub(words + lags.last()? / 64 + 2)?;
        let wrong = lane.sums(words, lags.iter().copied().chain([0]));
        let wrong: usize = wrong.iter().map(|word| word.count_ones() as usize).sum();
        let errors = wrong.min(64 * words - wrong);
        Some((
            errors,
            Self {
                lags,
                is_inverted: errors < wrong,
                is_noisy: errors > 0,
            },
        ))
    }

    /// The recurrence of one `bit` of the latest samples. The `current` one stays unless it is beaten.
    fn learn(
        current: Option<&Self>,
        earlier: &[u8],
        bit: u32,
        missed: f64,
        reach: &Reach,
    ) -> Option<Self> {
        let words = CHECKED.min(earlier.len() / 2) / 64;
        let checked = earlier[earlier.len() - 64 * words..]
            .iter()
            .map(|it| it >> bit & 1);
        // The top bits of hum nearly follow recurrences too, and are better left to the plain guess.
        let plain =
            plain_errors(&Vec::from_iter(checked)).min((missed * 64.0 * words as f64) as usize);
        let history = (STRIDE * reach.long_window / 2).max(current.map_or(0, Self::degree) / 64);
        let lane = Lane::of(
            earlier,
            bit,
            64 * (reach.long_window.max(history + words) + 2),
        );
        let kept = current.and_then(|it| Self::tried(it.lags.clone(), &lane, words));
        let kept = kept
            .filter(|(errors, _)| beats(*errors, plain))
            .map(|(errors, _)| errors);
        let rival = kept.unwrap_or(plain);
        let current = current.filter(|_| kept.is_some()).cloned();
        if !beats(0, rival) {
            return current;
        }
        let last = |words: usize| &lane.0[lane.0.len().saturating_sub(words).max(1)..];
        let farthest = reach
            .pair_lag
            .min(64 * lane.0.len().saturating_sub(PAIR_WORDS + 2));
        let pair = (farthest > 0).then(|| lane.best_pair(farthest));
        let from = earlier
            .len()
            .saturating_sub(STRIDE * 64 * reach.long_window);
        let strided = Vec::from_iter(earlier[from..].iter().copied().step_by(STRIDE));
        let strided = Lane::of(&strided, bit, strided.len() / 64 * 64);
        let far = Lane::streaks(
            Some(&strided.0[..])
                .filter(|it| it.len() > SMALL_WINDOW)
                .into_iter(),
        );
        let far = (far.into_iter()).map(|lags| Vec::from_iter(lags.iter().map(|lag| STRIDE * lag)));
        let candidates = (Lane::streaks([last(reach.long_window)].into_iter()).into_iter())
            .chain(far)
            .chain(Lane::streaks(
                last(reach.small_windows).windows(SMALL_WINDOW),
            ))
            .chain(pair);
        let tried = candidates.filter_map(|lags| Self::tried(lags, &lane, words));
        let best = tried.min_by_key(|(errors, taps)| (*errors, taps.degree()));
        best.filter(|(errors, _)| beats(*errors, rival))
            .map(|(_, taps)| taps)
            .or(current)
    }

    /// For each of `samples[from..]`, a bit for each multiple of the lags.
    fn hints(&self, samples: &[u8], from: usize, bit: u32) -> Vec<u8> {
        let (count, multiples) = (
            samples.len() - from,
            if self.is_noisy { MULTIPLES } else { 1 },
        );
        let words = count.div_ceil(64);
        let lane = Lane::of(
            samples,
            bit,
            64 * (words + 1) + (self.degree() << (multiples - 1)),
        );
        let mut hints = vec![u8::from(self.is_inverted); count];
        for power in
            (0..multiples).filter(|power| words + (self.degree() << power) / 64 < lane.0.len())
        {
            let sums = lane.sums(words, self.lags.iter().map(|lag| lag << power));
            for (hint, at) in hints.iter_mut().zip(64 * words - count..) {
                *hint ^= (sums[at / 64] >> (at % 64) & 1) as u8 * (1 << power);
            }
        }
        hints
    }
}

pub struct Recurrences {
    /// Which bits of a whole sample the kept ones are.
    mask: u64,
    by_bit: Vec<Option<Taps>>,
}

impl Recurrences {
    pub fn new(mask: u64) -> Self {
        let by_bit = vec![None; mask.count_ones() as usize];
        Self { mask, by_bit }
    }

    fn found(&self) -> impl Iterator<Item = (u32, &Taps)> {
        (0..)
            .zip(&self.by_bit)
            .filter_map(|(bit, taps)| Some((bit, taps.as_ref()?)))
    }
}

impl Rules for Recurrences {
    fn name(&self) -> Predictor {
        Predictor::Recurrence
    }

    fn learn(&mut self, earlier: &[u8], effort: Effort, missed: &[f64]) -> bool {
        let learn = |(bit, current): (u32, &Option<Taps>)| {
            Taps::learn(
                current.as_ref(),
                earlier,
                bit,
                missed[bit as usize],
                &Reach::of(effort),
            )
        };
        let learnt = (0..).zip(&self.by_bit).map(learn).collect();
        std::mem::replace(&mut self.by_bit, learnt) != self.by_bit
    }

    fn hints(&self, samples: &[u8], from: usize) -> Vec<Vec<u8>> {
        self.found()
            .map(|(bit, taps)| taps.hints(samples, from, bit))
            .collect()
    }

    fn describe(&self) -> Rule {
        let found = positions(self.mask)
            .zip(&self.by_bit)
            .filter(|(_, taps)| taps.is_some());
        Rule {
            reach: self.found().map(|(_, taps)| taps.degree() as u64).max(),
            bits: found.map(|(position, _)| position).collect(),
            ..Rule::default()
        }
    }

    fn given_bits(&self) -> Vec<u32> {
        self.found().map(|(bit, _)| bit).collect()
    }
}
