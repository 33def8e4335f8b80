//! How numbers become bits, whether they were read from text or from a binary array.
//!
//! Each number passes through `--deltas`, then `--step`, and is then packed: as an integer of a
//! given width, as the leading bits of a fraction, or as unbiased bits drawn from a `--range`.

mod advice;
mod converter;
mod deltas;
mod number;
mod range;

pub use advice::{FLOAT_ADVICE, suggest_flags};
pub use converter::{Converter, ValueType};
pub use number::Number;
