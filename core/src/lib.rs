//! From a request to an outcome: everything that `randlab run` does, without a terminal.
//!
//! A [`Request`] says what to test and how. A [`Job`] adds where the results go, and [`Job::run`]
//! carries it out in three stages:
//!
//! 1. **Begin.** The input is decoded and hashed, the [`plan`] turns the chosen suites into tasks,
//!    and that plan is saved in the [`run`]'s folder. Several inputs make a [`study`].
//! 2. **Execute.** An [`executor`] runs the tasks, here or on Slurm. Each saves its own results.
//! 3. **Finish.** The verdict and the reports are made from the saved results.
//!
//! [`assess`] answers another question, whether a noise source holds the entropy that is claimed.
//!
//! Nothing here prints, exits, handles signals or changes the working directory. Progress and
//! cancellation go through the job's monitor.

pub mod assess;
mod error;
pub mod executor;
mod exported;
pub mod extract;
mod job;
pub mod paper;
pub mod plan;
pub mod request;
pub mod run;
pub mod study;

pub use error::Error;
pub use job::{Conclusion, Destination, Job, earlier_invocation};
pub use request::Request;
