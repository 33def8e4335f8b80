//! Exact tests on the values that the words were made from: integers of a range, fractions, values
//! of a law, draws and tokens. Each gets the values back from the words, and words its finding in
//! their terms.

pub mod copies;
pub mod counts;
pub mod fit;
pub mod lags;
pub mod orders;
pub mod places;
pub mod remainders;
pub mod repeats;
pub mod resolution;
pub mod rows;
pub mod runs;
pub mod scaling;
mod share;
mod statistics;
pub mod tails;
#[cfg(test)]
mod tests;
pub mod tuples;
mod view;

pub use view::Values;

use crate::block::{KIB, MIB, Thinning};
use crate::finding::Kind;
use crate::part::{Part, part};
use crate::test::Test;

/// For the tests that cost more than a few nanoseconds a value.
const THINNING: Thinning = Thinning::new(8 * MIB, 16, 64 * KIB);

/// The parts of a test that has one, if it applies to this kind of values.
pub fn one(test: Option<impl Test>) -> Vec<Box<dyn Part>> {
    Vec::from_iter(test.map(part))
}

/// A finding that other faults of the values bring with them yields to theirs, unless it stands out.
fn kind(stands_out: bool) -> Kind {
    if stands_out { Kind::Value } else { Kind::Local }
}

fn add(totals: &mut [u64], counts: &[u64]) {
    (totals.iter_mut().zip(counts)).for_each(|(total, count)| *total += count);
}

fn add_all(totals: &mut [u64], summaries: &[Vec<u64>]) {
    summaries.iter().for_each(|counts| add(totals, counts));
}
