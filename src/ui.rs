//! The terminal: results on stdout; notes, warnings and progress on stderr.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Write};
use std::os::fd::AsFd;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use comfy_table::{ContentArrangement, Table, presets};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use randlab_supervisor::{Cancel, Interruptible};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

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
    let stdin = std::fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut answer = String::new();
    io::BufReader::new(Interruptible::new(stdin, cancel)).read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// Text in a style.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Text from a user or an engine, with nothing in it that a terminal would obey.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{fffd}",
    )
}

/// Whether progress is shown as bars rather than as lines in a log.
pub fn shows_bars() -> bool {
    !BARS.is_hidden()
}

/// A bar with an `indicatif` template. It is cleared when dropped.
pub fn bar(template: &str, length: u64, label: impl Display) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = BARS.add(ProgressBar::new(length).with_style(style.progress_chars("=> ")));
    bar.set_message(printable(label));
    bar
}

/// Takes a bar off the screen for good.
pub fn remove_bar(bar: &ProgressBar) {
    bar.finish_and_clear();
    BARS.remove(bar);
}

/// A bar that counts bytes.
pub fn byte_bar(length: u64, label: impl Display) -> ProgressBar {
    bar(
        "{msg} [{bar:30}] {decimal_bytes} of {decimal_total_bytes}",
        length,
        label,
    )
}

/// Aligned columns under a header, wrapped to the terminal if there is one.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_header(header.iter().map(|title| paint(BOLD, title)));
    table.add_rows(rows).column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    if io::stdout().is_terminal() {
        table.set_content_arrangement(ContentArrangement::Dynamic);
    }
    table.trim_fmt() + "\n"
}

/// An estimate of time, no more exact than it deserves.
pub fn roughly(seconds: f64) -> String {
    match seconds {
        ..1.0 => "under 1 s".to_owned(),
        ..100.0 => format!("about {seconds:.0} s"),
        ..6000.0 => format!("about {:.0} min", seconds / 60.0),
        _ => format!("about {:.1} h", seconds / 3600.0),
    }
}
