//! Words of all zeros or all ones, which is what a failed read gives.

use randlab_batteries::simd::{Vector, vectorized};
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, grouped, significant};
use serde::{Deserialize, Serialize};

use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "blank_words",
    measures: "How many words of 16, 32 or 64 bits are all zeros or all ones, in the whole stream \
               and in its worst mebibyte.",
    failure_suggests: "Reads that fail, and whose error is not checked.",
    needs: "8 bytes. It reads every byte.",
};

const FILLS: [u8; 2] = [0, u8::MAX];
/// In bytes. The words of one size that start at the same phase do not overlap, so they are
/// independent, and each phase is counted apart.
const SIZES: [usize; 3] = [2, 4, 8];

/// The blank words of one fill that end in `bytes` bytes from `offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blanks {
    offset: u64,
    bytes: u64,
    /// Single bytes of the fill.
    singles: u64,
    /// For each size, by the offset of the word's last byte modulo the size.
    words: [[u64; 8]; SIZES.len()],
}

#[derive(Default, Serialize, Deserialize)]
pub struct BlankWords {
    all: [Blanks; 2],
    /// For each fill, the block with the least p-value.
    worst: [Option<(f64, Blanks)>; 2],
    blocks: u64,
}

impl Test for BlankWords {
    type Summary = [Blanks; 2];

