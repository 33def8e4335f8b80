//! Guesses each sample from those before it, as a weighted sum.
//!
//! SP 800-90B's estimators see only the bits that are kept, and treat values as symbols. Hum that
//! sweeps a converter's low bits through their range therefore looks like entropy to them. The whole
//! samples give the hum away, and the rate at which any predictor guesses right limits min-entropy.

use std::f64::consts::PI;

use crate::signal::{dot, values_of};

/// The earlier samples in the sum. Each tone that it follows adds about 4 / `ORDER` to the variance
/// of its error, so this leaves a few tones little to hide.
const ORDER: usize = 100;

/// The rate of right guesses is lowered by this many standard deviations, so that the limit is
/// below the truth less than once in a million.
const SIGMAS: f64 = 5.0;

/// Fewer samples would let the weights learn the noise itself.
const LEAST_SAMPLES: usize = 1000 * ORDER;

/// The most min-entropy that the bits in `mask` of these `width`-bit samples can have, given how
/// often they were guessed. None where the guesses show nothing.
pub fn entropy_limit(samples: &[u64], width: u32, signed: bool, mask: u64) -> Option<f64> {
    if samples.len() < LEAST_SAMPLES {
        return None;
    }
    let mut values = values_of(samples, width, signed);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    let weights = weights(&values)?;
    let guesses = values
        .windows(ORDER)
        .map(|earlier| (dot(&weights, earlier) + mean).round() as i64 as u64);
    let right = guesses
        .zip(&samples[ORDER..])
        .filter(|&(guess, sample)| (guess ^ sample) & mask == 0)
        .count() as f64;
    let total = (samples.len() - ORDER) as f64;
    let rate = (right - SIGMAS * (right * (1.0 - right / total)).sqrt()) / total;
    (rate > 0.0).then(|| -rate.log2())
}

/// The weights with the least squared error, oldest sample first, by Levinson and Durbin's recursion.
fn weights(values: &[f64]) -> Option<Vec<f64>> {
    // Without a taper, the two ends would outweigh the noise under a strong tone.
    let taper =
        |(index, value): (usize, &f64)| value * (PI * index as f64 / values.len() as f64).sin();
    let tapered: Vec<f64> = values.iter().enumerate().map(taper).collect();
    let covariance: Vec<f64> = (0..=ORDER)
        .map(|lag| dot(&tapered, &tapered[lag..]))
        .collect();
    // A trace of white noise keeps the recursion stable on a pure tone.
    let (mut weights, mut error) = (Vec::new(), covariance[0] * (1.0 + 1e-12));
    for order in 1..=ORDER {
        let reflection = (covariance[order] - dot(&weights, &covariance[1..])) / error;
        let updated = weights
            .iter()
            .zip(weights.iter().rev())
            .map(|(own, mirrored)| own - reflection * mirrored);
        weights = [reflection].into_iter().chain(updated).collect();
        error *= 1.0 - reflection * reflection;
    }
    weights
        .iter()
        .all(|weight| weight.is_finite())
        .then_some(weights)
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn hum_adds_nothing_to_the_limit_and_noise_keeps_all_of_its_entropy() {
        // The ones in a nibble are 2 with a chance of 6 in 16, and a guess can do no better.
        let truth = -(6.0f64 / 16.0).log2();
        let bytes = TestSource::Chacha20.bytes(200_000, 1);
        let noise = bytes.iter().map(|byte| f64::from((byte & 15).count_ones()));
        for amplitude in [0.0, 300.0] {
            let hum = |index: usize| amplitude * (index as f64 / 31.7).sin();
            let samples: Vec<u64> = noise
                .clone()
                .enumerate()
                .map(|(index, noise)| (2000.0 + hum(index) + noise).round() as u64)
                .collect();
            let limit = entropy_limit(&samples, 12, false, 15).unwrap();
            assert!(
                (truth..truth + 0.15).contains(&limit),
                "{amplitude}: {limit}"
            );
        }
        let uniform: Vec<u64> = bytes.into_iter().map(u64::from).collect();
        assert!(entropy_limit(&uniform, 8, false, 255).unwrap() >= 8.0);
        assert_eq!(entropy_limit(&vec![7; 200_000], 8, false, 255), None);
    }
}
