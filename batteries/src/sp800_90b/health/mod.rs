//! The continuous health tests (4.4) and a lag predictor, and what their alarms say about a claim.
//!
//! Each test guesses every sample, as the one before, as its window's first, or as the one some lag
//! back, and counts its hits. They are worked out 64 samples at a time, one bit for each.

mod cutoffs;
mod replays;
#[cfg(test)]
mod tests;

use std::array::from_fn;

pub use cutoffs::cutoffs;
use cutoffs::{HISTORY, LAG_WINDOW, binomial_tail, proportion_chance, run_chance};
use randlab_schema::assessment::{Alarm, Health, HealthRun, HealthTest, Replay};
use randlab_schema::{FAIL_LEVEL, Verdict};
pub use replays::Replays;

use crate::simd::{VECTOR_BYTES, Vector, vectorized};
use crate::special::igam;

/// The start-up tests take this many samples (4.3), so fewer cannot pass.
const LEAST_SAMPLES: u64 = 1024;

/// A stuck source raises alarms without end, and memory must stay flat.
const LISTED_ALARMS: usize = 10_000;

/// It divides every window. The lag predictor chooses its lag anew for each step.
const STEP: usize = 64;

/// Samples are taken apart into bytes this many at a time, well before the bytes are compared.
const BATCH: usize = 16 * STEP;

/// Counts hits, and raises an alarm as the count reaches its cutoff.
#[derive(Clone, Copy, Default)]
struct Counter {
    cutoff: u64,
    count: u64,
    highest: u64,
    alarms: u64,
}

impl Counter {
    /// Adds `hits`, and gives the one that raises an alarm, if any does.
    #[inline(always)]
    fn add(&mut self, mut hits: u64) -> u64 {
        let before = self.count;
        self.count += u64::from(hits.count_ones());
        self.highest = self.highest.max(self.count);
        if before >= self.cutoff || self.count < self.cutoff {
            return 0;
        }
        self.alarms += 1;
        (before + 1..self.cutoff).for_each(|_| hits &= hits - 1);
        hits & hits.wrapping_neg()
    }

    /// The same for a count that each miss sets back, among the `tried` samples.
    #[inline(always)]
    fn add_runs(&mut self, mut hits: u64, tried: u64) -> u64 {
        let (mut alarms, ends_in_hit) = (0, hits > tried / 2);
        self.count *= hits & 1;
        // Most steps have no run that is a record or an alarm, and only their last run matters.
        let (mut longer, mut length) = (hits, 1);
        let harmless = self.highest.min(self.cutoff.saturating_sub(1));
        let reach = harmless.min(STEP as u64 - 1) + 1;
        while length < reach {
            let more = length.min(reach - length);
            (longer, length) = (longer & longer >> more, length + more);
        }
        if longer == 0 && hits != tried && self.count + u64::from(hits.trailing_ones()) <= harmless
        {
            self.count = (hits << tried.leading_zeros()).leading_ones().into();
            return 0;
        }
        while hits != 0 {
            let later = hits & hits.wrapping_add(hits & hits.wrapping_neg());
            alarms |= self.add(hits ^ later);
            hits = later;
            self.count *= u64::from(hits == 0 && ends_in_hit);
        }
        alarms
    }
}

/// Runs the tests as a device would. A long run, or a window, raises one alarm at most.
pub struct HealthTests {
    health: Health,
    capture: Option<String>,
    /// The number of the next sample in this capture.
    position: u64,
    /// For each byte of a sample: the history, the samples of this batch, and room for a whole step.
    recent: [[u8; HISTORY + BATCH + STEP]; 8],
    /// The bits that any sample has had. Bytes above them need no comparing.
    used: u64,
    first_of_window: [u8; 8],
    /// The hits of each lag in this window, and the index of the one that is followed.
    scores: [u64; HISTORY],
    leader: usize,
    /// Repetitions, proportion, and the lag predictor's runs and hits.
    counters: [Counter; 4],
    samples: u64,
    /// Those of the adaptive proportion test, and of the lag predictor.
    windows: [u64; 2],
    alarms: Vec<Alarm>,
}

impl HealthTests {
    pub fn new(health: Health) -> Self {
        let cutoffs = [
            health.repetition_count_cutoff - 1,
            health.adaptive_proportion_cutoff,
            health
                .lag
                .map_or(u64::MAX, |lag| lag.lag_prediction_run_cutoff),
            health.lag.map_or(u64::MAX, |lag| lag.lag_prediction_cutoff),
        ];
        Self {
            health,
            capture: None,
            position: 0,
            recent: [[0; _]; _],
            used: 0,
            first_of_window: [0; _],
            scores: [0; _],
            leader: 0,
            counters: cutoffs.map(|cutoff| Counter {
                cutoff,
                ..Counter::default()
            }),
            samples: 0,
            windows: [0; 2],
            alarms: Vec::new(),
        }
    }

