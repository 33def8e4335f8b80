//! The size of a transform, and how it is cut into rows and columns.

use std::ops::RangeInclusive;

use super::lanes::Point;
use super::transform::radices;
use crate::kernels::Memory;

/// A column's bits must fit the two bytes by which its weighted sum is looked up.
pub const MAX_ROWS: usize = 16;

/// Keeps the worst transform, one of prime length, within about 2 GB.
const MAX_COLUMNS: usize = 1 << 23;

/// Shorter transforms are cheap anyway. Longer ones have too many bins near the threshold.
const SINGLE_PRECISION_POINTS: RangeInclusive<usize> = 1 << 12..=1 << 22;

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
    pub(super) fn rows(&self) -> usize {
        rows(self.points)
    }

    pub(super) fn columns(&self) -> usize {
        self.points / self.rows()
    }

    pub(super) fn suits_single_precision(&self) -> bool {
        SINGLE_PRECISION_POINTS.contains(&self.points)
            && self.rows() == MAX_ROWS
            && radices(self.columns()).is_some()
    }

    /// Rough CPU seconds for one stream, fitted to the times of lengths from 10^4 to 10^8 bits.
    pub fn seconds(&self) -> f64 {
        if self.suits_single_precision() {
            return 2e-9 * self.points as f64;
        }
        let (columns, transforms) = (self.columns() as f64, (self.rows() / 2 + 1) as f64);
        let slowness = if is_smooth(self.points) { 1.0 } else { 6.0 };
        1e-9 * slowness * transforms * columns * columns.log2()
    }

    pub fn memory(&self) -> Memory {
        let partial_bytes = (size_of::<[f64; 2]>() * self.columns()) as u64;
        let lanes_bytes = match self.suits_single_precision() {
            true => (size_of::<Point>() * self.columns()) as u64,
            false => 0,
        };
        let (plans, buffers) = if is_smooth(self.points) {
            (2, 3)
        } else {
            (8, 9)
        };
        Memory {
            shared_bytes: plans * partial_bytes + lanes_bytes / 8 + (1 << 20),
            bytes_per_tester: buffers * partial_bytes + lanes_bytes,
        }
    }
}
