//! Runs a job on another thread, while the caller's thread reads the source and hears the events.

use std::io::{self, Read};
use std::sync::mpsc::{self, Sender};
use std::thread;

use randlab_common::{Event, Monitor};
use randlab_core::{Conclusion, Destination, Error, Job};
use randlab_input::{Input, Origin};
use randlab_schema::Format;

use super::outcome::Outcome;
use super::request::Request;
use super::source::{Kind, Source};

/// Stops a run from any thread. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(randlab_supervisor::Cancel);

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
    let mut temporary = None;
    let folder = match &request.folder {
        Some(folder) => folder.as_path(),
        None => {
            let made = tempfile::tempdir()
                .map_err(|error| Error::Output(format!("cannot make a temporary folder: {error}")));
            temporary.insert(made?).path()
        }
    };
    let (sender, messages) = mpsc::channel();
    let events = sender.clone();
    let mut job = Job {
        request: request.resolve()?,
        destination: Destination::Folder(folder.to_owned()),
        monitor: Monitor::new(cancel.0.clone(), move |event| {
            drop(events.send(Message::Event(event)))
        }),
        ..Job::default()
    };
    let (mut reader, name, length) = match source.0 {
        Kind::Path(path) if path.is_dir() => {
            return Err(Error::Input(format!(
                "`{}` is a folder; test its files one by one",
                path.display()
            )));
        }
        Kind::Path(path) => {
            job.request.inputs.push(Origin::Path(path));
            (Box::new(io::empty()) as Box<dyn Read>, None, None)
        }
        Kind::Bytes(reader, length) => (reader, Some("bytes"), Some(length)),
        Kind::Reader(reader) => (reader, Some("reader"), None),
        Kind::Rng(reader) => {
            job.request.decoding.format.get_or_insert(Format::Raw);
            (reader, Some("generator"), None)
        }
    };
    thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let open = |name| {
                let reader = Box::new(RemoteReader(sender.clone()));
                Input::from_reader(name, reader, length, &job.request.decoding, &job.monitor)
            };
            let input = name.map(open).transpose();
            let input = input.map_err(|error| match job.monitor.cancel.is_requested() {
                true => Error::Cancelled,
                false => Error::Input(format!("{error:#}")),
            })?;
            job.run_on(input)
        });
        // This ends when the job has dropped every sender.
        for message in messages {
            match message {
                Message::Event(event) => on_event(event),
                Message::Read(length, reply) => {
                    let mut bytes = vec![0; length];
                    let read = reader.read(&mut bytes).map(|count| bytes.truncate(count));
                    drop(reply.send(read.map(|()| bytes)));
                }
            }
        }
        match worker
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?
            .conclusion
        {
            Conclusion::Run(run) => Ok(Outcome {
                manifest: run.manifest,
                summary: run.summary,
            }),
            Conclusion::Unfinished(error) => Err(Error::Output(format!("{error:#}"))),
            _ => Err(Error::Request(
                "the library runs one source, on this machine".to_owned(),
            )),
        }
    })
}

/// What the job sends to the caller's thread.
enum Message {
    Event(Event),
    /// Asks for up to this many bytes of the source.
    Read(usize, Sender<io::Result<Vec<u8>>>),
}

/// Reads the source by asking the caller's thread.
struct RemoteReader(Sender<Message>);

impl Read for RemoteReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (reply, answer) = mpsc::channel();
        drop(self.0.send(Message::Read(buffer.len(), reply)));
        let bytes = answer.recv().map_err(io::Error::other)??;
        bytes.as_slice().read(buffer)
    }
}
