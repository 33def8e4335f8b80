//! From an observed probability to an entropy.

/// The 99.5% point of the normal distribution, which the standard rounds to 2.576.
pub const Z: f64 = 2.575_829_303_548_901;

/// The upper 99% confidence bound on a probability seen as `p` in `trials` trials (6.3.1).
pub fn upper_bound(p: f64, trials: usize) -> f64 {
    (p + Z * (p * (1.0 - p) / (trials - 1) as f64).sqrt()).min(1.0)
}

/// The min-entropy of an outcome of probability `p`; never negative zero.
pub fn entropy(p: f64) -> f64 {
    0.0 - p.log2()
}

/// The point between `low` and 1 at which `is_below` stops holding.
pub fn bisect<E>(mut low: f64, mut is_below: impl FnMut(f64) -> Result<bool, E>) -> Result<f64, E> {
    let mut high = 1.0;
    loop {
        let middle = low.midpoint(high);
        if middle <= low || middle >= high {
            return Ok(high);
        }
        if is_below(middle)? {
            low = middle;
        } else {
            high = middle;
        }
    }
}
