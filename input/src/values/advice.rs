//! The flags that the first values of an input suggest.

use std::collections::BTreeMap;

use super::number::{Number, bit_length};

pub const FLOAT_ADVICE: &str = "floats are not tested as they are; give `--format floats`";

/// With this many values, a common factor or a top bit that is never set is no accident.
pub const ENOUGH_VALUES: usize = 64;

/// With this many values for each in a range, a uniform source misses an end once in 1,500 times.
const VALUES_PER_FACE: usize = 8;

/// The flags that would read `numbers`, and why: "the first values run from …, which suggests …".
pub fn suggest_flags(numbers: &[Number], are_deltas: bool) -> Option<String> {
    let integers: Option<Vec<i128>> = numbers.iter().map(|number| number.integer()).collect();
    let step = match &integers {
        Some(integers) => common_factor(integers).map(|factor| factor as f64),
        None => Some(real_step(numbers)?),
    };
    let in_steps = |number: &Number| number.steps(step.unwrap_or(1.0));
    let values: Vec<i128> = numbers.iter().map(in_steps).collect::<Option<_>>()?;
    let (&least, &most) = (values.iter().min()?, values.iter().max()?);
    let (width, signed) = match least {
        0.. => (bit_length(most).max(1), ""),
        _ => (bit_length(most.max(!least)) + 1, " --signed"),
    };
    // Times between events have a long tail, which the first values do not reach.
    let width = width + u32::from(are_deltas);
    let flags = match uniform_range(&values) {
        Some((low, high)) => format!("--range {low}..{high}"),
        None if width <= 64 => format!("--bit-width {width}{signed}"),
        None => return None,
    };
    let is_rising = values.len() >= ENOUGH_VALUES && values.is_sorted() && least < most;
    Some(match step {
        _ if is_rising => {
            "the first values only rise; if they are time stamps, give `--deltas`".into()
        }
        Some(step) => format!(
            "the first values are multiples of {step}, which suggests `--step {step} {flags}`"
        ),
        None => format!("the first values run from {least} to {most}, which suggests `{flags}`"),
    })
}

/// A factor above 1 that all the values share, if there are enough different ones to tell.
pub fn common_factor(values: &[i128]) -> Option<i128> {
    fn gcd(a: i128, b: i128) -> i128 {
        if b == 0 { a.abs() } else { gcd(b, a % b) }
    }
    let factor = values.iter().copied().fold(0, gcd);
    (factor > 1 && values.len() >= ENOUGH_VALUES && tally(values).len() > 2).then_some(factor)
}

/// The ends of the range that `values` fill about evenly, unless it is all that some width holds.
pub fn uniform_range(values: &[i128]) -> Option<(i128, i128)> {
    let counts = tally(values);
    let (&low, &high) = (counts.keys().next()?, counts.keys().next_back()?);
    let (size, mean) = (counts.len(), values.len() / counts.len());
    let is_whole_width = size.is_power_of_two() && (low == 0 || low == !high);
    let is_filled = size > 1 && high - low + 1 == size as i128 && mean >= VALUES_PER_FACE;
    // Noise round a mean has thin ends, and a fair die has not.
    let has_full_ends = 3 * (counts[&low] + counts[&high]) >= 2 * mean;
    (is_filled && has_full_ends && !is_whole_width && values.len() >= ENOUGH_VALUES)
        .then_some((low, high))
}

fn tally(values: &[i128]) -> BTreeMap<i128, usize> {
    let mut counts = BTreeMap::new();
    for &value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts
}

/// Starts from the least gap between two values, and refines it over ever longer distances.
fn real_step(numbers: &[Number]) -> Option<f64> {
    let mut sizes = Vec::from_iter(numbers.iter().map(|number| number.to_f64().abs()));
    sizes.sort_by(f64::total_cmp);
    let (&least, &most) = (sizes.first()?, sizes.last()?);
    // Differences of decimals that are equal may differ in their last bits.
    sizes.dedup_by(|a, b| *a - *b < most * 1e-9);
    let gap = sizes
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .reduce(f64::min)?;
    let distances = sizes[1..].iter().map(|size| size - least).chain([most]);
    let step = distances.fold(gap, |step, distance| distance / (distance / step).round());
    // The fewest digits that move the largest value by under a hundredth of a step.
    let mut rounded = (0..17).filter_map(|digits| format!("{step:.digits$e}").parse::<f64>().ok());
    rounded.find(|rounded| (most / rounded - most / step).abs() < 0.01)
}
