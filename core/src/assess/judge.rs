//! From the steps of an assessment to its verdict, by the standard's own rules.

use randlab_report::assessment::{entropy, health_finding};
use randlab_schema::Verdict;
use randlab_schema::assessment::{Assessment, Capture, RestartTests};
use randlab_schema::text::grouped;

use super::samples::{BLOCK, SampleFile};

/// Data with less entropy than this supports no claim.
pub const NO_ENTROPY: f64 = 0.001;

/// What the steps have to say besides their figures.
#[derive(Default)]
pub struct Remarks {
    pub failures: Vec<String>,
    /// What was asked for and could not be done. Any of these keeps the assessment from passing.
    pub gaps: Vec<String>,
    pub not_done: Vec<String>,
    pub warnings: Vec<String>,
}

impl Remarks {
    /// What the reading of any data set had to say.
    pub fn add_reading(&mut self, name: &str, file: &SampleFile) {
        let warnings = file.warnings.iter().map(|it| format!("{name}: {it}"));
        self.warnings.extend(warnings);
        let errors = file.errors.iter();
        self.gaps
            .extend(errors.map(|error| format!("`{name}` is incomplete: {error}.")));
    }

    pub fn add_not_done(&mut self, line: String) {
        if !self.not_done.contains(&line) {
            self.not_done.push(line);
        }
    }
}

/// Fills in the verdict and the words of an assessment whose steps are done.
pub fn judge(assessment: &mut Assessment, mut remarks: Remarks) {
    let mut failures = remarks.failures;
    // A short capture's estimate is low for want of samples, so it refutes nothing.
    for capture in assessment
        .captures
        .iter()
        .filter(|capture| capture.samples >= BLOCK)
    {
        failures.extend(capture_failures(capture, assessment.claim));
        let limit = capture
            .prediction_limit()
            .filter(|&limit| capture.min_entropy > Some(limit) && assessment.claim <= Some(limit));
        remarks
            .warnings
            .extend(limit.map(|limit| predictable(&capture.name, limit)));
    }
    failures.extend(
        assessment
            .restart
            .iter()
            .flat_map(|tests| restart_failures(tests, assessment.claim)),
    );
    if let Some(health) = &assessment.health
        && let Some(run) = health
            .run
            .as_ref()
            .filter(|run| run.verdict == Verdict::Fail)
    {
        failures.push(health_finding(health, run));
    }
    let is_whole = assessment
        .captures
        .iter()
        .all(|capture| capture.samples >= BLOCK);
    if failures.is_empty()
        && is_whole
        && assessment
            .largest_claim
            .is_some_and(|largest| largest < NO_ENTROPY)
    {
        failures.push("The samples are as good as predictable.".to_owned());
    }
    assessment.verdict = match (failures.is_empty(), remarks.gaps.is_empty()) {
        (false, _) => Verdict::Fail,
        (true, false) => Verdict::Inconclusive,
        (true, true) => Verdict::Pass,
    };
    assessment.headline = headline(assessment);
    assessment.reasons = [failures, remarks.gaps].concat();
    assessment.not_done = steps_not_done(assessment);
    assessment.not_done.append(&mut remarks.not_done);
    assessment.warnings = remarks.warnings;
}

fn capture_failures(capture: &Capture, claim: Option<f64>) -> Vec<String> {
    let name = &capture.name;
    let place = |first: u64| match capture.blocks.len() {
        1 => format!("`{name}`"),
        _ => format!("The block of `{name}` from sample {}", grouped(first)),
    };
    let mut failures = Vec::new();
    if let Some(worst) = capture
        .blocks
        .iter()
        .min_by(|a, b| a.min_entropy.total_cmp(&b.min_entropy))
    {
        let (place, found) = (place(worst.first_sample), entropy(worst.min_entropy));
        match claim {
            Some(claim) if worst.min_entropy < claim => failures.push(format!("{place} has an estimate of {found}, which is below the claim of {claim}.")),
            _ if worst.min_entropy < NO_ENTROPY => failures.push(format!("{place} is as good as predictable. Check that it is not constant and does not repeat.")),
            _ => {}
        }
    }
    if let Some((limit, claim)) = capture
        .prediction_limit()
        .zip(claim)
        .filter(|&(limit, claim)| limit < claim && capture.min_entropy > Some(limit))
    {
        failures.push(format!(
            "{} The claim of {claim} is above that.",
            predictable(name, limit)
        ));
    }
    if let Some(block) = capture
        .blocks
        .iter()
        .find(|block| !block.failed_iid_tests.is_empty())
    {
        failures.push(format!(
            "{} is not IID: it fails {}. Its figure here is the non-IID one, so use `--track non-iid`. A block that is IID fails some test about one time in 50.",
            place(block.first_sample),
            block.failed_iid_tests.join(", ")
        ));
    }
    failures
}

