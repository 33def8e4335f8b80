//! Files, processes, signals and cancellation: the only crate that knows the operating system.
//!
//! [`files`] writes files whole or not at all, and [`places`] knows where the user's data is kept.
//! A [`Monitor`] is handed to all long work: through it the work reports [`Event`]s and learns
//! that it should stop, so that nothing below the binary needs a terminal.
//!
//! A [`Job`] runs to its end under a time limit, with its output on disk under a cap. A
//! [`Producer`] runs for as long as its output is read. Both live in a process group of their own,
//! or on Windows a job object, which is ended as a whole, even if randlab itself is killed. Both
//! obey a [`Cancel`], and an [`ExitReason`] says how either ended.

mod cancel;
pub mod files;
mod group;
mod job;
mod monitor;
pub mod places;
mod producer;
pub mod shell;
pub mod signals;
mod source;
mod source_kind;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::process::Command;

pub use cancel::Cancel;
pub use group::ExitReason;
pub use job::{Captured, Exit, Job, Stdin, capture};
pub use monitor::{Event, Monitor, Progress, Step, Unit};
pub use os::process::is_administrator;
pub use producer::Producer;
pub use shell::shell_line;
pub use source::Source;
pub use source_kind::SourceKind;
#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;

/// The most that is read of a pipe or file at a time: enough to make system calls cheap, and little
/// enough to stay in the cache.
pub const READ_BYTES: usize = 128 << 10;

/// Runs a program on the user's terminal, where it may ask for a password. It stays in our process
/// group, so Ctrl-C reaches it directly.
pub fn run_attached(mut command: Command) -> io::Result<ExitReason> {
    command.status().map(ExitReason::from)
}

/// Refuses `what` on Windows.
pub fn require_unix(what: &str) -> anyhow::Result<()> {
    anyhow::ensure!(
        cfg!(unix),
        "{what} needs Unix; on Windows, run randlab for Linux in WSL, which `wsl --install` sets up"
    );
    Ok(())
}

/// The program and its arguments.
pub fn words(command: &Command) -> Vec<String> {
    std::iter::once(command.get_program())
        .chain(command.get_args())
        .map(|word| word.to_string_lossy().into_owned())
        .collect()
}
