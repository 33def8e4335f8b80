//! What `extract --json` prints, and what is kept beside the output.

use serde::{Deserialize, Serialize};

use crate::assessment::{Assessment, Health};
use crate::{InputRecord, Verdict};

/// The Toeplitz matrix for a claim.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sizes {
    pub block_samples: u64,
    pub block_input_bits: u64,
    pub block_output_bits: u64,
    pub seed_bits: u64,
    /// The most by which the hash of one block is from uniform.
    pub block_epsilon: f64,
}

/// An extraction. Only with the verdict `pass` has its output been written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    pub schema_version: u32,
    pub verdict: Verdict,
    pub claim: f64,
    /// The most by which the whole output is from uniform, if the claim is true.
    pub epsilon: f64,
    #[serde(flatten)]
    pub sizes: Sizes,
    /// As far as it was read.
    pub input: InputRecord,
    /// The bits of each sample that were hashed, unless all were.
    pub keep_bits: Option<String>,
    /// Faults of the input, such as a generator that died.
    pub errors: Vec<String>,
    pub blocks: u64,
    pub output_bytes: u64,
    pub output_sha256: Option<String>,
    /// Of the first samples.
    pub assessment: Assessment,
    /// Of every sample, unless the assessment had already refused the claim.
    pub health: Option<Health>,
}
