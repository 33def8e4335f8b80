//! The flags that say where tasks run.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use randlab_supervisor::Cancel;
use signal_hook::consts::SIGHUP;

use crate::run::slurm::{self, Submission};
use crate::run::{Dispatched, IfTaken, Pending, Setup, local};

/// The `--jobs` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Jobs {
    /// How many cores to use; with Slurm, the most for one task [default: all]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn count(self) -> usize {
        self.jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Executor {
    /// On this machine
    Local,
    /// As Slurm job arrays; the input, the output and randlab must be on a shared file system
    Slurm,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Where to run")]
pub struct ExecutorArgs {
    #[command(flatten)]
    jobs: Jobs,

    /// Where the suites run [default: local]
    #[arg(long)]
    executor: Option<Executor>,

    /// One more argument for `sbatch`, such as --slurm-arg=--partition=short; repeats
    #[arg(long = "slurm-arg", value_name = "ARG", allow_hyphen_values = true)]
    slurm_args: Vec<String>,

    /// Submit to Slurm and return at once; `--resume` collects the results later
    #[arg(long)]
    pub detach: bool,
}

impl ExecutorArgs {
    /// Takes from an earlier command what this one leaves unsaid.
    pub fn inherit(&mut self, earlier: Self) {
        if self.executor.is_none() {
            self.executor = earlier.executor;
            self.slurm_args.splice(..0, earlier.slurm_args);
        }
        self.jobs.jobs = self.jobs.jobs.or(earlier.jobs.jobs);
    }

    /// Refuses flags that cannot work. A local run ends with its terminal; Slurm's jobs outlive it.
    pub fn prepare(&self, cancel: &Cancel) -> Result<()> {
        if self.executor == Some(Executor::Slurm) {
            return slurm::require(&self.slurm_args);
        }
        if !randlab_supervisor::ignores_hangup() {
            super::cancel_on_signals(&[SIGHUP], cancel)?;
        }
        ensure!(
            !self.detach && self.slurm_args.is_empty(),
            "`--detach` and `--slurm-arg` need `--executor slurm`"
        );
        Ok(())
    }

    /// Sees to jobs that still work in `out`, and returns them if they are to be left running.
    pub fn settle_earlier_jobs(&self, out: &Path, setup: &Setup) -> Result<Option<Submission>> {
        match Submission::active_in(out)? {
            Some(active) if setup.if_taken != IfTaken::Resume => {
                bail!(
                    "`{}` is in use by {active}; collect them with `--resume`, or `scancel` them",
                    out.display()
                )
            }
            Some(active) if !self.detach => active.wait(&setup.cancel).map(|()| None),
            active => Ok(active),
        }
    }

    /// Runs the tasks, longest first. `label` names one in progress lines.
    pub fn dispatch(
        &self,
        mut tasks: Vec<Pending<'_>>,
        out: &Path,
        cancel: &Cancel,
        label: impl Fn(Pending<'_>) -> String,
    ) -> Result<Dispatched> {
        tasks.sort_by(|a, b| b.task.demand.seconds.total_cmp(&a.task.demand.seconds));
        if self.executor != Some(Executor::Slurm) || tasks.is_empty() {
            return Ok(Dispatched::Ended(local::execute(
                tasks,
                self.jobs.count(),
                cancel,
                label,
            )));
        }
        let batch = slurm::submit(tasks, out, self.jobs.count(), &self.slurm_args)?;
        if self.detach && !cancel.is_requested() {
            return Ok(Dispatched::Detached(batch.submission));
        }
        Ok(batch.collect(cancel))
    }
}

/// What Slurm starts on a node.
#[derive(Debug, clap::Args)]
pub struct RunTaskArgs {
    list: PathBuf,

    #[arg(long, env = "SLURM_ARRAY_TASK_ID")]
    index: usize,
}

impl RunTaskArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        slurm::run_task(&self.list, self.index, cancel)
    }
}
