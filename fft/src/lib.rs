//! Plans of forward Fourier transforms.
//!
//! RustFFT's planners are generic, so each crate that calls one compiles all of their algorithms
//! again, which takes most of a minute. Here they are compiled once, and never after a change
//! elsewhere.

use std::sync::Arc;

use realfft::RealFftPlanner;
pub use realfft::RealToComplex;
use rustfft::FftPlanner;
pub use rustfft::{Fft, num_complex};

pub fn real_f32(length: usize) -> Arc<dyn RealToComplex<f32>> {
    RealFftPlanner::new().plan_fft_forward(length)
}

pub fn real_f64(length: usize) -> Arc<dyn RealToComplex<f64>> {
    RealFftPlanner::new().plan_fft_forward(length)
}

pub fn complex_f64(length: usize) -> Arc<dyn Fft<f64>> {
    FftPlanner::new().plan_fft_forward(length)
}
