//! A run that has begun, and which of its tasks still lack results.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use randlab_adapters::SharedEstimates;
use randlab_input::{Feed, Listener};
use randlab_schema::{Evidence, SuiteId};

use super::folder::RunFolder;
use super::records::{PlanFile, TaskFile};
use super::saved;
use crate::plan::Task;

/// A run folder and its plan.
pub struct Run {
    pub folder: RunFolder,
    pub file: PlanFile,
    pub(super) is_in_study: bool,
    pub(super) feed: SharedFeed,
    pub(super) estimates: SharedEstimates,
    /// Whether an earlier command finished it, so that its files are left as they are.
    pub(super) is_finished: bool,
    /// Whether its folder is thrown away, so that nothing is saved for `--resume`.
    pub(super) is_temporary: bool,
    pub(super) between: OnceLock<Between>,
}

/// What the tests between streams add to a run on all of them together.
#[derive(Clone, Debug, Default)]
pub struct Between {
    pub evidence: Vec<Evidence>,
    pub finding: Option<String>,
    pub errors: Vec<String>,
}

/// The feed of a run's input, and the listeners that no task has taken yet.
#[derive(Default)]
pub(super) struct SharedFeed {
    pub listeners: Mutex<HashMap<SuiteId, Listener>>,
    pub feed: Mutex<Option<Feed>>,
}

/// A task that has yet to give results, and its run.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    pub run: &'a Run,
    pub task: &'a Task,
}

impl Run {
    pub fn new(folder: RunFolder, file: PlanFile) -> Self {
        Self {
            folder,
            file,
            is_in_study: false,
            feed: SharedFeed::default(),
            estimates: SharedEstimates::default(),
            is_finished: false,
            is_temporary: false,
            between: OnceLock::new(),
        }
    }

    /// Adds to what the verdict weighs. A finished run is then judged again.
    pub fn weigh_also(&self, between: Between) {
        self.between.get_or_init(|| between);
    }

    pub fn open(folder: RunFolder) -> anyhow::Result<Self> {
        folder.plan().map(|file| Self::new(folder, file))
    }

    /// The tasks that have no results yet, ended in an error, were cut short by their source or by
    /// Ctrl-C, or have lost a file.
    pub fn pending(&self) -> impl Iterator<Item = Pending<'_>> {
        let is_done = |task: &Task, record: TaskFile| {
            let stops_at_failure = task.is_streaming_engine() && !task.request.limits.keep_going;
            let mut artifacts = record
                .outcomes
                .iter()
                .flat_map(|outcome| &outcome.result.artifacts);
            !record.interrupted
                && (record.answers(task, &self.file.input) || stops_at_failure)
                && (record.input_end.as_ref()).is_none_or(|end| end.ending.allows_pass())
                && !record.has_error()
                && artifacts.all(|artifact| self.folder.path().join(artifact).exists())
        };
        let tasks = self.file.plan.tasks.iter().filter(|_| !self.is_finished);
        let unfinished = tasks.filter(move |task| {
            !self
                .results_of(task)
                .is_some_and(|record| is_done(task, record))
        });
        unfinished.map(|task| Pending { run: self, task })
    }

    /// The most that a suite has tested, or will test if it cannot stop at any length.
    pub(crate) fn bytes_taken(&self) -> u64 {
        let of_task = |task: &Task| {
            let outcomes = self.results_of(task).into_iter().flat_map(|it| it.outcomes);
            let state = saved::open(&self.folder.state_path(task.suite()));
            (outcomes.map(|outcome| outcome.result.consumed_bytes))
                .chain(state.map(|(header, _)| header.reached.bytes))
                .chain((!task.is_streaming_engine()).then_some(task.demand.bytes))
        };
        let tasks = self.file.plan.tasks.iter();
        tasks.flat_map(of_task).max().unwrap_or(0)
    }

    /// Whether the task has left results that fail the source, whatever else the run finds.
    pub fn has_failure(&self, task: &Task) -> bool {
        (self.results_of(task)).is_some_and(|record| record.has_failure())
    }

    /// A failure stands even if it is of a shorter run, which has since been extended.
    pub(super) fn results_of(&self, task: &Task) -> Option<TaskFile> {
        self.folder
            .task(task.suite())
            .filter(|record| record.answers(task, &self.file.input) || record.has_failure())
    }
}

/// Why tasks left no results, as far as their executor knows.
#[derive(Default)]
pub struct Losses(HashMap<(PathBuf, SuiteId), String>);

impl Losses {
    pub fn record(&mut self, Pending { run, task }: Pending<'_>, cause: String) {
        self.0
            .insert((run.folder.path().to_owned(), task.suite()), cause);
    }

    pub(super) fn cause(&self, run: &Run, task: &Task) -> &str {
        let cause = self.0.get(&(run.folder.path().to_owned(), task.suite()));
        cause.map_or("it did not get to run to its end", String::as_str)
    }
}
