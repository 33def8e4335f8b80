//! How often a perfect source fails a block, and what the counts of failed blocks then show.

use randlab_schema::stats::fips::{Counts, Test};
use randlab_schema::text::{counted, grouped, on_average};
use randlab_schema::{Evidence, Log10P};

use crate::bounds::binomial_at_least;

/// The chance that a perfect source fails one block in one test.
pub(super) fn rate(test: Test) -> f64 {
    match test {
        // Both tails of a binomial of 20,000 fair bits.
        Test::Monobit => 1.034_970e-4,
        // From the exact distribution of the squared counts, by Fourier inversion.
        Test::Poker => 9.973_554e-5,
        // The sum over the twelve counts, each exact from the chain of run lengths. Counts can be
        // out of range together, so this is an upper bound.
        Test::Runs => 2.995_654e-4,
        // From the same chain.
        Test::LongRun => 2.976_214e-4,
        // 625 comparisons of 32 bits.
        Test::Continuous => 1.455_191e-7,
    }
}

/// An upper bound on the chance that a perfect source fails a block: 0.080%. The true 0.079% is
/// less because a block can fail several tests.
pub(super) fn block_rate() -> f64 {
    Test::ALL.iter().copied().map(rate).sum()
}

/// Blocks are independent, so each count is binomial.
pub(super) fn of(counts: &Counts) -> Vec<Evidence> {
    let blocks = counts.blocks;
    let evidence = |name: &str, failures: u64, rate: f64, p: Log10P| {
        let note = format!(
            "{} of {} failed, where chance fails {}",
            grouped(failures),
            counted(blocks, "block"),
            on_average(blocks as f64 * rate)
        );
        Evidence::new(name, p, note)
    };
    let of_test = |(&test, failures): (&Test, u64)| {
        let too_many = binomial_at_least(blocks, rate(test), failures);
        // A filter that drops failed blocks, as `rngd` does, leaves too few. An upper bound on the
        // rate cannot show that.
        let too_few = binomial_at_least(blocks, 1.0 - rate(test), blocks - failures);
        let p = match test {
            Test::Runs => too_many,
            _ => too_many.min(too_few).times(2.0),
        };
        evidence(test.into(), failures, rate(test), p)
    };
    let all = binomial_at_least(blocks, block_rate(), counts.failed_blocks);
    let all = evidence("failed_blocks", counts.failed_blocks, block_rate(), all);
    let tests = Test::ALL.iter().zip(counts.failures).map(of_test);
    [all].into_iter().chain(tests).collect()
}

#[cfg(test)]
mod tests {
    use randlab_batteries::special::ln_gamma;

    use super::*;

    fn assert_rate(test: Test, computed: f64) {
        assert!((computed / rate(test) - 1.0).abs() < 1e-5, "{computed:e}");
    }

    #[test]
    fn the_rates_of_monobit_and_long_runs_follow_from_their_limits() {
        let choose =
            |ones: f64| ln_gamma(20_001.0) - ln_gamma(ones + 1.0) - ln_gamma(20_001.0 - ones);
        let chance = |ones: u32| (choose(ones.into()) - 20_000.0 * 2f64.ln()).exp();
        assert_rate(Test::Monobit, 2.0 * (0..9726).map(chance).sum::<f64>());

        // By the length of the current run, the chance that no run has been long yet.
        let mut lengths = [0.0; 25];
        lengths[0] = 1.0;
        for _ in 1..20_000 {
            let any: f64 = lengths.iter().sum();
            lengths.rotate_right(1);
            lengths[0] = any;
            lengths = lengths.map(|chance| chance / 2.0);
        }
        assert_rate(Test::LongRun, 1.0 - lengths.iter().sum::<f64>());
    }

    #[test]
    fn chance_failures_are_no_evidence_but_too_many_or_too_few_are() {
        let least = |blocks, failures: [u64; 5]| {
            let counts = Counts {
                blocks,
                failed_blocks: failures.iter().sum(),
                failures,
            };
            let p_values = of(&counts).into_iter().map(|it| it.log10_p.p_value());
            p_values.fold(1.0, f64::min)
        };
        assert!(least(10_000, [2, 1, 3, 1, 0]) > 0.1);
        assert!(least(1_000, [0; 5]) > 0.5);
        assert!(least(10_000, [0, 0, 30, 0, 0]) < 1e-15);
        assert!(least(1_000, [0, 0, 0, 0, 2]) < 1e-7);
        assert!(least(100_000, [0; 5]) < 1e-12);
    }
}
