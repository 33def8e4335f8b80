//! Distribution tails, defined on the whole range that a statistic can take.

use std::f64::consts::SQRT_2;

pub use libm::{erfc, lgamma as ln_gamma};
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur};

/// The regularised upper incomplete gamma function Q(a, x); NaN unless `a` is positive.
pub fn igamc(a: f64, x: f64) -> f64 {
    match x {
        ..=0.0 if a > 0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => checked_gamma_ur(a, x).unwrap_or(f64::NAN),
    }
}

/// The regularised lower incomplete gamma function P(a, x), precise where it is small.
pub fn igam(a: f64, x: f64) -> f64 {
    match x {
        ..=0.0 if a > 0.0 => 0.0,
        f64::INFINITY => 1.0,
        _ => checked_gamma_lr(a, x).unwrap_or(f64::NAN),
    }
}

/// The chance that a chi-square variable is at least `statistic`.
pub fn chi_square_tail(statistic: f64, degrees_of_freedom: f64) -> f64 {
    igamc(degrees_of_freedom / 2.0, statistic / 2.0)
}

/// The logarithm of the chance of exactly `count` successes in `trials`, from the logarithms of the
/// chances of a success and of a failure.
pub fn ln_binomial(trials: u64, count: u64, ln_success: f64, ln_failure: f64) -> f64 {
    let (n, k) = (trials as f64, count as f64);
    let ways = ln_gamma(n + 1.0) - ln_gamma(k + 1.0) - ln_gamma(n - k + 1.0);
    // An impossible outcome that does not occur costs nothing.
    let times = |count: f64, ln: f64| if count > 0.0 { count * ln } else { 0.0 };
    ways + times(k, ln_success) + times(n - k, ln_failure)
}

/// The chance that a standard normal variable is at most `z`.
pub fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_closed_forms_and_limits() {
        assert!((chi_square_tail(3.0, 2.0) - (-1.5f64).exp()).abs() < 1e-14);
        assert!((chi_square_tail(4.0, 1.0) - 2.0 * normal_cdf(-2.0)).abs() < 1e-14);
        assert_eq!((igamc(2.0, 0.0), igamc(2.0, f64::INFINITY)), (1.0, 0.0));
        assert_eq!((igam(2.0, 0.0), igam(2.0, f64::INFINITY)), (0.0, 1.0));
        assert!((ln_binomial(4, 1, 0.25f64.ln(), 0.75f64.ln()).exp() - 27.0 / 64.0).abs() < 1e-14);
        assert_eq!(ln_binomial(4, 4, 0.0, f64::NEG_INFINITY), 0.0);
        assert!(igamc(-1.0, 1.0).is_nan());
    }
}
