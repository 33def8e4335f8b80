//! From the evidence of every suite to one verdict. The method is in `docs/verdict.md`.
//!
//! The error rate is split evenly over the suites that gave evidence, and each share evenly over
//! that suite's statistics. This is Bonferroni's bound, which holds although suites share bytes.

mod faults;
mod study;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::BTreeMap;

pub use faults::{search, weigh_faults};
use randlab_adapters::SuiteOutcome;
use randlab_schema::{
    Coverage, Judgement, Log10P, Reason, Status, SuiteAlone, SuiteId, SuiteResult, Verdict,
};
pub use study::judge_study;

/// The adjusted p-values that give `fail` and `suspect`. They lie well inside the promised 0.1% and
/// 5%, because no statistic's far tail is known exactly.
const FAIL_LEVEL: f64 = 1e-4;
const SUSPECT_LEVEL: f64 = 0.02;

/// With fewer bits than this, finding no fault says nothing.
const LEAST_BITS: u64 = 128;

/// Under one stream of SP 800-22, a pass is a weak one.
const FAIR_BITS: u64 = 1_000_000;

/// Reasons past this many are left to the metrics.
const REASONS_SHOWN: usize = 8;

/// Judges a run, and sets the verdict of each of its results.
///
/// `input_errors` are faults of the input, such as a generator that died.
pub fn judge(outcomes: &mut [SuiteOutcome], input_errors: &[String]) -> (Verdict, Judgement) {
    let witnesses = witnesses(outcomes);
    let mut reasons = weigh(&witnesses);
    let suites_alone = witnesses.into_iter().filter_map(judge_alone).collect();
    for outcome in outcomes.iter_mut() {
        let suite = outcome.result.suite;
        let strongest = reasons.iter().find(|reason| reason.suite == suite);
        let strongest = strongest.map(|reason| reason.adjusted_log10_p);
        outcome.result.verdict = decide(strongest, is_telling(outcome));
    }

    let results: Vec<_> = outcomes.iter().map(|outcome| &outcome.result).collect();
    let doubt = outcomes.iter().find_map(|outcome| {
        Some(format!(
            "in {}, {}",
            outcome.result.suite,
            outcome.inconclusive_reason.as_ref()?
        ))
    });
    let whole = input_errors.is_empty()
        && doubt.is_none()
        && !results.iter().any(|result| result.is_gap())
        && outcomes.iter().any(is_telling);
    let strongest = reasons.first().map(|reason| reason.adjusted_log10_p);
    let verdict = decide(strongest, whole);
    let mut tests = (results.iter()).filter(|result| has_run(result) && tests_uniformity(result));
    let coverage = if !whole {
        Coverage::Incomplete
    } else if tests.clone().next().is_none() {
        Coverage::EntropyOnly
    } else if tests.all(|result| result.consumed_bits < FAIR_BITS) {
        Coverage::Slight
    } else {
        Coverage::Fair
    };

    let statistics_weighed = reasons.len() as u64;
    let level = match verdict {
        Verdict::Fail => FAIL_LEVEL,
        _ => SUSPECT_LEVEL,
    };
    reasons.retain(|reason| reason.adjusted_log10_p.p_value() <= level);
    let run = wording::Run {
        verdict,
        coverage,
        results: &results,
        input_errors,
        doubt,
        reasons: &reasons,
        statistics_weighed,
    };
    let judgement = Judgement {
        headline: run.headline(),
        adjusted_log10_p: strongest,
        statistics_weighed,
        coverage,
        findings: Vec::new(),
        notes: wording::notes(outcomes),
        not_tested: run.not_tested(),
        next_step: run.next_step(),
        reasons: most_telling(&reasons),
        suites_alone,
    };
    (verdict, judgement)
}

/// The status of a run, from its suites' own rules.
pub fn run_status(results: &[SuiteResult]) -> Status {
    let any = |status| results.iter().any(|result| result.status == status);
    if any(Status::Failed) {
        Status::Failed
    } else if any(Status::Error) {
        Status::Error
    } else if results.iter().any(SuiteResult::is_gap) || !results.iter().any(has_run) {
        Status::Skipped
    } else if any(Status::Warning) {
        Status::Warning
    } else {
        Status::Passed
    }
}

