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
/// The distances from 1 to this bring every pair of a 64-bit word together, wherever it begins.
const DISTANCES: usize = 63;
/// A piece that stays in the cache while all distances read it.
const PIECE: usize = 64 << 10;

/// For one lag and each distance, how often the two bits differ.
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
            tallies: vec![Tally::new(LANES); DISTANCES],
            thinning,
        }
    }

    fn finding(&self, distance: u32, worst: &Worst) -> Finding {
        let bit = worst.place.position as u32 ^ 7;
        let bits = match bit + distance {
            other @ ..64 => format!("Bits {bit} and {other} of each little-endian 64-bit word"),
            other => format!(
                "Bit {bit} of each little-endian 64-bit word and bit {} of the next",
                other - 64
            ),
        };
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
            "{bits} {tie} in {} of cases, not 50%.",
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
                        count_pairs(&mut self.tallies, &flips);
                        flips.clear();
                    }
                }
            }
        }
        count_pairs(&mut self.tallies, &flips);
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.lag, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        let counted = (1..).zip(&self.tallies).filter(|(_, tally)| tally.bits > 0);
        let worst = counted.map(|(distance, tally)| (distance, tally.narrowed(64).worst()));
        let (ln_p, (distance, worst)) = strongest(worst.map(|each| (each.1.ln_p, each)))?;
        Some(Look::new(ln_p, || {
            let mut tally = self.tallies[distance as usize - 1].narrowed(64);
            // The finding speaks of agreement.
            let frames = tally.bits / 64;
            (tally.counts.iter_mut()).for_each(|count| *count = frames - *count);
            let mut picture = tally.picture(0, "Cases, %");
            picture.caption = format!(
                "Each dot is one bit, paired with the bit {distance} above it (from 63 on into the next word). A \
                 sound source stays in the band."
            );
            (Some(self.finding(distance, &worst)), Some(picture))
        }))
    }
}

/// Each of the eight shifts is made once, and then read at every whole number of bytes ahead.
fn count_pairs(tallies: &mut [Tally], flips: &[u8]) {
    let rows = flips.len().saturating_sub(16) / VECTOR_BYTES;
    if rows == 0 {
        return;
    }
    let mut shifted = vec![0; flips.len()];
    for bits in 0..8 {
        vectorized!(|| shift(&mut shifted, flips, bits as u32));
        for (distance, tally) in (1..)
            .zip(&mut *tallies)
            .filter(|(distance, _)| distance % 8 == bits)
        {
            let Some(counts) = tally.counts.first_chunk_mut() else {
                continue;
            };
            let [near, far] = [flips, &shifted[distance / 8..]].map(|bytes| bytes.as_chunks().0);
            vectorized!(|zero| {
                let (near, far) = (&near[..rows], &far[..rows]);
                count_ones(
                    zero,
                    counts,
                    rows,
                    #[inline(always)]
                    move |row| zero.with(near[row]) ^ zero.with(far[row]),
                )
            });
            tally.bits += (rows * LANES) as u64;
        }
    }
}

/// The bits of `bytes`, lowest first, from bit number `bits` on. The last word is left out.
#[inline(always)]
fn shift(shifted: &mut [u8], bytes: &[u8], bits: u32) {
    let words = bytes.as_chunks().0.iter().zip(bytes[1..].as_chunks().0);
    for (word, (&now, &ahead)) in shifted.as_chunks_mut().0.iter_mut().zip(words) {
        let [now, ahead] = [u64::from_le_bytes(now), u64::from_le_bytes(ahead)];
        *word = (now >> bits | ahead << (8 - bits)).to_le_bytes();
    }
}

#[cfg(test)]
mod tests {
    use randlab_batteries::simd::on_each_instruction_set;
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn pairs_equal_a_count_bit_by_bit() {
        let flips = TestSource::Chacha20.bytes(37 * VECTOR_BYTES + 16, 1);
        let bit = |at: usize| flips[at / 8] >> (at % 8) & 1;
        on_each_instruction_set(|| {
            let mut tallies = BitPairs::new(0, Thinning::NONE).tallies;
            count_pairs(&mut tallies, &flips);
            for (distance, tally) in (1..).zip(tallies) {
                let mut expected = vec![0; LANES];
                for at in 0..37 * LANES {
                    expected[(at % LANES) ^ 7] += u64::from(bit(at) ^ bit(at + distance));
                }
                assert_eq!(tally.counts, expected, "{distance}");
            }
        });
    }
}
