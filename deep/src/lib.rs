//! `deep`: a battery that reads a stream of any length once, in flat memory.
//!
//! [`Deep`] cuts the stream into blocks, whose bounds depend on their offset alone. `scans` read
//! every byte for a local fault, `counts` are sums that gain power for as long as the stream lasts,
//! and `searches` examine one sample at a time. `schedule` lists them all. At each doubling of the
//! length, and at the end, each test gives a p-value that is exact or an upper bound, however small.

mod battery;
mod block;
mod cause;
mod counts;
mod engine;
pub mod finding;
mod ledger;
mod options;
mod part;
mod pictures;
pub mod predictors;
mod rounds;
mod runner;
mod scales;
mod scans;
mod schedule;
mod searches;
mod spots;
mod state;
pub mod stats;
pub mod streams;
pub mod tails;
mod tally;
mod test;
#[cfg(test)]
mod tests;
mod trail;
mod values;
pub mod word;

pub use battery::Battery;
pub use cause::describe;
pub use engine::Deep;
pub use ledger::End;
pub use options::{Effort, Options};
pub use state::Unusable;
pub use test::Note;
