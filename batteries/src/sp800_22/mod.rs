//! NIST SP 800-22 rev. 1a: 15 tests, 188 p-values a stream.
//!
//! A [`Config`] is reviewed, then made into a [`Battery`], which threads share. Each thread keeps
//! one [`Tester`] and gives it stream after stream. [`api`] is the separate, stable interface for
//! other crates.

pub mod api;
mod config;

use randlab_schema::stats::sts::{self, Detail, Row, Stream};

pub use crate::kernels::{Memory, ShortInput};
pub use config::{Config, Needs, OutOfRange, Parameter, Review, STREAM_BITS, Unrunnable, Warning};

/// One stream's results. Both lists follow [`Battery::rows`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tested {
    pub stream: Stream,
    pub details: Vec<Detail>,
}

impl Config {
    /// The memory that a [`Battery`] and its testers will take. Cheap.
    pub fn memory(&self) -> Result<Memory, OutOfRange> {
        todo!()
    }
}

/// The runnable tests of a [`Config`], with the plans and tables that all threads share.
pub struct Battery {
    config: Config,
}

impl Battery {
    /// Tests that cannot run are left out: [`Config::review`] names them.
    pub fn new(config: &Config) -> Result<Self, OutOfRange> {
        let tests = config.review()?.runnable;
        Ok(Self {
            config: Config {
                tests,
                ..config.clone()
            },
        })
    }

    /// Names the p-values of each stream.
    pub fn rows(&self) -> Vec<Row> {
        sts::rows(
            &self.config.tests,
            self.config.non_overlapping_template_bits,
        )
    }

    /// Buffers for one thread. They are allocated on first use, so keep it for many streams.
    pub fn tester(&self) -> Tester<'_> {
        Tester { _battery: self }
    }
}

/// Tests one stream at a time, on the calling thread.
pub struct Tester<'a> {
    _battery: &'a Battery,
}

impl Tester<'_> {
    /// Tests the `stream_bits` bits that start `bit_offset` bits into `bytes`.
    pub fn run(&mut self, _bytes: &[u8], _bit_offset: usize) -> Result<Tested, ShortInput> {
        todo!()
    }
}
