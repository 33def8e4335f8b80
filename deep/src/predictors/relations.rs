//! Finds weights that keep a sum of samples close to a constant, modulo their range: the few
//! distant terms of a lagged generator, and the many near ones of a congruential generator.

use randlab_schema::assessment::{Predictor, Rule};

use super::rules::{CHECKED, Effort, Rules};
use crate::searches::meeting::{self, Combine, Lags, Operation, TRAINING_ROWS};
use crate::searches::reduction::short_weights;

/// A relation holds if its sums collide this many times as often as the samples or their changes do.
/// On 4,096 sound samples the ratio is within 2% of 1.
const LEAST_RATIO: f64 = 1.15;

/// A weight for each lag, modulo 256. The first is that of the sample itself.
#[derive(Clone, PartialEq)]
struct Relation(Vec<(usize, u8)>);

impl Relation {
    fn reach(&self) -> usize {
        self.0.iter().map(|&(lag, _)| lag).max().unwrap_or(0)
    }

    /// For each of `samples[from..]`, the sum of `terms` in `width` bits.
    fn sums(terms: &[(usize, u8)], samples: &[u8], from: usize, width: u32) -> Vec<u8> {
        let mut sums = vec![0u8; samples.len() - from];
        for &(lag, weight) in terms {
            for (sum, sample) in sums.iter_mut().zip(&samples[from - lag..]) {
                *sum = sum.wrapping_add(sample.wrapping_mul(weight)) & u8::MAX >> (8 - width);
            }
        }
        sums
    }

    /// The ratio of [`LEAST_RATIO`] on the latest samples, if it holds there.
    fn strength(&self, earlier: &[u8], width: u32) -> Option<f64> {
        let from = earlier.len() - CHECKED.min(earlier.len() / 2);
        // With only even weights, a sum takes few values whatever the samples are.
        if self.reach() > from || self.0.iter().all(|(_, weight)| weight % 2 == 0) {
            return None;
        }
        let collisions = |terms: &[(usize, u8)]| {
            let mut counts = [0.0f64; 256];
            Self::sums(terms, earlier, from, width)
                .into_iter()
                .for_each(|sum| counts[usize::from(sum)] += 1.0);
            counts
                .iter()
                .map(|count| count * (count - 1.0))
                .sum::<f64>()
        };
        let plain = collisions(&[(0, 1)]).max(collisions(&[(0, 1), (1, u8::MAX)]));
        Some(collisions(&self.0) / plain).filter(|&ratio| ratio > LEAST_RATIO)
    }
}

/// A search for relations, strongest first, among the latest samples of some width.
type Search = fn(&[u8], u32, Effort) -> Vec<Relation>;

/// The relations of one kind that hold.
pub struct Relations {
    name: Predictor,
    search: Search,
    /// That of the numbers that the samples stand for.
    width: u32,
    /// What each value stands for, where that is not itself.
    ranks: Option<Box<[u8; 256]>>,
    found: Vec<Relation>,
}

impl Relations {
    pub fn lagged(width: u32) -> Self {
        Self {
            name: Predictor::LaggedRelation,
            search: lagged,
            width,
            ranks: None,
            found: Vec::new(),
        }
    }

    pub fn lattice(width: u32) -> Self {
        Self {
            name: Predictor::Lattice,
            search: lattice,
            ..Self::lagged(width)
        }
    }

    /// The last `count` of `samples`, as the numbers that they stand for, and the width of those.
    fn numbers(&self, samples: &[u8], count: usize) -> (Vec<u8>, u32) {
        let latest = &samples[samples.len().saturating_sub(count)..];
        match &self.ranks {
            Some(ranks) => (latest.iter().map(|&it| ranks[usize::from(it)]).collect(), 8),
            None => (latest.to_vec(), self.width),
        }
    }
}

/// No search reads more samples.
const LEARNT: usize = 1 << 16;

