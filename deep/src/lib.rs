//! `deep`: a battery that reads a stream of any length once, in flat memory.
//!
//! [`Deep`] cuts the stream into blocks, whose bounds depend on their offset alone, and feeds them
//! to every test. At each doubling of the length, and at the end, it asks each test for a p-value.
//! Every p-value is exact or an upper bound, however small.

mod block;
mod cause;
mod counts;
mod engine;
pub mod finding;
mod scales;
mod scans;
mod searches;
pub mod stats;
pub mod tails;
mod tally;
mod test;
#[cfg(test)]
mod tests;
pub mod word;

pub use cause::describe;
pub use engine::{Deep, Options};
