//! The restart tests, and the largest claim that they allow.

use randlab_adapters::{Assessor, Engine};
use randlab_batteries::sp800_90b::{Samples, sanity_cutoff};
use randlab_schema::assessment::RestartTests;
use randlab_schema::stats::entropy::Track;

/// The largest claim, up to the raw data's `estimate`, that the sanity check and the row and column
/// estimates allow.
pub fn largest_claim(
    tests: &RestartTests,
    estimate: f64,
    rows: &Samples,
    mut assessor: Assessor<'_>,
) -> Result<f64, String> {
    let is_sane = |claim: f64| sanity_cutoff(claim) >= tests.highest_count;
    // The cutoff falls as the claim rises, so bisection finds the last claim that passes.
    let (mut sane, mut failing) = (if is_sane(estimate) { estimate } else { 0.0 }, estimate);
    while failing - sane > 1e-6 {
        match f64::midpoint(sane, failing) {
            claim if is_sane(claim) => sane = claim,
            claim => failing = claim,
        }
    }
    assessor.engines = &[Engine::Builtin];
    let least = |tests: &RestartTests| tests.estimates().map(|(h_r, h_c)| h_r.min(h_c));
    let least = match least(tests) {
        None if sane > 0.0 => least(&assessor.restart(rows, Track::NonIid, sane)?.0),
        least => least,
    };
    Ok(least.map_or(0.0, |least| least.min(sane)))
}
