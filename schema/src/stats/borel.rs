//! What the Borel normality test measures.

/// The lengths, in bits, of the blocks that are counted.
pub const BLOCK_LENGTHS: [u32; 4] = [1, 2, 3, 4];

/// The result for an input that is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    /// The largest deviation times [`scale`].
    pub metric: f64,
    /// For each block length, how far a block value's share is from even. Built-in engine only.
    pub deviations: Option<[f64; 4]>,
}

/// The factor that makes 1 the limit of Borel normality for a string of `bits` bits.
pub fn scale(bits: u64) -> f64 {
    (bits as f64 / (bits as f64).log2()).sqrt()
}
