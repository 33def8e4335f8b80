//! Counts of the patterns that successive symbols make.

use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{capitalised, grouped};
use serde::{Deserialize, Serialize};

use super::fourier::{by_phase, strongest_coefficient};
use super::symbols::{self, Symbol};
use crate::block::{Block, Thinning, warm};
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Test, strongest};

/// Short streams get short patterns, so that judging a table costs less than filling it.
const SYMBOLS_PER_CELL: u64 = 32;
const FIRST_CELLS: usize = 256;
/// Symbols are read this many at a time.
const PIECE: usize = 1 << 13;

pub const PREDICTABLE: &str = "Earlier output helps to predict later output. It is unfit for keys, \
                               and a simulation that uses this much of it may be biased.";

fn most_cells(symbol: Symbol) -> u64 {
    match symbol {
        // Twelve weights, whose table fits the fastest cache.
        Symbol::Majority { .. } => 1 << 12,
        Symbol::Residue { modulus: 17, .. } => 17u64.pow(4),
        // Sixteen bits, or 10, 6 and 4 remainders modulo 3, 5 and 15.
        _ => 1 << 16,
    }
}

/// The table of one kind of symbol.
#[derive(Serialize, Deserialize)]
pub struct Patterns {
    symbol: Symbol,
    thinning: Thinning,
    /// The number of symbols in a pattern.
    length: u32,
    /// Narrow counts, which are added to `earlier` before they can overflow.
    recent: Vec<u32>,
    recent_total: u64,
    earlier: Vec<u64>,
}

impl Patterns {
    pub fn new(symbol: Symbol, thinning: Thinning) -> Self {
        Self {
            symbol,
            thinning,
            length: 0,
            recent: Vec::new(),
            recent_total: 0,
            earlier: Vec::new(),
        }
    }

    fn counts(&self) -> Vec<u64> {
        let mut counts: Vec<u64> = self.recent.iter().map(|&count| count.into()).collect();
        counts
            .iter_mut()
            .zip(&self.earlier)
            .for_each(|(a, b)| *a += b);
        counts
    }
}

impl Test for Patterns {
    type Summary = ();

    fn sum_up(&self, _: &Block) {}

    fn merge(&mut self, blocks: &[Block], _: Vec<()>) {
        let (values, bytes) = (
            symbols::values(self.symbol),
            symbols::stream_bytes(self.symbol),
        );
        let cells =
            (blocks[0].offset / bytes as u64 / SYMBOLS_PER_CELL).min(most_cells(self.symbol));
        let length = FIRST_CELLS.max(cells as usize).ilog(values);
        if length > self.length {
            (self.length, self.recent_total) = (length, 0);
            self.recent = vec![0; values.pow(length)];
        }
        // Symbols from different pieces are independent too, so a pattern may straddle them.
        let samples: Vec<_> = blocks
            .iter()
            .map(|block| block.sample(self.thinning))
            .collect();
        warm(&self.recent);
        for piece in samples
            .iter()
            .flat_map(|sample| sample.chunks(PIECE * bytes))
        {
            let symbols = symbols::read(self.symbol, piece);
            let count = match values {
                2 => count::<2>,
                3 => count::<3>,
                5 => count::<5>,
                15 => count::<15>,
                16 => count::<16>,
                17 => count::<17>,
                _ => count::<256>,
            };
            self.recent_total += count(&mut self.recent, &symbols, length as usize);
        }
        if self.recent_total >= 1 << 31 {
            self.earlier = self.counts();
            self.recent.fill(0);
            self.recent_total = 0;
        }
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.symbol, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        if self.recent_total == 0 && self.earlier.is_empty() {
            return None;
        }
        let (counts, values) = (self.counts(), symbols::values(self.symbol));
        let (ln_one, index) = strongest_coefficient(&counts, values);
        let spread_out = (tails::uneven_rows(&counts, values), None);
        let (ln_p, index) = strongest([(ln_one, Some(index)), spread_out])?;
        Some(Look::new(ln_p, || {
            let (span, picture) = match index {
                Some(index) => (
                    index.max(1).ilog(values) + 1,
                    classes(&by_phase(&counts, values, index)),
                ),
                None => (self.length, pictures::chi_square(&counts, "patterns")),
            };
            (Some(finding(self.symbol, span)), Some(picture))
        }))
    }
}

/// Counts every window of `length` symbols, and returns their number.
fn count<const VALUES: usize>(counts: &mut [u32], symbols: &[u8], length: usize) -> u64 {
    let Some((first, rest)) = symbols.split_at_checked(length) else {
        return 0;
    };
    let cells = counts.len();
    let mut pattern = first
        .iter()
        .fold(0, |pattern, &symbol| pattern * VALUES + usize::from(symbol));
    counts[pattern] += 1;
    if VALUES.is_power_of_two() {
        for &newest in rest {
            pattern = pattern.wrapping_mul(VALUES) + usize::from(newest);
            counts[pattern & (cells - 1)] += 1;
        }
    } else {
        for (&newest, &oldest) in rest.iter().zip(symbols) {
            let change = usize::from(newest).wrapping_sub(usize::from(oldest) * cells);
            pattern = (pattern * VALUES).wrapping_add(change);
            counts[pattern] += 1;
        }
    }
    rest.len() as u64 + 1
}

fn classes(counts: &[u64]) -> Picture {
    let share = 1.0 / counts.len() as f64;
    let due = share * counts.iter().sum::<u64>() as f64;
    let deviation = |count: u64| (count as f64 - due) / (due * (1.0 - share)).sqrt();
    let points = (0..)
        .zip(counts)
        .map(|(class, &count)| [f64::from(class), deviation(count)]);
    let subject = format!(
        "The patterns fall into {} equal classes, by a weighted sum of their parts. Each dot is \
         how far one class is from its share.",
        counts.len()
    );
    pictures::deviations(&subject, "Class", points)
}

fn finding(symbol: Symbol, span: u32) -> Finding {
    let (what, unit) = match symbol {
        Symbol::Field(field) => (field.to_string(), field.size.to_string()),
        Symbol::Majority { field, block_bytes } => (
            format!(
                "the weights of blocks of {} bits, taken from {field}",
                grouped(8 * block_bytes as u64)
            ),
            "block".to_owned(),
        ),
        Symbol::Residue {
            view,
            modulus,
            of_differences,
        } => {
            let (between, unit) = match of_differences {
                true => ("the differences between ", "difference".to_owned()),
                false => ("", view.size.to_string()),
            };
            let what = format!("the remainders modulo {modulus} of {between}{view}s");
            (what, unit)
        }
    };
    let sentence = match span {
        ..=1 => format!("some values are too common in {what}."),
        _ => format!("some patterns over {span} successive {unit}s are too common in {what}."),
    };
    let meaning = match symbol {
        Symbol::Residue { .. } => {
            "This is the mark of too few additions and rotations between outputs. The output is \
             unfit for keys, and a simulation that uses this much of it may be biased."
        }
        _ => PREDICTABLE,
    };
    Finding::new(Kind::Degree, capitalised(&sentence), meaning)
}
