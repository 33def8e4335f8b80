//! Text in pieces, with its comments blanked and its lines counted.

use std::io::Read;

use anyhow::{Result, anyhow};
use encoding_rs_io::DecodeReaderBytes;
use memchr::{memchr, memchr_iter, memchr2, memrchr};
use randlab_schema::DecodingStep;
use randlab_schema::text::grouped;

use super::head::utf8;
use super::{Fault, Notation, Unit, is_line_end};
use crate::input::packer::Packer;
use crate::input::source::Source;
use crate::input::stream::{Account, BLOCK, Decoder};

/// A longer comment is more likely data that has lost its line breaks.
const LONGEST_COMMENT: usize = 8 << 10;

/// The longest row of a table, and the longest value.
const LONGEST_UNIT: usize = 1 << 20;

/// Whether a comment starts here. `#N/A` and its kin are values that a spreadsheet lost.
pub(super) fn is_comment(text: &[u8]) -> bool {
    let lost_values = [
        "#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
    ];
    text.starts_with(b"#")
        && !lost_values
            .iter()
            .any(|lost| text.starts_with(lost.as_bytes()))
}

/// A place in the text. Both count from 0.
#[derive(Clone, Copy, Default)]
struct Position {
    line: u64,
    column: u64,
}

impl Position {
    fn after(self, text: &[u8], newline: u8) -> Self {
        let characters = |text: &[u8]| match text.is_ascii() {
            true => text.len(),
            false => String::from_utf8_lossy(text).chars().count(),
        } as u64;
        match memrchr(newline, text) {
            Some(last) => Self {
                line: self.line + memchr_iter(newline, text).count() as u64,
                column: characters(&text[last + 1..]),
            },
            None => Self {
                column: self.column + characters(text),
                ..self
            },
        }
    }
}

/// What the head of a text says about reading the rest.
pub(super) struct Preface {
    /// The bytes above the data, and the comments among them.
    pub length: usize,
    pub comments: u64,
    pub newline: u8,
    pub account: Account,
}

pub(super) struct TextReader {
    source: DecodeReaderBytes<Source, Vec<u8>>,
    notation: Box<dyn Notation>,
    sample_width: u32,
    preface: Preface,
    /// The first `held` bytes are not yet decoded. They start at `position`, after `previous`.
    buffer: Vec<u8>,
    held: usize,
    position: Position,
    previous: u8,
    source_ended: bool,
    /// Whether the notation has more to give from the text that is held.
    is_behind: bool,
    comments: u64,
}

impl TextReader {
    pub fn new(
        source: Source,
        preface: Preface,
        notation: Box<dyn Notation>,
        sample_width: u32,
    ) -> Self {
        Self {
            source: utf8(source),
            notation,
            sample_width,
            comments: preface.comments,
            preface,
            buffer: vec![0; LONGEST_UNIT + BLOCK],
            held: 0,
            position: Position::default(),
            previous: b'\n',
            source_ended: false,
            is_behind: false,
        }
    }

    fn consume(&mut self, count: usize) {
        let text = &self.buffer[..count];
        self.position = self.position.after(text, self.preface.newline);
        self.previous = text.last().copied().unwrap_or(self.previous);
        self.buffer.copy_within(count..self.held, 0);
        self.held -= count;
    }

    /// Turns comments into spaces, and returns where an unfinished one starts, or else the end.
    fn blank_comments(&mut self) -> Result<usize, Fault> {
        let whole_lines_only = self.notation.unit() == Unit::Line;
        let text = &mut self.buffer[..self.held];
        let mut from = 0;
        while let Some(at) = memchr(b'#', &text[from..]).map(|found| from + found) {
            from = at + 1;
            // In a table or a dump, a `#` further on may belong to another column.
            let mut before = text[..at].iter().rev().copied();
            let may_start = match whole_lines_only {
                true => before
                    .find(|byte| !b" \t".contains(byte))
                    .is_none_or(is_line_end),
                false => before.next().unwrap_or(self.previous).is_ascii_whitespace(),
            };
            if !may_start {
                continue;
            }
            let line_end = memchr2(b'\n', b'\r', &text[at..]);
            let length = line_end.unwrap_or(text.len() - at);
            if length > LONGEST_COMMENT {
                let limit = grouped(LONGEST_COMMENT as u64);
                return Err(Fault::new(
                    at,
                    format!(
                        "this comment is over {limit} bytes long; if data follows it, put a line break between them"
                    ),
                ));
            }
            if line_end.is_none() && !self.source_ended {
                return Ok(at);
            }
            if is_comment(&text[at..]) {
                text[at..at + length].fill(b' ');
                self.comments += 1;
            }
        }
        Ok(text.len())
    }

    /// Decodes what it can of the text that is held. False when there will be no more.
    fn decode(&mut self, out: &mut Packer) -> Result<bool, Fault> {
        let end = self.blank_comments()?;
        let text = &self.buffer[..end];
        let ready = if self.source_ended {
            end
        } else {
            self.notation.unit().whole(text)
        };
        let used = self.notation.decode(&text[..ready], out)?;
        self.is_behind = used < ready;
        self.consume(used);
        if self.held > LONGEST_UNIT && !self.is_behind {
            let limit = grouped(LONGEST_UNIT as u64);
            return Err(Fault::new(
                0,
                format!(
                    "this row or value is over {limit} bytes long; check `--format` and `--column`"
                ),
            ));
        }
        Ok(self.is_behind || !self.source_ended)
    }
}

impl Decoder for TextReader {
    fn advance(&mut self, length: usize, out: &mut Packer) -> Result<bool> {
        if !self.is_behind {
            // With less room, a character of UTF-16 might not fit.
            let count = self
                .source
                .read(&mut self.buffer[self.held..][..length.max(64)])?;
            self.held += count;
            self.source_ended = count == 0;
        }
        let skipped = self.preface.length.min(self.held);
        if skipped > 0 {
            self.preface.length -= skipped;
            self.consume(skipped);
        }
        let more = self.decode(out).map_err(|Fault { at, problem }| {
            let Position { line, column } = self
                .position
                .after(&self.buffer[..at], self.preface.newline);
            anyhow!("line {}, column {}: {problem}", line + 1, column + 1)
        })?;
        if !more {
            self.notation.finish(out)?;
        }
        Ok(more)
    }

    fn sample_width(&self) -> u32 {
        self.sample_width
    }

    fn report(&self, account: &mut Account) {
        account.steps.extend_from_slice(&self.preface.account.steps);
        account
            .warnings
            .extend_from_slice(&self.preface.account.warnings);
        if self.comments > 0 {
            account.steps.push(DecodingStep::SkipComments {
                count: self.comments,
            });
        }
        self.notation.report(account);
    }
}
