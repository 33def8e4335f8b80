//! A child that runs to its end within limits of time and output.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use fs_err::File;

use crate::group::ProcessGroup;
use crate::os::process::pipe;
use crate::{Cancel, ExitReason};

/// How long to wait for a pipe after the group is gone. A process that left the group may hold it.
const PIPE_TIMEOUT: Duration = Duration::from_secs(5);

/// What a child reads.
pub enum Stdin {
    Empty,
    /// A file that the child can seek in.
    File(File),
    /// A pipe, fed until the reader ends or the child stops reading.
    Feed(Box<dyn Read + Send>),
}

/// A program to run, and its limits.
pub struct Job {
    pub command: Command,
    pub stdin: Stdin,
    /// Output is appended to these files, which may be the same one.
    pub stdout: PathBuf,
    pub stderr: PathBuf,
    /// The bytes that each of the two may take. A child that writes more is stopped.
    pub output_cap: u64,
    pub time_limit: Duration,
}

/// How a [`Job`] ended.
#[derive(Debug)]
pub struct Exit {
    pub reason: ExitReason,
    pub elapsed: Duration,
    /// Why a [`Stdin::Feed`] could not be read to its end.
    pub feed_error: Option<io::Error>,
}

impl Job {
    /// Fails when the program cannot be started or its output cannot be saved.
    pub fn run(self, cancel: &Cancel) -> io::Result<Exit> {
        let log = |path| File::options().create(true).append(true).open(path);
        let logs = (log(self.stdout)?, log(self.stderr)?);
        let limits = (self.output_cap, self.time_limit);
        Ok(supervise(self.command, self.stdin, logs, limits, cancel)?.0)
    }
}

/// The whole output of a short command.
#[derive(Debug)]
pub struct Captured {
    pub reason: ExitReason,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command that prints little, such as a version query, and keeps its output in memory.
pub fn capture(command: Command, time_limit: Duration, cancel: &Cancel) -> io::Result<Captured> {
    const OUTPUT_CAP: u64 = 16 << 20;
    let (buffers, limits) = ((Vec::new(), Vec::new()), (OUTPUT_CAP, time_limit));
    let (exit, [stdout, stderr]) = supervise(command, Stdin::Empty, buffers, limits, cancel)?;
    Ok(Captured {
        reason: exit.reason,
        stdout: String::from_utf8_lossy(&stdout).into_owned(),
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
    })
}

fn supervise<W: Write + Send + 'static>(
    mut command: Command,
    stdin: Stdin,
    sinks: (W, W),
    (output_cap, time_limit): (u64, Duration),
    cancel: &Cancel,
) -> io::Result<(Exit, [W; 2])> {
    cancel.check()?;
    let (stdin, feed) = match stdin {
        Stdin::Empty => (Stdio::null(), None),
        Stdin::File(file) => (file.into_file().into(), None),
        Stdin::Feed(reader) => {
            let (read_end, write_end) = pipe()?;
            (read_end.into(), Some((reader, write_end)))
        }
    };
    let ((stdout, stdout_end), (stderr, stderr_end)) = (io::pipe()?, io::pipe()?);
    let started = Instant::now();
    let mut group =
        ProcessGroup::spawn(command.stdin(stdin).stdout(stdout_end).stderr(stderr_end))?;
    // The command holds the child's ends of the pipes, which would keep them open.
    drop(command);

    let overflowed = Arc::new(AtomicBool::new(false));
    let [stdout, stderr] = [(stdout, sinks.0), (stderr, sinks.1)].map(|(pipe, sink)| {
        let overflowed = Arc::clone(&overflowed);
        in_background(move || drain(pipe, sink, output_cap, &overflowed))
    });
    let feeder = feed.map(|(reader, mut pipe)| {
        let mut reader = io::BufReader::with_capacity(1 << 16, reader);
        in_background(move || io::copy(&mut reader, &mut pipe))
    });

    // No pause counts for more than a second, so that Ctrl-Z does not use up the time limit.
    let (mut running, mut last_check) = (Duration::ZERO, Instant::now());
    let over_cap = || {
        overflowed
            .load(Ordering::Relaxed)
            .then_some(ExitReason::TooMuchOutput)
    };
    let reason = group.wait(cancel, || {
        let before = std::mem::replace(&mut last_check, Instant::now());
        running += (last_check - before).min(Duration::from_secs(1));
        over_cap().or((running > time_limit).then_some(ExitReason::TimedOut))
    })?;
    let elapsed = started.elapsed();
    drop(group);

    let drained = |pipe: mpsc::Receiver<io::Result<W>>| {
        pipe.recv_timeout(PIPE_TIMEOUT).map_err(|_| {
            io::Error::other("the program left a process behind that holds its output open")
        })?
    };
    let sinks = [drained(stdout)?, drained(stderr)?];
    let feed_error = feeder
        .and_then(|feeder| feeder.recv_timeout(PIPE_TIMEOUT).ok()?.err())
        .filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    let exit = Exit {
        reason: over_cap().unwrap_or(reason),
        elapsed,
        feed_error,
    };
    Ok((exit, sinks))
}

/// Copies up to `cap` bytes, and raises `overflowed` if there are more or the sink is full.
fn drain<W: Write>(
    mut pipe: impl Read,
    mut sink: W,
    cap: u64,
    overflowed: &AtomicBool,
) -> io::Result<W> {
    let more = io::copy(&mut pipe.by_ref().take(cap), &mut sink).and_then(|_| pipe.read(&mut [0]));
    if !matches!(more, Ok(0)) {
        overflowed.store(true, Ordering::Relaxed);
    }
    more.map(|_| sink)
}

/// Runs `work` on a thread that can be abandoned if it never ends.
pub(crate) fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> mpsc::Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || drop(sender.send(work())));
    receiver
}
