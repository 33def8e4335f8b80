//! Runs a job on another thread, while the caller's thread reads the source and hears the events.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use randlab_core::assess::{AssessJob, Assessed};
use randlab_core::{Error, Job, Outcome};
use randlab_input::{Decoding, Input, Origin};
use randlab_system::Cancel;
use randlab_system::{Event, Monitor};

/// A listener is called at least this often, so that it can look for Ctrl-C.
const WAKE_INTERVAL: Duration = Duration::from_millis(50);

/// A source that is read on the caller's thread.
pub struct Stream<'a> {
    /// What messages and reports call it.
    pub name: String,
    /// With a length it is read as a file is, and without as a pipe.
    pub length: Option<u64>,
    /// Is told how many bytes are wanted, and may give more or fewer. It gives none at the end.
    pub read: Box<dyn FnMut(usize) -> io::Result<Vec<u8>> + 'a>,
}

/// Runs `job` on `stream`, or else on the job's own inputs. `listener` hears each event, and `None`
/// while there is none.
pub fn run(
    mut job: Job,
    stream: Option<Stream<'_>>,
    cancel: &Cancel,
    listener: impl FnMut(Option<Event>),
) -> Result<Outcome, Error> {
    let decoding = job.request.decoding.clone();
    serve(stream, &decoding, cancel, listener, |monitor, input| {
        job.monitor = monitor;
        job.run_on(input)
    })
}

/// As [`run`], for an assessment.
pub fn assess(
    mut job: AssessJob,
    stream: Option<Stream<'_>>,
    cancel: &Cancel,
    listener: impl FnMut(Option<Event>),
) -> Result<Assessed, Error> {
    if let Some(stream) = &stream {
        job.request.data.inputs = vec![Origin::Reader(stream.name.clone())];
    }
    let decoding = job.request.decoding();
    serve(
        stream,
        &decoding,
        cancel,
        listener,
        move |monitor, input| {
            job.monitor = monitor;
            job.run_on(input)
        },
    )
}

fn serve<T: Send>(
    stream: Option<Stream<'_>>,
    decoding: &Decoding,
    cancel: &Cancel,
    mut listener: impl FnMut(Option<Event>),
    work: impl FnOnce(Monitor, Option<Input>) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let (described, mut read) = stream
        .map(|stream| ((stream.name, stream.length), stream.read))
        .unzip();
    thread::scope(|scope| {
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        let monitor = Monitor::new(cancel.clone(), move |event| {
            drop(events.send(Message::Event(event)))
        });
        let worker = scope.spawn(move || {
            let open = |(name, length): (String, _)| {
                let reader = Box::new(RemoteReader {
                    caller: sender,
                    piece: Cursor::default(),
                });
                Input::from_reader(&name, reader, length, decoding, &monitor)
            };
            let input = described.map(open).transpose();
            let input = input.map_err(|error| match cancel.is_requested() {
                true => Error::Cancelled,
                false => Error::Input(format!("{error:#}")),
            })?;
            work(monitor, input)
        });
        loop {
            match (messages.recv_timeout(WAKE_INTERVAL), &mut read) {
                (Ok(Message::Event(event)), _) => listener(Some(event)),
                (Ok(Message::Read(length, reply)), Some(read)) => {
                    drop(reply.send(read(length)));
                    listener(None);
                }
                // The job has dropped every sender.
                (Err(RecvTimeoutError::Disconnected), _) => break,
                _ => listener(None),
            }
        }
        worker
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// What the job sends to the caller's thread.
enum Message {
    Event(Event),
    /// Asks for this many bytes of the source.
    Read(usize, Sender<io::Result<Vec<u8>>>),
}

/// Reads the source by asking the caller's thread.
struct RemoteReader {
    caller: Sender<Message>,
    /// The last answer, which may hold more than was asked for.
    piece: Cursor<Vec<u8>>,
}

impl Read for RemoteReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.fill_buf()?.is_empty() && !buffer.is_empty() {
            let (reply, answer) = mpsc::channel();
            drop(self.caller.send(Message::Read(buffer.len(), reply)));
            self.piece = Cursor::new(answer.recv().map_err(io::Error::other)??);
        }
        self.piece.read(buffer)
    }
}
