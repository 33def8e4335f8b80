//! What SP 800-22 and GM/T 0005 share.
//!
//! The kernels count things in [`Bits`]; [`statistics`] turns counts into p-values. Each kernel is
//! plain Rust that [`Bits::vectorized`] compiles once for each instruction set.

mod bits;
pub mod complexity;
pub mod patterns;
pub mod rank;
pub mod runs;
mod score;
pub mod spectrum;
pub mod statistics;
#[cfg(test)]
pub mod twin;
pub mod universal;
pub mod walk;

pub use bits::Bits;
pub use score::Score;

/// A vector that straddles two cache lines takes twice as long to load or store.
const CACHE_LINE: usize = 64;

/// `len` elements of `buffer`, from the start of a cache line where the element size allows.
fn aligned<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    buffer.resize(len + CACHE_LINE / size_of::<T>(), T::default());
    let skipped = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
    &mut buffer[skipped..][..len]
}

/// The bytes given end before the stream does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{needed_bits} bits are needed, but only {available_bits} were given")]
pub struct ShortInput {
    pub needed_bits: usize,
    pub available_bits: usize,
}

/// An upper estimate of the memory that a battery takes, the caller's input aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// Held once, however many testers there are.
    pub shared_bytes: u64,
    pub bytes_per_tester: u64,
}
