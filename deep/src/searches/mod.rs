//! Tests of one sample at a time. Most learn a rule on some bytes and confirm it on fresh ones.
//!
//! They cost too much to read every byte. The longer the stream is, the further they reach.

mod buckets;
pub mod carry;
pub mod carryless;
pub mod closeness;
pub mod collisions;
pub mod frames;
pub mod lagged;
pub mod lattice;
pub mod massey;
pub mod matched;
pub mod meeting;
mod phases;
pub mod rank;
pub mod recurrence;
pub mod reduction;
mod repeats;
pub mod shuffles;
pub mod spacings;
#[cfg(test)]
mod tests;

/// From this level, 32 GiB, every search goes as far as it can, which takes some seconds.
const FULL_REACH: u32 = 35;

/// Long samples are turned into words this many bytes at a time, which stay in the cache.
const PIECE: usize = 4_096;
