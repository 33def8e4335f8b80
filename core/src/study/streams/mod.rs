//! Streams that should be independent: a generator's seeds, `--streams`, or the library's.
//!
//! A few streams each get a run. Many are read once into a spool, and get one run end to end. Either
//! way, further runs test them mixed together, and carry the evidence of the tests between them.

mod between;
mod interleaved;
mod mixes;
mod related;
mod set;
mod shape;
mod spool;

pub use related::Related;
pub use set::{Mix, Provided, StreamSet};
pub use spool::in_parallel;
