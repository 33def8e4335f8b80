//! Counts of the patterns that successive symbols make.

use rayon::prelude::*;

use super::fourier::strongest_coefficient;
use super::symbols;
use crate::block::{Block, KIB, MIB, Thinning};
use crate::finding::{Field, Imbalance, Symbol};
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test, strongest};

/// Short streams get short patterns, so that judging a table costs less than filling it.
const SYMBOLS_PER_CELL: u64 = 32;
const FIRST_CELLS: usize = 256;
/// Symbols are read this many at a time.
const PIECE: usize = 1 << 13;

/// One test: a table for each kind of symbol.
pub struct Patterns {
    id: TestId,
    tables: Vec<Table>,
}

impl Patterns {
    pub fn new(id: TestId, symbols: impl Iterator<Item = Symbol>) -> Self {
        let tables = symbols.map(|symbol| Table {
            symbol,
            length: 0,
            recent: Vec::new(),
            recent_total: 0,
            earlier: Vec::new(),
        });
        Self {
            id,
            tables: tables.collect(),
        }
    }
}

impl Test for Patterns {
    fn id(&self) -> TestId {
        self.id
    }

    fn feed(&mut self, block: &Block) {
        let tables = self.tables.iter_mut().enumerate();
        tables.for_each(|(seat, table)| table.feed(block, seat));
    }

    fn look(&self) -> Option<Look> {
        let results: Vec<_> = self.tables.par_iter().filter_map(Table::look).collect();
        let (ln_p, pattern) = strongest(results)?;
        Some(Look::new(ln_p, || (Some(pattern.into()), None)))
    }
}

fn most_cells(symbol: Symbol) -> u64 {
    match symbol {
        // Twelve weights, whose table fits the fastest cache.
        Symbol::Majority { .. } => 1 << 12,
        Symbol::Residue { modulus: 17, .. } => 17u64.pow(4),
        // Sixteen bits, or 10, 6 and 4 remainders modulo 3, 5 and 15.
        _ => 1 << 16,
    }
}

/// Every table takes its first 2^17 words, and then at least one in every kibibyte. Those that
/// serve every view of the stream take eight times as many.
fn thinning(symbol: Symbol) -> Thinning {
    let density = match symbol {
        // Its many cells fill slowly: an 8-bit generator such as `sfc8` shows after about 3 MiB.
        Symbol::Residue { modulus: 17, .. } => return Thinning::new(4 * MIB, 256),
        Symbol::Field(Field::WHOLE_STREAM)
        | Symbol::Majority {
            field: Field::WHOLE_STREAM,
            ..
        }
        | Symbol::Residue { modulus: 3, .. } => 8,
        _ => 1,
    };
    let bytes = density * symbols::stream_bytes(symbol).min(8) as u64;
    Thinning::new(bytes << 17, KIB / bytes)
}

struct Table {
    symbol: Symbol,
    /// The number of symbols in a pattern.
    length: u32,
    /// Narrow counts, which are added to `earlier` before they can overflow.
    recent: Vec<u32>,
    recent_total: u64,
    earlier: Vec<u64>,
}

impl Table {
    fn feed(&mut self, block: &Block, seat: usize) {
        let (values, bytes) = (
            symbols::values(self.symbol),
            symbols::stream_bytes(self.symbol),
        );
        let cells = (block.offset / bytes as u64 / SYMBOLS_PER_CELL).min(most_cells(self.symbol));
        let length = FIRST_CELLS.max(cells as usize).ilog(values);
        if length > self.length {
            (self.length, self.recent_total) = (length, 0);
            self.recent = vec![0; values.pow(length)];
        }
        for piece in block
            .turn(thinning(self.symbol), seat)
            .chunks(PIECE * bytes)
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

    fn counts(&self) -> Vec<u64> {
        let mut counts: Vec<u64> = self.recent.iter().map(|&count| count.into()).collect();
        counts
            .iter_mut()
            .zip(&self.earlier)
            .for_each(|(a, b)| *a += b);
        counts
    }

    fn look(&self) -> Option<(f64, Imbalance)> {
        if self.recent_total == 0 && self.earlier.is_empty() {
            return None;
        }
        let (counts, values) = (self.counts(), symbols::values(self.symbol));
        let spread_out = (tails::uneven_rows(&counts, values), self.length);
        let (ln_p, span) = strongest([strongest_coefficient(&counts, values), spread_out])?;
        let symbol = self.symbol;
        Some((ln_p, Imbalance::Pattern { symbol, span }))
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
