//! NIST SP 800-22 rev. 1a: 15 tests, 188 p-values a stream.
//!
//! [`Config::review`] says which tests can run. A [`Battery`] holds the tables that threads share,
//! and each thread reuses one [`Tester`] for all its streams. [`api`] is the separate, stable
//! interface that is published as `randlab::sp800_22`.

pub mod api;
mod config;
mod reference;
mod tester;

use randlab_schema::stats::sts::{self, Detail, Row, Stream, Test};

use crate::kernels::complexity;
use crate::kernels::patterns::Patterns;
use crate::kernels::spectrum::{DftParams, Spectrum};
pub use crate::kernels::{Memory, ShortInput};
pub use config::{Config, Needs, OutOfRange, Parameter, Review, STREAM_BITS, Unrunnable, Warning};
pub use tester::Tester;

/// At most half of all patterns are templates, and a row's details take under 512 bytes.
const DETAIL_BYTES_PER_PATTERN: u64 = 256;

/// One stream's results. Both lists follow [`Battery::rows`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tested {
    pub stream: Stream,
    pub details: Vec<Detail>,
}

impl Config {
    /// The memory that a [`Battery`] and its testers will take. Cheap.
    pub fn memory(&self) -> Result<Memory, OutOfRange> {
        let config = self.runnable()?;
        let mut memory = config
            .dft_params()
            .map(|params| params.memory())
            .unwrap_or_default();
        let template_bits = config.non_overlapping_template_bits;
        memory.bytes_per_tester += config.stream_bits as u64 / 8
            + config.cyclic_pattern_bits().map_or(0, Patterns::bytes)
            + Patterns::bytes(template_bits)
            + (DETAIL_BYTES_PER_PATTERN << template_bits)
            + complexity::bytes(config.linear_complexity_bits);
        Ok(memory)
    }

    /// Rough CPU seconds for one stream, from the times of each test in `dev/benches/streams.rs`. The
    /// cost of a row of results and of a table's cell is what is left of very short streams.
    pub fn seconds(&self) -> Result<f64, OutOfRange> {
        let config = self.runnable()?;
        let nanoseconds_a_bit = config.tests.iter().map(|test| match test {
            Test::LinearComplexity => config.linear_complexity_bits as f64 / 800.0,
            Test::NonOverlappingTemplate | Test::Serial | Test::Universal => 0.3,
            _ => 0.06,
        });
        let rows = sts::rows(&config.tests, config.non_overlapping_template_bits).len();
        let cells = config
            .cyclic_pattern_bits()
            .map_or(0, |width| 1u64 << width);
        let nanoseconds = nanoseconds_a_bit.sum::<f64>() * config.stream_bits as f64
            + 1000.0 * rows as f64
            + 2.0 * cells as f64;
        Ok(1e-9 * nanoseconds + config.dft_params().map_or(0.0, |dft| dft.seconds()))
    }

    fn runnable(&self) -> Result<Self, OutOfRange> {
        Ok(Self {
            tests: self.review()?.runnable,
            ..self.clone()
        })
    }

    fn dft_params(&self) -> Option<DftParams> {
        self.tests
            .contains(&Test::Dft)
            .then(|| reference::dft_params(self.variant, self.stream_bits))
    }

    /// The width of the one histogram that serves Serial and ApproximateEntropy.
    fn cyclic_pattern_bits(&self) -> Option<usize> {
        let width = |test: &Test| match test {
            Test::Serial => Some(self.serial_bits),
            Test::ApproximateEntropy => Some(self.approximate_entropy_bits + 1),
            _ => None,
        };
        self.tests.iter().filter_map(width).max()
    }
}

/// The runnable tests of a [`Config`], with the plans and tables that all threads share.
pub struct Battery {
    config: Config,
    templates: Vec<u32>,
    overlapping_probabilities: [f64; 6],
    spectrum: Option<Spectrum>,
}

impl Battery {
    /// Tests that cannot run are left out: [`Config::review`] names them.
    pub fn new(config: &Config) -> Result<Self, OutOfRange> {
        let config = config.runnable()?;
        Ok(Self {
            templates: sts::aperiodic_templates(config.non_overlapping_template_bits),
            overlapping_probabilities: reference::overlapping_probabilities(
                config.variant,
                config.overlapping_template_bits,
            ),
            spectrum: config.dft_params().map(Spectrum::new),
            config,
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
        Tester::new(self)
    }
}
