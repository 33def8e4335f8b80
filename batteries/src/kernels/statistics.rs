//! The tests that both standards have. Sections are those of SP 800-22 rev. 1a.
//!
//! Callers must ensure that the stream holds at least one block.

use std::f64::consts::LN_2;

use randlab_schema::stats::sts::{Class, Count};

use super::patterns::Patterns;
use super::spectrum::{Scratch, Spectrum};
use super::{Bits, Score, complexity, rank, runs, universal, walk};

/// ln 20 as NIST's program and GM/T round it. 95% of squared moduli lie below n times this.
pub const ROUNDED_LN_20: f64 = 2.995732274;

/// The mean and variance of Maurer's statistic for blocks of 6 to 16 bits (section 2.9.4).
const UNIVERSAL_MOMENTS: [(f64, f64); 11] = [
    (5.2177052, 2.954),
    (6.1962507, 3.125),
    (7.1836656, 3.238),
    (8.1764248, 3.311),
    (9.1723243, 3.356),
    (10.170032, 3.384),
    (11.168765, 3.401),
    (12.168070, 3.410),
    (13.167693, 3.416),
    (14.167488, 3.419),
    (15.167379, 3.421),
];

/// Histograms of wider patterns are left out of the details.
const MAX_SHOWN_WIDTH: usize = 8;

/// The classes of a longest-run test.
#[derive(Clone, Copy, Debug)]
pub struct RunClasses {
    pub block_bits: usize,
    /// The longest run in the first class.
    pub shortest: usize,
    pub probabilities: &'static [f64],
}

/// Section 2.1: `ones` among `len` bits that should be fair.
pub fn balance(ones: u64, len: usize) -> Score {
    let n = len as f64;
    Score::normal((2.0 * ones as f64 - n) / n.sqrt())
        .with_count(Class::Exactly(0), len as u64 - ones, n / 2.0)
        .with_count(Class::Exactly(1), ones, n / 2.0)
}

/// Section 2.2.
pub fn block_frequency(bits: &Bits, block_bits: usize) -> Score {
    let blocks = bits.len() / block_bits;
    let squares = bits.vectorized(
        #[inline(always)]
        || {
            let mut squares = 0;
            for start in (0..blocks).map(|block| block * block_bits) {
                squares += (2 * bits.ones_in(start..start + block_bits))
                    .abs_diff(block_bits as u64)
                    .pow(2);
            }
            squares
        },
    );
    Score::chi_square(squares as f64 / block_bits as f64, blocks)
        .with("blocks", blocks as f64)
        .with("block bits", block_bits as f64)
}

/// Section 2.3, without its precondition.
pub fn runs(bits: &Bits, ones: u64) -> Score {
    let n = bits.len() as f64;
    let share = ones as f64 / n;
    let runs = bits.odd_parities(&[0, 1]) + 1;
    let expected = 2.0 * n * share * (1.0 - share);
    Score::normal((runs as f64 - expected) / (expected / n.sqrt()))
        .with_count(Class::Runs, runs, expected)
        .with("share of ones", share)
}

/// Section 2.4.
pub fn longest_run(bits: &Bits, classes: RunClasses, of_ones: bool) -> Score {
    let RunClasses {
        block_bits,
        shortest,
        probabilities,
    } = classes;
    let lengths = shortest..=shortest + probabilities.len() - 1;
    let observed = runs::longest_runs(bits, block_bits, of_ones, lengths);
    Score::fit_classes(&observed, shortest as i32, probabilities)
        .with("block bits", block_bits as f64)
}

/// Section 2.5. The probabilities are those of rank 30 or less, 31 and 32.
pub fn matrix_rank(bits: &Bits, probabilities: &[f64; 3]) -> Score {
    Score::fit_classes(&rank::ranks(bits), 30, probabilities)
}

/// Section 2.6, where the variance of the count is 0.95 * 0.05 * n / `variance_divisor`.
pub fn dft(
    bits: &Bits,
    spectrum: &Spectrum,
    scratch: &mut Scratch,
    variance_divisor: f64,
) -> Score {
    let n = bits.len() as f64;
    let (below, expected) = (spectrum.count_below(bits, scratch), 0.95 * n / 2.0);
    Score::normal((below as f64 - expected) / (0.95 * 0.05 * n / variance_divisor).sqrt())
        .with_count(Class::BelowThreshold, below, expected)
        .with("threshold", spectrum.params().threshold_squared.sqrt())
        .with("bins", spectrum.params().bins as f64)
}

/// The blocks that fill the table of Maurer's test before any is tested (section 2.9.7).
pub fn universal_initial_blocks(block_bits: usize) -> usize {
    10 << block_bits
}

