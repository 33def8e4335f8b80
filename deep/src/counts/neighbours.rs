//! Bits that lean towards, or away from, a bit shortly before them: everywhere or in one position.

use randlab_schema::text::{capitalised, counted, grouped, percent};
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning};
use crate::finding::{Finding, Kind};
use crate::tally::{LANES, Tally, Worst};
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "neighbours",
    measures: "How often a bit equals the one 1 to 8, 12, 16, 24, 32, 64, 128, 256 or 512 \
               places before it: everywhere, and at each position of a word.",
    failure_suggests: "Sampling that is faster than the source changes, a filter, or crosstalk.",
    needs: "64 bytes. It reads every byte at a lag of 1; other lags thin after 64 or 256 \
               MiB.",
};

/// In bits.
pub const LAGS: [usize; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 64, 128, 256, 512];
const STRIDES: [usize; 5] = [1, 8, 16, 32, 64];

/// The agreements at one lag.
#[derive(Serialize, Deserialize)]
pub struct Neighbours {
    pub lag: usize,
    pub agreements: Tally,
    thinning: Thinning,
}

impl Neighbours {
    pub fn new(lag: usize, thinning: Thinning) -> Self {
        Self {
            lag,
            agreements: Tally::new(LANES),
            thinning,
        }
    }

    pub fn finding(&self, worst: &Worst) -> Finding {
        let lag = self.lag as u64;
        let sentence = format!(
            "{} equals the bit {} in {} of cases, not 50%.",
            worst.place,
            match lag {
                1 => "before it".to_owned(),
                _ if lag.is_multiple_of(8) => format!("{} before it", counted(lag / 8, "byte")),
                _ => format!("{} places before it", grouped(lag)),
            },
            percent(worst.share),
        );
        let cause = match (lag, worst.share) {
            (..=512, ..0.5) => {
                "A high-pass filter does this, and so does feedback that overcorrects."
            }
            (..=512, _) => {
                "A source that is sampled faster than it changes does this, and so do filters and \
                 crosstalk."
            }
            _ => "Look for an echo, or a buffer of that length that is not wholly overwritten.",
        };
        let meaning = format!("Earlier bits help to predict later ones. {cause}");
        Finding::new(Kind::Degree, capitalised(&sentence), meaning)
    }
}

impl Test for Neighbours {
    type Summary = Tally;

    fn sum_up(&self, block: &Block) -> Tally {
        let mut tally = Tally::new(LANES);
        for piece in block.pieces(self.thinning) {
            tally.add_agreements(block.window, piece, self.lag);
        }
        tally
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Tally>) {
        summaries
            .iter()
            .for_each(|more| self.agreements.merge(more));
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.lag, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        let tally = Some(&self.agreements).filter(|tally| tally.bits > 0)?;
        let worst = STRIDES.map(|stride| tally.narrowed(stride).worst());
        let (ln_p, worst) = strongest(worst.map(|worst| (worst.ln_p, worst)))?;
        Some(Look::new(ln_p, || {
            let picture = tally.narrowed(64).picture(0, "Equal to the earlier bit, %");
            (Some(self.finding(&worst)), Some(picture))
        }))
    }
}
