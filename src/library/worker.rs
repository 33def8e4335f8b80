//! Runs a job on another thread, while the caller's thread reads the source and hears the events.

use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use randlab_core::Error;
use randlab_core::study::Provided;
use randlab_input::{Asked, Decoding, Input};
use randlab_system::{Event, Monitor};

use super::source::Source;

/// A listener is called at least this often, so that it can look for Ctrl-C.
const WAKE_INTERVAL: Duration = Duration::from_millis(50);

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

/// Gives `work` the source as an input, unless the job opens it by its name.
pub fn serve<T: Send>(
    source: Source<'_>,
    (decoding, asked): (&Decoding, Asked),
    Cancel(cancel): &Cancel,
    mut listener: impl FnMut(Event),
    work: impl FnOnce(Monitor, Option<Input>, Option<Provided>) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let Source {
        mut reader,
        name,
        length,
        mut make,
        streams,
        ..
    } = source;
    let (keys, lengths): (Vec<u64>, Vec<_>) = streams.into_iter().unzip();
    let (is_set, mut current) = (make.is_some(), 0);
    let is_stream = reader.is_some() && !is_set;
    thread::scope(|scope| {
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        let monitor = Monitor::new(cancel.clone(), move |event| {
            drop(events.send(Message::Event(event)))
        });
        let worker = scope.spawn(move || {
            let remote = Box::new(RemoteReader(sender.clone(), 0));
            let open = Box::new(move |index| Box::new(RemoteReader(sender.clone(), index)) as _);
            let streams = is_set.then_some(Provided { lengths, open });
            let open = || Input::from_reader(&name, remote, length, decoding, asked, &monitor);
            let input = is_stream.then(open).transpose();
            let input = input.map_err(|error| match cancel.is_requested() {
                true => Error::Cancelled,
                false => Error::Input(format!("{error:#}")),
            })?;
            work(monitor, input, streams)
        });
        loop {
            match messages.recv_timeout(WAKE_INTERVAL) {
                Ok(Message::Event(event)) => listener(event),
                Ok(Message::Read(index, wanted, reply)) => {
                    if let Some(make) = make.as_mut().filter(|_| index != current) {
                        (reader, current) = (make(keys[index]).reader, index);
                    }
                    let mut bytes = vec![0; wanted];
                    let read = match &mut reader {
                        Some(reader) => reader.read(&mut bytes).map(|count| bytes.truncate(count)),
                        None => Err(io::Error::other("it is no generator or reader")),
                    };
                    drop(reply.send(read.map(|()| bytes)));
                    listener(Event::Idle);
                }
                // The job has dropped every sender.
                Err(RecvTimeoutError::Disconnected) => break,
                _ => listener(Event::Idle),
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
    /// Asks for bytes of the stream with this number: at most so many.
    Read(usize, usize, Sender<io::Result<Vec<u8>>>),
}

/// Reads the source by asking the caller's thread.
struct RemoteReader(Sender<Message>, usize);

impl Read for RemoteReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (reply, answer) = mpsc::channel();
        drop(self.0.send(Message::Read(self.1, buffer.len(), reply)));
        (&answer.recv().map_err(io::Error::other)??[..]).read(buffer)
    }
}
