//! The terminal: results on stdout; notes, warnings and progress on stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use comfy_table::{ContentArrangement, Table, presets};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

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
