//! Finds equal 32-bit words, and compares the bytes that come at each distance after the two.
//!
//! If a later word depends mostly on one earlier word, by whatever function, then part of it is the
//! same after both. Bytes are equal in any view of them, so none is needed.

use randlab_batteries::simd::vectorized;
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, grouped};
use rayon::prelude::*;

use super::FULL_REACH;
use crate::block::MIB;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Sample, Search};
use crate::word::Words;

pub const NOTE: Note = Note {
    name: "matched_words",
    measures: "Whether two equal 32-bit words are followed, at some distance of up to 1 MiB, by \
               equal bytes.",
    failure_suggests: "A word that is nearly a function of one earlier word, as in a lagged \
                       generator with one tap and a small carry.",
    needs: "2 MiB, which has about 32 such pairs. It searches samples, of up to 8 MiB.",
};

const KEY: usize = 4;
const FARTHEST: usize = 1 << 20;
/// Distances are tried this many at a time, so that their counts stay in the cache.
const TILE: usize = 1 << 12;
/// Twice what the largest sample of a sound source has.
const MOST_PAIRS: usize = 1 << 10;
const CHANCE: f64 = 1.0 / 256.0;

pub struct MatchedWords;

impl Search for MatchedWords {
    fn sample_bytes(&self, level: u32) -> usize {
        let mebibytes = match level {
            20 => 1,
            21 => 2,
            23 | 31 => 4,
            FULL_REACH.. => 8,
            _ => 0,
        };
        mebibytes * MIB as usize
    }

    fn examine(&self, sample: &Sample, _: u32, _: &Words) -> Option<Look> {
        let bytes = sample.bytes;
        let starts = || (KEY..FARTHEST.min(bytes.len() / 2)).step_by(TILE);
        let best = (0..KEY).into_par_iter().filter_map(|phase| {
            let pairs = pairs(bytes, phase);
            let tiles = starts().map(|start| Tile::new(bytes, &pairs, start));
            tiles.min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))
        });
        let best = best.min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))?;
        let ln_p = tails::least_of(best.ln_p, (KEY * starts().len() * TILE) as f64);
        Some(Look::new(ln_p, || best.describe()))
    }
}

/// The starts of equal words among those from byte `phase`: each word with the last one like it.
fn pairs(bytes: &[u8], phase: usize) -> Vec<[usize; 2]> {
    let words = bytes.get(phase..).unwrap_or_default().as_chunks().0.iter();
    let placed = (phase as u64..).step_by(KEY).zip(words);
    let placed = placed.map(|(at, &word)| u64::from(u32::from_le_bytes(word)) << 32 | at);
    let mut placed = Vec::from_iter(placed);
    placed.sort_unstable();
    let equal = placed.array_windows().filter(|[a, b]| a >> 32 == b >> 32);
    let mut pairs = Vec::from_iter(equal.map(|pair| pair.map(|word| word as u32 as usize)));
    pairs.sort_unstable_by_key(|&[_, later]| later);
    pairs.truncate(MOST_PAIRS);
    pairs
}

/// For each distance from `start`, how many of `pairs` pairs have equal bytes there.
struct Tile {
    start: usize,
    counts: Vec<u16>,
    pairs: usize,
    ln_p: f64,
}

impl Tile {
    fn new(bytes: &[u8], pairs: &[[usize; 2]], start: usize) -> Self {
        let fitting = pairs.partition_point(|[_, later]| later + start + TILE <= bytes.len());
        let mut counts = vec![0u16; TILE];
        let most = vectorized!(|| {
            for [earlier, later] in &pairs[..fitting] {
                let after = bytes[earlier + start..].iter().zip(&bytes[later + start..]);
                for (count, (a, b)) in counts.iter_mut().zip(after) {
                    *count = count.wrapping_add(u16::from(a == b));
                }
            }
            counts.iter().copied().fold(0, u16::max)
        });
        // A pair is known before the byte that follows its later word, which is then a fair trial.
        let ln_p = tails::stopped_binomial(most.into(), fitting as f64, CHANCE);
        Self {
            start,
            counts,
            pairs: fitting,
            ln_p,
        }
    }