/// Each value's place among the `samples`, from 0 to 255, unless they are even anyway. That undoes
/// a sampler which gives a generator's output the shape of noise.
fn ranks(samples: &[u8], width: u32) -> Option<Box<[u8; 256]>> {
    /// In so many even samples, no place is off by a fiftieth.
    const LEAST: usize = 1 << 14;
    let (mut counts, mut below) = ([0; 256], 0);
    samples.iter().for_each(|&it| counts[usize::from(it)] += 1);
    let ranks = counts.map(|count| {
        below += count;
        ((256 * below - 128 * count) / samples.len()).min(255) as u8
    });
    let even = |value: usize| ((256 * value + 128) >> width) as u8;
    let is_off = (0..1 << width).any(|value| ranks[value].abs_diff(even(value)) > 5);
    (is_off && samples.len() >= LEAST && width >= 3).then(|| Box::new(ranks))
}

impl Rules for Relations {
    fn name(&self) -> Predictor {
        self.name
    }

    fn learn(&mut self, earlier: &[u8], effort: Effort, _: &[f64]) -> bool {
        if self.name == Predictor::Lattice && effort == Effort::Thorough && self.found.is_empty() {
            self.ranks = ranks(earlier, self.width);
        }
        let (earlier, width) = self.numbers(earlier, LEARNT);
        let strength = |all: &[Relation]| {
            all.iter()
                .filter_map(|it| it.strength(&earlier, width))
                .map(f64::ln)
                .sum::<f64>()
        };
        let present = strength(&self.found);
        if present > 0.0 && effort == Effort::Quick {
            return false;
        }
        let other = (self.search)(&earlier, width, effort);
        // A change starts the learning of the hints again, so it must be worth that.
        let changes = present == 0.0 || strength(&other) > 1.2 * present;
        if changes {
            self.found = other;
        }
        changes
    }

    fn hints(&self, samples: &[u8], from: usize) -> Vec<Vec<u8>> {
        let hints = |it: &Relation| {
            let (numbers, width) = self.numbers(samples, samples.len() - from + it.reach());
            Relation::sums(&it.0[1..], &numbers, it.reach(), width)
        };
        self.found.iter().map(hints).collect()
    }

    fn describe(&self) -> Rule {
        let reach = self.found.first().map(|it| it.reach() as u64);
        Rule {
            reach,
            ..Rule::default()
        }
    }
}

/// Exclusive or is left out, since each bit then follows a recurrence.
fn lagged(earlier: &[u8], width: u32, effort: Effort) -> Vec<Relation> {
    let lags = |count, three_terms| Lags {
        count,
        step: 1,
        three_terms,
    };
    let searches = match effort {
        _ if width == 1 => vec![],
        Effort::Quick => vec![lags(1300, false)],
        Effort::Thorough => vec![lags(50_000, false), lags(128, true)],
    };
    let search = |lags: Lags| {
        let latest = &earlier[earlier
            .len()
            .saturating_sub(lags.count + 8 * TRAINING_ROWS + 1)..];
        // Differences remove a constant and even out a bias. They go in the top bits of a byte.
        let changes = latest
            .windows(2)
            .map(|pair| pair[1].wrapping_sub(pair[0]) << (8 - width));
        let terms = meeting::find(&Vec::from_iter(changes), 1, 7, Combine::Add, lags)?;
        let weighted = terms.into_iter().map(|(operation, lag)| {
            (
                lag,
                if operation == Operation::Plus {
                    u8::MAX
                } else {
                    1
                },
            )
        });
        Some(Relation([(0, 1)].into_iter().chain(weighted).collect()))
            .filter(|it| it.strength(earlier, width).is_some())
    };
    let exact = searches.into_iter().find_map(search);
    let rough =
        || (effort == Effort::Thorough && width > 1).then(|| roughly_lagged(earlier, width))?;
    Vec::from_iter(exact.or_else(rough))
}

