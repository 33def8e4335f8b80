//! Finds a value that is the sum or difference of two earlier ones where each has only a few bits,
//! as dice have. The rule is then too blurred to be looked up, but it shows in an average.
//!
//! Each word is an angle. If x[n] = x[n-r] + x[n-s], the angle x[n] - x[n-r] - x[n-s] stays near a
//! constant. For each r, one Fourier transform gives the mean of its direction for every s.

use std::f64::consts::TAU;

use randlab_fft::num_complex::Complex64;
use rayon::prelude::*;

use super::meeting::Operation::{self, Minus, Plus};

/// The sign and the lag of each earlier term.
pub type Terms = [(Operation, usize); 2];

/// The direction of each word of `bits` bits.
pub fn directions(words: &[u64], bits: u32) -> Vec<Complex64> {
    let turn = TAU / 2f64.powi(bits as i32);
    let angles = words.iter().map(|&word| word as f64 * turn);
    angles.map(Complex64::cis).collect()
}

/// What takes a term of this sign away from an angle.
fn removing(operation: Operation, direction: Complex64) -> Complex64 {
    match operation {
        Plus => direction.conj(),
        _ => direction,
    }
}

/// The sum of the directions of what `terms` leave of each word from `first` on.
pub fn resultant(directions: &[Complex64], first: usize, terms: Terms) -> Complex64 {
    let left = |at: usize| {
        let removed = terms.map(|(operation, lag)| removing(operation, directions[at - lag]));
        directions[at] * removed[0] * removed[1]
    };
    (first..directions.len()).map(left).sum()
}

/// The terms, with lags up to `lags`, whose [`resultant`] from the word at `lags` on is longest.
pub fn learn(directions: &[Complex64], lags: usize) -> Option<Terms> {
    let length = directions.len();
    let plan = randlab_fft::complex_f64(length);
    let transform = |mut values: Vec<Complex64>| {
        plan.process(&mut values);
        values
    };
    let spectrum = |operation| {
        transform(
            directions
                .iter()
                .map(|&z| removing(operation, z).conj())
                .collect(),
        )
    };
    let spectra = [Plus, Minus].map(|operation| (operation, spectrum(operation)));
    let best_with = |lag: usize| {
        let mut best = (0.0, [(Plus, lag); 2]);
        // Minus and then plus is met at the other term's lag.
        for (first, seconds) in [(Plus, &spectra[..]), (Minus, &spectra[1..])] {
            let left = (0..length).map(|at| match at < lags {
                true => Complex64::ZERO,
                false => directions[at] * removing(first, directions[at - lag]),
            });
            let left = transform(left.collect());
            for (second, spectrum) in seconds {
                let products = left.iter().zip(spectrum).map(|(a, b)| a.conj() * b);
                let sums = transform(products.collect());
                for (other, sum) in sums.iter().enumerate().take(lags + 1).skip(1) {
                    // A term and its opposite leave only the word itself.
                    if sum.norm_sqr() > best.0 && (other != lag || first == *second) {
                        best = (sum.norm_sqr(), [(first, lag), (*second, other)]);
                    }
                }
            }
        }
        best
    };
    let each: Vec<_> = (1..=lags).into_par_iter().map(best_with).collect();
    let (_, terms) = each.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(terms)
}

/// The chance that `count` directions, each uniform whatever came before, add up to `reach` along a
/// direction that was fixed beforehand. A cosine is sub-Gaussian with a variance of 1/2.
pub fn ln_p(reach: f64, count: usize) -> f64 {
    -reach.max(0.0).powi(2) / count as f64
}
