//! Confirms a rule by how near its predictions come on fresh data.

use randlab_schema::stats::deep::{Marks, Picture};

use crate::deep::tails;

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

/// Values of `bits` bits, each with its prediction.
pub fn picture(subject: &str, pairs: impl Iterator<Item = [u32; 2]>, bits: u32) -> Picture {
    let fraction = |value: u32| f64::from(value << (32 - bits)) / (1u64 << 32) as f64;
    Picture {
        caption: format!(
            "{subject}, against what the rule predicts from earlier words. The rule was learnt on \
             other data. A sound source would fill the square evenly."
        ),
        x_label: "Predicted, as a share of the range".to_owned(),
        y_label: "Seen".to_owned(),
        marks: Marks::Dots,
        points: pairs
            .map(|[seen, predicted]| [predicted, seen].map(fraction))
            .collect(),
        band: None,
    }
}
