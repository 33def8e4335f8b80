//! The values of a law as words.

use randlab_schema::{Law, ValueKind};

use crate::coding::{below, filler};
use crate::curve::Curve;
use crate::rounding::{Digits, are_singles};
use crate::table::ALL_WORDS;

/// How many top bits of F(x) are kept; filler takes the place of the rest. A sound sampler may start
/// from 32 random bits for a double and 24 for anything shorter, and each cell needs many of those.
const DOUBLE_BITS: u32 = 28;
const ROUNDED_BITS: u32 = 18;

/// The last bits of a float are the noise of its arithmetic, so floats that differ in no others
/// share a cell.
const DOUBLE_NOISE: u32 = 8;
const SINGLE_NOISE: u32 = 2;

/// With this many digits, text is as good as a double.
const EXACT_DIGITS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    Double,
    Single,
    Decimal(Digits),
    Whole,
}

pub struct Sampled {
    curve: Curve,
    first: i64,
    rounding: Rounding,
    /// -log2 of the chance of the commonest value.
    resolution: f64,
}

impl Sampled {
    /// `head` holds the first values, which show how all were rounded. Nothing else is taken from
    /// them. `first` is the value of the first of `weights`.
    pub fn new(law: &Law, first: i64, head: &[f64]) -> Self {
        let digits = Digits::of(head, Some(EXACT_DIGITS + 1));
        let have_at_most = |count: i32, digits: &Digits| {
            let is_short = |&value: &f64| value.abs() < digits.step(value) * 10f64.powi(count);
            head.iter().filter(|&&value| value != 0.0).all(is_short)
        };
        // Decimals may have been kept as single floats, which hold seven digits.
        let shortest = |&value: &f64| (value as f32).to_string().parse().unwrap_or(value);
        let in_singles = || Digits::of(&Vec::from_iter(head.iter().map(shortest)), None);
        let rounding = match digits.filter(|digits| have_at_most(EXACT_DIGITS as i32, digits)) {
            _ if law.is_discrete() => Rounding::Whole,
            _ if are_singles(head, digits) => in_singles()
                .filter(|digits| have_at_most(7, digits))
                .map_or(Rounding::Single, Rounding::Decimal),
            Some(digits) => Rounding::Decimal(digits),
            None => Rounding::Double,
        };
        let mut sampled = Self {
            curve: Curve::new(law, first),
            first,
            rounding,
            resolution: 0.0,
        };
        // Values that are too coarse to show the law's shape would pass whatever they were.
        let [lower, upper] = [1, 3].map(|quarter| sampled.curve.quantile(quarter << 62));
        if let Rounding::Decimal(digits) = rounding
            && digits.step(lower.abs().max(upper.abs())) > (upper - lower) / 4.0
        {
            sampled.rounding = Rounding::Double;
        }
        sampled.resolution = sampled.find_resolution();
        sampled
    }

    fn find_resolution(&self) -> f64 {
        let width = |[start, end]: [u64; 2]| end.saturating_sub(start).max(1);
        let widest = match (&self.curve.table, self.rounding) {
            (Some(table), _) => (0..table.size())
                .map(|class| width(table.cell(class)))
                .max(),
            (None, rounding) => {
                let values = [1, 2, 3].map(|quarter| self.curve.quantile(quarter << 62));
                let written = values.map(|value| match rounding {
                    Rounding::Decimal(digits) if value != 0.0 => {
                        (value / digits.step(value)).round() * digits.step(value)
                    }
                    _ => value,
                });
                let cells = written.map(|value| self.cell(value).map(|x| self.curve.position(x)));
                cells.map(width).into_iter().max()
            }
        };
        (ALL_WORDS / widest.unwrap_or(1) as f64).log2()
    }

    fn kept_bits(&self) -> u32 {
        match self.rounding {
            Rounding::Double | Rounding::Whole => DOUBLE_BITS,
            _ => ROUNDED_BITS,
        }
    }

    /// How many top bits of a word follow from its value, and at least one.
    pub fn bits(&self) -> u32 {
        (self.resolution as u32).clamp(1, self.kept_bits())
    }

    pub fn kind(&self) -> ValueKind {
        ValueKind::Law {
            law: self.curve.law.clone(),
            first: self.first,
            bits: self.bits(),
        }
    }

    /// The numbers that are not told from `value`.
    fn cell(&self, value: f64) -> [f64; 2] {
        let is_top = value == self.curve.support()[1];
        let [low, high] = match self.rounding {
            Rounding::Whole => return [value - 1.0, value],
            Rounding::Decimal(digits) if let Some(cell) = digits.cell(value) => return cell,
            Rounding::Single => {
                let size = (value.abs() as f32).to_bits().saturating_sub(is_top.into());
                let first = size >> SINGLE_NOISE << SINGLE_NOISE;
                let edge = |bits: u32| {
                    let [at, before] = [bits, bits.saturating_sub(1)].map(f32::from_bits);
                    f64::from(at).midpoint(before.into())
                };
                [edge(first), edge(first + (1 << SINGLE_NOISE))]
            }
            _ => {
                let size = value.abs().to_bits().saturating_sub(is_top.into());
                let first = size >> DOUBLE_NOISE << DOUBLE_NOISE;
                [first, first + (1 << DOUBLE_NOISE)].map(f64::from_bits)
            }
        };
        match value < 0.0 {
            true => [-high, -low],
            false
                if self.curve.support()[1] <= high.max(value) * (1.0 + f64::from(f32::EPSILON))
                    && self.rounding == Rounding::Single =>
            {
                [low, f64::INFINITY]
            }
            false => [low, high],
        }
    }

    /// A value beyond the law's ends gets the first or the last word. `None` for one between them
    /// that cannot occur.
    pub fn word(&self, value: f64, index: u64) -> Option<u64> {
        let within = |[start, end]: [u64; 2]| start + below(end.saturating_sub(start), index);
        if self.rounding == Rounding::Whole && value.fract() != 0.0 {
            return None;
        }
        if let Some(table) = &self.curve.table {
            return match value - table.first as f64 {
                ..0.0 => Some(0),
                class if class >= table.size() as f64 => Some(u64::MAX),
                class => Some(table.cell(class as usize))
                    .filter(|&[start, end]| start < end || start == 0 || end == u64::MAX)
                    .map(within),
            };
        }
        let ([least, most], spare) = (self.curve.support(), 64 - self.kept_bits());
        // A cell this narrow is one word's worth, except where a density may have no bound.
        let is_point = self.resolution > 40.0 && value.abs() > 1e-290 && most - value > 1e-3;
        let word = match is_point && value != least {
            true => self.curve.position(value),
            false => {
                let [start, end] = self.cell(value).map(|x| self.curve.position(x));
                // A sampler gives an end itself as often as its uniform number is 0.
                within(match self.rounding {
                    Rounding::Whole => [start, end],
                    _ if value == least => [0, end.max(1 << spare)],
                    _ if value == most => [start.min(u64::MAX << spare), u64::MAX],
                    _ => [start, end],
                })
            }
        };
        // Far in a tail, the first digits of the distance from the end are kept.
        let depth = word.leading_zeros().max(word.leading_ones());
        let filled = u64::MAX.unbounded_shr(self.kept_bits().max(depth + 2));
        Some(word & !filled | filler(0, index) & filled)
    }
}
