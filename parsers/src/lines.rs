//! What the readers of line-by-line reports share.

use crate::{ParseError, Partial};

/// The lines that end in a newline, trimmed. A truncated line could read as another number.
pub(crate) fn whole_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split_inclusive('\n');
    lines.filter(|line| line.ends_with('\n')).map(str::trim)
}

/// A number from 0 to 1.
pub(crate) fn probability(text: &str) -> Option<f64> {
    let number = text.trim().parse().ok();
    number.filter(|p| (0.0..=1.0).contains(p))
}

pub(crate) fn unexpected_line(line: &str) -> ParseError {
    ParseError::NotUnderstood(format!("`{line:.120}`"))
}

/// What `read` gathered before it ended or failed.
pub(crate) fn gather<T: Default>(
    read: impl FnOnce(&mut T) -> Result<(), ParseError>,
) -> Partial<T> {
    let mut finished = T::default();
    let error = read(&mut finished).err();
    Partial { finished, error }
}
