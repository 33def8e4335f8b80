//! One request, carried out from its input to its verdict.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_input::store::Store;
use randlab_input::{Input, Origin};
use randlab_schema::StudySummary;
use randlab_schema::text::counted;
use randlab_system::Monitor;

use crate::error::{Classify, Error};
use crate::executor::slurm::Submission;
use crate::executor::{self, Dispatched};
use crate::plan::{Planner, Selection};
use crate::request::{Invocation, Request};
use crate::run::{Finished, IfTaken, Losses, OutFolder, Pending, Run, RunFolder, Setup};
use crate::study::{self, Provided, Study, StudyFolder};

/// A request, and what belongs to this one attempt at it.
#[derive(Default)]
pub struct Job {
    pub request: Request,
    pub destination: Destination,
    pub if_taken: IfTaken,
    /// Whether to return as soon as Slurm has the tasks.
    pub detach: bool,
    /// Whether the folder is thrown away afterwards.
    pub is_temporary: bool,
    /// The words of the command, for the manifest.
    pub command: Vec<String>,
    /// The words that start randlab on a Slurm node. If there are none, it is this executable.
    pub program: Vec<String>,
    /// The streams to test, if the caller makes them.
    pub streams: Option<Provided>,
    pub monitor: Monitor,
}

/// Where the results go.
#[derive(Clone, Debug, Default)]
pub enum Destination {
    /// A store's own folder for runs, or else a new dated folder under `results/`.
    #[default]
    Usual,
    Folder(PathBuf),
}

/// How a job ended. After cancellation, a run is judged on the tasks that had finished.
pub enum Conclusion {
    Run(Box<Finished>),
    Study(StudySummary),
    /// Slurm goes on with the tasks, and resuming collects them.
    Detached(Submission),
    /// Slurm stopped answering, so the tasks may still be running.
    OutOfTouch,
    /// The tasks ended, but the verdict and its files could not be made. Resuming tries again.
    Unfinished(anyhow::Error),
}

/// How the run or study in `folder` was started, and what it selected. None if there is none.
pub fn earlier_invocation(folder: &Path) -> Result<Option<(Invocation, Selection)>> {
    let (study, run) = (StudyFolder::at(folder), RunFolder::at(folder));
    let earlier = if study.has_plan() {
        study
            .plan()
            .map(|plan| Some((plan.invocation, plan.selection)))
    } else if run.has_plan() {
        run.plan()
            .map(|plan| Some((plan.invocation, plan.selection)))
    } else {
        Ok(None)
    };
    earlier.context("cannot resume; to start again, give the first command with another `--out`")
}

/// The most of one input that the run or study in `out` has tested, or has set aside for a suite.
fn bytes_taken(out: &Path) -> u64 {
    let study = StudyFolder::at(out).runs();
    let is_study = study.is_ok();
    let taken = |folder: RunFolder| {
        let run = Run::open(folder).ok()?;
        // A mix of streams names no input, and is longer than any of them.
        let request = run.file.invocation.request.as_ref();
        let is_mix = is_study && request.is_some_and(|it| it.inputs.is_empty());
        (!is_mix).then(|| run.bytes_taken())
    };
    let folders = study.unwrap_or_else(|_| vec![RunFolder::at(out)]);
    folders.into_iter().filter_map(taken).max().unwrap_or(0)
}

impl Job {
    /// Tests the request's inputs. Gives the folder of the results, and how the job ended.
    pub fn run(self) -> Result<(PathBuf, Conclusion), Error> {
        self.run_on(None)
    }

    /// Tests `input`, which the caller has opened, or else the request's inputs.
    pub fn run_on(self, input: Option<Input>) -> Result<(PathBuf, Conclusion), Error> {
        self.try_run(input)
            .map_err(|error| Error::of(error, &self.monitor))
    }

    fn try_run(&self, input: Option<Input>) -> Result<(PathBuf, Conclusion)> {
        let setup = self.setup().classify(Error::Request)?;
        // No store can be removed or replaced while this holds it.
        let _stores = Vec::from_iter(self.request.inputs.iter().filter_map(|input| match input {
            Origin::Store(name) => Store::open_for_use(name).ok(),
            _ => None,
        }));
        let out = match (&self.destination, self.request.inputs.as_slice()) {
            (Destination::Folder(out), _) => OutFolder::claim(out)?,
            (_, [Origin::Store(name)]) => OutFolder::claim(&Store::open(name)?.new_run_folder()?)?,
            _ => OutFolder::dated()?,
        };
        let out = out.path();
        let conclusion = match executor::settle_earlier_jobs(out, &setup)? {
            Some(active) => Conclusion::Detached(active),
            None => {
                setup.require_permission(&RunFolder::at(out))?;
                if StudyFolder::at(out).is_taken() {
                    setup.if_taken.require_consent(out)?;
                }
                match setup.is_study {
                    true if !self.request.vary.is_empty() => {
                        study::search(&setup, &StudyFolder::at(out))?
                            .map_or(Conclusion::OutOfTouch, Conclusion::Study)
                    }
                    true => run_study(&setup, self.streams.as_ref(), out)?,
                    false => run_one(&setup, input, out)?,
                }
            }
        };
        Ok((out.to_owned(), conclusion))
    }

