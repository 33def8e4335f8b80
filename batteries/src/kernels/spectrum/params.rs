//! The size of a transform, and how it is cut into rows and columns.

use std::ops::RangeInclusive;

use super::lanes::{LANES, Point};
use super::transform::radices;
use crate::kernels::Memory;

/// A column's bits must fit the two bytes by which its weighted sum is looked up.
pub const MAX_ROWS: usize = 16;

/// Keeps the worst transform, one of prime length, within about 2 GB.
const MAX_COLUMNS: usize = 1 << 23;

/// Shorter transforms are cheap anyway. Longer ones have too many bins near the threshold, and indices
/// that single precision does not hold.
const SINGLE_PRECISION_POINTS: RangeInclusive<usize> = 1 << 9..=1 << 24;

/// How the bins are first worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// Eight partial transforms side by side, in single precision.
    Rows,
    /// A convolution in single precision.
    Chirp,
    Double,
}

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

    /// The length of a convolution's circle, in tiles of eight by eight points.
    pub(super) fn tiles(&self) -> usize {
        let least = (self.bits + self.points / 2).div_ceil(LANES * LANES);
        let smooth = (least..).find(|&tiles| radices(tiles).is_some());
        smooth.unwrap_or(least)
    }

    pub(super) fn method(&self) -> Method {
        if !SINGLE_PRECISION_POINTS.contains(&self.points) {
            Method::Double
        } else if self.rows() == MAX_ROWS && radices(self.columns()).is_some() {
            Method::Rows
        } else if self.seconds_by(Method::Chirp) < self.seconds_by(Method::Double) {
            Method::Chirp
        } else {
            Method::Double
        }
    }

    /// Rough CPU seconds for one stream, fitted to the times of lengths from 10^4 to 10^8 bits.
    pub fn seconds(&self) -> f64 {
        self.seconds_by(self.method())
    }

    fn seconds_by(&self, method: Method) -> f64 {
        let (columns, transforms) = (self.columns() as f64, (self.rows() / 2 + 1) as f64);
        let slowness = if is_smooth(self.points) { 0.75 } else { 4.0 };
        match method {
            Method::Rows => 1.7e-9 * self.points as f64,
            Method::Chirp => 8e-9 * self.points as f64,
            Method::Double => 1e-9 * slowness * transforms * columns * columns.log2(),
        }
    }

    /// Working out this many bins one by one takes about as long as all of them together.
    pub(super) fn most_doubtful_bins(&self) -> usize {
        (self.seconds_by(Method::Double) / (1e-10 * self.bits as f64 + 2e-5)) as usize
    }

    /// With what double precision takes, to which a grossly flawed stream falls back.
    pub fn memory(&self) -> Memory {
        let partial_bytes = (size_of::<[f64; 2]>() * self.columns()) as u64;
        let bytes = |points: usize| (size_of::<Point>() * points) as u64;
        // The points in single precision, and the tables as so many eighths of them.
        let (single_bytes, eighths) = match self.method() {
            Method::Rows => (bytes(self.columns()), 1),
            Method::Chirp => (bytes(LANES * self.tiles()), 10),
            Method::Double => (0, 0),
        };
        let (plans, buffers) = if is_smooth(self.points) {
            (2, 3)
        } else {
            (8, 9)
        };
        Memory {
            shared_bytes: plans * partial_bytes + single_bytes / 8 * eighths + (1 << 20),
            bytes_per_tester: buffers * partial_bytes + single_bytes,
        }
    }
}
