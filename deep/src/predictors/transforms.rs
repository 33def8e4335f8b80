//! Convolution and autocorrelation of long sequences, by Fourier transforms.

use std::collections::HashMap;
use std::sync::Arc;

use randlab_fft::RealToComplex;
use randlab_fft::num_complex::Complex64;

/// Plans by their length, which is a power of two and at least 2.
#[derive(Default)]
pub struct Transforms(HashMap<usize, Arc<dyn RealToComplex<f64>>>);

impl Transforms {
    /// The spectrum of `values`, padded with zeros to `length`.
    pub fn forward(&mut self, values: &[f64], length: usize) -> Vec<Complex64> {
        let mut padded = Vec::with_capacity(length);
        padded.extend_from_slice(values);
        padded.resize(length, 0.0);
        self.of(padded)
    }

    fn of(&mut self, mut values: Vec<f64>) -> Vec<Complex64> {
        let length = values.len();
        let plan = self
            .0
            .entry(length)
            .or_insert_with(|| randlab_fft::real_f64(length));
        let mut spectrum = plan.make_output_vec();
        // It fails only on buffers of another length than the plan's.
        let _ = plan.process(&mut values, &mut spectrum);
        spectrum
    }

    /// Hartley's transform is its own inverse, so the forward plan serves.
    pub fn inverse(&mut self, spectrum: &[Complex64]) -> Vec<f64> {
        let mut values = hartley(&self.of(hartley(spectrum)));
        let scale = (values.len() as f64).recip();
        values.iter_mut().for_each(|value| *value *= scale);
        values
    }

    /// The circular convolution of `values` with the filter that has this `spectrum`.
    pub fn filter(&mut self, values: &[f64], spectrum: &[Complex64]) -> Vec<f64> {
        let mut product = self.forward(values, 2 * (spectrum.len() - 1));
        product.iter_mut().zip(spectrum).for_each(|(a, b)| *a *= b);
        self.inverse(&product)
    }
}

fn hartley(spectrum: &[Complex64]) -> Vec<f64> {
    let mirrored = spectrum[1..spectrum.len() - 1].iter().rev();
    let lower = spectrum.iter().map(|bin| bin.re - bin.im);
    lower.chain(mirrored.map(|bin| bin.re + bin.im)).collect()
}
