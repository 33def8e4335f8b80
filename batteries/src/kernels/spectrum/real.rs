//! The partial transform with remainder 0, whose input is real and so takes half the work.

use std::sync::Arc;

use randlab_fft::RealToComplex;
use randlab_fft::num_complex::Complex;

use super::params::{DftParams, MAX_ROWS};
use super::partial::count_below;
use crate::kernels::Bits;

/// In double precision.
pub struct RealTransform {
    params: DftParams,
    fft: Arc<dyn RealToComplex<f64>>,
}

#[derive(Default)]
pub struct Buffers {
    sums: Vec<f64>,
    bins: Vec<Complex<f64>>,
    scratch: Vec<Complex<f64>>,
}

impl RealTransform {
    pub fn new(params: DftParams) -> Self {
        let fft = randlab_fft::real_f64(params.columns());
        Self { params, fft }
    }

    /// The count below the threshold, and the largest squared modulus of any bin.
    pub fn summarize(
        &self,
        bits: &Bits,
        [low, high]: &[Vec<u8>; 2],
        buffers: &mut Buffers,
    ) -> Option<(u64, f64)> {
        let (params, columns) = (self.params, self.params.columns());
        let Buffers {
            sums,
            bins,
            scratch,
        } = buffers;
        sums.resize(columns, 0.0);
        bins.resize(self.fft.complex_len(), Complex::ZERO);
        scratch.resize(self.fft.get_scratch_len(), Complex::ZERO);
        let (rows, long_columns) = ((params.bits / columns) as i32, params.bits % columns);
        bits.vectorized(
            #[inline(always)]
            || {
                for (sum, (a, b)) in sums.iter_mut().zip(low.iter().zip(high)) {
                    *sum = f64::from(2 * (a.count_ones() + b.count_ones()) as i32 - rows);
                }
                sums[..long_columns].iter_mut().for_each(|sum| *sum -= 1.0);
            },
        );
        self.fft.process_with_scratch(sums, bins, scratch).ok()?;
        let counted = &bins[..params.bins.div_ceil(MAX_ROWS)];
        Some(bits.vectorized(
            #[inline(always)]
            || {
                // Positive numbers are ordered as their bits are, and integers vectorise better.
                let peak = bins
                    .iter()
                    .map(|bin| bin.norm_sqr().to_bits() as i64)
                    .fold(0, i64::max);
                (
                    count_below(counted, params.threshold_squared),
                    f64::from_bits(peak as u64),
                )
            },
        ))
    }
}
