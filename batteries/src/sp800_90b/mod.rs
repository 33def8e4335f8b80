//! NIST SP 800-90B: min-entropy estimates, the IID, restart and health tests, and conditioning.
//!
//! Sections cited are the standard's. Where it leaves a choice open, such as how a tie is broken,
//! the choice is that of NIST's tool, so that the two give the same figures.

mod binary;
mod bound;
mod conditioning;
mod estimates;
mod health;
mod iid;
mod predictors;
mod repeats;
mod restart;
mod samples;
mod scatter;
mod sorting;
#[cfg(test)]
mod strategies;
mod suffixes;

pub use conditioning::conditioning;
pub use estimates::non_iid;
pub use health::{HealthTests, Replays, cutoffs as health_cutoffs};
pub use iid::{SHUFFLE_BUDGETS, Shuffling, iid};
pub(crate) use predictors::{lz78y, multi_mmc};
pub use restart::{restart, restart_peak, sanity_cutoff, sanity_tail};
pub use samples::{MAX_SAMPLES, MAX_WIDTH, MIN_SAMPLES, Samples};

use crate::Stopped;

/// Symbols that a loop handles between two checks of its [`crate::Control`].
const CHECK_INTERVAL: usize = 1 << 16;

/// Why an assessment has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Stopped(#[from] Stopped),
    #[error("SP 800-90B takes samples of 1 to {MAX_WIDTH} bits, not {0}")]
    Width(u8),
    #[error("SP 800-90B takes {MIN_SAMPLES} to {MAX_SAMPLES} samples, not {0}")]
    Count(usize),
    #[error("{needed} samples are needed, and there are {found}")]
    Length { needed: usize, found: usize },
    /// A library gave up, as for want of memory.
    #[error("{task} failed: {reason}")]
    Library { task: &'static str, reason: String },
}

impl Error {
    fn library(task: &'static str, reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self::Library { task, reason }
    }
}
