//! What an engine found, and how far it has got.

use std::time::Duration;

use randlab_batteries::{Control, Stopped};
use randlab_schema::stats::entropy::Assessed;

/// What an engine found.
pub(crate) struct Measured<T> {
    pub found: Assessed<T>,
    /// Whether the engine finished. If not, a lower estimate may be among the missing.
    pub complete: bool,
}

impl<T> From<Assessed<T>> for Measured<T> {
    fn from(found: Assessed<T>) -> Self {
        Self {
            found,
            complete: true,
        }
    }
}

impl<T> Measured<T> {
    pub fn varied(&self) -> Option<&T> {
        match &self.found {
            Assessed::Constant => None,
            Assessed::Varied(found) => Some(found),
        }
    }
}

/// Reports the progress of one of several equal steps as a share of them all.
pub struct StepProgress<'a> {
    pub control: &'a dyn Control,
    pub index: u64,
    pub count: u64,
}

impl Control for StepProgress<'_> {
    fn check(&self) -> Result<(), Stopped> {
        self.control.check()
    }

    fn progress(&self, share: f64) {
        self.control
            .progress((self.index as f64 + share) / self.count as f64);
    }

    fn time_left(&self, likely: Duration, most: Duration, others_follow: bool) {
        self.control.time_left(likely, most, others_follow);
    }
}
