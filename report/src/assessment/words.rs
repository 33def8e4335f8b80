//! Each step of an assessment in sentences, the same for the terminal and the page.

use randlab_schema::assessment::{
    Assessment, ConditionerInput, Conditioning, Health, HealthRun, NO_ENTROPY, RestartTests,
};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{FAIL_LEVEL, Log10P, Verdict};

pub use crate::number::entropy;
use crate::number::significant;

/// A margin over a claim, with its sign, rounded down like the figure that it comes from.
pub fn margin(bits: f64) -> String {
    format!("{}{}", if bits < 0.0 { "" } else { "+" }, entropy(bits))
}

/// A number of samples, to two digits.
fn about(samples: f64) -> String {
    let unit = 10f64.powf((samples.log10().floor() - 1.0).max(0.0));
    match samples {
        ..1e15 => grouped(((samples / unit).round() * unit) as u64),
        _ => format!("{samples:.1e}"),
    }
}

/// What set the figure, in brackets after a space. A predictor's has the standard's own beside it.
pub fn setter(assessment: &Assessment) -> String {
    let cap = assessment.worst().and_then(|worst| assessment.cap(worst));
    match (
        cap.zip(assessment.sp800_90b_min_entropy),
        &assessment.estimator,
    ) {
        (Some((cap, standard)), _) => format!(
            " (predictor: {}; SP 800-90B alone gives {})",
            super::predictions::name(cap.name),
            entropy(standard)
        ),
        (None, Some(estimator)) => format!(" (estimator: {estimator})"),
        (None, None) => String::new(),
    }
}

/// Class PTG.2, and the samples in a seed.
pub fn standards(assessment: &Assessment) -> Vec<String> {
    let ptg2 = assessment.ptg2.iter().map(|found| {
        let share = significant(found.share_of_ones, 4);
        let bias = format!("a bit is 1 with a chance of {share}");
        let entropy = format!(
            "a bit holds at most {} of min-entropy and {} of Shannon entropy",
            entropy(found.min_entropy_at_most),
            significant(found.shannon_entropy_at_most, 5)
        );
        let standing = match (found.bias_refuted, found.entropy_refuted) {
            (true, true) => format!("refutes that: {bias}, and {entropy}"),
            (true, false) => format!("refutes that: {bias}"),
            (false, true) => format!("refutes that: {entropy}"),
            (false, false) => format!("does not refute that, with a share of ones of {share}. Only a stochastic model can establish it"),
        };
        format!("Class PTG.2 of AIS 20/31 asks for a chance of a 1 from 0.493 to 0.507, and a min-entropy of 0.98 or a Shannon entropy of 0.9998 a bit. The data {standing}.")
    });
    let seeds = assessment.seeding.iter().map(|it| {
        format!(
            "{} for strength {}",
            counted(it.samples, "raw sample"),
            it.strength
        )
    });
    let seeding = assessment.seeding.first().map(|first| {
        format!(
            "At {} bits a sample, SP 800-90C seeds a generator with {}.",
            first.min_entropy,
            Vec::from_iter(seeds).join(", and ")
        )
    });
    ptg2.chain(seeding).collect()
}

pub fn sweep(assessment: &Assessment) -> Vec<String> {
    let (Some(_), Some(bits), Some(first)) = (
        &assessment.sweep,
        &assessment.keep_bits,
        assessment.captures.first(),
    ) else {
        return Vec::new();
    };
    let confirmation = match assessment.sweep_confirmed {
        Some(confirmed) => format!("On samples that the sweep did not see, these bits give {}.", entropy(confirmed)),
        None => "The figure is not confirmed, since there are too few samples that the sweep did not see.".to_owned(),
    };
    let cap = assessment.worst().and_then(|worst| assessment.cap(worst));
    if cap.is_some_and(|by| !by.rule.bits.is_empty() || by.min_entropy < NO_ENTROPY) {
        return vec![format!(
            "Bits {bits} did best by the standard's estimators, and every other figure here is for them. But they can be predicted, so try others with `--keep-bits`."
        )];
    }
    vec![
        format!(
            "Use `--keep-bits {bits}`. No other bits did clearly better on the start of `{}`, and every other figure here is for them.",
            first.name
        ),
        confirmation,
    ]
}

pub fn restart(tests: &RestartTests) -> Vec<String> {
    let outcome = |passed: bool| if passed { "passes" } else { "fails" };
    let mut lines = vec![format!(
        "The restart sanity check {} at H_I = {}: {}.",
        outcome(tests.is_sane()),
        entropy(tests.h_i),
        randlab_adapters::peak_in_words(tests.peak, tests.highest_count, tests.cutoff)
    )];
    if let Some((h_r, h_c)) = tests.estimates() {
        lines.push(format!(
            "The restart validation {}: by rows H_r is {}, by columns H_c is {}, and each must be at least half of H_I.",
            outcome(tests.validates(h_r.min(h_c))),
            entropy(h_r),
            entropy(h_c)
        ));
    }
    lines.extend(
        tests
            .min_entropy
            .map(|awarded| format!("The result, min(H_r, H_c, H_I), is {}.", entropy(awarded))),
    );
    lines
}

