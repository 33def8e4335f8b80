//! Submitting tasks as job arrays, collecting them, and running one of them on a node.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use randlab_common::{Monitor, files};
use randlab_schema::text::counted;
use randlab_schema::{SCHEMA_VERSION, SuiteId};
use randlab_supervisor::{Cancel, shell_line};
use serde::{Deserialize, Serialize};

use super::client::{self, JobId, State};
use super::{arrays, watch};
use crate::run::{Losses, Pending, Run, RunFolder, TaskListener};

const SUBMISSION_FILE: &str = "submission.json";

/// How long a network file system may take to show what a node has written.
const VISIBILITY_DELAY: Duration = Duration::from_secs(60);

/// The jobs that were submitted for an output folder.
#[derive(Debug, Serialize, Deserialize)]
pub struct Submission {
    schema_version: u32,
    jobs: Vec<JobId>,
    tasks: usize,
}

/// What the tasks of one array are, by index.
#[derive(Serialize, Deserialize)]
struct ArrayFile {
    schema_version: u32,
    threads: usize,
    tasks: Vec<(PathBuf, SuiteId)>,
}

/// Tasks that have been submitted.
pub struct Batch<'a> {
    pub submission: Submission,
    folder: PathBuf,
    arrays: Vec<(JobId, Vec<Pending<'a>>)>,
}

/// Where the lists and logs of `out`'s jobs are kept until their results are collected.
fn batch_folder(out: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(
        RunFolder::at(out).scratch().join("slurm"),
    )?)
}

/// Submits every task, or none: if Slurm refuses an array, the earlier ones are cancelled.
pub fn submit<'a>(
    tasks: Vec<Pending<'a>>,
    out: &Path,
    jobs: usize,
    extra: &[String],
    monitor: &Monitor,
) -> Result<Batch<'a>> {
    let submission = Submission {
        schema_version: SCHEMA_VERSION,
        jobs: Vec::new(),
        tasks: 0,
    };
    let mut batch = Batch {
        submission,
        folder: batch_folder(out)?,
        arrays: Vec::new(),
    };
    fs_err::create_dir_all(&batch.folder)?;
    for (resources, tasks) in arrays::group(tasks, jobs) {
        if let Err(error) = batch.submit_array(resources, tasks, extra) {
            if !batch.arrays.is_empty() {
                watch::stop(&batch.submission.jobs, monitor);
            }
            return Err(error);
        }
    }
    monitor.note(format!("submitted {}", batch.submission));
    Ok(batch)
}

impl<'a> Batch<'a> {
    fn submit_array(
        &mut self,
        resources: arrays::Resources,
        tasks: Vec<Pending<'a>>,
        extra: &[String],
    ) -> Result<()> {
        let entry = |Pending { run, task }: &Pending<'_>| {
            // An earlier error must not be taken for this attempt's result.
            run.folder.clear_task(task.suite())?;
            Ok((std::path::absolute(run.folder.path())?, task.suite()))
        };
        let entries = tasks.iter().map(entry).collect::<Result<_>>()?;
        let list = self
            .folder
            .join(format!("array-{}.json", self.arrays.len()));
        files::write_json(
            &list,
            &ArrayFile {
                schema_version: SCHEMA_VERSION,
                threads: resources.cpus,
                tasks: entries,
            },
        )?;

        let program = std::env::current_exe()?;
        let script = shell_line([
            "exec",
            &program.to_string_lossy(),
            "run-task",
            &list.to_string_lossy(),
        ]);
        let job = client::submit(&script, tasks.len(), resources, &self.folder, extra)?;
        self.submission.jobs.push(job);
        self.submission.tasks += tasks.len();
        self.arrays.push((job, tasks));
        files::write_json(&self.folder.join(SUBMISSION_FILE), &self.submission)
    }

    /// Waits for the jobs, and says what became of each task that left no results. Fails if
    /// Slurm stops answering.
    pub fn collect(self, monitor: &Monitor) -> Result<Losses> {
        let states = watch::until_ended(&self.submission.jobs, self.submission.tasks, monitor)?;
        let ended = Instant::now();
        let mut losses = Losses::default();
        for (job, tasks) in &self.arrays {
            for (index, &pending) in tasks.iter().enumerate() {
                let state = states.get(&(*job, index)).copied();
                let is_missing = || !pending.run.folder.task_path(pending.task.suite()).exists();
                while state == Some(State::Completed)
                    && is_missing()
                    && ended.elapsed() < VISIBILITY_DELAY
                    && !monitor.cancel.is_requested()
                {
                    std::thread::sleep(Duration::from_millis(250));
                }
                if is_missing() {
                    losses.record(pending, self.explain_loss(*job, index, state));
                }
            }
        }
        Ok(losses)
    }

    fn explain_loss(&self, job: JobId, index: usize, state: Option<State>) -> String {
        let ending = match state {
            Some(State::Cancelled) => "was cancelled",
            Some(State::OutOfTime) => {
                "ran out of time (allow more with `--slurm-arg=--time=MINUTES`)"
            }
            Some(State::OutOfMemory) => {
                "ran out of memory (allow more with `--slurm-arg=--mem=SIZE`)"
            }
            Some(State::Failed) => "failed",
            Some(State::Completed) => "left no results (is the folder on a shared file system?)",
            Some(State::Active) | None => "was cancelled or lost",
        };
        let log = fs_err::read_to_string(self.folder.join(format!("{job}_{index}.log")))
            .unwrap_or_default();
        let last_line = log
            .lines()
            .last()
            .map_or(String::new(), |line| format!("; its log ends: {line:.300}"));
        format!("Slurm task {job}_{index} {ending}{last_line}")
    }
}

impl Submission {
    /// The jobs of an earlier command that still work in `out`, if any do.
    pub fn active_in(out: &Path) -> Result<Option<Self>> {
        let path = batch_folder(out)?.join(SUBMISSION_FILE);
        if !path.exists() {
            return Ok(None);
        }
        let submission: Self = files::read_json(&path, SCHEMA_VERSION)?;
        let queue = client::queue(&submission.jobs).with_context(|| {
            format!(
                "cannot tell whether {submission} have ended; if they have, delete `{}`",
                path.display()
            )
        })?;
        Ok((watch::active(&queue) > 0).then_some(submission))
    }

    pub fn wait(&self, monitor: &Monitor) -> Result<()> {
        monitor.note(format!("waiting for {self}; Ctrl-C cancels them"));
        watch::until_ended(&self.jobs, self.tasks, monitor)?;
        Ok(monitor.cancel.check()?)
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
    let (folder, suite) = array
        .tasks
        .get(index)
        .with_context(|| format!("`{}` has no task {index}", list.display()))?;
    let run = Run::open(RunFolder::at(folder))?;
    let task = run
        .file
        .plan
        .tasks
        .iter()
        .find(|task| task.suite() == *suite);
    let task = task.with_context(|| {
        format!(
            "the plan in `{}` has no task for `{suite}`",
            folder.display()
        )
    })?;
    let unheard = TaskListener {
        progress: &|_| {},
        checkpoint: &|_| {},
    };
    run.execute(task, array.threads, cancel, &unheard).map(drop)
}
