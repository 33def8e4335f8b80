//! Binary arrays of numbers: NumPy files, WAV sounds, and bare words or floats.

mod decoder;
mod element;
mod header;
mod wav;

pub use decoder::decoder;
pub use header::NPY_MARK;
pub use wav::is_wav;
