//! Whether the predictors of `assess` leave honest noise its figure.
//!
//! Each source is simulated together with the chance of its likeliest next sample, given its whole
//! hidden state. No predictor can do better than that, so it gives a floor for the true entropy.

use std::convert::Infallible;
use std::f64::consts::{SQRT_2, TAU};

use anyhow::Result;
use randlab_batteries::Unattended;
use randlab_batteries::sp800_90b::{Samples, non_iid};
use randlab_deep::predictors::{Capture, copies, keep, predict};
use randlab_schema::assessment::Prediction;
use randlab_schema::stats::entropy::{Assessed, Origin};
use randlab_sources::TestSource;
use statrs::function::erf::erf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// Independent bits.
    Biased,
    /// Bits that tend to repeat or to alternate.
    Sticky,
    /// Bits whose bias wanders.
    Drifting,
    /// A converter's low bits, on Gaussian noise through a low-pass filter.
    Filtered,
    /// The same on white noise over one to three tones.
    Hum,
    /// The same on white noise and flicker, from eight filters an octave and a half apart.
    Flicker,
    /// As hum, but only the kept bits were stored, so the tones hide in what looks uniform.
    Wrapped,
    /// Gaussian noise through two sharp resonators, of which only the kept bits were stored.
    Resonant,
}

/// What came of one source. Entropy is in bits a sample.
pub struct Trial {
    /// The lowest of the predictors' bounds.
    pub bound: f64,
    /// From the highest chance of the likeliest sample, and from its mean.
    pub worst_entropy: f64,
    pub mean_entropy: f64,
    /// The standard's estimate, where the bound is below `mean_entropy` and so might wrongly lower it.
    pub standard: Option<f64>,
}

impl Trial {
    /// The bound is not valid.
    pub fn is_below_truth(&self) -> bool {
        self.bound < self.worst_entropy - 1e-9
    }

    /// It lowers the figure below the source's mean entropy, as it may where that varies.
    pub fn lowers_figure(&self) -> bool {
        self.standard > Some(self.bound)
    }
}

/// Uniform and normal values from a sound stream.
struct Draws(std::vec::IntoIter<[u8; 4]>);

impl Draws {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        let word = u32::from_le_bytes(self.0.next().unwrap_or_default());
        low + (high - low) * (f64::from(word) + 0.5) / 4_294_967_296.0
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.between(0.0, 1.0).ln()).sqrt() * self.between(0.0, TAU).cos()
    }
}

