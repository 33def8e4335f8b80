//! Pairs of bits that flip together from one word to a later one.
//!
//! This is the bit independence criterion of Webster and Tavares, applied to the stream. A hash of
//! a counter that ends in `x ^= x >> k` leaves the low bits of a product in such a pair.

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};

use crate::block::{Block, KIB, Thinning};
use crate::finding::Imbalance;
use crate::stats::TestId;
use crate::tally::{LANES, Tally, count_ones};
use crate::test::{Look, Test, strongest};

/// In bytes. At 0 the word itself is taken.
const LAGS: [usize; 10] = [0, 1, 2, 4, 8, 16, 32, 64, 256, 2048];
/// Rotations by 1 to 32 bring every pair of a 64-bit word together.
const ROTATIONS: u32 = 32;
const THINNING: Thinning = Thinning::new(128 * KIB, 512);
/// A piece that stays in the cache while all rotations read it.
const PIECE: usize = 16 << 10;

/// For each lag and rotation, how often the two bits differ.
pub struct BitPairs(Vec<Vec<Tally>>);

impl Default for BitPairs {
    fn default() -> Self {
        Self(vec![
            vec![Tally::new(LANES); ROTATIONS as usize];
            LAGS.len()
        ])
    }
}

impl Test for BitPairs {
    fn id(&self) -> TestId {
        TestId::BitPairs
    }

    fn feed(&mut self, block: &Block) {
        let (window, end) = (block.window, block.start() + block.turn(THINNING, 0).len());
        for (tallies, lag) in self.0.iter_mut().zip(LAGS) {
            let first = block.start().max(lag.next_multiple_of(VECTOR_BYTES));
            for start in (first..end).step_by(PIECE) {
                let rows = PIECE.min(end - start) / VECTOR_BYTES;
                let mut flips = window[start..][..rows * VECTOR_BYTES].to_vec();
                if lag > 0 {
                    let pairs = flips.iter_mut().zip(&window[start - lag..]);
                    pairs.for_each(|(byte, earlier)| *byte ^= earlier);
                }
                count_pairs(tallies, flips.as_chunks().0);
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let tallies = self.0.iter().zip(LAGS).flat_map(|(tallies, lag)| {
            let counted = (1..).zip(tallies).filter(|(_, tally)| tally.bits > 0);
            counted.map(move |(rotation, tally)| (lag, rotation, tally.narrowed(64).worst()))
        });
        let (ln_p, (lag, rotation, worst)) = strongest(tallies.map(|each| (each.2.ln_p, each)))?;
        let bit = worst.place.position as u32 ^ 7;
        let other = (bit + rotation) % 64;
        let pair = Imbalance::BitPair {
            bits: [bit.min(other), bit.max(other)],
            lag_bytes: lag as u64,
            share: 1.0 - worst.share,
        };
        Some(Look::new(ln_p, || (Some(pair.into()), None)))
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
