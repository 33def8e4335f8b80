//! Prose and tables laid out for a terminal.

use std::fmt::Display;
use std::io::IsTerminal;

use textwrap::{Options, WordSplitter};

use super::table::Table;
use crate::style::{self, BOLD};

/// Longer lines are hard to read, however wide the terminal is.
const MOST_COLUMNS: usize = 100;

/// The parts that are not empty, with a blank line between them.
pub fn parts(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

pub fn paragraph(text: impl Display) -> String {
    wrapped(text, "", "")
}

/// Paragraphs under a title, or nothing if there are none.
pub fn section(title: &str, paragraphs: impl IntoIterator<Item = impl Display>) -> String {
    let paragraphs: Vec<_> = paragraphs.into_iter().collect();
    let hanging = if paragraphs.len() > 1 { "    " } else { "  " };
    let body = paragraphs.iter().map(|text| wrapped(text, "  ", hanging));
    titled(title, body.collect())
}

/// A body under a title, or nothing if there is no body.
pub fn titled(title: &str, body: String) -> String {
    if body.is_empty() {
        return body;
    }
    format!("{}\n{body}", style::paint(BOLD, title))
}

/// A table, or nothing if it has no rows.
pub fn table(table: &Table) -> String {
    if table.is_empty() {
        return String::new();
    }
    table.terminal()
}

/// A log keeps each paragraph on one line, where it can be searched.
fn wrapped(text: impl Display, first_indent: &str, indent: &str) -> String {
    let width = if std::io::stdout().is_terminal() {
        textwrap::termwidth().min(MOST_COLUMNS)
    } else {
        usize::MAX
    };
    let options = Options::new(width)
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(&style::printable(text), options) + "\n"
}
