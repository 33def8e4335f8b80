//! A number that is exact both as a long integer and as a fraction.

use std::fmt;
use std::ops::Sub;

/// How far from a multiple of `--step` a value may be, in steps. It allows for values that were
/// printed with few decimals, while three in four values fail it if the step is wrong.
const STEP_TOLERANCE: f64 = 0.125;

/// A double holds every integer below this, and nothing but integers above it.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The parts are kept apart, since a double cannot hold a time stamp such as 1700000000.123456789.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub whole: i128,
    pub fraction: f64,
}

impl Number {
    /// `None` unless `value` is finite, and small enough for sums of such numbers to fit.
    pub fn real(value: f64) -> Option<Self> {
        // The processor converts only 64-bit integers by itself.
        let (whole, fraction) = match value.abs() {
            ..EXACT => ((value as i64).into(), value - (value as i64) as f64),
            ..1e30 => (value as i128, 0.0),
            _ => return None,
        };
        Some(Self { whole, fraction })
    }

    pub fn integer(self) -> Option<i128> {
        (self.fraction == 0.0).then_some(self.whole)
    }

    pub fn to_f64(self) -> f64 {
        // The processor converts only 64-bit integers by itself.
        i64::try_from(self.whole).map_or_else(|_| self.whole as f64, |whole| whole as f64)
            + self.fraction
    }

    /// The number of `step`s in it, if it is a multiple of that.
    pub fn steps(self, step: f64) -> Option<i128> {
        if let Some(whole) = self.integer()
            && let Some(step @ 1..) = Self::real(step)?.integer()
        {
            return (whole % step == 0).then(|| whole / step);
        }
        let steps = Self::real(Some(self.to_f64() / step).filter(|steps| steps.abs() < EXACT)?)?;
        let carry = (2.0 * steps.fraction) as i32;
        let is_near = (steps.fraction - f64::from(carry)).abs() <= STEP_TOLERANCE;
        is_near.then_some(steps.whole + i128::from(carry))
    }
}

impl From<i128> for Number {
    fn from(whole: i128) -> Self {
        Self {
            whole,
            fraction: 0.0,
        }
    }
}

impl Sub for Number {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            whole: self.whole - other.whole,
            fraction: self.fraction - other.fraction,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.integer() {
            Some(whole) => whole.fmt(f),
            None => self.to_f64().fmt(f),
        }
    }
}

/// The bits that `value` needs, which is none for zero or less.
pub fn bit_length(value: i128) -> u32 {
    128 - value.max(0).leading_zeros()
}
