//! The files that say what was submitted, for the nodes and for a later command.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_schema::text::counted;
use randlab_schema::{SCHEMA_VERSION, SuiteId};
use randlab_system::Cancel;
use randlab_system::{Monitor, files};
use serde::{Deserialize, Serialize};

use super::client::{self, JobId};
use super::queue::{Queue, explain_block};
use super::watch::{self, States};
use crate::run::{PartFolder, PartsToRun, Run, RunFolder, TaskListener};

const SUBMISSION_FILE: &str = "submission.json";

/// The jobs that were submitted for an output folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct Submission {
    schema_version: u32,
    pub(super) jobs: Vec<JobId>,
    tasks: usize,
    /// Where the jobs' lists and logs are kept until their results are collected.
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

/// What the tasks of one array are, by index.
#[derive(Serialize, Deserialize)]
struct ArrayFile {
    schema_version: u32,
    threads: usize,
    tasks: Vec<Entry>,
}

/// A run's folder, one of its suites, and the part of it if it is not all.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry(pub PathBuf, pub SuiteId, #[serde(default)] pub Option<u32>);

impl Entry {
    /// The file that the task leaves.
    pub fn result_path(&self) -> PathBuf {
        let Self(folder, suite, part) = self;
        let folder = RunFolder::at(folder);
        match *part {
            Some(part) => PartFolder::of(&folder, *suite, PartsToRun::Nothing).file(part),
            None => folder.task_path(*suite),
        }
    }
}

impl Submission {
    /// One with no jobs yet.
    pub(super) fn new(out: &Path) -> Result<Self> {
        Ok(Self {
            schema_version: SCHEMA_VERSION,
            jobs: Vec::new(),
            tasks: 0,
            folder: std::path::absolute(RunFolder::at(out).scratch().join("slurm"))?,
        })
    }

    /// The jobs of an earlier command that still work in `out`, if any do.
    pub fn active_in(out: &Path) -> Result<Option<Self>> {
        let folder = Self::new(out)?.folder;
        let path = folder.join(SUBMISSION_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let submission = Self {
            folder,
            ..files::read_json(&path, SCHEMA_VERSION)?
        };
        let queue = submission.queue().with_context(|| {
            format!(
                "cannot tell whether {submission} have ended; if they have, delete `{}`",
                path.display()
            )
        })?;
        Ok((queue.active() > 0).then_some(submission))
    }

    /// Writes the list of an array's tasks, and records the job that `submit` makes of it.
    pub(super) fn add_array(
        &mut self,
        threads: usize,
        tasks: Vec<Entry>,
        submit: impl FnOnce(&Path) -> Result<JobId>,
    ) -> Result<JobId> {
        let (list, length) = (self.list_path(self.jobs.len()), tasks.len());
        let array = ArrayFile {
            schema_version: SCHEMA_VERSION,
            threads,
            tasks,
        };
        fs_err::create_dir_all(&self.folder)?;
        files::write_json(&list, &array)?;
        let job = submit(&list)?;
        self.jobs.push(job);
        self.tasks += length;
        files::write_json(&self.folder.join(SUBMISSION_FILE), self)?;
        Ok(job)
    }

    fn list_path(&self, array: usize) -> PathBuf {
        self.folder.join(format!("array-{array}.json"))
    }

    /// Absence from a listing is not an ending, so this fails if a job is unlisted and still owes
    /// results.
    fn queue(&self) -> Result<Queue> {
        let queue = Queue::of(&self.jobs)?;
        let jobs = self.jobs.iter().enumerate();
        for (array, job) in jobs.filter(|(_, job)| queue.unlisted.contains(job)) {
            let array: ArrayFile = files::read_json(&self.list_path(array), SCHEMA_VERSION)?;
            ensure!(
                array.tasks.iter().all(|task| task.result_path().exists()),
                "`squeue` does not list job {job}, nor say that it has ended"
            );
        }
        Ok(queue)
    }

    pub(super) fn until_ended(&self, monitor: &Monitor) -> Result<States> {
        watch::until_ended(&self.jobs, self.tasks, || self.queue(), monitor)
    }

    pub fn wait(&self, monitor: &Monitor) -> Result<()> {
        monitor.note(format!("waiting for {self}; Ctrl-C cancels them"));
        self.until_ended(monitor)?;
        Ok(monitor.cancel.check()?)
    }

    /// For jobs that nobody will watch.
    pub fn warn_if_blocked(&self, monitor: &Monitor) {
        let queue = self.queue().unwrap_or_default();
        for &job in &self.jobs {
            if let Some(reason) = queue.block(job) {
                let why = explain_block(reason);
                monitor.warn(format!("Slurm job {job} may never start: {why}"));
            }
        }
    }
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} in Slurm job {}",
            counted(self.tasks as u64, "task"),
            client::listed(&self.jobs)
        )
    }
}

/// On a node: carries out task `index` of the array that `list` describes.
pub fn run_task(list: &Path, index: usize, cancel: &Cancel) -> Result<()> {
    let array: ArrayFile = files::read_json(list, SCHEMA_VERSION)?;
    let entry = (array.tasks.get(index))
        .with_context(|| format!("`{}` has no task {index}", list.display()))?;
    let Entry(folder, suite, part) = entry;
    let run = Run::open(RunFolder::at(folder))?;
    let mut tasks = run.file.plan.tasks.iter();
    let task = tasks.find(|task| task.suite() == *suite).with_context(|| {
        format!(
            "the plan in `{}` has no task for `{suite}`",
            folder.display()
        )
    })?;
    let parts = part.map_or(PartsToRun::Unfinished, PartsToRun::Only);
    run.execute(task, parts, array.threads, cancel, &TaskListener::SILENT)?;
    // An engine that cannot be started gets to no part, and waiting for the file would not help.
    ensure!(
        entry.result_path().exists(),
        "`{suite}` could not be started"
    );
    Ok(())
}
