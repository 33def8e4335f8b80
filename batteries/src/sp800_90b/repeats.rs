//! How often tuples of every length repeat: the t-tuple and LRS estimates (6.3.5, 6.3.6).
//!
//! Equal tuples are neighbours among the sorted suffixes, so one pass over the lengths that
//! neighbours share gives the counts for all tuple lengths at once, however long the repeats are.

use randlab_schema::stats::entropy::{Counts, Estimate, Estimator};

use super::bound::{entropy, upper_bound};
use super::samples::Sequence;
use super::suffixes::shared_lengths;
use super::{CHECK_INTERVAL, Error};
use crate::simd::vectorized;
use crate::{Control, Stopped};

/// A tuple that occurs this often is frequent enough for the t-tuple estimate (6.3.5).
const FREQUENT: u32 = 35;

/// The length of the longest tuple that occurs twice, overlaps allowed.
pub fn longest_repeat(sequence: &Sequence, control: &dyn Control) -> Result<usize, Error> {
    Ok(longest(&shared_lengths(sequence, control)?))
}

fn longest(shared: &[i32]) -> usize {
    vectorized!(|| {
        shared
            .iter()
            .fold(0, |longest, &length| length.max(longest)) as usize
    })
}

/// So many tuple lengths are counted side by side, each in a lane.
const LANES: usize = 16;

/// For each length above `base`: the most neighbours in a row that share it, and the pairs that do.
fn count_in_lanes(shared: &[i32], base: i32) -> [(u32, i64); LANES] {
    let lengths: [i32; LANES] = std::array::from_fn(|lane| base + 1 + lane as i32);
    let (most, pairs) = vectorized!(|| {
        let (mut runs, mut most, mut pairs) = ([0u32; LANES], [0; LANES], [0i64; LANES]);
        for &length in shared {
            for lane in 0..LANES {
                let goes_on = u32::from(length >= lengths[lane]).wrapping_neg();
                runs[lane] = runs[lane].wrapping_add(1) & goes_on;
                most[lane] = runs[lane].max(most[lane]);
                pairs[lane] = pairs[lane].wrapping_add(runs[lane].into());
            }
        }
        (most, pairs)
    });
    std::array::from_fn(|lane| (most[lane], pairs[lane]))
}

/// Counts by tuple length, from 1 to the longest repeat. Entry 0 means nothing.
#[derive(Debug, PartialEq)]
struct Repeats {
    /// How often the most common tuple occurs.
    most_common: Vec<u32>,
    /// How many pairs of positions hold the same tuple.
    pairs: Vec<i64>,
}

impl Repeats {
    fn count(shared: &[i32], control: &dyn Control) -> Result<Self, Stopped> {
        let lengths = longest(shared) + 1;
        let (mut most_common, mut pairs) = (vec![0; lengths], vec![0; lengths]);
        // The usual lengths are left to the lanes, so that the branches below are rarely taken.
        let mut sample = Vec::from_iter(shared.iter().copied().step_by(shared.len() / 64 + 1));
        sample.sort_unstable();
        let base = (sample[sample.len() / 2] - LANES as i32 / 2).max(0);
        let usual = base..=base + LANES as i32;
        // The groups of suffixes that are still growing: length shared, and first rank.
        let mut enclosing: Vec<(i32, u32)> = Vec::new();
        let (mut length, mut first) = (0, 0);
        for (rank, &next) in (1u32..).zip(shared[1..].iter().chain(&[0])) {
            if (rank as usize).is_multiple_of(CHECK_INTERVAL) {
                control.check()?;
            }
            let next = if usual.contains(&next) { base } else { next };
            let mut next_first = rank - 1;
            while length > next {
                let (outer, outer_first) = enclosing.pop().unwrap_or_default();
                let size = rank - first;
                let in_group = i64::from(size) * i64::from(size - 1) / 2;
                // The group stands for every length down to that of the group around it.
                pairs[length as usize] += in_group;
                pairs[outer.max(next) as usize] -= in_group;
                most_common[length as usize] = most_common[length as usize].max(size);
                next_first = first;
                (length, first) = (outer, outer_first);
            }
            if next > length {
                enclosing.push((length, first));
                (length, first) = (next, next_first);
            }
        }
        for length in (2..lengths).rev() {
            pairs[length - 1] += pairs[length];
            most_common[length - 1] = most_common[length - 1].max(most_common[length]);
        }
        for (length, (most, all)) in (base as usize + 1..lengths).zip(count_in_lanes(shared, base))
        {
            (most_common[length], pairs[length]) = (most + 1, all);
        }
        Ok(Self { most_common, pairs })
    }
}

