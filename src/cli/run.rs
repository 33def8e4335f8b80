//! `randlab run`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_core::run::{IfTaken, RunFolder, folder};
use randlab_core::study::StudyFolder;
use randlab_core::{Conclusion, Destination, Job, study};
use randlab_input::Origin;
use randlab_options::Command;
use randlab_schema::{Manifest, SCHEMA_VERSION, Status, StudySummary};
use randlab_system::{Cancel, files, shell_line};

use super::exit::Exit;
use super::inputs;
use super::launch::Launch;
use crate::flags::Flags;
use crate::{jobs, ui};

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
    /// Print summary.json, or a study's study.json, instead of the table
    #[arg(long)]
    json: bool,

    /// Also show each test's statistic, and its observed against expected counts
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    flags: Flags<{ Command::Run as usize }>,
}

impl RunArgs {
    pub fn execute(self, launch: &Launch, cancel: &Cancel) -> Result<Exit> {
        let mut job = Job {
            command: launch.command(),
            program: launch.program.clone(),
            monitor: ui::monitor(cancel),
            ..jobs::run(&self.flags.0)?
        };
        if job.request.inputs.is_empty() {
            let implied = inputs::implied(cancel);
            job.request
                .inputs
                .push(match (job.if_taken, &job.destination) {
                    (IfTaken::Resume, Destination::Folder(out)) => implied
                        .with_context(|| format!("`{}` holds no run to resume", out.display()))?,
                    _ => implied?,
                });
        }
        let result_file = result_file(&mut job)?;
        // A local run ends with its terminal; Slurm's jobs outlive it.
        if !job.request.is_for_slurm() {
            randlab_system::signals::cancel_on_hangup(cancel)?;
        }
        let policy = job.request.exit;
        let (out, conclusion) = job.run()?;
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
                if let Some(file) = &result_file {
                    files::write_json(file, &run.manifest)?;
                }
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
                if let Some(file) = &result_file {
                    files::write_json(file, &summary)?;
                }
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
}

/// `--out result.json` asks for the manifest in that file, as ais31-headless's scripts do. The
/// folder then goes where it would without `--out`.
fn result_file(job: &mut Job) -> Result<Option<PathBuf>> {
    let is_json = |out: &Path| {
        out.as_os_str()
            .as_encoded_bytes()
            .to_ascii_lowercase()
            .ends_with(b".json")
    };
    let file = match &job.destination {
        Destination::Folder(out) if is_json(out) && !out.is_dir() => out.clone(),
        _ => return Ok(None),
    };
    ensure!(
        job.if_taken != IfTaken::Resume,
        "`--resume` needs the run's folder as `--out`, and `{}` names a file",
        file.display()
    );
    job.destination = Destination::Usual;
    let parent = file.parent().filter(|it| *it != Path::new(""));
    let parent = parent.unwrap_or(Path::new("."));
    fs_err::create_dir_all(parent)?;
    if file.exists() {
        let is_input = |origin: &Origin| matches!(origin, Origin::Path(input) if input.canonicalize().ok() == file.canonicalize().ok());
        ensure!(
            !job.request.inputs.iter().any(is_input),
            "the run would write over its input `{}`; choose another `--out`",
            file.display()
        );
        let (run, study) = (RunFolder::at(parent), StudyFolder::at(parent));
        ensure!(
            !((run.has_plan() || study.has_plan()) && study.would_overwrite(&file)),
            "`{}` belongs to an earlier run's folder; choose another `--out`",
            file.display()
        );
        let is_result = files::read_json::<Manifest>(&file, SCHEMA_VERSION).is_ok()
            || files::read_json::<StudySummary>(&file, SCHEMA_VERSION).is_ok();
        ensure!(
            job.if_taken == IfTaken::Replace || is_result,
            "`{}` is not the result of an earlier run; use `--force` to replace it, or another `--out`",
            file.display()
        );
        // A script must not take an earlier result for that of a run which then stops.
        fs_err::remove_file(&file)?;
    }
    Ok(Some(file))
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
