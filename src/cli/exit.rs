//! Exit codes.

use std::process::ExitCode;

use randlab_schema::Verdict;

/// What a script learns from the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failed = 1,
    /// Wrong usage or unreadable input; nothing ran.
    Usage = 2,
    /// Nothing failed, but the run is incomplete.
    Inconclusive = 3,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// The flags that shape the exit code of a run.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct ExitArgs {
    /// Also exit with 1 when a suite fails by its own rule, which a perfect source often does
    #[arg(long)]
    strict: bool,

    /// Exit with 0 instead of 1 on a failure
    #[arg(long)]
    exit_zero: bool,
}

impl ExitArgs {
    /// Adds the flags of an earlier command.
    pub fn inherit(&mut self, earlier: Self) {
        self.strict |= earlier.strict;
        self.exit_zero |= earlier.exit_zero;
    }

    pub fn code(self, verdict: Verdict, any_suite_failed: bool) -> Exit {
        let failed = verdict == Verdict::Fail || (self.strict && any_suite_failed);
        match verdict {
            _ if failed && !self.exit_zero => Exit::Failed,
            Verdict::Inconclusive => Exit::Inconclusive,
            _ => Exit::Success,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exit_zero_hides_a_failure_but_not_a_gap() {
        let code = |strict, exit_zero, verdict| ExitArgs { strict, exit_zero }.code(verdict, true);
        assert_eq!(code(false, false, Verdict::Suspect), Exit::Success);
        assert_eq!(code(true, false, Verdict::Pass), Exit::Failed);
        assert_eq!(code(false, false, Verdict::Fail), Exit::Failed);
        assert_eq!(code(false, true, Verdict::Fail), Exit::Success);
        assert_eq!(code(true, true, Verdict::Inconclusive), Exit::Inconclusive);
    }
}
