//! Every value becomes a word.
//!
//! A value v that should be uniform on m outcomes becomes u = (v + U) / m, where U is [`filler`]. A
//! value of another law becomes a point between F(v - 1) and F(v). For a sound source u is exactly
//! uniform, and a rule among the values is still a rule among the words' top bits. Since the filler
//! is fixed, the tests can get each value back from its word.

mod coding;
mod curve;
pub mod draws;
mod fractions;
mod grid;
mod origins;
mod plain;
mod rounding;
mod sampled;
mod table;
#[cfg(test)]
mod tests;
mod unpacker;

pub use coding::{Coding, filler, mix};
pub use curve::Curve;
pub use fractions::Fractions;
pub use grid::LEAST_RESOLUTION;
pub use plain::Plain;
pub use rounding::Precision;
pub use sampled::{DOUBLE_BITS, Sampled};
pub use table::Table;
pub use unpacker::{Unpacker, reverse_if};