fn predictable(name: &str, limit: f64) -> String {
    format!(
        "The samples of `{name}` can be guessed from those before them, as under hum or drift, so they hold at most {} bits each. The standard's estimators miss this.",
        entropy(limit)
    )
}

fn restart_failures(tests: &RestartTests, claim: Option<f64>) -> Option<String> {
    let h_i = entropy(tests.h_i);
    let (h_r, h_c) = tests.estimates().unwrap_or_default();
    let estimates = format!("H_r is {} and H_c is {}", entropy(h_r), entropy(h_c));
    if !tests.is_sane() {
        Some(format!(
            "The restart sanity check fails at H_I = {h_i}: {}.",
            randlab_adapters::peak_in_words(tests.peak, tests.highest_count, tests.cutoff)
        ))
    } else if !tests.failed_iid_tests.is_empty() {
        Some(format!(
            "The restart data is not IID: it fails {}. Use `--track non-iid`.",
            tests.failed_iid_tests.join(", ")
        ))
    } else if !tests.passed {
        Some(format!(
            "The restart validation fails: {estimates}, and each must be at least half of H_I = {h_i}."
        ))
    } else {
        let claim = claim.filter(|&claim| h_r.min(h_c) < claim.min(tests.h_i))?;
        Some(format!(
            "The restart data holds less than the claim of {claim}: {estimates}."
        ))
    }
}

fn headline(assessment: &Assessment) -> String {
    let Some(estimate) = assessment.min_entropy else {
        return "No estimate could be made.".to_owned();
    };
    let mut headline = format!(
        "The min-entropy is {} bits per {}-bit sample",
        entropy(estimate),
        assessment.bit_width
    );
    headline.extend(
        assessment
            .estimator
            .iter()
            .map(|estimator| format!(" (estimator: {estimator})")),
    );
    if let [_, _, ..] = assessment.captures.as_slice()
        && let Some(worst) = assessment
            .captures
            .iter()
            .find(|capture| capture.min_entropy == Some(estimate))
    {
        headline += &format!(", in the worst capture, `{}`", worst.name);
    }
    headline += ".";
    if let (Some(claim), Some(margin)) = (assessment.claim, assessment.margin) {
        let side = if margin < 0.0 { "below" } else { "above" };
        headline += &format!(
            " That is {} {side} the claim of {claim}.",
            entropy(margin).trim_start_matches('-')
        );
    }
    let largest = assessment
        .largest_claim
        .filter(|&largest| largest >= NO_ENTROPY);
    headline
        + &match (assessment.verdict, largest) {
            (Verdict::Fail, Some(largest))
                if assessment.claim.is_some_and(|claim| claim <= largest) =>
            {
                " Another step fails.".to_owned()
            }
            (Verdict::Fail, Some(largest)) => {
                format!(" The largest claim that would hold is {largest}.")
            }
            (Verdict::Fail, None) => " No claim would hold.".to_owned(),
            (Verdict::Inconclusive, _) => " The assessment is incomplete.".to_owned(),
            _ if assessment.claim.is_some() => {
                " Every step that ran supports the claim.".to_owned()
            }
            (_, largest) => largest.map_or(String::new(), |largest| {
                format!(" The largest claim that holds is {largest}.")
            }),
        }
}

/// What a validation needs beyond the steps that ran.
fn steps_not_done(assessment: &Assessment) -> Vec<String> {
    let is_vetted = assessment
        .conditioning
        .as_ref()
        .is_some_and(|found| found.h_prime.is_none());
    let steps = [
        (
            assessment.restart.is_none(),
            "The restart tests, which SP 800-90B requires. They take 1,000 restarts of 1,000 samples, with `--restart`.",
        ),
        (
            assessment.captures.len() == 1,
            "Other conditions, such as the corners of temperature and voltage. Name a capture for each.",
        ),
        (
            assessment.health.is_none(),
            "The health tests, which need a claim or an estimate above zero.",
        ),
        (
            assessment.conditioning.is_none(),
            "The entropy after conditioning, if the source has any. Give `--conditioner N_IN,N_OUT,WIDTH`.",
        ),
        (
            is_vetted,
            "A check of the conditioner, which was taken to be a vetted one. If it is not, give its output with `--conditioned`.",
        ),
        (
            assessment.sweep.is_some() && assessment.sweep_confirmed.is_none(),
            "Confirming the sweep. The bits were chosen on the same samples that gave the figure, which flatters it. Give 2,000,000 samples or a second capture.",
        ),
        (
            true,
            "A model of why the noise has this entropy, and a lab's review of the design. Statistics can refute a claim but cannot prove one, and this is not a certificate.",
        ),
    ];
    steps
        .into_iter()
        .filter(|&(is_missing, _)| is_missing)
        .map(|(_, step)| step.to_owned())
        .collect()
}
