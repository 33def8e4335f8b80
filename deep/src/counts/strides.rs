//! Repeated differences of words that lie a power of two apart.
//!
//! Taken at every 2^j-th step, a polynomial map modulo 2^k is a polynomial in the step, of a degree
//! near k / j. So its differences of that order vanish, apart from the bits that were cut off. Other
//! maps in which no bit depends on a higher one show at a stride near the period of their lowest bit.
//!
//! A number is any eight bytes, so that its top can be the top of a word of any size, or of the low
//! part of one, at any offset. The bytes below that word only act as more bits cut off.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, grouped};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::block::Block;
use crate::finding::{Finding, Kind};
use crate::searches::closeness;
use crate::tails;
use crate::test::{Look, Note, Test, plainest};
use crate::word::{View, WordSize};

pub const NOTE: Note = Note {
    name: "strided_differences",
    measures: "Whether the repeated differences of words that lie a power of two apart stay near \
               zero, and whether a bit repeats or flips at such a distance.",
    failure_suggests: "Arithmetic modulo a power of two: a linear, quadratic or inversive \
                       congruential generator, or any map in which no bit depends on a higher one.",
    needs: "520 bytes. It keeps 16 KiB of each doubling, and its strides reach half the stream.",
};

/// The bytes that are kept at one offset.
const ROW: usize = 512;
/// Rows lie at this many multiples of each stride, from 0.
const ROWS: u64 = 64;
const LEAST_STRIDE: u64 = 8;
/// One order more than is needed costs only one bit, so not all are tried. A doubling has room for
/// one less than a power of two.
const ORDERS: [usize; 16] = [1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 19, 23, 31, 39, 47, 55];
/// The differences that are weighed, if the first few lie in the quarter of the range around 0.
const COLUMNS: usize = 48;
const FIRST_FEW: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Strides {
    /// Each with its offset, in rising order.
    rows: Vec<(u64, ByteBuf)>,
    next: u64,
}

#[derive(Clone, Copy)]
enum Rule {
    /// Of the numbers that start at byte `phase` of every eight.
    Polynomial {
        order: usize,
        view: View,
        phase: usize,
    },
    /// These bits of a little-endian 64-bit word always, or never, equal those a stride before.
    Bits(u64),
}

impl Test for Strides {
    type Summary = ();

    fn sum_up(&self, _: &Block) {}

    fn merge(&mut self, blocks: &[Block], _: Vec<()>) {
        for block in blocks {
            while self.next + ROW as u64 <= block.end() {
                let row = &block.window[(self.next - block.offset_of(0)) as usize..][..ROW];
                self.rows.push((self.next, ByteBuf::from(row)));
                self.next += LEAST_STRIDE.max((self.next + 1).next_power_of_two() / ROWS);
            }
        }
    }

    fn read_bytes(&self) -> Option<u64> {
        let gaps = self.rows.array_windows().map(|[a, b]| b.0 - a.0);
        let last = self.rows.last().map(|_| ROW as u64);
        Some(gaps.chain(last).map(|gap| gap.min(ROW as u64)).sum())
    }

    fn look(&self) -> Option<Look> {
        let farthest = self.rows.last()?.0.checked_ilog2()?;
        let mut tried = Vec::new();
        for stride in (LEAST_STRIDE.ilog2()..=farthest).map(|power| 1 << power) {
            let rows = self.rows_at(stride);
            let mut weigh = |ln_p: f64, rule: Rule| tried.push((ln_p, (stride, rule)));
            for order in ORDERS.into_iter().filter(|&order| order < rows.len()) {
                let weights = weights(order);
                for view in View::all(WordSize::Bits64) {
                    for phase in 0..8 {
                        let errors = || differences(&rows, &weights, view, phase);
                        let is_small = |error: i32| error.unsigned_abs() < 1 << 29;
                        let ln_p = match errors().take(FIRST_FEW).all(is_small) {
                            true => closeness::ln_p(errors(), 32),
                            false => 0.0,
                        };
                        weigh(ln_p, Rule::Polynomial { order, view, phase });
                    }
                }
            }
            let tied = tied_bits(rows[0], rows[1]);
            // Any of 64 bits, either way.
            let ln_tied = tails::least_of(-LN_2 * (ROW / 8) as f64, 128.0);
            weigh(if tied == 0 { 0.0 } else { ln_tied }, Rule::Bits(tied));
        }
        // The low part of a word shows a rule too, but the whole word is the plainer to name.
        let is_whole = |rule: Rule| matches!(rule, Rule::Polynomial { phase: 0, .. });
        tried.sort_by_key(|&(_, (_, rule))| !is_whole(rule));
        let (ln_p, (stride, rule)) = plainest(tried, 0.5)?;
        Some(Look::new(ln_p, || {
            describe(&self.rows_at(stride), stride, rule)
        }))
    }
}

