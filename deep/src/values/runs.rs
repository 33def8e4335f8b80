//! One value many times in a row.

use randlab_schema::text::counted;
use serde::{Deserialize, Serialize};

use super::{Values, kind};
use crate::block::Block;
use crate::finding::Finding;
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "value_runs",
    measures: "The least likely run of one value.",
    failure_suggests: "A source that stalls, a cached value, or a generator that is seeded again \
                       from the clock for each value.",
    needs: "A range, fractions, a law or tokens.",
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Run {
    class: u64,
    start: u64,
    length: u64,
}

/// The first, the least likely and the last run of a block, and how many runs it has.
pub struct Summary([Run; 3], u64);

#[derive(Serialize, Deserialize)]
pub struct Runs {
    values: Values,
    worst: Run,
    last: Run,
    runs: u64,
}

impl Runs {
    pub fn new(values: Values) -> Option<Self> {
        (!values.coding.falls).then_some(Self {
            values,
            worst: Run::default(),
            last: Run::default(),
            runs: 0,
        })
    }

    /// That its first value is followed by the others.
    fn ln_chance(&self, run: Run) -> f64 {
        run.length.saturating_sub(1) as f64 * self.values.chance(run.class, 0).ln()
    }

    fn worse(&self, first: Run, second: Run) -> Run {
        if self.ln_chance(second) < self.ln_chance(first) {
            second
        } else {
            first
        }
    }
}

impl Test for Runs {
    type Summary = Summary;

    fn sum_up(&self, block: &Block) -> Summary {
        let span = self.values.span(block);
        let classes = self.values.classes(block, span.clone());
        let run = |end: usize, length: usize| Run {
            class: classes.get(end.wrapping_sub(1)).copied().unwrap_or(0),
            start: span.start + (end - length) as u64,
            length: length as u64,
        };
        // Only a run that is longer than any before it of its class can be less likely.
        let mut longest = vec![1; self.values.table().map_or(1, |table| table.size())];
        let last_slot = longest.len() as u64 - 1;
        let (mut worst, mut length, mut runs) = (Run::default(), classes.len().min(1), 1);
        for (pair, end) in classes.windows(2).zip(2..) {
            let is_same = usize::from(pair[0] == pair[1]);
            (length, runs) = (length * is_same + 1, runs + 1 - is_same as u64);
            let longest = &mut longest[pair[1].min(last_slot) as usize];
            if length > *longest {
                (*longest, worst) = (length, self.worse(worst, run(end, length)));
            }
        }
        let first = classes
            .iter()
            .take_while(|&class| *class == classes[0])
            .count();
        Summary([run(first, first), worst, run(classes.len(), length)], runs)
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Summary>) {
        for Summary([mut first, worst, last], runs) in summaries {
            let is_one_run = first.start == last.start;
            if first.class == self.last.class {
                (first.start, first.length) = (self.last.start, self.last.length + first.length);
            }
            self.worst = self.worse(self.worse(self.worst, first), worst);
            (self.last, self.runs) = (if is_one_run { first } else { last }, self.runs + runs);
        }
    }

    fn look(&self) -> Option<Look> {
        let (values, run) = (&self.values, self.worst);
        let count = (self.last.start + self.last.length) as f64;
        Some(Look::of(
            tails::least_of(self.ln_chance(run), count),
            || {
                let sentence = format!(
                    "The {} {} comes {} in a row from {}.",
                    values.noun(),
                    values.name(run.class),
                    counted(run.length, "time"),
                    values.place(run.start)
                );
                // Where neighbours are often equal, a long run is no event of its own.
                let others = (count - run.length as f64).max(1.0);
                let equal = (1.0 - self.runs as f64 / others).max(others.recip());
                let stands_out =
                    (run.length as f64 - 1.0) * equal.ln() + others.ln() < Look::LN_NOTABLE;
                let meaning = "The source stalls there, or hands out a value again.";
                // All values beyond the end of a law have one class, though they differ.
                let is_end = run.class == 0 || u128::from(run.class) + 1 == values.size();
                let may_differ =
                    is_end && values.curve.is_some() && (values.table().is_none() || !stands_out);
                Finding::new(
                    kind((stands_out || self.runs < 32) && !may_differ),
                    sentence,
                    meaning,
                )
            },
        ))
    }
}
