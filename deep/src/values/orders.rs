//! The order within each draw, and one draw against the next.

use randlab_schema::text::{capitalised, significant};
use randlab_schema::{Draws, ValueKind};
use serde::{Deserialize, Serialize};

use super::share::{Share, furthest, histogram_of_shares};
use super::statistics::Statistic::{self, *};
use super::{Values, add};
use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "orders",
    measures: "Each row's fixed points, neighbours, rises, cycles and parity against their exact \
               laws, and the same for its order relative to the row before.",
    failure_suggests: "Too few swaps or riffles, a fixed number of swaps, or a shuffle that keeps \
                       something of the one before.",
    needs: "`--draws`.",
};

/// A chance that has underflowed is taken to be this.
const LEAST_CHANCE: f64 = 1e-280;

#[derive(Serialize, Deserialize)]
struct Tally {
    statistic: Statistic,
    /// Whether the items are numbered by their places in the row before. For a fair draw that gives
    /// another, independent of all earlier ones.
    is_relative: bool,
    law: Vec<f64>,
    counts: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Orders {
    values: Values,
    tallies: Vec<Tally>,
}

impl Orders {
    pub fn new(values: Values) -> Option<Self> {
        let ValueKind::Draws {
            range,
            count,
            order,
        } = *values.kind()
        else {
            return None;
        };
        let (own, relative): (&[_], &[_]) = match (order, range.size() == count.into()) {
            (Draws::Sorted, _) => (&[Adjacent], &[Shared]),
            (Draws::Ordered, false) => (
                &[FixedPoints, Successions, Rises, Adjacent],
                &[Shared, FixedPoints],
            ),
            (Draws::Ordered, true) => (
                &[FixedPoints, Successions, Rises, InOrder, Cycles, Parity],
                &[FixedPoints, Successions, InOrder, Cycles, Parity],
            ),
        };
        let tally = |statistic: &Statistic, is_relative| {
            let law = statistic.law(range.size(), count as usize);
            Tally {
                statistic: *statistic,
                is_relative,
                counts: vec![0; law.len()],
                law: law
                    .into_iter()
                    .map(|chance| chance.max(LEAST_CHANCE))
                    .collect(),
            }
        };
        let own = own.iter().map(|statistic| tally(statistic, false));
        let tallies = own
            .chain(relative.iter().map(|statistic| tally(statistic, true)))
            .collect();
        Some(Self { values, tallies })
    }
}

impl Tally {
    fn subject(&self) -> &'static str {
        match (self.statistic, self.is_relative) {
            (FixedPoints, false) => "items in their own place",
            (FixedPoints, true) => "items in the same place as in the row before",
            (Successions, false) => "items that are followed by the next higher",
            (Successions, true) => "items with the same neighbour as in the row before",
            (Rises, _) => "items that are followed by a higher one",
            (InOrder, false) => "items that stand before the next higher",
            (InOrder, true) => "neighbours of the row before that keep their order",
            (Cycles, false) => "cycles",
            (Cycles, true) => "cycles relative to the row before",
            (Parity, false) => "swaps left over from pairs",
            (Parity, true) => "swaps from the row before left over from pairs",
            (Adjacent, _) => "pairs of consecutive numbers",
            (Shared, _) => "items in common with the row before",
        }
    }

    /// Chernoff's bound on the sum, on either side, from the exact law.
    fn ln_p_of_sum(&self, rows: u64, mean: f64) -> f64 {
        let bound = |slope: f64| {
            let terms = (self.law.iter().zip(0..))
                .map(|(chance, count)| chance * (slope * (f64::from(count) - mean)).exp());
            rows as f64 * terms.sum::<f64>().ln()
        };
        let slopes = (-64..16).map(|power| (f64::from(power) / 4.0).exp2());
        tails::least_of(
            slopes
                .flat_map(|slope| [slope, -slope])
                .map(bound)
                .fold(0.0, f64::min),
            2.0,
        )
    }

