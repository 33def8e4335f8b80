//! A child whose output is read for as long as it is wanted.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::group::ProcessGroup;
use crate::job::in_background;
use crate::os::process::pipe;
use crate::{Cancel, ExitReason, Source};

/// How much of the end of stderr is kept.
const STDERR_TAIL: usize = 2048;

/// How long a program that has closed its output may take to exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// A running program. Dropping it kills the program and all that it started.
pub struct Producer {
    group: ProcessGroup,
    stderr: mpsc::Receiver<Vec<u8>>,
    cancel: Cancel,
}

impl Producer {
    /// Starts `command` and returns its standard output.
    pub fn start(mut command: Command, cancel: &Cancel) -> io::Result<(Self, Source)> {
        let ((stdout, stdout_end), (stderr, stderr_end)) = (pipe()?, io::pipe()?);
        command
            .stdin(Stdio::null())
            .stdout(stdout_end)
            .stderr(stderr_end);
        let producer = Self {
            group: ProcessGroup::spawn(&mut command)?,
            stderr: in_background(move || tail(stderr)),
            cancel: cancel.clone(),
        };
        Ok((producer, Source::of_generator(stdout, cancel)?))
    }

    /// For a program whose output has ended: how it ended, and the end of its stderr.
    pub fn finish(mut self) -> io::Result<(ExitReason, String)> {
        let since = Instant::now();
        let overdue = || (since.elapsed() > EXIT_TIMEOUT).then_some(ExitReason::TimedOut);
        let reason = self.group.wait(&self.cancel, overdue)?;
        drop(self.group);
        let stderr = self.stderr.recv_timeout(EXIT_TIMEOUT).unwrap_or_default();
        Ok((reason, String::from_utf8_lossy(&stderr).trim().to_owned()))
    }
}

fn tail(mut pipe: impl Read) -> Vec<u8> {
    let (mut kept, mut buffer) = (Vec::new(), [0; 8192]);
    while let Ok(count @ 1..) = pipe.read(&mut buffer) {
        kept.extend_from_slice(&buffer[..count]);
        kept.drain(..kept.len().saturating_sub(STDERR_TAIL));
    }
    kept
}
