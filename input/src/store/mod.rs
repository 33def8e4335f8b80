//! Decoded captures, kept with their runs in the user's data directory.
//!
//! A store is a record, `stores/NAME.json`, that names a folder beside it. The record is put in
//! place last and taken away first, each in one step, so a store is either whole or absent.

mod change;
mod record;

pub use change::{Draft, Naming, remove};
pub use record::{DECODED_FILE, Store};
