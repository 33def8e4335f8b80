//! Turns the evidence of a run into one verdict with a known false-alarm rate.
//!
//! [`judge`] takes each suite's [`SuiteOutcome`](randlab_schema::SuiteOutcome) and a [`Context`],
//! and gives the verdict and the [`Judgement`](randlab_schema::Judgement) that explains it.
//! [`judge_study`] does the same for many runs. No suite is known by name: all that matters about
//! one is in its [`Role`](randlab_schema::Role).
//!
//! The false-alarm rate is split over the suites that gave evidence, and each share evenly over
//! that suite's statistics. This is Bonferroni's bound, which holds although the suites read the
//! same bytes. `docs/verdict.md` has the method and its calibration.

mod evidence;
mod judge;
mod notes;
mod rules;
mod study;
#[cfg(test)]
mod tests;
mod wording;

pub use evidence::{fails_alone, is_unusual};
pub use judge::{Context, SearchOutcome, coverage, judge, run_status};
pub use rules::LEAST_BITS;
pub use study::judge_study;
