//! Ranks statistics of the data among those of its shuffles (5.1).
//!
//! Shuffle number `k` depends on the seed and `k` alone, and shuffles are counted in order, so the
//! number of threads changes nothing but the time.

use std::cmp::Ordering;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use randlab_schema::stats::entropy::{Permutation, SHUFFLES, Statistic};
use rayon::prelude::*;

use super::statistics::DataSet;
use crate::sp800_90b::{CHECK_INTERVAL, Error};
use crate::{Control, Stopped};

/// Shuffles until each of `statistics` has passed or failed.
///
/// `overall` turns the share of this work that is done into a share of the whole.
pub fn rank(
    data: &DataSet,
    statistics: &[Statistic],
    seed: u64,
    control: &dyn Control,
    overall: impl Fn(f64) -> f64,
) -> Result<Vec<Permutation>, Error> {
    let values = data.measure(data.values(), statistics, control)?;
    let unranked = |(&statistic, value)| Permutation {
        statistic,
        value,
        above: 0,
        equal: 0,
        below: 0,
    };
    let mut tests: Vec<Permutation> = statistics.iter().zip(values).map(unranked).collect();

    let batch = rayon::current_num_threads() as u32;
    for first in (0..SHUFFLES).step_by(batch as usize) {
        let mut open: Vec<_> = tests.iter_mut().filter(|t| t.passed().is_none()).collect();
        if open.is_empty() {
            break;
        }
        let wanted: Vec<Statistic> = open.iter().map(|test| test.statistic).collect();
        let scores: Vec<Vec<f64>> = (first..SHUFFLES.min(first + batch))
            .into_par_iter()
            .map(|number| {
                let shuffled = shuffle(data.values(), seed, number, control)?;
                data.measure(&shuffled, &wanted, control)
            })
            .collect::<Result<_, _>>()?;
        for scores in scores {
            for (test, score) in open.iter_mut().zip(scores) {
                count(test, score);
            }
        }
        // How many shuffles it takes is not known ahead, and is spread over orders of magnitude.
        control.progress(overall(f64::from(first + 1).log(SHUFFLES.into())));
    }
    Ok(tests)
}

fn count(test: &mut Permutation, score: f64) {
    if test.passed().is_none() {
        match score.total_cmp(&test.value) {
            Ordering::Greater => test.above += 1,
            Ordering::Equal => test.equal += 1,
            Ordering::Less => test.below += 1,
        }
    }
}

/// A Fisher-Yates shuffle. It is spelled out so that a seed means the same in every release.
fn shuffle(
    values: &[u8],
    seed: u64,
    number: u32,
    control: &dyn Control,
) -> Result<Vec<u8>, Stopped> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(number.into());
    let mut shuffled = values.to_vec();
    for position in 1..shuffled.len() {
        if position % CHECK_INTERVAL == 1 {
            control.check()?;
        }
        let other = below(position as u32 + 1, &mut generator);
        shuffled.swap(position, other as usize);
    }
    Ok(shuffled)
}

/// A number below `bound`, without bias, by Lemire's method.
#[inline]
fn below(bound: u32, generator: &mut ChaCha8Rng) -> u32 {
    loop {
        let product = u64::from(generator.next_u32()) * u64::from(bound);
        let fraction = product as u32;
        if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
            return (product >> 32) as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::Unattended;
    use crate::special::chi_square_tail;

    #[test]
    fn every_order_is_equally_likely() {
        let mut seen = HashMap::<Vec<u8>, f64>::new();
        for number in 0..24_000 {
            let order = shuffle(&[0, 1, 2, 3], 1, number, &Unattended).unwrap();
            *seen.entry(order).or_default() += 1.0;
        }
        let statistic = seen.values().map(|n| (n - 1000.0).powi(2) / 1000.0).sum();
        assert_eq!(seen.len(), 24);
        assert!(chi_square_tail(statistic, 23.0) > 0.001);
    }
}
