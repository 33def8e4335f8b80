//! `randlab run`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use randlab_schema::{Status, Verdict};
use randlab_supervisor::{Cancel, shell_line};

use super::executor::ExecutorArgs;
use super::exit::{Exit, ExitArgs};
use super::inputs::{self, InputArgs};
use crate::cli::tools_root::ToolsRoot;
use crate::input::Origin;
use crate::plan::{Planner, Selection, SelectionArgs};
use crate::run::slurm::Submission;
use crate::run::{
    Dispatched, IfTaken, Invocation, Losses, OutFolder, Pending, Run, RunFolder, Setup, folder,
};
use crate::store::Store;
use crate::study::{self, Study, StudyFolder};
use crate::{files, report, ui};

const EXAMPLES: &str = "\
Examples:
  randlab run capture.bin
  randlab run --input /dev/urandom --suite all --profile quick
  randlab run noise.bin --format samples --bit-width 4 --suite entropy-non-iid
  randlab run capture.bin --suite nist-sts --set nist-sts.variant=nist --out results/paper
  randlab run --generator './my-rng --raw' --suite practrand --set practrand.tlmax=1TB
  randlab run captures/ --out study --executor slurm

Exit codes:
  0 pass or suspect, 1 fail, 2 wrong usage or unreadable input, 3 inconclusive, 130 interrupted";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RunArgs {
    /// The folder for the results [default: a new dated folder under results/]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// Replace an earlier run in that folder; other files there are left alone
    #[arg(long)]
    force: bool,

    /// Run only what an earlier run in that folder left unfinished. With no input, the earlier
    /// command is taken up as it was
    #[arg(long, conflicts_with = "force", requires = "out")]
    resume: bool,

    /// The time that each suite may take: 90, 30s, 10m, 2h [default: 50 times its estimate, and at
    /// least 2h]
    #[arg(long, value_name = "T", value_parser = parse_time_limit)]
    timeout: Option<Duration>,

    #[command(flatten)]
    tools_root: ToolsRoot,

    /// Print summary.json, or a study's study.json, instead of the table
    #[arg(long)]
    json: bool,

    /// Also show each test's statistic, and its observed against expected counts
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    exit: ExitArgs,

    #[command(flatten)]
    inputs: InputArgs,

    #[command(flatten)]
    selection: SelectionArgs,

    #[command(flatten)]
    executor: ExecutorArgs,
}

/// A finished run or study, as the terminal gets it.
struct Conclusion {
    verdict: Verdict,
    any_suite_failed: bool,
    output: String,
    page: PathBuf,
}

impl RunArgs {
    pub fn execute(mut self, cancel: &Cancel) -> Result<Exit> {
        let invocation = Invocation::current()?;
        let selection = match self.take_up_earlier_command()? {
            Some(earlier) => self.selection.resolve_after(earlier)?,
            None => self.selection.resolve()?,
        };
        self.executor.prepare(cancel)?;
        let setup = Setup {
            invocation,
            planner: Planner::new(selection, &self.tools_root.resolve()?)?,
            decoding: self.inputs.decoding.clone().into(),
            time_limit: self.timeout,
            if_taken: match (self.force, self.resume) {
                (true, _) => IfTaken::Replace,
                (_, true) => IfTaken::Resume,
                _ => IfTaken::Refuse,
            },
            must_reread: self.executor.detach,
            cancel: cancel.clone(),
        };
        let mut origins = self.inputs.named();
        if origins.is_empty() {
            let implied = inputs::implied(cancel);
            origins.push(match self.out.as_ref().filter(|_| self.resume) {
                Some(out) => implied
                    .with_context(|| format!("`{}` holds no run to resume", out.display()))?,
                None => implied?,
            });
        }
        let out = match (&self.out, origins.as_slice()) {
            (Some(out), _) => OutFolder::claim(out)?,
            (None, [Origin::Store(name)]) => {
                OutFolder::claim(&Store::open(name)?.new_run_folder()?)?
            }
            (None, _) => OutFolder::dated(&setup.invocation.started_at)?,
        };
        let out = out.path();
        if let Some(active) = self.executor.settle_earlier_jobs(out, &setup)? {
            return self.leave_running(&active, out);
        }
        setup.require_permission(&RunFolder::at(out))?;
        if StudyFolder::at(out).is_taken() {
            setup.if_taken.require_leave(out)?;
        }
        match origins.as_slice() {
            [origin] if !study::is_study(&origins) => self.run_one(&setup, origin, out),
            _ => self.run_study(&setup, origins, out),
        }
    }

