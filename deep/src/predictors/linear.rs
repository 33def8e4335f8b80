//! Guesses each whole sample as a weighted sum of those before it.
//!
//! Hum sweeps a converter's low bits through all their values, which looks like entropy to whatever
//! sees only those bits. Oscillators without jitter give thousands of weak lines, which only a very
//! long sum can follow. So the weights come in two stages: exact ones for the last samples, which
//! remove strong tones and colour, and approximate ones for a long history of what those leave.

use std::f64::consts::PI;

use randlab_batteries::signal::{dot, values_of};

use super::transforms::Transforms;

/// The samples to learn from, at least, for each exact weight and each long one.
const SAMPLES_PER_EXACT: usize = 16;
const SAMPLES_PER_LONG: usize = 6;

/// More steps towards the long weights fit the noise: eight oscillators are guessed best after 8.
const LONG_STEPS: usize = 10;

/// The most weights of each stage.
#[derive(Clone, Copy)]
pub struct Orders {
    pub exact: usize,
    pub long: usize,
}

pub struct Linear {
    scale: Scale,
    /// By lag, so the first is zero.
    weights: Vec<f64>,
}

impl Linear {
    /// None if the samples are all the same.
    pub fn fit(
        samples: &[u64],
        width: u32,
        orders: Orders,
        transforms: &mut Transforms,
    ) -> Option<Self> {
        let (scale, mut values) = Scale::of(samples, width)?;
        let count = values.len();
        let exact = orders.exact.min(count / SAMPLES_PER_EXACT);
        let long = orders
            .long
            .min(1 << (count / SAMPLES_PER_LONG).max(1).ilog2());
        // Without a taper, the two ends would outweigh the noise under a strong tone.
        let ramp = count / 16;
        for at in 0..ramp {
            let taper = (PI / 2.0 * (at as f64 + 0.5) / ramp as f64).sin().powi(2);
            values[at] *= taper;
            values[count - 1 - at] *= taper;
        }
        let length = (count + exact + long).next_power_of_two();
        let mut power = transforms.forward(&values, length);
        power
            .iter_mut()
            .for_each(|bin| *bin = bin.norm_sqr().into());
        // The filter that gives the error of the guess.
        let mut filter = levinson(&transforms.inverse(&power)[..=exact], count);
        if long > exact {
            let first_stage = transforms.forward(&filter, length);
            power
                .iter_mut()
                .zip(&first_stage)
                .for_each(|(bin, gain)| *bin *= gain.norm_sqr());
            let covariance = transforms.inverse(&power);
            if let Some(second_stage) = long_filter(&covariance[..=long], count, transforms) {
                let taps = filter.len() + long;
                filter = transforms.filter(&second_stage, &first_stage);
                filter.truncate(taps);
            }
        }
        let mut weights = Vec::from_iter(filter.into_iter().map(|tap| -tap));
        weights[0] = 0.0;
        Some(Self { scale, weights })
    }

    /// A guess at each of `samples[from..]`.
    pub fn guesses(&self, samples: &[u64], from: usize, transforms: &mut Transforms) -> Vec<u64> {
        let reach = self.weights.len();
        let values = self.scale.centred(&samples[from - reach..]);
        let spectrum = transforms.forward(&self.weights, values.len().next_power_of_two());
        let sums = transforms.filter(&values, &spectrum);
        (sums[reach..values.len()]
            .iter()
            .map(|&sum| self.scale.nearest(sum)))
        .collect()
    }
}

/// The error filter with the least squared error, by Levinson and Durbin's recursion, of the order
/// that Akaike's criterion prefers on `count` samples.
fn levinson(covariance: &[f64], count: usize) -> Vec<f64> {
    // A trace of white noise keeps the recursion stable on a pure tone.
    let (mut filter, mut error) = (vec![1.0], covariance[0] * (1.0 + 1e-13));
    let (mut best, mut least) = (filter.clone(), error.ln());
    let reversed = Vec::from_iter(covariance.iter().rev().copied());
    for order in 1..covariance.len() {
        let reflection = -dot(&filter, &reversed[reversed.len() - 1 - order..]) / error;
        error *= 1.0 - reflection * reflection;
        if error.is_nan() || error <= 0.0 {
            break;
        }
        filter.push(0.0);
        let mirrored = filter.iter().zip(filter.iter().rev());
        filter = mirrored
            .map(|(own, other)| own + reflection * other)
            .collect();
        // 3 in place of Akaike's 2, since the taper costs some of the samples.
        let score = error.ln() + 3.0 * order as f64 / count as f64;
        if score < least {
            (best, least) = (filter.clone(), score);
        }
    }
    best
}

