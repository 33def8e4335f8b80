//! Marsaglia's birthday spacings: points are made from a few bits of successive words and sorted,
//! and the distances between neighbours must not repeat too often. They do where points lie on a
//! grid, even if only some of the words' bits do.

use randlab_schema::text::grouped;
use rayon::prelude::*;

use super::{FULL_REACH, PIECE, closeness, repeats};
use crate::block::read_words;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Sample, Search, last, plainest};
use crate::word::Words;

pub const NOTE: Note = Note {
    name: "birthday_spacings",
    measures: "How often the distances between sorted points repeat, where each point is made \
               of a few bits of successive words.",
    failure_suggests: "Points that lie on a grid, as a congruential generator's do.",
    needs: "2 kB. It searches samples, of up to 11 MB.",
};

/// The numbers of words that make a point.
const WORDS: [u32; 4] = [1, 2, 4, 8];

/// Spacings count while the points that are left lie at most this much denser than all did.
const DENSITY_MARGIN: f64 = 1.1;

/// The bits of a point, and the number of points: so many that about four spacings repeat.
fn reach(level: u32) -> Option<(u32, usize)> {
    match level {
        11 => Some((16, 102)),
        15 => Some((24, 645)),
        21 => Some((32, 4_096)),
        29 | 33 => Some((40, 26_008)),
        FULL_REACH.. => Some((48, 165_140)),
        _ => None,
    }
}

/// The repeats among the spacings of `points` of `bits` bits, and a bound on their mean.
///
/// With k different points left in the m cells after the last, no value of the next spacing has a
/// chance over k / m. So while that is at most `density`, a spacing equals one of the j before it
/// with chance at most j × `density`, whatever they were, and Poisson's bound holds.
fn repeated_spacings(mut points: Vec<u64>, bits: u32) -> (u64, f64) {
    points.sort_unstable();
    points.dedup();
    let (count, cells) = (points.len(), 1u64 << bits);
    let density = DENSITY_MARGIN * count as f64 / cells as f64;
    let neighbours = points.windows(2).zip((1..count).rev());
    let spacings: Vec<u64> = neighbours
        .take_while(|&(pair, left)| left as f64 <= density * (cells - 1 - pair[0]) as f64)
        .map(|(pair, _)| pair[1] - pair[0])
        .collect();
    (
        repeats::count(&spacings, |spacing| spacing),
        density * (count * count) as f64 / 2.0,
    )
}

pub struct Spacings;

impl Search for Spacings {
    fn sample_bytes(&self, level: u32) -> usize {
        reach(level).map_or(0, |(_, points)| 64 * points)
    }

    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look> {
        let sample = sample.bytes;
        let (point_bits, points) = reach(level)?;
        let mut shapes = Vec::new();
        for view in words.views() {
            for words in WORDS {
                let width = point_bits / words;
                let Some(spare) = view.size.bits().checked_sub(width) else {
                    continue;
                };
                shapes.push((view, words, spare..spare + width));
                if spare > 0 {
                    shapes.push((view, words, 0..width));
                }
            }
        }
        let tried = shapes.into_par_iter().map(|(view, words, bits)| {
            let point_bytes = words as usize * view.size.bytes();
            let (mut made, mut values) = (Vec::with_capacity(points), Vec::new());
            for piece in last(sample, points * point_bytes).chunks(PIECE) {
                values.clear();
                read_words(piece, view, &mut values);
                let join = |point: u64, word: &u64| {
                    point << bits.len() | word >> bits.start & ((1 << bits.len()) - 1)
                };
                made.extend(
                    values
                        .chunks_exact(words as usize)
                        .map(|group| group.iter().fold(0, join)),
                );
            }
            let (repeats, mean) = repeated_spacings(made, point_bits);
            let ln_p = if repeats as f64 > mean {
                tails::poisson(repeats as f64, mean)
            } else {
                0.0
            };
            (ln_p, (view, bits, words, repeats, mean))
        });
        let (ln_p, (view, bits, words, repeats, mean)) = plainest(tried.collect(), 1.0)?;
        Some(Look::of(ln_p, || {
            let sentence = format!(
                "{}, taken {words} at a time and sorted, are too evenly spaced: {} spacings repeat, \
                 where chance gives under {}.",
                closeness::part(view, &bits),
                grouped(repeats),
                mean.ceil(),
            );
            let meaning = "Points made from these bits keep to a grid or to part of their range, as \
                           with generators that only add and multiply. The source is unfit for \
                           keys, and for simulations that sample space finely.";
            Finding::new(Kind::Rule, sentence, meaning)
        }))
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn sound_points_repeat_a_little_under_half_the_bound() {
        let (mut repeats, mut bound) = (0, 0.0);
        for seed in 0..100 {
            let bytes = TestSource::Chacha20.bytes(4 * 4_096, seed);
            let points = bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| u32::from_le_bytes(word).into());
            let (count, mean) = repeated_spacings(points.collect(), 32);
            (repeats, bound) = (repeats + count, bound + mean);
        }
        assert!(
            (0.3..0.5).contains(&(repeats as f64 / bound)),
            "{repeats} of {bound}"
        );
    }
}
