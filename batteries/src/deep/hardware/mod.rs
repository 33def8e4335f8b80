//! The faults that devices and their capture have.

mod autocorrelation;
mod bias;
mod bursts;
mod byte_values;
mod copies;
mod frames;
mod neighbours;
mod spectrum;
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
        Box::new(bias::Bias::default()),
        Box::new(byte_values::ByteValues::default()),
        Box::new(neighbours::Neighbours::default()),
        Box::new(spectrum::Spectrum::default()),
        Box::new(autocorrelation::Autocorrelation::default()),
    ]
}
