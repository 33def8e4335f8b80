//! Whether a noise source's entropy claim holds, by the steps of SP 800-90B.
//!
//! [`AssessJob::run`] estimates each capture block by block, caps that by what can be predicted,
//! runs the restart and health tests,
//! follows the entropy through a conditioning component, and writes what a lab submits. One block is
//! in memory at a time. [`health`] runs the health tests alone.

mod captures;
mod health;
mod inputs;
mod job;
mod judge;
mod order;
mod predictions;
mod request;
mod restarts;
mod samples;
mod standards;
mod steps;
mod submission;
mod sweep;
mod watch;

pub use health::health;
pub(crate) use job::PICTURES;
pub use job::{ASSESSMENT, AssessJob, Assessed};
pub(crate) use request::chance;
pub use request::{AssessRequest, conditioner, entropy};
pub(crate) use samples::Bits;
pub(crate) use watch::Watch;