/// An error filter for a nearly white signal, by conjugate gradients. None if the `covariance` of
/// `count` samples is no greater than that of noise.
fn long_filter(covariance: &[f64], count: usize, transforms: &mut Transforms) -> Option<Vec<f64>> {
    let order = covariance.len() - 1;
    let mut residual = covariance[1..].to_vec();
    let mut norm = dot(&residual, &residual);
    let of_noise = (1.2 * order as f64 + 8.0 * (order as f64).sqrt()) / count as f64;
    if norm <= of_noise * covariance[0].powi(2) {
        return None;
    }
    // The Toeplitz matrix of the covariances, as a corner of a circulant one.
    let circle = covariance.iter().chain(covariance[1..order].iter().rev());
    let matrix = transforms.forward(&Vec::from_iter(circle.copied()), 2 * order);
    let (mut weights, mut direction) = (vec![0.0; order], residual.clone());
    for _ in 0..LONG_STEPS {
        let image = transforms.filter(&direction, &matrix);
        let step = norm / dot(&direction, &image);
        if !step.is_finite() {
            break;
        }
        for at in 0..order {
            weights[at] += step * direction[at];
            residual[at] -= step * image[at];
        }
        let earlier = std::mem::replace(&mut norm, dot(&residual, &residual));
        (direction.iter_mut().zip(&residual))
            .for_each(|(it, residual)| *it = residual + norm / earlier * *it);
    }
    Some(
        [1.0]
            .into_iter()
            .chain(weights.iter().map(|weight| -weight))
            .collect(),
    )
}

/// How samples are read as numbers, and which numbers they take.
pub struct Scale {
    width: u32,
    signed: bool,
    mean: f64,
    least: f64,
    most: f64,
    /// They differ by multiples of this, as the codes of a converter in a wider word do.
    step: f64,
}

impl Scale {
    /// With the centred values. They are read as signed if they then vary less, since the kept bits
    /// are the same either way and a user need not have said. None if they are all the same.
    pub fn of(samples: &[u64], width: u32) -> Option<(Self, Vec<f64>)> {
        let tail = &samples[samples.len().saturating_sub(1 << 14)..];
        let roughness = |signed| {
            let values = values_of(tail, width, signed);
            values
                .windows(2)
                .map(|pair| (pair[1] - pair[0]).powi(2))
                .sum::<f64>()
        };
        let signed = width > 1 && roughness(true) < roughness(false);
        let mut values = values_of(samples, width, signed);
        let first = *values.first()?;
        let (mut least, mut most, mut sum, mut step) = (first, first, 0.0, 0);
        for &value in &values {
            (least, most, sum) = (least.min(value), most.max(value), sum + value);
            if step != 1 {
                step = common_divisor(step, (value - first).abs() as u64);
            }
        }
        let (mean, step) = (sum / values.len() as f64, step as f64);
        values.iter_mut().for_each(|value| *value -= mean);
        (step > 0.0).then_some((
            Self {
                width,
                signed,
                mean,
                least,
                most,
                step,
            },
            values,
        ))
    }

    fn centred(&self, samples: &[u64]) -> Vec<f64> {
        let mut values = values_of(samples, self.width, self.signed);
        values.iter_mut().for_each(|value| *value -= self.mean);
        values
    }

    /// The sample that is nearest to a centred value.
    fn nearest(&self, centred: f64) -> u64 {
        let above = (centred + self.mean).clamp(self.least, self.most) - self.least;
        let steps = (above / self.step + 0.5) as i64;
        (self.least + steps as f64 * self.step) as i64 as u64
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if a == 0 { b } else { common_divisor(b % a, a) }
}
