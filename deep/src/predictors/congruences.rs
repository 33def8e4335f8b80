//! Finds the bits of a sample that come from a congruential generator modulo a power of two.
//!
//! At every 2^j-th step such a generator is a polynomial in the step, of a degree near its bits over
//! j. A sum of ± samples that cancels every such polynomial is then zero, but for what was cut off.
//! Each bit is the top one of a smaller generator, so the parity of its terms leans to one side.
//! That guesses the next bit only a little better than chance, but leaves no doubt where it is from.

use randlab_schema::assessment::{Prediction, Predictor, Rule};

use super::recurrences::Lane;
use super::{Capture, keep, positions};

/// The shortest sums that cancel polynomials of degree 1 to 4 (the Prouhet-Tarry-Escott problem), as
/// the places of their terms. Their parities lean by 0.33, 0.13, 0.054 and 0.022, and in one window
/// the last sees through about 80 bits of state.
const SUMS: [&[usize]; 4] = [
    &[0, 1, 2, 3],
    &[0, 1, 2, 4, 5, 6],
    &[0, 1, 2, 4, 7, 9, 10, 11],
    &[0, 1, 2, 4, 8, 10, 14, 16, 17, 18],
];

const WINDOW: u64 = 1 << 20;
const STRIDE_BITS: std::ops::RangeInclusive<u32> = 6..=18;

/// A parity must lean by this many standard deviations, beyond this many times its controls.
const SIGMAS: f64 = 8.0;
const CONTRAST: f64 = 3.0;

/// How far the parity of the bits at `lags` leans, from 0 to 1, over the last `words` words.
fn lean(lane: &Lane, words: usize, lags: impl Iterator<Item = usize>) -> f64 {
    let sums = lane.sums(words, lags);
    let ones: u32 = sums.iter().map(|word| word.count_ones()).sum();
    (f64::from(ones) / (32 * words) as f64 - 1.0).abs()
}

/// The lean of one sum, if nothing but a generator explains it. Bias, drift and hum make it lean as
/// much at a stride that is no power of two. What is locked to such a stride shows in pairs of terms.
fn confirmed(lane: &Lane, samples: usize, places: &[usize], stride: usize) -> Option<f64> {
    let span = places[places.len() - 1];
    let words = (samples.checked_sub(span * (stride + 1))? / 64).checked_sub(2)?;
    let deviation = (64.0 * words as f64).sqrt().recip();
    let at = |stride: usize| lean(lane, words, places.iter().map(|place| place * stride));
    let own = at(stride);
    let room = (own - SIGMAS * deviation) / CONTRAST;
    let pairs = (1..=span).map(|times| lean(lane, words, [0, times * stride].into_iter()));
    let mut controls = [stride - 1, stride + 1].into_iter().map(at).chain(pairs);
    (room > 0.0 && controls.all(|control| control < room + 3.0 * deviation)).then_some(own)
}

/// The first window in which the most bits of `mask` are a generator's. They count for nothing, so
/// its bound is the number of the others.
pub fn congruence<E>(capture: &Capture<'_, E>, mask: u64) -> Result<Option<Prediction>, E> {
    let mut found = Vec::new();
    for window in 1..=capture.samples.div_ceil(WINDOW) {
        let end = capture.samples.min(window * WINDOW);
        let first_sample = end.saturating_sub(WINDOW);
        let kept = keep(mask, &(capture.read)(first_sample..end)?);
        let (mut bits, mut least_lean) = (Vec::new(), 1.0f64);
        for (bit, position) in (0..).zip(positions(mask)) {
            let lane = Lane::of(&kept, bit, kept.len());
            let mut sums = (SUMS.iter()).flat_map(|sum| STRIDE_BITS.map(move |it| (sum, 1 << it)));
            if let Some(lean) = sums.find_map(|(sum, by)| confirmed(&lane, kept.len(), sum, by)) {
                bits.push(position);
                least_lean = least_lean.min(lean);
            }
        }
        found.extend((!bits.is_empty()).then(|| Prediction {
            name: Predictor::Congruence,
            capture: capture.name.to_owned(),
            hit_rate: least_lean.midpoint(1.0),
            min_entropy: f64::from(mask.count_ones()) - bits.len() as f64,
            first_sample,
            samples: end - first_sample,
            rule: Rule {
                bits,
                bits_alone: true,
                ..Rule::default()
            },
        }));
    }
    Ok(Prediction::lowest(&found).cloned())
}
