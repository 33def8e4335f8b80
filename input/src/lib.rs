//! Turns any file, device, pipe or generator into one stream of bits, top bit first.
//!
//! An [`Origin`] says where the input is, and a [`Decoding`] how it is written down. [`Input`] opens
//! it, decodes and hashes it once, and either saves the bits for engines to read ([`Prepared`]) or
//! goes to a [`Feed`], which hands them out in blocks. [`store`] keeps decoded captures under a name.
//!
//! Inside, bytes go from a `Reader` through the format's `Decoder` into a `Packer`. A `Stream`
//! drives the three, and applies `--keep-bits` and `--bit-order`.

mod array;
mod binary;
mod container;
mod decoder;
mod ending;
mod feed;
mod hints;
mod input;
mod live;
mod open;
mod options;
mod origin;
mod packer;
mod reader;
mod recorded;
mod select;
mod step_words;
pub mod store;
mod stream;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod words;

pub use ending::fault;
pub use feed::{Fed, Feed, Heard, Listener, Reading, Stored};
pub use input::{Input, Prepared, Restart};
pub use live::{Asked, lock};
pub use options::{BitMask, BitOrder, Decoding};
pub use origin::Origin;
pub use randlab_values::{Unpacker, reverse_if};
pub use recorded::Recorded;
pub use select::{KeptBits, first_samples};
pub use step_words::{step_as_note, step_in_words};
pub use store::DECODED_FILE;
pub use values::Replay;
pub use values::information;
pub use words::StoredWords;
