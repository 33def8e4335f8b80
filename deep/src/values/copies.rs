//! A stretch of values that came before, at any distance.

use std::collections::HashMap;

use randlab_schema::text::counted;
use randlab_values::mix;
use serde::{Deserialize, Serialize};

use super::{Values, kind};
use crate::block::Block;
use crate::finding::Finding;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "value_copies",
    measures: "The least likely stretch of values that came before. Past 65,536 values it \
               remembers a falling share of the stretches, so a copy must be longer to be found.",
    failure_suggests: "A seed that was used twice, a short period, or data that was saved twice.",
    needs: "Values of any kind.",
};

const MOST_KEPT: usize = 1 << 16;
/// Among the first values every distance is tried, so that a copy of a few is found.
const FIRST_VALUES: usize = 512;

/// Stretches that match at one distance.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Chain {
    distance: u64,
    start: u64,
    end: u64,
    /// That all of their values match, and how many separate stretches they are.
    ln_chance: f64,
    stretches: u32,
}

impl Chain {
    /// The distance and the start of each stretch might have been any of `count`.
    fn ln_p(self, count: u64) -> f64 {
        self.ln_chance + f64::from(self.stretches + 1) * (count as f64).ln()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Copies {
    values: Values,
    /// A key is as many classes as fit in 128 bits. It is kept if its hash starts with `sparseness`
    /// zeros, with the index that follows it.
    kept: HashMap<[u64; 2], u64>,
    sparseness: u32,
    latest: Chain,
    worst: Chain,
    count: u64,
}

fn hash([high, low]: [u64; 2]) -> u64 {
    mix(low ^ high.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl Copies {
    pub fn new(values: Values) -> Option<Self> {
        Some(Self {
            values,
            kept: HashMap::new(),
            sparseness: 0,
            latest: Chain::default(),
            worst: Chain::default(),
            count: 0,
        })
    }

    fn class_bits(&self) -> u32 {
        (self.values.size().max(2) - 1).ilog2() + 1
    }

    fn key_length(&self) -> u64 {
        (128 / self.class_bits()).into()
    }

    fn keep_if_worst(&mut self, chain: Chain) {
        if self.worst.stretches == 0 || chain.ln_p(self.count) < self.worst.ln_p(self.count) {
            self.worst = chain;
        }
    }

    fn search_start(&mut self, classes: &[u64]) {
        let chances = classes
            .iter()
            .zip(0..)
            .map(|(&class, at)| self.values.chance(class, at).ln());
        let chances = Vec::from_iter(chances);
        for distance in 1..classes.len() {
            let (mut start, mut ln_chance) = (distance, 0.0);
            for at in distance..classes.len() {
                (start, ln_chance) = match classes[at] == classes[at - distance] {
                    true => (start, ln_chance + chances[at]),
                    false => (at + 1, 0.0),
                };
                if ln_chance < self.worst.ln_chance {
                    let [distance, start, end] = [distance, start, at + 1].map(|at| at as u64);
                    self.worst = Chain {
                        distance,
                        start,
                        end,
                        ln_chance,
                        stretches: 1,
                    };
                }
            }
        }
    }

    /// The values before `end`, which make `key`, came `distance` sooner too.
    fn extend(&mut self, [high, low]: [u64; 2], end: u64, distance: u64) {
        let (key, bits) = (u128::from(high) << 64 | u128::from(low), self.class_bits());
        let ln_chance = |from: u64| {
            let class = |at: u64| key >> ((end - 1 - at) as u32 * bits) & ((1 << bits) - 1);
            (from..end)
                .map(|at| self.values.chance(class(at) as u64, at).ln())
                .sum::<f64>()
        };
        let (latest, start) = (self.latest, end - self.key_length());
        let (stretches, is_apart) = (latest.stretches, start > latest.end);
        self.latest = match latest.distance == distance && stretches < 64 {
            true => Chain {
                end,
                ln_chance: latest.ln_chance + ln_chance(start.max(latest.end)),
                stretches: stretches + u32::from(is_apart),
                ..latest
            },
            // There is evidence enough, and only its length is still of interest.
            false if latest.distance == distance && latest.ln_p(self.count) < -100.0 => Chain {
                end,
                ln_chance: latest.ln_chance - 1e-9,
                ..latest
            },
            false => Chain {
                distance,
                start,
                end,
                ln_chance: ln_chance(start),
                stretches: 1,
            },
        };
        self.keep_if_worst(self.latest);
    }
}

impl Test for Copies {
    /// Keys, each with the index that follows it.
    type Summary = Vec<([u64; 2], u64)>;

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let (span, bits, length) = (
            self.values.span(block),
            self.class_bits(),
            self.key_length(),
        );
        let from = span.start.saturating_sub(length - 1);
        let (mask, mut key) = (u128::MAX >> (128 - bits * length as u32), 0);
        let classes = self.values.classes(block, from..span.end);
        let keys = classes.iter().zip(from + 1..).map(|(&class, end)| {
            key = (key << bits | u128::from(class)) & mask;
            ([(key >> 64) as u64, key as u64], end)
        });
        let is_kept =
            |&(key, end): &_| hash(key).leading_zeros() >= self.sparseness && end >= from + length;
        keys.filter(is_kept).collect()
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Self::Summary>) {
        for (block, keys) in blocks.iter().zip(summaries) {
            self.count = self.values.span(block).end;
            if block.offset == 0 {
                let first = self
                    .values
                    .decode(block, 0..self.count.min(FIRST_VALUES as u64));
                self.search_start(&first);
            }
            for (key, end) in keys {
                if hash(key).leading_zeros() < self.sparseness {
                    continue;
                }
                if let Some(earlier) = self.kept.insert(key, end) {
                    self.extend(key, end, end - earlier);
                } else if self.kept.len() > MOST_KEPT {
                    self.sparseness += 1;
                    self.kept
                        .retain(|&key, _| hash(key).leading_zeros() >= self.sparseness);
                }
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let (values, chain) = (&self.values, self.worst);
        // Chains of 1, 2, 3... stretches get a half, a quarter, an eighth... of the level.
        let ln_p = chain.ln_p(self.count) + f64::from(chain.stretches) * std::f64::consts::LN_2;
        Some(Look::of(ln_p.min(0.0), || {
            let (length, noun) = (chain.end - chain.start, values.noun());
            let sentence = format!(
                "A stretch comes again: at least {} from {} are the same as those from {}.",
                counted(length, noun),
                values.place(chain.start),
                values.place(chain.start - chain.distance)
            );
            let meaning = match length >= chain.distance {
                true => format!(
                    "They repeat every {}, so the rest can be foretold.",
                    counted(chain.distance, noun)
                ),
                false => "A seed may have been used twice, or the data saved twice.".to_owned(),
            };
            let stands_out = chain.distance > 1
                && (length > 2 * self.key_length().max(values.coding.row)
                    || 4 * length > self.count);
            Finding::new(kind(stands_out), sentence, meaning)
        }))
    }
}
