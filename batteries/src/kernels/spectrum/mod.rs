//! Counts the DFT bins below a threshold: exactly, though mostly in single precision.
//!
//! This is one step of decimation in frequency. The ±1 signal is laid out as up to 16 rows. The
//! bins whose index leaves a given remainder by the number of rows are then one short transform of
//! a weighted sum of those rows: a [`partial`] transform, which fits the cache. Half of the partial
//! transforms mirror the others and are skipped. One that has a bin too near the threshold for
//! single precision to decide is done again in double precision.

mod partial;

use std::ops::RangeInclusive;

use super::{Bits, Memory};
use partial::{Buffers, PartialTransforms};

/// A column's bits must fit the two bytes by which its weighted sum is looked up.
const MAX_ROWS: usize = 16;

/// Keeps the worst transform, one of prime length, within about 2 GB.
const MAX_COLUMNS: usize = 1 << 23;

/// Shorter transforms are cheap anyway. In longer ones nearly every partial transform has a bin
/// too near the threshold, and would be done twice.
const SINGLE_PRECISION_POINTS: RangeInclusive<usize> = 1 << 12..=1 << 22;

/// Bounds the single-precision error of a bin, as a share of the largest modulus in the spectrum.
///
/// The intermediate values that feed a bin have no more energy than that peak, so each rounding
/// stage adds about 2^-24 of it. The tests hold the largest error seen under half of this bound.
const ERROR_BOUND: f64 = 1.0 / (1 << 20) as f64;

/// The size of a transform, and which of its bins count.
#[derive(Clone, Copy, Debug)]
pub struct DftParams {
    /// The length of the stream.
    pub bits: usize,
    /// The length after padding with zeros.
    pub points: usize,
    /// Bins from 0 up to this are counted; at most half of `points`.
    pub bins: usize,
    /// The square of the modulus that a bin must stay below.
    pub threshold_squared: f64,
}

/// The longest transform that is allowed among those with as many factors of two as `points`.
pub fn max_points(points: usize) -> usize {
    rows(points) * MAX_COLUMNS
}

fn rows(points: usize) -> usize {
    1 << points.trailing_zeros().min(MAX_ROWS.ilog2())
}

/// Whether the transform needs none of the convolutions that large prime factors take.
fn is_smooth(mut points: usize) -> bool {
    for prime in [2, 3, 5, 7, 11] {
        while points.is_multiple_of(prime) {
            points /= prime;
        }
    }
    points == 1
}

impl DftParams {
    fn rows(&self) -> usize {
        rows(self.points)
    }

    fn columns(&self) -> usize {
        self.points / self.rows()
    }

    fn suits_single_precision(&self) -> bool {
        SINGLE_PRECISION_POINTS.contains(&self.points) && is_smooth(self.points)
    }

    pub fn memory(&self) -> Memory {
        let point_bytes = if self.suits_single_precision() {
            24
        } else {
            16
        };
        let partial_bytes = (point_bytes * self.columns()) as u64;
        let (plans, buffers) = if is_smooth(self.points) {
            (2, 3)
        } else {
            (8, 9)
        };
        Memory {
            shared_bytes: plans * partial_bytes + (1 << 20),
            bytes_per_tester: buffers * partial_bytes,
        }
    }
}

/// Plans and tables, for all threads.
pub struct Spectrum {
    params: DftParams,
    single: Option<PartialTransforms<f32>>,
    double: PartialTransforms<f64>,
}

/// One thread's buffers.
#[derive(Default)]
pub struct Scratch {
    /// A byte for each column, from rows 0 to 7 and from rows 8 to 15.
    columns: [Vec<u8>; 2],
    single: Buffers<f32>,
    double: Buffers<f64>,
}

impl Spectrum {
    pub fn new(params: DftParams) -> Self {
        let single = params
            .suits_single_precision()
            .then(|| PartialTransforms::new(params));
        Self {
            params,
            single,
            double: PartialTransforms::new(params),
        }
    }

    pub fn params(&self) -> &DftParams {
        &self.params
    }

    pub fn count_below(&self, bits: &Bits, scratch: &mut Scratch) -> u64 {
        let Scratch {
            columns,
            single,
            double,
        } = scratch;
        self.gather_columns(bits, columns);
        let remainders = 0..=self.params.rows() / 2;
        let mut exact = |remainder| {
            self.double
                .summarize(bits, columns, remainder, double)
                .below
        };
        let Some(partials) = &self.single else {
            return remainders.map(exact).sum();
        };

        let summaries: Vec<_> = remainders
            .map(|remainder| partials.summarize(bits, columns, remainder, single))
            .collect();
        let threshold = self.params.threshold_squared.sqrt();
        let peak = summaries
            .iter()
            .map(|summary| summary.peak_squared.sqrt())
            .fold(2.0 * threshold, f64::max);
        let error = ERROR_BOUND * peak;
        let margin = error * (2.0 * threshold + error);
        let counts = summaries.iter().enumerate().map(|(remainder, summary)| {
            if summary.closest_squared > margin {
                summary.below
            } else {
                exact(remainder)
            }
        });
        counts.sum()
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
