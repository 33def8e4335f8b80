//! Adjusting p-values for the number of statistics that were looked at.

use std::collections::BTreeMap;

use randlab_schema::{Evidence, FAIL_LEVEL, Log10P, Reason, Share, SuiteId, SuiteOutcome};

use crate::rules::{Roles, SUSPECT_LEVEL};

/// Reasons past this many are left to the metrics, so that the table stays short.
pub const REASONS_SHOWN: usize = 8;

/// One outcome for each suite that gave evidence. Two engines give a suite's statistics twice, so
/// the more complete of them stands for both.
pub fn one_per_suite(outcomes: &[SuiteOutcome]) -> Vec<&SuiteOutcome> {
    let completeness = |outcome: &SuiteOutcome| (outcome.result.has_run(), outcome.evidence.len());
    let mut chosen = BTreeMap::<SuiteId, &SuiteOutcome>::new();
    for outcome in outcomes.iter().filter(|each| !each.evidence.is_empty()) {
        let best = chosen.entry(outcome.result.suite).or_insert(outcome);
        if completeness(outcome) > completeness(best) {
            *best = outcome;
        }
    }
    chosen.into_values().collect()
}

/// The adjusted p-value of each statistic, where together they have `share` of the error rate.
pub fn adjusted(evidence: &[Evidence], share: f64) -> impl Iterator<Item = Log10P> {
    (evidence.iter()).map(move |each| each.log10_p.times(evidence.len() as f64 / share))
}

/// Every statistic of `suites` with its adjusted p-value, least first.
pub fn reasons(suites: &[&SuiteOutcome], roles: Roles) -> Vec<Reason> {
    let share_of = |outcome: &SuiteOutcome| roles(outcome.result.suite).share;
    let equals = suites.iter().filter(|each| share_of(each) == Share::Equal);
    let equal_share = (equals.count() as f64).recip();
    let mut reasons = Vec::new();
    for outcome in suites {
        let share = match share_of(outcome) {
            Share::Equal => equal_share,
            Share::Fixed(share) => share,
        };
        let pairs = (outcome.evidence.iter()).zip(adjusted(&outcome.evidence, share));
        reasons.extend(pairs.map(|(evidence, adjusted_log10_p)| Reason {
            suite: outcome.result.suite,
            evidence: evidence.clone(),
            adjusted_log10_p,
        }));
    }
    reasons.sort_by(|a, b| a.adjusted_log10_p.total_cmp(&b.adjusted_log10_p));
    reasons
}

/// Whether any statistic is far enough out that the data is worth searching for a cause.
pub fn is_unusual(outcomes: &[SuiteOutcome], roles: Roles) -> bool {
    least_p(outcomes, roles) <= SUSPECT_LEVEL
}

/// Whether a run that had only these outcomes would fail.
pub fn fails_alone(outcomes: &[SuiteOutcome], roles: Roles) -> bool {
    least_p(outcomes, roles) <= FAIL_LEVEL
}

fn least_p(outcomes: &[SuiteOutcome], roles: Roles) -> f64 {
    let reasons = reasons(&one_per_suite(outcomes), roles);
    (reasons.first()).map_or(1.0, |reason| reason.adjusted_log10_p.p_value())
}

/// The reasons to show: each suite's strongest, then each suite's second, and so on, so that one
/// suite cannot crowd out the others. They keep their order.
pub fn strongest_of_each(reasons: &[Reason]) -> Vec<Reason> {
    let mut seen = BTreeMap::<SuiteId, usize>::new();
    let mut rank_in_suite = |suite| *seen.entry(suite).and_modify(|n| *n += 1).or_default();
    let mut chosen: Vec<_> = (reasons.iter().enumerate())
        .map(|(index, reason)| (rank_in_suite(reason.suite), index))
        .collect();
    chosen.sort_unstable();
    chosen.truncate(REASONS_SHOWN);
    chosen.sort_unstable_by_key(|&(_, index)| index);
    (chosen.iter().map(|&(_, index)| reasons[index].clone())).collect()
}
