//! Guesses each sample of a noise source from earlier ones. A source whose samples are guessed
//! with a chance of p holds at most -log2 p bits of min-entropy in each.
//!
//! A capture is read once, in stretches. Every predictor learns from what came before a stretch,
//! and is then scored on it, so no guess has seen its own sample or a later one. `tally` turns the
//! hits into a bound, on the whole capture and on windows of every length.
//!
//! A generator's rule may show long before it gives good guesses. `congruences` and `generators`
//! look for such rules, and the bits that obey one count for nothing.

mod congruences;
mod copies;
mod generators;
mod hints;
mod linear;
mod recent;
mod recurrences;
mod relations;
mod residuals;
mod restarts;
mod rules;
mod tally;
#[cfg(test)]
mod tests;
mod transforms;

use std::ops::Range;

use randlab_schema::assessment::{NO_ENTROPY, Prediction, Predictor, Rule};

pub use copies::{copies, rows_found};
use generators::Span;
use linear::{Linear, Orders};
use recent::Recent;
use recurrences::Recurrences;
use relations::Relations;
pub use restarts::rows_continue;
use rules::{Effort, Follower};
use tally::Tally;
use transforms::Transforms;

/// The costly searches are made after the first segment, and then this often.
const SEGMENT: u64 = 1 << 18;
const FIRST_SEGMENT: u64 = 1 << 15;

/// The earlier samples that are at hand. With the longest filter they fit a transform of 2^20.
const HISTORY: usize = 3 << 18;

/// The quick searches are made this often. Stretches shrink towards both ends of a capture, so that
/// a rule is soon learnt, and one that sets in near the end is still tried.
const STRETCH: u64 = 1 << 14;
const SHORTEST_STRETCH: u64 = 1 << 10;

/// The linear predictor that is fitted before each stretch, and that before each segment.
const NEAR: Orders = Orders {
    exact: 256,
    long: 0,
};
const FAR: Orders = Orders {
    exact: 2048,
    long: 1 << 17,
};

/// A rule is credited only if its bound is lower than those of the plain predictors by this many
/// bits, or by half. It leans on their guesses, so a smaller gain may be theirs.
const LEAST_GAIN: f64 = 0.02;

/// Where the plain predictors leave less than this share of what the samples' range holds, they have
/// found what makes the samples obey a rule. Strong hum does that to low bits which look uniform by
/// themselves.
const NEARLY_FULL: f64 = 0.97;

type Reader<'a, E> = Box<dyn Fn(Range<u64>) -> Result<Vec<u64>, E> + 'a>;

/// Consecutive samples of a source.
pub struct Capture<'a, E> {
    pub name: &'a str,
    pub samples: u64,
    /// The width of a whole sample.
    pub width: u32,
    /// Gives the samples in a range. Its error ends the work.
    pub read: Reader<'a, E>,
}

/// The bits of each value that are in `mask`, at most eight, in their order.
pub fn keep(mask: u64, values: &[u64]) -> Vec<u8> {
    let mut kept = vec![0; values.len()];
    for position in positions(mask).rev() {
        for (kept, value) in kept.iter_mut().zip(values) {
            *kept = *kept << 1 | (value >> position & 1) as u8;
        }
    }
    kept
}

/// Adds the ones at each position in `mask`, lowest first, to its count.
pub fn count_ones(mask: u64, values: &[u64], counts: &mut [u64]) {
    for (position, count) in positions(mask).zip(counts) {
        *count += values
            .iter()
            .map(|value| value >> position & 1)
            .sum::<u64>();
    }
}

/// The bits that are set in `mask`, lowest first.
pub fn positions(mask: u64) -> impl DoubleEndedIterator<Item = u32> {
    (0..u64::BITS).filter(move |position| mask >> position & 1 == 1)
}

