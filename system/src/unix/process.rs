//! Process groups.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

pub use std::io::pipe;

/// A child and everything that it starts.
pub struct Members {
    group: Pid,
    /// Absent only if it could not be started, which is no reason to give up the work.
    watchdog: Option<Child>,
}

impl Members {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let leader = command.process_group(0).spawn()?;
        let members = Self {
            group: Pid::from_raw(leader.id().cast_signed()),
            watchdog: start_watchdog(&leader).ok(),
        };
        Ok((leader, members))
    }

    pub fn ask_to_stop(&self) {
        // Fails only when the group is already gone.
        let _ = killpg(self.group, Signal::SIGTERM);
    }

    pub fn kill(&self) {
        let _ = killpg(self.group, Signal::SIGKILL);
    }

    /// Tidies up after [`Self::kill`].
    pub fn wait(&mut self) {
        let _ = self.watchdog.as_mut().map(Child::wait);
    }
}

/// Keeps `kill -9` of randlab from leaving an engine, or anything that it started, running.
///
/// The watchdog is a shell in the leader's group. It waits on a pipe that only randlab holds, and
/// kills the group when the pipe closes. It ignores the SIGTERM that asks the group to stop.
fn start_watchdog(leader: &Child) -> io::Result<Child> {
    super::shell::command("trap '' TERM HUP; read -r line; kill -s KILL 0")
        .env_clear()
        .process_group(leader.id().cast_signed())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

/// The signal that ended a program which has no exit code.
pub fn signal_of(status: ExitStatus) -> i32 {
    status.signal().unwrap_or_default()
}

pub fn signal_name(number: i32) -> Option<&'static str> {
    Signal::try_from(number).ok().map(Signal::as_str)
}

/// Whether this process may install the system's packages.
pub fn is_administrator() -> bool {
    nix::unistd::geteuid().is_root()
}
