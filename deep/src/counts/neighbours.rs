//! Bits that lean towards, or away from, a bit shortly before them: everywhere or in one position.

use crate::block::{Block, MIB, Thinning};
use crate::finding::Defect;
use crate::stats::TestId;
use crate::tally::{LANES, Tally};
use crate::test::{Look, Test, strongest};

/// In bits.
const LAGS: [usize; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 64, 128, 256, 512];
const STRIDES: [usize; 5] = [1, 8, 16, 32, 64];

/// The lags of sticky bits and of words that lean on the last get most of the stream.
fn thinning(lag: usize) -> Thinning {
    match lag {
        1 => Thinning::new(256 * MIB, 1),
        2 | 8 | 16 | 32 | 64 => Thinning::new(256 * MIB, 16),
        _ => Thinning::new(64 * MIB, 64),
    }
}

pub struct Neighbours([Tally; LAGS.len()]);

impl Default for Neighbours {
    fn default() -> Self {
        Self(LAGS.map(|_| Tally::new(LANES)))
    }
}

impl Test for Neighbours {
    fn id(&self) -> TestId {
        TestId::Neighbours
    }

    fn feed(&mut self, block: &Block) {
        // A piece that stays in the cache while all lags read it.
        const PIECE: usize = 1 << 16;
        for start in (block.start()..block.window.len()).step_by(PIECE) {
            for (tally, lag) in self.0.iter_mut().zip(LAGS) {
                let end = block.start() + block.sample(thinning(lag)).len();
                tally.add_agreements(block.window, start..end.min(start + PIECE), lag);
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let counted = self.0.iter().zip(LAGS).filter(|(tally, _)| tally.bits > 0);
        let (ln_p, (tally, lag, worst)) = strongest(counted.flat_map(|(tally, lag)| {
            let worst = STRIDES.map(|stride| tally.narrowed(stride).worst());
            worst.map(|worst| (worst.ln_p, (tally, lag, worst)))
        }))?;
        Some(Look::new(ln_p, || {
            let correlation = Defect::Correlation {
                place: worst.place,
                lag: lag as u64,
                share: worst.share,
            };
            let picture = tally.narrowed(64).picture(0, "Equal to the earlier bit, %");
            (Some(correlation.into()), Some(picture))
        }))
    }
}
