//! Files, processes, signals and cancellation: the only crate that knows the operating system.
//!
//! [`files`] writes files whole or not at all, and [`places`] knows where the user's data is kept.
//! A [`Monitor`] is handed to all long work: through it the work reports [`Event`]s and learns
//! that it should stop, so that nothing below the binary needs a terminal.
//!
//! A [`Job`] runs to its end under a time limit, with its output on disk under a cap. A
//! [`Producer`] runs for as long as its output is read. Both live in a process group of their own,
//! which is ended as a whole, even if randlab itself is killed. Both obey a [`Cancel`], and an
//! [`ExitReason`] says how either ended.

mod cancel;
pub mod files;
mod group;
mod job;
mod monitor;
pub mod places;
mod producer;
pub mod signals;
mod source;

use std::io;
use std::process::Command;

pub use cancel::Cancel;
pub use group::ExitReason;
pub use job::{Captured, Exit, Job, Stdin, capture};
pub use monitor::{Event, Monitor, Progress, Step, Unit};
pub use producer::Producer;
pub use source::{Source, SourceKind};

/// The most that is read of a pipe or file at a time: enough to make system calls cheap, and little
/// enough to stay in the cache.
pub const READ_BYTES: usize = 128 << 10;

/// Runs a program on the user's terminal, where it may ask for a password. It stays in our process
/// group, so Ctrl-C reaches it directly.
pub fn run_attached(mut command: Command) -> io::Result<ExitReason> {
    command.status().map(ExitReason::from)
}

/// A command line for the system's shell, after these of the shell's own options.
pub fn shell(options: &[&str], line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(options).arg("-c").arg(line);
    command
}

/// Whether this process may change the whole system.
pub fn is_administrator() -> bool {
    nix::unistd::geteuid().is_root()
}

/// The program and its arguments.
pub fn words(command: &Command) -> Vec<String> {
    std::iter::once(command.get_program())
        .chain(command.get_args())
        .map(|word| word.to_string_lossy().into_owned())
        .collect()
}

/// Words as a person would type them into a shell.
pub fn shell_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: S| {
        let word = word.as_ref().replace('\0', "");
        shlex::try_quote(&word).unwrap_or_default().into_owned()
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
