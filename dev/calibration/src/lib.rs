//! Runs a randlab binary on seeded sources, and tabulates how often its verdict is wrong.
//!
//! A [`Study`] lists its trials, a [`Session`] runs those that its log lacks, and [`tables`]
//! renders the log. `docs/verdict.md` has the commands. [`deep`] measures that one battery, within
//! this process.

pub mod deep;
pub mod honest_noise;
mod log;
mod markdown;
mod session;
mod study;
mod table;
pub mod values;

pub use session::{Record, Session, read_log};
pub use study::{FIRST_REPORTED_SEED, Study, Trial};
pub use table::tables;
