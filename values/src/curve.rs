//! A law's distribution function, in words, and its inverse.

use std::f64::consts::SQRT_2;

use randlab_schema::{Family, Law};
use statrs::function::beta::checked_beta_reg;
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur};

use crate::table::{ALL_WORDS, Table};

/// statrs takes an argument below about 1e-15 for zero. The first term of the series is exact there.
const TINY: f64 = 1e-14;

/// The chance on one side of a point. Whichever is the smaller keeps its digits.
enum Side {
    Below(f64),
    Above(f64),
}

pub struct Curve {
    pub law: Law,
    pub table: Option<Table>,
}

impl Curve {
    /// `first` is the value of the first of `weights`.
    pub fn new(law: &Law, first: i64) -> Self {
        Self {
            law: law.clone(),
            table: Table::of(law, first),
        }
    }

    /// The least and greatest value of a law that has no table.
    pub fn support(&self) -> [f64; 2] {
        match (self.law.family(), self.law.parameters()) {
            (Family::Uniform, &[a, b]) => [a, b],
            (Family::Normal, _) => [f64::NEG_INFINITY, f64::INFINITY],
            (Family::Beta, _) => [0.0, 1.0],
            (Family::Geometric, _) => [1.0, f64::INFINITY],
            _ => [0.0, f64::INFINITY],
        }
    }

    /// `x` without the law's shift and scale, as a sampler first draws it.
    pub(crate) fn standard(&self, x: f64) -> f64 {
        match (self.law.family(), self.law.parameters()) {
            (Family::Normal, &[mean, sd]) => (x - mean) / sd,
            (Family::Lognormal, &[mu, sigma]) => (x.ln() - mu) / sigma,
            (Family::Exponential, &[rate]) => x * rate,
            (Family::Gamma, &[_, scale]) => x / scale,
            _ => x,
        }
    }

    /// F(x), for a law that has no table.
    pub(crate) fn share(&self, x: f64) -> f64 {
        self.position(x) as f64 / ALL_WORDS
    }

    fn side(&self, x: f64) -> Option<Side> {
        use Side::*;
        let normal = |z: f64| match libm::erfc(z.abs() / SQRT_2) / 2.0 {
            tail if z < 0.0 => Below(tail),
            tail => Above(tail),
        };
        let exponential = |x: f64| {
            if x < 0.5 {
                Below(-(-x).exp_m1())
            } else {
                Above((-x).exp())
            }
        };
        Some(match (self.law.family(), self.law.parameters()) {
            (Family::Uniform, &[a, b]) if x - a < b - x => Below((x - a) / (b - a)),
            (Family::Uniform, &[a, b]) => Above((b - x) / (b - a)),
            (Family::Normal, &[mean, sd]) => normal((x - mean) / sd),
            _ if x <= 0.0 => Below(0.0),
            (Family::Lognormal, &[mu, sigma]) => normal((x.ln() - mu) / sigma),
            (Family::Exponential, &[rate]) => exponential(x * rate),
            (Family::Geometric, &[p]) => exponential(-x.floor() * (-p).ln_1p()),
            (Family::Gamma, &[shape, scale]) => match x / scale {
                ..TINY => Below((shape * (x.ln() - scale.ln()) - libm::lgamma(shape + 1.0)).exp()),
                x if x < shape.max(1.5) => Below(checked_gamma_lr(shape, x).ok()?),
                x => Above(checked_gamma_ur(shape, x).ok()?),
            },
            (Family::Beta, &[a, b]) if x < (a + 1.0) / (a + b + 2.0) => {
                Below(checked_beta_reg(a, b, x).ok()?)
            }
            (Family::Beta, &[a, b]) => Above(checked_beta_reg(b, a, 1.0 - x).ok()?),
            _ => return None,
        })
    }

    /// F(x) * 2^64, for a law that has no table.
    pub fn position(&self, x: f64) -> u64 {
        // The functions refuse only what lies beyond the upper end.
        match self.side(x).unwrap_or(Side::Above(0.0)) {
            Side::Below(chance) => (chance * ALL_WORDS) as u64,
            Side::Above(chance) => !((chance * ALL_WORDS) as u64),
        }
    }

    /// The value that `word` stands for.
    pub fn quantile(&self, word: u64) -> f64 {
        if let Some(table) = &self.table {
            return table.first as f64 + table.class(word) as f64;
        }
        // Doubles are in the order of their bits, once the negative ones are turned round.
        let turn = |bits: i64| bits ^ (bits >> 63 & i64::MAX);
        let value = |rank: i64| f64::from_bits(turn(rank).cast_unsigned());
        let rank = |end: f64| turn(end.clamp(f64::MIN, f64::MAX).to_bits().cast_signed());
        let [mut low, mut high] = self.support().map(rank);
        while low < high {
            let middle = (low >> 1) + (high >> 1) + (low & high & 1);
            match self.position(value(middle)) > word.min(u64::MAX - 1) {
                true => high = middle,
                false => low = middle + 1,
            }
        }
        value(low)
    }
}
