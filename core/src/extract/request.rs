//! What is asked of an extraction, and the matrix that follows from it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use randlab_options::Command::Extract;
use randlab_options::options;
use randlab_options::parse::{by, path, within};
use randlab_schema::extraction::Sizes;
use randlab_schema::text::counted;

use crate::assess::{AssessRequest, chance};

/// The distances of the blocks add up, so each gets this share of the whole. The output is then the
/// same however long the input turns out to be.
pub(super) const MOST_BLOCKS: u64 = 1 << 32;

/// The entropy of a block. The time for each input bit grows with it, and the share that the lemma
/// takes falls: here that is under 5%, at the default epsilon.
const BLOCK_ENTROPY: f64 = 4096.0;

/// Keeps a block within 32 MiB.
const LEAST_CLAIM: f64 = 0.001;

options! {
    /// Raw samples, their claim, and how they are to be hashed.
    #[derive(Clone, Debug)]
    pub struct ExtractRequest in "Options" for &[Extract], methods extract_methods {
        /// Uniform bytes that do not come from this source, and so choose the matrix
        #[option(seed_file(path), "FILE", path::<PathBuf>(), resume: same)]
        seed_file: Option<PathBuf>,
        /// The file for the extracted bits
        #[option(output(path), "FILE", path::<PathBuf>(), resume: same, name: "out".into())]
        output: Option<PathBuf>,
        /// How far the whole output may be from uniform [default: 2^-64]
        #[option(epsilon(f64), "P", by(epsilon), resume: same)]
        epsilon: f64 = 0.5f64.powi(64),
        /// How many samples to assess first; the health tests see them all [default: 4000000]
        #[option(assess_samples(u32), "N", within(1_000_000..=100_000_000), resume: same)]
        assess_samples: u32 = 4_000_000,
    }
    nested {
        /// The input, its decoding and the claim.
        source: AssessRequest,
    }
}

fn epsilon(text: &str) -> Result<f64> {
    let epsilon = chance(text).filter(|epsilon| (1e-100..=0.5).contains(epsilon));
    epsilon.context("give a distance from 1e-100 to 0.5, such as `2^-64`")
}

/// By the leftover hash lemma, k bits of min-entropy give k − 2 log2(1/ε) bits within ε of uniform.
pub(super) fn sizes(claim: f64, width: u32, epsilon: f64) -> Result<Sizes> {
    let bits = counted(width.into(), "bit");
    ensure!(
        width <= u64::BITS,
        "samples may be up to 64 bits wide here, not {width}"
    );
    ensure!(
        claim <= f64::from(width),
        "samples of {bits} cannot hold the claim of {claim}; give their `--bit-width`"
    );
    ensure!(
        claim >= LEAST_CLAIM,
        "the least claim that can be extracted is {LEAST_CLAIM}"
    );
    // Whole words go in, and whole bytes come out.
    let block_samples = ((BLOCK_ENTROPY / claim).ceil() as u64).next_multiple_of(64);
    let block_epsilon = epsilon / MOST_BLOCKS as f64;
    let allowed = block_samples as f64 * claim + 2.0 * block_epsilon.log2();
    let (input, output) = (block_samples * u64::from(width), allowed as u64 / 8 * 8);
    Ok(Sizes {
        block_samples,
        block_input_bits: input,
        block_output_bits: output,
        seed_bits: input + output - 1,
        block_epsilon,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_what_the_lemma_allows() {
        let found = sizes(0.5, 1, 0.5f64.powi(64)).unwrap();
        let bits = [
            found.block_input_bits,
            found.block_output_bits,
            found.seed_bits,
        ];
        assert_eq!(bits, [8192, 4096 - 2 * (64 + 32), 8192 + 3904 - 1]);
        // 1,280 samples hold 4,224 bits, and 2 log2(2^32 / 1e-30) is 263.3.
        let found = sizes(3.3, 12, 1e-30).unwrap();
        assert_eq!(
            [found.block_input_bits, found.block_output_bits],
            [15_360, 3960]
        );
        assert!(sizes(4.1, 4, 0.1).is_err() && sizes(1e-9, 8, 0.1).is_err());
    }
}
