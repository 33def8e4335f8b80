//! Plain data.

pub mod stats;
