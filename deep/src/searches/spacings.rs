//! Marsaglia's birthday spacings: points are made from a few bits of successive words and sorted,
//! and the distances between neighbours must not repeat too often. They do where points lie on a
//! grid, even if only some of the words' bits do.

use randlab_schema::diagnostics::Picture;
use randlab_schema::text::grouped;
use rayon::prelude::*;

use super::{FULL_REACH, PIECE, buckets, closeness, repeats};
use crate::block::read_words;
use crate::finding::{Finding, Kind};
use crate::pictures;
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

/// The repeats among the spacings of some points, and a bound on their mean.
pub struct Repeats {
    count: u64,
    mean: f64,
}

impl Repeats {
    /// Among `points` of `bits` bits.
    ///
    /// With k different points left in the m cells after the last, no value of the next spacing has
    /// a chance over k / m. So while that is at most `density`, a spacing equals one of the j before
    /// it with chance at most j × `density`, whatever they were, and Poisson's bound holds.
    pub fn among(points: Vec<u64>, bits: u32) -> Self {
        let mut points = buckets::sorted(points, bits);
        points.dedup();
        let (count, last_cell) = (points.len(), u64::MAX >> (64 - bits));
        let density = DENSITY_MARGIN * count as f64 / f64::from(bits).exp2();
        let is_sparse =
            |&(&point, left): &(&u64, usize)| left as f64 <= density * (last_cell - point) as f64;
        let spacings = points
            .iter()
            .zip((1..count).rev())
            .take_while(is_sparse)
            .count();
        for at in 0..spacings {
            points[at] = points[at + 1] - points[at];
        }
        Self {
            count: repeats::count(&points[..spacings], |spacing| spacing),
            mean: density * (count as f64).powi(2) / 2.0,
        }
    }

    pub fn ln_p(&self) -> f64 {
        match self.count as f64 > self.mean {
            true => tails::poisson(self.count as f64, self.mean),
            false => 0.0,
        }
    }

    /// `subject` names the sorted points.
    pub fn describe(&self, subject: &str) -> (Option<Finding>, Option<Picture>) {
        let sentence = format!(
            "{subject}, are too evenly spaced: {} spacings repeat, where chance gives under {}.",
            grouped(self.count),
            self.mean.ceil(),
        );
        let meaning = "Points made from these bits keep to a grid or to part of their range, as \
                       with generators that only add and multiply. The source is unfit for keys, \
                       and for simulations that sample space finely.";
        let picture = pictures::bars(
            "Distances between neighbouring points that equal another such distance.",
            "spacings that repeat",
            ("This data", self.count as f64),
            ("A sound source's mean is under", self.mean.ceil()),
        );
        (
            Some(Finding::new(Kind::Rule, sentence, meaning)),
            Some(picture),
        )
    }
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
            let repeats = Repeats::among(made, point_bits);
            (repeats.ln_p(), (view, bits, words, repeats))
        });
        let (ln_p, (view, bits, words, repeats)) = plainest(tried.collect(), 1.0)?;
        Some(Look::new(ln_p, || {
            let part = closeness::part(view, &bits);
            repeats.describe(&format!("{part}, taken {words} at a time and sorted"))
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
            let Repeats { count, mean } = Repeats::among(points.collect(), 32);
            (repeats, bound) = (repeats + count, bound + mean);
        }
        assert!(
            (0.3..0.5).contains(&(repeats as f64 / bound)),
            "{repeats} of {bound}"
        );
    }
}
