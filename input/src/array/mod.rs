//! Binary arrays of numbers: NumPy files, WAV sounds, and bare words or floats.

mod decoder;
mod element;
mod header;

pub use decoder::decoder;
