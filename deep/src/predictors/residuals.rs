//! Tells a generator's lattice from that of filtered noise whose values wrap round.
//!
//! Both keep a weighted sum near a constant. A generator misses it by what truncation cut from each
//! term, and that follows from the weights. Noise misses it by more.

use std::f64::consts::{PI, TAU};

use randlab_fft::num_complex::Complex64;

use super::Capture;
use super::relations::{SIZES, weights};

/// A rule may hold for only a while, so it is fitted and measured in this many places.
const PLACES: u64 = 8;
const FITTED: usize = 256;
const MEASURED: usize = 4096;

/// The mean direction of so many uniform sums is this long once in e^40 times.
const LEAST_LENGTH: f64 = 0.1;

/// The variance of the sums is measured to about 3%, so this many times that of truncation is noise.
const NOISY: f64 = 1.15;

/// Whether the first `samples` obey a rule, and always with noise. `numbers` turns them into numbers
/// below `size`, which is at most 2^32.
pub fn hold_noise<E>(
    capture: &Capture<'_, E>,
    samples: u64,
    size: u64,
    numbers: impl Fn(&[u64]) -> Vec<u32>,
) -> Result<bool, E> {
    let length = (FITTED + MEASURED) as u64;
    let Some(room) = samples.max(length).min(capture.samples).checked_sub(length) else {
        return Ok(false);
    };
    let mut ratios = Vec::new();
    for first in (0..PLACES).map(|place| room * place / (PLACES - 1)) {
        ratios.extend(excess(
            &numbers(&(capture.read)(first..first + length)?),
            size,
        ));
    }
    Ok(!ratios.is_empty() && ratios.iter().all(|&ratio| ratio > NOISY))
}

/// The variance of the closest rule's sums over what truncation gives, if any rule holds.
fn excess(numbers: &[u32], size: u64) -> Option<f64> {
    let bits = size.next_power_of_two().ilog2();
    let (fitted, measured) = numbers.split_at(FITTED);
    let measure = |weights: Vec<i32>| {
        let direction = |window: &[u32]| {
            let terms = window.iter().rev().zip(&weights);
            let sum: i128 = terms.map(|(&a, &b)| i128::from(a) * i128::from(b)).sum();
            Complex64::cis(TAU * sum.rem_euclid(size.into()) as f64 / size as f64)
        };
        let directions = measured.windows(weights.len()).map(direction);
        let count = directions.len() as f64;
        let length = directions.sum::<Complex64>().norm() / count;
        let angles = weights.iter().filter(|&&it| it != 0);
        let angles = angles.map(|&weight| PI * f64::from(weight) / size as f64);
        let by_truncation: f64 = angles.map(|angle| (angle.sin() / angle).abs()).product();
        // The floor stands for the rounding in the sum of directions.
        (length, length.ln() / by_truncation.ln().min(-1e-9))
    };
    let scaled = |&number: &u32| ((u64::from(number) << bits) / size) as u32;
    let fit = |terms| weights(fitted.iter().rev().map(scaled), terms, bits);
    let rules = SIZES.into_iter().filter(|_| bits > 1).filter_map(fit);
    let (length, ratio) = rules.map(measure).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (length > LEAST_LENGTH).then_some(ratio)
}
