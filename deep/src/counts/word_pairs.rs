//! The same bit of two neighbouring words, flipping together from one block to a later one.
//!
//! The last round of a cipher, or of a mixer with two words, often ends by XORing one word into the
//! other. The XOR of the two undoes that, and shows what a change in the counter did a round earlier.

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};
use randlab_schema::text::{counted, percent};
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning};
use crate::finding::{Finding, Kind};
use crate::tally::{LANES, Tally, count_ones};
use crate::test::{Look, Note, Test, strongest};
use crate::word::WordSize;

pub const NOTE: Note = Note {
    name: "word_pairs",
    measures: "Whether the same bit of two neighbouring 32-bit or 64-bit words flips together, \
               over a distance of 16 bytes to 64 KiB.",
    failure_suggests: "A cipher or hash of a counter with too few rounds.",
    needs: "64 bytes. It thins after 8 MiB.",
};

pub const SIZES: [WordSize; 2] = [WordSize::Bits32, WordSize::Bits64];
/// In bytes. Each changes another bit of a counter.
const LAGS: [usize; 8] = [16, 64, 512, 2_048, 8_192, 16_384, 32_768, 65_536];

/// For words of one size and each lag, how often an odd number of the four bits are ones.
#[derive(Serialize, Deserialize)]
pub struct WordPairs {
    size: WordSize,
    tallies: Vec<Tally>,
    thinning: Thinning,
}

impl WordPairs {
    pub fn new(size: WordSize, thinning: Thinning) -> Self {
        Self {
            size,
            tallies: vec![Tally::new(LANES); LAGS.len()],
            thinning,
        }
    }
}

impl Test for WordPairs {
    type Summary = ();

    fn sum_up(&self, _: &Block) {}

    fn merge(&mut self, blocks: &[Block], _: Vec<()>) {
        let word = self.size.bytes();
        for block in blocks {
            for piece in block.pieces(self.thinning) {
                for (tally, lag) in self.tallies.iter_mut().zip(LAGS) {
                    let start = piece.start.max((lag + word).next_multiple_of(VECTOR_BYTES));
                    let rows = piece.end.saturating_sub(start) / VECTOR_BYTES;
                    let Some(counts) = tally.counts.first_chunk_mut().filter(|_| rows > 0) else {
                        continue;
                    };
                    let rows_from =
                        |back: usize| &block.window[start - back..].as_chunks().0[..rows];
                    let [a, b, c, d] = [0, word, lag, lag + word].map(rows_from);
                    vectorized!(|zero| count_ones(
                        zero,
                        counts,
                        rows,
                        #[inline(always)]
                        move |row| {
                            let later = zero.with(a[row]) ^ zero.with(b[row]);
                            later ^ zero.with(c[row]) ^ zero.with(d[row])
                        }
                    ));
                    tally.bits += (rows * LANES) as u64;
                }
            }
        }
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.size, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        let tallies = self.tallies.iter().zip(LAGS);
        let counted_at = tallies
            .filter(|(tally, _)| tally.bits > 0)
            .map(|(tally, lag)| {
                let tally = tally.narrowed(2 * self.size.bits() as usize);
                let worst = tally.worst();
                (worst.ln_p, (lag, tally, worst))
            });
        let (ln_p, (lag, tally, worst)) = strongest(counted_at)?;
        Some(Look::new(ln_p, || {
            let sentence = format!(
                "The same bit of two neighbouring {}s flips together. The later is {}, and their \
                 XOR differs from that {} earlier in {} of cases, not 50%.",
                self.size,
                worst.place,
                counted(lag as u64, "byte"),
                percent(worst.share),
            );
            let meaning = "This is the mark of a cipher or hash of a counter with too few rounds. \
                           The output is unfit for keys; for simulations, add a round.";
            let picture = tally.picture(worst.place.position as usize, "XOR differs, %");
            (
                Some(Finding::new(Kind::Degree, sentence, meaning)),
                Some(picture),
            )
        }))
    }
}

#[cfg(test)]
mod tests {
    use randlab_batteries::simd::on_each_instruction_set;
    use randlab_sources::{TestSource, zoo};

    use super::*;
    use crate::test::fed;

    fn counted(bytes: &[u8]) -> WordPairs {
        fed(WordPairs::new(WordSize::Bits64, Thinning::NONE), bytes)
    }

    #[test]
    fn counts_are_those_of_the_four_bits() {
        let bytes = TestSource::Chacha20.bytes(5_000, 1);
        let odd = |at: usize| {
            [0, 8, 64, 72]
                .iter()
                .fold(0, |odd, back| odd ^ bytes[at - back])
                >> 7
        };
        let expected: u64 = (96 + 3..4_992).step_by(32).map(odd).map(u64::from).sum();
        on_each_instruction_set(|| assert_eq!(counted(&bytes).tallies[1].counts[24], expected));
        assert!(counted(&bytes).look().unwrap().ln_p > -3.0);
    }

    #[test]
    fn a_cipher_with_too_few_rounds_is_found() {
        let bytes = zoo::find("speck_9_rounds").unwrap().bytes(1 << 23, 1);
        assert!(counted(&bytes).look().unwrap().ln_p < -25.0);
    }
}