    /// Checks all that can be checked without the input.
    fn setup(&self) -> Result<Setup<'_>> {
        let mut selection = Selection::of(&self.request, &self.monitor)?;
        if let (IfTaken::Resume, Destination::Folder(out)) = (self.if_taken, &self.destination)
            && let Some((_, earlier)) = earlier_invocation(out)?
        {
            selection.keep_meaning_of_all(&earlier);
            if let (None, Some(bytes)) = (earlier.limits.bytes, selection.limits.bytes) {
                let least = bytes_taken(out);
                ensure!(
                    bytes >= least,
                    "cannot resume the run in `{}`: it tests {}, and `--bytes` may only grow; ask for more, or start again with `--force`",
                    out.display(),
                    counted(least, "byte")
                );
            }
        }
        executor::check(&self.request, self.detach)?;
        Ok(Setup {
            request: &self.request,
            invocation: Invocation::now(self.command.clone())?,
            planner: Planner::new(selection, self.request.tools_root.clone())?,
            if_taken: self.if_taken,
            detach: self.detach,
            is_temporary: self.is_temporary,
            program: &self.program,
            is_study: !(self.request.seeds.is_empty() && self.request.vary.is_empty())
                || self.request.streams
                || self.streams.is_some()
                || study::is_study(&self.request.located_inputs()),
            monitor: &self.monitor,
        })
    }
}

fn run_one(setup: &Setup<'_>, input: Option<Input>, out: &Path) -> Result<Conclusion> {
    let earlier_study = StudyFolder::at(out);
    ensure!(
        !(setup.if_taken == IfTaken::Resume && earlier_study.is_taken()),
        "cannot resume: `{}` holds a study of several inputs; name them all, or none",
        out.display()
    );
    let folder = RunFolder::at(out);
    let run = match (input, setup.request.inputs.first()) {
        (Some(input), _) => setup.begin_on(input, folder)?,
        (None, Some(origin)) => setup.begin(origin, folder)?,
        (None, None) => return Err(Error::Request("there is no input".to_owned()).into()),
    };
    earlier_study.clear(&run.folder)?;
    for warning in &run.file.warnings {
        setup.monitor.warn(warning);
    }
    let label = |pending: Pending<'_>| pending.task.suite().to_string();
    execute(setup, &[&run], out, label, |losses| {
        let finished = run.finish(losses, setup.monitor.cancel.is_requested())?;
        let warnings = finished.manifest.warnings.iter();
        for warning in warnings.filter(|warning| !run.file.warnings.contains(warning)) {
            setup.monitor.warn(warning);
        }
        let asked_for = |suite| run.file.selection.asks_for(suite);
        for warning in randlab_report::suite_warnings(&finished.manifest, asked_for) {
            setup.monitor.warn(warning);
        }
        Ok(Conclusion::Run(Box::new(finished)))
    })
}

fn run_study(setup: &Setup<'_>, streams: Option<&Provided>, out: &Path) -> Result<Conclusion> {
    let study = Study::begin(setup, streams, StudyFolder::at(out))?;
    let runs: Vec<&Run> = study.runs().collect();
    for run in &runs {
        for warning in &run.file.warnings {
            setup
                .monitor
                .warn(format!("{}: {warning}", run.folder.name()));
        }
    }
    let label =
        |Pending { run, task }: Pending<'_>| format!("{}/{}", run.folder.name(), task.suite());
    execute(setup, &runs, out, label, |losses| {
        // Finishing a large study takes longer than Ctrl-C should.
        setup.monitor.cancel.check()?;
        study.finish(losses).map(Conclusion::Study)
    })
}

/// Runs the tasks that have no results yet, concludes, and removes the scratch files. `label` names
/// a task in progress events.
fn execute(
    setup: &Setup<'_>,
    runs: &[&Run],
    out: &Path,
    label: impl Fn(Pending<'_>) -> String + Sync,
    conclude: impl FnOnce(&Losses) -> Result<Conclusion>,
) -> Result<Conclusion> {
    for advice in runs
        .iter()
        .take(1)
        .flat_map(|run| setup.planner.advice(&run.file.plan))
    {
        setup.monitor.note(advice);
    }
    let pending: Vec<Pending<'_>> = runs.iter().flat_map(|run| run.pending()).collect();
    if setup.if_taken == IfTaken::Resume {
        let all: usize = runs.iter().map(|run| run.file.plan.tasks.len()).sum();
        let done = all - pending.len();
        setup
            .monitor
            .note(format!("resuming: {done} of {all} suites are already done"));
    }
    let conclusion = match executor::dispatch(pending, out, setup, label) {
        // Tasks that are still running need their scratch files.
        Ok(Dispatched::Detached(submission)) => return Ok(Conclusion::Detached(submission)),
        Ok(Dispatched::OutOfTouch) => return Ok(Conclusion::OutOfTouch),
        Ok(Dispatched::Ended(losses)) => match conclude(&losses) {
            Err(error) if !error.is::<Error>() => Ok(Conclusion::Unfinished(error)),
            concluded => concluded,
        },
        Err(error) => Err(error),
    };
    runs.iter().for_each(|run| run.folder.clear_scratch());
    RunFolder::at(out).clear_scratch();
    conclusion
}
