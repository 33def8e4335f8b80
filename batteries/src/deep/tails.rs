//! Bounds on tail probabilities that hold at any distance from the mean, as natural logarithms.

use std::f64::consts::LN_2;

/// The chance that `trials` independent trials, each a success with chance `chance`, give a count
/// as far out as `successes` on its side of the mean: Chernoff's bound. One side only.
pub fn binomial(successes: f64, trials: f64, chance: f64) -> f64 {
    poisson(successes, trials * chance) + poisson(trials - successes, trials * (1.0 - chance))
}

/// The same for a fair coin, on both sides.
pub fn fair_coin(heads: f64, tosses: f64) -> f64 {
    LN_2 + binomial(heads, tosses, 0.5)
}

/// The chance of a Poisson count as far out as `count` on its side of `mean`: Chernoff's bound. It
/// holds too for any sum of independent or negatively associated indicators. One side only.
pub fn poisson(count: f64, mean: f64) -> f64 {
    if count <= 0.0 {
        return -mean;
    }
    let excess = count - mean;
    excess - count * (excess / mean).ln_1p()
}

/// The chance that a sum of independent terms, each at most `bound` from its mean, strays by
/// `deviation` to one side, given the sum's `variance`: Bennett's inequality.
pub fn bennett(deviation: f64, variance: f64, bound: f64) -> f64 {
    let mean = variance / (bound * bound);
    poisson(mean + deviation.abs() / bound, mean)
}

/// The chance that the squares of `terms` independent standard sub-Gaussian variables add up to at
/// least `sum`: Chernoff's bound on chi-square.
pub fn sum_of_squares(sum: f64, terms: f64) -> f64 {
    let excess = (sum / terms - 1.0).max(0.0);
    -terms / 2.0 * (excess - excess.ln_1p())
}

/// A p-value that was the least of `tries`: Bonferroni's bound.
pub fn least_of(ln_p: f64, tries: f64) -> f64 {
    ln_p + tries.max(1.0).ln()
}
