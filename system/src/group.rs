//! A child and everything that it starts, ended together.

use std::fmt;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::Cancel;
use crate::os::process::{Members, signal_name, signal_of};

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
            None => Self::Signalled(signal_of(status)),
        }
    }
}

/// Completes a sentence that starts with the program's name.
impl fmt::Display for ExitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // Windows ends a program with such a status where Unix would send it a signal.
            Self::Exited(code) if code.cast_unsigned() >> 28 == 0xc => {
                write!(f, "crashed with status {code:#x}")
            }
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(number) => match signal_name(number) {
                Some(signal) => write!(f, "was killed by {signal}"),
                None => write!(f, "was killed by signal {number}"),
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
    members: Members,
}

impl ProcessGroup {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let (leader, members) = Members::spawn(command).map_err(|error| {
            let program = command.get_program().display();
            io::Error::new(error.kind(), format!("cannot start `{program}`: {error}"))
        })?;
        Ok(Self { leader, members })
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
                    self.members.kill();
                }
            } else if let Some(reason) = cancel
                .is_requested()
                .then_some(ExitReason::Cancelled)
                .or_else(&mut stop_reason)
            {
                self.members.ask_to_stop();
                stopping = Some((reason, Instant::now()));
            }
            sleep(pause);
            pause = (pause * 3 / 2).min(Duration::from_millis(25));
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.members.kill();
        let _ = self.leader.wait();
        self.members.wait();
    }
}
