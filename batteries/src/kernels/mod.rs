//! Kernels that SP 800-22 and GM/T 0005 share.

/// The bytes given end before the stream does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{needed_bits} bits are needed, but only {available_bits} were given")]
pub struct ShortInput {
    pub needed_bits: usize,
    pub available_bits: usize,
}

/// An upper estimate of the memory that a battery takes, the caller's input aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Held once, however many testers there are.
    pub shared_bytes: u64,
    pub bytes_per_tester: u64,
}
