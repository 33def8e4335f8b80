//! NIST SP 800-90B: the non-IID track, the IID track and the restart tests.

mod definitions;
mod estimates;
mod iid;
mod iid_tests;
mod native;
mod non_iid;
mod restart;
mod sampling;

pub use definitions::MIN_ENTROPY;
use randlab_batteries::{Control, Stopped};
use randlab_schema::stats::entropy::Assessed;

pub(crate) static IID: iid::IidSuite = iid::IidSuite;
pub(crate) static NON_IID: non_iid::NonIidSuite = non_iid::NonIidSuite;
pub(crate) static RESTART: restart::RestartSuite = restart::RestartSuite;

/// What an engine found.
pub(crate) struct Measured<T> {
    found: Assessed<T>,
    /// Whether the engine finished. If not, a lower estimate may be among the missing.
    whole: bool,
}

impl<T> From<Assessed<T>> for Measured<T> {
    fn from(found: Assessed<T>) -> Self {
        Self { found, whole: true }
    }
}

impl<T> Measured<T> {
    fn varied(&self) -> Option<&T> {
        match &self.found {
            Assessed::Constant => None,
            Assessed::Varied(found) => Some(found),
        }
    }
}

/// Reports the progress of one of several equal steps as a share of them all.
struct Step<'a> {
    control: &'a dyn Control,
    index: u64,
    count: u64,
}

impl Control for Step<'_> {
    fn check(&self) -> Result<(), Stopped> {
        self.control.check()
    }

    fn progress(&self, share: f64) {
        self.control
            .progress((self.index as f64 + share) / self.count as f64);
    }
}
