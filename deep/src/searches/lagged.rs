//! Finds words that are the sum, difference or exclusive or of two or three earlier ones.
//!
//! If words obey such a rule then so does each of their bytes, apart from a carry. So the search is
//! on bytes, and needs neither the size of a word nor its byte order. Eight bits that straddle
//! two bytes are tried too, which finds sums of shifted and rotated words.

use randlab_fft::num_complex::Complex64;
use randlab_schema::ByteOrder;
use rayon::prelude::*;

use super::meeting::{self, Combine, Lags, Operation, TRAINING_ROWS, Terms};
use super::{FULL_REACH, closeness, phases};
use crate::block::read_words;
use crate::finding::{Finding, Kind};
use crate::test::{Look, Note, Sample, Search, last};
use crate::word::{WordSize, Words};

pub const NOTE: Note = Note {
    name: "lagged_relations",
    measures: "Whether a word is the sum, difference or XOR of two or three earlier ones. The \
               rule is confirmed on fresh words.",
    failure_suggests: "A lagged Fibonacci or subtract-with-borrow generator.",
    needs: "A little more than the longest lag. It searches samples, 40,000 bytes back by 1 \
               MiB and 1,000,000 from 32 GiB.",
};

/// The sample is read in rows of 8 bytes. A rule is confirmed on one byte of each of the last rows.
const FRESH_ROWS: usize = 256;
const FEWEST_FRESH_ROWS: usize = 16;

/// The bytes of a row where a rule is looked for: one of them is a top byte in either byte order.
const COLUMNS: [usize; 2] = [7, 0];

/// How many lags are tried. The cost grows with the first two, and with the square of the third.
#[derive(Clone, Copy)]
struct Reach {
    bytes: usize,
    bits: usize,
    /// In words of each size, for a sum of three.
    words: usize,
}

impl Reach {
    fn at(level: u32) -> Option<Self> {
        let (bytes, bits, words) = match level {
            10 | 12 => (4_096, 0, 0),
            14 => (16_384, 0, 0),
            15 => (0, 4_096, 0),
            16 | 20 => (40_000, 0, 0),
            18 => (0, 0, 128),
            22 => (100_000, 0, 0),
            24 => (0, 40_000, 320),
            28 => (200_000, 0, 0),
            33 => (360_000, 0, 0),
            FULL_REACH.. => (1_000_000, 200_000, 1_280),
            25.. => (40_000, 4_096, 0),
            _ => return None,
        };
        Some(Self { bytes, bits, words })
    }
}

/// One way to read the sample as numbers of 8 bits.
#[derive(Clone, Copy)]
struct Reading {
    combine: Combine,
    reversed: bool,
    /// If given, a number starts at every bit, and this is how two bytes join. Else at every byte.
    straddle: Option<ByteOrder>,
}

impl Reading {
    fn per_byte(self) -> usize {
        if self.straddle.is_some() { 8 } else { 1 }
    }

    /// The numbers, each as a second difference over rows, which removes a constant or a counter
    /// that was added to the words. For exclusive or, a first difference.
    fn numbers(self, sample: &[u8]) -> Vec<u8> {
        let order = |&byte: &u8| {
            if self.reversed {
                byte.reverse_bits()
            } else {
                byte
            }
        };
        let mut numbers: Vec<u8> = sample.iter().map(order).collect();
        if let Some(order) = self.straddle {
            let pairs = numbers.iter().zip(numbers.iter().skip(1).chain(&[0]));
            let straddling = pairs.flat_map(|(&first, &second)| {
                std::array::from_fn::<_, 8, _>(|shift| match order {
                    ByteOrder::Little => (u16::from_le_bytes([first, second]) >> shift) as u8,
                    ByteOrder::Big => (u16::from_be_bytes([first, second]) << shift >> 8) as u8,
                })
            });
            numbers = straddling.collect();
        }
        let row = 8 * self.per_byte();
        let difference = |numbers: Vec<u8>, minus: fn(u8, u8) -> u8| -> Vec<u8> {
            numbers
                .iter()
                .skip(row)
                .zip(&numbers)
                .map(|(&later, &earlier)| minus(later, earlier))
                .collect()
        };
        match self.combine {
            Combine::Xor => difference(numbers, |a, b| a ^ b),
            Combine::Add => difference(difference(numbers, u8::wrapping_sub), u8::wrapping_sub),
        }
    }
}