impl Strides {
    /// The rows at multiples of `stride`, the latest first.
    fn rows_at(&self, stride: u64) -> Vec<&[u8]> {
        let rows = self.rows.iter().rev();
        let rows = rows.filter(|(offset, _)| offset % stride == 0 && offset / stride < ROWS);
        rows.map(|(_, row)| &row[..]).collect()
    }
}

/// The binomial coefficients, with alternating signs.
fn weights(order: usize) -> Vec<i64> {
    let next = |&(index, weight): &(i64, i64)| {
        let left = order as i64 - index;
        (left > 0).then(|| (index + 1, -weight * left / (index + 1)))
    };
    let weights = std::iter::successors(Some((0, 1)), next);
    weights.map(|(_, weight)| weight).collect()
}

fn number(row: &[u8], view: View, phase: usize, column: usize) -> u64 {
    view.value(u64::from_le_bytes(row[phase..].as_chunks().0[column]))
}

/// The top 32 bits of the differences that end in the latest row. Each has a number of its own with
/// a weight of 1, so for a sound source they are uniform and independent even where rows overlap.
fn differences(
    rows: &[&[u8]],
    weights: &[i64],
    view: View,
    phase: usize,
) -> impl Iterator<Item = i32> {
    (0..COLUMNS).map(move |column| {
        let terms = rows.iter().zip(weights);
        let terms = terms
            .map(|(row, &weight)| weight.wrapping_mul(number(row, view, phase, column) as i64));
        (terms.fold(0, i64::wrapping_add) >> 32) as i32
    })
}

fn words(row: &[u8]) -> impl Iterator<Item = u64> {
    (row.as_chunks().0.iter()).map(|&word| u64::from_le_bytes(word))
}

/// The bits that are the same in all `words`.
fn constant_bits(words: impl Iterator<Item = u64>) -> u64 {
    let (all, any) = words.fold((u64::MAX, 0), |(all, any), word| (all & word, any | word));
    all | !any
}

fn tied_bits(later: &[u8], earlier: &[u8]) -> u64 {
    constant_bits(words(later).zip(words(earlier)).map(|(a, b)| a ^ b))
}

