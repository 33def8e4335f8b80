//! The strongest Fourier coefficient of a table of pattern counts.
//!
//! A coefficient sums a root of unity over the windows. For a sound source the newest symbol makes
//! each term uniform whatever came before, so the sum is a martingale although windows overlap.
//! Many flaws lie in a single coefficient, which shows them long before chi-square would.

use std::f64::consts::{PI, TAU};

use randlab_batteries::simd::vectorized;

use crate::tails;

/// The p-value of the strongest coefficient, and its index. The lowest digit of an
/// index into `counts`, in base `values`, is the newest symbol.
pub fn strongest_coefficient(counts: &[u64], values: usize) -> (f64, usize) {
    let total = counts.iter().sum::<u64>() as f64;
    let mean = total / counts.len() as f64;
    let excesses: Vec<f32> = counts
        .iter()
        .map(|&count| (count as f64 - mean) as f32)
        .collect();
    let mut squares = vectorized!(|| match values.is_power_of_two() {
        true => walsh_squares(excesses),
        false => fourier_squares(excesses, values),
    });
    // Those without the newest symbol are others again, a step earlier.
    squares
        .iter_mut()
        .step_by(values)
        .for_each(|square| *square = 0.0);
    let most = squares.iter().copied().fold(0.0, f32::max);
    let index = squares.iter().take_while(|&&square| square < most).count();
    let size = f64::from(most).sqrt().min(total);
    let ln_p = if values.is_power_of_two() {
        tails::fair_coin((total + size) / 2.0, total)
    } else {
        // A complex number of this size reaches nearly as far in one of these directions.
        const DIRECTIONS: f64 = 16.0;
        let reach = size * (PI / DIRECTIONS).cos();
        tails::least_of(tails::bennett(reach, total / 2.0, 1.0), DIRECTIONS)
    };
    (tails::least_of(ln_p, counts.len() as f64), index)
}

/// The counts added up by the phase of their term in the coefficient at `index`.
pub fn by_phase(counts: &[u64], values: usize, index: usize) -> Vec<u64> {
    let base = if values.is_power_of_two() { 2 } else { values };
    let mut sums = vec![0; base];
    for (cell, count) in counts.iter().enumerate() {
        let places = std::iter::successors(Some(1), |place| Some(place * base));
        let places = places.take_while(|&place| place <= index);
        let phase: usize = places
            .map(|at| (cell / at % base) * (index / at % base))
            .sum();
        sums[phase % base] += count;
    }
    sums
}

/// Each pass transforms the top digit and makes it the lowest, so that it reads whole runs.
#[inline(always)]
fn walsh_squares(mut table: Vec<f32>) -> Vec<f32> {
    let mut next = table.clone();
    for _ in 0..table.len().ilog2() {
        let (low, high) = table.split_at(table.len() / 2);
        for ((pair, a), b) in next.as_chunks_mut().0.iter_mut().zip(low).zip(high) {
            *pair = [a + b, a - b];
        }
        std::mem::swap(&mut table, &mut next);
    }
    table.iter_mut().for_each(|value| *value *= *value);
    table
}

#[inline(always)]
fn fourier_squares(mut real: Vec<f32>, values: usize) -> Vec<f32> {
    let (cells, run) = (real.len(), real.len() / values);
    let angles = (0..values).map(|step| (TAU * step as f64 / values as f64).sin_cos());
    let roots: Vec<(f32, f32)> = angles.map(|(sin, cos)| (cos as f32, sin as f32)).collect();
    let mut imaginary = vec![0.0; cells];
    let (mut next_real, mut next_imaginary) = (imaginary.clone(), imaginary.clone());
    let (mut sum_real, mut sum_imaginary) = (vec![0.0; run], vec![0.0; run]);
    for _ in 0..cells.ilog(values) {
        for frequency in 0..values {
            sum_real.fill(0.0);
            sum_imaginary.fill(0.0);
            let runs = real.chunks_exact(run).zip(imaginary.chunks_exact(run));
            for (digit, (real, imaginary)) in runs.enumerate() {
                let (cos, sin) = roots[digit * frequency % values];
                let sums = sum_real.iter_mut().zip(&mut sum_imaginary);
                for ((x, y), (a, b)) in sums.zip(real.iter().zip(imaginary)) {
                    *x += a * cos - b * sin;
                    *y += a * sin + b * cos;
                }
            }
            for at in 0..run {
                next_real[at * values + frequency] = sum_real[at];
                next_imaginary[at * values + frequency] = sum_imaginary[at];
            }
        }
        std::mem::swap(&mut real, &mut next_real);
        std::mem::swap(&mut imaginary, &mut next_imaginary);
    }
    for (a, b) in real.iter_mut().zip(imaginary) {
        *a = *a * *a + b * b;
    }
    real
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transforms_equal_their_definition() {
        for (values, length) in [(2usize, 5), (3, 4), (15, 2)] {
            let cells = values.pow(length);
            let table: Vec<f32> = (0..cells).map(|cell| (cell * cell % 11) as f32).collect();
            let squares = match values {
                2 => walsh_squares(table.clone()),
                _ => fourier_squares(table.clone(), values),
            };
            for (frequency, square) in squares.into_iter().enumerate() {
                let (mut real, mut imaginary) = (0.0, 0.0);
                for (cell, &count) in table.iter().enumerate() {
                    let places = (0..length).map(|place| values.pow(place));
                    let steps: usize = places.map(|place| cell / place * (frequency / place)).sum();
                    let angle = TAU * (steps % values) as f64 / values as f64;
                    real += f64::from(count) * angle.cos();
                    imaginary += f64::from(count) * angle.sin();
                }
                assert!((f64::from(square).sqrt() - real.hypot(imaginary)).abs() < 0.01);
            }
        }
    }
}