    /// Starts the tests afresh, on another capture of the same source.
    pub fn begin_capture(&mut self, name: &str) {
        (self.capture, self.position) = (Some(name.to_owned()), 0);
    }

    /// Gives the alarms that these samples raised, while there is room to list them.
    pub fn feed(&mut self, samples: &[u64]) -> &[Alarm] {
        self.feed_any(samples)
    }

    /// The same for samples of a byte each, which is faster.
    pub fn feed_bytes(&mut self, samples: &[u8]) -> &[Alarm] {
        self.feed_any(samples)
    }

    /// The same for samples of one bit, packed top bit first, which is faster still.
    pub fn feed_bits(&mut self, packed: &[u8], count: usize) -> &[Alarm] {
        let listed = self.alarms.len();
        let bit = |at: usize| packed[at / 8] >> (7 - at % 8) & 1;
        let head = match self.position.wrapping_neg() as usize % STEP {
            head if head.is_multiple_of(8) => head.min(count),
            _ => count,
        };
        self.feed_any(&Vec::from_iter((0..head).map(bit)));
        let words = packed[head / 8..(count / 8).max(head / 8)].as_chunks().0;
        let history = self.recent[0][..HISTORY].iter();
        let mut last = history.fold(0, |last, &bit| last >> 1 | u64::from(bit) << 63);
        crate::sets::widest(
            #[inline(always)]
            || {
                for &word in words {
                    let now = u64::from_be_bytes(word).reverse_bits();
                    self.begin_step(|_| [now as u8 & 1, 0, 0, 0, 0, 0, 0, 0]);
                    let by_lag = from_fn(|lag| !(now ^ (now << (lag + 1) | last >> (63 - lag))));
                    let as_first = now ^ u64::from(self.first_of_window[0]).wrapping_sub(1);
                    self.count(by_lag, as_first, STEP);
                    last = now;
                }
            },
        );
        let history: [u8; HISTORY] = from_fn(|at| (last >> (64 - HISTORY + at)) as u8 & 1);
        self.recent[0][..HISTORY].copy_from_slice(&history);
        self.feed_any(&Vec::from_iter((head + STEP * words.len()..count).map(bit)));
        &self.alarms[listed..]
    }

    fn feed_any<T: Copy + Into<u64>>(&mut self, samples: &[T]) -> &[Alarm] {
        let listed = self.alarms.len();
        vectorized!(|zero| {
            for batch in samples.chunks(BATCH) {
                self.used = match size_of::<T>() {
                    1 => self.used | 0xff,
                    _ => (batch.iter()).fold(self.used, |used, &sample| used | sample.into()),
                };
                let bytes = self.recent.len() - self.used.leading_zeros() as usize / 8;
                for (byte, recent) in self.recent[..bytes].iter_mut().enumerate() {
                    for (place, &sample) in recent[HISTORY..].iter_mut().zip(batch) {
                        *place = (sample.into() >> (8 * byte)) as u8;
                    }
                }
                let mut at = 0;
                while at < batch.len() {
                    let count = (STEP - self.position as usize % STEP).min(batch.len() - at);
                    self.step(zero, bytes, at, count);
                    at += count;
                }
                for recent in &mut self.recent[..bytes] {
                    recent.copy_within(at..at + HISTORY, 0);
                }
            }
        });
        &self.alarms[listed..]
    }

    /// Tests `count` samples from place `at` of the batch, by their lowest `bytes`.
    #[inline(always)]
    fn step(&mut self, zero: impl Vector, bytes: usize, at: usize, count: usize) {
        self.begin_step(|tests| tests.recent.each_ref().map(|it| it[HISTORY + at]));
        let tried = u64::MAX >> (STEP - count);
        let (mut by_lag, mut as_first) = ([tried; HISTORY], tried);
        for (recent, first) in self.recent[..bytes].iter().zip(self.first_of_window) {
            let recent = &recent[at..][..HISTORY + STEP];
            for (index, hits) in by_lag.iter_mut().enumerate() {
                *hits &= equal(zero, &recent[HISTORY..], &recent[HISTORY - 1 - index..]);
            }
            as_first &= equal(zero, &recent[HISTORY..], &[first; STEP]);
        }
        self.count(by_lag, as_first, count);
    }

