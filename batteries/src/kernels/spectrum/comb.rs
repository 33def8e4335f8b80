//! The bins `remainder`, `remainder + rows`, `remainder + 2 rows`, ... of a spectrum.
//!
//! With w the root of unity of the whole transform, they are the transform over the columns j of
//! w^(j remainder) Σ x[row, j] w^(row columns remainder). The sum is two table look-ups a column.

use std::array;
use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use rustfft::num_complex::Complex;
use rustfft::num_traits::{AsPrimitive, Float};
use rustfft::{Fft, FftNum, FftPlanner};

use super::Shape;
use crate::kernels::{Bits, aligned};

/// Columns that share a coarse twiddle factor.
const TILE: usize = 512;

/// Bins surveyed side by side.
const LANES: usize = 32;

pub trait Real: FftNum + Float + Default + Into<f64> {
    fn rounded(value: f64) -> Self;
}

impl<T: FftNum + Float + Default + Into<f64>> Real for T
where
    f64: AsPrimitive<T>,
{
    fn rounded(value: f64) -> Self {
        value.as_()
    }
}

/// The weighted sum over eight rows, for each byte of a column; then the same for the next eight.
type RowSums<T> = [[Complex<T>; 256]; 2];

struct Weights<T> {
    /// For the columns that reach into the stream's last, partial row, and for the others.
    row_sums: [RowSums<T>; 2],
    fine: Vec<Complex<T>>,
    coarse: Vec<Complex<T>>,
}

pub struct Combs<T> {
    shape: Shape,
    fft: Arc<dyn Fft<T>>,
    weights: Vec<Weights<T>>,
}

#[derive(Default)]
pub struct Buffers<T> {
    bins: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

/// What a comb holds, in squared moduli.
pub struct Survey {
    pub below: u64,
    /// The least difference between a counted bin and the threshold.
    pub closest_squared: f64,
    /// The largest bin, counted or not.
    pub peak_squared: f64,
}

impl<T: Real> Weights<T> {
    fn new(shape: Shape, remainder: usize) -> Self {
        let columns = shape.columns();
        let root = |position: usize| {
            let turns = (position * remainder % shape.points) as f64 / shape.points as f64;
            Complex::from_polar(1.0, -TAU * turns)
        };
        let round = |value: Complex<f64>| Complex::new(T::rounded(value.re), T::rounded(value.im));
        let row_weights: Vec<_> = (0..shape.rows()).map(|row| root(row * columns)).collect();
        let row_sums = |filled_rows: usize| {
            array::from_fn(|half| {
                let weights = row_weights.iter().take(filled_rows).skip(8 * half).take(8);
                array::from_fn(|byte| {
                    let signed = |(row, &weight): (usize, &Complex<f64>)| {
                        if byte >> row & 1 == 1 {
                            weight
                        } else {
                            -weight
                        }
                    };
                    round(weights.clone().enumerate().map(signed).sum())
                })
            })
        };
        let whole_rows = shape.bits / columns;
        Self {
            row_sums: [row_sums(whole_rows + 1), row_sums(whole_rows)],
            fine: (0..TILE).map(root).map(round).collect(),
            coarse: (0..columns).step_by(TILE).map(root).map(round).collect(),
        }
    }

