//! How an option is declared, once.
//!
//! [`options!`] makes a struct whose fields are options. The command's flags, the library's methods
//! and Python's keywords all follow from it: each only collects what was [`Given`], by name, and
//! the struct reads that. The struct itself is what `plan.json` saves.

mod declare;
mod given;
pub mod parse;
pub mod resume;

pub use anyhow::Result;
pub use given::{Command, Field, Flag, Given, Options, Takes};
