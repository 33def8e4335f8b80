//! Slurm's command-line programs: `sbatch`, `squeue` and `scancel`.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use randlab_supervisor::{Cancel, capture};
use serde::{Deserialize, Serialize};

use super::arrays::Resources;

const REPLY_TIME_LIMIT: Duration = Duration::from_secs(120);

/// The id of a job array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobId(u64);

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Ids as Slurm's programs take them.
pub fn listed(jobs: &[JobId]) -> String {
    jobs.iter()
        .map(JobId::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

/// Where one task of an array stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Waiting, running or tidying up.
    Active,
    Completed,
    Cancelled,
    OutOfTime,
    OutOfMemory,
    /// Its program, its node or its reservation failed.
    Failed,
}

impl State {
    fn parse(word: &str) -> Self {
        match word {
            "COMPLETED" => Self::Completed,
            "CANCELLED" => Self::Cancelled,
            "TIMEOUT" | "DEADLINE" => Self::OutOfTime,
            "OUT_OF_MEMORY" => Self::OutOfMemory,
            "FAILED" | "NODE_FAIL" | "BOOT_FAIL" | "PREEMPTED" | "REVOKED" => Self::Failed,
            _ => Self::Active,
        }
    }
}

/// The tasks that Slurm still remembers, by array and index.
pub type Queue = HashMap<(JobId, usize), State>;

/// Fails unless this machine can submit jobs with these `sbatch` arguments, and follow them.
pub fn require(extra: &[String]) -> Result<()> {
    ensure!(
        !(extra.iter()).any(|word| word.starts_with("-M") || word.starts_with("--clusters")),
        "name the cluster in `SLURM_CLUSTERS` instead of `--slurm-arg`, so that `squeue` and `scancel` ask the same one"
    );
    for program in ["sbatch", "squeue", "scancel"] {
        which::which(program).ok().with_context(|| {
            format!("`--executor slurm` needs `{program}` on PATH; run this on a node that can submit jobs")
        })?;
    }
    Ok(())
}

/// Submits `script` as an array of `length` tasks, whose logs go to `logs/JOB_INDEX.log`.
pub fn submit(
    script: &str,
    length: usize,
    resources: Resources,
    logs: &Path,
    extra: &[String],
) -> Result<JobId> {
    let logs = logs.display().to_string().replace('%', "%%");
    let mut command = Command::new("sbatch");
    command
        .args(["--parsable", "--job-name=randlab", "--ntasks=1"])
        .arg(format!("--array=0-{}", length - 1))
        .arg(format!("--cpus-per-task={}", resources.cpus))
        .arg(format!("--mem={}M", resources.mebibytes))
        .arg(format!("--time={}", resources.minutes))
        .arg(format!("--output={logs}/%A_%a.log"))
        .arg(format!("--wrap={script}"))
        // Last, so that they override ours.
        .args(extra);
    let reply = ask(command)?;
    // The reply is `ID` or `ID;CLUSTER`, after any notices of the site's.
    let id = reply
        .lines()
        .rev()
        .find_map(|line| line.split(';').next()?.trim().parse().ok());
    id.map(JobId)
        .with_context(|| format!("`sbatch` gave no job id: {}", reply.trim()))
}

pub fn queue(jobs: &[JobId]) -> Result<Queue> {
    let mut command = Command::new("squeue");
    command.args(["--noheader", "--array", "--states=all", "--format=%F %K %T"]);
    command.arg(format!("--jobs={}", listed(jobs)));
    match ask(command) {
        Ok(reply) => Ok(reply.lines().filter_map(parse_row).collect()),
        // Slurm forgets a job a few minutes after its end.
        Err(error) if error.to_string().contains("Invalid job id") => Ok(Queue::new()),
        Err(error) => Err(error),
    }
}

fn parse_row(row: &str) -> Option<((JobId, usize), State)> {
    let mut words = row.split_whitespace();
    let task = (
        JobId(words.next()?.parse().ok()?),
        words.next()?.parse().ok()?,
    );
    Some((task, State::parse(words.next()?)))
}

pub fn cancel(jobs: &[JobId]) -> Result<()> {
    let mut command = Command::new("scancel");
    command.args(jobs.iter().map(JobId::to_string));
    ask(command)
        .map(drop)
        .with_context(|| format!("run `scancel {}` yourself", listed(jobs)))
}

/// Never interrupted: an id that was lost to Ctrl-C would be a job that nobody cancels.
fn ask(command: Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let reply = capture(command, REPLY_TIME_LIMIT, &Cancel::default())?;
    if !reply.reason.is_success() {
        bail!("`{program}` {}: {}", reply.reason, reply.stderr.trim());
    }
    Ok(reply.stdout)
}
