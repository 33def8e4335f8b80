//! Finds a bit of each word that follows a linear recurrence over GF(2).
//!
//! A recurrence of degree L shows after 2L words. Every second bit of a linear sequence is linear
//! too, of no greater degree, so a search at 64-bit words covers all smaller ones.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::grouped;
use rayon::prelude::*;

use super::FULL_REACH;
use super::carryless::Multiplier;
use super::massey::{Streak, longest_streak};
use crate::block::MIB;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Sample, Search, last, plainest};
use crate::word::{WordSize, Words};

pub const NOTE: Note = Note {
    name: "linear_complexity",
    measures: "Whether one bit of every word follows a linear recurrence over GF(2), by \
               Berlekamp and Massey's algorithm. The rule is confirmed on fresh bits.",
    failure_suggests: "A shift register, xorshift or the Mersenne Twister, bare or lightly scrambled.",
    needs: "Twice the degree in words. It searches samples, to degree 45,000 by 1 MiB and \
               220,000 from 32 GiB.",
};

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
    fn ends(bytes: usize) -> impl Iterator<Item = usize> {
        [0, 8 * bytes - 1, 8 * bytes - 8, 7]
            .into_iter()
            .take(2 * bytes)
    }

    /// Each lane with its greatest degree, the one that best names a fault first.
    fn all(reach: Reach, words: &Words) -> Vec<(Self, usize)> {
        let streams = [true, false].map(|top_first| Self::Stream { top_first });
        let mut lanes = Vec::new();
        if !words.is_shifted {
            lanes.extend(streams.map(|lane| (lane, reach.smaller.min(FRESH * 32))));
        }
        let widest = words.sizes.iter().max().map_or(8, |size| size.bytes());
        for &size in &words.sizes {
            let bytes = size.bytes();
            let degree = if bytes == widest {
                reach.ends
            } else {
                reach.smaller
            };
            let bits = match words.lowest_value_bit(size) {
                Some(lowest) => vec![lowest as usize, 8 * bytes - 1],
                // The last byte is the first at another shift.
                None if words.is_shifted => vec![0, 7],
                None => Self::ends(bytes).collect(),
            };
            lanes.extend(
                bits.into_iter()
                    .map(|bit| (Self::Word { bytes, bit }, degree)),
            );
        }
        if !words.is_shifted {
            // Words of 48 bytes cover those of 3, 6, 12 and 16.
            let bits = (0..8 * widest).map(|bit| (widest, bit));
            let bits = bits.chain(Self::ends(48).map(|bit| (48, bit)));
            lanes.extend(bits.map(|(bytes, bit)| (Self::Word { bytes, bit }, reach.anywhere)));
        }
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
    fn sample_bytes(&self, level: u32) -> usize {
        let Reach {
            anywhere,
            smaller,
            ends,
        } = Reach::at(level);
        let words = |degree: usize| 2 * degree + FRESH;
        let bytes = (48 * words(anywhere))
            .max(4 * words(smaller))
            .max(8 * words(ends));
        bytes.min(2 * MIB as usize)
    }

    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look> {
        let sample = sample.bytes;
        let lanes = Lane::all(Reach::at(level), words);
        let tried = lanes.par_iter().map(|&(lane, degree)| {
            let (ln_p, streak) = lane.streak(sample, degree);
            (ln_p, (lane, streak))
        });
        let tried: Vec<_> = tried.collect();
        // The least degree is the generator's own; a greater one mixes several bits or carries.
        let clear = tried
            .iter()
            .filter(|(ln_p, _)| *ln_p <= 2.0 * Look::LN_NOTABLE);
        let lowest = clear
            .min_by_key(|(_, (_, streak))| streak.degree)
            .map(|(_, found)| found.clone());
        let (ln_p, best) = plainest(tried, 1.0)?;
        let (lane, streak) = lowest.unwrap_or(best);
        Some(Look::new(ln_p, || {
            let lane = lane.simplest(sample, streak.degree, &words.sizes);
            let mut finding = finding(lane, streak.degree);
            // A few repeated bytes follow a short rule too.
            let is_brief = streak.predicted.end < FRESH && sample.len() >= 8 * FRESH;
            finding.kind = finding.kind.if_it(!is_brief);
            (Some(finding), Some(picture(&streak)))
        }))
    }
}

fn finding(lane: Lane, degree: usize) -> Finding {
    let subject = match lane {
        Lane::Stream { .. } => "The stream of bits".to_owned(),
        Lane::Word { bytes: 1, bit } => format!("Bit {bit} of each byte"),
        Lane::Word { bytes, bit } => {
            format!("Bit {bit} of each little-endian {}-bit word", 8 * bytes)
        }
    };
    let meaning = match degree {
        ..=32 => {
            "So short a rule comes from a counter, a small shift register or the low bits of a \
             congruential generator. These bits are unfit for keys and for simulations."
        }
        19_937 => {
            "This is the degree of the Mersenne Twister and its kin. Such a generator is \
             predictable and unfit for keys, yet serves most simulations."
        }
        _ => {
            "Shift-register generators such as xorshift do this, and so do the low bits of many \
             that add. The bit is predictable, so the source is unfit for keys. It may still serve \
             simulations that depend neither on that bit alone nor on the rank of matrices of bits."
        }
    };
    let degree = grouped(degree as u64);
    let sentence = format!("{subject} follows a linear recurrence of degree {degree}.");
    Finding::new(Kind::Rule, sentence, meaning)
}

/// The plateau may be a small part of all the bits, so only as many again are shown before it.
fn picture(Streak { degree, predicted }: &Streak) -> Picture {
    let (degree, end) = (*degree as f64, predicted.end as f64);
    let bend = (2.0 * degree).min(predicted.start as f64);
    let start = (2.0 * bend - end).max(0.0);
    let rising = |bits: f64| [bits, bits / 2.0];
    Picture {
        caption: format!(
            "The degree of the shortest recurrence that gives the bits so far, in outline. For a \
             sound source it follows the dashed line. Here it stops, and the same recurrence gives \
             {} more bits.",
            grouped(predicted.len() as u64)
        ),
        x_label: "Bits read".to_owned(),
        y_label: "Degree".to_owned(),
        marks: Marks::Line,
        points: vec![rising(start), [bend, degree], [end, degree]],
        reference: vec![rising(start), rising(end)],
        label: Some((bend, format!("stops at {}", grouped(degree as u64)))),
        ..Picture::default()
    }
}
