//! Tests a source.

use randlab_core::{Conclusion, Destination, Error, Job};
use randlab_system::Event;

use super::outcome::Outcome;
use super::request::Request;
use super::source::Source;
use super::worker;

/// Stops a run from any thread. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) randlab_system::Cancel);

impl Cancel {
    /// A switch that has not been thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the run to stop. It then gives [`Error::Cancelled`] or, once its suites have begun, an
    /// outcome for what was tested, which is `inconclusive` if that is not all and none of it fails.
    pub fn cancel(&self) {
        self.0.request();
    }
}

/// Tests `source`.
pub fn run(source: Source<'_>, request: &Request) -> Result<Outcome, Error> {
    run_with(source, request, &Cancel::new(), drop)
}

/// As [`run`], and calls `on_event` on this thread with the run's notes and progress.
pub fn run_with(
    source: Source<'_>,
    request: &Request,
    cancel: &Cancel,
    mut on_event: impl FnMut(Event),
) -> Result<Outcome, Error> {
    let (folder, _temporary) = request.work_folder()?;
    let mut job = Job {
        request: request.resolve()?,
        destination: Destination::Folder(folder),
        ..Job::default()
    };
    let stream = source.join(&mut job.request)?;
    let listener = |event: Option<Event>| event.into_iter().for_each(&mut on_event);
    match worker::run(job, stream, &cancel.0, listener)?.conclusion {
        Conclusion::Run(run) => Ok(Outcome {
            manifest: run.manifest,
            summary: run.summary,
        }),
        Conclusion::Unfinished(error) => Err(Error::Output(format!("{error:#}"))),
        _ => Err(Error::Request(
            "the library runs one source, on this machine".to_owned(),
        )),
    }
}
