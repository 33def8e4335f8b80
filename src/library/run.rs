//! Tests a source.

use randlab_core::{Destination, Error, Job};
use randlab_options::Command;
use randlab_system::Event;

use super::outcome::Outcome;
use super::request::{Request, command_words, temporary_folder};
use super::source::Source;
use super::worker::{self, Cancel};
use crate::jobs;

/// Tests `source`. Several inputs, or a folder, make a study.
pub fn run(source: Source<'_>, request: &Request) -> Result<Outcome, Error> {
    run_with(source, request, &Cancel::new(), drop)
}

/// As [`run`], and calls `on_event` on this thread with the run's notes and progress.
pub fn run_with(
    mut source: Source<'_>,
    request: &Request,
    cancel: &Cancel,
    on_event: impl FnMut(Event),
) -> Result<Outcome, Error> {
    let given = request.given(Command::Run)?;
    let mut job = jobs::run(&given).map_err(|error| Error::Request(format!("{error:#}")))?;
    source.join(&mut job.request, &given)?;
    job.command = command_words(Command::Run, &given);
    job.program = match &request.launcher[..] {
        [] => vec!["randlab".to_owned()],
        words => words.to_vec(),
    };
    let temporary = temporary_folder()?;
    if let Destination::Usual = job.destination {
        if job.request.is_for_slurm() {
            let why = "Slurm needs a folder for the results on a shared file system";
            return Err(Error::Request(why.to_owned()));
        }
        job.is_temporary = true;
        job.destination = Destination::Folder(temporary.path().to_owned());
    }
    let (decoding, asked) = (job.request.decoding.clone(), job.request.asked());
    let work = |monitor, input, streams| {
        Job {
            monitor,
            streams,
            ..job
        }
        .run_on(input)
    };
    let (folder, conclusion) = worker::serve(source, (&decoding, asked), cancel, on_event, work)?;
    Outcome::of(conclusion, &folder).map_err(|error| Error::Output(format!("{error:#}")))
}