    /// For `--resume` with no input: takes the earlier command's inputs, and returns its selection.
    fn take_up_earlier_command(&mut self) -> Result<Option<Selection>> {
        let Some(out) = self
            .out
            .as_mut()
            .filter(|_| self.resume && self.inputs.named().is_empty())
        else {
            return Ok(None);
        };
        let of_study = StudyFolder::at(&out)
            .plan()
            .map(|plan| (plan.invocation, plan.selection));
        let of_run = || {
            RunFolder::at(&out)
                .plan()
                .map(|plan| (plan.invocation, plan.selection))
        };
        let Ok((invocation, selection)) = of_study.or_else(|_| of_run()) else {
            return Ok(None);
        };
        let earlier = super::parse_run(&invocation.command)
            .context("cannot take up the earlier command; give it again, with `--resume`")?;
        ensure!(
            [&Default::default(), &earlier.inputs.decoding].contains(&&self.inputs.decoding),
            "cannot resume: the run in `{}` had other format flags; leave them out, or start again with `--force`",
            out.display()
        );
        self.tools_root.anchor()?;
        let here = std::env::current_dir()?;
        if here != invocation.working_directory {
            // The earlier command's paths are relative to where it was typed.
            *out = here.join(&out);
            let there = &invocation.working_directory;
            std::env::set_current_dir(there).with_context(|| {
                format!(
                    "cannot enter `{}`, where the run was started; name the input again",
                    there.display()
                )
            })?;
        }
        self.inputs = earlier.inputs;
        self.timeout = self.timeout.or(earlier.timeout);
        self.tools_root.inherit(earlier.tools_root);
        self.executor.inherit(earlier.executor);
        self.exit.inherit(earlier.exit);
        Ok(Some(selection))
    }

    fn run_one(&self, setup: &Setup, origin: &Origin, out: &Path) -> Result<Exit> {
        let earlier_study = StudyFolder::at(out);
        ensure!(
            !(self.resume && earlier_study.is_taken()),
            "cannot resume: `{}` holds a study of several inputs; name them all, or none",
            out.display()
        );
        let run = setup.begin(origin, RunFolder::at(out))?;
        earlier_study.clear(&run.folder)?;
        run.file.warnings.iter().for_each(ui::warn);
        let label = |pending: Pending<'_>| pending.task.suite().to_string();
        self.carry_out(setup, &[&run], out, label, |losses| {
            let finished = run.finish(losses)?;
            report::suite_warnings(&finished.manifest)
                .iter()
                .for_each(ui::warn);
            Ok(Conclusion {
                verdict: finished.manifest.verdict,
                any_suite_failed: finished.manifest.status == Status::Failed,
                output: if self.json {
                    files::to_json(&finished.summary)?
                } else {
                    report::terminal(&finished.manifest, &finished.diagnostics, self.verbose)
                },
                page: out.join(folder::REPORT),
            })
        })
    }

