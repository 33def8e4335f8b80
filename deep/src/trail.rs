//! Adds up the evidence of one test in a series of samples.

use std::f64::consts::LN_2;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::tails;
use crate::test::Look;

/// The strongest sample counts, and so does a run of samples that are each a little unusual.
///
/// For the run, each p-value becomes a factor whose mean for a sound source is at most 1, whatever
/// came before. The sum of the products over all runs that end at a sample is Shiryaev and Roberts's
/// statistic. By Doob's inequality it reaches c within n samples with a chance of at most n / c.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    samples: u64,
    strongest: Option<Look>,
    /// Where the last sample in the sum ended. One that overlaps it is not fresh, and stays out.
    end: u64,
    /// The logarithms of one more than the sum, and of the most that the sum has been.
    ln_carried: f64,
    ln_most: f64,
}

impl Trail {
    pub fn add(&mut self, sample: Range<u64>, look: Look) {
        self.samples += 1;
        if sample.start >= self.end {
            let ln_sum = self.ln_carried + ln_factor(look.ln_p);
            self.ln_most = self.ln_most.max(ln_sum);
            self.ln_carried = ln_sum.max(0.0) + (-ln_sum.abs()).exp().ln_1p();
            self.end = sample.end;
        }
        if (self.strongest.as_ref()).is_none_or(|known| look.ln_p < known.ln_p) {
            self.strongest = Some(look);
        }
    }

    pub fn look(&self) -> Option<Look> {
        let look = self.strongest.clone()?;
        let ln_p = match self.samples {
            1 => look.ln_p,
            samples => LN_2 + tails::least_of(look.ln_p.min(-self.ln_most), samples as f64),
        };
        Some(Look { ln_p, ..look })
    }
}

/// The logarithm of the mean of k p^(k - 1) over k from 0 to 1 (Vovk and Wang's calibrator).
fn ln_factor(ln_p: f64) -> f64 {
    match -ln_p {
        ..0.01 => -LN_2,
        surprise @ ..40.0 => ((surprise.exp_m1() - surprise) / surprise.powi(2)).ln(),
        surprise => surprise - 2.0 * surprise.ln(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ln_p(samples: impl IntoIterator<Item = (u64, f64)>) -> f64 {
        let mut trail = Trail::default();
        for (start, ln_p) in samples {
            trail.add(start..start + 1, Look::new(ln_p, || (None, None)));
        }
        trail.look().unwrap().ln_p
    }

    #[test]
    fn hints_in_fresh_samples_add_up_and_those_in_the_same_bytes_do_not() {
        let hints = |at: u64| if (50..56).contains(&at) { -10.0 } else { 0.0 };
        assert!(ln_p((0..100).map(|at| (at, hints(at)))) < -25.0);
        assert!(ln_p([(0, -10.0); 6]) > -10.0);
        assert_eq!(ln_p([(0, -30.0)]), -30.0);
    }

    #[test]
    fn the_factor_of_a_uniform_p_value_has_a_mean_of_at_most_one() {
        // Over -ln p, up to 1,000; the rest of the integral is 1/1,000.
        let surprises = (0..100_000).map(|step| (f64::from(step) + 0.5) / 100.0);
        let terms = surprises.map(|surprise| (ln_factor(-surprise) - surprise).exp() / 100.0);
        assert!((0.998..0.9991).contains(&terms.sum::<f64>()));
    }
}
