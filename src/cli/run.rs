//! `randlab run`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, FromArgMatches, ValueHint};
use randlab_core::request::Invocation;
use randlab_core::run::{IfTaken, folder};
use randlab_core::{Conclusion, Destination, Job, Outcome, Request, earlier_invocation, study};
use randlab_schema::Status;
use randlab_system::files;
use randlab_system::{Cancel, shell_line};

use super::executor::ExecutorArgs;
use super::exit::{Exit, ExitArgs};
use super::inputs::{self, InputArgs};
use super::launch::Launch;
use super::selection::SelectionArgs;
use super::tools_root::ToolsRoot;
use super::{signals, values};
use crate::ui;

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

    /// The time that each suite may take, and that a live source may be silent: 90, 30s, 10m, 2h [default: 50 times its estimate, and at
    /// least 2h]
    #[arg(long, value_name = "T", value_parser = values::duration)]
    timeout: Option<Duration>,

    #[command(flatten)]
    tools_root: ToolsRoot,

    /// Print summary.json, or a study's study.json, instead of the table
    #[arg(long)]
    json: bool,

    /// Also show each test's statistic, and its observed against expected counts
    #[arg(long, short)]
    pub verbose: bool,

    #[command(flatten)]
    exit: ExitArgs,

    #[command(flatten)]
    inputs: InputArgs,

    /// With `{seed}` in `--generator`: test the stream of each of these seeds, and all of them
    /// interleaved word by word: `1,2,7` or `1..8`
    #[arg(long, value_name = "LIST", value_parser = values::seeds, help_heading = "Input")]
    seeds: Option<values::Seeds>,

    #[command(flatten)]
    selection: SelectionArgs,

    #[command(flatten)]
    executor: ExecutorArgs,
}

impl RunArgs {
    /// The job that the flags ask for. It may still lack an input, and has no monitor.
    pub fn job(&self, launch: &Launch) -> Result<Job> {
        let command = launch.command();
        let mut request = Request {
            decoding_flags: inputs::decoding_flags(&command),
            ..self.request()
        };
        if let Some(out) = self.resumed().filter(|_| request.inputs.is_empty()) {
            request = resume(request, out)?;
        }
        Ok(Job {
            request,
            destination: (self.out.clone()).map_or(Destination::Usual, Destination::Folder),
            if_taken: match (self.force, self.resume) {
                (true, _) => IfTaken::Replace,
                (_, true) => IfTaken::Resume,
                _ => IfTaken::Refuse,
            },
            detach: self.executor.detach,
            command,
            program: launch.program.clone(),
            ..Job::default()
        })
    }

    fn resumed(&self) -> Option<&Path> {
        self.out.as_deref().filter(|_| self.resume)
    }

    pub fn execute(self, launch: &Launch, cancel: &Cancel) -> Result<Exit> {
        let mut job = self.job(launch)?;
        job.monitor = ui::monitor(cancel);
        if job.request.inputs.is_empty() {
            let implied = inputs::implied(cancel);
            job.request.inputs.push(match self.resumed() {
                Some(out) => implied
                    .with_context(|| format!("`{}` holds no run to resume", out.display()))?,
                None => implied?,
            });
        }
        // A local run ends with its terminal; Slurm's jobs outlive it.
        if !job.request.is_for_slurm() {
            signals::cancel_on_hangup(cancel)?;
        }
        let policy = job.request.exit;
        let Outcome {
            folder: out,
            conclusion,
        } = job.run()?;
        let resume = resume_command(&out);
        let (exit, text, page) = match conclusion {
            Conclusion::OutOfTouch => return Ok(Exit::Inconclusive),
            Conclusion::Detached(jobs) => {
                let resume = ui::printable(resume);
                ui::print(match self.json {
                    true => files::to_json(&jobs)?,
                    false => format!(
                        "No verdict yet: {jobs} are under way. Collect them with `{resume}`.\n"
                    ),
                })?;
                return Ok(Exit::Success);
            }
            Conclusion::Unfinished(_) if cancel.is_requested() => return Ok(interrupted(&resume)),
            Conclusion::Unfinished(error) => {
                ui::error(format!(
                    "{error:#}; once that is mended, `{resume}` finishes the run"
                ));
                return Ok(Exit::Inconclusive);
            }
            Conclusion::Run(run) => {
                let text = match self.json {
                    true => files::to_json(&run.summary)?,
                    false => {
                        randlab_report::terminal(&run.manifest, &run.diagnostics, self.verbose)
                    }
                };
                let failed = run.manifest.status == Status::Failed;
                (
                    Exit::of(run.manifest.verdict, failed, policy),
                    text,
                    folder::REPORT,
                )
            }
            Conclusion::Study(summary) => {
                let text = match self.json {
                    true => files::to_json(&summary)?,
                    false => randlab_report::study::terminal(&summary),
                };
                let mut runs = summary.runs.iter().flat_map(|run| &run.alone);
                let failed = runs.any(|run| run.status == Status::Failed);
                (Exit::of(summary.verdict, failed, policy), text, study::HTML)
            }
        };
        let link = format!("\nReport: {}\n", ui::printable(out.join(page).display()));
        Ok(
            match ui::print(if self.json { text } else { text + &link }) {
                _ if cancel.is_requested() => interrupted(&resume),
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
            },
        )
    }

    fn request(&self) -> Request {
        Request {
            seeds: self.seeds.clone().unwrap_or_default(),
            time_limit: self.timeout,
            tools_root: self.tools_root.tools_root.clone(),
            executor: self.executor.executor,
            slurm_args: self.executor.slurm_args.clone(),
            jobs: self.executor.jobs.jobs,
            exit: self.exit.into(),
            ..self.inputs.added_to(self.selection.clone().into())
        }
    }
}

/// `request`, completed from the request of the run in `out` if there is one.
fn resume(request: Request, out: &Path) -> Result<Request> {
    let Some((invocation, selection)) = earlier_invocation(out)? else {
        return Ok(request);
    };
    let earlier = match invocation.request.clone() {
        Some(earlier) => earlier,
        None => Request {
            engine: selection.engine,
            ..request_of_version_1(&invocation)?
        },
    };
    (request.over(earlier, &invocation.working_directory))
        .with_context(|| format!("cannot resume the run in `{}`", out.display()))
}

/// randlab 0.1 saved only the words of its command, so for its folders those are parsed again.
fn request_of_version_1(invocation: &Invocation) -> Result<Request> {
    let command = RunArgs::augment_args(clap::Command::new("run"));
    let matches = command.try_get_matches_from(invocation.command.iter().skip(1));
    match matches.and_then(|matches| RunArgs::from_arg_matches(&matches)) {
        Ok(args) => Ok(args.request()),
        Err(_) => bail!("cannot take up the earlier command; give it again, with `--resume`"),
    }
}

fn interrupted(resume: &str) -> Exit {
    ui::note(format!(
        "interrupted; finished suites are saved, and `{resume}` runs the rest"
    ));
    Exit::Interrupted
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
