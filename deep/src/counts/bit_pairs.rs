//! Pairs of bits that flip together from one word to a later one.
//!
//! This is the bit independence criterion of Webster and Tavares, applied to the stream. A hash of
//! a counter that ends in `x ^= x >> k` leaves the low bits of a product in such a pair.

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};
use randlab_schema::text::{counted, percent};
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning};
use crate::finding::{Finding, Kind};
use crate::tally::{LANES, Tally, Worst, count_ones};
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "bit_pairs",
    measures: "Whether any two bits of a 64-bit word are related, or flip together from one \
               word to a later one.",
    failure_suggests: "A hash of a counter that mixes too little, or crosstalk between lines.",
    needs: "32 bytes. It thins after 128 KiB.",
};

/// In bytes. At 0 the word itself is taken.
pub const LAGS: [usize; 10] = [0, 1, 2, 4, 8, 16, 32, 64, 256, 2048];
/// Rotations by 1 to 32 bring every pair of a 64-bit word together.
const ROTATIONS: u32 = 32;
/// A piece that stays in the cache while all rotations read it.
const PIECE: usize = 32 << 10;

/// For one lag and each rotation, how often the two bits differ.
#[derive(Serialize, Deserialize)]
pub struct BitPairs {
    lag: usize,
    tallies: Vec<Tally>,
    thinning: Thinning,
}

impl BitPairs {
    pub fn new(lag: usize, thinning: Thinning) -> Self {
        Self {
            lag,
            tallies: vec![Tally::new(LANES); ROTATIONS as usize],
            thinning,
        }
    }

    fn finding(&self, rotation: u32, worst: &Worst) -> Finding {
        let bit = worst.place.position as u32 ^ 7;
        let other = (bit + rotation) % 64;
        let (tie, meaning) = match self.lag {
            0 => (
                "are equal".to_owned(),
                "The bits of a word are not independent. Look for crosstalk between data lines, or \
                 an output function that mixes too little.",
            ),
            lag => (
                format!(
                    "have the same XOR as the bits {} before them",
                    counted(lag as u64, "byte")
                ),
                "This is the mark of a hash of a counter that mixes too little. The output is \
                 unfit for keys; for simulations, add a round of mixing or a large odd increment.",
            ),
        };
        let sentence = format!(
            "Bits {} and {} of each little-endian 64-bit word {tie} in {} of cases, not 50%.",
            bit.min(other),
            bit.max(other),
            percent(1.0 - worst.share),
        );
        Finding::new(Kind::Degree, sentence, meaning)
    }
}

impl Test for BitPairs {
    type Summary = ();

    fn sum_up(&self, _: &Block) {}

    /// A tally is slow to start, so it gets the flips of many pieces together.
    fn merge(&mut self, blocks: &[Block], _: Vec<()>) {
        let mut flips = Vec::new();
        for block in blocks {
            for piece in block.pieces(self.thinning) {
                let first = piece.start.max(self.lag.next_multiple_of(VECTOR_BYTES));
                for start in (first..piece.end).step_by(PIECE) {
                    let length = PIECE.min(piece.end - start) / VECTOR_BYTES * VECTOR_BYTES;
                    let now = block.window[start..][..length].iter();
                    let pairs = now.zip(&block.window[start - self.lag..]);
                    let mask = if self.lag > 0 { u8::MAX } else { 0 };
                    flips.extend(pairs.map(|(byte, earlier)| byte ^ earlier & mask));
                    if flips.len() >= PIECE {
                        count_pairs(&mut self.tallies, flips.as_chunks().0);
                        flips.clear();
                    }
                }
            }
        }
        count_pairs(&mut self.tallies, flips.as_chunks().0);
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.lag, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        let counted = (1..).zip(&self.tallies).filter(|(_, tally)| tally.bits > 0);
        let worst = counted.map(|(rotation, tally)| (rotation, tally.narrowed(64).worst()));
        let (ln_p, (rotation, worst)) = strongest(worst.map(|each| (each.1.ln_p, each)))?;
        Some(Look::new(ln_p, || {
            let mut tally = self.tallies[rotation as usize - 1].narrowed(64);
            // The finding speaks of agreement.
            let frames = tally.bits / 64;
            (tally.counts.iter_mut()).for_each(|count| *count = frames - *count);
            let mut picture = tally.picture(0, "Cases, %");
            picture.caption = format!(
                "Each dot is one bit, paired with the bit {rotation} above it (from 63 on to 0). A \
                 sound source stays in the band."
            );
            (Some(self.finding(rotation, &worst)), Some(picture))
        }))
    }
}

fn count_pairs(tallies: &mut [Tally], flips: &[[u8; VECTOR_BYTES]]) {
    for (rotation, tally) in (1..).zip(tallies) {
        let Some(counts) = tally.counts.first_chunk_mut() else {
            continue;
        };
        vectorized!(|zero| count_ones(
            zero,
            counts,
            flips.len(),
            #[inline(always)]
            move |row| {
                let flips = zero.with(flips[row]);
                flips ^ flips >> rotation ^ flips << (64 - rotation)
            }
        ));
        tally.bits += (flips.len() * LANES) as u64;
    }
}
