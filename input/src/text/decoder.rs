//! Reads a text by its layout: blanks out its comments, counts its lines and feeds its parser.

use anyhow::{Error, Result, anyhow};
use memchr::{memchr_iter, memchr2, memrchr};
use randlab_schema::text::grouped;
use randlab_schema::{DecodingStep, Format};
use randlab_values::Coding;

use super::detect::detect;
use super::empty_rows::EmptyRows;
use super::head::Head;
use super::layout::Layout;
use super::parser::{ParseError, Unit};
use super::rewrite;
use super::syntax::{OD_STAR, describe_invisible, is_comment, is_line_end, is_separator, replace};
use crate::decoder::{Decoder, Log, Samples};
use crate::options::Decoding;
use crate::packer::Packer;
use crate::reader::Reader;

/// A longer comment is more likely data that has lost its line breaks.
const LONGEST_COMMENT: usize = 8 << 10;

/// The longest row of a table, and the longest value.
const LONGEST_UNIT: usize = 1 << 20;

/// Works out the layout, and the format if none was given.
pub fn decoder(reader: &mut Reader, decoding: &Decoding) -> Result<(Format, Box<dyn Decoder>)> {
    let head = Head::read(reader, decoding)?;
    let format = decoding
        .format
        .map_or_else(|| detect(&head, decoding), Ok)?;
    decoding.check(format)?;
    if let Some(probe) = head.probe {
        probe.check(format)?;
    }
    let layout = Layout::find(head, format, decoding)?;
    let line = decoding.skip_lines.unwrap_or(0);
    let mut decoder = TextDecoder {
        position: Position { line, column: 0 },
        previous: b'\n',
        last_data_line: 0,
        empty_rows: EmptyRows::new(
            layout
                .head
                .column
                .as_ref()
                .map(|column| column.table.delimiter),
        ),
        layout,
    };
    decoder.consume(&mut reader.buffer, decoder.layout.start);
    Ok((format, Box::new(decoder)))
}

/// A place in the text. Both count from 0.
#[derive(Clone, Copy)]
struct Position {
    line: u64,
    column: u64,
}

impl Position {
    fn after(mut self, mut text: &[u8], newline: u8) -> Self {
        if let Some(last) = memrchr(newline, text) {
            self.line += memchr_iter(newline, text).count() as u64;
            (self.column, text) = (0, &text[last + 1..]);
        }
        self.column += match text.is_ascii() {
            true => text.len(),
            false => String::from_utf8_lossy(text).chars().count(),
        } as u64;
        self
    }
}

struct TextDecoder {
    layout: Layout,
    /// Where the reader's buffer starts, and the byte before it.
    position: Position,
    previous: u8,
    last_data_line: u64,
    empty_rows: EmptyRows,
}

impl TextDecoder {
    fn consume(&mut self, buffer: &mut Vec<u8>, count: usize) {
        let (text, newline) = (&buffer[..count], self.layout.head.newline);
        let data_end = text
            .iter()
            .rposition(|&byte| !is_separator(byte))
            .map_or(0, |at| at + 1);
        self.position = self.position.after(&text[..data_end], newline);
        if data_end > 0 {
            self.last_data_line = self.position.line + 1;
        }
        self.position = self.position.after(&text[data_end..], newline);
        self.previous = buffer.drain(..count).next_back().unwrap_or(self.previous);
    }

    /// Turns comments into spaces, and returns where an unfinished one starts, or else the end.
    fn blank_comments(&mut self, text: &mut [u8], has_ended: bool) -> Result<usize, ParseError> {
        let mut from = 0;
        let other_start = if self.layout.is_c_array { b'u' } else { b'#' };
        while let Some(at) = memchr2(b'#', other_start, &text[from..]).map(|found| from + found) {
            from = at + 1;
            let mut before = text[..at].iter().rev().copied();
            let may_start = match self.layout.parser.unit() {
                // In a table or a listing, a `#` further on may belong to another column.
                Unit::Line => before.find(|c| !b" \t".contains(c)).is_none_or(is_line_end),
                _ => before.next().unwrap_or(self.previous).is_ascii_whitespace(),
            };
            if !may_start {
                continue;
            }
            let line_end = memchr2(b'\n', b'\r', &text[at..]);
            let length = line_end.unwrap_or(text.len() - at);
            if length > LONGEST_COMMENT {
                let advice = "if data follows it, put a line break between them";
                return Err(too_long(at, "comment", LONGEST_COMMENT, advice));
            }
            if line_end.is_none() && !has_ended {
                return Ok(at);
            }
            if is_comment(&text[at..at + length]) {
                text[at..at + length].fill(b' ');
                self.layout.comments += 1;
            }
        }
        Ok(text.len())
    }

