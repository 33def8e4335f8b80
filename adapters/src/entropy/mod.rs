//! NIST SP 800-90B: the non-IID track, the IID track and the restart tests.

mod assessor;
mod cost;
mod definitions;
mod estimates;
mod iid;
mod iid_tests;
mod measured;
mod native;
mod non_iid;
mod restart;
mod sampling;

pub use assessor::{Assessor, Estimated};
pub use definitions::MIN_ENTROPY;
pub(crate) use estimates::with_counts;
pub use restart::peak_in_words;
pub(crate) use {iid::IidSuite, non_iid::NonIidSuite, restart::RestartSuite};
