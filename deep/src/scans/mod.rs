//! Tests that read every byte for a local fault.

pub mod blank_words;
pub mod bursts;
pub mod copies;
pub mod stalls;
pub mod stuck_bits;
