//! Upper bounds on tail chances that hold at every sample size, for evidence.

use std::f64::consts::LN_10;

use randlab_batteries::special::ln_binomial;
use randlab_deep::tails;
use randlab_schema::Log10P;

/// The chance whose natural logarithm is `ln`.
pub(crate) fn from_ln(ln: f64) -> Log10P {
    Log10P::from_log10(ln / LN_10)
}

/// The chance that at least one of two events happens, however they are related.
pub(crate) fn either(a: Log10P, b: Log10P) -> Log10P {
    let (larger, smaller) = if a > b { (a, b) } else { (b, a) };
    larger.times(1.0 + 10f64.powf(smaller.log10() - larger.log10()))
}

/// Both tails of a sub-Gaussian variable, such as a sum of fair bits or bytes, at `z` deviations.
pub(crate) fn sub_gaussian(z: f64) -> Log10P {
    from_ln(std::f64::consts::LN_2 - z * z / 2.0)
}

/// Chernoff's bound on a binomial share lying as far from `chance` as `share`, on that side.
pub(crate) fn binomial(trials: f64, chance: f64, share: f64) -> Log10P {
    from_ln(tails::binomial(share * trials, trials, chance))
}

/// The exact chance of `count` or more successes in `trials`.
pub(crate) fn binomial_at_least(trials: u64, chance: f64, count: u64) -> Log10P {
    let (n, odds) = (trials as f64, chance / (1.0 - chance));
    if count as f64 <= n * chance {
        // The terms below fall, so their sum is the one that converges quickly.
        let fewer = binomial_at_least(trials, 1.0 - chance, trials + 1 - count);
        return Log10P::of(1.0 - fewer.p_value());
    }
    if count > trials {
        return Log10P::of(0.0);
    }
    let ln_first = ln_binomial(trials, count, chance.ln(), (-chance).ln_1p());
    let ratios = (count..trials).map(|k| (n - k as f64) / (k as f64 + 1.0) * odds);
    let terms = ratios.scan(1.0, |term, ratio| {
        *term *= ratio;
        (*term > f64::EPSILON).then_some(*term)
    });
    from_ln(ln_first + terms.sum::<f64>().ln_1p())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_match_closed_forms() {
        let close = |p: Log10P, expected: f64| (p.p_value() / expected - 1.0).abs() < 1e-9;
        assert!(close(binomial(10.0, 0.25, 1.0), 0.25f64.powi(10)));
        assert!(close(binomial(10.0, 0.25, 0.0), 0.75f64.powi(10)));
        assert!(close(binomial(10.0, 0.25, 0.25), 1.0));
        assert!(close(binomial_at_least(10, 0.5, 8), 56.0 / 1024.0));
        assert!(close(binomial_at_least(10, 0.5, 3), 968.0 / 1024.0));
        assert!(close(binomial_at_least(10, 0.25, 0), 1.0));
        assert!(close(
            binomial_at_least(1000, 1e-4, 1),
            1.0 - 0.9999f64.powi(1000)
        ));
        assert!((binomial_at_least(500, 1e-4, 500).log10() + 2000.0).abs() < 1e-6);
        assert!(close(either(Log10P::of(0.01), Log10P::of(0.02)), 0.03));
        assert!(close(sub_gaussian(-4.0), 2.0 * (-8f64).exp()));
    }
}
