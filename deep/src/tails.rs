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

/// The chance that `terms` independent squares, each of mean 1 and with a second moment of at most
/// 3, add up to at most `sum`: Maurer's bound for variables that are never negative.
pub fn small_sum_of_squares(sum: f64, terms: f64) -> f64 {
    -(terms - sum).max(0.0).powi(2) / (6.0 * terms)
}

/// The evidence that symbols are not uniform, from rows that count each of `symbols` values after
/// one context. Rows may count overlapping patterns.
///
/// The likelihood of the symbols under a Dirichlet prior on each row, divided by their likelihood
/// under uniformity, has mean 1, so its inverse is a p-value. It is as strong as chi-square where
/// that applies, and holds for counts of any size.
pub fn uneven_rows(counts: &[u64], symbols: usize) -> f64 {
    // The prior's weight is one of the powers of two from 2^-4 to 2^59.
    const WEIGHTS: f64 = 64.0;
    let values = symbols as f64;
    let (mut excess, mut freedom, mut total) = (0.0, 0.0, 0.0);
    for row in counts.chunks_exact(symbols) {
        let sum: f64 = row.iter().map(|&count| count as f64).sum();
        if sum > 0.0 {
            let squares = row
                .iter()
                .map(|&count| (count as f64 - sum / values).powi(2));
            excess += squares.sum::<f64>() * values / sum - (values - 1.0);
            freedom += values - 1.0;
            total += sum;
        }
    }
    // Within two standard deviations of chi-square's mean the ratio cannot repay the choice of weight.
    if excess <= 2.0 * (2.0 * freedom).sqrt() {
        return 0.0;
    }
    let best = total / counts.len() as f64 * freedom / excess;
    let weight = best.log2().round().clamp(-4.0, 59.0).exp2();
    let ln_ratio = counts.chunks_exact(symbols).map(|row| {
        let cells = row.iter().map(|&count| ln_rising(weight, count as f64));
        cells.sum::<f64>() - ln_rising(weight * values, row.iter().sum::<u64>() as f64)
    });
    least_of(-ln_ratio.sum::<f64>(), WEIGHTS)
}

/// The chance of a chi-square as small as that of `counts`, whose values are equally likely.
///
/// This is Chernoff's bound for independent Poisson counts, which have the right total with a chance
/// of at least 1 / (e √total). Given the total, taking each deviation from its square changes
/// nothing, and it keeps the bound sharp where counts are small.
pub fn too_even(counts: &[u64]) -> f64 {
    let (cells, total) = (counts.len() as f64, counts.iter().sum::<u64>() as f64);
    let due = total / cells;
    let term = |count: u64| (count as f64 - due) * (count as f64 - due - 1.0) / due;
    let mean = counts.iter().copied().map(term).sum::<f64>() / cells;
    if total == 0.0 || mean > 1.0 - 2.0 * (2.0 / cells).sqrt() {
        return 0.0;
    }
    let tilt = ((1.0 / mean.max(0.0) - 1.0) / 2.0).min(500.0);
    // Counts beyond this have larger terms still, so leaving them out only raises the bound.
    let reach = 12.0 * due.sqrt() + 12.0;
    let (mut transform, mut all) = (0.0, 0.0);
    for count in (due - reach).max(0.0) as u64..=(due + reach) as u64 {
        let ln_chance = count as f64 * due.ln() - due - libm::lgamma(count as f64 + 1.0);
        transform += (ln_chance - tilt * term(count)).exp();
        all += ln_chance.exp();
    }
    1.0 + total.ln() / 2.0 + cells * (tilt * mean + (transform / all).ln())
}

