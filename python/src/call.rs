//! Calls the library without the GIL, which is taken only to read the source and to show progress.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, BufRead, Cursor, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use randlab::options::Takes;
use randlab::{Cancel, Event, Request, Source, Unit};

use crate::errors::exception;

/// Events wait this long to be delivered together, since a busy thread yields the GIL only every 5 ms.
const DELIVERY_INTERVAL: Duration = Duration::from_millis(50);

/// Python's `Stream`.
#[derive(FromPyObject)]
pub struct Stream {
    name: String,
    length: Option<u64>,
    read: Py<PyAny>,
    word_size: Option<u32>,
    members: Vec<Stream>,
    make: Option<Py<PyAny>>,
}

/// The fields of Python's `Step`, and of its `Event`.
type StepFields = (u64, &'static str, u64, Option<u64>, bool);
type EventFields = (&'static str, String, Option<StepFields>);

/// The fields of Python's `Flag`, for each option of a command.
#[pyfunction]
pub fn flags(command: &str) -> Vec<(String, &'static str, bool, bool)> {
    let flags = randlab::options::flags().into_iter();
    let own = flags.filter(|flag| flag.commands.iter().any(|its| its.to_string() == command));
    Vec::from_iter(own.map(|flag| {
        (
            flag.name,
            flag.plural,
            flag.takes == Takes::Many,
            flag.takes != Takes::Nothing,
        )
    }))
}

#[pyfunction]
pub fn main(py: Python<'_>, launcher: Vec<String>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| randlab::command(launcher, arguments))
}

#[pyfunction]
pub fn table(folder: PathBuf, verbose: bool) -> PyResult<String> {
    randlab::table(&folder, verbose).map_err(exception)
}

#[pyfunction]
pub fn paper(py: Python<'_>, folder: PathBuf, out: PathBuf) -> PyResult<()> {
    py.detach(|| randlab::paper(&folder, &out, &Cancel::new()))
        .map_err(exception)
}

/// Runs, assesses or extracts. The results are left in the folder that the options name, but an
/// extraction has none, and gives its JSON and its text.
#[pyfunction]
pub fn call(
    py: Python<'_>,
    launcher: Vec<String>,
    command: &str,
    options: Vec<(String, OsString)>,
    stream: Option<Stream>,
    listener: Py<PyAny>,
) -> PyResult<Option<(String, String)>> {
    let add = |request: Request, (name, value): (String, _)| request.option(&name, value);
    let request = options
        .into_iter()
        .fold(Request::new().launcher(launcher), add);
    py.detach(|| {
        let python = Callbacks::default();
        let source = stream.map_or_else(Source::requested, |stream| python.source(stream));
        let (mut waiting, mut delivered) = (Vec::new(), Instant::now());
        let on_event = |event| {
            waiting.extend(fields(event));
            if delivered.elapsed() >= DELIVERY_INTERVAL {
                python.deliver(&listener, std::mem::take(&mut waiting));
                delivered = Instant::now();
            }
        };
        let ended = match command {
            "run" => randlab::run_with(source, &request, &python.cancel, on_event).map(|_| None),
            "extract" => randlab::extract_with(source, &request, &python.cancel, on_event)
                .map(|found| Some((found.json(), found.to_string()))),
            _ => {
                randlab::assess_with(source, &request, None, &python.cancel, on_event).map(|_| None)
            }
        };
        python.deliver(&listener, waiting);
        python
            .raised
            .into_inner()
            .map_or(ended.map_err(exception), Err)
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

    fn source(&self, stream: Stream) -> Source<'_> {
        if let Some(make) = stream.make {
            return Source::seeded(move |seed| {
                let made = self.attempt(|py| make.bind(py).call1((seed,))?.extract());
                made.map_or_else(Source::requested, |stream| self.source(stream))
            });
        }
        if !stream.members.is_empty() {
            return Source::streams(stream.members.into_iter().map(|it| self.source(it)));
        }
        let source = Source::reader(Pieces(self, stream.read, None)).named(&stream.name);
        let source = stream.length.into_iter().fold(source, Source::with_length);
        stream
            .word_size
            .into_iter()
            .fold(source, Source::with_words)
    }

    fn deliver(&self, listener: &Py<PyAny>, events: Vec<EventFields>) {
        self.attempt(|py| {
            py.check_signals()?;
            if self.raised.get().is_none() {
                listener.call1(py, (events,))?;
            }
            Ok(())
        });
    }
}

/// A stream's `read`, and the last piece that it gave, which may be more than was asked for.
struct Pieces<'a>(&'a Callbacks, Py<PyAny>, Option<Cursor<PyBackedBytes>>);

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(python, read, piece) = self;
        let has_more = piece
            .as_mut()
            .is_some_and(|piece| matches!(piece.fill_buf(), Ok([_, ..])));
        if !has_more && python.raised.get().is_none() {
            let next = |py: Python<'_>| Ok(read.bind(py).call1((buffer.len(),))?.extract()?);
            *piece = python.attempt(next).map(Cursor::new);
        }
        match piece {
            Some(piece) if python.raised.get().is_none() => piece.read(buffer),
            _ => Err(io::Error::other("Python raised an exception")),
        }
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
