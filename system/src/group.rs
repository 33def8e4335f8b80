//! A child and everything that it starts, ended together.

use std::fmt;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use crate::Cancel;

/// How long a child may take to tidy up before it is killed: short, since a user is waiting.
const GRACE: Duration = Duration::from_secs(2);

/// Why a child process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitReason {
    Exited(i32),
    /// Killed by this signal, which we did not send.
    Signalled(i32),
    TimedOut,
    /// Ended for writing more than its cap.
    TooMuchOutput,
    Cancelled,
}

impl ExitReason {
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Exited(code) => Some(code),
            _ => None,
        }
    }

    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }
}

impl From<ExitStatus> for ExitReason {
    fn from(status: ExitStatus) -> Self {
        match status.code() {
            Some(code) => Self::Exited(code),
            None => Self::Signalled(status.signal().unwrap_or_default()),
        }
    }
}

/// Completes a sentence that starts with the program's name.
impl fmt::Display for ExitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "was killed by {signal}"),
                Err(_) => write!(f, "was killed by signal {number}"),
            },
            Self::TimedOut => f.write_str("timed out and was stopped"),
            Self::TooMuchOutput => f.write_str("wrote more output than its cap and was stopped"),
            Self::Cancelled => f.write_str("was interrupted"),
        }
    }
}

/// A process group. Dropping it kills whatever is left of the group.
pub(crate) struct ProcessGroup {
    leader: Child,
    /// Absent only if it could not be started, which is no reason to give up the work.
    watchdog: Option<Child>,
}

impl ProcessGroup {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        command.process_group(0);
        let leader = command.spawn().map_err(|error| {
            let program = command.get_program().display();
            io::Error::new(error.kind(), format!("cannot start `{program}`: {error}"))
        })?;
        let watchdog = start_watchdog(&leader).ok();
        Ok(Self { leader, watchdog })
    }

    /// Waits for the leader. As soon as `stop_reason` returns one, the group is asked to stop.
    pub(crate) fn wait(
        &mut self,
        cancel: &Cancel,
        mut stop_reason: impl FnMut() -> Option<ExitReason>,
    ) -> io::Result<ExitReason> {
        let mut stopping: Option<(ExitReason, Instant)> = None;
        let mut pause = Duration::from_micros(250);
        loop {
            if let Some(status) = self.leader.try_wait()? {
                return Ok(stopping.map_or(status.into(), |(reason, _)| reason));
            }
            if let Some((_, since)) = stopping {
                if since.elapsed() > GRACE || cancel.is_urgent() {
                    self.signal(Signal::SIGKILL);
                }
            } else if let Some(reason) = cancel
                .is_requested()
                .then_some(ExitReason::Cancelled)
                .or_else(&mut stop_reason)
            {
                self.signal(Signal::SIGTERM);
                stopping = Some((reason, Instant::now()));
            }
            sleep(pause);
            pause = (pause * 3 / 2).min(Duration::from_millis(25));
        }
    }

    fn signal(&self, signal: Signal) {
        // Fails only when the group is already gone.
        let _ = killpg(Pid::from_raw(self.leader.id().cast_signed()), signal);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
        let _ = self.leader.wait();
        let _ = self.watchdog.as_mut().map(Child::wait);
    }
}

/// Keeps `kill -9` of randlab from leaving an engine, or anything that it started, running.
///
/// The watchdog is a shell in the leader's group. It waits on a pipe that only randlab holds, and
/// kills the group when the pipe closes. It ignores the SIGTERM that asks the group to stop.
fn start_watchdog(leader: &Child) -> io::Result<Child> {
    crate::shell(&[], "trap '' TERM HUP; read -r line; kill -s KILL 0")
        .env_clear()
        .process_group(leader.id().cast_signed())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
