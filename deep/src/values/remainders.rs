//! The remainders of the values by small numbers.

use randlab_schema::ValueKind;
use serde::{Deserialize, Serialize};

use super::share::{Share, furthest, histogram_of_shares};
use super::{THINNING, Values, add, kind};
use crate::block::{Block, Thinning};
use crate::finding::Finding;
use crate::test::{Look, Note, Test, plainest};

pub const NOTE: Note = Note {
    name: "remainders",
    measures: "The count of each remainder by every number from 2 to 24, and by 29 and 31.",
    failure_suggests: "A value that was multiplied, rounded to even or scaled from fewer bits.",
    needs: "A range of 32 values or more.",
};

/// Every divisor that is tried divides one of these.
const MODULI: [usize; 4] = [16 * 9 * 5 * 7, 2 * 11 * 13 * 17, 19 * 23, 29 * 31];
const GREATEST_DIVISOR: usize = 31;

#[derive(Serialize, Deserialize)]
pub struct Remainders {
    values: Values,
    counts: [Vec<u64>; 4],
}

impl Remainders {
    pub fn new(values: Values) -> Option<Self> {
        let applies = matches!(values.kind(), ValueKind::Range(_))
            && values.size() > GREATEST_DIVISOR as u128;
        let counts = MODULI.map(|modulus| vec![0; modulus]);
        applies.then_some(Self { values, counts })
    }

    /// By the remainder of the value itself, rather than of its place in the range.
    fn shares(&self, divisor: usize) -> Option<Vec<Share>> {
        let counts = self
            .counts
            .iter()
            .find(|counts| counts.len().is_multiple_of(divisor))?;
        let (size, total) = (self.values.size(), counts.iter().sum());
        let share = |class: usize| {
            let members = (size - class as u128).div_ceil(divisor as u128);
            let count = counts[class..].iter().step_by(divisor).sum();
            Share::new(count, total, members as f64 / size as f64)
        };
        let mut shares = Vec::from_iter((0..divisor).map(share));
        if let ValueKind::Range(range) = self.values.kind() {
            shares.rotate_right(range.low.rem_euclid(divisor as i64) as usize);
        }
        Some(shares)
    }
}

impl Test for Remainders {
    type Summary = [Vec<u64>; 4];

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let mut counts = MODULI.map(|modulus| vec![0; modulus]);
        for piece in self.values.pieces(block, THINNING) {
            for class in self.values.classes(block, piece).iter() {
                for (counts, modulus) in counts.iter_mut().zip(MODULI) {
                    counts[(class % modulus as u64) as usize] += 1;
                }
            }
        }
        counts
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for summary in summaries {
            (self.counts.iter_mut().zip(summary)).for_each(|(totals, counts)| add(totals, &counts));
        }
    }

    fn look(&self) -> Option<Look> {
        let results = (2..=GREATEST_DIVISOR).filter_map(|divisor| {
            let shares = self.shares(divisor)?;
            let (ln_p, worst) = furthest(shares.iter().copied().zip(0..))?;
            Some((ln_p.min(0.0), (shares, worst)))
        });
        let (ln_p, (shares, (share, remainder))) = plainest(results.collect(), 0.8)?;
        Some(Look::new(ln_p, || {
            let sentence = match (shares.len(), remainder) {
                (2, 0) => format!("Even values come {}.", share.text()),
                (2, _) => format!("Odd values come {}.", share.text()),
                (divisor, 0) => format!("Multiples of {divisor} come {}.", share.text()),
                (divisor, _) => format!(
                    "Values that leave {remainder} modulo {divisor} come {}.",
                    share.text()
                ),
            };
            let meaning =
                "The values may have been multiplied, rounded or scaled up from fewer bits.";
            // One value that comes too often makes a remainder do so too, but leaves the others even.
            let low = shares
                .iter()
                .filter(|share| (share.count as f64) < 0.2 * share.due());
            let finding = Finding::new(kind(low.count() > 0), sentence, meaning);
            let label = format!("Remainder by {}", shares.len());
            (
                Some(finding),
                Some(histogram_of_shares(&label, &shares, 0.0, 0)),
            )
        }))
    }

    fn thinning(&self) -> Thinning {
        THINNING
    }
}
