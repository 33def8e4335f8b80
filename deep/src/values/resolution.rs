//! Real numbers that take too few different values, or that are 0 or an end too often.

use std::f64::consts::LN_2;

use randlab_schema::text::{counted, grouped};
use randlab_schema::{Grid, ValueKind};
use randlab_values::LEAST_RESOLUTION;
use serde::{Deserialize, Serialize};

use super::share::{Share, against};
use super::{Values, kind};
use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "resolution",
    measures: "Whether the first fractions, or the first values of F(x), lie on a grid of fewer \
               than 2^23 points, and how often 0 or an end comes.",
    failure_suggests: "A short integer that is divided by its range, or a value that is clamped.",
    needs: "`--format floats`, or a continuous law.",
};

/// A value that a faulty sampler gives too often.
#[derive(Serialize, Deserialize)]
struct Special {
    name: String,
    /// The classes that it may fall in, of which some may be the same.
    classes: [u64; 2],
    count: u64,
    /// The index of the first.
    first: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Resolution {
    values: Values,
    grid: Option<Grid>,
    count: u64,
    specials: Vec<Special>,
}

impl Resolution {
    pub fn new(values: Values) -> Option<Self> {
        let last = (values.size() - 1) as u64;
        let special = |name, classes| Special {
            name,
            classes,
            count: 0,
            first: None,
        };
        let (grid, specials) = match (values.kind(), &values.curve) {
            // Among decimals, 1 has the cell of 0.
            (&ValueKind::Fractions { grid, cells }, _) => {
                let one = if cells.is_power_of_two() { last } else { 0 };
                (grid, vec![special("0 or 1".to_owned(), [0, one])])
            }
            (ValueKind::Law { grid, law, .. }, Some(curve)) if !law.is_discrete() => {
                let [least, most] = curve.support();
                let zero = (least < 0.0 && 0.0 < most).then_some(0.0);
                let all = [least, most]
                    .into_iter()
                    .chain(zero)
                    .filter(|end| end.is_finite());
                let around = |value: f64| {
                    let place = curve.position(value) as f64 / 2f64.powi(64) * (last + 1) as f64;
                    let classes = [-0.5, 0.5].map(|side| ((place + side) as u64).min(last));
                    special(value.to_string(), classes)
                };
                (*grid, all.map(around).collect())
            }
            _ => return None,
        };
        Some(Self {
            values,
            grid,
            count: 0,
            specials,
        })
    }

    fn coarse(&self, points: u64) -> Finding {
        let bits = counted((points as f64).log2().round() as u64, "bit");
        let how = match self.values.curve {
            Some(_) => "were made from uniform numbers",
            None => "lie",
        };
        let sentence = format!(
            "The values have a resolution of only {bits}: they {how} on a grid of {} points.",
            grouped(points)
        );
        let meaning = format!(
            "A sound generator of fractions has {LEAST_RESOLUTION} bits or more. The usual cause is \
             a short integer divided by its range. If that is meant, give `--bit-width {}`.",
            points.ilog2()
        );
        Finding::new(Kind::Value, sentence, meaning)
    }
}

impl Test for Resolution {
    /// For each special value, its count and the index of the first.
    type Summary = Vec<(u64, Option<u64>)>;

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let span = self.values.span(block);
        let classes = self.values.classes(block, span.clone());
        let each = self.specials.iter().map(
            |&Special {
                 classes: [a, b], ..
             }| {
                let is_it = |class: &u64| (*class == a) | (*class == b);
                let count = classes.iter().filter(|class| is_it(class)).count() as u64;
                let first = (count > 0)
                    .then(|| classes.iter().position(is_it))
                    .flatten();
                (count, first.map(|at| span.start + at as u64))
            },
        );
        each.collect()
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Self::Summary>) {
        for (block, summary) in blocks.iter().zip(summaries) {
            self.count = self.values.span(block).end;
            for (special, (count, first)) in self.specials.iter_mut().zip(summary) {
                (special.count, special.first) = (special.count + count, special.first.or(first));
            }
        }
    }

    fn look(&self) -> Option<Look> {
        if let Some(Grid {
            points,
            surprise: Some(surprise),
        }) = self.grid
        {
            return Some(Look::of((1.0 - f64::from(surprise)) * LN_2, || {
                self.coarse(points)
            }));
        }
        // A sampler may give 0 as often as the coarsest sound uniform number is 0.
        let least = match self.values.curve {
            Some(_) => 0.5f64.powi(LEAST_RESOLUTION as i32),
            None => 0.0,
        };
        let shares = self.specials.iter().map(|special| {
            let classes = if special.classes[0] == special.classes[1] {
                1.0
            } else {
                2.0
            };
            let chance = (classes / self.values.size() as f64).max(least);
            let share = Share::new(special.count, self.count, chance);
            (share.ln_p_of_surplus(), (share, special))
        });
        let (ln_p, (share, special)) = strongest(shares)?;
        Some(Look::of(ln_p + LN_2, || {
            let sentence = format!(
                "The value {} comes too often: {}. The first is at {}.",
                special.name,
                against(share.count, share.due()),
                self.values.place(special.first.unwrap_or(0))
            );
            let meaning = "A value may be clamped or rounded, or a failed read may give 0. That \
                           breaks a logarithm or an index that is made of it.";
            // Values of another law pile up at its ends too.
            let stands_out = self.values.curve.is_none() || 100 * share.count < self.count;
            Finding::new(kind(stands_out), sentence, meaning)
        }))
    }
}
