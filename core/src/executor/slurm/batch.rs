//! Submitting tasks as job arrays, and collecting them.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use randlab_adapters::{PartOutput, Parts};
use randlab_system::Monitor;
use randlab_system::shell_line;

use super::arrays::{self, Resources, Work};
use super::client::{self, JobId};
use super::queue::{State, explain_block};
use super::submission::{Entry, Submission};
use super::watch;
use crate::run::{Losses, PartFolder, PartsToRun, Pending, Setup, TaskListener};

/// How long a network file system may take to show what a node has written.
const VISIBILITY_DELAY: Duration = Duration::from_secs(60);

/// Tasks that have been submitted.
pub struct Batch<'a> {
    pub submission: Submission,
    arrays: Vec<(JobId, Vec<Work<'a>>)>,
    /// The tasks whose parts are to be put together.
    in_parts: Vec<Pending<'a>>,
}

/// Submits every task, or none: if Slurm refuses an array, the earlier ones are cancelled.
pub fn submit<'a>(tasks: Vec<Pending<'a>>, out: &Path, setup: &Setup<'_>) -> Result<Batch<'a>> {
    let (jobs, monitor) = (setup.request.threads(), setup.monitor);
    let mut batch = Batch {
        submission: Submission::new(out)?,
        arrays: Vec::new(),
        in_parts: Vec::new(),
    };
    let mut work = Vec::new();
    for pending in tasks {
        // An earlier error must not be taken for this attempt's result.
        pending.run.folder.clear_task(pending.task.suite())?;
        let parts = &pending.task.demand.parts;
        if parts.is_empty() {
            work.push(Work {
                pending,
                part: None,
            });
            continue;
        }
        batch.in_parts.push(pending);
        let saved = part_folder(pending);
        for &part in parts.iter().filter(|&&part| saved.settled(part).is_none()) {
            saved.remove(part)?;
            let part = Some(part);
            work.push(Work { pending, part });
        }
    }
    for (resources, tasks) in arrays::group(work, jobs, client::longest_array()?) {
        if let Err(error) = batch.submit_array(resources, tasks, setup) {
            if !batch.submission.jobs.is_empty() {
                watch::stop(&batch.submission.jobs, monitor);
            }
            return Err(error);
        }
    }
    if !batch.arrays.is_empty() {
        monitor.note(format!("submitted {}", batch.submission));
    }
    Ok(batch)
}

fn part_folder(Pending { run, task }: Pending<'_>) -> PartFolder {
    PartFolder::of(&run.folder, task.suite(), PartsToRun::Unfinished)
}

fn entry(&Work { pending, part }: &Work<'_>) -> Result<Entry> {
    let folder = std::path::absolute(pending.run.folder.path())?;
    Ok(Entry(folder, pending.task.suite(), part))
}

impl<'a> Batch<'a> {
    fn submit_array(
        &mut self,
        resources: Resources,
        tasks: Vec<Work<'a>>,
        setup: &Setup<'_>,
    ) -> Result<()> {
        let entries = tasks.iter().map(entry).collect::<Result<_>>()?;
        let logs = self.submission.folder.clone();
        let job = self.submission.add_array(resources.cpus, entries, |list| {
            let program = match setup.program {
                [] => shell_line([&*std::env::current_exe()?.to_string_lossy()]),
                words => shell_line(words),
            };
            let list = shell_line([&*list.to_string_lossy()]);
            let script = format!("exec {program} run-task {list}");
            let extra = &setup.request.slurm_args;
            client::submit(&script, tasks.len(), resources, &logs, extra)
        })?;
        self.arrays.push((job, tasks));
        Ok(())
    }

    /// Waits for the jobs, and says what became of each task that left no results. Fails if
    /// Slurm stops answering.
    pub fn collect(self, monitor: &Monitor) -> Result<Losses> {
        let states = self.submission.until_ended(monitor)?;
        let ended = Instant::now();
        let mut losses = Losses::default();
        for (job, tasks) in &self.arrays {
            for (index, work) in tasks.iter().enumerate() {
                let (state, result) = (states.get(&(*job, index)), entry(work)?.result_path());
                while state == Some(&State::Completed)
                    && !result.exists()
                    && ended.elapsed() < VISIBILITY_DELAY
                    && !monitor.cancel.is_requested()
                {
                    std::thread::sleep(Duration::from_millis(250));
                }
                if result.exists() {
                    continue;
                }
                let cause = self.explain_loss(*job, index, state);
                match work.part {
                    Some(part) => part_folder(work.pending).save(part, &PartOutput::lost(cause))?,
                    None => losses.record(work.pending, cause),
                }
            }
        }
        for &pending in &self.in_parts {
            let (Pending { run, task }, listener) = (pending, &TaskListener::SILENT);
            let joined = run.execute(task, PartsToRun::Nothing, 1, &monitor.cancel, listener);
            if let Err(error) = joined {
                losses.record(pending, format!("{error:#}"));
            }
        }
        Ok(losses)
    }

    fn explain_loss(&self, job: JobId, index: usize, state: Option<&State>) -> String {
        let ending = match state {
            Some(State::Cancelled) => "was cancelled",
            Some(State::Blocked(reason)) => &format!("can never start: {}", explain_block(reason)),
            Some(State::OutOfTime) => {
                "ran out of time (allow more with `--slurm-arg=--time=MINUTES`)"
            }
            Some(State::OutOfMemory) => {
                "ran out of memory (allow more with `--slurm-arg=--mem=SIZE`)"
            }
            Some(State::Failed) => "failed",
            Some(State::Completed) => "left no results (is the folder on a shared file system?)",
            Some(State::Waiting(_) | State::Running) | None => "was cancelled or lost",
        };
        let log = self.submission.folder.join(format!("{job}_{index}.log"));
        let log = fs_err::read_to_string(log).unwrap_or_default();
        let last_line = log
            .lines()
            .last()
            .map_or(String::new(), |line| format!("; its log ends: {line:.300}"));
        format!("Slurm task {job}_{index} {ending}{last_line}")
    }
}
