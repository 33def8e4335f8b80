//! What every part of randlab that touches the machine shares.
//!
//! [`files`] writes files whole or not at all, and [`places`] knows where the user's data is kept.
//! A [`Monitor`] is handed to all long work: through it the work reports [`Event`]s and learns
//! that it should stop, so that nothing below the binary needs a terminal.

pub mod files;
mod monitor;
pub mod places;

pub use monitor::{Event, Monitor, Progress, Step, Unit};