/// Samples, each with the chance that its likeliest value had, and the bits that are kept of them.
fn simulate(kind: Kind, count: usize, seed: u64) -> (Vec<(u64, f64)>, u32) {
    let words = TestSource::Chacha20.bytes(4 * (3 * count + 64), seed);
    let mut draw = Draws(Vec::from(words.as_chunks().0).into_iter());
    let (strength, period) = (draw.between(0.0, 1.0), 2f64.powf(draw.between(8.0, 20.0)));
    if let Kind::Biased | Kind::Sticky | Kind::Drifting = kind {
        let mut last = 0;
        let bit = |at: usize| {
            let ones = match kind {
                Kind::Biased => 0.5 + 0.45 * strength,
                Kind::Sticky => 0.5 + 0.8 * (strength - 0.5) * (2.0 * last as f64 - 1.0),
                _ => 0.5 + 0.1 * strength * (TAU * at as f64 / period).sin(),
            };
            last = u64::from(draw.between(0.0, 1.0) < ones);
            (last, ones.max(1.0 - ones))
        };
        return ((0..count).map(bit).collect(), 1);
    }

    let (sigma, kept) = (
        2f64.powf(draw.between(-1.0, 3.0)),
        match kind {
            Kind::Resonant => draw.between(4.0, 9.0),
            Kind::Wrapped => draw.between(1.0, 7.0),
            _ => draw.between(1.0, 5.0),
        } as u32,
    );
    let tone = |_| {
        [
            2f64.powf(draw.between(0.0, 9.0)),
            2f64.powf(draw.between(-12.0, 1.0)),
        ]
    };
    let tones = Vec::from_iter((0..1 + seed % 3).map(tone));
    let chances = Vec::from_iter(
        (0..=PLACES).map(|place| likeliest(place as f64 / PLACES as f64, sigma, kept)),
    );
    let (mut noise, mut filtered, mut poles) = (0.0, 0.0, [0.0; 8]);
    let code = |at: usize| {
        let level = match kind {
            Kind::Filtered => {
                filtered = 0.98 * strength * (filtered + noise);
                filtered
            }
            Kind::Resonant => {
                let step =
                    |last: f64, before: f64| 1.98 * (3.0 * strength).cos() * last - 0.9801 * before;
                // The last noise has gone through both.
                poles[..4].iter_mut().step_by(2).for_each(|it| *it += noise);
                let first = step(poles[0], poles[1]);
                let second = first + step(poles[2], poles[3]);
                poles = [first, poles[0], second, poles[2], 0.0, 0.0, 0.0, 0.0];
                second.rem_euclid(256.0)
            }
            Kind::Hum | Kind::Wrapped => tones
                .iter()
                .map(|[size, step]| size * (step * at as f64).sin())
                .sum(),
            _ => {
                // The poles take turns, and each forgets three times as slowly as the one before.
                let (pole, rate) = (&mut poles[at % 8], 3f64.powi(-((at % 8) as i32)));
                *pole += rate.sqrt() * draw.between(-1.0, 1.0) - rate * *pole;
                2.0 * strength * sigma * poles.iter().sum::<f64>()
            }
        };
        noise = sigma * draw.normal();
        let level = 2048.5 + level;
        let place = (level.fract() * PLACES as f64).round() as usize;
        let stored = if let Kind::Wrapped | Kind::Resonant = kind {
            kept
        } else {
            16
        };
        ((level + noise) as u64 % (1 << stored), chances[place])
    };
    ((0..count).map(code).collect(), kept)
}

/// The places between two codes for which the chances are worked out.
const PLACES: usize = 256;

/// The chance of the likeliest low `bits` of a code, for Gaussian noise around a level this far into it.
fn likeliest(level: f64, sigma: f64, bits: u32) -> f64 {
    let below = |edge: i32| erf((f64::from(edge) - level) / sigma / SQRT_2) / 2.0;
    (-256..=256)
        .step_by(1 << bits)
        .map(|code| below(code + 1) - below(code))
        .sum()
}

pub fn trial(kind: Kind, count: usize, seed: u64) -> Result<Trial> {
    let (simulated, kept) = simulate(kind, count, seed);
    let (samples, chances): (Vec<u64>, Vec<f64>) = simulated.into_iter().unzip();
    let captures = [Capture::<Infallible> {
        name: "",
        samples: count as u64,
        width: samples
            .iter()
            .max()
            .map_or(1, |most| most.max(&1).ilog2() + 1),
        read: Box::new(|range| Ok(samples[range.start as usize..range.end as usize].to_vec())),
    }];
    let mask = (1 << kept) - 1;
    let found = [predict(&captures[0], mask)?, copies(&captures, mask)?].concat();
    let bound = Prediction::lowest(&found).map_or(kept.into(), |it| it.min_entropy);
    let mean_entropy = -(chances.iter().sum::<f64>() / count as f64).log2();
    let standard = || {
        let samples = Samples::from_low_bits(&keep(mask, &samples), kept as u8)?;
        anyhow::Ok(match non_iid(&samples, Origin::Raw, &Unattended)? {
            Assessed::Varied(estimates) => estimates.min_entropy(),
            Assessed::Constant => 0.0,
        })
    };
    Ok(Trial {
        bound,
        worst_entropy: -chances.iter().copied().fold(0.0, f64::max).log2(),
        mean_entropy,
        standard: (bound < mean_entropy - 1e-9).then(standard).transpose()?,
    })
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn each_kind_is_bounded_between_its_entropy_and_not_far_above() {
        for (&kind, seed) in Kind::VARIANTS.iter().zip(1..) {
            let found = trial(kind, 40_000, seed).unwrap();
            assert!(
                !found.is_below_truth()
                    && (kind == Kind::Resonant || found.bound < found.mean_entropy + 0.6),
                "{kind}: {}",
                found.bound
            );
        }
    }
}
