//! Counts the DFT bins below a threshold: exactly, though mostly in single precision.
//!
//! This is one step of decimation in frequency. The ±1 signal is laid out as up to 16 rows. The
//! bins whose index leaves a given remainder by the number of rows are then one short transform of
//! a weighted sum of those rows: a [`partial`] transform, which fits the cache. Half of the partial
//! transforms mirror the others and are skipped. For the usual lengths, one of the nine that are left
//! is [`real`], and eight are done side by side in [`single`] precision. A bin that is too near the
//! threshold for that to decide is worked out again, alone, in double precision.

mod lanes;
mod params;
mod partial;
mod real;
mod single;
mod transform;

use super::Bits;
pub use params::{DftParams, max_points};
use partial::PartialTransforms;
use real::RealTransform;
use single::SinglePrecision;

/// Bounds the single-precision error of a bin, as a share of the largest modulus in the spectrum.
///
/// The intermediate values that feed a bin have no more energy than that peak, so each rounding
/// stage adds about 2^-24 of it. The tests hold the largest error seen under half of this bound.
const ERROR_BOUND: f64 = 1.0 / (1 << 20) as f64;

/// Working out this many bins one by one takes about as long as all of them together.
const MOST_DOUBTFUL_BINS: usize = 48;

/// Plans and tables, for all threads.
pub struct Spectrum {
    params: DftParams,
    quick: Option<(RealTransform, SinglePrecision)>,
    double: PartialTransforms,
}

/// One thread's buffers.
#[derive(Default)]
pub struct Scratch {
    /// A byte for each column, from rows 0 to 7 and from rows 8 to 15.
    columns: [Vec<u8>; 2],
    real: real::Buffers,
    single: single::Buffers,
    double: partial::Buffers,
}

impl Spectrum {
    pub fn new(params: DftParams) -> Self {
        Self {
            params,
            quick: SinglePrecision::new(params).map(|single| (RealTransform::new(params), single)),
            double: PartialTransforms::new(params),
        }
    }

    pub fn params(&self) -> &DftParams {
        &self.params
    }

    pub fn count_below(&self, bits: &Bits, scratch: &mut Scratch) -> u64 {
        self.gather_columns(bits, &mut scratch.columns);
        self.count_quickly(bits, scratch).unwrap_or_else(|| {
            let Scratch {
                columns, double, ..
            } = scratch;
            let count = |remainder| self.double.count_below(bits, columns, remainder, double);
            (0..=self.params.rows() / 2).map(count).sum()
        })
    }

    /// Nothing where single precision does not serve.
    fn count_quickly(&self, bits: &Bits, scratch: &mut Scratch) -> Option<u64> {
        let (real, single) = self.quick.as_ref()?;
        let (mut below, peak_squared) =
            real.summarize(bits, &scratch.columns, &mut scratch.real)?;
        let groups = single.summarize(bits, &scratch.columns, &mut scratch.single);
        let threshold_squared = self.params.threshold_squared;
        let peaks = groups.iter().map(|group| group.peak_squared);
        let peak_squared = peaks.fold(peak_squared.max(4.0 * threshold_squared), f64::max);
        let error = ERROR_BOUND * peak_squared.sqrt();
        let margin = error * (2.0 * threshold_squared.sqrt() + error);

        let mut doubtful = Vec::new();
        for (group, summary) in groups.iter().enumerate() {
            if summary.closest_squared > margin {
                below += summary.below;
                continue;
            }
            for (index, square) in single.counted_bins(group, &mut scratch.single) {
                match square - threshold_squared {
                    gap if gap.abs() <= margin => doubtful.push(index),
                    gap => below += u64::from(gap < 0.0),
                }
            }
            if doubtful.len() > MOST_DOUBTFUL_BINS {
                return None;
            }
        }
        for index in doubtful {
            let bin = (self.double).bin(bits, &scratch.columns, index, &mut scratch.double);
            below += u64::from(bin.norm_sqr() < threshold_squared);
        }
        Some(below)
    }

    fn gather_columns(&self, bits: &Bits, planes: &mut [Vec<u8>; 2]) {
        let (rows, columns) = (self.params.rows(), self.params.columns());
        for (half, plane) in planes.iter_mut().enumerate() {
            plane.resize(columns.next_multiple_of(64), 0);
            bits.vectorized(
                #[inline(always)]
                || {
                    for (index, bytes) in plane.as_chunks_mut::<64>().0.iter_mut().enumerate() {
                        let mut groups = [0; 8];
                        for row in 8 * half..rows.min(8 * half + 8) {
                            let word = bits.word_at(row * columns + 64 * index);
                            for (group, byte) in groups.iter_mut().zip(word.to_be_bytes()) {
                                *group |= spread(byte) << (row % 8);
                            }
                        }
                        bytes.copy_from_slice(groups.map(u64::to_le_bytes).as_flattened());
                    }
                },
            );
        }
    }
}

/// Moves each bit to the bottom of a byte of its own, the top bit to the lowest byte.
#[inline(always)]
fn spread(byte: u8) -> u64 {
    u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101
}

#[cfg(test)]
mod tests;
