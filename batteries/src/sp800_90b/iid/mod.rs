//! The IID track: the tests of section 5, and the estimate that holds if they pass.

mod chi_square;
mod compression;
mod permutation;
mod shuffle;
mod statistics;

use randlab_schema::stats::entropy::{
    Assessed, Iid, IidTests, LongestRepeat, Origin, SHUFFLES, Statistic, Track,
};

use super::samples::{Samples, Sequence};
use super::{Error, estimates, repeats};
use crate::Control;

/// How the permutation tests are run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shuffling {
    /// Fixes every shuffle.
    pub seed: u64,
    /// Whether to run every test even after one has failed.
    pub exhaustive: bool,
    /// Whether to leave a test open once it has had its [`SHUFFLE_BUDGETS`].
    pub budgeted: bool,
}

/// The shuffles for the 18 quick statistics, and for compression, if there is a budget.
///
/// On 10^6 bytes each is worth under 1,000 yardsticks, which keeps a run of every suite under 3,000.
/// A test of sound data is still open after n shuffles with a chance of 12 / n.
pub const SHUFFLE_BUDGETS: [u32; 2] = [1100, 180];

/// Tests whether `samples` are IID, and estimates their entropy as if they were.
pub fn iid(
    samples: &Samples,
    shuffling: Shuffling,
    control: &dyn Control,
) -> Result<Assessed<Iid>, Error> {
    let symbols = samples.symbols();
    if symbols.alphabet() == 1 {
        return Ok(Assessed::Constant);
    }
    let estimates = estimates::of_samples(samples, &symbols, Origin::Raw, Track::Iid, control)?;
    let tests = test(&[(samples, &symbols)], shuffling, control)?.remove(0);
    Ok(Assessed::Varied(Iid { estimates, tests }))
}

/// Tests data sets that must all pass. The cheapest tests come first, as a failure ends the rest.
pub(super) fn test(
    data_sets: &[(&Samples, &Sequence)],
    shuffling: Shuffling,
    control: &dyn Control,
) -> Result<Vec<IidTests>, Error> {
    let mut results = Vec::new();
    for (_, symbols) in data_sets {
        results.push(IidTests {
            binary: symbols.is_binary(),
            independence: chi_square::independence(symbols),
            goodness_of_fit: chi_square::goodness_of_fit(symbols),
            longest_repeat: longest_repeat(symbols, control)?,
            permutations: Vec::new(),
        });
    }
    // Compression comes last in the list, and costs far more than all the others together.
    let (cheap, costly) = Statistic::ALL.split_at(Statistic::ALL.len() - 1);
    let limits = match shuffling.budgeted {
        true => SHUFFLE_BUDGETS,
        false => [SHUFFLES; 2],
    };
    let groups = [cheap, costly].into_iter().zip(limits);
    let stages = groups.flat_map(|group| (0..data_sets.len()).map(move |set| (group, set)));
    for (stage, ((group, most), set)) in stages.enumerate() {
        if !shuffling.exhaustive && results.iter().any(IidTests::rejected) {
            break;
        }
        let progress = |share| (stage as f64 + share) / (2 * data_sets.len()) as f64;
        let (samples, symbols) = data_sets[set];
        let data = statistics::DataSet::new(samples, symbols);
        let ranked = permutation::rank(&data, group, shuffling.seed, most, control, progress)?;
        results[set].permutations.extend(ranked);
    }
    Ok(results)
}

/// The test of the longest repeated substring (5.2.5).
fn longest_repeat(sequence: &Sequence, control: &dyn Control) -> Result<LongestRepeat, Error> {
    let length = repeats::longest_repeat(sequence, control)?;
    let share = |&count: &usize| count as f64 / sequence.len() as f64;
    let collision_probability: f64 = sequence.counts.iter().map(|c| share(c).powi(2)).sum();
    let tuples = (sequence.len() - length + 1) as f64;
    let pairs = tuples * (tuples - 1.0) / 2.0;
    let one_match = collision_probability.powf(length as f64);
    Ok(LongestRepeat {
        length: length as u64,
        collision_probability,
        p_value: 0.0 - (pairs * (-one_match).ln_1p()).exp_m1(),
    })
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use crate::Unattended;

    #[test]
    fn each_data_set_gets_shuffles_of_its_own() {
        let samples = [1, 2]
            .map(|seed| Samples::from_low_bits(&TestSource::Noise4.bytes(2000, seed), 4).unwrap());
        let symbols = samples.each_ref().map(Samples::symbols);
        let sets = [0, 1].map(|set| (&samples[set], &symbols[set]));
        let shuffling = Shuffling {
            seed: 1,
            exhaustive: true,
            budgeted: false,
        };
        let alone = sets.map(|set| test(&[set], shuffling, &Unattended).unwrap());
        let together = test(&sets, shuffling, &Unattended).unwrap();
        assert_eq!(together, alone.concat());
        assert_eq!(together[1].permutations.len(), 19);
    }
}