    fn look(&self) -> Option<Look> {
        let rows = Some(self.counts.iter().sum()).filter(|&rows| rows > 0)?;
        let shares = self.counts.iter().zip(&self.law);
        let shares =
            Vec::from_iter(shares.map(|(&count, &chance)| Share::new(count, rows, chance)));
        let (one, (share, count)) = furthest(shares.iter().copied().zip(0..))?;
        let mean = |of: fn(&Share) -> f64| {
            let terms = shares
                .iter()
                .zip(0..)
                .map(|(share, count)| of(share) * f64::from(count));
            terms.sum::<f64>() / rows as f64
        };
        let (seen, due) = (mean(|share| share.count as f64), mean(|share| share.due()));
        let sum = self.ln_p_of_sum(rows, seen);
        Some(Look::new(tails::least_of(one.min(sum), 2.0), || {
            let subject = self.subject();
            let sentence = match self.statistic {
                Parity => format!(
                    "Rows that are an odd number of swaps from {} come {}.",
                    if self.is_relative {
                        "the row before"
                    } else {
                        "the sorted order"
                    },
                    shares[1].text()
                ),
                Cycles if seen == 1.0 && !self.is_relative => {
                    format!(
                        "Every row is one cycle, where {} are due on average.",
                        significant(due, 4)
                    )
                }
                _ if sum <= one / 2.0 => {
                    let [seen, due] = [seen, due].map(|mean| significant(mean, 4));
                    format!("A row has {seen} {subject} on average, where {due} are due.")
                }
                _ => format!("Rows with {count} {subject} come {}.", share.text()),
            };
            let meaning = match (self.statistic, self.is_relative) {
                (Parity, _) => "A fixed number of swaps reaches only half of all orders.",
                (_, true) => {
                    "Each draw keeps something of the one before, so it can be guessed from that."
                }
                (Cycles, _) if seen == 1.0 => {
                    "The usual cause is a swap with a position that leaves out the item's own \
                     (Sattolo's algorithm)."
                }
                // Too little mixing leaves more cycles, never fewer.
                (Cycles | FixedPoints, _) if seen < due => {
                    "The orders are not equally likely. The usual cause is a swap with any \
                     position, not only those that are left."
                }
                _ => {
                    "The draws are not equally likely. The usual causes are too few swaps or \
                     riffles, a swap with any position, and a sort by random comparisons."
                }
            };
            let picture = histogram_of_shares(&capitalised(subject), &shares, 0.0, count);
            (
                Some(Finding::new(Kind::Value, sentence, meaning)),
                Some(picture),
            )
        }))
    }
}

impl Test for Orders {
    type Summary = Vec<Vec<u64>>;

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let mut counts = Vec::from_iter(self.tallies.iter().map(|tally| vec![0; tally.law.len()]));
        let (length, (first, items)) = (self.values.coding.row, self.values.rows(block, 1));
        let own_from = self.values.span(block).start / length;
        let (mut before, mut relative) = (Vec::<(u64, u64)>::new(), Vec::new());
        for (row, number) in items.chunks(length as usize).zip(first..) {
            let place = |item: &u64| {
                before
                    .binary_search_by_key(item, |pair| pair.0)
                    .map_or(length, |at| before[at].1)
            };
            relative.clear();
            relative.extend(row.iter().map(place));
            for (tally, counts) in self.tallies.iter().zip(&mut counts) {
                if number >= own_from && !(tally.is_relative && before.is_empty()) {
                    counts[tally
                        .statistic
                        .of(if tally.is_relative { &relative } else { row })] += 1;
                }
            }
            before.clear();
            before.extend(row.iter().copied().zip(0..));
            before.sort_unstable();
        }
        counts
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for summary in summaries {
            (self.tallies.iter_mut().zip(summary))
                .for_each(|(tally, counts)| add(&mut tally.counts, &counts));
        }
    }

    fn look(&self) -> Option<Look> {
        Look::strongest(self.tallies.iter().filter_map(Tally::look))
    }
}
