//! The chi-square tests of independence and of goodness of fit (5.2.1 to 5.2.4).

use randlab_schema::stats::entropy::ChiSquare;

use crate::sp800_90b::samples::{Sequence, histogram};
use crate::special::chi_square_tail;

/// The least expected count in a bin.
const LEAST_EXPECTED: f64 = 5.0;

/// The parts whose distributions are compared.
const PARTS: usize = 10;

pub fn independence(sequence: &Sequence) -> ChiSquare {
    if sequence.is_binary() {
        return binary_independence(sequence);
    }
    let (shares, alphabet) = (shares(sequence), sequence.alphabet());
    let pairs = sequence.symbols.chunks_exact(2);
    let total = pairs.len() as f64;
    let row = |first: f64| shares.iter().map(move |second| first * second * total);
    let bins = Bins::new(&Vec::from_iter(shares.iter().copied().flat_map(row)));
    let mut counts = vec![0; alphabet * alphabet];
    for pair in pairs {
        counts[usize::from(pair[0]) * alphabet + usize::from(pair[1])] += 1;
    }
    outcome(bins.statistic(&counts), bins.len() - alphabet as i64)
}

/// Tuples of up to 11 bits, as long as the rarest is expected five times (5.2.3).
fn binary_independence(bits: &Sequence) -> ChiSquare {
    let one = bits.counts[1] as f64 / bits.len() as f64;
    let expected = |length: usize, ones: usize| {
        let tuples = (bits.len() / length) as f64;
        one.powi(ones as i32) * (1.0 - one).powi((length - ones) as i32) * tuples
    };
    let fits =
        |&length: &usize| expected(length, 0).min(expected(length, length)) >= LEAST_EXPECTED;
    let Some(length) = (2..=11).rfind(fits) else {
        return outcome(0.0, 0);
    };
    let mut counts = vec![0; 1 << length];
    for tuple in bits.symbols.chunks_exact(length) {
        counts[tuple.iter().fold(0, |v, &bit| v << 1 | usize::from(bit))] += 1;
    }
    let terms = counts.iter().enumerate();
    let terms =
        terms.map(|(tuple, &seen)| term(seen, expected(length, tuple.count_ones() as usize)));
    outcome(terms.sum(), counts.len() as i64 - 2)
}

pub fn goodness_of_fit(sequence: &Sequence) -> ChiSquare {
    let length = sequence.len() / PARTS;
    let expected: Vec<f64> = shares(sequence).iter().map(|p| p * length as f64).collect();
    let bins = if sequence.is_binary() {
        let of_cell = vec![0, 1];
        Bins { of_cell, expected }
    } else {
        Bins::new(&expected)
    };
    let parts = sequence.symbols.chunks_exact(length).take(PARTS);
    let statistic = parts.map(|part| bins.statistic(&histogram(part))).sum();
    outcome(statistic, (PARTS as i64 - 1) * (bins.len() - 1))
}

/// Each symbol's share, summed sample by sample as NIST's tool does.
///
/// The rounding decides the order of cells that tie, and so which of them share a bin.
fn shares(sequence: &Sequence) -> Vec<f64> {
    let one = 1.0 / sequence.len() as f64;
    let share = |&count: &usize| std::iter::repeat_n(one, count).sum::<f64>();
    sequence.counts.iter().map(share).collect()
}

/// Cells pooled, rarest first, until each pool is expected five times.
struct Bins {
    of_cell: Vec<usize>,
    expected: Vec<f64>,
}

impl Bins {
    fn new(cells: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..cells.len()).collect();
        order.sort_by(|&a, &b| cells[a].total_cmp(&cells[b]));
        let (mut of_cell, mut expected) = (vec![0; cells.len()], Vec::new());
        let mut filling = 0.0;
        for cell in order {
            of_cell[cell] = expected.len();
            filling += cells[cell];
            if filling >= LEAST_EXPECTED {
                expected.push(std::mem::take(&mut filling));
            }
        }
        // Cells left over join the last bin.
        let last = expected.pop().unwrap_or(0.0);
        of_cell
            .iter_mut()
            .for_each(|bin| *bin = expected.len().min(*bin));
        expected.push(last + filling);
        Self { of_cell, expected }
    }

    fn len(&self) -> i64 {
        self.expected.len() as i64
    }

    fn statistic(&self, cell_counts: &[usize]) -> f64 {
        let mut seen = vec![0; self.expected.len()];
        for (&bin, count) in self.of_cell.iter().zip(cell_counts) {
            seen[bin] += count;
        }
        let bins = seen.into_iter().zip(&self.expected);
        bins.map(|(seen, &expected)| term(seen, expected)).sum()
    }
}

fn term(seen: usize, expected: f64) -> f64 {
    (seen as f64 - expected).powi(2) / expected
}

fn outcome(statistic: f64, degrees_of_freedom: i64) -> ChiSquare {
    let p_value = match degrees_of_freedom {
        ..=0 => 1.0,
        _ => chi_square_tail(statistic, degrees_of_freedom as f64),
    };
    ChiSquare {
        statistic,
        degrees_of_freedom,
        p_value,
    }
}
