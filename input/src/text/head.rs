//! The start of an input, from which its format and layout are worked out.

use std::io::{self, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::punctuation::Mark;
use super::reader::is_comment;
use super::tokens;
use crate::source::Source;

/// How much is looked at. It is the same for files and pipes, so that both are read alike.
pub(crate) const LENGTH: usize = 16 << 10;

/// How far that is stretched to get past comments, or to see enough rows of a wide table.
const LONGEST: usize = 1 << 20;
const ENOUGH_ROWS: usize = 8;

/// UTF-8 without a byte order mark.
pub(super) fn utf8<R: Read>(bytes: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

pub(crate) fn is_printable(byte: u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}

/// Whether `bytes`, which may be cut anywhere, are text. Titles and comments may be in any script.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    let mut text = Vec::new();
    if utf8(bytes).read_to_end(&mut text).is_err()
        || text
            .iter()
            .any(|&byte| byte.is_ascii() && !is_printable(byte))
    {
        return false;
    }
    let foreign = text.iter().filter(|byte| !byte.is_ascii()).count();
    let is_utf8 = str::from_utf8(&text)
        .err()
        .is_none_or(|error| error.error_len().is_none());
    foreign * 20 <= text.len() || (is_utf8 && foreign * 4 <= text.len() * 3)
}

/// Whether `source` starts with text. Binary data is known after a few bytes, so a slow device is
/// not waited for.
pub(super) fn starts_with_text(source: &mut Source) -> io::Result<bool> {
    let is_control = |byte: &u8| matches!(byte, 1..=8 | 14..=31);
    let first = source.peek(64)?;
    let is_utf16 = matches!(first, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    if !is_utf16 && (first.contains(&0) || first.iter().any(is_control)) {
        return Ok(false);
    }
    Ok(is_text(source.peek(LENGTH)?))
}

/// A line that holds more than separators.
pub(super) struct Line {
    /// From 1.
    pub number: u64,
    /// Its offset in the UTF-8 text.
    pub start: usize,
    pub text: String,
}

impl Line {
    /// The line less any comment at its end.
    pub fn content(&self) -> &str {
        let starts_comment = |&at: &usize| {
            self.text[..at].ends_with([' ', '\t']) && is_comment(&self.text.as_bytes()[at..])
        };
        let comment = self
            .text
            .match_indices('#')
            .map(|(at, _)| at)
            .find(starts_comment);
        &self.text[..comment.unwrap_or(self.text.len())]
    }
}

/// All but the last, which may be short, unless it is the only one.
pub(super) fn full_rows(lines: &[Line]) -> &[Line] {
    match lines {
        [full @ .., _] if !full.is_empty() => full,
        _ => lines,
    }
}

pub(super) struct Head {
    /// Comments aside. The last one is cut short unless the head `is_whole`.
    pub lines: Vec<Line>,
    pub comments: Vec<Line>,
    /// Whether there is no more to the input.
    pub is_whole: bool,
    /// The byte that lines are counted by.
    pub newline: u8,
    /// It has been blanked in `lines`.
    pub mark: Option<Mark>,
}

impl Head {
    pub fn read(source: &mut Source, wants_rows: bool) -> Result<Self> {
        let mut length = LENGTH;
        let mut head = loop {
            let bytes = source.peek(length)?;
            let (mut text, has_ended) = (Vec::new(), bytes.len() < length);
            utf8(bytes).read_to_end(&mut text)?;
            let head = Self::of(&text, has_ended && !source.watch.has_died());
            let content: usize = head.lines.iter().map(|line| line.text.len() + 1).sum();
            let suffices = content >= LENGTH / 8 && (!wants_rows || head.lines.len() > ENOUGH_ROWS);
            if suffices || has_ended || length >= LONGEST {
                break head;
            }
            length *= 2;
        };
        ensure!(
            !head
                .lines
                .iter()
                .any(|line| line.text.starts_with("-----BEGIN ")),
            "it is PEM, and a key or certificate is not random data; if this does hold random \
             data, remove its `-----BEGIN` and `-----END` lines"
        );
        head.mark = Mark::find(&head.lines, wants_rows);
        if let Some(mark) = head.mark {
            for line in head.lines.iter_mut().filter(|line| mark.divides(line)) {
                line.text = line.text.replace(char::from(mark as u8), " ");
            }
        }
        Ok(head)
    }

    fn of(text: &[u8], is_whole: bool) -> Self {
        let newline = if text.contains(&b'\n') || !text.contains(&b'\r') {
            b'\n'
        } else {
            b'\r'
        };
        // Half a value would mislead, unless the value is a long run of digits.
        let last_value = text
            .iter()
            .rev()
            .take(80)
            .position(|&byte| super::is_separator(byte));
        let text = &text[..text.len() - last_value.filter(|_| !is_whole).unwrap_or(0)];

        let mut head = Self {
            lines: Vec::new(),
            comments: Vec::new(),
            is_whole,
            newline,
            mark: None,
        };
        let (mut number, mut start) = (1, 0);
        for bytes in text.split_inclusive(|&byte| super::is_line_end(byte)) {
            let line = Line {
                number,
                start,
                text: String::from_utf8_lossy(bytes)
                    .trim_end_matches(['\r', '\n'])
                    .to_owned(),
            };
            if is_comment(bytes.trim_ascii()) {
                head.comments.push(line);
            } else if tokens(line.content()).next().is_some() {
                head.lines.push(line);
            }
            number += u64::from(bytes.ends_with(&[newline]));
            start += bytes.len();
        }
        head
    }

    /// The lines that are not cut short, if there are any.
    pub fn whole_lines(&self) -> &[Line] {
        if self.is_whole {
            &self.lines
        } else {
            full_rows(&self.lines)
        }
    }
}
