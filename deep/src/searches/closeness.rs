//! Confirms a rule by how near its predictions come on fresh data, and words it.

use std::ops::Range;

use randlab_schema::diagnostics::{Marks, Picture};

use super::meeting::Operation;
use crate::finding::Finding;
use crate::tails;
use crate::word::View;

/// ln p for `errors` that in sound data are independent, and uniform over 2^`bits` values around 0.
///
/// This is Fisher's method: twice the sum of -ln p over n errors is at most a chi-square variable
/// with 2n degrees of freedom.
pub fn ln_p(errors: impl IntoIterator<Item = i32>, bits: u32) -> f64 {
    let range = (1u64 << bits) as f64;
    let (mut sum, mut count) = (0.0, 0.0);
    for error in errors {
        let as_near = 2.0 * f64::from(error.unsigned_abs()) + 1.0;
        sum += (range / as_near).max(1.0).ln();
        count += 1.0;
    }
    if count == 0.0 {
        0.0
    } else {
        tails::sum_of_squares(2.0 * sum, 2.0 * count)
    }
}

/// Whether each quarter of the range of `bits` bits holds a twelfth of the values or more.
///
/// Values that hardly vary obey every rule, and are left to the tests of bias.
pub fn is_spread(values: impl IntoIterator<Item = u32>, bits: u32) -> bool {
    let mut quarters = [0; 4];
    for value in values {
        quarters[(value >> (bits - 2)) as usize % 4] += 1;
    }
    let total: usize = quarters.iter().sum();
    quarters.iter().all(|count| 12 * count >= total)
}

/// The finding and its picture, from values of `bits` bits, each with its prediction.
///
/// There is none if predictions meant for other values come nearly as close, since it is then the
/// values' unevenness that shows, and no rule.
pub fn describe(
    finding: Finding,
    subject: &str,
    pairs: &[[u32; 2]],
    bits: u32,
) -> (Option<Finding>, Option<Picture>) {
    let displaced = |places: usize| {
        let pairs = pairs.iter().zip(pairs.iter().cycle().skip(places));
        ln_p(
            pairs.map(|([seen, _], [_, predicted])| centred(seen.wrapping_sub(*predicted), bits)),
            bits,
        )
    };
    if displaced(pairs.len() / 3) <= displaced(0) / 8.0 {
        return (None, None);
    }
    let fraction = |value: u32| f64::from(value << (32 - bits)) / (1u64 << 32) as f64;
    let picture = Picture {
        caption: format!(
            "{subject}, against what the rule predicts from earlier words. The rule was learnt on \
             other data. A sound source would fill the square evenly."
        ),
        x_label: "Predicted, as a share of the range".to_owned(),
        y_label: "Seen".to_owned(),
        marks: Marks::Dots,
        points: pairs
            .iter()
            .map(|&[seen, predicted]| [predicted, seen].map(fraction))
            .collect(),
        ..Picture::default()
    };
    (Some(finding), Some(picture))
}

/// The number nearest zero that equals `value` modulo 2^`bits`.
#[inline(always)]
pub fn centred(value: u32, bits: u32) -> i32 {
    (value << (32 - bits)) as i32 >> (32 - bits)
}

/// `13 x[n] - x[n-55]`, from each term's operation, weight and lag.
pub fn formula(terms: impl IntoIterator<Item = (Operation, u64, usize)>) -> String {
    let written = (0..).zip(terms).map(|(index, (operation, weight, lag))| {
        let sign = match (index, operation) {
            (0, Operation::Minus) => "-",
            (0, _) => "",
            (_, Operation::Plus) => " + ",
            (_, Operation::Minus) => " - ",
            (_, Operation::Xor) => " xor ",
        };
        let word = match lag {
            0 => "x[n]".to_owned(),
            lag => format!("x[n-{lag}]"),
        };
        match weight {
            1 => format!("{sign}{word}"),
            _ => format!("{sign}{weight} {word}"),
        }
    });
    written.collect()
}

/// `The bytes`, `Bits 0 to 15 of the little-endian 32-bit words`.
pub fn part(view: View, bits: &Range<u32>) -> String {
    if bits.len() == view.size.bits() as usize {
        format!("The {view}s")
    } else {
        format!("Bits {} to {} of the {view}s", bits.start, bits.end - 1)
    }
}
