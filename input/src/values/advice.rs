//! The flags that the first values of an input suggest.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::number::{Number, bit_length};

pub const FLOAT_ADVICE: &str = "floats are not tested as they are; give `--format floats`";

/// With this many values, a common factor or a top bit that is never set is no accident.
pub const ENOUGH_VALUES: usize = 64;

/// With this many values for each in a range, a uniform source misses an end once in 1,500 times.
const VALUES_PER_FACE: usize = 8;

/// The flags that would read `numbers`, and why: "the first values run from …, which suggests …".
pub fn suggest_flags(numbers: &[Number], are_deltas: bool) -> Option<String> {
    let integers: Option<Vec<i128>> = numbers.iter().map(|number| number.integer()).collect();
    let in_steps = |step: Option<f64>, offset: f64| {
        let offset = Number::real(offset)?;
        let each = numbers
            .iter()
            .map(|&number| (number - offset).steps(step.unwrap_or(1.0)));
        Some((each.collect::<Option<Vec<_>>>()?, step, offset))
    };
    let reals = || numbers.iter().map(|number| number.to_f64());
    let (values, step, offset) = match &integers {
        Some(integers) => in_steps(common_factor(integers).map(|factor| factor as f64), 0.0)?,
        None => (real_step(reals().map(f64::abs), true).and_then(|step| in_steps(Some(step), 0.0)))
            .or_else(|| {
                let step = real_step(reals(), false)?;
                in_steps(Some(step), real_offset(reals(), step)?)
            })?,
    };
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
        Some(step) if offset.to_f64() != 0.0 => format!(
            "the first values are {step} apart, which suggests `--offset {offset} --step {step} {flags}`"
        ),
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
/// With `includes_zero`, the values are taken to be multiples of it.
fn real_step(values: impl Iterator<Item = f64>, includes_zero: bool) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let (&least, &most) = (values.first()?, values.last()?);
    let reach = if includes_zero { most } else { most - least };
    // Differences of decimals that are equal may differ in their last bits.
    values.dedup_by(|a, b| *a - *b < reach * 1e-9);
    let gaps = values.windows(2).map(|pair| pair[1] - pair[0]);
    let gap = gaps
        .reduce(f64::min)
        .filter(|_| includes_zero || values.len() > 4)?;
    let distances = values[1..].iter().map(|value| value - least).chain([reach]);
    let step = distances.fold(gap, |step, distance| distance / (distance / step).round());
    // The fewest digits that move the furthest value by under a hundredth of a step.
    shortest(step, |rounded| {
        (reach / rounded - reach / step).abs() < 0.01
    })
}

/// What must be taken from `values` to leave multiples of `step`: less than a step in all.
fn real_offset(values: impl Iterator<Item = f64>, step: f64) -> Option<f64> {
    let turns = values.map(|value| (value / step * TAU).sin_cos());
    let (sine, cosine) = turns.fold((0.0, 0.0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
    let offset = (f64::atan2(sine, cosine) / TAU).rem_euclid(1.0) * step;
    shortest(offset, |rounded| (rounded - offset).abs() < step / 100.0)
}

fn shortest(value: f64, will_do: impl Fn(f64) -> bool) -> Option<f64> {
    let mut rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    rounded.find(|&rounded| will_do(rounded))
}
