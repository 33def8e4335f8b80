//! The cutoffs of the health tests, and the chances behind them.

use std::f64::consts::LN_2;

use randlab_schema::assessment::{Health, LagPrediction};

use crate::special::ln_binomial;

/// The windows of the adaptive proportion test (4.4.2).
const BINARY_WINDOW: u64 = 1024;
const OTHER_WINDOW: u64 = 512;

/// The lag predictor's window, and how many samples it looks back.
pub const LAG_WINDOW: u64 = 4096;
pub const HISTORY: usize = 8;
/// Its cutoffs are for this share of alpha, so that the rate of false alarms stays the standard's.
/// A cycle is guessed every time, and passes any cutoff soon enough.
const LAG_SHARE: f64 = 1.0 / 1024.0;

/// The cutoffs for a source of `bit_width`-bit samples with `claim` bits of min-entropy each.
pub fn cutoffs(claim: f64, bit_width: u32, alpha: f64) -> Health {
    let window = if bit_width == 1 {
        BINARY_WINDOW
    } else {
        OTHER_WINDOW
    };
    // The allowance keeps a whole quotient, such as 30 / 0.3, from being rounded up by its error.
    let rare_run = |alpha: f64| (-alpha.log2() / claim - 1e-9).ceil() as u64;
    let rare_count = |window: u64, alpha: f64| {
        let counts = Vec::from_iter(1..=window);
        1 + counts.partition_point(|&count| binomial_tail(window, claim, count) > alpha) as u64
    };
    let (repetition, proportion) = (rare_run(alpha).saturating_add(1), rare_count(window, alpha));
    let lag = LagPrediction {
        lag_prediction_cutoff: rare_count(LAG_WINDOW, LAG_SHARE * alpha),
        lag_prediction_window: LAG_WINDOW,
        lag_prediction_run_cutoff: rare_run(LAG_SHARE * alpha),
    };

    let false_alarms = repetition_chance(claim, repetition)
        + proportion_chance(claim, window, proportion) / window as f64
        + binomial_tail(LAG_WINDOW, claim, lag.lag_prediction_cutoff) / LAG_WINDOW as f64
        + run_chance(claim, lag.lag_prediction_run_cutoff);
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
        lag: Some(lag),
        samples_between_false_alarms: false_alarms.recip().min(f64::MAX),
        samples_to_notice_half_entropy: true_alarms.recip().min(f64::MAX),
        run: None,
    }
}

/// The chance, at most, that a given sample is followed by `length - 1` more of its value.
fn repetition_chance(entropy: f64, length: u64) -> f64 {
    run_chance(entropy, length.saturating_sub(1))
}

/// The chance, at most, that so many guesses in a row are right.
pub fn run_chance(entropy: f64, length: u64) -> f64 {
    (-entropy * length as f64).exp2()
}

/// The chance, at most, that a window holds its first value `count` times or more.
pub fn proportion_chance(entropy: f64, window: u64, count: u64) -> f64 {
    binomial_tail(window - 1, entropy, count.saturating_sub(1))
}

/// The chance of `least` or more successes in `trials`, each of chance 2^-`entropy`.
pub fn binomial_tail(trials: u64, entropy: f64, least: u64) -> f64 {
    let ln_p = -entropy * LN_2;
    let ln_q = (-ln_p.exp_m1()).ln();
    (least..=trials)
        .rev()
        .map(|count| ln_binomial(trials, count, ln_p, ln_q).exp())
        .sum::<f64>()
        .min(1.0)
}
