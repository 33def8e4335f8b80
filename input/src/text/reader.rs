//! Text in pieces, with its comments blanked and its lines counted.

use std::io::Read;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use encoding_rs_io::DecodeReaderBytes;
use memchr::{memchr_iter, memchr2, memrchr};
use randlab_schema::DecodingStep;
use randlab_schema::text::grouped;

use super::head::utf8;
use super::punctuation::Mark;
use super::{Fault, Reading, Unit, invisible, is_line_end, is_separator};
use crate::packer::Packer;
use crate::source::{Source, Watch};
use crate::stream::{Account, BLOCK, Decoder, Packing};

/// A longer comment is more likely data that has lost its line breaks.
const LONGEST_COMMENT: usize = 8 << 10;

/// The longest row of a table, and the longest value.
const LONGEST_UNIT: usize = 1 << 20;

/// Whether the rest of a line is a comment. `#N/A` and its kin are values that a spreadsheet lost.
pub(super) fn is_comment(text: &[u8]) -> bool {
    // The length that `xxd -i` declares below its array.
    if text.starts_with(b"unsigned int ") {
        return text.trim_ascii_end().ends_with(b";") && !text.contains(&b'{');
    }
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
    pub mark: Option<Mark>,
    /// Whether `xxd -i` wrote it.
    pub is_c_array: bool,
    pub account: Account,
}

pub(super) struct TextReader {
    source: DecodeReaderBytes<Source, Vec<u8>>,
    watch: Arc<Watch>,
    reading: Reading,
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
    pub fn new(source: Source, preface: Preface, reading: Reading) -> Self {
        Self {
            watch: Arc::clone(&source.watch),
            source: utf8(source),
            reading,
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
        let whole_lines_only = self.reading.notation.unit() == Unit::Line;
        let text = &mut self.buffer[..self.held];
        let mut from = 0;
        let other_start = if self.preface.is_c_array { b'u' } else { b'#' };
        while let Some(at) = memchr2(b'#', other_start, &text[from..]).map(|found| from + found) {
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
            if is_comment(&text[at..at + length]) {
                text[at..at + length].fill(b' ');
                self.comments += 1;
            }
        }
        Ok(text.len())
    }

    /// Decodes what it can of the text that is held. False when there will be no more.
    fn decode(&mut self, out: &mut Packer) -> Result<bool, Fault> {
        let end = self.blank_comments()?;
        if let Some(mark) = self.preface.mark {
            mark.blank(&mut self.buffer[..end]);
        }
        let text = &self.buffer[..end];
        // A generator may have died within a value.
        let ready = if self.source_ended && !self.watch.has_died() {
            end
        } else {
            self.reading.notation.unit().whole(text)
        };
        let used = self.reading.notation.decode(&text[..ready], out)?;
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

    fn explain(&self, Fault { at, mut problem }: Fault) -> anyhow::Error {
        let (before, rest) = self.buffer[..self.held].split_at(at);
        let mut value = rest.iter().take_while(|&&byte| !is_separator(byte));
        if let Some(what) = value.find_map(|&byte| invisible(byte)) {
            problem = format!(
                "there is {what}; remove it and save the text as UTF-8, or give `--format raw` if it is binary"
            );
        }
        let Position { line, column } = self.position.after(before, self.preface.newline);
        anyhow!("line {}, column {}: {problem}", line + 1, column + 1)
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
        let more = self.decode(out).map_err(|fault| self.explain(fault))?;
        if !more {
            let finished = self.reading.notation.finish(out);
            if !self.watch.has_died() {
                finished?;
            }
        }
        Ok(more)
    }

    fn sample_width(&self) -> u32 {
        self.reading.width
    }

    fn packing(&self) -> Packing {
        self.reading.packing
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
        self.reading.notation.report(account);
    }
}
