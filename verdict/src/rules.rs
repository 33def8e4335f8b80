//! The levels of the verdict, and what a result needs in order to pass.

use randlab_schema::{
    FAIL_LEVEL, Log10P, Purpose, Role, Status, SuiteId, SuiteOutcome, SuiteResult, Verdict,
};

/// The adjusted p-value that gives `suspect`. Like [`FAIL_LEVEL`], it lies well inside the promised
/// rate, which is 5%.
pub const SUSPECT_LEVEL: f64 = 0.02;

/// With fewer bits than this, finding no fault says nothing. At this size the calibration's two
/// grossest sources, zeros and 4-bit noise, already fail in every run.
pub const LEAST_BITS: u64 = 128;

/// Looks up a suite's part in the verdict.
pub type Roles = fn(SuiteId) -> Role;

/// The verdict for the least adjusted p-value. What is not `complete` can only fail.
pub fn decide(least_p: Option<Log10P>, complete: bool) -> Verdict {
    match least_p.map_or(1.0, Log10P::p_value) {
        ..=FAIL_LEVEL => Verdict::Fail,
        _ if !complete => Verdict::Inconclusive,
        ..=SUSPECT_LEVEL => Verdict::Suspect,
        _ => Verdict::Pass,
    }
}

/// Whether it means something that this suite found no fault.
pub fn can_pass(outcome: &SuiteOutcome, roles: Roles) -> bool {
    let result = &outcome.result;
    let has_answer = match only_measures(result, roles) {
        true => result.status != Status::Failed,
        false => !outcome.evidence.is_empty(),
    };
    result.has_run()
        && result.consumed_bits >= LEAST_BITS
        && has_answer
        && outcome.inconclusive_reason.is_none()
}

pub fn tests_uniformity(result: &SuiteResult, roles: Roles) -> bool {
    roles(result.suite).purpose == Purpose::Uniformity
}

/// Whether a result is a figure rather than a test.
pub fn only_measures(result: &SuiteResult, roles: Roles) -> bool {
    match roles(result.suite).purpose {
        Purpose::Measurement => true,
        Purpose::NoiseTestIf { setting, .. } => result.settings.get(setting) != Some(&true.into()),
        Purpose::Uniformity | Purpose::NoiseTest => false,
    }
}
