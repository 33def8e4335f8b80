//! The continuous health tests (4.4): their cutoffs, and what their alarms say about a claim.

use std::f64::consts::LN_2;

use randlab_schema::assessment::{Alarm, Health, HealthRun, HealthTest};
use randlab_schema::{FAIL_LEVEL, Verdict};

use crate::special::{igam, ln_binomial};

/// The windows of the adaptive proportion test (4.4.2).
const BINARY_WINDOW: u64 = 1024;
const OTHER_WINDOW: u64 = 512;

/// The start-up tests take this many samples (4.3), so fewer cannot pass.
const LEAST_SAMPLES: u64 = 1024;

/// A stuck source raises alarms without end, and memory must stay flat.
const LISTED_ALARMS: usize = 10_000;

/// The cutoffs for a source of `bit_width`-bit samples with `claim` bits of min-entropy each.
pub fn cutoffs(claim: f64, bit_width: u32, alpha: f64) -> Health {
    let window = if bit_width == 1 {
        BINARY_WINDOW
    } else {
        OTHER_WINDOW
    };
    // The allowance keeps a whole quotient, such as 30 / 0.3, from being rounded up by its error.
    let repetition = ((-alpha.log2() / claim - 1e-9).ceil() as u64).saturating_add(1);
    let is_rare = |&count: &u64| binomial_tail(window, claim, count) <= alpha;
    let proportion = (1..=window).find(is_rare).unwrap_or(window + 1);

    let false_alarms = repetition_chance(claim, repetition)
        + proportion_chance(claim, window, proportion) / window as f64;
    // With half of the entropy, the likeliest value has this chance. Only its alarms are counted.
    let (half, p) = (claim / 2.0, (-claim / 2.0).exp2());
    let true_alarms = (1.0 - p) * p * repetition_chance(half, repetition)
        + p * proportion_chance(half, window, proportion) / window as f64;
    Health {
        claim,
        alpha,
        repetition_count_cutoff: repetition,
        adaptive_proportion_cutoff: proportion,
        window,
        samples_between_false_alarms: false_alarms.recip().min(f64::MAX),
        samples_to_notice_half_entropy: true_alarms.recip().min(f64::MAX),
        run: None,
    }
}

/// The chance, at most, that a given sample is followed by `length - 1` more of its value.
fn repetition_chance(entropy: f64, length: u64) -> f64 {
    (-entropy * length.saturating_sub(1) as f64).exp2()
}

/// The chance, at most, that a window holds its first value `count` times or more.
fn proportion_chance(entropy: f64, window: u64, count: u64) -> f64 {
    binomial_tail(window - 1, entropy, count.saturating_sub(1))
}

/// The chance of `least` or more successes in `trials`, each of chance 2^-`entropy`.
fn binomial_tail(trials: u64, entropy: f64, least: u64) -> f64 {
    let ln_p = -entropy * LN_2;
    let ln_q = (-ln_p.exp_m1()).ln();
    (least..=trials)
        .rev()
        .map(|count| ln_binomial(trials, count, ln_p, ln_q).exp())
        .sum::<f64>()
        .min(1.0)
}

/// Runs both tests as a device would. A long repetition, or a window, raises one alarm at most.
pub struct HealthTests {
    health: Health,
    capture: Option<String>,
    /// The number of the next sample in this capture.
    position: u64,
    /// The value that is being counted by each test, and its count.
    repetition: (u64, u64),
    proportion: (u64, u64),
    samples: u64,
    windows: u64,
    longest_repetition: u64,
    highest_proportion: u64,
    /// In the order of [`HealthTest`].
    alarm_counts: [u64; 2],
    alarms: Vec<Alarm>,
}

impl HealthTests {
    pub fn new(health: Health) -> Self {
        Self {
            health,
            capture: None,
            position: 0,
            repetition: (0, 0),
            proportion: (0, 0),
            samples: 0,
            windows: 0,
            longest_repetition: 0,
            highest_proportion: 0,
            alarm_counts: [0; 2],
            alarms: Vec::new(),
        }
    }

    /// Starts both tests afresh, on another capture of the same source.
    pub fn begin_capture(&mut self, name: &str) {
        (self.capture, self.position, self.repetition) = (Some(name.to_owned()), 0, (0, 0));
    }

    pub fn feed(&mut self, samples: &[u64]) {
        for &sample in samples {
            let run = if sample == self.repetition.0 {
                self.repetition.1
            } else {
                0
            };
            self.repetition = (sample, run + 1);
            self.longest_repetition = self.longest_repetition.max(run + 1);
            if run + 1 == self.health.repetition_count_cutoff {
                self.raise(HealthTest::RepetitionCount);
            }

            // Both windows are powers of two.
            if self.position & (self.health.window - 1) == 0 {
                self.proportion = (sample, 0);
                self.windows += 1;
            }
            let is_counted = sample == self.proportion.0;
            self.proportion.1 += u64::from(is_counted);
            self.highest_proportion = self.highest_proportion.max(self.proportion.1);
            if self.proportion.1 == self.health.adaptive_proportion_cutoff && is_counted {
                self.raise(HealthTest::AdaptiveProportion);
            }
            self.position += 1;
        }
        self.samples += samples.len() as u64;
    }

    fn raise(&mut self, test: HealthTest) {
        self.alarm_counts[test as usize] += 1;
        if self.alarms.len() < LISTED_ALARMS {
            self.alarms.push(Alarm {
                test,
                sample: self.position,
                capture: self.capture.clone(),
            });
        }
    }

