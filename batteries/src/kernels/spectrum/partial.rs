//! A partial transform: the bins `remainder`, `remainder + rows`, `remainder + 2 rows`, ...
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

use super::DftParams;
use crate::kernels::{Bits, aligned};

/// A twiddle factor is a coarse one, shared by this many columns, times a fine one. That keeps
/// both tables small.
const TILE: usize = 512;

/// Bins that are compared side by side, so that the loop vectorises.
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

pub struct PartialTransforms<T> {
    params: DftParams,
    fft: Arc<dyn Fft<T>>,
    weights: Vec<Weights<T>>,
}

#[derive(Default)]
pub struct Buffers<T> {
    bins: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

/// What the bins of one partial transform hold, in squared moduli.
pub struct BinSummary {
    pub below: u64,
    /// The least difference between a counted bin and the threshold.
    pub closest_squared: f64,
    /// The largest bin, counted or not.
    pub peak_squared: f64,
}

impl<T: Real> Weights<T> {
    fn new(params: DftParams, remainder: usize) -> Self {
        let columns = params.columns();
        let root = |position: usize| {
            let turns = (position * remainder % params.points) as f64 / params.points as f64;
            Complex::from_polar(1.0, -TAU * turns)
        };
        let round = |value: Complex<f64>| Complex::new(T::rounded(value.re), T::rounded(value.im));
        let row_weights: Vec<_> = (0..params.rows()).map(|row| root(row * columns)).collect();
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
        let whole_rows = params.bits / columns;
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

impl<T: Real> PartialTransforms<T> {
    pub fn new(params: DftParams) -> Self {
        Self {
            params,
            fft: FftPlanner::new().plan_fft_forward(params.columns()),
            weights: (0..=params.rows() / 2)
                .map(|remainder| Weights::new(params, remainder))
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
        let bins = aligned(bins, self.params.columns());
        let scratch = aligned(scratch, self.fft.get_inplace_scratch_len());
        let long_columns = self.params.bits % self.params.columns();
        bits.vectorized(
            #[inline(always)]
            || self.weights[remainder].apply(planes, long_columns, bins),
        );
        self.fft.process_with_scratch(bins, scratch);
        bins
    }

    /// Summarises one partial transform, and with it the one that mirrors it.
    pub fn summarize(
        &self,
        bits: &Bits,
        planes: &[Vec<u8>; 2],
        remainder: usize,
        buffers: &mut Buffers<T>,
    ) -> BinSummary {
        let bins = self.transform(bits, planes, remainder, buffers);
        let threshold = T::rounded(self.params.threshold_squared);
        let uncounted = self.uncounted(remainder);
        bits.vectorized(
            #[inline(always)]
            || {
                let front = summarize(&bins[..uncounted.start], threshold);
                let back = summarize(&bins[uncounted.end..], threshold);
                let middle = summarize(&bins[uncounted], threshold);
                BinSummary {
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

    /// The bins that are neither counted nor the mirror images of counted ones.
    fn uncounted(&self, remainder: usize) -> Range<usize> {
        let rows = self.params.rows();
        let counted = |remainder| self.params.bins.saturating_sub(remainder).div_ceil(rows);
        let mirrors_itself = (2 * remainder).is_multiple_of(rows);
        let mirrored = if mirrors_itself {
            0
        } else {
            counted(rows - remainder)
        };
        counted(remainder)..self.params.columns() - mirrored
    }
}

#[inline(always)]
fn summarize<T: Real>(bins: &[Complex<T>], threshold: T) -> BinSummary {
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
    BinSummary {
        below: below.into_iter().map(u64::from).sum(),
        closest_squared: closest.into_iter().fold(T::infinity(), T::min).into(),
        peak_squared: peak.into_iter().fold(T::zero(), T::max).into(),
    }
}