fn describe(rows: &[&[u8]], stride: u64, rule: Rule) -> (Option<Finding>, Option<Picture>) {
    let distance = counted(stride, "byte");
    let meaning = "Generators that work modulo a power of two do this, because none of their bits \
                   depends on a higher one. The output is predictable and unfit for keys, and \
                   simulations that take every so-manyth value, or split the stream, are skewed.";
    match rule {
        Rule::Polynomial { order, view, phase } => {
            let start = match phase {
                0 => String::new(),
                _ => format!(" that start at byte {phase} of every 8"),
            };
            let sentence = format!(
                "Words that lie {distance} apart follow a polynomial. Read as {view}s{start}, \
                 their differences of order {order} stay near 0."
            );
            let weights = weights(order);
            let errors = differences(rows, &weights, view, phase).enumerate();
            let pairs = errors.map(|(column, error)| {
                let seen = (number(rows[0], view, phase, column) >> 32) as u32;
                [seen, seen.wrapping_sub_signed(error)]
            });
            let finding = Finding::new(Kind::Rule, sentence, meaning);
            closeness::describe(finding, "Each word", &Vec::from_iter(pairs), 32)
        }
        Rule::Bits(tied) => {
            // A bit that does not vary is left to the tests of bias.
            let bit = (tied & !constant_bits(words(rows[0]))).trailing_zeros();
            if bit == u64::BITS {
                return (None, None);
            }
            let [later, earlier] = [0, 1].map(|row| {
                let bits = words(rows[row]).map(|word| (word >> bit & 1) as f64);
                Vec::from_iter((0..).zip(bits).map(|(at, bit)| [f64::from(at), bit]))
            });
            let tie = match later == earlier {
                true => "the same as",
                false => "the opposite of",
            };
            let sentence = format!(
                "Bit {bit} of each little-endian 64-bit word is {tie} the bit {distance} before \
                 it, in all {} words that were compared.",
                grouped(later.len() as u64)
            );
            let picture = Picture {
                caption: format!(
                    "The dots are the bit in successive words, and the dashed line is the bit \
                     {distance} earlier. In a sound source half of the dots lie on the line."
                ),
                x_label: "Word".to_owned(),
                y_label: format!("Bit {bit}"),
                points: later,
                reference: earlier,
                ..Picture::default()
            };
            (
                Some(Finding::new(Kind::Rule, sentence, meaning)),
                Some(picture),
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;
    use randlab_sources::zoo::{self, Layout};
    use strum::VariantArray;

    use super::*;
    use crate::test::fed;

    fn look(bytes: &[u8]) -> Look {
        fed(Strides::default(), bytes).look().unwrap()
    }

    #[test]
    fn weighted_sums_equal_differences_taken_one_at_a_time() {
        let strides = fed(Strides::default(), &TestSource::Chacha20.bytes(1 << 16, 1));
        let rows = strides.rows_at(1 << 10);
        let view = View::all(WordSize::Bits64).last().unwrap();
        let mut left = Vec::from_iter(rows.iter().map(|row| number(row, view, 5, 7)));
        assert_eq!(left.len(), 64);
        for order in 1..=55 {
            left = Vec::from_iter(left.array_windows().map(|[a, b]| a.wrapping_sub(*b)));
            let sum = differences(&rows, &weights(order), view, 5).nth(7);
            assert_eq!(sum, Some((left[0] >> 32) as i32));
        }
        // All of 32 KiB, and 32 rows of the next doubling.
        assert_eq!(strides.read_bytes(), Some(48 << 10));
        assert!(strides.look().unwrap().ln_p > -3.0);
    }

    #[test]
    fn polynomial_maps_are_found_in_any_layout_and_at_any_offset() {
        for (name, length) in [
            ("quadratic128_high64", 1 << 12),
            ("map_quadratic64_high8", 1 << 16),
            ("map_quadratic128_high16", 1 << 17),
            ("map_inversive64_high32", 1 << 12),
        ] {
            for (offset, &layout) in Layout::VARIANTS.iter().enumerate() {
                let mut stream = zoo::find(name).unwrap().stream(2).written(layout);
                let look = look(&stream.next_bytes(length + offset)[offset..]);
                assert!(look.ln_p < -25.0, "{name} {layout}");
                assert!(look.finding.unwrap().sentence().contains("polynomial"));
            }
        }
    }

    #[test]
    fn a_bit_that_flips_after_half_its_period_is_named() {
        let mut bytes = TestSource::Chacha20.bytes(1 << 17, 1);
        for at in (2..1 << 16).step_by(8) {
            bytes[at + (1 << 16)] = bytes[at + (1 << 16)] & !2 | !bytes[at] & 2;
        }
        let sentence = look(&bytes).finding.unwrap().sentence();
        assert!(sentence.starts_with("Bit 17 of"), "{sentence}");
        assert!(sentence.contains("opposite of the bit 65,536 bytes"));
    }
}
