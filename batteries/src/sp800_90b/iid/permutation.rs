//! Ranks statistics of the data among those of its shuffles (5.1).
//!
//! Shuffle number `k` depends on the seed and `k` alone, and shuffles are counted in order, so the
//! number of threads changes nothing but the time.

use std::cmp::Ordering;
use std::time::{Duration, Instant};

use randlab_schema::stats::entropy::{Permutation, Statistic};
use rayon::prelude::*;

use super::shuffle::shuffle;
use super::statistics::DataSet;
use crate::sp800_90b::Error;
use crate::{Control, sets};

/// The time left is first told after the shorter of these, and then at intervals that grow.
const TELLING_INTERVALS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(30)];

/// Shuffles until each of `statistics` has passed or failed, or `most` times.
///
/// `overall` turns the share of this work that is done into a share of the whole.
pub fn rank(
    data: &DataSet,
    statistics: &[Statistic],
    seed: u64,
    most: u32,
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

    let (mut told_at, mut told_after, mut interval) = (Instant::now(), 0, TELLING_INTERVALS[0]);
    let mut done = 0;
    while done < most {
        let mut open: Vec<_> = tests.iter_mut().filter(|t| t.passed().is_none()).collect();
        let Some(likely) = open.iter().map(|test| shuffles_to_pass(test)).max() else {
            break;
        };
        let likely = likely.min(most - done);
        control.progress(overall(f64::from(done) / f64::from(done + likely)));
        if told_at.elapsed() >= interval && done > told_after {
            let each = told_at.elapsed() / (done - told_after);
            control.time_left(each * likely, each * (most - done), overall(1.0) < 1.0);
            (told_at, told_after) = (Instant::now(), done);
            interval = TELLING_INTERVALS[1].min(2 * interval);
        }

        // Threads wait for each other after a batch, so batches grow, while few shuffles are wasted.
        let threads = rayon::current_num_threads() as u32;
        let batch = done..most.min(done + threads * (1 + done / (64 * threads)));
        done = batch.end;
        let wanted: Vec<Statistic> = open.iter().map(|test| test.statistic).collect();
        let scores: Vec<Vec<f64>> = batch
            .into_par_iter()
            .map(|number| {
                let shuffled = shuffle(sets::best(), data.values(), seed, number, control)?;
                data.measure(&shuffled, &wanted, control)
            })
            .collect::<Result<_, _>>()?;
        for scores in scores {
            for (test, score) in open.iter_mut().zip(scores) {
                count(test, score);
            }
        }
    }
    Ok(tests)
}

/// About the median of the further shuffles that an open test needs: the wait for each extreme score
/// that it lacks, at the rate seen so far. A gamma variable's median is a third below its mean.
fn shuffles_to_pass(test: &Permutation) -> u32 {
    let (seen, lacking) = (
        test.as_extreme(),
        Permutation::PASSES_AT - test.as_extreme(),
    );
    (test.shuffles() + 2) * (3 * lacking - 1) / (3 * seen + 2) + 1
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

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_test_passes_within_the_foretold_shuffles_about_half_of_the_time() {
        let mut generator = ChaCha8Rng::seed_from_u64(1);
        let (mut foretold, mut in_time) = (0, 0);
        for _ in 0..10_000 {
            let mut score = || f64::from(generator.next_u32());
            let mut test = Permutation {
                statistic: Statistic::Compression,
                value: score(),
                above: 0,
                equal: 0,
                below: 0,
            };
            (0..100).for_each(|_| count(&mut test, score()));
            if test.passed().is_none() {
                (0..shuffles_to_pass(&test)).for_each(|_| count(&mut test, score()));
                foretold += 1;
                in_time += u32::from(test.passed().is_some());
            }
        }
        assert!(
            (40..60).contains(&(100 * in_time / foretold)),
            "{in_time} of {foretold}"
        );
    }
}
