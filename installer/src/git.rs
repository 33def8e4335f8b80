//! Gets one commit out of a git repository.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use randlab_system::{Cancel, ExitReason, capture};

use crate::download::{AttemptError, RESPONSE_TIMEOUT, timed_out, with_retries};
use crate::hash::Hash;

/// For one git command. A stalled transfer ends sooner, through `GIT_HTTP_LOW_SPEED_TIME`.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// What git says when trying again may help.
const TRANSIENT_ERRORS: [&str; 8] = [
    "returned error: 5",
    "returned error: 429",
    "early EOF",
    "RPC failed",
    "Connection reset",
    "Could not resolve",
    "Failed to connect",
    "unable to connect",
];

pub struct Repository<'a> {
    /// A bare repository, or the `.git` of a clone.
    pub git_dir: &'a Path,
    pub cancel: &'a Cancel,
}

impl Repository<'_> {
    pub fn has(&self, commit: &Hash) -> bool {
        let found = self.resolve(commit.as_str());
        found.is_ok_and(|found| found == *commit)
    }

    /// The id of the commit that `name` stands for.
    pub fn resolve(&self, name: &str) -> Result<Hash> {
        let id = self.run(&["rev-parse", "--verify", &format!("{name}^{{commit}}")])?;
        id.trim().parse()
    }

    /// Makes this a new repository with `wanted` from `url`. Returns that commit or, if the
    /// publisher no longer has it, the one that it offers instead.
    pub fn fetch(&self, url: &str, wanted: &Hash) -> Result<Hash> {
        self.run(&["init", "--bare", "--quiet"])?;
        // git has no time limit for connecting, so a quick query with our own limit comes first.
        with_retries(self.cancel, || {
            self.attempt(&["ls-remote", "--", url, "HEAD"], RESPONSE_TIMEOUT)
        })?;
        let refspec = format!("{wanted}:refs/heads/pinned");
        if let Err(error) = self.run(&["fetch", "--depth=1", "--", url, &refspec]) {
            // Not every server hands out a commit by its id.
            let everything = [
                "+refs/heads/*:refs/remotes/origin/*",
                "+HEAD:refs/heads/offered",
            ];
            self.run(&[&["fetch", "--tags", "--", url], everything.as_slice()].concat())
                .map_err(|_| error)?;
        }
        if self.has(wanted) {
            return Ok(wanted.clone());
        }
        self.resolve("offered")
    }

    /// Writes the files of a commit as a tar archive, once every object has matched its id.
    pub fn export(&self, commit: &Hash, tar: &Path) -> Result<()> {
        self.run(&["fsck", "--no-dangling"])
            .with_context(|| format!("`{}` is damaged", self.git_dir.display()))?;
        let words = ["archive", "--format=tar", commit.as_str(), "-o"].map(OsStr::new);
        self.run(&[words.as_slice(), &[tar.as_os_str()]].concat())?;
        Ok(())
    }

    fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        with_retries(self.cancel, || self.attempt(arguments, TIME_LIMIT))
    }

    fn attempt(
        &self,
        arguments: &[impl AsRef<OsStr>],
        limit: Duration,
    ) -> Result<String, AttemptError> {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(self.git_dir);
        git.args(["-c", "core.autocrlf=false", "-c", "gc.auto=0"]);
        git.args(arguments).env("LC_ALL", "C");
        git.env("GIT_TERMINAL_PROMPT", "0");
        git.env("GIT_HTTP_LOW_SPEED_LIMIT", "1");
        git.env(
            "GIT_HTTP_LOW_SPEED_TIME",
            (2 * RESPONSE_TIMEOUT).as_secs().to_string(),
        );
        git.env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        let output = capture(git, limit, self.cancel)?;
        if output.reason.is_success() {
            return Ok(output.stdout);
        }
        if output.reason == ExitReason::TimedOut && limit == RESPONSE_TIMEOUT {
            return Err(AttemptError::Permanent(timed_out()));
        }
        let mut lines = output.stderr.lines();
        let error = match lines.find_map(|line| line.strip_prefix("fatal: ")) {
            // Drops git's mention of the URL, which the caller's message already has.
            Some(line) => anyhow!("{}", line.rsplit("': ").next().unwrap_or(line)),
            None => anyhow!("git {}", output.reason),
        };
        let is_transient = TRANSIENT_ERRORS
            .iter()
            .any(|words| output.stderr.contains(words));
        Err(if is_transient {
            AttemptError::Transient(error)
        } else {
            AttemptError::Permanent(error)
        })
    }
}
