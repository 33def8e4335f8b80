//! Too many or too few different values.

use randlab_schema::text::grouped;
use randlab_values::mix;
use serde::{Deserialize, Serialize};

use super::Values;
use super::share::{about, against, ln_p_as_predicted};
use crate::block::{Block, LONGEST_BLOCK, MIB, Thinning};
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "value_repeats",
    measures: "How often a value has come before, and how often the commonest has, in windows of \
               up to 131,072 values.",
    failure_suggests: "Too many: only some values can occur, as when a short integer is scaled to \
                       a wide range. Too few: a draw without replacement, or a generator that \
                       shows its whole state.",
    needs: "A range, fractions or a continuous law, of 8 values or more.",
};

/// A window must fit in a block's history.
const LONGEST_WINDOW: u64 = LONGEST_BLOCK as u64 / 8;
const THINNING: Thinning = Thinning::new(2 * MIB, 32, MIB);

/// A sound sampler that starts from 32 bits gives each class of a law about 16 different values.
/// That makes the classes uneven, and repeats up to an eighth more common.
const LAW_ALLOWANCE: f64 = 1.5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    values: u64,
    /// The most times that a value had come before in its window, the index there, and its class.
    commonest: (u32, u64, u64),
    repeats: u64,
    /// The sum, over all values, of the different ones before each in its window, and of all of them.
    different: f64,
    earlier: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Repeats {
    values: Values,
    tally: Tally,
}

impl Repeats {
    pub fn new(values: Values) -> Option<Self> {
        let applies = values.is_uniform() && values.size() >= 8 && values.coding.row == 1;
        let tally = Tally::default();
        applies.then_some(Self { values, tally })
    }

    fn window(&self) -> u64 {
        self.values.size().min(LONGEST_WINDOW.into()) as u64
    }

    fn allowance(&self) -> f64 {
        if self.values.curve.is_some() {
            LAW_ALLOWANCE
        } else {
            1.0
        }
    }

    fn commonest(&self) -> Look {
        let (Tally { values, .. }, (times, index, class)) = (self.tally, self.tally.commonest);
        let among = values.min(self.window());
        let due = among as f64 / self.values.size() as f64;
        let most_due = (self.allowance() * due).min(times.into());
        let ln_p = tails::least_of(tails::poisson(times.into(), most_due), values as f64);
        Look::of(ln_p, || {
            let sentence = format!(
                "The value {} comes too often among {} in a row: {}. One is at {}.",
                self.values.name(class),
                grouped(among),
                against(u64::from(times) + 1, due),
                self.values.place(index)
            );
            let meaning = "A value may be clamped or cached, or stand for a failed read.";
            Finding::new(Kind::Value, sentence, meaning)
        })
    }
}

impl Test for Repeats {
    type Summary = Tally;

    fn sum_up(&self, block: &Block) -> Tally {
        let mut tally = Tally::default();
        let length = self.window();
        for piece in self.values.pieces(block, THINNING) {
            let from = piece.start / length * length;
            let classes = self.values.classes(block, from..piece.end);
            // A class, and the times that it has come.
            let mut slots =
                vec![(0, 0); 2 * classes.len().min(length as usize).next_power_of_two()];
            let (last_slot, mut index) = (slots.len() - 1, from);
            for window in classes.chunks(length as usize) {
                slots.fill((0, 0u32));
                let mut different = 0;
                for (&class, earlier) in window.iter().zip(0u32..) {
                    let mut slot = mix(class) as usize & last_slot;
                    while slots[slot].1 > 0 && slots[slot].0 != class {
                        slot = (slot + 1) & last_slot;
                    }
                    let times = slots[slot].1;
                    slots[slot] = (class, times + 1);
                    if index >= piece.start {
                        tally.repeats += u64::from(times > 0);
                        tally.different += f64::from(different);
                        tally.earlier += f64::from(earlier);
                        if times > tally.commonest.0 {
                            tally.commonest = (times, index, class);
                        }
                    }
                    (different, index) = (different + u32::from(times == 0), index + 1);
                }
            }
            tally.values += piece.end - piece.start;
        }
        tally
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Tally>) {
        for more in summaries {
            self.tally.values += more.values;
            if more.commonest.0 > self.tally.commonest.0 {
                self.tally.commonest = more.commonest;
            }
            self.tally.repeats += more.repeats;
            self.tally.different += more.different;
            self.tally.earlier += more.earlier;
        }
    }

    fn look(&self) -> Option<Look> {
        let Tally {
            repeats,
            different,
            earlier,
            ..
        } = self.tally;
        let (size, allowance) = (self.values.size() as f64, self.allowance());
        let (due, most_due) = (different / size, allowance * earlier / size);
        let surplus = if repeats as f64 > most_due {
            tails::poisson(repeats as f64, most_due)
        } else {
            0.0
        };
        let nearest_due = (repeats as f64).clamp(due, allowance * due);
        let ln_p = tails::least_of(ln_p_as_predicted(repeats, nearest_due).min(surplus), 2.0);
        let all = Look::of(ln_p, || {
            let counts = against(repeats, due);
            match repeats as f64 > due {
                true => Finding::new(
                    Kind::Value,
                    format!("Values come again too often: {counts}."),
                    format!(
                        "It is as if only about {} of the {} could occur. A short random integer \
                         may be scaled up, or some values used twice.",
                        about(different / repeats as f64),
                        grouped(size as u64)
                    ),
                ),
                false => Finding::new(
                    Kind::Value,
                    format!("Values come again too seldom: {counts}."),
                    "They seem to be drawn without replacement. If each row is a draw, give `--draws`.",
                ),
            }
        });
        Look::strongest([all, self.commonest()])
    }

    fn thinning(&self) -> Thinning {
        THINNING
    }
}
