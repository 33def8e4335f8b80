//! Why a suite's status, which is its own rule, differs from its verdict.

use randlab_schema::text::{counted, grouped, on_average};
use randlab_schema::{
    FALSE_ALARM_RATE, Metric, Purpose, Role, Status, SuiteOutcome, SuiteResult, Verdict,
};

use crate::rules::{LEAST_BITS, Roles, can_pass, only_measures};
use crate::wording::distinct;

pub fn notes(outcomes: &[SuiteOutcome], roles: Roles) -> Vec<String> {
    let line =
        |each: &SuiteOutcome| Some(format!("{}: {}.", each.result.suite, note(each, roles)?));
    distinct(outcomes.iter().filter_map(line))
}

fn note(outcome: &SuiteOutcome, roles: Roles) -> Option<String> {
    let (result, role) = (&outcome.result, roles(outcome.result.suite));
    let note = match (result.status, result.verdict) {
        (Status::Skipped | Status::Error, _) | (Status::Failed, Verdict::Fail) => return None,
        (_, Verdict::Fail) => "its own rule does not fail it, but its statistics taken together do",
        _ if let Purpose::NoiseTestIf { flag, .. } = role.purpose
            && only_measures(result, roles) =>
        {
            &format!("its result counts only with `{flag}`")
        }
        _ if let Some(reason) = &outcome.inconclusive_reason => reason,
        _ if result.consumed_bits < LEAST_BITS => "too few bits were tested to show any fault",
        _ if !can_pass(outcome, roles) => "none of its statistics can be relied on at this size",
        (Status::Failed, _) => &flagged_by_chance(result, role),
        // The warning that set the status comes after those about sizes and settings.
        (Status::Warning, _) => {
            (result.warnings.last()).filter(|it| !result.not_tested.contains(it))?
        }
        _ => return None,
    };
    Some(note.to_owned())
}

fn flagged_by_chance(result: &SuiteResult, role: Role) -> String {
    let judged = || (result.metrics.iter()).filter(|metric| metric.passed.is_some());
    let flagged = judged().filter(|metric| metric.has_failed()).count();
    let rate = |metric: &Metric| {
        let stated = metric.details.get(FALSE_ALARM_RATE);
        (stated.and_then(|rate| rate.as_f64())).unwrap_or(role.row_false_alarm_rate)
    };
    let by_chance: f64 = judged().map(rate).sum();
    // The rates assume exact p-values, and a count far above its mean needs its reason.
    let caveat = match flagged as f64 {
        count if role.approximate_p_values && count > 10.0 * by_chance => {
            ", and more where the standard's p-values are only approximate"
        }
        count if count > 1.0 + by_chance + 3.0 * by_chance.sqrt() => {
            ", but at times many more, since rows that read the same bits are flagged together"
        }
        _ => "",
    };
    let expected = on_average(by_chance);
    format!(
        "its own rule flagged {} of {}; chance alone flags {expected}{caveat}",
        grouped(flagged as u64),
        counted(judged().count() as u64, "row")
    )
}
