//! How numbers become bits, whether they were read from text or from a binary array.
//!
//! Each number passes through `--deltas`, `--offset` and `--step`, and is then packed: as an integer
//! of a given width, as the leading bits of a fraction, or as unbiased bits from a range, a draw or a
//! law. All but the first also become words.

mod advice;
mod converter;
mod deltas;
mod draws;
mod elias;
mod fraction;
mod law;
mod number;
mod range;
mod replay;

pub use advice::{FLOAT_ADVICE, suggest_flags};
pub use converter::Converter;
pub use elias::Elias;
pub use fraction::grid_in_words;
pub use law::information;
pub use number::Number;
pub use replay::Replay;