/// Every pair of lags up to this is tried on so many samples.
const ROUGH_LAGS: usize = 128;
const ROUGH_SAMPLES: usize = 512;

/// The sum or difference of two terms that most often gives a sample's change. It shows where the
/// search by keys does not: through noise, and in a few top bits, where a carry weighs much.
fn roughly_lagged(earlier: &[u8], width: u32) -> Option<Relation> {
    let latest = earlier.last_chunk::<{ ROUGH_LAGS + ROUGH_SAMPLES + 1 }>()?;
    let changes = Vec::from_iter(
        latest
            .windows(2)
            .map(|pair| pair[1].wrapping_sub(pair[0]) << (8 - width)),
    );
    let mut terms = Vec::new();
    for lag in 1..=ROUGH_LAGS {
        for weight in [1, u8::MAX] {
            let term: [u8; ROUGH_SAMPLES] =
                std::array::from_fn(|at| changes[ROUGH_LAGS - lag + at].wrapping_mul(weight));
            terms.push(((lag, weight), term));
        }
    }
    let pairs = (terms.iter().enumerate())
        .flat_map(|(index, far)| terms[..index & !1].iter().map(move |near| (near, far)));
    let (near, far) = pairs.max_by_key(|(near, far)| {
        let sums = (near.1.iter().zip(&far.1).zip(&changes[ROUGH_LAGS..]))
            .map(|((a, b), own)| a.wrapping_add(*b).wrapping_add(*own));
        sums.map(|sum| u16::from(sum == 0))
            .fold(0, u16::wrapping_add)
    })?;
    Some(Relation(vec![(0, 1), near.0, far.0])).filter(|it| it.strength(earlier, width).is_some())
}

/// One relation leaves a truncated sample a few dozen values. Every second and third sample of a
/// congruential generator are such a generator too, and their relations narrow it down.
const STRIDES: usize = 8;

/// The sums that weights are fitted to start this many strides apart.
const ROW_STEP: usize = 4;

/// The terms and the rows. They see through about 32, 64 and 96 bits of state in 8-bit samples.
pub const SIZES: [(usize, usize); 3] = [(12, 20), (22, 36), (32, 56)];

/// Weights that keep a sum of the `latest` numbers, newest first, near a constant in `width` bits.
pub fn weights(
    latest: impl Iterator<Item = u32>,
    (terms, rows): (usize, usize),
    width: u32,
) -> Option<Vec<i32>> {
    let latest = Vec::from_iter(latest.take(terms + ROW_STEP * rows));
    // Each row is taken less the first, which removes the constant.
    let row = |window: &[u32]| {
        let pairs = window.iter().zip(&latest);
        pairs.map(|(a, b)| a.wrapping_sub(*b)).collect()
    };
    let rows = Vec::from_iter(latest.windows(terms).step_by(ROW_STEP).skip(1).map(row));
    let weights = short_weights(&rows, width)?.into_iter();
    Some(weights.skip_while(|&weight| weight == 0).collect())
}

fn lattice(earlier: &[u8], width: u32, effort: Effort) -> Vec<Relation> {
    let sizes = match effort {
        _ if width < 3 => &[],
        Effort::Quick => &SIZES[..1],
        Effort::Thorough => &SIZES[1..],
    };
    let fit = |size, stride: usize| {
        let latest = earlier.iter().rev().step_by(stride);
        let weights = weights(latest.map(|&it| it.into()), size, width)?;
        let weights = weights.into_iter().map(|weight| weight as u8);
        let relation = Relation((0..).step_by(stride).zip(weights).collect());
        relation.strength(earlier, width).map(|_| relation)
    };
    let all = |&size| {
        let others = (2..=STRIDES).filter_map(|stride| fit(size, stride));
        Some([fit(size, 1)?].into_iter().chain(others).collect())
    };
    sizes.iter().find_map(all).unwrap_or_default()
}