/// The evidence that `successes` are too many for `trials`, whose number may itself depend on the
/// data: the inverse of their likelihood ratio, with a uniform prior on the chance.
pub fn stopped_binomial(successes: f64, trials: f64, chance: f64) -> f64 {
    if successes <= trials * chance {
        return 0.0;
    }
    let failures = trials - successes;
    let ln_prior =
        libm::lgamma(successes + 1.0) + libm::lgamma(failures + 1.0) - libm::lgamma(trials + 2.0);
    successes * chance.ln() + failures * (-chance).ln_1p() - ln_prior
}

/// The logarithm of a (a + 1) ... (a + n - 1) / a^n.
fn ln_rising(a: f64, n: f64) -> f64 {
    if a < 100.0 {
        return libm::lgamma(a + n) - libm::lgamma(a) - n * a.ln();
    }
    // Stirling's series, arranged so that nothing large cancels. Its next term is below 3e-9.
    (a + n - 0.5) * (n / a).ln_1p() - n + (1.0 / (a + n) - 1.0 / a) / 12.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binomial_bound_lies_just_above_the_exact_tail() {
        let ln_factorial = |n: f64| libm::lgamma(n + 1.0);
        for (least, trials, chance) in [(70, 100, 0.5), (100, 100, 0.5), (30, 1000, 1.0 / 256.0)] {
            let n = f64::from(trials);
            let terms = (least..=trials).map(f64::from).map(|k| {
                let ways = ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
                (ways + k * f64::ln(chance) + (n - k) * f64::ln(1.0 - chance)).exp()
            });
            let slack = binomial(least.into(), n, chance) - terms.sum::<f64>().ln();
            assert!((-1e-9..3.0).contains(&slack), "{slack}");
        }
    }

    #[test]
    fn the_bound_on_even_counts_lies_above_their_exact_chance() {
        // No chi-square is smaller than that of equal counts.
        for (cells, each) in [(256, 1), (256, 40), (65_536, 1), (65_536, 16)] {
            let (k, n) = (cells as f64, (cells * each) as f64);
            let ways = libm::lgamma(n + 1.0) - k * libm::lgamma(each as f64 + 1.0);
            let share = too_even(&vec![each as u64; cells]) / (ways - n * k.ln());
            assert!((0.5..1.0).contains(&share), "{cells} {each}: {share}");
        }
        // Large counts follow chi-square, here at 0.81 of its mean.
        let chi_square = -2_048.0 * (0.81 - 1.0 - f64::ln(0.81));
        let slack = too_even(&[9_910, 10_090].repeat(2_048)) - chi_square;
        assert!((9.0..10.5).contains(&slack), "{slack}");
    }

    #[test]
    fn the_ratio_of_a_stopped_binomial_has_a_mean_of_at_most_one() {
        let ln_factorial = |n: f64| libm::lgamma(n + 1.0);
        let terms = (3..=20).map(f64::from).map(|k| {
            let ways = ln_factorial(20.0) - ln_factorial(k) - ln_factorial(20.0 - k);
            let ln_chance = ways + k * f64::ln(0.1) + (20.0 - k) * f64::ln(0.9);
            (ln_chance - stopped_binomial(k, 20.0, 0.1)).exp()
        });
        assert!((terms.sum::<f64>() - 18.0 / 21.0).abs() < 1e-9);
    }

    #[test]
    fn rising_products_match_on_both_sides_of_the_change_of_method() {
        for a in [0.25, 64.0, 128.0, 1e12] {
            let exact: f64 = (0..500).map(|step| (f64::from(step) / a).ln_1p()).sum();
            assert!((ln_rising(a, 500.0) - exact).abs() < 1e-8);
        }
    }

    #[test]
    fn uneven_rows_never_overstate_a_fair_coin() {
        // One row of two symbols is a binomial count, whose exact tail is below Chernoff's bound.
        for heads in [520, 600, 800, 1000] {
            let ln_p = uneven_rows(&[heads, 1000 - heads], 2);
            let slack = ln_p - binomial(heads as f64, 1000.0, 0.5);
            assert!((0.0..12.0).contains(&slack), "{heads}: {slack}");
        }
    }
}
