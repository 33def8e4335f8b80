//! GM/T 0005-2021: 15 tests, with P and Q for each item of a sample size.
//!
//! Threads share a [`Battery`]. Each keeps one [`Tester`] and gives it sample after sample.

use randlab_schema::stats::gmt::{Sample, SampleSize};
use randlab_schema::stats::sts::Detail;

pub use crate::kernels::{Memory, ShortInput};

/// One sample's results. Both lists follow [`SampleSize::items`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tested {
    pub sample: Sample,
    pub details: Vec<Detail>,
}

/// The memory that a [`Battery`] and its testers will take. Cheap.
pub fn memory(_size: SampleSize) -> Memory {
    todo!()
}

/// The items of one sample size, with the plans and tables that all threads share.
pub struct Battery {}

impl Battery {
    pub fn new(_size: SampleSize) -> Self {
        Self {}
    }

    /// Buffers for one thread. They are allocated on first use, so keep it for many samples.
    pub fn tester(&self) -> Tester<'_> {
        Tester { _battery: self }
    }
}

/// Tests one sample at a time, on the calling thread.
pub struct Tester<'a> {
    _battery: &'a Battery,
}

impl Tester<'_> {
    /// Tests the sample at the start of `bytes`.
    pub fn run(&mut self, _bytes: &[u8]) -> Result<Tested, ShortInput> {
        todo!()
    }
}
