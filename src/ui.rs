//! The terminal: results on stdout; notes, warnings and progress on stderr.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, BufRead, Write};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use anstyle::Style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
pub use randlab_report::style::{BAD, BOLD, DOUBTFUL, GOOD, paint, printable, table};
use randlab_system::{Cancel, Source};
use randlab_system::{Event, Monitor, Progress, Unit};

/// Progress bars, which are drawn only on a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Writes text to stdout as it is, less its colours where they are not wanted. A reader that has
/// gone away is no error, so that `| head` leaves the exit code alone.
pub fn print(text: impl Display) -> io::Result<()> {
    match write!(anstream::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn note(message: impl Display) {
    to_stderr(Style::new(), "", message);
}

pub fn warn(message: impl Display) {
    to_stderr(DOUBTFUL, "warning: ", message);
}

pub fn error(message: impl Display) {
    to_stderr(BAD, "error: ", message);
}

fn to_stderr(style: Style, label: &str, message: impl Display) {
    let line = format!("{}{}\n", paint(style, label), printable(message));
    // There is nowhere to report that stderr is closed.
    let _ = BARS.suspend(|| anstream::stderr().write_all(line.as_bytes()));
}

/// Asks a question on the terminal. Anything but yes is no.
pub fn confirm(question: impl Display, cancel: &Cancel) -> io::Result<bool> {
    write!(io::stderr(), "{} [y/N] ", printable(question))?;
    let mut answer = String::new();
    io::BufReader::new(Source::stdin(cancel)?).read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// A monitor that shows its events on stderr.
pub fn monitor(cancel: &Cancel) -> Monitor {
    let bars = Mutex::default();
    Monitor::new(cancel.clone(), move |event| match event {
        Event::Note(message) => note(message),
        Event::Warning(message) => warn(message),
        Event::Error(message) => error(message),
        Event::Status(message) if BARS.is_hidden() => note(message),
        Event::Progress(progress) if !BARS.is_hidden() => {
            draw(
                &progress,
                &mut bars.lock().unwrap_or_else(PoisonError::into_inner),
            );
        }
        _ => {}
    })
}

/// Shows a step as a bar, which `bars` keeps by the step's id until the step ends.
fn draw(progress: &Progress, bars: &mut HashMap<u64, ProgressBar>) {
    let bar = bars.entry(progress.id).or_insert_with(|| {
        let template = match (progress.unit, progress.total) {
            (Unit::Bytes, Some(_)) => "{msg} [{bar:30}] {decimal_bytes} of {decimal_total_bytes}",
            (Unit::Bytes, None) => "{msg} {decimal_bytes}",
            (_, None) => "{spinner} {msg}",
            (Unit::Items, _) => "{msg} [{bar:30}] {pos} of {len}, {elapsed}",
            _ => "{spinner} [{bar:20}] {elapsed:>3} {wide_msg}",
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar =
            ProgressBar::new(progress.total.unwrap_or(0)).with_style(style.progress_chars("=> "));
        let bar = BARS.add(bar.with_message(printable(&progress.label)));
        bar.enable_steady_tick(Duration::from_millis(120));
        bar
    });
    bar.set_position(progress.done);
    if progress.finished {
        bar.finish_and_clear();
        BARS.remove(bar);
        bars.remove(&progress.id);
    }
}
