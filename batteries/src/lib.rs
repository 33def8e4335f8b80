//! The built-in engines: bits in, statistics out. No files, processes or printing.
//!
//! Each public module is one standard or tool, and returns the types in `randlab_schema::stats`,
//! as the parsers of native engines do. Long computations take a [`Control`], through which they
//! report progress and are stopped. The private `kernels` hold the counting loops that SP 800-22
//! and GM/T 0005 share.
//!
//! Bits are packed top bit first. Parallel work runs on the caller's current rayon pool, and no
//! result depends on the size of that pool.

pub mod ais31;
pub mod alphabit;
pub mod borel;
pub mod carryless;
mod control;
pub mod correlation;
pub mod ent;
pub mod fips;
pub mod gmt;
mod kernels;
pub mod sets;
pub mod signal;
pub mod simd;
pub mod sp800_22;
pub mod sp800_90b;
pub mod special;
pub mod toeplitz;

pub use control::{Control, Stopped, Unattended};
