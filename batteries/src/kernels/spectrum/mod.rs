//! Counts the DFT bins below a threshold: exactly, though mostly in single precision.
//!
//! The ±1 signal is laid out as up to 16 rows. The bins whose index leaves a given remainder by the
//! number of rows are then one short transform of a weighted sum of those rows ([`comb`]). Such a
//! comb of bins fits the cache, and half of the combs mirror the others. A comb with a bin too near
//! the threshold for single precision to decide is done again in double precision.

mod comb;

use std::ops::RangeInclusive;

use super::{Bits, Memory};
use comb::{Buffers, Combs};

const MAX_ROWS: usize = 16;

/// Keeps the worst transform, one of prime length, within about 2 GB.
const MAX_COLUMNS: usize = 1 << 23;

/// Shorter transforms are cheap anyway. In longer ones nearly every comb has a doubtful bin.
const SINGLE_PRECISION_POINTS: RangeInclusive<usize> = 1 << 12..=1 << 22;

/// Bounds the single-precision error of a bin, as a share of the largest modulus in the spectrum.
///
/// The intermediate values that feed a bin have no more energy than that peak, so each rounding
/// stage adds about 2^-24 of it. The tests hold the largest error seen under half of this bound.
const ERROR_BOUND: f64 = 1.0 / (1 << 20) as f64;

/// The shape of a transform and which of its bins count.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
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

impl Shape {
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
        let comb_bytes = (point_bytes * self.columns()) as u64;
        let (plans, buffers) = if is_smooth(self.points) {
            (2, 3)
        } else {
            (8, 9)
        };
        Memory {
            shared_bytes: plans * comb_bytes + (1 << 20),
            bytes_per_tester: buffers * comb_bytes,
        }
    }
}

/// Plans and tables, for all threads.
pub struct Spectrum {
    shape: Shape,
    single: Option<Combs<f32>>,
    double: Combs<f64>,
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
    pub fn new(shape: Shape) -> Self {
        let single = shape.suits_single_precision().then(|| Combs::new(shape));
        Self {
            shape,
            single,
            double: Combs::new(shape),
        }
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn count_below(&self, bits: &Bits, scratch: &mut Scratch) -> u64 {
        let Scratch {
            columns,
            single,
            double,
        } = scratch;
        self.gather_columns(bits, columns);
        let remainders = 0..=self.shape.rows() / 2;
        let mut exact = |remainder| self.double.survey(bits, columns, remainder, double).below;
        let Some(combs) = &self.single else {
            return remainders.map(exact).sum();
        };

        let surveys: Vec<_> = remainders
            .map(|remainder| combs.survey(bits, columns, remainder, single))
            .collect();
        let threshold = self.shape.threshold_squared.sqrt();
        let peak = surveys
            .iter()
            .map(|survey| survey.peak_squared.sqrt())
            .fold(2.0 * threshold, f64::max);
        let error = ERROR_BOUND * peak;
        let doubt = error * (2.0 * threshold + error);
        let counts = surveys.iter().enumerate().map(|(remainder, survey)| {
            if survey.closest_squared > doubt {
                survey.below
            } else {
                exact(remainder)
            }
        });
        counts.sum()
    }

    fn gather_columns(&self, bits: &Bits, planes: &mut [Vec<u8>; 2]) {
        let (rows, columns) = (self.shape.rows(), self.shape.columns());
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