    /// Parses what it can of the buffer. True if the parser stopped early and can go on.
    fn parse(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool, ParseError> {
        let is_last = reader.has_ended_cleanly();
        let end = self.blank_comments(&mut reader.buffer, reader.has_ended)?;
        let text = &mut reader.buffer[..end];
        for &(from, to) in &self.layout.head.replacements {
            replace(text, from, to);
        }
        let ready = if is_last {
            end
        } else {
            self.layout.parser.unit().whole(text)
        };
        let used = self.layout.parser.parse(&text[..ready], out)?;
        self.empty_rows.scan(&text[..used]);
        self.consume(&mut reader.buffer, used);
        if used < ready && (used > 0 || !out.bytes().is_empty()) {
            Ok(true)
        } else if used < ready && is_last {
            // A quote that is left open on the last line hides no other row.
            if reader.buffer.trim_ascii().iter().any(|&c| is_line_end(c)) {
                return Err(ParseError(0, "a quote in this row is never closed".into()));
            }
            reader
                .buffer
                .insert(reader.buffer.trim_ascii_end().len(), b'"');
            Ok(true)
        } else if reader.buffer.len() > LONGEST_UNIT {
            let advice = "check its quotes, `--format` and `--column`";
            Err(too_long(0, "row or value", LONGEST_UNIT, advice))
        } else {
            Ok(false)
        }
    }

    fn locate(&self, ParseError(at, mut problem): ParseError, text: &[u8]) -> Error {
        let (before, rest) = text.split_at(at.min(text.len()));
        let mut value = rest.iter().take_while(|&&byte| !is_separator(byte));
        if let Some(what) = value.find_map(|&byte| describe_invisible(byte)) {
            problem = format!(
                "there is {what}; remove it and save the text as UTF-8, or give `--format raw` if it is binary"
            );
        }
        let Position { line, column } = self.position.after(before, self.layout.head.newline);
        if column == 0 && matches!(rest, [b'*'] | [b'*', b'\n' | b'\r', ..]) {
            problem = OD_STAR.to_owned();
        }
        anyhow!("line {}, column {}: {problem}", line + 1, column + 1)
    }
}

fn too_long(at: usize, what: &str, limit: usize, advice: &str) -> ParseError {
    let limit = grouped(limit as u64);
    let problem = format!("this {what} is over {limit} bytes long; {advice}");
    ParseError(at, problem)
}

impl Decoder for TextDecoder {
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool> {
        let has_more = self.parse(reader, out);
        let has_more = has_more.map_err(|error| self.locate(error, &reader.buffer))?;
        if reader.has_ended && !has_more {
            let finished = self.layout.parser.finish(out);
            if reader.has_ended_cleanly() {
                finished.map_err(Error::msg)?;
            }
        }
        Ok(has_more)
    }

    fn samples(&self) -> Samples {
        self.layout.samples
    }

    fn describe(&self, log: &mut Log) {
        if let Some(rewriter) = &self.layout.head.rewriter {
            rewrite::describe(rewriter, log);
        }
        log.steps.extend_from_slice(&self.layout.log.steps);
        log.warnings.extend_from_slice(&self.layout.log.warnings);
        if let count @ 1.. = self.layout.comments {
            log.steps.push(DecodingStep::SkipComments { count });
        }
        self.empty_rows.describe(log);
        self.layout.parser.describe(log);
        // A finding may name a value's line only if no line since the head has been different.
        if let (Some(DecodingStep::Model { model }), Some(mut lines)) =
            (log.steps.last_mut(), self.layout.lines)
        {
            let coding = Coding::of(&model.kind);
            lines.values_each *= if coding.falls { 1 } else { coding.row };
            let count = log.values.div_ceil(lines.values_each.max(1));
            model.lines =
                (count > 1 && lines.first + count - 1 == self.last_data_line).then_some(lines);
        }
    }
}