/// One outcome for each suite that gave evidence. Two engines give a suite's statistics twice, so
/// the more complete of them stands for both.
fn witnesses(outcomes: &[SuiteOutcome]) -> Vec<&SuiteOutcome> {
    let standing = |outcome: &SuiteOutcome| (has_run(&outcome.result), outcome.evidence.len());
    let mut witnesses = BTreeMap::<SuiteId, &SuiteOutcome>::new();
    for outcome in outcomes.iter().filter(|each| !each.evidence.is_empty()) {
        let witness = witnesses.entry(outcome.result.suite).or_insert(outcome);
        if standing(outcome) > standing(witness) {
            *witness = outcome;
        }
    }
    witnesses.into_values().collect()
}

/// Every statistic with its adjusted p-value, strongest first.
fn weigh(witnesses: &[&SuiteOutcome]) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for witness in witnesses {
        let shares = (witnesses.len() * witness.evidence.len()) as f64;
        reasons.extend(witness.evidence.iter().map(|evidence| Reason {
            suite: witness.result.suite,
            evidence: evidence.clone(),
            adjusted_log10_p: evidence.log10_p.times(shares),
        }));
    }
    let strength = |reason: &Reason| reason.adjusted_log10_p.log10();
    reasons.sort_by(|a, b| strength(a).total_cmp(&strength(b)));
    reasons
}

fn judge_alone(witness: &SuiteOutcome) -> Option<SuiteAlone> {
    let strongest = weigh(&[witness]).into_iter().next()?;
    Some(SuiteAlone {
        suite: strongest.suite,
        verdict: decide(Some(strongest.adjusted_log10_p), is_telling(witness)),
        statistic: strongest.evidence.statistic,
        adjusted_log10_p: strongest.adjusted_log10_p,
    })
}

/// The strongest reasons, chosen in rounds so that one suite cannot crowd out the others.
fn most_telling(reasons: &[Reason]) -> Vec<Reason> {
    let mut taken = BTreeMap::<SuiteId, usize>::new();
    let mut round_of = |reason: &Reason| {
        *taken
            .entry(reason.suite)
            .and_modify(|n| *n += 1)
            .or_default()
    };
    let mut chosen: Vec<_> = (reasons.iter().enumerate())
        .map(|(rank, reason)| (round_of(reason), rank))
        .collect();
    chosen.sort_unstable();
    chosen.truncate(REASONS_SHOWN);
    chosen.sort_unstable_by_key(|&(_, rank)| rank);
    (chosen.iter().map(|&(_, rank)| reasons[rank].clone())).collect()
}

/// The verdict for the smallest adjusted p-value. Only what is `whole` can pass or be suspect.
fn decide(strongest: Option<Log10P>, whole: bool) -> Verdict {
    match strongest.map_or(1.0, Log10P::p_value) {
        ..=FAIL_LEVEL => Verdict::Fail,
        _ if !whole => Verdict::Inconclusive,
        ..=SUSPECT_LEVEL => Verdict::Suspect,
        _ => Verdict::Pass,
    }
}

fn has_run(result: &SuiteResult) -> bool {
    !matches!(result.status, Status::Skipped | Status::Error)
}

/// Whether it means something that this suite found no fault.
fn is_telling(outcome: &SuiteOutcome) -> bool {
    let result = &outcome.result;
    let has_answer = match only_measures(result) {
        true => result.status != Status::Failed,
        false => !outcome.evidence.is_empty(),
    };
    has_run(result)
        && result.consumed_bits >= LEAST_BITS
        && has_answer
        && outcome.inconclusive_reason.is_none()
}

/// SP 800-90B is for raw noise, so it takes any bias as given.
fn tests_uniformity(result: &SuiteResult) -> bool {
    use SuiteId::{EntropyIid, EntropyNonIid, EntropyRestart};
    !matches!(result.suite, EntropyIid | EntropyNonIid | EntropyRestart)
}

/// Whether a result is a figure rather than a test.
fn only_measures(result: &SuiteResult) -> bool {
    match result.suite {
        SuiteId::EntropyNonIid => true,
        SuiteId::EntropyRestart => result.settings.get("restart_data") != Some(&true.into()),
        _ => false,
    }
}
