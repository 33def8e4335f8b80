//! The four prediction estimates (6.3.7 to 6.3.10).
//!
//! Guesses are handled 64 positions at a time: position `i` is bit `i % 64` of block `i / 64`.

mod bit_models;
mod lag;
mod lz78y;
mod mcw;
mod mmc;
#[cfg(test)]
mod plain;
mod scoreboard;
mod successors;
mod tally;

pub use lag::lag;
pub use lz78y::lz78y;
pub use mcw::multi_mcw;
pub use mmc::multi_mmc;

use std::ops::Range;

use super::CHECK_INTERVAL;
use crate::{Control, Stopped};

const BLOCK: usize = u64::BITS as usize;

/// The guesses for one block. A position in neither set had no guess, and does not end a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Guesses {
    right: u64,
    wrong: u64,
}

impl Guesses {
    /// Every position that was not guessed right counts as wrong.
    fn all_made(right: u64) -> Self {
        let wrong = !right;
        Self { right, wrong }
    }
}

/// Calls `visit` with the number of each block and its positions within `positions`.
#[inline(always)]
fn for_each_block(
    positions: Range<usize>,
    control: &dyn Control,
    mut visit: impl FnMut(usize, Range<usize>),
) -> Result<(), Stopped> {
    for block in positions.start / BLOCK..positions.end.div_ceil(BLOCK) {
        let start = block * BLOCK;
        if start.is_multiple_of(CHECK_INTERVAL) {
            control.check()?;
        }
        let end = positions.end.min(start + BLOCK);
        visit(block, positions.start.max(start)..end);
    }
    Ok(())
}

/// The bit of `position` in its block, if `set`.
#[inline]
fn flag(position: usize, set: bool) -> u64 {
    u64::from(set) << (position % BLOCK)
}