    /// Chooses the lag, and starts any window that is due. `next` gives the next sample's bytes.
    #[inline(always)]
    fn begin_step(&mut self, next: impl FnOnce(&Self) -> [u8; 8]) {
        let position = self.position;
        if position.is_multiple_of(STEP as u64) {
            // Of lags that are level, the shortest leads.
            let key = |lag: usize| self.scores[lag] * HISTORY as u64 + (HISTORY - 1 - lag) as u64;
            let best = (0..HISTORY).map(key).fold(0, u64::max);
            self.leader = HISTORY - 1 - best as usize % HISTORY;
        }
        // Both of the standard's windows are powers of two.
        if position & (self.health.window - 1) == 0 {
            self.first_of_window = next(self);
            self.counters[1].count = 0;
            self.windows[0] += 1;
        }
        if position.is_multiple_of(LAG_WINDOW) {
            (self.scores, self.counters[3].count) = ([0; _], 0);
            self.windows[1] += 1;
        }
    }

    /// Counts the hits of each guess among the next `count` samples.
    #[inline(always)]
    fn count(&mut self, mut by_lag: [u64; HISTORY], as_first: u64, count: usize) {
        if self.position < HISTORY as u64 {
            for (lag, hits) in (1u64..).zip(&mut by_lag) {
                *hits &= u64::MAX << lag.saturating_sub(self.position);
            }
        }
        self.scores = from_fn(|lag| self.scores[lag] + u64::from(by_lag[lag].count_ones()));
        let [repetition, proportion, runs, hits] = &mut self.counters;
        let (followed, tried) = (by_lag[self.leader], u64::MAX >> (STEP - count));
        let raised = [
            repetition.add_runs(by_lag[0], tried),
            proportion.add(as_first),
            runs.add_runs(followed, tried),
            hits.add(followed),
        ];
        if raised.iter().fold(0, |any, it| any | it) != 0 && self.alarms.len() < LISTED_ALARMS {
            self.list(raised);
        }
        self.position += count as u64;
        self.samples += count as u64;
    }

    fn list(&mut self, raised: [u64; 4]) {
        use HealthTest::*;
        let tests = [
            RepetitionCount,
            AdaptiveProportion,
            LagPrediction,
            LagPrediction,
        ];
        for at in 0..STEP as u64 {
            let raisers = tests
                .iter()
                .zip(raised)
                .filter(|(_, bits)| bits >> at & 1 == 1);
            self.alarms.extend(raisers.map(|(&test, _)| Alarm {
                test,
                sample: self.position + at,
                capture: self.capture.clone(),
            }));
        }
        self.alarms.truncate(LISTED_ALARMS);
    }

    /// Judges each count that raised an alarm, by the number of its alarms and by the worst of them.
    /// A `replay` that [`Replays`] found fails the source too.
    pub fn finish(self, replay: Option<Replay>) -> Health {
        let Health { claim, window, .. } = self.health;
        let (samples, windows) = (self.samples as f64, self.windows.map(|count| count as f64));
        // How often a sound source takes a counter this far, on average.
        let reaching = |counter: usize, count: u64| match counter {
            1 => windows[0] * proportion_chance(claim, window, count),
            3 => windows[1] * binomial_tail(LAG_WINDOW, claim, count),
            _ => samples * run_chance(claim, count),
        };
        let expected = [0, 1, 2, 3].map(|at| reaching(at, self.counters[at].cutoff));
        let p_values = [0, 1, 2, 3].map(|at| match self.counters[at] {
            Counter { alarms: 0, .. } => 1.0,
            // Alarms are rare, so their number is Poisson, and this is its upper tail. The factor
            // is Bonferroni's, for two ways of judging each of four counts.
            Counter {
                alarms, highest, ..
            } => 8.0 * igam(alarms as f64, expected[at]).min(reaching(at, highest)),
        });
        let p_value = p_values.into_iter().fold(1.0, f64::min);
        let run = HealthRun {
            verdict: match p_value {
                _ if replay.is_some() => Verdict::Fail,
                ..=FAIL_LEVEL => Verdict::Fail,
                _ if self.samples < LEAST_SAMPLES => Verdict::Inconclusive,
                _ => Verdict::Pass,
            },
            samples: self.samples,
            alarm_count: self.counters.iter().map(|counter| counter.alarms).sum(),
            expected_alarms: expected.iter().sum(),
            longest_repetition: self.counters[0].highest + 1,
            highest_proportion: self.counters[1].highest,
            only_lag_prediction_fails: p_value <= FAIL_LEVEL
                && p_values[0].min(p_values[1]) > FAIL_LEVEL,
            replay,
            p_value,
            alarms: self.alarms,
        };
        Health {
            run: Some(run),
            ..self.health
        }
    }
}

/// Bit i says whether the two are equal at place i.
#[inline(always)]
fn equal(zero: impl Vector, a: &[u8], b: &[u8]) -> u64 {
    let low = zero.load(a, 0).equal_bytes(zero.load(b, 0));
    let high = (zero.load(a, VECTOR_BYTES)).equal_bytes(zero.load(b, VECTOR_BYTES));
    u64::from(high) << VECTOR_BYTES | u64::from(low)
}
