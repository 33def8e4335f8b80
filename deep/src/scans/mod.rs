//! Tests that read every byte for a local fault.

mod bursts;
mod copies;
mod frames;
mod stalls;
mod stuck_bits;

use super::test::Test;

pub(super) fn tests() -> Vec<Box<dyn Test>> {
    vec![
        Box::new(stalls::Stalls::default()),
        Box::new(copies::Copies::default()),
        Box::new(frames::Frames::default()),
        Box::new(stuck_bits::StuckBits::default()),
        Box::new(bursts::Bursts::default()),
    ]
}
