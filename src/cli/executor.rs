//! The flags that say where tasks run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use randlab_core::executor::slurm;
use randlab_core::request::Executor;
use randlab_system::Cancel;

use super::values::one_of;

/// The `--jobs` flag.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Jobs {
    /// How many cores to use; with Slurm, the most for one task [default: all]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Where to run")]
pub struct ExecutorArgs {
    #[command(flatten)]
    pub jobs: Jobs,

    /// Where the suites run. For `slurm`, the input, the output and randlab must be on a shared
    /// file system [default: local]
    #[arg(long, value_parser = one_of::<Executor>())]
    pub executor: Option<Executor>,

    /// One more argument for `sbatch`, such as --slurm-arg=--partition=short; repeats
    #[arg(long = "slurm-arg", value_name = "ARG", allow_hyphen_values = true)]
    pub slurm_args: Vec<String>,

    /// Submit to Slurm and return at once; `--resume` collects the results later
    #[arg(long)]
    pub detach: bool,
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
