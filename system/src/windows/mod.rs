//! What is particular to Windows. `unix` has the same items.

// The standard library has no job objects, console events or serial ports.
#![allow(unsafe_code)]

pub mod files;
pub mod process;
pub mod reading;
pub mod shell;
pub mod signals;

use std::io;

/// The outcome of a call that gives zero when it fails.
fn checked(succeeded: i32) -> io::Result<()> {
    match succeeded {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
