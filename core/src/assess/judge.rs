//! From the steps of an assessment to its verdict, by the standard's own rules.

use randlab_schema::Verdict;
use randlab_schema::assessment::{
    Assessment, Block, Capture, Fact, Finding, Findings, NO_ENTROPY, Prediction, Predictor,
    RestartTests,
};

use super::samples::BLOCK;

/// Completes what the steps have `found`, and gives the verdict.
pub fn judge(assessment: &mut Assessment, mut found: Findings) {
    let (claim, captures) = (assessment.claim, &assessment.captures);
    // A short capture's estimate is low for want of samples, so it refutes nothing.
    let is_whole = |capture: &&Capture| capture.samples >= BLOCK;
    for capture in captures.iter().filter(is_whole) {
        judge_capture(capture, claim, &mut found);
    }
    // A predictor's hits refute a claim however short the capture is.
    for capture in captures {
        judge_predictions(assessment, capture, &mut found);
    }
    let restart = assessment.restart.as_ref();
    let health = assessment.health.as_ref().and_then(|it| it.run.as_ref());
    let failures = [
        restart.and_then(|tests| restart_failure(tests, claim)),
        health.and_then(|run| (run.verdict == Verdict::Fail).then_some(Fact::HealthAlarms)),
    ];
    found
        .failures
        .extend(failures.into_iter().flatten().map(Finding::from));
    let holds_none = assessment.largest_claim.is_some_and(|it| it < NO_ENTROPY);
    if found.failures.is_empty() && holds_none && captures.iter().all(|it| is_whole(&it)) {
        found.failures.push(Fact::NoEntropy.into());
    }

    let conditioning = assessment.conditioning.as_ref();
    let is_vetted = conditioning.is_some_and(|it| it.h_prime.is_none());
    let is_unconfirmed = assessment.sweep.is_some() && assessment.sweep_confirmed.is_none();
    let missing = [
        restart.is_none().then_some(Fact::NoRestarts),
        (captures.len() == 1).then_some(Fact::OneCondition),
        health.is_none().then_some(Fact::NoHealthTests),
        conditioning.is_none().then_some(Fact::NoConditioner),
        is_vetted.then_some(Fact::ConditionerUnchecked),
        is_unconfirmed.then_some(Fact::SweepUnconfirmed),
        Some(Fact::NoModel),
    ];
    found
        .not_done
        .splice(..0, missing.into_iter().flatten().map(Finding::from));
    assessment.verdict = match (found.failures.is_empty(), found.gaps.is_empty()) {
        (false, _) => Verdict::Fail,
        (true, false) => Verdict::Inconclusive,
        (true, true) => Verdict::Pass,
    };
    assessment.findings = found;
}

fn judge_capture(capture: &Capture, claim: Option<f64>, found: &mut Findings) {
    let Capture { name, blocks, .. } = capture;
    let at =
        |fact: Fact, block: &Block| fact.at(name, (blocks.len() > 1).then_some(block.first_sample));
    if let Some(worst) = capture.worst_block() {
        let min_entropy = worst.min_entropy;
        if Some(min_entropy) < claim {
            found
                .failures
                .push(at(Fact::BelowClaim { min_entropy }, worst));
        } else if min_entropy < NO_ENTROPY {
            found.failures.push(at(Fact::NoEntropy, worst));
        }
    }
    if let Some(block) = blocks.iter().find(|it| !it.failed_iid_tests.is_empty()) {
        let tests = block.failed_iid_tests.clone();
        found.failures.push(at(Fact::NotIid { tests }, block));
    }
}

fn judge_predictions(assessment: &Assessment, capture: &Capture, found: &mut Findings) {
    // A rule names a cause. The plain predictors mostly say the same as one another.
    let is_plain =
        |it: &&Prediction| matches!(it.name, Predictor::RecentValues | Predictor::Linear);
    let plain = Prediction::lowest(assessment.predictions_of(capture).filter(is_plain));
    let rules = assessment
        .predictions_of(capture)
        .filter(|it| !is_plain(it));
    for by in plain.into_iter().chain(rules) {
        let finding = Fact::Predicted { by: by.clone() }.of(&capture.name);
        if by.min_entropy < assessment.claim.unwrap_or(NO_ENTROPY) {
            found.failures.push(finding);
        } else if Some(by) == assessment.cap(capture) {
            found.warnings.push(finding);
        }
    }
}

fn restart_failure(restart: &RestartTests, claim: Option<f64>) -> Option<Fact> {
    let (h_r, h_c) = restart.estimates().unwrap_or_default();
    let tests = restart.failed_iid_tests.clone();
    match claim {
        _ if !restart.is_sane() => Some(Fact::RestartSanity),
        _ if !tests.is_empty() => Some(Fact::RestartsNotIid { tests }),
        _ if !restart.passed => Some(Fact::RestartValidation),
        Some(claim) if h_r.min(h_c) < claim.min(restart.h_i) => Some(Fact::RestartsBelowClaim),
        _ => None,
    }
}
