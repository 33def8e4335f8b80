//! The same value again, a few places on.

use randlab_schema::text::counted;
use serde::{Deserialize, Serialize};

use super::share::{Share, against, histogram_of_shares, ln_p_as_predicted};
use super::{THINNING, Values};
use crate::block::{Block, Thinning};
use crate::finding::{Finding, Kind};
use crate::test::{Look, Note, Test, plainest};

pub const NOTE: Note = Note {
    name: "value_lags",
    measures: "How often a value is the same as the one 1 to 16 places before it.",
    failure_suggests: "A picker that avoids its last choices, or a source that sticks.",
    needs: "A range, fractions, a law or tokens.",
};

const LAGS: usize = 16;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Lag {
    same: u64,
    pairs: u64,
    /// The sum of the chances of the earlier values.
    due: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Lags {
    values: Values,
    lags: [Lag; LAGS],
}

impl Lags {
    pub fn new(values: Values) -> Option<Self> {
        let lags = Default::default();
        (!values.coding.falls).then_some(Self { values, lags })
    }
}

impl Test for Lags {
    type Summary = [Lag; LAGS];

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let mut lags = [Lag::default(); LAGS];
        for piece in self.values.pieces(block, THINNING) {
            let from = piece.start.saturating_sub(LAGS as u64);
            let classes = self.values.classes(block, from..piece.end);
            let due = |classes: &[u64]| match self.values.table() {
                Some(table) => classes
                    .iter()
                    .map(|&class| table.chance(class as usize))
                    .sum(),
                None => classes.len() as f64 * self.values.chance(0, 0),
            };
            let all = due(&classes);
            for (total, lag) in lags.iter_mut().zip(1..classes.len()) {
                let start = lag.max((piece.start - from) as usize);
                let (first, end) = (start - lag, classes.len() - lag);
                let pairs = classes[start..].iter().zip(&classes[first..end]);
                total.pairs += pairs.len() as u64;
                total.same += pairs.filter(|(a, b)| a == b).count() as u64;
                total.due += all - due(&classes[..first]) - due(&classes[end..]);
            }
        }
        lags
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for summary in summaries {
            for (total, more) in self.lags.iter_mut().zip(summary) {
                total.same += more.same;
                total.pairs += more.pairs;
                total.due += more.due;
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let share = |lag: Lag| Share::new(lag.same, lag.pairs, lag.due / lag.pairs.max(1) as f64);
        let ln_p = |lag: Lag| match self.values.is_uniform() {
            true => share(lag).ln_p(),
            false => ln_p_as_predicted(lag.same, lag.due),
        };
        let (ln_p, index) = plainest(
            Vec::from_iter(self.lags.map(|lag| ln_p(lag).min(0.0)).into_iter().zip(0..)),
            0.5,
        )?;
        Some(Look::new(ln_p, || {
            let (shares, noun) = (self.lags.map(share), self.values.noun());
            let never = shares
                .iter()
                .take_while(|share| share.count == 0 && share.due() > 5.0)
                .count();
            let sentence = match (never, shares[index]) {
                (2.., _) => format!(
                    "A {noun} is never the same as one of the {never} before it: that comes {}.",
                    against(0, shares[..never].iter().map(|share| share.due()).sum())
                ),
                (_, share) => format!(
                    "A {noun} is the same as the one {} before it {}.",
                    counted(index as u64 + 1, "place"),
                    share.text()
                ),
            };
            let meaning = match shares[index].is_high() {
                true => "The source sticks, or uses a value twice.",
                false => "The source avoids its last choices, which independent draws do not.",
            };
            let picture = histogram_of_shares("Places back to an equal value", &shares, 1.0, 0);
            (
                Some(Finding::new(Kind::Value, sentence, meaning)),
                Some(picture),
            )
        }))
    }

    fn thinning(&self) -> Thinning {
        THINNING
    }
}
