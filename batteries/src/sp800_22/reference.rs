//! The reference distributions and constants of each variant. Sections are those of SP 800-22 rev. 1a.

use std::array;

use randlab_schema::stats::sts::Variant;

use crate::kernels::spectrum::DftParams;
use crate::kernels::statistics::{ROUNDED_LN_20, RunClasses, universal_initial_blocks};

/// Section 2.7.2.
pub const TEMPLATE_BLOCKS: usize = 8;

/// Section 2.8.2.
pub const OVERLAPPING_BLOCK_BITS: usize = 1032;

/// Section 2.14.4. Streams of more than 10^10 bits would need more.
pub const MIN_CYCLES: u64 = 500;

/// Section 2.10.4, except that both programs start with 0.01047 where the text has 0.010417.
pub const LINEAR_COMPLEXITY: [f64; 7] = [0.01047, 0.03125, 0.125, 0.5, 0.25, 0.0625, 0.020833];

/// Sections 2.4.2 and 3.4. arcetri has seven classes throughout, and computes them afresh.
pub fn run_classes(variant: Variant, stream_bits: usize) -> RunClasses {
    let (block_bits, shortest, probabilities): (_, _, &[f64]) = match (variant, stream_bits) {
        (Variant::Nist, ..6272) => (8, 1, &[0.21484375, 0.3671875, 0.23046875, 0.1875]),
        (Variant::Nist, ..750_000) => (
            128,
            4,
            &[
                0.1174035788,
                0.242955959,
                0.249363483,
                0.17517706,
                0.102701071,
                0.112398847,
            ],
        ),
        (Variant::Nist, _) => (
            10_000,
            10,
            &[0.0882, 0.2092, 0.2483, 0.1933, 0.1208, 0.0675, 0.0727],
        ),
        // The fifth is 1e-7 above the true chance, as arcetri's recorded p-values require.
        (Variant::Arcetri, ..=6272) => (
            128,
            4,
            &[
                0.1174035788377932,
                0.2429559592774549,
                0.249363483179078,
                0.1751770603467823,
                0.1027011713040537,
                0.0552155094339041,
                0.0571833376209338,
            ],
        ),
        (Variant::Arcetri, _) => (
            10_000,
            10,
            &[
                0.0866323111799528,
                0.2082006483876034,
                0.2484185819416995,
                0.1939127867416569,
                0.1214584850890044,
                0.06801108930394,
                0.073366097456143,
            ],
        ),
    };
    RunClasses {
        block_bits,
        shortest,
        probabilities,
    }
}

/// Section 3.5: the chances of rank 30 or less, 31 and 32.
pub fn rank_probabilities() -> [f64; 3] {
    let [short, full] = [31, 32].map(|rank: i32| {
        let factor = |i: i32| (1.0 - 2f64.powi(i - 32)).powi(2) / (1.0 - 2f64.powi(i - rank));
        2f64.powi(rank * (64 - rank) - 1024) * (0..rank).map(factor).product::<f64>()
    });
    [1.0 - short - full, short, full]
}

/// Section 2.6.4.
pub fn dft_params(variant: Variant, bits: usize) -> DftParams {
    let ln_20 = match variant {
        Variant::Arcetri => libm::log(20.0),
        Variant::Nist => ROUNDED_LN_20,
    };
    DftParams {
        bits,
        points: bits,
        bins: bits / 2,
        threshold_squared: ln_20 * bits as f64,
    }
}

/// The chances that a block holds 0 to 4, and 5 or more, runs of `template_bits` ones.
pub fn overlapping_probabilities(variant: Variant, template_bits: usize) -> [f64; 6] {
    match variant {
        Variant::Arcetri => exact_match_chances(template_bits),
        Variant::Nist => approximate_match_chances(template_bits),
    }
}

/// Follows the chance of each number of matches and of trailing ones through a block.
fn exact_match_chances(template_bits: usize) -> [f64; 6] {
    let mut chances = vec![[0.0; 6]; template_bits];
    chances[0][0] = 1.0;
    for _ in 0..OVERLAPPING_BLOCK_BITS {
        let mut next = vec![[0.0; 6]; template_bits];
        for (ones, by_matches) in chances.iter().enumerate() {
            let matched = usize::from(ones + 1 == template_bits);
            for (matches, chance) in by_matches.iter().enumerate() {
                next[0][matches] += chance / 2.0;
                next[ones + 1 - matched][(matches + matched).min(5)] += chance / 2.0;
            }
        }
        chances = next;
    }
    array::from_fn(|matches| chances.iter().map(|by_matches| by_matches[matches]).sum())
}

/// The compound Poisson limit of section 3.8.
fn approximate_match_chances(template_bits: usize) -> [f64; 6] {
    let eta = (OVERLAPPING_BLOCK_BITS - template_bits + 1) as f64 / f64::from(2 << template_bits);
    let mut chances = [libm::exp(-eta); 6];
    for (matches, chance) in (1..5).zip(&mut chances[1..]) {
        // The terms are C(matches - 1, l - 1) eta^l / l!.
        let (mut term, mut sum) = (eta, 0.0);
        for l in 1..=matches {
            sum += term;
            term *= eta * f64::from(matches - l) / f64::from(l * (l + 1));
        }
        *chance *= sum / f64::from(1 << matches);
    }
    chances[5] = 1.0 - chances[..5].iter().sum::<f64>();
    chances
}

/// The blocks that Maurer's test should have in all (section 2.9.7).
fn universal_blocks(block_bits: usize) -> usize {
    universal_initial_blocks(block_bits) + (1000 << block_bits)
}

/// The shortest stream for blocks of this length.
pub fn universal_stream_bits(block_bits: usize) -> usize {
    universal_blocks(block_bits) * block_bits
}

/// The length and number of blocks of Maurer's test. arcetri leaves surplus blocks unused.
pub fn universal_layout(variant: Variant, stream_bits: usize) -> (usize, usize) {
    let fits = |&block_bits: &usize| universal_stream_bits(block_bits) <= stream_bits;
    let block_bits = (7..=16).rfind(fits).unwrap_or(6);
    match variant {
        Variant::Arcetri => (block_bits, universal_blocks(block_bits)),
        Variant::Nist => (block_bits, stream_bits / block_bits),
    }
}

/// Section 3.14: the chances that a cycle visits `state` 0 to 4 times, and 5 or more.
pub fn visit_probabilities(variant: Variant, state: i32) -> [f64; 6] {
    let reach = 1.0 / f64::from(2 * state.abs());
    let exact = array::from_fn(|visits| match visits {
        0 => 1.0 - reach,
        5 => reach * (1.0 - reach).powi(4),
        _ => reach * reach * (1.0 - reach).powi(visits as i32 - 1),
    });
    // NIST's program holds them to ten digits, which leaves those of the inner states exact.
    match (variant, state.abs()) {
        (Variant::Nist, 3) => [
            0.8333333333,
            0.02777777778,
            0.02314814815,
            0.01929012346,
            0.01607510288,
            0.0803755143,
        ],
        (Variant::Nist, 4) => [
            0.875,
            0.015625,
            0.013671875,
            0.01196289063,
            0.0104675293,
            0.0732727051,
        ],
        _ => exact,
    }
}
