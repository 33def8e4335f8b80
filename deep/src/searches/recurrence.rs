//! Finds a bit of each word that follows a linear recurrence over GF(2).
//!
//! A recurrence of degree L shows after 2L words. Every second bit of a linear sequence is linear
//! too, of no greater degree, so a search at 64-bit words covers all smaller ones.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::{Marks, Picture};
use rayon::prelude::*;

use super::carryless::Multiplier;
use super::massey::{Streak, longest_streak};
use super::search::{FULL_REACH, Search, WINDOW, last, strongest};
use crate::finding::{Finding, Structure};
use crate::stats::TestId;
use crate::tails;
use crate::test::Look;
use crate::word::WordSize;

/// Bits beyond twice the degree, on which the recurrence is confirmed.
const FRESH: usize = 128;

/// The greatest degrees that are looked for. The cost grows with their square.
#[derive(Clone, Copy)]
struct Reach {
    /// At every bit of a 64-bit word.
    anywhere: usize,
    /// At the ends of smaller words, in the stream of bits itself, and in words of odd sizes.
    smaller: usize,
    /// At the ends of a 64-bit word, in either byte order.
    ends: usize,
}

impl Reach {
    fn at(level: u32) -> Self {
        let (anywhere, smaller, ends) = match level {
            ..=14 => (1_024, 4_096, 1_024),
            15 | 17 => (0, 0, 8_192),
            16 => (1_664, 8_192, 4_096),
            18 => (0, 20_000, 0),
            19 => (0, 0, 24_000),
            20 => (0, 0, 45_000),
            // The second bit of a sum of two words of a 128-bit generator has degree 8,256.
            22 => (8_448, 0, 0),
            25 => (0, 0, 90_000),
            // And of a 256-bit generator, 32,896.
            28 => (33_024, 0, 0),
            32 => (1_024, 45_000, 131_000),
            FULL_REACH.. => (33_024, 220_000, 131_000),
            _ => (256, 0, 20_000),
        };
        Self {
            anywhere,
            smaller,
            ends,
        }
    }
}

/// The bits that are read as one sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lane {
    /// Every bit of the stream, from each byte's top bit or from its lowest.
    Stream { top_first: bool },
    /// One bit, counted as in a little-endian word, of each `bytes` bytes.
    Word { bytes: usize, bit: usize },
}

impl Lane {
    /// The lowest and the top bit of a word, in either byte order.
    fn ends(bytes: usize) -> impl Iterator<Item = Self> {
        let bits = [0, 8 * bytes - 1, 8 * bytes - 8, 7].into_iter();
        bits.take(2 * bytes)
            .map(move |bit| Self::Word { bytes, bit })
    }

    /// Each lane with its greatest degree, the one that best names a fault first.
    fn all(reach: Reach, sizes: &[WordSize]) -> Vec<(Self, usize)> {
        let streams = [true, false].map(|top_first| Self::Stream { top_first });
        let mut lanes = streams
            .map(|lane| (lane, reach.smaller.min(FRESH * 32)))
            .to_vec();
        let widest = sizes.iter().max().map_or(8, |size| size.bytes());
        for bytes in sizes.iter().map(|size| size.bytes()) {
            let degree = if bytes == widest {
                reach.ends
            } else {
                reach.smaller
            };
            lanes.extend(Self::ends(bytes).map(|lane| (lane, degree)));
        }
        let anywhere = (0..8 * widest).map(|bit| Self::Word { bytes: widest, bit });
        lanes.extend(anywhere.map(|lane| (lane, reach.anywhere)));
        // Covers words of 3, 6, 12 and 16 bytes.
        lanes.extend(Self::ends(48).map(|lane| (lane, reach.anywhere)));
        lanes.retain(|&(_, degree)| degree > 0);
        lanes
    }

