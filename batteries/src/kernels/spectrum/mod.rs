//! Counts the DFT bins below a threshold: exactly, though mostly in single precision.
//!
//! This is one step of decimation in frequency. The ±1 signal is laid out as up to 16 rows. The
//! bins whose index leaves a given remainder by the number of rows are then one short transform of
//! a weighted sum of those rows: a [`partial`] transform, which fits the cache. Half of the partial
//! transforms mirror the others and are skipped. For the usual lengths, one of the nine that are left
//! is [`real`], and eight are done side by side in [`single`] precision. Other lengths become a
//! convolution with a [`chirp`]. A [`bin`] that is too near the threshold for single precision to
//! decide is worked out again, alone, in double precision.

mod bin;
mod chirp;
mod lanes;
mod params;
mod partial;
mod real;
mod single;
mod summary;
mod transform;

use std::sync::OnceLock;

use super::Bits;
use crate::simd::{spread_bits, vectorized};
use chirp::Chirp;
use params::Method;
pub use params::{DftParams, max_points};
use partial::PartialTransforms;
use real::RealTransform;
use single::SinglePrecision;
use summary::Summary;

/// Bounds the single-precision error of a bin, as a share of the largest modulus in the spectrum.
///
/// The intermediate values that feed a bin have no more energy than that peak, so each rounding
/// stage adds about 2^-24 of it. The tests hold the largest error seen under half of this bound.
const ERROR_BOUND: f64 = 1.0 / (1 << 20) as f64;

/// Plans and tables, for all threads.
pub struct Spectrum {
    params: DftParams,
    quick: Option<Quick>,
    /// Planning it can take longer than many quick transforms.
    double: OnceLock<PartialTransforms>,
}

/// A transform that is mostly in single precision.
enum Quick {
    Rows(RealTransform, SinglePrecision),
    Chirp(Chirp),
}

/// One thread's buffers.
#[derive(Default)]
pub struct Scratch {
    /// A byte for each column, from rows 0 to 7 and from rows 8 to 15.
    columns: [Vec<u8>; 2],
    real: real::Buffers,
    single: single::Buffers,
    chirp: chirp::Buffers,
    double: partial::Buffers,
}

impl Quick {
    /// What is known exactly, and a summary of each group of the other bins.
    fn summarize(
        &self,
        bits: &Bits,
        params: DftParams,
        scratch: &mut Scratch,
    ) -> Option<((u64, f64), Vec<Summary>)> {
        Some(match self {
            Self::Rows(real, single) => {
                gather_columns(bits, params, &mut scratch.columns);
                let exact = real.summarize(bits, &scratch.columns, &mut scratch.real)?;
                (
                    exact,
                    single.summarize(bits, &scratch.columns, &mut scratch.single),
                )
            }
            Self::Chirp(chirp) => ((0, 0.0), chirp.summarize(bits, &mut scratch.chirp)),
        })
    }

    fn counted_bins(&self, bits: &Bits, group: usize, scratch: &mut Scratch) -> Vec<(usize, f64)> {
        match self {
            Self::Rows(_, single) => single.counted_bins(bits, group, &mut scratch.single),
            Self::Chirp(chirp) => chirp.counted_bins(group, &scratch.chirp),
        }
    }
}

impl Spectrum {
    pub fn new(params: DftParams) -> Self {
        let rows = |single| Quick::Rows(RealTransform::new(params), single);
        let quick = match params.method() {
            Method::Rows => SinglePrecision::new(params).map(rows),
            Method::Chirp => Chirp::new(params).map(Quick::Chirp),
            Method::Double => None,
        };
        Self {
            params,
            quick,
            double: OnceLock::new(),
        }
    }

    pub fn params(&self) -> &DftParams {
        &self.params
    }

    pub fn count_below(&self, bits: &Bits, scratch: &mut Scratch) -> u64 {
        (self.count_quickly(bits, scratch)).unwrap_or_else(|| self.count_slowly(bits, scratch))
    }

    fn count_slowly(&self, bits: &Bits, scratch: &mut Scratch) -> u64 {
        let plan = (self.double).get_or_init(|| PartialTransforms::new(self.params));
        let Scratch {
            columns, double, ..
        } = scratch;
        gather_columns(bits, self.params, columns);
        let count = |remainder| plan.count_below(bits, columns, remainder, double);
        (0..=self.params.rows() / 2).map(count).sum()
    }

    /// Nothing where single precision does not serve.
    fn count_quickly(&self, bits: &Bits, scratch: &mut Scratch) -> Option<u64> {
        let quick = self.quick.as_ref()?;
        let ((mut below, peak_squared), groups) = quick.summarize(bits, self.params, scratch)?;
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
            for (index, square) in quick.counted_bins(bits, group, scratch) {
                match square - threshold_squared {
                    gap if gap.abs() <= margin => doubtful.push(index),
                    gap => below += u64::from(gap < 0.0),
                }
            }
            if doubtful.len() > self.params.most_doubtful_bins() {
                return None;
            }
        }
        for index in doubtful {
            let bin = bin::bin(bits, self.params.points, index);
            below += u64::from(bin.norm_sqr() < threshold_squared);
        }
        Some(below)
    }
}

fn gather_columns(bits: &Bits, params: DftParams, planes: &mut [Vec<u8>; 2]) {
    let (rows, columns) = (params.rows(), params.columns());
    for (half, plane) in planes.iter_mut().enumerate() {
        // With some to spare, for reading several bytes at once.
        plane.resize(columns.next_multiple_of(64) + 64, 0);
        vectorized!(|| {
            for (index, bytes) in plane.as_chunks_mut::<64>().0.iter_mut().enumerate() {
                let mut groups = [0; 8];
                for row in 8 * half..rows.min(8 * half + 8) {
                    let word = bits.word_at(row * columns + 64 * index);
                    for (group, byte) in groups.iter_mut().zip(word.to_be_bytes()) {
                        *group |= spread_bits(byte) << (row % 8);
                    }
                }
                bytes.copy_from_slice(groups.map(u64::to_le_bytes).as_flattened());
            }
        });
    }
}

#[cfg(test)]
mod tests;
