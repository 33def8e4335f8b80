//! The power and the false alarms of `deep`, which runs within this process.
//!
//! `docs/deep-results.md` has the commands and what they printed.

pub mod false_alarms;
pub mod power;
mod run;
