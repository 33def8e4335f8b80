//! The share of ones: of all bits, and at each position of words and frames of many lengths.

use randlab_schema::text::{capitalised, percent};
use serde::{Deserialize, Serialize};

use crate::block::{Block, MIB, Thinning};
use crate::finding::{Finding, Kind};
use crate::tally::{LANES, Tally};
use crate::test::{Look, Note, Test, strongest};
use crate::word::Place;

pub const NOTE: Note = Note {
    name: "bias",
    measures: "The share of ones: of all bits, and at each position of words and of frames of \
               many lengths.",
    failure_suggests: "An offset in a comparator, one weak channel, or padding bits.",
    needs: "1 byte. It reads every byte for words of up to 256 bits; other frames thin after \
               64 MiB.",
};

/// The data is also folded at these lengths in bytes, and every divisor of them in bits is a
/// stride: powers of two, all up to 16 bits or bytes, and round decimal numbers.
pub const FOLDS: [usize; 5] = [288, 1024, 3360, 4000, 4576];
/// A fold of fewer rows shows little that the test of frames does not.
const LEAST_ROWS: u64 = 8;

/// The strides that divide a vector, on every byte.
#[derive(Serialize, Deserialize)]
pub struct Bias(Tally);

impl Default for Bias {
    fn default() -> Self {
        Self(Tally::new(LANES))
    }
}

impl Test for Bias {
    type Summary = Tally;

    fn sum_up(&self, block: &Block) -> Tally {
        let mut tally = Tally::new(LANES);
        tally.add(block.bytes);
        tally
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Tally>) {
        summaries.iter().for_each(|more| self.0.merge(more));
    }

    fn look(&self) -> Option<Look> {
        look(&self.0, self.0.divisors()).filter(|_| self.0.bits > 0)
    }
}

/// The other strides that divide one of the [`FOLDS`].
#[derive(Serialize, Deserialize)]
pub struct Fold {
    tally: Tally,
    thinning: Thinning,
}

impl Fold {
    pub fn new(bytes: usize, thinning: Thinning) -> Self {
        let tally = Tally::new(8 * bytes);
        Self { tally, thinning }
    }
}

impl Test for Fold {
    type Summary = ();

    fn sum_up(&self, _: &Block) {}

    /// A tally is slow to start, so it gets the rows of many pieces together.
    fn merge(&mut self, blocks: &[Block], _: Vec<()>) {
        const GATHERED: usize = 256 << 10;
        let (row, mut rows) = (self.tally.counts.len() / 8, Vec::new());
        for block in blocks {
            for piece in block.pieces(self.thinning) {
                let begun = (block.offset_of(piece.start) % row as u64) as usize;
                // A short stream has no bytes to spare, so there a row may begin in an earlier block.
                let start = match block.offset < MIB || begun == 0 {
                    true => piece.start - begun,
                    false => piece.end.min(piece.start + row - begun),
                };
                let whole = &block.window[start..][..(piece.end - start) / row * row];
                if whole.len() >= GATHERED {
                    self.tally.add(whole);
                    continue;
                }
                rows.extend_from_slice(whole);
                if rows.len() >= GATHERED {
                    self.tally.add(&rows);
                    rows.clear();
                }
            }
        }
        self.tally.add(&rows);
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.tally.counts.len() / 8, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        if self.tally.bits < LEAST_ROWS * self.tally.counts.len() as u64 {
            return None;
        }
        let mut strides = self.tally.divisors();
        strides.retain(|tally| !LANES.is_multiple_of(tally.counts.len()));
        look(&self.tally, strides)
    }
}

/// The worst position at any of the `strides` of `all`.
fn look(all: &Tally, strides: Vec<Tally>) -> Option<Look> {
    let (ln_p, tally) = strongest(strides.iter().map(|tally| (tally.worst().ln_p, tally)))?;
    Some(Look::new(ln_p, || {
        let worst = tally.worst();
        let (place, share) = (worst.place, percent(worst.share));
        let (sentence, picture) = match place {
            Place::EVERY_BIT => (
                format!("The bits are biased: {share} of them are ones, not 50%."),
                all.narrowed(64).picture(0, "Ones, %"),
            ),
            _ => (
                format!("{place} is biased: it is 1 in {share} of cases, not 50%."),
                tally.picture(place.position as usize, "Ones, %"),
            ),
        };
        let meaning = "A bias costs entropy, and conditioning can remove it. Look for an offset in \
                       a comparator or a converter, or for one weak channel.";
        let finding = Finding::new(Kind::Degree, capitalised(&sentence), meaning);
        (Some(finding), Some(picture))
    }))
}
