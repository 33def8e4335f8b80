//! Fractions that take too few different values, or that are 0 or 1 too often.

use std::f64::consts::LN_2;

use randlab_schema::text::{counted, grouped};
use randlab_schema::{Grid, ValueKind};
use randlab_values::LEAST_RESOLUTION;
use serde::{Deserialize, Serialize};

use super::Values;
use super::share::{Share, against};
use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "resolution",
    measures: "Whether the first fractions lie on a grid of fewer than 2^23 points, and how often \
               0 or 1 comes.",
    failure_suggests: "A short integer that is divided by its range, or a value that is clamped.",
    needs: "`--format floats`.",
};

#[derive(Serialize, Deserialize)]
pub struct Resolution {
    values: Values,
    count: u64,
    /// The values in the first or the last cell, and the index of the first of them.
    ends: (u64, Option<u64>),
}

impl Resolution {
    pub fn new(values: Values) -> Option<Self> {
        matches!(values.kind(), ValueKind::Fractions { .. }).then_some(Self {
            values,
            count: 0,
            ends: (0, None),
        })
    }
}

impl Test for Resolution {
    type Summary = (u64, Option<u64>);

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let (span, last) = (self.values.span(block), self.values.size() as u64 - 1);
        let classes = self
            .values
            .classes(block, span.clone())
            .into_iter()
            .zip(span);
        let mut ends = classes.filter(|&(class, _)| class == 0 || class == last);
        ends.next().map_or((0, None), |(_, first)| {
            (1 + ends.count() as u64, Some(first))
        })
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Self::Summary>) {
        for (block, (count, first)) in blocks.iter().zip(summaries) {
            self.count = self.values.span(block).end;
            self.ends = (self.ends.0 + count, self.ends.1.or(first));
        }
    }

    fn look(&self) -> Option<Look> {
        if let ValueKind::Fractions {
            grid:
                Some(Grid {
                    points,
                    surprise: Some(surprise),
                }),
            ..
        } = *self.values.kind()
        {
            let bits = (points as f64).log2().round() as u64;
            return Some(Look::of((1.0 - f64::from(surprise)) * LN_2, || {
                let sentence = format!(
                    "The values have a resolution of only {}: they lie on a grid of {} points.",
                    counted(bits, "bit"),
                    grouped(points)
                );
                let meaning = format!(
                    "A sound generator of fractions has {LEAST_RESOLUTION} bits or more. The usual \
                     cause is a short integer divided by its range. If that is meant, give \
                     `--bit-width {}`.",
                    points.ilog2()
                );
                Finding::new(Kind::Value, sentence, meaning)
            }));
        }
        let share = Share::new(self.ends.0, self.count, 2.0 / self.values.size() as f64);
        Some(Look::of(share.ln_p_of_surplus() + LN_2, || {
            let sentence = format!(
                "The value 0 or 1 comes too often: {}. The first is at {}.",
                against(share.count, share.due()),
                self.values.place(self.ends.1.unwrap_or(0))
            );
            let meaning = "A value may be clamped or rounded, or a failed read may give 0. That \
                           breaks a logarithm or an index that is made of it.";
            Finding::new(Kind::Value, sentence, meaning)
        }))
    }
}