    fn sum_up(&self, block: &Block) -> [Blanks; 2] {
        vectorized!(|zero| count(zero, block))
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<[Blanks; 2]>) {
        for summary in summaries {
            self.blocks += 1;
            for ((all, worst), more) in self.all.iter_mut().zip(&mut self.worst).zip(summary) {
                (all.bytes, all.singles) = (all.bytes + more.bytes, all.singles + more.singles);
                let counts = all.words.as_flattened_mut().iter_mut();
                (counts.zip(more.words.as_flattened())).for_each(|(count, more)| *count += more);
                let (ln_p, _) = more.strongest();
                if worst.is_none_or(|(least, _)| ln_p < least) {
                    *worst = Some((ln_p, more));
                }
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let whole =
            (self.all.iter().zip(FILLS)).map(|(all, fill)| (all.strongest().0, (all, fill)));
        let parts = self.worst.iter().zip(FILLS).filter_map(|(worst, fill)| {
            let (ln_p, blanks) = worst.as_ref()?;
            Some((tails::least_of(*ln_p, self.blocks as f64), (blanks, fill)))
        });
        let (ln_p, (blanks, fill)) = strongest(whole.chain(parts))?;
        // Where bytes merely stay the same for a while, both fills make words.
        let kind = match self.all.iter().all(|all| all.strongest().0 <= ln_p / 8.0) {
            true => Kind::Brief,
            false => Kind::Local,
        };
        (self.all[0].bytes >= 8).then(|| Look::new(ln_p, || blanks.describe(fill, kind)))
    }
}

impl Blanks {
    /// The p-value of `count` words of `size` bytes, if each byte is the fill with this `chance`.
    fn ln_p(&self, size: usize, count: u64, chance: f64) -> f64 {
        let due = self.bytes.div_ceil(size as u64) as f64 * chance.powi(size as i32);
        match count as f64 > due {
            true => tails::poisson(count as f64, due),
            false => 0.0,
        }
    }

    /// The size and the count that are least likely.
    fn strongest(&self) -> (f64, (usize, u64)) {
        let counts = (SIZES.into_iter().zip(&self.words))
            .flat_map(|(size, phases)| phases[..size].iter().map(move |&count| (size, count)));
        let tried =
            counts.map(|(size, count)| (self.ln_p(size, count, 1.0 / 256.0), (size, count)));
        strongest(tried).unwrap_or_default()
    }

    fn describe(&self, fill: u8, kind: Kind) -> (Option<Finding>, Option<Picture>) {
        let (ln_p, (size, count)) = self.strongest();
        // Where the fill is a common byte anyway, as in biased data, so are words of it.
        let blank = count * size as u64;
        let others = self.singles.saturating_sub(blank) as f64;
        let chance = others / self.bytes.saturating_sub(blank).max(1) as f64;
        let allowed = 1.5 / 256.0 + 4.0 / (256.0 * self.bytes as f64).sqrt();
        let stands_out = chance <= allowed
            && 2 * blank <= self.bytes
            && self.ln_p(size, count, chance.max(1.0 / 256.0)) <= ln_p / 2.0;
        let due = (self.bytes / size as u64) as f64 / 256f64.powi(size as i32);
        let sentence = format!(
            "Some {}-bit words are all {}: {} in the {} from offset {}, where chance gives {}.",
            8 * size,
            if fill == 0 { "zeros" } else { "ones" },
            grouped(count),
            counted(self.bytes, "byte"),
            grouped(self.offset),
            match due {
                ..0.5 => "hardly any".to_owned(),
                _ => format!("about {}", significant(due, 3)),
            },
        );
        let meaning = "That is what a failed read gives, and anything made from such a word is \
                       guessable. Look for an error or a status flag that is not checked, or for a \
                       read that comes before new data is ready.";
        let picture = pictures::bars(
            "Words whose bits are all alike, in those bytes.",
            "words",
            ("This data", count as f64),
            ("A sound source, on average", due.round()),
        );
        let finding = Finding::new(kind.if_it(stands_out), sentence, meaning);
        (Some(finding), Some(picture))
    }
}

#[inline(always)]
fn count(zero: impl Vector, block: &Block) -> [Blanks; 2] {
    const EVEN: u64 = u64::MAX / 3;
    let (whole, rest) = block.bytes.as_chunks::<64>();
    // Padded with a byte that is neither fill.
    let (mut first, mut last) = ([1; 64], [1; 64]);
    let before = &block.window[block.start().saturating_sub(64)..block.start()];
    first[64 - before.len()..].copy_from_slice(before);
    last[..rest.len()].copy_from_slice(rest);
    let mut all = [Blanks {
        offset: block.offset,
        bytes: block.bytes.len() as u64,
        ..Blanks::default()
    }; 2];
    for (blanks, fill) in all.iter_mut().zip(FILLS) {
        let fill = zero.splat(fill);
        let mut earlier = mask(fill, &first);
        let (mut singles, mut pairs, mut even_pairs) = (0, 0, 0);
        for chunks in [whole, std::slice::from_ref(&last)] {
            for chunk in chunks {
                let now = mask(fill, chunk);
                // The bytes that are `back` places after one of the fill.
                let after = |back: u32| now << back | earlier >> (64 - back);
                let twos = now & after(1);
                singles += u64::from(now.count_ones());
                if twos != 0 {
                    pairs += u64::from(twos.count_ones());
                    even_pairs += u64::from((twos & EVEN).count_ones());
                    let fours = twos & after(2) & after(3);
                    if fours != 0 {
                        let eights = (4..8).fold(fours, |run, back| run & after(back));
                        for end in 0..64 {
                            blanks.words[1][end % 4] += fours >> end & 1;
                            blanks.words[2][end % 8] += eights >> end & 1;
                        }
                    }
                }
                earlier = now;
            }
        }
        blanks.singles = singles;
        blanks.words[0][..2].copy_from_slice(&[even_pairs, pairs - even_pairs]);
    }
    all
}

/// A bit for each byte that equals the fill, the first lowest.
#[inline(always)]
fn mask<V: Vector>(fill: V, chunk: &[u8; 64]) -> u64 {
    let (low, high) = (fill.load(chunk, 0), fill.load(chunk, 32));
    u64::from(low.equal_bytes(fill)) | u64::from(high.equal_bytes(fill)) << 32
}

#[cfg(test)]
mod tests {
    use randlab_batteries::simd::on_each_instruction_set;
    use randlab_sources::TestSource;

    use super::*;
    use crate::test::fed;

    #[test]
    fn counts_equal_a_count_word_by_word() {
        let noise = TestSource::Chacha20.bytes(9_003, 1).into_iter();
        for common in FILLS {
            let data = noise
                .clone()
                .map(|byte| if byte < 200 { common } else { byte });
            let data: Vec<u8> = data.collect();
            on_each_instruction_set(|| {
                let found = fed(BlankWords::default(), &data).all;
                for (blanks, fill) in found.iter().zip(FILLS) {
                    let mut expected = [[0; 8]; 3];
                    for (phases, size) in expected.iter_mut().zip(SIZES) {
                        for (end, word) in (size - 1..).zip(data.windows(size)) {
                            phases[end % size] += u64::from(word.iter().all(|&byte| byte == fill));
                        }
                    }
                    assert_eq!(blanks.words, expected);
                }
            });
        }
    }
}