/// A rule, with lags counted in the reading's numbers, the last `fresh_rows` of which it never saw.
struct Rule {
    reading: Reading,
    numbers: Vec<u8>,
    fresh_rows: usize,
    column: usize,
    terms: Terms,
}

impl Rule {
    fn learn(sample: &[u8], fresh_rows: usize, reading: Reading, lags: Lags) -> Option<Self> {
        let per_byte = reading.per_byte();
        let wanted = lags.count * lags.step / per_byte + 8 * (2 + TRAINING_ROWS + fresh_rows);
        let numbers = reading.numbers(last(sample, wanted));
        let training = &numbers[..numbers.len() - 8 * per_byte * fresh_rows];
        let (column, terms) = COLUMNS.into_iter().find_map(|column| {
            Some((
                column,
                meeting::find(training, per_byte, column, reading.combine, lags)?,
            ))
        })?;
        Some(Self {
            reading,
            numbers,
            fresh_rows,
            column,
            terms,
        })
    }

    /// Each fresh number in a column, and its prediction from bytes that all come before it.
    fn predictions(&self, column: usize) -> impl Iterator<Item = [u8; 2]> {
        let per_byte = self.reading.per_byte();
        (1..=self.fresh_rows).map(move |row| {
            let at = self.numbers.len() - per_byte * (8 * row - column);
            let predicted = self
                .terms
                .iter()
                .fold(0u8, |sum, &(operation, lag)| match operation {
                    Operation::Plus => sum.wrapping_add(self.numbers[at - lag]),
                    Operation::Minus => sum.wrapping_sub(self.numbers[at - lag]),
                    Operation::Xor => sum ^ self.numbers[at - lag],
                });
            [self.numbers[at], predicted]
        })
    }

    fn ln_p(&self, column: usize) -> f64 {
        let errors = self
            .predictions(column)
            .map(|[seen, predicted]| seen.wrapping_sub(predicted) as i8);
        closeness::ln_p(errors.map(i32::from), 8)
    }

    fn look(&self, sizes: &[WordSize]) -> Look {
        Look::new(self.ln_p(self.column), || {
            let in_bits = |lag: usize| (8 * lag / self.reading.per_byte()) as u64;
            let divides = |size: &&WordSize| {
                self.terms
                    .iter()
                    .all(|term| in_bits(term.1).is_multiple_of(size.bits().into()))
            };
            let size = sizes.iter().filter(divides).max().copied();
            let unit = u64::from(size.map_or(1, WordSize::bits));
            let terms = (self.terms.iter())
                .map(|&(operation, lag)| (operation, 1, (in_bits(lag) / unit) as usize));
            let mut terms: Vec<_> = terms.collect();
            terms.sort_by_key(|&(.., lag)| lag);
            let whole = (0..8).all(|column| self.ln_p(column) <= Look::LN_NOTABLE);
            let pairs = self
                .predictions(self.column)
                .map(|pair| pair.map(u32::from));
            let follower = match (size, whole) {
                (Some(size), true) => format!("Each {size} follows"),
                (Some(WordSize::Bits8), false) => "Some bytes follow".to_owned(),
                (Some(size), false) => format!("Part of each {size} follows"),
                (None, _) => "With n counting bits, some groups of 8 bits follow".to_owned(),
            };
            let finding = finding(&follower, terms);
            let subject = "The change in one byte of every eight";
            closeness::describe(finding, subject, &pairs.collect::<Vec<_>>(), 8)
        })
    }
}

fn finding(follower: &str, terms: Vec<(Operation, u64, usize)>) -> Finding {
    let rule = closeness::formula(terms);
    Finding::new(
        Kind::Rule,
        format!("{follower} the rule x[n] = {rule}, apart from any carry and offset."),
        "Lagged Fibonacci and subtract-with-borrow generators do this. The output is predictable \
         and unfit for keys, and such rules have skewed simulations of random walks and of spin \
         systems.",
    )
}

