//! What sort of thing is being read.

use std::path::PathBuf;

/// What sort of thing is being read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// `path` is missing where another program could not open the same bytes by name.
    File {
        length: u64,
        path: Option<PathBuf>,
    },
    /// One that has no end, such as a serial port.
    Device {
        is_terminal: bool,
    },
    /// A device that has an end.
    Disk,
    Pipe,
    Generator,
}