    /// Judges each test that raised an alarm, by the number of its alarms and by the worst of them.
    pub fn finish(self) -> Health {
        let Health { claim, window, .. } = self.health;
        let repetitions = |length| self.samples as f64 * repetition_chance(claim, length);
        let proportions = |count| self.windows as f64 * proportion_chance(claim, window, count);
        let expected = [
            repetitions(self.health.repetition_count_cutoff),
            proportions(self.health.adaptive_proportion_cutoff),
        ];
        let worst = [
            repetitions(self.longest_repetition),
            proportions(self.highest_proportion),
        ];
        let mut least_p = 1.0f64;
        for (test, &count) in self
            .alarm_counts
            .iter()
            .enumerate()
            .filter(|&(_, &count)| count > 0)
        {
            // Alarms are rare, so their number is Poisson, and this is its upper tail.
            least_p = least_p
                .min(igam(count as f64, expected[test]))
                .min(worst[test]);
        }
        // Bonferroni's bound, for two ways of judging each of two tests.
        let p_value = (4.0 * least_p).min(1.0);
        let run = HealthRun {
            verdict: match p_value {
                ..=FAIL_LEVEL => Verdict::Fail,
                _ if self.samples < LEAST_SAMPLES => Verdict::Inconclusive,
                _ => Verdict::Pass,
            },
            samples: self.samples,
            alarm_count: self.alarm_counts.iter().sum(),
            expected_alarms: expected.iter().sum(),
            longest_repetition: self.longest_repetition,
            highest_proportion: self.highest_proportion,
            p_value,
            alarms: self.alarms,
        };
        Health {
            run: Some(run),
            ..self.health
        }
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    const ALPHA: f64 = 1.0 / (1 << 20) as f64;

    fn run(claim: f64, samples: &[u64]) -> HealthRun {
        let mut tests = HealthTests::new(cutoffs(claim, 8, ALPHA));
        samples.chunks(777).for_each(|chunk| tests.feed(chunk));
        tests.finish().run.unwrap()
    }

    fn sound(count: usize) -> Vec<u64> {
        TestSource::Chacha20
            .bytes(count, 1)
            .into_iter()
            .map(u64::from)
            .collect()
    }

    #[test]
    fn cutoffs_are_those_of_the_standard() {
        let proportion =
            |width| move |claim| cutoffs(claim, width, ALPHA).adaptive_proportion_cutoff;
        assert_eq!(
            [0.2, 0.4, 0.6, 0.8, 1.0].map(proportion(1)),
            [941, 840, 748, 664, 589]
        );
        assert_eq!(
            [0.5, 1.0, 2.0, 4.0, 8.0].map(proportion(8)),
            [410, 311, 177, 62, 13]
        );
        let repetition =
            |(claim, power): (f64, f64)| cutoffs(claim, 8, power.exp2()).repetition_count_cutoff;
        assert_eq!(
            [(2.0, -20.0), (0.8, -20.0), (7.3, -20.0), (0.3, -30.0)].map(repetition),
            [11, 26, 4, 101]
        );
    }

    #[test]
    fn an_alarm_is_at_the_sample_that_reaches_the_cutoff() {
        let mut samples = sound(100_000);
        samples[1000..1006].fill(256);
        // Window 4 starts at sample 2048, and the cutoff is 62.
        (2048..2300)
            .step_by(4)
            .for_each(|index| samples[index] = 257);
        let alarms = run(4.0, &samples).alarms;
        let alarms: Vec<_> = alarms
            .iter()
            .map(|alarm| (alarm.test, alarm.sample))
            .collect();
        assert_eq!(
            alarms,
            [
                (HealthTest::RepetitionCount, 1005),
                (HealthTest::AdaptiveProportion, 2048 + 4 * 61)
            ]
        );
    }

    #[test]
    fn one_slight_alarm_passes_but_many_or_a_gross_one_fail() {
        let verdict = |runs: usize, length: usize| {
            let mut samples = sound(1_000_000);
            (0..runs).for_each(|run| samples[1 + 5000 * run..][..length].fill(256));
            run(4.0, &samples).verdict
        };
        assert_eq!(
            [verdict(0, 0), verdict(1, 6), verdict(12, 6), verdict(1, 12)],
            [Verdict::Pass, Verdict::Pass, Verdict::Fail, Verdict::Fail]
        );
        assert_eq!(run(4.0, &sound(1000)).verdict, Verdict::Inconclusive);
    }

    #[test]
    fn the_promised_waits_hold_for_simulated_sources() {
        // Uniform samples of 2 bits are a sound source for a claim of 2, and a halved one for 4.
        let samples: Vec<u64> = sound(2_000_000).into_iter().map(|byte| byte & 3).collect();
        let wait = |health: Health| {
            let mut tests = HealthTests::new(health);
            tests.feed(&samples);
            2e6 / tests.finish().run.unwrap().alarm_count as f64
        };
        let (sound, halved) = (cutoffs(2.0, 2, 1.0 / 4096.0), cutoffs(4.0, 2, ALPHA));
        assert!((1.0..2.0).contains(&(wait(sound.clone()) / sound.samples_between_false_alarms)));
        // All four values are the likeliest here, and the figure counts one.
        assert!(
            (0.23..0.27).contains(&(wait(halved.clone()) / halved.samples_to_notice_half_entropy))
        );
    }
}
