//! A discrete law, as the words that belong to each value.

use randlab_schema::{Family, Law};

/// Values this much rarer than the commonest get no word: less than 2^-64.
const NEGLIGIBLE: f64 = 1e-21;
const MOST_VALUES: usize = 1 << 17;
pub(crate) const ALL_WORDS: f64 = (1u128 << 64) as f64;

pub struct Table {
    /// The least value that has a place in it.
    pub first: i64,
    /// Where each value's words begin, and where the last value's end.
    edges: Vec<u64>,
}

impl Table {
    /// `None` for a law that is continuous, or that spreads too far. `first` is for `weights`.
    pub fn of(law: &Law, first: i64) -> Option<Self> {
        let (first, weights) = match (law.family(), law.parameters()) {
            (Family::Weights, weights) => (first, weights.to_vec()),
            (Family::Bernoulli, &[p]) => (0, vec![1.0 - p, p]),
            (Family::Binomial, &[n, p]) => outwards(((n + 1.0) * p).floor().min(n), |k| {
                (n - k) / (k + 1.0) * p / (1.0 - p)
            })?,
            (Family::Poisson, &[mean]) => outwards(mean.floor(), |k| mean / (k + 1.0))?,
            (Family::Geometric, &[p]) => (1, outwards(0.0, |_| 1.0 - p)?.1),
            _ => return None,
        };
        // Each tail is summed from its own end, where it is small.
        let scale = ALL_WORDS / weights.iter().sum::<f64>();
        let mut above = vec![0.0; weights.len() + 1];
        for (index, weight) in weights.iter().enumerate().rev() {
            above[index] = above[index + 1] + weight * scale;
        }
        let (mut edges, mut below) = (vec![0], 0.0);
        for (weight, &above) in weights.iter().zip(&above[1..]) {
            below += weight * scale;
            let edge = if below < above {
                below as u64
            } else {
                !(above as u64)
            };
            edges.push(edge.max(edges[edges.len() - 1]));
        }
        Some(Self { first, edges })
    }

    /// The number of values.
    pub fn size(&self) -> usize {
        self.edges.len() - 1
    }

    /// The words of the value `first + class`.
    pub fn cell(&self, class: usize) -> [u64; 2] {
        [self.edges[class], self.edges[class + 1]]
    }

    pub fn chance(&self, class: usize) -> f64 {
        let [start, end] = self.cell(class);
        (end - start).max(1) as f64 / ALL_WORDS
    }

    /// Shannon's, in bits.
    pub fn entropy(&self) -> f64 {
        let chances = (0..self.size()).map(|class| self.chance(class));
        chances.map(|chance| -chance * chance.log2()).sum()
    }

    #[inline]
    pub fn class(&self, word: u64) -> usize {
        self.edges[1..self.size()].partition_point(|&edge| edge <= word)
    }
}

/// The least value that is not negligible, and the weights from there on. `ratio(k)` is the chance
/// of k + 1 over that of k. A library's logarithms of factorials would cancel for a large mean.
fn outwards(mode: f64, ratio: impl Fn(f64) -> f64) -> Option<(i64, Vec<f64>)> {
    let side = |step: &dyn Fn(f64) -> f64| {
        let weights = (0..MOST_VALUES as u32).scan(1.0, |weight, distance| {
            *weight *= step(distance.into());
            Some(*weight)
        });
        Vec::from_iter(weights.take_while(|&weight| weight > NEGLIGIBLE))
    };
    let lower = side(&|distance| match mode - distance {
        ..1.0 => 0.0,
        value => ratio(value - 1.0).recip(),
    });
    let upper = side(&|distance| ratio(mode + distance));
    let first = mode as i64 - lower.len() as i64;
    let weights = Vec::from_iter(lower.into_iter().rev().chain([1.0]).chain(upper));
    (weights.len() <= MOST_VALUES).then_some((first, weights))
}