/// Those of the t-tuple and LRS estimates for which `sequence` has enough repeats.
pub fn estimates(sequence: &Sequence, control: &dyn Control) -> Result<Vec<Estimate>, Error> {
    let Repeats { most_common, pairs } =
        Repeats::count(&shared_lengths(sequence, control)?, control)?;
    let t = most_common[1..].partition_point(|&count| count >= FREQUENT);
    let v = pairs.len() - 1;

    let tuples = |length: usize| (sequence.len() - length + 1) as f64;
    let estimate = |estimator, lengths, counts, probability: &dyn Fn(usize) -> f64| {
        let mut log = f64::NEG_INFINITY;
        for length in lengths {
            if usize::is_multiple_of(length, CHECK_INTERVAL) {
                control.check()?;
            }
            log = log.max(probability(length).ln() / length as f64);
        }
        Ok::<_, Stopped>(log.is_finite().then(|| Estimate {
            estimator,
            min_entropy: entropy(upper_bound(log.exp(), sequence.len())),
            counts,
        }))
    };
    let counts = Counts::TupleLength(t as u64);
    let t_tuple = estimate(Estimator::TTuple, 1..=t, counts, &|length| {
        f64::from(most_common[length]) / tuples(length)
    })?;
    let (from, to) = (t as u64 + 1, v as u64);
    let counts = Counts::RepeatLengths { from, to };
    let lrs = estimate(Estimator::Lrs, t + 1..=v, counts, &|length| {
        2.0 * pairs[length] as f64 / (tuples(length) * (tuples(length) - 1.0))
    })?;
    Ok(t_tuple.into_iter().chain(lrs).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;
    use crate::Unattended;
    use crate::sp800_90b::strategies::{config, sequences};

    proptest! {
        #![proptest_config(config(60))]

        #[test]
        fn the_longest_repeat_is_that_of_any_two_positions(sequence in sequences(20..300)) {
            let symbols = &sequence.symbols;
            let shared = |a: usize, b: usize| {
                (symbols[a..].iter().zip(&symbols[b..])).take_while(|(a, b)| a == b).count()
            };
            let plain = (1..symbols.len()).flat_map(|b| (0..b).map(move |a| shared(a, b))).max();
            prop_assert_eq!(longest_repeat(&sequence, &Unattended).ok(), plain);
        }

        #[test]
        fn one_pass_equals_counting_each_length(sequence in sequences(20..300)) {
            let shared = shared_lengths(&sequence, &Unattended).unwrap();
            let repeats = Repeats::count(&shared, &Unattended).unwrap();
            for length in 1..=repeats.pairs.len() {
                let mut counts = HashMap::<&[u8], i64>::new();
                for tuple in sequence.symbols.windows(length) {
                    *counts.entry(tuple).or_default() += 1;
                }
                let pairs: i64 = counts.values().map(|count| count * (count - 1) / 2).sum();
                prop_assert_eq!(*repeats.pairs.get(length).unwrap_or(&0), pairs);
                let most_common = i64::from(*repeats.most_common.get(length).unwrap_or(&1));
                prop_assert_eq!(Some(most_common), counts.into_values().max());
            }
        }
    }
}
