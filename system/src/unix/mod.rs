//! What is particular to Linux and macOS. `windows` has the same items.

pub mod files;
pub mod process;
pub mod reading;
pub mod shell;
pub mod signals;
