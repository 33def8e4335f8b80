//! A partial transform: the bins `remainder`, `remainder + rows`, `remainder + 2 rows`, ...
//!
//! With w the root of unity of the whole transform, they are the transform over the columns j of
//! w^(j remainder) Σ x[row, j] w^(row columns remainder). The sum is two table look-ups a column.

use std::array;
use std::ops::Range;
use std::sync::Arc;

use randlab_fft::Fft;
use randlab_fft::num_complex::Complex;

use super::params::DftParams;
use super::transform::root_of_unity;
use crate::kernels::{Bits, aligned};

/// A twiddle factor is a coarse one, shared by this many columns, times a fine one. That keeps
/// both tables small.
const TILE: usize = 512;

/// The weighted sum over eight rows, for each byte of a column; then the same for the next eight.
type RowSums = [[Complex<f64>; 256]; 2];

struct Weights {
    row_sums: [RowSums; 2],
    fine: Vec<Complex<f64>>,
    coarse: Vec<Complex<f64>>,
}

/// In double precision.
pub struct PartialTransforms {
    params: DftParams,
    fft: Arc<dyn Fft<f64>>,
    weights: Vec<Weights>,
}

#[derive(Default)]
pub struct Buffers {
    bins: Vec<Complex<f64>>,
    scratch: Vec<Complex<f64>>,
}

/// The sums for the columns that reach into the stream's last, partial row, and for the others.
fn row_sums(params: DftParams, remainder: usize) -> [RowSums; 2] {
    let weight = |row: usize| root_of_unity(row * remainder, params.rows());
    let weights: Vec<_> = (0..params.rows()).map(weight).collect();
    let whole_rows = params.bits / params.columns();
    [whole_rows + 1, whole_rows].map(|filled_rows| {
        array::from_fn(|half| {
            let weights = weights.iter().take(filled_rows).skip(8 * half).take(8);
            array::from_fn(|byte| {
                let signed = |(row, &weight): (usize, &Complex<f64>)| match byte >> row & 1 {
                    1 => weight,
                    _ => -weight,
                };
                weights.clone().enumerate().map(signed).sum()
            })
        })
    })
}

impl Weights {
    fn new(params: DftParams, remainder: usize) -> Self {
        let root = |column: usize| root_of_unity(column * remainder, params.points);
        Self {
            row_sums: row_sums(params, remainder),
            fine: (0..TILE).map(root).collect(),
            coarse: (0..params.columns()).step_by(TILE).map(root).collect(),
        }
    }

    #[inline(always)]
    fn apply(&self, planes: &[Vec<u8>; 2], long_columns: usize, output: &mut [Complex<f64>]) {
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
                *sum *= fine * coarse;
            }
        }
    }
}

impl PartialTransforms {
    pub fn new(params: DftParams) -> Self {
        Self {
            params,
            fft: randlab_fft::complex_f64(params.columns()),
            weights: (0..=params.rows() / 2)
                .map(|remainder| Weights::new(params, remainder))
                .collect(),
        }
    }

    /// The count in one partial transform, and in the one that mirrors it.
    pub fn count_below(
        &self,
        bits: &Bits,
        planes: &[Vec<u8>; 2],
        remainder: usize,
        buffers: &mut Buffers,
    ) -> u64 {
        let bins = aligned(&mut buffers.bins, self.params.columns());
        let long_columns = self.params.bits % self.params.columns();
        bits.vectorized(
            #[inline(always)]
            || self.weights[remainder].apply(planes, long_columns, bins),
        );
        let scratch = aligned(&mut buffers.scratch, self.fft.get_inplace_scratch_len());
        self.fft.process_with_scratch(bins, scratch);
        let uncounted = self.uncounted(remainder);
        let threshold = self.params.threshold_squared;
        bits.vectorized(
            #[inline(always)]
            || {
                count_below(&bins[..uncounted.start], threshold)
                    + count_below(&bins[uncounted.end..], threshold)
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
pub fn count_below(bins: &[Complex<f64>], threshold_squared: f64) -> u64 {
    let below = |bin: &Complex<f64>| u64::from(bin.norm_sqr() < threshold_squared);
    bins.iter().map(below).sum()
}