/// The cutoffs, and what they mean in use.
pub fn health(health: &Health) -> Vec<String> {
    let (proportion, window) = (health.adaptive_proportion_cutoff, health.window);
    let mut lines = vec![
        format!(
            "These cutoffs are for {} bits a sample and alpha = 2^{}.",
            significant(health.claim, 4),
            significant(health.alpha.log2(), 4)
        ),
        format!(
            "Repetition count: an alarm when one value occurs {} times in a row.",
            health.repetition_count_cutoff
        ),
        match proportion <= window {
            true => format!(
                "Adaptive proportion: an alarm when the first value of a window of {window} samples occurs {proportion} times in it."
            ),
            false => format!(
                "Adaptive proportion: the cutoff of {proportion} exceeds the window of {window} samples, so at this claim the test never fires."
            ),
        },
        format!(
            "A sound source raises a false alarm at most once in about {} samples.",
            about(health.samples_between_false_alarms)
        ),
        format!(
            "One that has lost half of its entropy is noticed after about {} samples on average, if they are independent.",
            about(health.samples_to_notice_half_entropy)
        ),
    ];
    let lag = health.lag.map(|lag| {
        format!(
            "Lag prediction, which the standard does not ask for: an alarm when the best of the last 8 samples predicts {} in a row, or {} in a window of {}.",
            lag.lag_prediction_run_cutoff,
            grouped(lag.lag_prediction_cutoff),
            grouped(lag.lag_prediction_window)
        )
    });
    lines.splice(3..3, lag);
    lines.extend(health.run.iter().map(|run| health_finding(health, run)));
    lines
}

/// What the alarms on some samples say of the claim.
pub fn health_finding(health: &Health, run: &HealthRun) -> String {
    let (samples, expected) = (
        counted(run.samples, "sample"),
        significant(run.expected_alarms, 2),
    );
    let alarms = format!(
        "The health tests raised {} in {samples}, where a sound source raises up to {expected} on average.",
        counted(run.alarm_count, "alarm")
    );
    let found = match run.verdict {
        Verdict::Fail if run.p_value > FAIL_LEVEL => alarms,
        Verdict::Fail if run.only_lag_prediction_fails => format!(
            "{alarms} Only the lag predictor noticed (p-value {}): samples repeat those a few places before, as in a ring that has locked to its clock. A device with just the two approved tests would have carried on.",
            Log10P::of(run.p_value)
        ),
        Verdict::Fail => format!(
            "{alarms} They are more or worse than chance explains (p-value {}). The longest repetition is {} against a cutoff of {}, and the highest proportion is {} against {}.",
            Log10P::of(run.p_value),
            grouped(run.longest_repetition),
            health.repetition_count_cutoff,
            run.highest_proportion,
            health.adaptive_proportion_cutoff
        ),
        Verdict::Inconclusive => format!(
            "{alarms} That is not enough to judge by: the tests need a whole input of 1,024 samples or more."
        ),
        _ if run.alarm_count > 0 => format!("{alarms} Chance explains that."),
        _ => alarms,
    };
    let replay = run.replay.map(|it| format!(
        " From about sample {}, the source repeats what it gave {} earlier: it has fallen into a cycle, or is replayed.",
        grouped(it.sample),
        counted(it.distance, "sample")
    ));
    found + &replay.unwrap_or_default()
}

pub fn conditioning(found: &Conditioning) -> Vec<String> {
    let (sizes, h_in, h_out) = (found.conditioner, entropy(found.h_in), entropy(found.h_out));
    let kind = match found.h_prime {
        None => "It is taken to be a vetted component, such as HMAC, CMAC or an approved hash."
            .to_owned(),
        Some(h_prime) => format!(
            "It is not a vetted component, and its output is estimated at {} bits a bit.",
            entropy(h_prime)
        ),
    };
    let full = match (found.samples_for_full_entropy, found.full_entropy) {
        (Some(samples), is_full) => format!(
            "That is {}full entropy, which needs {} bits of entropy going in: {} of {} at this rate.",
            if is_full { "" } else { "not " },
            u64::from(sizes.n_out) + 64,
            counted(samples, "raw sample"),
            counted(found.bit_width.into(), "bit")
        ),
        (None, _) => "That is not full entropy, which needs a vetted component that is nowhere narrower than its output.".to_owned(),
    };
    let (width, rest) = (found.bit_width.max(1), sizes.n_in % found.bit_width.max(1));
    let samples = counted((sizes.n_in / width).into(), "sample");
    let input = found.input.map(|input| match input {
        ConditionerInput::Whole => format!("Whole samples are taken to go in: {samples} of {width} bits, each with the entropy of its kept bits. If only the kept bits go in, give `--conditioner-input kept`."),
        ConditionerInput::Kept => format!("Only the kept bits are taken to go in, from {samples}."),
    });
    let rest = (rest > 0).then(|| {
        format!(
            "{} bits are {samples} of {width} bits and {} more, which count for nothing.",
            sizes.n_in,
            counted(rest.into(), "bit")
        )
    });
    let lines = [
        format!(
            "h_out is {h_out} bits of entropy in {} bits of output, from {h_in} in {} bits of input.",
            sizes.n_out, sizes.n_in
        ),
        full,
        kind,
    ];
    lines.into_iter().chain(input).chain(rest).collect()
}