/// The searches within `reach`, that for the simplest rule first.
fn searches(reach: Reach, sizes: &[WordSize]) -> Vec<(Reading, Lags)> {
    let sums = |straddle| {
        [false, true].map(|reversed| Reading {
            combine: Combine::Add,
            reversed,
            straddle,
        })
    };
    let xor = Reading {
        combine: Combine::Xor,
        reversed: false,
        straddle: None,
    };
    let two = |count| Lags {
        count,
        step: 1,
        three_terms: false,
    };

    let mut searches = vec![(xor, two(reach.bytes))];
    searches.extend(sums(None).map(|reading| (reading, two(reach.bytes))));
    for order in [ByteOrder::Little, ByteOrder::Big] {
        searches.extend(sums(Some(order)).map(|reading| (reading, two(reach.bits))));
    }
    for size in sizes {
        let lags = Lags {
            count: reach.words,
            step: size.bytes(),
            three_terms: true,
        };
        searches.extend(sums(None).map(|reading| (reading, lags)));
    }
    searches.retain(|(_, lags)| lags.count > 0);
    searches
}

/// The same search where a word's top byte is partly filler.
fn among_small_values(sample: &[u8], level: u32, words: &Words) -> Option<Look> {
    // The longest lag, and the words to learn on. The cost is their product. A rule shows in a
    // hundred dice. It cannot in single bits, which the carry hides.
    let (lags, most) = match level {
        10 | 12 | 14 => (64, 512),
        20 => (1_280, 2_048),
        28 | FULL_REACH.. => (4_500, 8_192),
        16 | 25.. => (256, 1_024),
        _ => return None,
    };
    let (view, mut values) = (words.views().next()?, Vec::new());
    read_words(sample, view, &mut values);
    let directions = phases::directions(&values, view.size.bits());
    let training = &directions[..most.min(1 << (2 * values.len() / 3).checked_ilog2()?)];
    let lags = lags.min(5 * training.len() / 8);
    let terms = phases::learn(training, lags)?;
    let learnt = phases::resultant(training, lags, terms);
    let fresh = phases::resultant(&directions, training.len(), terms);
    let reach = fresh.norm() * (fresh.arg() - learnt.arg()).cos();
    let count = values.len() - training.len();
    Some(Look::of(phases::ln_p(reach, count), || {
        let mut terms = terms.map(|(operation, lag)| (operation, 1, lag));
        terms.sort_by_key(|&(.., lag)| lag);
        let mut finding = finding(
            "As a share of its range, each value roughly follows",
            terms.into(),
        );
        // Uneven values give every such angle a mean direction.
        let unevenness = directions.iter().sum::<Complex64>().norm() / values.len() as f64;
        finding.kind = (finding.kind).if_it(reach / count as f64 > 4.0 * unevenness.powi(3));
        finding
    }))
}

pub struct LaggedRelations;

impl Search for LaggedRelations {
    fn sample_bytes(&self, level: u32) -> usize {
        Reach::at(level).map_or(0, |reach| {
            let lags = reach.bytes.max(reach.bits / 8).max(8 * reach.words);
            // A sample gives an eighth of its rows to confirm a rule.
            (lags + 8 * (2 + TRAINING_ROWS + FRESH_ROWS)).max(8 * 8 * FRESH_ROWS)
        })
    }

    /// Only one rule is confirmed, and it is chosen without the fresh rows, so its p-value stands.
    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look> {
        let sample = sample.bytes;
        if words.value_bits.is_some_and(|bits| bits < 8) {
            return among_small_values(sample, level, words);
        }
        let rows = sample.len() / 8;
        let fresh_rows = (rows / 8).clamp(FEWEST_FRESH_ROWS, FRESH_ROWS);
        if rows < 2 + TRAINING_ROWS + fresh_rows {
            return None;
        }
        let searches = searches(Reach::at(level)?, &words.sizes).into_par_iter();
        let rule = searches.find_map_first(|(reading, lags)| {
            Rule::learn(&sample[..8 * rows], fresh_rows, reading, lags)
        });
        Some(rule.map_or_else(Look::default, |rule| rule.look(&words.sizes)))
    }
}
