//! One bit of every word that keeps its value for a while, anywhere in the stream.

use std::f64::consts::LN_2;

use randlab_batteries::simd::vectorized;
use randlab_schema::text::{capitalised, grouped};
use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Test};
use crate::word::Place;

pub const NOTE: Note = Note {
    name: "stuck_bits",
    measures: "The longest stretch in which one bit of every 64-bit word keeps its value.",
    failure_suggests: "A loose data line, or one channel of several that stops for a while.",
    needs: "512 bytes. It reads every byte.",
};

/// The stream is cut into pieces of this many 64-bit words.
const WORDS: usize = 64;
const PIECE: usize = 8 * WORDS;

/// Successive pieces, and the bits that are 0, or 1, in all their words.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Run {
    first: u64,
    pieces: u64,
    zeros: u64,
    ones: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct StuckBits {
    pieces: u64,
    stuck_pieces: u64,
    latest: Run,
    longest: Run,
}

impl Test for StuckBits {
    /// Each piece that has a stuck bit, as a run of its own.
    type Summary = Vec<Run>;

    fn sum_up(&self, block: &Block) -> Vec<Run> {
        let mut stuck = Vec::new();
        vectorized!(|| {
            for (first, piece) in
                (block.offset / PIECE as u64..).zip(block.bytes.as_chunks::<PIECE>().0)
            {
                let words = piece
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u64::from_le_bytes(word));
                let (any, ones) = words.fold((0, !0), |(any, all), word| (any | word, all & word));
                if !any | ones != 0 {
                    stuck.push(Run {
                        first,
                        pieces: 1,
                        zeros: !any,
                        ones,
                    });
                }
            }
        });
        stuck
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Vec<Run>>) {
        self.pieces = blocks[blocks.len() - 1].end() / PIECE as u64;
        summaries
            .into_iter()
            .flatten()
            .for_each(|piece| self.record(piece));
    }

    fn look(&self) -> Option<Look> {
        let run = self.longest;
        let ln_p = -LN_2 * (run.pieces as f64 * WORDS as f64 - 1.0);
        let ln_p = tails::least_of(ln_p, 64.0 * self.pieces as f64);
        // A bit that is always stuck, or merely very biased, is not stuck for a while.
        let stands_out =
            8 * run.pieces >= self.stuck_pieces && 4 * self.stuck_pieces <= 3 * self.pieces;
        let describe = || {
            let by_chance = ((8 * PIECE) as f64 * self.pieces as f64).log2().ceil();
            let picture = pictures::bars(
                "The longest run of 64-bit words in which one bit keeps its value.",
                "words",
                ("This data", run.pieces as f64 * WORDS as f64),
                ("A sound source, about", by_chance),
            );
            (Some(run.finding(stands_out)), Some(picture))
        };
        (self.pieces > 0).then(|| Look::new(ln_p, describe))
    }
}

impl StuckBits {
    fn record(&mut self, piece: Run) {
        let latest = self.latest;
        let longer = Run {
            pieces: latest.pieces + 1,
            zeros: latest.zeros & piece.zeros,
            ones: latest.ones & piece.ones,
            ..latest
        };
        let goes_on =
            latest.first + latest.pieces == piece.first && longer.zeros | longer.ones != 0;
        self.latest = if goes_on { longer } else { piece };
        self.stuck_pieces += 1;
        if self.latest.pieces > self.longest.pieces {
            self.longest = self.latest;
        }
    }
}

impl Run {
    /// Names the lowest stuck bit, in the narrowest word that has it.
    fn finding(&self, stands_out: bool) -> Finding {
        let value = self.zeros == 0;
        let stuck = if value { self.ones } else { self.zeros };
        let stride = [8, 16, 32]
            .into_iter()
            .find(|&bits| stuck.rotate_left(bits) == stuck);
        let place = Place {
            stride: stride.map_or(64, u64::from),
            position: u64::from(stuck.trailing_zeros() ^ 7),
        };
        let [offset, bytes] = [self.first, self.pieces].map(|pieces| pieces * PIECE as u64);
        // A biased bit keeps its value for a short while by chance.
        let kind = if bytes >= 4096 {
            Kind::Local
        } else {
            Kind::Brief
        };
        let sentence = format!(
            "{place} is stuck at {} for at least {} bytes from offset {}.",
            u8::from(value),
            grouped(bytes),
            grouped(offset),
        );
        let meaning = "That bit carries no randomness while it lasts. Look for a loose data line, \
                       or a channel that stops.";
        Finding::new(kind.if_it(stands_out), capitalised(&sentence), meaning)
    }
}