    /// Its last `wanted` bits or so, lowest first, and their number.
    fn read(self, sample: &[u8], wanted: usize) -> (Vec<u64>, usize) {
        let pack = |bytes: &[u8], each: &dyn Fn(u8) -> u8| {
            bytes
                .iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(each(byte)))
        };
        match self {
            Self::Stream { top_first } => {
                let bytes = last(sample, wanted / 8);
                let order = |byte: u8| if top_first { byte.reverse_bits() } else { byte };
                (
                    bytes.chunks(8).map(|word| pack(word, &order)).collect(),
                    8 * bytes.len(),
                )
            }
            Self::Word { bytes, bit } => {
                let words = sample.len() / bytes;
                let sample = &sample[words.saturating_sub(wanted) * bytes..words * bytes];
                let packed = sample.chunks(64 * bytes).map(|group| {
                    let bits = group
                        .chunks_exact(bytes)
                        .map(|word| word[bit / 8] >> (bit % 8) & 1);
                    bits.rfold(0, |packed, bit| packed << 1 | u64::from(bit))
                });
                (packed.collect(), words.min(wanted))
            }
        }
    }

    /// The longest streak, and its ln p.
    fn streak(self, sample: &[u8], degree: usize) -> (f64, Streak) {
        let (bits, len) = self.read(sample, 2 * degree + FRESH);
        let streak = longest_streak(&bits, len, Multiplier::fastest());
        let ones = streak
            .predicted
            .clone()
            .filter(|at| bits[at / 64] >> (at % 64) & 1 == 1);
        let (ones, predicted) = (ones.count(), streak.predicted.len());
        // A bit that hardly varies is easy to predict, and is left to the tests of bias.
        if 8 * ones.min(predicted - ones) < predicted {
            return (0.0, streak);
        }
        // A streak starts at the first step or after an error, which has chance 1/2.
        let starts = 1.0 + (len - predicted) as f64 / 2.0;
        (
            tails::least_of(-LN_2 * predicted as f64, starts).min(0.0),
            streak,
        )
    }

    /// The same bit in the smallest word where it still follows a recurrence of this degree.
    fn simplest(self, sample: &[u8], degree: usize, sizes: &[WordSize]) -> Self {
        let Self::Word { bytes: widest, bit } = self else {
            return self;
        };
        let sizes = sizes.iter().map(|size| size.bytes()).chain([3, 6, 12, 16]);
        let smaller = sizes.filter(|&bytes| bytes < widest && widest.is_multiple_of(bytes));
        let mut lanes = smaller.map(|bytes| Self::Word {
            bytes,
            bit: bit % (8 * bytes),
        });
        let holds = |lane: &Self| {
            let (ln_p, streak) = lane.streak(sample, degree);
            ln_p <= Look::LN_NOTABLE && streak.degree <= degree
        };
        lanes.find(holds).unwrap_or(self)
    }
}

pub struct Recurrences;

impl Search for Recurrences {
    const ID: TestId = TestId::LinearComplexity;

    fn sample_bytes(&self, _: u32) -> usize {
        WINDOW
    }

    fn examine(&self, sample: &[u8], level: u32, sizes: &[WordSize]) -> Option<Look> {
        let lanes = Lane::all(Reach::at(level), sizes);
        let tried = lanes.par_iter().map(|&(lane, degree)| {
            let (ln_p, streak) = lane.streak(sample, degree);
            (ln_p, (lane, streak))
        });
        let tried: Vec<_> = tried.collect();
        // The least degree is the generator's own; a greater one mixes several bits or carries.
        let clear = tried
            .iter()
            .filter(|(ln_p, _)| *ln_p <= 2.0 * Look::LN_NOTABLE);
        let plainest = clear
            .min_by_key(|(_, (_, streak))| streak.degree)
            .map(|(_, found)| found.clone());
        let (ln_p, best) = strongest(tried, 1.0)?;
        let (lane, streak) = plainest.unwrap_or(best);
        Some(Look::new(ln_p, || {
            let word = match lane.simplest(sample, streak.degree, sizes) {
                Lane::Stream { .. } => None,
                Lane::Word { bytes, bit } => Some((8 * bytes as u32, bit as u32)),
            };
            let structure = Structure::Recurrence {
                word,
                degree: streak.degree as u64,
            };
            (Some(Finding::Structure(structure)), Some(picture(&streak)))
        }))
    }
}

fn picture(Streak { degree, predicted }: &Streak) -> Picture {
    let level = |bits: usize| [bits as f64, *degree as f64];
    Picture {
        caption: "The degree of the shortest recurrence that gives the bits so far, in outline. \
                  For a sound source it keeps rising, by one for every two bits."
            .to_owned(),
        x_label: "Bits read".to_owned(),
        y_label: "Degree".to_owned(),
        marks: Marks::Line,
        points: vec![[0.0, 0.0], level(predicted.start), level(predicted.end)],
        band: None,
    }
}
