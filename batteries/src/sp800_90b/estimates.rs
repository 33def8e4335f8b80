//! Applies a track's estimators to symbols and bit string, side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

use randlab_schema::stats::entropy::{
    Assessed, Counts, Estimate, Estimates, Estimator, Origin, Track,
};
use rayon::prelude::*;

use super::bound::{entropy, upper_bound};
use super::samples::{Samples, Sequence};
use super::{Error, binary, predictors, repeats};
use crate::Control;

/// Slowest first. The t-tuple job yields the LRS estimate too.
const JOBS: [Estimator; 9] = [
    Estimator::TTuple,
    Estimator::MultiMmc,
    Estimator::Lz78y,
    Estimator::Lag,
    Estimator::MultiMcw,
    Estimator::Compression,
    Estimator::Collision,
    Estimator::Markov,
    Estimator::MostCommonValue,
];

/// The entropy estimates of the non-IID track (6.2).
pub fn non_iid(
    samples: &Samples,
    origin: Origin,
    control: &dyn Control,
) -> Result<Assessed<Estimates>, Error> {
    let symbols = samples.symbols();
    if symbols.alphabet() == 1 {
        return Ok(Assessed::Constant);
    }
    of_samples(samples, &symbols, origin, Track::NonIid, control).map(Assessed::Varied)
}

pub(super) fn of_samples(
    samples: &Samples,
    symbols: &Sequence,
    origin: Origin,
    track: Track,
    control: &dyn Control,
) -> Result<Estimates, Error> {
    let bitstring = origin
        .assesses_bitstring(symbols.alphabet())
        .then(|| samples.bitstring());
    let sequences = [
        bitstring.as_ref(),
        origin.assesses_symbols().then_some(symbols),
    ];
    let [bitstring, of_symbols] = of_sequences(sequences, track, control)?;
    Ok(Estimates {
        width: samples.width(),
        alphabet: symbols.alphabet(),
        symbols: of_symbols,
        bitstring,
    })
}

/// The estimates for each sequence that is given, in the standard's order.
pub(super) fn of_sequences(
    sequences: [Option<&Sequence>; 2],
    track: Track,
    control: &dyn Control,
) -> Result<[Vec<Estimate>; 2], Error> {
    let jobs: Vec<(Estimator, usize, &Sequence)> = JOBS
        .into_iter()
        .flat_map(|job| (0..2).filter_map(move |slot| Some((job, slot, sequences[slot]?))))
        .filter(|(job, _, sequence)| job.applies(track, sequence.alphabet()))
        .collect();
    let done = AtomicUsize::new(0);
    // `par_bridge` hands out jobs in order, so that no slow one is left for the end.
    let results: Vec<(usize, Vec<Estimate>)> = jobs
        .iter()
        .par_bridge()
        .map(|&(job, slot, sequence)| {
            control.check()?;
            let estimates = run(job, sequence, control)?;
            // On the IID track the time goes into shuffles, which report their own progress.
            if track == Track::NonIid {
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                control.progress(done as f64 / jobs.len() as f64);
            }
            Ok((slot, estimates))
        })
        .collect::<Result<_, Error>>()?;

    let mut by_slot = [Vec::new(), Vec::new()];
    for (slot, estimates) in results {
        by_slot[slot].extend(estimates);
        by_slot[slot].sort_by_key(|estimate| estimate.estimator);
    }
    Ok(by_slot)
}

fn run(job: Estimator, sequence: &Sequence, control: &dyn Control) -> Result<Vec<Estimate>, Error> {
    Ok(match job {
        Estimator::MostCommonValue => vec![most_common_value(sequence)],
        Estimator::Collision => vec![binary::collision(&sequence.symbols)],
        Estimator::Markov => vec![binary::markov(sequence)],
        Estimator::Compression => Vec::from_iter(binary::compression(&sequence.symbols, control)?),
        Estimator::TTuple | Estimator::Lrs => repeats::estimates(sequence, control)?,
        Estimator::MultiMcw => Vec::from_iter(predictors::multi_mcw(sequence, control)?),
        Estimator::Lag => vec![predictors::lag(sequence, control)?],
        Estimator::MultiMmc => vec![predictors::multi_mmc(sequence, control)?],
        Estimator::Lz78y => vec![predictors::lz78y(sequence, control)?],
    })
}

/// The most common value estimate (6.3.1).
fn most_common_value(sequence: &Sequence) -> Estimate {
    let mode = sequence.counts.iter().copied().max().unwrap_or(0);
    let p = mode as f64 / sequence.len() as f64;
    Estimate {
        estimator: Estimator::MostCommonValue,
        min_entropy: entropy(upper_bound(p, sequence.len())),
        counts: Counts::Mode(mode as u64),
    }
}
