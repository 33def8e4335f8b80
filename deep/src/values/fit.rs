//! Whether each stretch of a range or a law has its share of the values.

use randlab_schema::ValueKind;
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::significant;
use serde::{Deserialize, Serialize};

use super::share::{MOST_BARS, Share, furthest, histogram};
use super::{Values, add_all};
use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "fit",
    measures: "The share of the values in stretches of every width, from a half of the range or \
               law to a 4,096th.",
    failure_suggests: "Another law, other parameters or an approximation.",
    needs: "A range, fractions or a law.",
};

const MOST_BITS: u32 = 12;
/// Every stretch between two of this many cuts is tried.
const CUTS: usize = 32;
const BARS: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Fit {
    values: Values,
    /// By the top bits of the word, which are uniform whatever the law.
    counts: Vec<u64>,
}

impl Fit {
    pub fn new(values: Values) -> Option<Self> {
        let counts = vec![0; 1 << values.coding.word_bits.min(MOST_BITS)];
        (values.coding.row == 1 && !values.coding.falls).then_some(Self { values, counts })
    }

    fn in_bins(&self, bins: usize) -> Vec<u64> {
        let merged = self.counts.chunks(self.counts.len() / bins);
        merged.map(|counts| counts.iter().sum()).collect()
    }

    fn picture(&self, total: u64) -> Picture {
        let bar = |(bin, count): (usize, u64)| {
            let edges = [bin, bin + 1].map(|edge| self.values.quantile(edge as f64 / BARS as f64));
            let shares = [count as f64 / total as f64, 1.0 / BARS as f64];
            (edges, shares.map(|share| share / (edges[1] - edges[0])))
        };
        // The outer bars of a law may have no end.
        let outer = usize::from(self.values.curve.is_some());
        let bars = self
            .in_bins(BARS)
            .into_iter()
            .enumerate()
            .take(BARS - outer)
            .skip(outer);
        let level = self
            .values
            .curve
            .is_none()
            .then_some(total as f64 / BARS as f64);
        histogram("Value", "Density", level, bars.map(bar))
    }
}

impl Test for Fit {
    type Summary = Vec<u64>;

    fn sum_up(&self, block: &Block) -> Vec<u64> {
        let mut counts = vec![0; self.counts.len()];
        let spare = self.values.coding.word_bits - counts.len().ilog2();
        for word in self.values.coding.words(block.bytes) {
            counts[(word >> spare) as usize] += 1;
        }
        counts
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Vec<u64>>) {
        add_all(&mut self.counts, &summaries);
    }

    fn portrait(&self) -> Option<(&'static str, Picture)> {
        let total = Some(self.counts.iter().sum()).filter(|&total| total > 0)?;
        let is_wide = self.values.size() > MOST_BARS as u128;
        is_wide.then(|| ("The histogram of the values", self.picture(total)))
    }

    fn look(&self) -> Option<Look> {
        let (total, coarse) = (self.counts.iter().sum(), self.in_bins(CUTS));
        let stretch = |counts: &[u64], from: usize, to: usize| {
            let ends = [from, to].map(|end| end as f64 / counts.len() as f64);
            (
                Share::new(counts[from..to].iter().sum(), total, ends[1] - ends[0]),
                ends,
            )
        };
        let ends = (0..CUTS - 1).flat_map(|from| (from + 1..CUTS).map(move |to| (from, to)));
        let wide = furthest(ends.map(|(from, to)| stretch(&coarse, from, to)))?;
        let scales =
            Vec::from_iter((1..=self.counts.len().ilog2()).map(|bits| self.in_bins(1 << bits)));
        let finer = scales.iter().filter(|bins| bins.len() > CUTS);
        let narrow = furthest(
            finer.flat_map(|bins| (0..bins.len()).map(|bin| stretch(bins, bin, bin + 1))),
        )?;
        let (_, (share, ends)) = if wide.0 <= narrow.0 { wide } else { narrow };
        let all = strongest(
            scales
                .iter()
                .map(|bins| (tails::uneven_rows(bins, bins.len()), ())),
        )?;
        let ln_p = tails::least_of(wide.0.min(narrow.0).min(all.0), 3.0);
        Some(Look::new(ln_p, || {
            let digits = 3 + (-(ends[1] - ends[0]).log10()) as usize;
            // The words of one whole number may lie on both sides of a cut.
            let about = if self.values.table().is_some() {
                "about "
            } else {
                ""
            };
            let [from, to] =
                ends.map(|end| about.to_owned() + &significant(self.values.quantile(end), digits));
            let sentence = match ends {
                [0.0, _] => format!("Values below {to} come {}.", share.text()),
                [_, 1.0] => format!("Values from {from} up come {}.", share.text()),
                _ => format!("Values from {from} to {to} come {}.", share.text()),
            };
            let meaning = match self.values.kind() {
                ValueKind::Law { law, .. } => format!(
                    "They do not follow {law}. Check the order and meaning of its parameters, and \
                     whether the sampler is an approximation."
                ),
                _ => "They are not uniform, so some guesses are better than others.".to_owned(),
            };
            (
                Some(Finding::new(Kind::Value, sentence, meaning)),
                Some(self.picture(total)),
            )
        }))
    }
}
