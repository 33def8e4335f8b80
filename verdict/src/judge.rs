//! The verdict on one run.

use randlab_schema::{
    Coverage, Evidence, FAIL_LEVEL, Judgement, Log10P, Reason, SourceEnd, Status, SuiteAlone,
    SuiteOutcome, SuiteResult, Verdict,
};

use crate::evidence::{adjusted, one_per_suite, reasons, strongest_of_each};
use crate::notes::notes;
use crate::rules::{Roles, SUSPECT_LEVEL, can_pass, decide, tests_uniformity};
use crate::wording::{JudgedRun, distinct};

/// With less than one standard stream of SP 800-22, a pass is a weak one.
const FAIR_BITS: u64 = 1_000_000;

/// What the verdict takes into account besides the suites' outcomes.
#[derive(Clone, Debug)]
pub struct Context<'a> {
    pub roles: Roles,
    /// Faults of the input, such as a generator that died.
    pub input_errors: &'a [String],
    pub input_end: SourceEnd,
    pub search: SearchOutcome,
}

/// What a search of the data itself gave, outside any suite.
#[derive(Clone, Debug, Default)]
pub struct SearchOutcome {
    /// Weighed as that of a suite with a fixed share of 1, but only if a suite tested uniformity:
    /// raw noise has faults and may still hold entropy.
    pub evidence: Vec<Evidence>,
    /// Weighed in the same way, but always: not even raw noise may be shared between streams.
    pub between_streams: Vec<Evidence>,
    pub findings: Vec<String>,
    /// Why the search could not be made.
    pub not_tested: Option<String>,
}

/// Judges a run, and sets the verdict of each of its results.
pub fn judge(outcomes: &mut [SuiteOutcome], context: &Context<'_>) -> (Verdict, Judgement) {
    let (roles, search) = (context.roles, &context.search);
    let suites = one_per_suite(outcomes);
    let mut reasons = reasons(&suites, roles);
    let statistics_weighed = reasons.len() as u64;
    let suites_alone = (suites.iter().filter_map(|suite| judge_alone(suite, roles))).collect();
    let findings = suites.iter().flat_map(|suite| &suite.findings);
    let mut findings = distinct(search.findings.iter().chain(findings).cloned());
    let search_p = adjusted(&search.evidence, 1.0)
        .min_by(Log10P::total_cmp)
        .filter(|_| uniformity_tests(outcomes, roles).next().is_some());

    let p_of = |reason: &Reason| reason.adjusted_log10_p;
    for outcome in outcomes.iter_mut() {
        let own = (reasons.iter()).find(|reason| reason.suite == outcome.result.suite);
        outcome.result.verdict = decide(own.map(p_of), can_pass(outcome, roles));
    }
    let least_p = (reasons
        .iter()
        .map(p_of)
        .chain(search_p)
        .chain(adjusted(&search.between_streams, 1.0)))
    .min_by(Log10P::total_cmp);
    let coverage = coverage(outcomes, context);
    let verdict = decide(least_p, coverage != Coverage::Incomplete);

    let level = match verdict {
        Verdict::Fail => FAIL_LEVEL,
        _ => SUSPECT_LEVEL,
    };
    reasons.retain(|reason| p_of(reason).p_value() <= level);
    if matches!(verdict, Verdict::Pass | Verdict::Inconclusive) {
        findings.clear();
    }
    let run = JudgedRun {
        verdict,
        coverage,
        outcomes,
        roles,
        input_errors: context.input_errors,
        input_end: &context.input_end,
        reasons: &reasons,
        least_p,
        statistics_weighed,
    };
    let mut not_tested = run.not_tested();
    not_tested.extend(search.not_tested.clone());
    let judgement = Judgement {
        headline: run.headline() + &run.left_out(),
        adjusted_log10_p: least_p,
        statistics_weighed,
        coverage,
        next_step: run.next_step(!findings.is_empty()),
        findings,
        notes: notes(outcomes, roles),
        not_tested,
        reasons: strongest_of_each(&reasons),
        suites_alone,
    };
    (verdict, judgement)
}

/// How much it would say if these outcomes showed no fault.
pub fn coverage(outcomes: &[SuiteOutcome], context: &Context<'_>) -> Coverage {
    let has_gap = |each: &SuiteOutcome| each.result.is_gap() || each.inconclusive_reason.is_some();
    let complete = context.input_errors.is_empty()
        && !outcomes.iter().any(has_gap)
        && outcomes.iter().any(|each| can_pass(each, context.roles));
    let tested_bits = uniformity_tests(outcomes, context.roles).map(|result| result.consumed_bits);
    match tested_bits.max() {
        _ if !complete => Coverage::Incomplete,
        None => Coverage::EntropyOnly,
        Some(..FAIR_BITS) => Coverage::Slight,
        Some(_) => Coverage::Fair,
    }
}

/// The status of a run, from its suites' own rules.
pub fn run_status(results: &[SuiteResult]) -> Status {
    let any = |status| results.iter().any(|result| result.status == status);
    if any(Status::Failed) {
        Status::Failed
    } else if any(Status::Error) {
        Status::Error
    } else if results.iter().any(SuiteResult::is_gap) || !results.iter().any(SuiteResult::has_run) {
        Status::Skipped
    } else if any(Status::Warning) {
        Status::Warning
    } else {
        Status::Passed
    }
}

fn uniformity_tests(outcomes: &[SuiteOutcome], roles: Roles) -> impl Iterator<Item = &SuiteResult> {
    let results = outcomes.iter().map(|outcome| &outcome.result);
    results.filter(move |result| result.has_run() && tests_uniformity(result, roles))
}

/// What a run of this suite alone would have found.
fn judge_alone(outcome: &SuiteOutcome, roles: Roles) -> Option<SuiteAlone> {
    let strongest = reasons(&[outcome], roles).into_iter().next()?;
    Some(SuiteAlone {
        suite: strongest.suite,
        verdict: decide(Some(strongest.adjusted_log10_p), can_pass(outcome, roles)),
        statistic: strongest.evidence.statistic,
        adjusted_log10_p: strongest.adjusted_log10_p,
    })
}
