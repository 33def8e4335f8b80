//! From a predictor's record to an entropy (6.3.7, steps 4 to 7).

use randlab_schema::stats::entropy::{Counts, Estimate, Estimator};

use super::Guesses;
use crate::sp800_90b::bound::{bisect, entropy, upper_bound};

/// Counts correct guesses and their longest run.
#[derive(Debug, Default)]
pub struct Tally {
    correct: u64,
    run: u64,
    longest_run: u64,
}

impl Tally {
    pub fn add(&mut self, Guesses { mut right, wrong }: Guesses) {
        self.correct += u64::from(right.count_ones());
        if right == 0 {
            self.run *= u64::from(wrong == 0);
            return;
        }
        if right == !wrong && wrong != 0 {
            let first = self.run + u64::from(right.trailing_ones());
            self.run = right.leading_ones().into();
            // Each round shortens every run by one.
            let mut longest = 0;
            while right != 0 {
                (right, longest) = (right & right << 1, longest + 1);
            }
            self.longest_run = self.longest_run.max(first).max(longest);
            return;
        }
        let mut going_on = !wrong;
        for _ in 0..u64::BITS {
            self.run = (self.run + (right & 1)) & (going_on & 1).wrapping_neg();
            self.longest_run = self.longest_run.max(self.run);
            right >>= 1;
            going_on >>= 1;
        }
    }

    /// The estimate after `total` guesses among `alphabet` symbols.
    pub fn estimate(&self, estimator: Estimator, total: usize, alphabet: usize) -> Estimate {
        let n = total as f64;
        let global = match self.correct {
            0 => 1.0 - 0.01f64.powf(n.recip()),
            correct => upper_bound(correct as f64 / n, total),
        };
        let at_least = global.max(1.0 / alphabet as f64);
        let run = self.longest_run + 1;
        let is_below = |p| ln_chance_of_no_run(p, run as f64, n) > 0.99f64.ln();
        let Ok(p) = if is_below(at_least) {
            bisect::<std::convert::Infallible>(at_least, |p| Ok(is_below(p)))
        } else {
            Ok(at_least)
        };
        Estimate {
            estimator,
            min_entropy: entropy(p),
            counts: Counts::Guesses {
                correct: self.correct,
                run,
                total: total as u64,
            },
        }
    }
}

/// The log of the chance that `n` guesses, each right with probability `p`, have no run of `r`.
///
/// NaN or very low where `p` is so high that the recurrence has no useful root.
fn ln_chance_of_no_run(p: f64, r: f64, n: f64) -> f64 {
    /// Only a safeguard: the loop ends as soon as x stops growing.
    const MAX_STEPS: usize = 66;

    // x is kept as its excess over 1, which is all that survives the power of n + 1.
    let q = 1.0 - p;
    let mut excess = 0.0f64;
    for _ in 0..MAX_STEPS {
        let next = q * (r * p.ln() + (r + 1.0) * excess.ln_1p()).exp();
        if next <= excess {
            break;
        }
        excess = next;
    }
    (-p * excess / q).ln_1p() - (-r * excess).ln_1p() - (n + 1.0) * excess.ln_1p()
}
