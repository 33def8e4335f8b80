//! Sums that merge, and gain power for as long as the stream lasts.

pub mod autocorrelation;
pub mod bias;
pub mod bit_pairs;
pub mod block_weights;
pub mod byte_values;
pub mod fields;
mod fourier;
pub mod gaps;
pub mod neighbours;
pub mod patterns;
pub mod residues;
mod sieve;
pub mod spectrum;
pub mod strides;
pub mod symbols;
pub mod weights;
pub mod wide_spacings;
pub mod word_pairs;
pub mod word_values;
