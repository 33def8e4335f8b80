//! Runs a command without the GIL, which is taken only to read the source and to show progress.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use randlab::unstable::{self, Command, Launch, Stream};
use randlab::{Cancel, Event, Unit};

use crate::errors::{RequestError, exception};

/// Events wait this long to be delivered together, since a busy thread yields the GIL only every 5 ms.
const DELIVERY_INTERVAL: Duration = Duration::from_millis(50);

/// A source's name, its length if it has one, and the function that reads it.
type SourceFields = (String, Option<u64>, Py<PyAny>);

/// The fields of Python's `Step`, and of its `Event`.
type StepFields = (u64, &'static str, u64, Option<u64>, bool);
type EventFields = (&'static str, String, Option<StepFields>);

fn command_named(name: &str) -> PyResult<Command> {
    let unknown = |_| RequestError::new_err(format!("there is no command `{name}`"));
    name.parse().map_err(unknown)
}

#[pyfunction]
pub fn flags(command: &str) -> PyResult<Vec<(String, Option<String>, bool)>> {
    let flags = command_named(command)?.flags().into_iter();
    Ok(Vec::from_iter(
        flags.map(|flag| (flag.name, flag.plural, flag.takes_value)),
    ))
}

#[pyfunction]
pub fn main(py: Python<'_>, program: Vec<String>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| unstable::main(&Launch { program, arguments }))
}

#[pyfunction]
pub fn export_paper(py: Python<'_>, folder: PathBuf, out: PathBuf) -> PyResult<()> {
    py.detach(|| unstable::export_paper(&folder, &out))
        .map_err(exception)
}

#[pyfunction]
pub fn call(
    py: Python<'_>,
    program: Vec<String>,
    command: &str,
    flags: Vec<OsString>,
    source: Option<SourceFields>,
    folder: PathBuf,
    listener: Py<PyAny>,
) -> PyResult<String> {
    let arguments = [command.into()].into_iter().chain(flags).collect();
    let (command, launch) = (command_named(command)?, Launch { program, arguments });
    py.detach(|| {
        let python = Callbacks::default();
        let stream = source.as_ref().map(|(name, length, read)| Stream {
            name: name.clone(),
            length: *length,
            read: Box::new(|wanted| python.read(read, wanted)),
        });
        let (mut waiting, mut delivered) = (Vec::new(), Instant::now());
        let on_event = |event| {
            waiting.extend(event);
            if delivered.elapsed() >= DELIVERY_INTERVAL {
                python.deliver(&listener, std::mem::take(&mut waiting));
                delivered = Instant::now();
            }
        };
        let text = unstable::call(command, &launch, stream, &folder, &python.cancel, on_event);
        python.deliver(&listener, waiting);
        match python.raised.into_inner() {
            Some(raised) => Err(raised),
            None => text.map_err(exception),
        }
    })
}

/// Calls back into Python. The first exception stops the work, and is raised in place of its result.
#[derive(Default)]
struct Callbacks {
    cancel: Cancel,
    raised: OnceCell<PyErr>,
}

impl Callbacks {
    fn attempt<T>(&self, callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        Python::attach(|py| {
            let stop = |error| {
                // A second request, as by a second Ctrl-C, kills the engines at once.
                self.cancel.cancel();
                drop(self.raised.set(error));
            };
            callback(py).map_err(stop).ok()
        })
    }

    fn read(&self, read: &Py<PyAny>, wanted: usize) -> io::Result<Vec<u8>> {
        let bytes = self.raised.get().is_none().then(|| {
            self.attempt(|py| {
                let piece = read.bind(py).call1((wanted,))?;
                Ok(piece.cast::<PyBytes>()?.as_bytes().to_vec())
            })
        });
        (bytes.flatten()).ok_or_else(|| io::Error::other("Python raised an exception"))
    }

    fn deliver(&self, listener: &Py<PyAny>, events: Vec<Event>) {
        self.attempt(|py| {
            py.check_signals()?;
            if self.raised.get().is_none() {
                let events = Vec::from_iter(events.into_iter().filter_map(fields));
                listener.call1(py, (events,))?;
            }
            Ok(())
        });
    }
}

fn fields(event: Event) -> Option<EventFields> {
    let message = |kind, text| Some((kind, text, None));
    match event {
        Event::Note(text) => message("note", text),
        Event::Warning(text) => message("warning", text),
        Event::Error(text) => message("error", text),
        Event::Status(text) => message("status", text),
        Event::Progress(step) => {
            let unit = match step.unit {
                Unit::Bytes => "bytes",
                Unit::Permille => "permille",
                _ => "items",
            };
            let fields = (step.id, unit, step.done, step.total, step.finished);
            Some(("progress", step.label, Some(fields)))
        }
        _ => None,
    }
}
