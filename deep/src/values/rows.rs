//! Tokens and draws that come twice.

use std::collections::HashMap;
use std::f64::consts::LN_2;

use randlab_schema::text::capitalised;
use randlab_schema::{Draws, ValueKind};
use randlab_values::mix;
use serde::{Deserialize, Serialize};

use super::share::{about, against, ln_p_as_predicted};
use super::{Values, kind};
use crate::block::Block;
use crate::finding::Finding;
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "repeated_rows",
    measures: "How often a whole token or draw has come before, among each 3 million of them.",
    failure_suggests: "A seed that is short or used twice, or a process that was forked with its \
                       generator.",
    needs: "Tokens or `--draws`.",
};

/// Their table then takes 100 MB.
const MOST_ROWS: usize = 3_000_000;
/// Rows are told apart by a hash of 128 bits, which is trusted this far.
const HASH_BITS: f64 = 110.0;

#[derive(Serialize, Deserialize)]
pub struct RepeatedRows {
    values: Values,
    /// The hash of each row, and its number.
    seen: HashMap<[u64; 2], u64>,
    rows: u64,
    repeats: u64,
    /// The sum, over all rows, of the number that were remembered when it came.
    pairs: f64,
    /// The numbers of the first two rows that are the same.
    example: Option<[u64; 2]>,
}

impl RepeatedRows {
    pub fn new(values: Values) -> Option<Self> {
        (values.coding.row > 1).then(|| Self {
            values,
            seen: HashMap::new(),
            rows: 0,
            repeats: 0,
            pairs: 0.0,
            example: None,
        })
    }

    fn is_sorted(&self) -> bool {
        matches!(
            self.values.kind(),
            ValueKind::Draws {
                order: Draws::Sorted,
                ..
            }
        )
    }

    /// The chance that two rows are the same.
    fn chance(&self) -> f64 {
        let places = 0..self.values.coding.row;
        let orders = |at: u64| {
            if self.is_sorted() {
                (at + 1) as f64
            } else {
                1.0
            }
        };
        let ln_chance: f64 = places
            .map(|at| (self.values.chance(0, at) * orders(at)).ln())
            .sum();
        let fixed_bits = match *self.values.kind() {
            ValueKind::Tokens { spare_bits, .. } => spare_bits,
            ValueKind::Uuids => 6,
            _ => 0,
        };
        (ln_chance + f64::from(fixed_bits) * LN_2).exp()
    }
}

impl Test for RepeatedRows {
    type Summary = Vec<[u64; 2]>;

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let (_, mut items) = self.values.rows(block, 0);
        let hash = |row: &mut [u64]| {
            if self.is_sorted() {
                row.sort_unstable();
            }
            let absorb = |[a, b]: [u64; 2], &item: &u64| [mix(a ^ item).wrapping_add(b), a];
            row.iter()
                .fold([1, 2], |state, item| absorb(absorb(state, item), &0))
        };
        items
            .chunks_mut(self.values.coding.row as usize)
            .map(hash)
            .collect()
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for hash in summaries.into_iter().flatten() {
            if self.seen.len() == MOST_ROWS {
                self.seen.clear();
            }
            self.pairs += self.seen.len() as f64;
            if let Some(earlier) = self.seen.insert(hash, self.rows) {
                self.repeats += 1;
                self.example.get_or_insert([earlier, self.rows]);
            }
            self.rows += 1;
        }
    }

    fn look(&self) -> Option<Look> {
        let (chance, repeats) = (self.chance().max((-HASH_BITS).exp2()), self.repeats as f64);
        let (due, most_due) = (
            self.pairs * chance,
            (self.rows as f64).powi(2) / 2.0 * chance,
        );
        let surplus = if repeats > most_due {
            tails::poisson(repeats, most_due)
        } else {
            0.0
        };
        let ln_p = tails::least_of(ln_p_as_predicted(self.repeats, due).min(surplus), 2.0);
        Some(Look::of(ln_p, || {
            let (values, noun) = (&self.values, self.values.row_noun());
            let (plural, counts) = (
                capitalised(noun) + "s",
                against(self.repeats, self.pairs * self.chance()),
            );
            let Some(example) = self.example.filter(|_| repeats > due) else {
                let sentence = format!("{plural} come again too seldom: {counts}.");
                return Finding::new(kind(false), sentence, "Repeats may have been removed.");
            };
            let [first, second] = example.map(|row| values.place(row * values.coding.row));
            let sentence = format!(
                "The {noun} at {second} is the same as that at {first}. {plural} come again {counts}."
            );
            let meaning = format!(
                "It is as if there were only about {} of them. A seed may be short or used twice.",
                about(self.pairs / repeats)
            );
            Finding::new(kind(due < 0.01), sentence, meaning)
        }))
    }
}
