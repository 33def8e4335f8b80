//! From the options that were given, on the command line or to the library, to a job.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use randlab_core::assess::{AssessJob, AssessRequest};
use randlab_core::extract::ExtractRequest;
use randlab_core::request::Attempt;
use randlab_core::run::IfTaken;
use randlab_core::{Destination, Job, Request, earlier_invocation};
use randlab_options::{Command, Given};

use crate::flags::Flags;

/// The job may still lack an input, and has no command or monitor.
pub fn run(given: &Given) -> Result<Job> {
    let Attempt {
        out,
        force,
        resume,
        detach,
    } = given.over(Attempt::default())?;
    ensure!(!(resume && force), "give either `--resume` or `--force`");
    ensure!(
        !resume || out.is_some(),
        "`--resume` needs the run's folder, as `--out`"
    );
    let earlier = match out.as_deref().filter(|_| resume) {
        Some(out) => resumed(given, out)?,
        None => None,
    };
    Ok(Job {
        request: earlier.map_or_else(|| Request::of(given), Ok)?,
        destination: out.map_or(Destination::Usual, Destination::Folder),
        if_taken: match (force, resume) {
            (true, _) => IfTaken::Replace,
            (_, true) => IfTaken::Resume,
            _ => IfTaken::Refuse,
        },
        detach,
        ..Job::default()
    })
}

/// As [`run`], for an assessment.
pub fn assess(given: &Given) -> Result<AssessJob> {
    let attempt = given.over(Attempt::default())?;
    Ok(AssessJob {
        request: AssessRequest {
            data: Request::of(given)?,
            ..given.over(AssessRequest::default())?
        },
        out: attempt.out,
        replace: attempt.force,
        command: Vec::new(),
        monitor: Default::default(),
    })
}

pub fn extract(given: &Given) -> Result<ExtractRequest> {
    Ok(ExtractRequest {
        source: assess(given)?.request,
        ..given.over(ExtractRequest::default())?
    })
}

/// randlab 0.1 saved only the words of its command, so for its folders those are parsed again.
#[derive(Parser)]
struct CommandOfVersion1 {
    #[command(flatten)]
    flags: Flags<{ Command::Run as usize }>,
    #[arg(long)]
    json: bool,
    #[arg(long, short)]
    verbose: bool,
}

/// The request of the run in `out`, if there is one, with what was `given` in its place.
fn resumed(given: &Given, out: &Path) -> Result<Option<Request>> {
    let Some((invocation, selection)) = earlier_invocation(out)? else {
        return Ok(None);
    };
    let resume = || {
        let words = invocation.command.iter().skip(1);
        let mut earlier = match invocation.request.clone() {
            Some(request) => request,
            None => Request::of(&CommandOfVersion1::try_parse_from(words)?.flags.0)?,
        };
        // The selection holds what the environment said, and how far an earlier resume went.
        (earlier.engine, earlier.choices.limits) = (selection.engine, selection.limits);
        let mut request = earlier.resumed(&invocation.working_directory, given)?;
        request.choices.suites = selection.suite_names();
        anyhow::Ok(Some(request))
    };
    resume().with_context(|| format!("cannot resume the run in `{}`", out.display()))
}