    #[inline(always)]
    fn apply(&self, planes: &[Vec<u8>; 2], long_columns: usize, output: &mut [Complex<T>]) {
        for (index, (tile, &coarse)) in output.chunks_mut(TILE).zip(&self.coarse).enumerate() {
            let start = index * TILE;
            let split = long_columns.saturating_sub(start).min(tile.len());
            for (part, [low, high]) in [0..split, split..tile.len()]
                .into_iter()
                .zip(&self.row_sums)
            {
                let bytes = planes[0][start + part.start..]
                    .iter()
                    .zip(&planes[1][start + part.start..]);
                for (sum, (&a, &b)) in tile[part].iter_mut().zip(bytes) {
                    *sum = low[usize::from(a)] + high[usize::from(b)];
                }
            }
            for (sum, &fine) in tile.iter_mut().zip(&self.fine) {
                *sum = *sum * (fine * coarse);
            }
        }
    }
}

impl<T: Real> Combs<T> {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            fft: FftPlanner::new().plan_fft_forward(shape.columns()),
            weights: (0..=shape.rows() / 2)
                .map(|remainder| Weights::new(shape, remainder))
                .collect(),
        }
    }

    pub fn transform<'a>(
        &self,
        bits: &Bits,
        planes: &[Vec<u8>; 2],
        remainder: usize,
        buffers: &'a mut Buffers<T>,
    ) -> &'a [Complex<T>] {
        let Buffers { bins, scratch } = buffers;
        let bins = aligned(bins, self.shape.columns());
        let scratch = aligned(scratch, self.fft.get_inplace_scratch_len());
        let long_columns = self.shape.bits % self.shape.columns();
        bits.vectorized(
            #[inline(always)]
            || self.weights[remainder].apply(planes, long_columns, bins),
        );
        self.fft.process_with_scratch(bins, scratch);
        bins
    }

    /// Surveys one comb, and with it the comb that mirrors it.
    pub fn survey(
        &self,
        bits: &Bits,
        planes: &[Vec<u8>; 2],
        remainder: usize,
        buffers: &mut Buffers<T>,
    ) -> Survey {
        let bins = self.transform(bits, planes, remainder, buffers);
        let threshold = T::rounded(self.shape.threshold_squared);
        let uncounted = self.uncounted(remainder);
        bits.vectorized(
            #[inline(always)]
            || {
                let front = survey(&bins[..uncounted.start], threshold);
                let back = survey(&bins[uncounted.end..], threshold);
                let middle = survey(&bins[uncounted], threshold);
                Survey {
                    below: front.below + back.below,
                    closest_squared: front.closest_squared.min(back.closest_squared),
                    peak_squared: front
                        .peak_squared
                        .max(middle.peak_squared)
                        .max(back.peak_squared),
                }
            },
        )
    }

    /// The part of a comb that holds neither counted bins nor the mirror images of another comb's.
    fn uncounted(&self, remainder: usize) -> Range<usize> {
        let rows = self.shape.rows();
        let counted = |remainder| self.shape.bins.saturating_sub(remainder).div_ceil(rows);
        let mirrors_itself = (2 * remainder).is_multiple_of(rows);
        let mirrored = if mirrors_itself {
            0
        } else {
            counted(rows - remainder)
        };
        counted(remainder)..self.shape.columns() - mirrored
    }
}

#[inline(always)]
fn survey<T: Real>(bins: &[Complex<T>], threshold: T) -> Survey {
    let mut below = [0u32; LANES];
    let mut closest = [T::infinity(); LANES];
    let mut peak = [T::zero(); LANES];
    let mut take = |lane: usize, bin: &Complex<T>| {
        let squared = bin.norm_sqr();
        let gap = Float::abs(squared - threshold);
        below[lane] += u32::from(squared < threshold);
        // Unlike `min` and `max`, these are one instruction each.
        closest[lane] = if gap < closest[lane] {
            gap
        } else {
            closest[lane]
        };
        peak[lane] = if squared > peak[lane] {
            squared
        } else {
            peak[lane]
        };
    };
    let (groups, rest) = bins.as_chunks::<LANES>();
    for group in groups {
        for (lane, bin) in group.iter().enumerate() {
            take(lane, bin);
        }
    }
    for bin in rest {
        take(0, bin);
    }
    Survey {
        below: below.into_iter().map(u64::from).sum(),
        closest_squared: closest.into_iter().fold(T::infinity(), T::min).into(),
        peak_squared: peak.into_iter().fold(T::zero(), T::max).into(),
    }
}
