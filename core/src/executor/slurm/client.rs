//! Slurm's command-line programs: `sbatch`, `squeue`, `scancel` and `scontrol`.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use randlab_system::{Cancel, capture};
use serde::{Deserialize, Serialize};

use super::arrays::Resources;

const REPLY_TIME_LIMIT: Duration = Duration::from_secs(120);

/// The id of a job array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobId(pub u64);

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

/// Fails unless this machine can submit jobs with these `sbatch` arguments, and follow them.
pub fn require(extra: &[String]) -> Result<()> {
    let given = |short: &str, long: &[&str]| {
        let mut flags = extra.iter().filter_map(|word| word.split('=').next());
        flags.any(|flag| flag.starts_with(short) || long.contains(&flag))
    };
    ensure!(
        !given("-M", &["--cluster", "--clusters"]),
        "name the cluster in `SLURM_CLUSTERS` instead of `--slurm-arg`, so that `squeue` and `scancel` ask the same one"
    );
    ensure!(
        !given("-W", &["--wait"]),
        "leave `--wait` out of `--slurm-arg`: randlab waits for its jobs itself"
    );
    ensure!(
        cluster().is_none_or(|name| name != "all" && !name.contains(',')),
        "name only one cluster in `SBATCH_CLUSTERS` or `SLURM_CLUSTERS`, so that randlab knows where its jobs are"
    );
    for program in ["sbatch", "squeue", "scancel"] {
        which::which(program).ok().with_context(|| {
            format!("`--executor slurm` needs `{program}` on PATH; run this on a node that can submit jobs")
        })?;
    }
    Ok(())
}

/// `sbatch` reads both of these, and the other programs only the second.
const CLUSTER_VARIABLES: [&str; 2] = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"];

fn cluster() -> Option<String> {
    let mut names = CLUSTER_VARIABLES.iter().flat_map(std::env::var);
    names.find(|name| !name.is_empty())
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
    // `sbatch` refuses two ways of asking for one thing, so the user's stands alone.
    let unless_given =
        |rival: &str, ours| (!extra.iter().any(|word| word.starts_with(rival))).then_some(ours);
    let mut command = Command::new("sbatch");
    command
        // With it, `sbatch` gives the id only when the job has ended.
        .env_remove("SBATCH_WAIT")
        .args(["--parsable", "--job-name=randlab", "--ntasks=1"])
        .arg(format!("--array=0-{}", length - 1))
        .args(unless_given(
            "--cpus-per-gpu",
            format!("--cpus-per-task={}", resources.cpus),
        ))
        .args(unless_given(
            "--mem-per-",
            format!("--mem={}M", resources.mebibytes),
        ))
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

/// The most tasks that an array may have here.
pub fn longest_array() -> Result<usize> {
    /// Slurm's default, for a site that does not let users see its settings.
    const DEFAULT: usize = 1001;
    let mut command = Command::new("scontrol");
    command.args(["show", "config"]);
    let longest = array_limit(&ask(command).unwrap_or_default()).unwrap_or(DEFAULT);
    ensure!(
        longest > 0,
        "this cluster allows no job arrays (its `MaxArraySize` is 0); run randlab inside one job, without `--executor slurm`"
    );
    Ok(longest)
}

/// `MaxArraySize` limits a task's index, and `max_array_tasks` their number.
fn array_limit(configuration: &str) -> Option<usize> {
    let limit = |key| {
        let (_, rest) = configuration.split_once(key)?;
        let mut words = rest.trim_start_matches([' ', '=']).split([',', '\n']);
        words.next()?.trim().parse().ok()
    };
    let keys = ["MaxArraySize", "max_array_tasks"];
    keys.into_iter().filter_map(limit).min()
}

/// What `squeue` says of these jobs, or `None` if it says that there is no such job. Slurm forgets
/// a job a few minutes after its end, but says so only when asked for that job alone.
pub fn list(jobs: &[JobId], format: &str) -> Result<Option<String>> {
    let mut command = unfiltered("squeue");
    command.args(["--noheader", "--array", "--all", "--states=all"]);
    command.arg(format!("--format={format}"));
    command.arg(format!("--jobs={}", listed(jobs)));
    match ask(command) {
        Err(error) if error.to_string().contains("Invalid job id") => Ok(None),
        reply => reply.map(Some),
    }
}

/// `squeue` or `scancel`, without variables such as `SQUEUE_PARTITION` and `SCANCEL_STATE`, with
/// which a user narrows what they act on.
fn unfiltered(program: &str) -> Command {
    let prefix = format!("{}_", program.to_uppercase());
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with(&prefix) {
            command.env_remove(name);
        }
    }
    command
}

pub fn cancel(jobs: &[JobId]) -> Result<()> {
    let mut command = unfiltered("scancel");
    command.args(jobs.iter().map(JobId::to_string));
    ask(command)
        .map(drop)
        .with_context(|| format!("run `scancel {}` yourself", listed(jobs)))
}

/// Never interrupted: an id that was lost to Ctrl-C would be a job that nobody cancels.
fn ask(mut command: Command) -> Result<String> {
    if let Some(name) = cluster() {
        command.envs(CLUSTER_VARIABLES.map(|variable| (variable, &name)));
    }
    let program = command.get_program().display().to_string();
    let reply = capture(command, REPLY_TIME_LIMIT, &Cancel::default())?;
    if !reply.reason.is_success() {
        bail!("`{program}` {}: {}", reply.reason, reply.stderr.trim());
    }
    Ok(reply.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_of_the_two_limits_on_arrays_holds() {
        let size = "MaxArraySize            = 40001\nMaxJobCount = 7\n";
        assert_eq!(array_limit(size), Some(40_001));
        let both = format!("{size}SchedulerParameters     = defer,max_array_tasks=500,x=1\n");
        assert_eq!(array_limit(&both), Some(500));
        assert_eq!(array_limit(""), None);
    }
}
