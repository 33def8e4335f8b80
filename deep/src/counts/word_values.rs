//! How often each value of a word occurs, counted on every byte.
//!
//! A generator that has gone through a share s of its period has counts whose variance is 1 - s
//! times what is due. Among k values that is s √(k / 2) standard deviations, so many values are
//! better than few, and thinning would delay the sign in proportion.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, grouped, significant};
use serde::{Deserialize, Serialize};

use super::sieve::sift;
use crate::block::{Block, MIB};
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "word_values",
    measures: "How often each 16-bit value occurs, and each of about a million 32-bit values: \
               one out of line, all a little, or all too level.",
    failure_suggests: "Too level: a state of 30 to 40 bits that is being used up. Uneven: an \
                       output function that favours some values.",
    needs: "A twentieth of the period to see 16-bit values too level, and a hundredth for 32-bit \
            values. It reads every byte.",
};

/// The 32-bit words that are counted are those below 2 to this power.
const SMALL_BITS: u32 = 20;

/// The values that are counted, in little-endian words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Values {
    All16,
    Small32,
}

pub const VALUES: [Values; 2] = [Values::All16, Values::Small32];

impl Values {
    fn cells(self) -> usize {
        match self {
            Self::All16 => 1 << 16,
            Self::Small32 => 1 << SMALL_BITS,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::All16 => "16-bit values",
            Self::Small32 => "little-endian 32-bit values below 2^20",
        }
    }
}

/// The values in one block.
pub enum Seen {
    /// A count for each. Counts of one byte nearly fit the fastest cache.
    Counted(Vec<u8>),
    Listed(Vec<u32>),
}

#[derive(Serialize, Deserialize)]
pub struct WordValues {
    values: Values,
    counts: Vec<u64>,
    total: u64,
    bytes: u64,
}

impl WordValues {
    pub fn new(values: Values) -> Self {
        Self {
            values,
            counts: vec![0; values.cells()],
            total: 0,
            bytes: 0,
        }
    }
}

fn all_16(bytes: &[u8]) -> Seen {
    let values = || (bytes.as_chunks().0.iter()).map(|&word| u16::from_le_bytes(word));
    let mut counts = vec![0u8; 1 << 16];
    let table = &mut counts[..1 << 16];
    let mut count = |value: u16| {
        let count = &mut table[usize::from(value)];
        *count = count.wrapping_add(1);
    };
    // One load gives four values.
    let (fours, _) = bytes.as_chunks();
    for four in fours.iter().map(|&four| u64::from_le_bytes(four)) {
        for shift in [0, 16, 32, 48] {
            count((four >> shift) as u16);
        }
    }
    values().skip(4 * fours.len()).for_each(count);
    // A count that overflowed leaves the sum short.
    let sum: u32 = counts.iter().map(|&count| u32::from(count)).sum();
    match sum as usize == values().len() {
        true => Seen::Counted(counts),
        false => Seen::Listed(values().map(u32::from).collect()),
    }
}

fn small_32(bytes: &[u8]) -> Seen {
    let (mut small, (words, _)) = (Vec::new(), bytes.as_chunks());
    sift(bytes, 4, 3, u8::MAX, |start| {
        let value = u32::from_le_bytes(words[start / 4]);
        small.extend((value >> SMALL_BITS == 0).then_some(value));
    });
    Seen::Listed(small)
}

enum Fault {
    Outlier,
    Uneven,
    TooEven,
}

impl Test for WordValues {
    type Summary = Seen;

