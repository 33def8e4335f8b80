//! Runs tasks as Slurm job arrays on a shared file system. Slurm does all the scheduling; each
//! array task is `randlab run-task`, which saves its results as a local task would.

mod arrays;
mod batch;
mod client;
mod queue;
mod submission;
mod watch;

pub(super) use batch::submit;
pub(super) use client::require;
pub use submission::{Submission, run_task};
