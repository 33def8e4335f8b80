//! Signals become requests to stop. The first asks everything to stop, the second kills children,
//! and the third exits.

pub use crate::os::signals::{cancel_on_hangup, cancel_on_interrupt};