/// The bound of each predictor that guesses the bits in `mask` of this capture's samples. That of
/// [`copies`] is apart, since it looks across captures. It works on the current rayon pool.
pub fn predict<E>(capture: &Capture<'_, E>, mask: u64) -> Result<Vec<Prediction>, E> {
    let (count, width) = (capture.samples, mask.count_ones());
    let mut recent = Recent::all(width);
    let names = recent
        .iter()
        .map(|_| Predictor::RecentValues)
        .chain([Predictor::Linear; 2]);
    let mut tallies = Vec::from_iter(names.map(|name| Tally::new(name, count)));
    let mut followers = [
        Follower::new(Recurrences::new(mask), width, count),
        Follower::new(Relations::lagged(width), width, count),
        Follower::new(Relations::lattice(width), width, count),
    ];
    let (mut transforms, mut leader) = (Transforms::default(), 0);
    let (mut values, mut kept, mut position) = (Vec::new(), Vec::new(), 0);
    while position < count {
        let end = match position {
            0 => FIRST_SEGMENT,
            _ => (position + 1).next_multiple_of(SEGMENT),
        };
        let (end, old) = (end.min(count), values.len().saturating_sub(HISTORY));
        values.drain(..old);
        kept.drain(..old);
        let first = values.len();
        values.extend((capture.read)(position..end)?);
        kept.extend(keep(mask, &values[first..]));
        let mut linear = |values: &[u64], from, orders| {
            let fitted = Linear::fit(&values[..from], capture.width, orders, &mut transforms)?;
            Some(keep(mask, &fitted.guesses(values, from, &mut transforms)))
        };
        let (far, mut from) = (linear(&values, first, FAR), first);
        while position < end {
            let length = position
                .min((count - position) / 2)
                .clamp(SHORTEST_STRETCH, STRETCH);
            let to = from + length.min(end - position) as usize;
            let (fresh, learnt) = (&kept[from..to], from.min(STRETCH as usize));
            let mut guesses = Vec::from_iter(recent.iter_mut().map(|it| it.guesses(fresh)));
            guesses.push(linear(&values[from - learnt..to], learnt, NEAR).unwrap_or_default());
            guesses.push(
                far.as_ref()
                    .map_or(Vec::new(), |far| far[from - first..to - first].to_vec()),
            );

            let effort = if from == first {
                Effort::Thorough
            } else {
                Effort::Quick
            };
            let plain = Some(&guesses[leader]).filter(|it| !it.is_empty());
            for follower in &mut followers {
                follower.follow(
                    &kept[..to],
                    from,
                    position,
                    effort,
                    plain.unwrap_or(&guesses[0]),
                );
            }
            let scored = tallies.iter_mut().zip(&guesses);
            let hits = scored
                .map(|(tally, guesses)| tally.add(position, guesses, fresh, &Rule::default()));
            leader = (hits.enumerate().max_by_key(|&(_, hits)| hits)).map_or(0, |(index, _)| index);
            (position, from) = (position + fresh.len() as u64, to);
        }
    }

    let bound = |tallies: &[Tally]| {
        let bounds = Vec::from_iter(tallies.iter().filter_map(|it| it.bound(capture.name)));
        let mut lowest = Prediction::lowest(&bounds)?.clone();
        // A bound above the width says no more than the width does.
        lowest.min_entropy = lowest.min_entropy.min(width.into());
        Some(lowest)
    };
    let (of_recent, of_linear) = tallies.split_at(recent.len());
    let mut found = Vec::from_iter([of_recent, of_linear].into_iter().filter_map(bound));
    let plain = Prediction::lowest(&found).map_or(f64::MAX, |it| it.min_entropy);
    let of_rules = followers.iter().filter_map(|it| bound(&it.tallies));
    found.extend(of_rules.filter(|it| it.min_entropy < plain - LEAST_GAIN.min(plain / 2.0)));
    discount_generators(capture, mask, plain, &mut found)?;
    Ok(found)
}

/// Adds to what was `found` the rules that betray a generator. `plain` is the bound without rules.
fn discount_generators<E>(
    capture: &Capture<'_, E>,
    mask: u64,
    plain: f64,
    found: &mut Vec<Prediction>,
) -> Result<(), E> {
    let left = |found: &[Prediction]| {
        let lowest =
            Prediction::lowest(found).map_or(mask.count_ones().into(), |it| it.min_entropy);
        Some(lowest).filter(|&entropy| entropy >= NO_ENTROPY)
    };
    if left(found).is_some()
        && let Some(mut congruence) = congruences::congruence(capture, mask)?
    {
        // The other predictors may have guessed some of those bits, which must not count twice.
        let others = (congruence.rule.bits.iter()).fold(mask, |others, bit| others & !(1 << bit));
        if others != 0 {
            let of_others = left(&predict(capture, others)?).unwrap_or(0.0);
            congruence.min_entropy = congruence.min_entropy.min(of_others);
        }
        found.push(congruence);
    }
    // Bits whose own rule has taken them away say nothing of the others.
    let is_taken = |it: &&Prediction| it.min_entropy < plain - 0.25 * it.rule.bits.len() as f64;
    let taken = found.iter().filter(is_taken).flat_map(|it| &it.rule.bits);
    let others = taken.fold(mask, |others, bit| others & !(1 << bit));
    if left(found).is_some()
        && plain >= NEARLY_FULL * f64::from(Span::of(&generators::head(capture, mask)?).size).log2()
        && let Some((test, samples)) = generators::rule(capture, others, others == mask)?
    {
        found.push(Prediction {
            name: Predictor::Generator,
            capture: capture.name.to_owned(),
            hit_rate: found.iter().map(|it| it.hit_rate).fold(0.0, f64::max),
            min_entropy: 0.0,
            first_sample: 0,
            samples,
            rule: Rule {
                test: Some(test.to_string()),
                ..Rule::default()
            },
        });
    }
    Ok(())
}

/// How often the plainest guesses of `values` are wrong: always the commonest, or always the last.
fn plain_errors(values: &[u8]) -> usize {
    let mut counts = [0; 256];
    values
        .iter()
        .for_each(|&value| counts[usize::from(value)] += 1);
    let changes = values.windows(2).filter(|pair| pair[0] != pair[1]).count();
    changes.min(values.len() - counts.into_iter().max().unwrap_or(0))
}

/// Whether `errors` are fewer than `rival`'s by more than chance and the choice of a rule explain.
/// It decides only which rules are tried, so a mistake costs time and never a wrong bound.
fn beats(errors: usize, rival: usize) -> bool {
    errors as f64 + 4.5 * (rival as f64).sqrt() < rival as f64
}
