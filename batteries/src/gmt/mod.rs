//! GM/T 0005-2021: 15 tests, with P and Q for each item of a sample size.
//!
//! Threads share a [`Battery`]. Each keeps one [`Tester`] and gives it sample after sample.

mod statistics;

use randlab_schema::stats::gmt::{Item, Sample, SampleSize, Values};
use randlab_schema::stats::sts::Detail;

use crate::kernels::patterns::Patterns;
use crate::kernels::spectrum::{self, DftParams, Spectrum};
use crate::kernels::{Bits, Score, statistics as shared};
pub use crate::kernels::{Memory, ShortInput};

/// Serial m = 7 needs the widest patterns of any item.
const PATTERN_BITS: usize = 7;

/// The block length of Maurer's test.
const UNIVERSAL_BLOCK_BITS: usize = 7;

/// The chances of rank 30 or less, 31 and 32, as the standard rounds them.
const RANK_PROBABILITIES: [f64; 3] = [0.1336, 0.5776, 0.2888];

/// The chances of the seven classes of linear complexity, as the standard rounds them.
const LINEAR_COMPLEXITY_PROBABILITIES: [f64; 7] =
    [0.010417, 0.03125, 0.125, 0.5, 0.25, 0.0625, 0.020833];

/// GM/T 0005 divides the variance of the DFT test's count by this. SP 800-22 divides by 4.
const DFT_VARIANCE_DIVISOR: f64 = 3.8;

/// One sample's results. Both lists follow [`SampleSize::items`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tested {
    pub sample: Sample,
    pub details: Vec<Detail>,
}

/// The memory that a [`Battery`] and its testers will take. Cheap.
pub fn memory(size: SampleSize) -> Memory {
    let mut memory = dft_params(size.bits()).memory();
    memory.bytes_per_tester += size.bytes() as u64 + Patterns::bytes(PATTERN_BITS);
    memory
}

/// Rough CPU seconds for one sample. All but the DFT took 2.5 ns a bit in `dev/benches/streams.rs`.
pub fn seconds(size: SampleSize) -> f64 {
    2.5e-9 * size.bits() as f64 + dft_params(size.bits()).seconds()
}

/// Pads with zeros to a power of two: only then does the standard's worked example come out.
fn dft_params(bits: usize) -> DftParams {
    DftParams {
        bits,
        points: bits.next_power_of_two(),
        bins: bits / 2 - 1,
        threshold_squared: shared::ROUNDED_LN_20 * bits as f64,
    }
}

/// The items of one sample size, with the plans and tables that all threads share.
pub struct Battery {
    items: Vec<Item>,
    spectrum: Spectrum,
}

impl Battery {
    pub fn new(size: SampleSize) -> Self {
        Self::with_items(size.bits(), size.items())
    }

    /// Keeps only the items that are `wanted`, in their order.
    pub fn retain(&mut self, wanted: impl FnMut(&Item) -> bool) {
        self.items.retain(wanted);
    }

    fn with_items(sample_bits: usize, items: Vec<Item>) -> Self {
        Self {
            items,
            spectrum: Spectrum::new(dft_params(sample_bits)),
        }
    }

    /// Buffers for one thread. They are allocated on first use, so keep it for many samples.
    pub fn tester(&self) -> Tester<'_> {
        Tester {
            battery: self,
            bits: Bits::default(),
            patterns: Patterns::default(),
            spectrum: spectrum::Scratch::default(),
        }
    }
}

/// Tests one sample at a time, on the calling thread.
pub struct Tester<'a> {
    battery: &'a Battery,
    bits: Bits,
    patterns: Patterns,
    spectrum: spectrum::Scratch,
}

impl Tester<'_> {
    /// Tests the sample at the start of `bytes`.
    pub fn run(&mut self, bytes: &[u8]) -> Result<Tested, ShortInput> {
        let Battery { items, spectrum } = self.battery;
        self.bits.load(bytes, 0, spectrum.params().bits)?;
        self.patterns.count_cyclic(&self.bits, PATTERN_BITS);
        let (bits, patterns) = (&self.bits, &self.patterns);
        let (n, ones) = (bits.len(), bits.ones());
        let bytes = statistics::count_bytes(bits);
        let [forward, backward] = shared::cumulative_sums(bits);

        let score = |item: &Item| match *item {
            Item::Monobit => shared::balance(ones, n),
            Item::BlockFrequency { m } => shared::block_frequency(bits, m),
            Item::Poker { m } => statistics::poker(&bytes, m),
            Item::SerialP1 { m } => shared::serial(bits, patterns, m)[0].clone(),
            Item::SerialP2 { m } => shared::serial(bits, patterns, m)[1].clone(),
            Item::Runs => shared::runs(bits, ones),
            Item::RunsDistribution => statistics::runs_distribution(bits),
            Item::LongestRunOfOnes { m } => statistics::longest_run(bits, m, true),
            Item::LongestRunOfZeros { m } => statistics::longest_run(bits, m, false),
            Item::BinaryDerivative { k } => statistics::binary_derivative(bits, k),
            Item::Autocorrelation { d } => shared::balance(bits.odd_parities(&[0, d]), n - d),
            Item::MatrixRank => shared::matrix_rank(bits, &RANK_PROBABILITIES),
            Item::CumulativeForward => forward.clone(),
            Item::CumulativeBackward => backward.clone(),
            Item::ApproximateEntropy { m } => shared::approximate_entropy(bits, patterns, m),
            Item::LinearComplexity { m } => {
                shared::linear_complexity(bits, m, &LINEAR_COMPLEXITY_PROBABILITIES)
            }
            Item::Universal => {
                shared::universal(bits, UNIVERSAL_BLOCK_BITS, n / UNIVERSAL_BLOCK_BITS)
            }
            Item::Dft => shared::dft(bits, spectrum, &mut self.spectrum, DFT_VARIANCE_DIVISOR),
        };
        let split = |Score { p, q, detail }| (Values { p, q }, detail);
        let (values, details) = items.iter().map(score).map(split).unzip();
        Ok(Tested {
            sample: Sample { values },
            details,
        })
    }
}

#[cfg(test)]
mod tests;
