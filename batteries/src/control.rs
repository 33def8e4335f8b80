//! The handle through which a long computation reports progress and learns to stop.

use std::time::Duration;

/// The computation was told to stop before it had a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before the end")]
pub struct Stopped;

/// Watches a computation. Engines call it several times a second, from any thread.
pub trait Control: Sync {
    /// Fails once the computation should be given up.
    fn check(&self) -> Result<(), Stopped>;

    /// Reports the share of the work that is done, from 0 to 1.
    fn progress(&self, share: f64);

    /// Reports, now and then, how long tests will go on whose end depends on the data, and
    /// whether others come after them.
    fn time_left(&self, _likely: Duration, _most: Duration, _others_follow: bool) {}
}

/// Lets a computation run to its end unobserved.
#[derive(Clone, Copy, Debug)]
pub struct Unattended;

impl Control for Unattended {
    fn check(&self) -> Result<(), Stopped> {
        Ok(())
    }

    fn progress(&self, _share: f64) {}
}
