//! The three estimators that are defined for bits only.

use randlab_schema::stats::entropy::{Counts, Estimate, Estimator};

use super::bound::{Z, bisect, entropy};
use super::samples::Sequence;
use crate::{Control, Stopped};

/// The collision estimate (6.3.2). Among bits, a collision takes two steps or three.
pub fn collision(bits: &[u8]) -> Estimate {
    let (mut position, mut found) = (0, 0);
    while position + 1 < bits.len() {
        let next = position + 2 + usize::from(bits[position] ^ bits[position + 1]);
        if next > bits.len() {
            break;
        }
        position = next;
        found += 1;
    }
    let v = found as f64;
    let share_of_threes = (position - 2 * found) as f64 / v;
    let deviation = (share_of_threes * (1.0 - share_of_threes) / (v - 1.0)).sqrt();
    let mean = (2.0 + share_of_threes - Z * deviation).clamp(2.0, 2.5);
    Estimate {
        estimator: Estimator::Collision,
        // Step 7 reduces to mean = 2 + 2 p (1 - p).
        min_entropy: entropy(0.5 + (1.25 - mean / 2.0).sqrt()),
        counts: Counts::Collisions(found as u64),
    }
}

/// The Markov estimate (6.3.3): the likeliest 128 bits under a first-order model.
pub fn markov(bits: &Sequence) -> Estimate {
    let symbols = &bits.symbols;
    let both = symbols
        .iter()
        .zip(&symbols[1..])
        .map(|(a, b)| u32::from(a & b));
    let both = u64::from(both.fold(0, u32::wrapping_add));
    // The pairs with just one 1, which is first or second.
    let [falls, rises] =
        [bits.len() - 1, 0].map(|end| bits.counts[1] as u64 - u64::from(symbols[end]) - both);
    let pairs = [
        [bits.len() as u64 - 1 - rises - falls - both, rises],
        [falls, both],
    ];
    let cost = |part: u64, whole: u64| entropy(part as f64 / whole.max(1) as f64);
    let step = pairs.map(|from| from.map(|count| cost(count, from[0] + from[1])));
    let candidates = [(0, 1), (1, 0)].into_iter().flat_map(|(a, b)| {
        let start = cost(bits.counts[a] as u64, bits.len() as u64);
        [
            start + 127.0 * step[a][a],
            start + 64.0 * step[a][b] + 63.0 * step[b][a],
            start + step[a][b] + 126.0 * step[b][b],
        ]
    });
    Estimate {
        estimator: Estimator::Markov,
        min_entropy: candidates.fold(128.0, f64::min) / 128.0,
        counts: Counts::None,
    }
}

/// Bits in a block (b), blocks that only fill the dictionary (d), and the factor c, of 6.3.4.
const BLOCK_BITS: usize = 6;
const DICTIONARY: usize = 1000;
const DEVIATION_FACTOR: f64 = 0.5907;

/// The compression estimate (6.3.4), if two blocks are left after the dictionary.
pub fn compression(bits: &[u8], control: &dyn Control) -> Result<Option<Estimate>, Stopped> {
    let blocks = bits.len() / BLOCK_BITS;
    if blocks < DICTIONARY + 2 {
        return Ok(None);
    }
    let mut last_seen = [0; 1 << BLOCK_BITS];
    let mut distances = vec![0u32; blocks + 1];
    for (index, block) in (1..).zip(bits.chunks_exact(BLOCK_BITS)) {
        let value = block.iter().fold(0, |v, &bit| v << 1 | usize::from(bit));
        distances[index - last_seen[value]] += u32::from(index > DICTIONARY);
        last_seen[value] = index;
    }
    let logs: Vec<f64> = (0..=blocks).map(|u| (u as f64).log2()).collect();
    let (mut sum, mut squares) = (0.0, 0.0);
    for (&count, log) in distances.iter().zip(&logs).skip(1) {
        sum += f64::from(count) * log;
        squares += f64::from(count) * log * log;
    }
    let v = (blocks - DICTIONARY) as f64;
    let mean = sum / v;
    let deviation = DEVIATION_FACTOR * (squares / (v - 1.0) - mean * mean).sqrt();
    let target = mean - Z * deviation / v.sqrt();

    let others = (last_seen.len() - 1) as f64;
    let is_below = |p: f64| {
        control.check()?;
        let expected = weighted_log(p, &logs) + others * weighted_log((1.0 - p) / others, &logs);
        Ok(expected / v > target)
    };
    let uniform = 1.0 / last_seen.len() as f64;
    let p = if is_below(uniform)? {
        bisect(uniform, is_below)?
    } else {
        uniform
    };
    Ok(Some(Estimate {
        estimator: Estimator::Compression,
        min_entropy: entropy(p) / BLOCK_BITS as f64,
        counts: Counts::None,
    }))
}

/// v × G(z) of step 7, with the double sum gathered by distance.
fn weighted_log(z: f64, logs: &[f64]) -> f64 {
    /// Once the chance of no repeat is below this, further terms vanish in rounding.
    const NEGLIGIBLE: f64 = 1e-24;

    let blocks = logs.len() - 1;
    let (mut sum, mut unseen) = (0.0, 1.0);
    for (distance, log) in logs.iter().enumerate().skip(1) {
        let repeats = z * (blocks - distance.max(DICTIONARY)) as f64;
        let first_sightings = f64::from(u8::from(distance > DICTIONARY));
        sum += log * unseen * (repeats + first_sightings);
        unseen *= 1.0 - z;
        if unseen < NEGLIGIBLE {
            break;
        }
    }
    z * sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathering_by_distance_equals_the_double_sum() {
        let logs: Vec<f64> = (0..=1200).map(|u| f64::from(u).log2()).collect();
        for z in [1e-5, 1e-3, 1.0 / 64.0, 0.9f64] {
            let term = |t: usize, u: usize| {
                logs[u] * z * (1.0 - z).powi(u as i32 - 1) * if u < t { z } else { 1.0 }
            };
            let row = |t| (1..=t).map(|u| term(t, u)).sum::<f64>();
            let plain: f64 = (DICTIONARY + 1..=1200).map(row).sum();
            assert!((weighted_log(z, &logs) / plain - 1.0).abs() < 1e-12, "{z}");
        }
    }
}