/// Section 2.9, on the first `blocks` blocks of 6 to 16 bits.
pub fn universal(bits: &Bits, block_bits: usize, blocks: usize) -> Score {
    let initial = universal_initial_blocks(block_bits);
    let (l, k) = (block_bits as f64, (blocks - initial) as f64);
    let mean = universal::log_distance_sum(bits, block_bits, initial, blocks - initial) / k;
    let (expected, variance) = UNIVERSAL_MOMENTS[block_bits - 6];
    let c = 0.7 - 0.8 / l + (4.0 + 32.0 / l) * libm::pow(k, -3.0 / l) / 15.0;
    let deviation = c * (variance / k).sqrt();
    Score::normal((mean - expected) / deviation)
        .with("mean log2 distance", mean)
        .with("expected mean", expected)
        .with("standard deviation", deviation)
        .with("block bits", l)
        .with("initial blocks", initial as f64)
        .with("tested blocks", k)
}

/// Section 2.10. The standard's T is a whole number but for a term below 2^-M.
pub fn linear_complexity(bits: &Bits, block_bits: usize, probabilities: &[f64; 7]) -> Score {
    let sign = if block_bits.is_multiple_of(2) { 1 } else { -1 };
    let mut observed = [0; 7];
    complexity::linear_complexities(bits, block_bits, |length| {
        let t = sign * (length as i64 - block_bits.div_ceil(2) as i64);
        observed[(t.clamp(-3, 3) + 3) as usize] += 1;
    });
    Score::fit_classes(&observed, -3, probabilities).with("block bits", block_bits as f64)
}

/// A histogram whose patterns should all be equally common.
pub fn pattern_counts(histogram: &[u32]) -> Vec<Count> {
    let width = histogram.len().ilog2();
    if width as usize > MAX_SHOWN_WIDTH {
        return Vec::new();
    }
    let expected = f64::from(histogram.iter().sum::<u32>()) / histogram.len() as f64;
    let count = |(value, &observed): (u32, &u32)| Count {
        class: Class::Pattern {
            value,
            bits: width as u8,
        },
        observed: observed.into(),
        expected,
    };
    (0..).zip(histogram).map(count).collect()
}

/// Section 2.11, from cyclic counts of at least `width` bits.
pub fn serial(bits: &Bits, patterns: &Patterns, width: usize) -> [Score; 2] {
    let n = bits.len() as i128;
    // n ψ² is a whole number, so the differences lose nothing.
    let [m0, m1, m2] = [width, width - 1, width - 2].map(|width| {
        let counts = patterns.of_width(width);
        let squares: u64 = bits.vectorized(
            #[inline(always)]
            || counts.iter().map(|&count| u64::from(count).pow(2)).sum(),
        );
        (i128::from(squares) << width) - n * n
    });
    let unscaled = |value: i128| value as f64 / n as f64;
    [
        (m0 - m1, 1 << (width - 1)),
        (m0 - 2 * m1 + m2, 1 << (width - 2)),
    ]
    .map(|(difference, freedom)| {
        Score::chi_square(unscaled(difference), freedom)
            .with_counts(pattern_counts(patterns.of_width(width)))
            .with("psi squared (m)", unscaled(m0))
            .with("psi squared (m - 1)", unscaled(m1))
            .with("psi squared (m - 2)", unscaled(m2))
    })
}

/// Section 2.12, from cyclic counts of at least `width + 1` bits.
pub fn approximate_entropy(bits: &Bits, patterns: &Patterns, width: usize) -> Score {
    let longer = patterns.of_width(width + 1);
    // 2n (ln 2 - ApEn), summed pattern by pattern so that nothing large cancels.
    let mut statistic = 0.0;
    for (&total, pair) in patterns.of_width(width).iter().zip(longer.chunks_exact(2)) {
        for count in pair
            .iter()
            .filter(|&&count| count > 0)
            .map(|&count| f64::from(count))
        {
            statistic += 2.0 * count * libm::log(2.0 * count / f64::from(total));
        }
    }
    Score::chi_square(statistic, 1 << width)
        .with_counts(pattern_counts(longer))
        .with(
            "approximate entropy",
            LN_2 - statistic / (2 * bits.len()) as f64,
        )
}

/// Section 2.13: forward, then backward.
pub fn cumulative_sums(bits: &Bits) -> [Score; 2] {
    let walk::Extremes {
        lowest,
        highest,
        end,
    } = walk::extremes(bits);
    [0, end].map(|origin| {
        let maximum = (highest - origin).max(origin - lowest);
        Score::walk_maximum(maximum, bits.len()).with("final sum", end as f64)
    })
}
