//! Carries out plans. A run is begun ([`Setup::begin`]), its pending tasks are handed to an
//! executor, each task saves its own results, and the run is finished from what is on disk.

mod begin;
mod finish;
pub mod folder;
pub mod local;
mod out;
mod records;
pub mod slurm;
mod task;

use std::collections::HashMap;
use std::path::PathBuf;

pub use begin::{IfTaken, Setup};
pub use folder::RunFolder;
pub use out::OutFolder;
use randlab_schema::SuiteId;
pub use records::Invocation;
use records::{PlanFile, TaskFile};

use crate::plan::Task;

/// A run folder and its plan.
pub struct Run {
    pub folder: RunFolder,
    pub file: PlanFile,
}

/// A task that has yet to give results, and its run.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    pub run: &'a Run,
    pub task: &'a Task,
}

impl Run {
    pub fn open(folder: RunFolder) -> anyhow::Result<Self> {
        Ok(Self {
            file: folder.plan()?,
            folder,
        })
    }

    /// The tasks that have no results yet, or ended in an error.
    pub fn pending(&self) -> impl Iterator<Item = Pending<'_>> {
        let tasks = self.file.plan.tasks.iter();
        let unfinished = tasks.filter(|task| {
            self.results_of(task)
                .is_none_or(|record| record.has_error())
        });
        unfinished.map(|task| Pending { run: self, task })
    }

    fn results_of(&self, task: &Task) -> Option<TaskFile> {
        self.folder
            .task(task.suite())
            .filter(|record| record.answers(task, &self.file.input))
    }
}

/// What became of the tasks that were handed to an executor.
pub enum Dispatched {
    Ended(Losses),
    /// They go on without us.
    Detached(slurm::Submission),
    /// Slurm stopped answering, so they may still be running.
    OutOfTouch,
}

/// Why tasks left no results, as far as their executor knows.
#[derive(Default)]
pub struct Losses(HashMap<(PathBuf, SuiteId), String>);

impl Losses {
    pub fn record(&mut self, Pending { run, task }: Pending<'_>, cause: String) {
        self.0
            .insert((run.folder.path().to_owned(), task.suite()), cause);
    }

    fn cause(&self, run: &Run, task: &Task) -> &str {
        let cause = self.0.get(&(run.folder.path().to_owned(), task.suite()));
        cause.map_or("it did not get to run to its end", String::as_str)
    }
}
