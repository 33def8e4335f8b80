//! The share of ones: of all bits, and at each position of words and frames of many lengths.

use crate::block::{Block, MIB, Thinning};
use crate::finding::Defect;
use crate::stats::TestId;
use crate::tally::{LANES, Tally};
use crate::test::{Look, Test, strongest};

/// The data is also folded at these lengths in bytes, and every divisor of them in bits is a
/// stride: powers of two, all up to 16 bits or bytes, and round decimal numbers.
const FOLDS: [usize; 5] = [288, 1024, 3360, 4000, 4576];
const FOLD_THINNING: Thinning = Thinning::new(64 * MIB, 32);
/// A fold of fewer rows shows little that the test of frames does not.
const LEAST_ROWS: u64 = 8;

pub struct Bias {
    /// Of every byte.
    words: Tally,
    folds: [Tally; FOLDS.len()],
}

impl Default for Bias {
    fn default() -> Self {
        Self {
            words: Tally::new(LANES),
            folds: FOLDS.map(|bytes| Tally::new(8 * bytes)),
        }
    }
}

impl Test for Bias {
    fn id(&self) -> TestId {
        TestId::Bias
    }

    fn feed(&mut self, block: &Block) {
        self.words.add(block.bytes);
        let sample = block.turn(FOLD_THINNING, 2).len();
        for (tally, row) in self.folds.iter_mut().zip(FOLDS) {
            // The rows that end in the sample.
            let begun = (block.offset % row as u64) as usize;
            tally.add(&block.window[block.start() - begun..][..(begun + sample) / row * row]);
        }
    }

    fn look(&self) -> Option<Look> {
        let folds = self.folds.iter();
        let folds = folds.filter(|fold| fold.bits >= LEAST_ROWS * fold.counts.len() as u64);
        let others = folds.flat_map(Tally::divisors);
        let others = others.filter(|tally| !LANES.is_multiple_of(tally.counts.len()));
        // The likeliest strides get half the budget.
        let groups = [self.words.divisors(), others.collect()];
        let (ln_p, tally) = strongest(groups.iter().filter_map(|tallies| {
            strongest(tallies.iter().map(|tally| (tally.worst().ln_p, tally)))
        }))?;
        let describe = || {
            let worst = tally.worst();
            let bias = Defect::Bias {
                place: worst.place,
                share_of_ones: worst.share,
            };
            let picture = match worst.place.stride {
                1 => self.words.narrowed(64).picture(0, "Ones, %"),
                _ => tally.picture(worst.place.position as usize, "Ones, %"),
            };
            (Some(bias.into()), Some(picture))
        };
        (self.words.bits > 0).then(|| Look::new(ln_p, describe))
    }
}