    fn run_study(&self, setup: &Setup, origins: Vec<Origin>, out: &Path) -> Result<Exit> {
        let study = Study::begin(setup, origins, StudyFolder::at(out))?;
        let runs: Vec<&Run> = study.runs().collect();
        for run in &runs {
            run.file
                .warnings
                .iter()
                .for_each(|warning| ui::warn(format!("{}: {warning}", run.folder.name())));
        }
        let label =
            |Pending { run, task }: Pending<'_>| format!("{}/{}", run.folder.name(), task.suite());
        self.carry_out(setup, &runs, out, label, |losses| {
            // Finishing a large study takes longer than Ctrl-C should.
            setup.cancel.check()?;
            let summary = study.finish(losses)?;
            let mut digests = summary.runs.iter().flat_map(|run| &run.alone);
            Ok(Conclusion {
                verdict: summary.verdict,
                any_suite_failed: digests.any(|digest| digest.status == Status::Failed),
                output: if self.json {
                    files::to_json(&summary)?
                } else {
                    study::terminal(&summary)
                },
                page: out.join(study::HTML),
            })
        })
    }

    /// Runs what is pending, concludes, tidies up and gives the exit code.
    fn carry_out(
        &self,
        setup: &Setup,
        runs: &[&Run],
        out: &Path,
        label: impl Fn(Pending<'_>) -> String,
        conclude: impl FnOnce(&Losses) -> Result<Conclusion>,
    ) -> Result<Exit> {
        runs.iter()
            .take(1)
            .flat_map(|run| setup.planner.advice(&run.file.plan))
            .for_each(ui::note);
        let pending: Vec<Pending<'_>> = runs.iter().flat_map(|run| run.pending()).collect();
        if self.resume {
            let all: usize = runs.iter().map(|run| run.file.plan.tasks.len()).sum();
            ui::note(format!(
                "resuming: {} of {all} suites are already done",
                all - pending.len()
            ));
        }
        let concluded = match self.executor.dispatch(pending, out, &setup.cancel, label) {
            Ok(Dispatched::Detached(submission)) => return self.leave_running(&submission, out),
            Ok(Dispatched::OutOfTouch) => return Ok(Exit::Inconclusive),
            Ok(Dispatched::Ended(losses)) => Ok(conclude(&losses)),
            Err(error) => Err(error),
        };
        runs.iter().for_each(|run| run.folder.clear_scratch());
        RunFolder::at(out).clear_scratch();

        match concluded? {
            _ if setup.cancel.is_requested() => {
                ui::note(format!(
                    "interrupted; finished suites are saved, and `{}` runs the rest",
                    resume_command(out)
                ));
                Ok(Exit::Interrupted)
            }
            Err(error) => {
                ui::error(format!(
                    "{error:#}; once that is mended, `{}` finishes the run",
                    resume_command(out)
                ));
                Ok(Exit::Inconclusive)
            }
            Ok(conclusion) => Ok(self.announce(conclusion)),
        }
    }

    fn announce(&self, conclusion: Conclusion) -> Exit {
        let mut output = conclusion.output;
        if !self.json {
            output += &format!("\nReport: {}\n", ui::printable(conclusion.page.display()));
        }
        let exit = (self.exit).code(conclusion.verdict, conclusion.any_suite_failed);
        match ui::print(output) {
            Ok(()) => exit,
            Err(error) => {
                ui::error(format!(
                    "the results are saved, but cannot be printed: {error}"
                ));
                if exit == Exit::Failed {
                    exit
                } else {
                    Exit::Inconclusive
                }
            }
        }
    }

    fn leave_running(&self, submission: &Submission, out: &Path) -> Result<Exit> {
        ui::print(if self.json {
            files::to_json(submission)?
        } else {
            let command = ui::printable(resume_command(out));
            format!("No verdict yet: {submission} are under way. Collect them with `{command}`.\n")
        })?;
        Ok(Exit::Success)
    }
}

fn resume_command(out: &Path) -> String {
    shell_line([
        "randlab",
        "run",
        "--resume",
        "--out",
        &out.to_string_lossy(),
    ])
}

/// A time with a unit, or a bare number of seconds.
fn parse_time_limit(text: &str) -> Result<Duration> {
    let limit = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    };
    ensure!(!limit.is_zero(), "it must be more than zero");
    Ok(limit)
}
