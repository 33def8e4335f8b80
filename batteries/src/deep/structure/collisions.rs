//! Counts 32-bit values that occur more than once: too many, or too few.
//!
//! A permutation of a 32-bit counter never repeats a value, and another function of one repeats
//! twice too often. A counter that is mixed too weakly repeats the steps from one word to the next.

use std::f64::consts::LN_2;

use randlab_schema::stats::deep::{Finding, Repeated, Structure, TestId, View, WordSize};
use rayon::prelude::*;

use super::repeats;
use super::search::{Search, last, strongest};
use crate::deep::block::read_words;
use crate::deep::tails;
use crate::deep::test::Look;

/// How many values and how many steps are compared. 2^20 of either have 128 repeats.
fn reach(level: u32) -> (usize, usize) {
    match level {
        ..=14 => (1 << 12, 1 << 11),
        16 => (1 << 14, 1 << 13),
        18 => (1 << 16, 1 << 15),
        20 => (1 << 18, 1 << 17),
        21 => (1 << 19, 0),
        22 => (1 << 20, 0),
        23 => (1 << 20, 1 << 19),
        24 => (1 << 21, 0),
        27 => (1 << 22, 1 << 21),
        30.. => (1 << 23, 1 << 22),
        25.. => (1 << 20, 0),
        _ => (0, 0),
    }
}

fn subjects(sizes: &[WordSize]) -> Vec<Repeated> {
    let mut subjects = vec![Repeated::Words];
    if sizes.contains(&WordSize::Bits64) {
        subjects.extend([
            Repeated::Halves { first: true },
            Repeated::Halves { first: false },
        ]);
    }
    let wide = sizes.iter().filter(|size| size.bits() >= 32);
    subjects.extend(wide.flat_map(|&size| View::all(size)).map(Repeated::Steps));
    subjects
}

/// Values that for a sound source are uniform and independent.
fn values(sample: &[u8], subject: Repeated, (words, steps): (usize, usize)) -> Vec<u32> {
    let words = last(sample, 4 * words).as_chunks::<4>().0;
    let words = words.iter().map(|&word| u32::from_le_bytes(word));
    match subject {
        Repeated::Words => words.collect(),
        Repeated::Halves { first } => words.skip(usize::from(!first)).step_by(2).collect(),
        Repeated::Steps(view) => {
            let (mut steps_seen, mut words, mut previous) =
                (Vec::with_capacity(steps), Vec::new(), 0);
            for piece in last(sample, steps * view.size.bytes()).chunks(4096) {
                words.clear();
                read_words(piece, view, &mut words);
                steps_seen.extend(words.iter().map(|&word| {
                    let step = word.wrapping_sub(std::mem::replace(&mut previous, word));
                    (step >> (view.size.bits() - 32)) as u32
                }));
            }
            steps_seen
        }
    }
}

/// The mean number of repeats among `values` values of 32 bits.
fn expected_repeats(values: usize) -> f64 {
    let (values, range) = (values as f64, (1u64 << 32) as f64);
    values + range * (values * (-1.0 / range).ln_1p()).exp_m1()
}

pub struct Collisions;

impl Search for Collisions {
    const ID: TestId = TestId::Collisions;

    fn sample_bytes(&self, level: u32) -> usize {
        let (words, steps) = reach(level);
        (4 * words).max(8 * steps)
    }

    fn examine(&self, sample: &[u8], level: u32, sizes: &[WordSize]) -> Option<Look> {
        // Two at a time, so that memory does not grow with the number of threads.
        let subjects = subjects(sizes);
        let tried = subjects
            .par_iter()
            .with_min_len(subjects.len() / 2)
            .filter_map(|&subject| {
                let values = values(sample, subject, reach(level));
                if values.len() < 4 {
                    return None;
                }
                // The number of repeats is distributed as a sum of independent indicators (Vatutin and
                // Mikhailov, 1982), so Poisson's bound holds on both sides.
                let (repeats, expected) = (repeats::count(&values), expected_repeats(values.len()));
                let ln_p = (LN_2 + tails::poisson(repeats as f64, expected)).min(0.0);
                Some((
                    ln_p,
                    Structure::Collisions {
                        subject,
                        values: values.len() as u64,
                        repeats,
                        expected,
                    },
                ))
            });
        // Repeated words make repeated steps.
        let (ln_p, structure) = strongest(tried.collect(), 0.5)?;
        Some(Look::new(ln_p, || {
            (Some(Finding::Structure(structure)), None)
        }))
    }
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
