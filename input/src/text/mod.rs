//! The text formats.
//!
//! The first 16 KiB of a text, its `Head`, are looked at once. They settle its format and its
//! `Layout`: where the data starts, which column holds it, and how values are written. The decoder
//! then reads the whole text by that layout, and reports the line of anything that departs from it.

mod alphabets;
mod ambiguity;
mod body;
mod decoder;
mod detect;
mod digits;
mod empty_rows;
mod gather;
mod groups;
mod head;
mod json;
mod layout;
mod listing;
mod log;
mod numbers;
mod parser;
mod rewrite;
mod rows;
mod scan;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod shuffles;
mod symbols;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod uuids;
mod verilog;
mod vivado;
mod widths;

pub use alphabets::alphabet_name;
pub use decoder::decoder;
pub use head::{HEAD_LENGTH, is_text, starts_with_text};
pub use syntax::{describe_invisible, is_printable};

/// For digits. It is longer than needed, so that a 16-bit index needs no bounds check.
type Buffer = [u8; 1 << 16];
