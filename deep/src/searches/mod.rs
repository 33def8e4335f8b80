//! Rules that are learnt on some data and confirmed on fresh data.
//!
//! These tests cost too much to read every byte. At a doubling of the length each searches the
//! latest bytes, and the longer the stream is, the further it reaches.

mod carryless;
mod closeness;
mod collisions;
mod lagged;
mod lattice;
mod massey;
mod meeting;
mod rank;
mod recurrence;
mod reduction;
mod repeats;
mod search;
mod spacings;
#[cfg(test)]
mod tests;

use search::at_doublings;

use super::test::Test;
use crate::word::WordSize;

pub(super) fn tests(sizes: &[WordSize]) -> Vec<Box<dyn Test>> {
    vec![
        at_doublings(recurrence::Recurrences, sizes),
        at_doublings(lagged::LaggedRelations, sizes),
        at_doublings(lattice::Lattices, sizes),
        at_doublings(collisions::Collisions, sizes),
        at_doublings(spacings::Spacings, sizes),
        at_doublings(rank::Ranks, sizes),
    ]
}
