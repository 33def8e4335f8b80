//! Counts 32-bit values that occur more than once: too many, or too few.
//!
//! A permutation of a 32-bit counter never repeats a value, and a hash that loses some of it
//! repeats too often. A counter that is mixed too weakly repeats the steps between its words.

use std::f64::consts::LN_2;

use randlab_schema::text::grouped;
use rayon::prelude::*;

use super::{FULL_REACH, PIECE, repeats};
use crate::block::read_words;
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Sample, Search, last, plainest};
use crate::word::{View, WordSize, Words};

pub const NOTE: Note = Note {
    name: "collisions",
    measures: "How many 32-bit values, and steps between words, occur more than once.",
    failure_suggests: "Too few: a permutation of a 32-bit counter. Too many: a hash that loses part of \
               its state.",
    needs: "2 MiB to see too few. It searches samples, of up to 32 MiB.",
};

/// The 32-bit values whose repeats are counted.
#[derive(Clone, Copy)]
enum Repeated {
    Words,
    /// The first or the last four bytes of each 64-bit word.
    Halves {
        first: bool,
    },
    /// The top 32 bits of the differences of successive words.
    Steps(View),
}

/// What is compared at a level, each with the most values of it. 2^20 values have 128 repeats.
fn subjects(level: u32, words: &Words) -> Vec<(Repeated, usize)> {
    // Log2 of the numbers of words, of halves of 64-bit words and of steps; 0 for none.
    let [whole, halves, steps] = match level {
        10 | 12 => [10, 0, 0],
        15 => [13, 0, 12],
        19 => [17, 0, 0],
        21 => [19, 0, 16],
        23 => [20, 19, 0],
        24 => [21, 0, 0],
        27 => [0, 20, 18],
        29 | 33 => [20, 0, 0],
        31 => [22, 0, 0],
        FULL_REACH.. => [23, 21, 21],
        _ => return Vec::new(),
    };
    let mut subjects = vec![(Repeated::Words, whole)];
    if words.sizes.contains(&WordSize::Bits64) {
        subjects.extend([true, false].map(|first| (Repeated::Halves { first }, halves)));
    }
    let views = words.views().filter(|view| view.size.bits() >= 32);
    subjects.extend(views.map(|view| (Repeated::Steps(view), steps)));
    let wanted = subjects.into_iter().filter(|&(_, log2)| log2 > 0);
    wanted.map(|(subject, log2)| (subject, 1 << log2)).collect()
}

/// The bytes that hold `count` values.
fn bytes((subject, count): (Repeated, usize)) -> usize {
    match subject {
        Repeated::Words => 4 * count,
        Repeated::Halves { .. } => 8 * count,
        Repeated::Steps(view) => view.size.bytes() * count,
    }
}

/// The repeats among values that for a sound source are uniform and independent.
fn count_repeats(sample: &[u8], subject: Repeated) -> u64 {
    match subject {
        Repeated::Words => repeats::count(sample.as_chunks().0, u32::from_le_bytes),
        Repeated::Halves { first } => repeats::count(sample.as_chunks().0, |word| {
            (u64::from_le_bytes(word) >> if first { 0 } else { 32 }) as u32
        }),
        Repeated::Steps(view) => repeats::count(&steps(sample, view), |step| step),
    }
}

/// The top 32 bits of each word less the one before.
fn steps(sample: &[u8], view: View) -> Vec<u32> {
    let mut steps = Vec::with_capacity(sample.len() / view.size.bytes());
    let (mut words, mut previous) = (Vec::new(), 0);
    for piece in sample.chunks(PIECE) {
        words.clear();
        read_words(piece, view, &mut words);
        steps.extend(words.iter().map(|&word| {
            let step = word.wrapping_sub(std::mem::replace(&mut previous, word));
            (step >> (view.size.bits() - 32)) as u32
        }));
    }
    steps
}

/// The mean number of repeats among `values` values of 32 bits.
fn expected_repeats(values: usize) -> f64 {
    let (values, range) = (values as f64, (1u64 << 32) as f64);
    values + range * (values * (-1.0 / range).ln_1p()).exp_m1()
}

pub struct Collisions;

impl Search for Collisions {
    fn sample_bytes(&self, level: u32) -> usize {
        subjects(level, &Words::new(None, None))
            .into_iter()
            .map(bytes)
            .max()
            .unwrap_or(0)
    }

    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look> {
        let sample = sample.bytes;
        // Two at a time, so that memory does not grow with the number of threads.
        let subjects = subjects(level, words);
        let tried = subjects
            .par_iter()
            .with_min_len(subjects.len() / 2)
            .filter_map(|&(subject, count)| {
                let sample = last(sample, bytes((subject, count)));
                let values = sample.len() / bytes((subject, 1));
                if values < 4 {
                    return None;
                }
                // The number of repeats is distributed as a sum of independent indicators (Vatutin and
                // Mikhailov, 1982), so Poisson's bound holds on both sides.
                let (repeats, expected) =
                    (count_repeats(sample, subject), expected_repeats(values));
                let ln_p = (LN_2 + tails::poisson(repeats as f64, expected)).min(0.0);
                Some((ln_p, (subject, values, repeats)))
            });
        // Repeated words make repeated steps.
        let (ln_p, (subject, values, repeats)) = plainest(tried.collect(), 0.5)?;
        Some(Look::new(ln_p, || {
            let picture = pictures::bars(
                "Values that equal an earlier one.",
                "repeats",
                ("This data", repeats as f64),
                (
                    "A sound source, on average",
                    expected_repeats(values).round(),
                ),
            );
            (Some(finding(subject, values, repeats)), Some(picture))
        }))
    }
}

fn finding(subject: Repeated, values: usize, repeats: u64) -> Finding {
    let expected = expected_repeats(values);
    let name = match subject {
        Repeated::Words => "32-bit words".to_owned(),
        Repeated::Halves { first: true } => "first halves of 64-bit words".to_owned(),
        Repeated::Halves { first: false } => "second halves of 64-bit words".to_owned(),
        Repeated::Steps(view) if view.size == WordSize::Bits32 => {
            format!("differences of successive {view}s")
        }
        Repeated::Steps(view) => {
            format!("differences of successive {view}s, cut to their top 32 bits")
        }
    };
    let sentence = format!(
        "Of {} {name}, {} repeat an earlier one, where chance gives {}.",
        grouped(values as u64),
        grouped(repeats),
        match expected {
            ..0.5 => "hardly any".to_owned(),
            _ => format!("about {}", grouped(expected.round() as u64)),
        },
    );
    let meaning = match subject {
        _ if (repeats as f64) < expected => {
            "A generator that shows its whole state, such as a scrambled 32-bit counter, cannot \
             repeat a value within its period. It is unfit for keys, and for simulations that draw \
             more than some thousands of values and depend on coincidences."
        }
        Repeated::Steps(_) => {
            "Each word says something about the next, as when a counter is mixed too weakly. The \
             source is unfit for keys, and may skew simulations."
        }
        _ => {
            "Some values are likelier than others or never occur, as when a generator's state is \
             too small or data is delivered twice. Keys and identifiers drawn from it collide too \
             often."
        }
    };
    Finding::new(Kind::Rule, sentence, meaning)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_near_the_number_of_pairs_over_the_range() {
        assert!((expected_repeats(4) * 2f64.powi(32) / 6.0 - 1.0).abs() < 1e-5);
        assert!((expected_repeats(1 << 20) - 127.9895).abs() < 1e-3);
    }
}
