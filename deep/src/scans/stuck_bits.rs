//! One bit of every word that keeps its value for a while, anywhere in the stream.

use std::f64::consts::LN_2;

use randlab_batteries::simd::vectorized;

use crate::block::Block;
use crate::finding::{Defect, Place};
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test};

/// The stream is cut into pieces of this many 64-bit words.
const WORDS: usize = 64;
const PIECE: usize = 8 * WORDS;

/// Successive pieces, and the bits that are 0, or 1, in all their words.
#[derive(Clone, Copy, Default)]
struct Run {
    first: u64,
    pieces: u64,
    zeros: u64,
    ones: u64,
}

#[derive(Default)]
pub struct StuckBits {
    pieces: u64,
    stuck_pieces: u64,
    latest: Run,
    longest: Run,
}

impl Test for StuckBits {
    fn id(&self) -> TestId {
        TestId::StuckBits
    }

    fn feed(&mut self, block: &Block) {
        vectorized!(|| {
            for piece in block.bytes.as_chunks::<PIECE>().0 {
                let words = piece
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u64::from_le_bytes(word));
                let (any, all) = words.fold((0, !0), |(any, all), word| (any | word, all & word));
                if !any | all != 0 {
                    self.record(!any, all);
                }
                self.pieces += 1;
            }
        });
    }

    fn look(&self) -> Option<Look> {
        let run = self.longest;
        let ln_p = -LN_2 * (run.pieces as f64 * WORDS as f64 - 1.0);
        let ln_p = tails::least_of(ln_p, 64.0 * self.pieces as f64);
        // A bit that is always stuck, or merely very biased, is not stuck for a while.
        let stands_out =
            8 * run.pieces >= self.stuck_pieces && 4 * self.stuck_pieces <= 3 * self.pieces;
        let describe = || (stands_out.then(|| run.defect().into()), None);
        (self.pieces > 0).then(|| Look::new(ln_p, describe))
    }
}

impl StuckBits {
    #[cold]
    fn record(&mut self, zeros: u64, ones: u64) {
        let latest = self.latest;
        let longer = Run {
            pieces: latest.pieces + 1,
            zeros: latest.zeros & zeros,
            ones: latest.ones & ones,
            ..latest
        };
        let goes_on =
            latest.first + latest.pieces == self.pieces && longer.zeros | longer.ones != 0;
        self.latest = match goes_on {
            true => longer,
            false => Run {
                first: self.pieces,
                pieces: 1,
                zeros,
                ones,
            },
        };
        self.stuck_pieces += 1;
        if self.latest.pieces > self.longest.pieces {
            self.longest = self.latest;
        }
    }
}

impl Run {
    /// Names the lowest stuck bit, in the narrowest word that has it.
    fn defect(&self) -> Defect {
        let value = self.zeros == 0;
        let stuck = if value { self.ones } else { self.zeros };
        let stride = [8, 16, 32]
            .into_iter()
            .find(|&bits| stuck.rotate_left(bits) == stuck);
        Defect::StuckBit {
            place: Place {
                stride: stride.map_or(64, u64::from),
                position: u64::from(stuck.trailing_zeros() ^ 7),
            },
            value,
            offset: self.first * PIECE as u64,
            bytes: self.pieces * PIECE as u64,
        }
    }
}