    fn describe(&self) -> (Option<Finding>, Option<Picture>) {
        let most = self.counts.iter().copied().fold(0, u16::max);
        let peak = self.counts.iter().take_while(|&&it| it < most).count();
        let distance = self.start + peak;
        let sentence = format!(
            "A word nearly settles the byte that comes {} after its start. Of {} pairs of equal \
             32-bit words, {} have equal bytes there, where chance gives 1 in 256.",
            counted(distance as u64, "byte"),
            grouped(self.pairs as u64),
            grouped(most.into()),
        );
        let meaning = "Lagged generators do this when a new word is made from one old word and a \
                       small carry. The output is predictable and unfit for keys, and may skew \
                       simulations that use words so far apart together.";
        // After a copy, or among uneven values, bytes are equal at many distances.
        let rivals = self.counts.iter().filter(|&&it| 2 * it >= most).count();
        let finding = Finding::new(Kind::Rule.if_it(rivals <= 64), sentence, meaning);
        let near = peak.saturating_sub(100)..TILE.min(peak + 100);
        let due = CHANCE * self.pairs as f64;
        let picture = Picture {
            caption: "How many pairs of equal words have equal bytes at each distance after them. \
                      A sound source stays in the band."
                .to_owned(),
            x_label: "Distance, bytes".to_owned(),
            y_label: format!("Pairs, of {}", self.pairs),
            points: Vec::from_iter(
                near.map(|at| [(self.start + at) as f64, self.counts[at].into()]),
            ),
            band: Some([0.0, due + 4.0 * due.sqrt() + 2.0]),
            label: Some((distance as f64, grouped(distance as u64))),
            ..Picture::default()
        };
        (Some(finding), Some(picture))
    }
}

#[cfg(test)]
mod tests {
    use randlab_batteries::simd::on_each_instruction_set;
    use randlab_sources::TestSource;

    use super::*;

    fn look(bytes: &[u8]) -> Look {
        let (sample, words) = (Sample { bytes, offset: 0 }, Words::new(None, None));
        MatchedWords.examine(&sample, 21, &words).unwrap()
    }

    #[test]
    fn counts_are_those_of_a_plain_search() {
        let mut bytes = TestSource::Chacha20.bytes(2 * TILE, 1);
        bytes.iter_mut().for_each(|byte| *byte &= 7);
        let word = |at: usize| &bytes[at..at + KEY];
        let starts = || (1..=bytes.len() - KEY).step_by(KEY);
        let expected = Vec::from_iter(starts().filter_map(|later| {
            let earlier = starts().filter(|&at| at < later && word(at) == word(later));
            Some([earlier.last()?, later])
        }));
        assert_eq!(pairs(&bytes, 1), expected);
        let fitting = || expected.iter().filter(|[_, later]| later + KEY <= TILE);
        let equal = |by: usize| {
            fitting()
                .filter(|[a, b]| bytes[a + by] == bytes[b + by])
                .count()
        };
        let counts = Vec::from_iter((KEY..KEY + TILE).map(|by| equal(by) as u16));
        assert!(fitting().count() > 50);
        on_each_instruction_set(|| assert_eq!(Tile::new(&bytes, &expected, KEY).counts, counts));
    }

    #[test]
    fn any_function_of_one_word_is_found_at_any_offset() {
        let mut bytes = TestSource::Chacha20.bytes(3 << 19, 1);
        assert!(look(&bytes).ln_p > -3.0);
        for at in (3..bytes.len() - 70_002).step_by(KEY) {
            let word = u32::from_le_bytes(bytes[at..].as_chunks().0[0]);
            bytes[at + 70_002] = ((word ^ word >> 13).wrapping_mul(0x2c1b_3c6d) >> 24) as u8;
        }
        let look = look(&bytes);
        let finding = look.finding.unwrap();
        assert!(look.ln_p < -25.0 && finding.kind == Kind::Rule);
        assert!(finding.sentence().contains("70,002 bytes"));
    }
}
