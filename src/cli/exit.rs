//! Exit codes.

use randlab_core::request::ExitPolicy;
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

impl Exit {
    pub fn of(verdict: Verdict, any_suite_failed: bool, policy: ExitPolicy) -> Self {
        let failed = verdict == Verdict::Fail || (policy.strict && any_suite_failed);
        match verdict {
            _ if failed && !policy.exit_zero => Self::Failed,
            Verdict::Inconclusive => Self::Inconclusive,
            _ => Self::Success,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exit_zero_hides_a_failure_but_not_a_gap() {
        let code =
            |strict, exit_zero, verdict| Exit::of(verdict, true, ExitPolicy { strict, exit_zero });
        assert_eq!(code(false, false, Verdict::Suspect), Exit::Success);
        assert_eq!(code(true, false, Verdict::Pass), Exit::Failed);
        assert_eq!(code(false, false, Verdict::Fail), Exit::Failed);
        assert_eq!(code(false, true, Verdict::Fail), Exit::Success);
        assert_eq!(code(true, true, Verdict::Inconclusive), Exit::Inconclusive);
    }
}
