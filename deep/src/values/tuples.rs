//! What follows each value, and each pair of values.

use randlab_schema::text::{capitalised, significant};
use serde::{Deserialize, Serialize};

use super::share::{Share, ln_p_as_predicted};
use super::{THINNING, Values, add_all, kind};
use crate::block::{Block, Thinning};
use crate::finding::{Finding, Kind};
use crate::part::{Part, part};
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "tuples",
    measures: "How often each value follows each other value, and each pair. In a wide range or a \
               law, neighbouring values are counted together.",
    failure_suggests: "A value depends on those before it, as in a small generator or a chain.",
    needs: "A range, fractions, a law or tokens.",
};

/// The length of a tuple, and the most values that are told apart in it.
const SHAPES: [(u32, u64); 2] = [(2, 128), (3, 20)];
/// Beyond that, so many top bits of the word are. The coarse table needs the fewest values.
const TOP_BITS: [(u32, u32); 4] = [(2, 2), (2, 5), (3, 2), (3, 4)];

/// A share that is likelier than about 1 in 1,000 is put down to chance.
const LN_CHANCE: f64 = -7.0;

#[derive(Serialize, Deserialize)]
pub struct Tuples {
    values: Values,
    length: u32,
    /// Whether a symbol is a value, rather than the top bits of its word.
    is_exact: bool,
    symbols: usize,
    counts: Vec<u64>,
}

pub fn parts(values: Values) -> Vec<Box<dyn Part>> {
    if values.coding.falls {
        return Vec::new();
    }
    let is_small = |most: u64| values.curve.is_none() && values.size() <= most.into();
    let exact = SHAPES.into_iter().filter(|&(_, most)| is_small(most));
    let exact = exact.map(|(length, _)| (length, true, values.size() as usize));
    let coarse = TOP_BITS
        .into_iter()
        .filter(|&(_, bits)| !is_small(2 << bits));
    let tables = exact.chain(coarse.map(|(length, bits)| (length, false, 1 << bits)));
    let table = |(length, is_exact, symbols): (u32, bool, usize)| {
        let (values, counts) = (values.clone(), vec![0; symbols.pow(length)]);
        part(Tuples {
            values,
            length,
            is_exact,
            symbols,
            counts,
        })
    };
    tables.map(table).collect()
}

impl Tuples {
    fn name(&self, symbol: usize) -> String {
        if self.is_exact {
            return self.values.name(symbol as u64);
        }
        let end = |at: usize| significant(self.values.quantile(at as f64 / self.symbols as f64), 3);
        let noun = self.values.noun();
        match symbol {
            0 => format!("a {noun} below {}", end(1)),
            _ if symbol + 1 == self.symbols => format!("a {noun} from {} up", end(symbol)),
            _ => format!("a {noun} from {} to {}", end(symbol), end(symbol + 1)),
        }
    }
}

impl Test for Tuples {
    type Summary = Vec<u64>;

    fn sum_up(&self, block: &Block) -> Vec<u64> {
        let (mut counts, coding) = (vec![0; self.counts.len()], self.values.coding);
        for piece in self.values.pieces(block, THINNING) {
            let from = piece.start.saturating_sub((self.length - 1).into());
            let (symbols, spare) = match self.is_exact {
                true => (self.values.classes(block, from..piece.end), 0),
                false => (
                    coding
                        .words(self.values.bytes(block, from..piece.end))
                        .into(),
                    coding.word_bits - self.symbols.ilog2(),
                ),
            };
            let append =
                |cell: usize, symbol: &u64| cell * self.symbols + (symbol >> spare) as usize;
            for tuple in symbols.windows(self.length as usize) {
                counts[tuple.iter().fold(0, append)] += 1;
            }
        }
        counts
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Vec<u64>>) {
        add_all(&mut self.counts, &summaries);
    }

    fn look(&self) -> Option<Look> {
        let shares = self.counts.chunks(self.symbols).flat_map(|row| {
            let (trials, chance) = (row.iter().sum(), (self.symbols as f64).recip());
            row.iter()
                .map(move |&count| Share::new(count, trials, chance))
        });
        let ranked = shares
            .zip(0..)
            .map(|(share, cell)| (share.ln_p(), share, cell));
        let (_, share, cell) = ranked.min_by(|a, b| a.0.total_cmp(&b.0))?;
        // Tuples overlap, so the number of trials is not fixed.
        let one = tails::least_of(
            ln_p_as_predicted(share.count, share.due()),
            self.counts.len() as f64,
        );
        let ln_p = tails::least_of(one.min(tails::uneven_rows(&self.counts, self.symbols)), 2.0);
        Some(Look::of(ln_p, || {
            let name = |back: u32| self.name(cell / self.symbols.pow(back) % self.symbols);
            // A bias shows after every value, and is no dependence.
            let last = self.counts.iter().skip(cell % self.symbols);
            let (count, total) = (last.step_by(self.symbols).sum(), self.counts.iter().sum());
            let row = &self.counts[cell - cell % self.symbols..][..self.symbols];
            let as_usual = Share::new(share.count, row.iter().sum(), count as f64 / total as f64);
            let overall = Share::new(count, total, (self.symbols as f64).recip());
            if count == 0 || overall.ln_p() < share.ln_p() && as_usual.ln_p() > LN_CHANCE {
                let sentence = format!("{} comes {}.", capitalised(&name(0)), overall.text());
                let meaning = "They are not uniform, so some guesses are better than others.";
                return Finding::new(kind(false), sentence, meaning);
            }
            let before = Vec::from_iter((1..self.length).rev().map(name)).join(" and then ");
            let sentence = format!("After {before} comes {} {}.", name(0), share.text());
            Finding::new(
                Kind::Value,
                sentence,
                "So the next one can be guessed better than by chance.",
            )
        }))
    }

    fn thinning(&self) -> Thinning {
        THINNING
    }
}