    fn sum_up(&self, block: &Block) -> Seen {
        match self.values {
            Values::All16 => all_16(block.bytes),
            Values::Small32 => small_32(block.bytes),
        }
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Seen>) {
        self.bytes = blocks.last().map_or(self.bytes, Block::end);
        for seen in summaries {
            match seen {
                Seen::Counted(more) => {
                    for (count, more) in self.counts.iter_mut().zip(more) {
                        *count += u64::from(more);
                        self.total += u64::from(more);
                    }
                }
                Seen::Listed(values) => {
                    self.total += values.len() as u64;
                    (values.into_iter()).for_each(|value| self.counts[value as usize] += 1);
                }
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let (total, cells) = (self.total as f64, self.counts.len());
        // So few values do not repay a pass over the table.
        if self.values == Values::Small32 && self.bytes < 2 * MIB {
            return None;
        }
        let counts = || self.counts.iter().copied();
        let tail = |count: u64| LN_2 + tails::binomial(count as f64, total, 1.0 / cells as f64);
        let (most, least) = (counts().max()?, counts().min()?);
        let worst = if tail(most) <= tail(least) {
            most
        } else {
            least
        };
        let (ln_p, fault) = strongest([
            (tails::least_of(tail(worst), cells as f64), Fault::Outlier),
            (tails::uneven_rows(&self.counts, cells), Fault::Uneven),
            (tails::too_even(&self.counts), Fault::TooEven),
        ])?;
        Some(Look::new(ln_p, || {
            let (finding, picture) = match fault {
                Fault::Outlier => self.outlier(worst),
                Fault::Uneven | Fault::TooEven => self.spread(),
            };
            (Some(finding), Some(picture))
        }))
    }
}

const UNEVEN: &str = "Some values are likelier than others, so keys drawn from the source are \
                      easier to guess. Look at its output function, or condition raw noise.";

impl WordValues {
    fn due(&self) -> f64 {
        self.total as f64 / self.counts.len() as f64
    }

    fn outlier(&self, count: u64) -> (Finding, Picture) {
        let value = self.counts.iter().take_while(|&&it| it != count).count();
        let sentence = format!(
            "Among the {}, {value:#06x} occurs {}, where about {} are due.",
            self.values.name(),
            counted(count, "time"),
            significant(self.due(), 3),
        );
        let near = value.saturating_sub(128)..self.counts.len().min(value + 128);
        let margin = 4.0 * self.due().sqrt();
        let picture = Picture {
            caption: "Each dot is one value. A sound source stays in the band.".to_owned(),
            x_label: "Value".to_owned(),
            y_label: "Count".to_owned(),
            points: Vec::from_iter(near.map(|at| [at as f64, self.counts[at] as f64])),
            band: Some([(self.due() - margin).max(0.0), self.due() + margin + 3.0]),
            label: Some((value as f64, format!("{value:#06x}"))),
            ..Picture::default()
        };
        (Finding::new(Kind::Degree, sentence, UNEVEN), picture)
    }

    fn spread(&self) -> (Finding, Picture) {
        let due = self.due();
        let squares = self
            .counts
            .iter()
            .map(|&count| (count as f64 - due).powi(2));
        let ratio = squares.sum::<f64>() / self.total as f64;
        let (how, meaning) = match ratio < 1.0 {
            true => (
                "more evenly than chance allows",
                "A generator does this when it has used up a part of its period, in which every \
                 value comes equally often. Its state is too small for this much output, and far \
                 too small for keys.",
            ),
            false => ("unevenly", UNEVEN),
        };
        let sentence = format!(
            "The {} are spread {how}. Among {} of them, the variance of their counts is {} times \
             what is due.",
            self.values.name(),
            grouped(self.total),
            significant(ratio, 4),
        );
        let picture = pictures::chi_square(&self.counts, "values");
        (Finding::new(Kind::Degree, sentence, meaning), picture)
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use crate::test::fed;

    fn sentence(values: Values, bytes: &[u8]) -> Option<String> {
        let look = fed(WordValues::new(values), bytes).look().unwrap();
        (look.ln_p < Look::LN_NOTABLE).then(|| look.finding.unwrap().sentence())
    }

    #[test]
    fn counts_are_those_of_a_plain_table_even_where_a_byte_overflows() {
        let mut bytes = TestSource::Chacha20.bytes(70_003, 1);
        bytes[40_000..41_000].fill(0);
        let (mut all, mut small) = (vec![0; 1 << 16], vec![0; 1 << SMALL_BITS]);
        for &word in bytes.as_chunks().0 {
            all[usize::from(u16::from_le_bytes(word))] += 1;
        }
        for &word in bytes[..70_003 / 64 * 64].as_chunks().0 {
            if let Some(count) = small.get_mut(u32::from_le_bytes(word) as usize) {
                *count += 1;
            }
        }
        assert!(fed(WordValues::new(Values::All16), &bytes).counts == all);
        assert!(fed(WordValues::new(Values::Small32), &bytes).counts == small);
    }

    #[test]
    fn an_eighth_of_a_period_is_too_even_and_sound_values_are_not() {
        let permuted = |bits: u32, counter: u32| {
            let round = |z: u32, _| (z ^ z >> 10).wrapping_mul(0x2c1b_3c6d) & ((1 << bits) - 1);
            (0..4).fold(counter, round)
        };
        let narrow = (0..1 << 18).flat_map(|n| ((permuted(21, n) >> 5) as u16).to_be_bytes());
        let found = sentence(Values::All16, &Vec::from_iter(narrow)).unwrap();
        assert!(
            found.contains("more evenly") && found.contains(" 0.8"),
            "{found}"
        );
        let wide = (0..1 << 19).flat_map(|n| (permuted(22, n) >> 2).to_le_bytes());
        let found = sentence(Values::Small32, &Vec::from_iter(wide)).unwrap();
        assert!(found.contains("more evenly"), "{found}");

        let mut sound = TestSource::Chacha20.bytes(1 << 19, 1);
        assert_eq!(sentence(Values::All16, &sound), None);
        for start in (0..sound.len()).step_by(10_000) {
            sound[start..start + 2].copy_from_slice(&[0xad, 0xde]);
        }
        assert!(sentence(Values::All16, &sound).unwrap().contains("0xdead"));
    }
}
