//! The start of a text, from which its format and layout are worked out.

use std::io::{self, Read};

use anyhow::{Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memchr2;
use randlab_schema::Format;
use randlab_system::READ_BYTES;

use super::json::Json;
use super::log::LineFilter;
use super::numbers::is_float;
use super::rewrite::{self, Rewriter};
use super::syntax::{Line, full_lines, is_comment, is_line_end, is_printable, is_separator};
use super::table::{Column, EVERY_COLUMN, Table};
use super::verilog::MemoryDump;
use super::vivado::Probe;
use crate::options::Decoding;
use crate::reader::Reader;

/// How much is looked at. It is the same for files and pipes, so that both are read alike.
pub const HEAD_LENGTH: usize = 16 << 10;

/// The head grows up to this length to get past comments, or to hold `ENOUGH_ROWS` of a wide table.
const LONGEST_HEAD: usize = 1 << 20;
const ENOUGH_ROWS: usize = 8;

/// Gives UTF-8 without a byte order mark.
fn utf8<R: Read>(bytes: R) -> impl Read {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Whether `bytes`, which may be cut anywhere, are text. Titles and comments may be in any script.
pub fn is_text(bytes: &[u8]) -> bool {
    let mut text = Vec::new();
    let is_control = |&byte: &u8| byte.is_ascii() && !is_printable(byte);
    if utf8(bytes).read_to_end(&mut text).is_err() || text.iter().any(is_control) {
        return false;
    }
    let non_ascii = text.iter().filter(|byte| !byte.is_ascii()).count();
    let is_utf8 = !str::from_utf8(&text).is_err_and(|error| error.error_len().is_some());
    non_ascii * 20 <= text.len() || (is_utf8 && non_ascii * 4 <= text.len() * 3)
}

/// Whether the input starts with text. Binary data is known after a few bytes, so a slow device is
/// not waited for.
pub fn starts_with_text(reader: &mut Reader) -> io::Result<bool> {
    let first = reader.peek(64)?;
    let is_utf16 = matches!(first, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    if first.is_empty() || !is_utf16 && first.iter().any(|byte| matches!(byte, 0..=8 | 14..=31)) {
        return Ok(false);
    }
    // A source that is stuck at a byte such as 0x55 only happens to give a letter.
    let head = reader.peek(HEAD_LENGTH)?;
    let is_stuck = head.len() >= 64 && head.trim_ascii_end().iter().all(|&byte| byte == head[0]);
    let is_data = b"01abcdfABCDF".contains(&head[0]) || is_separator(head[0]);
    Ok(is_text(head) && (is_data || !is_stuck))
}

#[derive(Default)]
pub struct Head {
    /// Those that hold more than separators and comments. The last may be cut short.
    pub lines: Vec<Line>,
    pub comments: Vec<Line>,
    /// The byte that lines are counted by.
    pub newline: u8,
    /// Bytes that stand for others in this text only, such as the `:` of `a3:f1` for a space. In
    /// `lines` they have been replaced.
    pub replacements: Vec<(u8, u8)>,
    /// Whether `--column` was given, be it only to read every cell.
    pub is_table: bool,
    pub column: Option<Column>,
    /// Whether commas are decimal points. In `lines` they have become points.
    pub has_decimal_comma: bool,
    /// What blanks out all but the data of a log, a memory dump or JSON.
    pub rewriter: Option<Rewriter>,
    /// What a logic analyser's table says of the column.
    pub probe: Option<Probe>,
}

impl Head {
    /// Makes `reader` give UTF-8 from below any skipped lines, and looks at the start of that.
    pub fn read(reader: &mut Reader, decoding: &Decoding) -> Result<Self> {
        reader.wrap(|bytes| Ok(utf8(bytes)))?;
        let (skipped, is_table) = (decoding.skip_lines.unwrap_or(0), decoding.column.is_some());
        skip_lines(reader, skipped)?;
        let mut column = decoding.column.as_deref();
        let rewriter = match &decoding.line_prefix {
            Some(prefix) => Some(rewrite::share(LineFilter::new(prefix))),
            None => match reader.peek(HEAD_LENGTH)? {
                start if Json::begins(start) => {
                    Some(rewrite::share(Json::new(column.take(), start)?))
                }
                start if !is_table && MemoryDump::begins(start, decoding.format) => {
                    Some(rewrite::share(MemoryDump::default()))
                }
                _ => None,
            },
        };
        if let Some(rewriter) = &rewriter {
            rewrite::apply(rewriter, reader, skipped)?;
        }
        let mut length = HEAD_LENGTH;
        let mut head = loop {
            let seen = reader.peek(length)?.len();
            let head = Self::split(&reader.buffer[..seen], skipped, reader.has_ended_cleanly());
            let content: usize = head.lines.iter().map(|line| line.text.len() + 1).sum();
            let has_rows =
                (column.is_none() && decoding.draws.is_none()) || head.lines.len() > ENOUGH_ROWS;
            if (content >= HEAD_LENGTH / 8 && has_rows) || seen < length || length >= LONGEST_HEAD {
                break head;
            }
            length *= 2;
        };
        if let (Some(prefix), []) = (&decoding.line_prefix, &head.lines[..]) {
            bail!("no line has data after `{prefix}`; check `--line-prefix`");
        }
        (head.is_table, head.rewriter) = (is_table, rewriter);
        let is_pem = |line: &Line| line.text.starts_with("-----BEGIN ");
        ensure!(
            !head.lines.iter().any(is_pem),
            "it is PEM, and a key or certificate is not random data; if this does hold random \
             data, remove its `-----BEGIN` and `-----END` lines"
        );
        head.find_extra_separator();
        if let Some(name) = column.filter(|_| !head.lines.is_empty()) {
            let is_cut = length >= LONGEST_HEAD && reader.buffer.len() >= LONGEST_HEAD;
            ensure!(
                !is_cut || head.lines.len() > 1 || name.eq_ignore_ascii_case(EVERY_COLUMN),
                "its rows are too long to pick a column from: a row may be up to 1 MiB; \
                 save the column by itself, or the table as a `.npy` file"
            );
            head.choose_column(name, reader.has_ended_cleanly())?;
            let is_one = |column: &Column| column.indexes.start() == column.indexes.end();
            ensure!(
                decoding.draws.is_none() || !head.column.as_ref().is_some_and(is_one),
                "a draw has several values; name all of their columns, as in `--column 2-7`"
            );
        }
        if decoding.format == Some(Format::Floats) || decoding.is_continuous() {
            head.find_decimal_comma()?;
        }
        Ok(head)
    }

    /// Floats have decimal commas if none has a point, and none has more than one comma.
    fn find_decimal_comma(&mut self) -> Result<()> {
        let later = full_lines(&self.lines[self.lines.len() / 2..]);
        let has_comma = |part: fn(&Line) -> &str| {
            let fields = later
                .iter()
                .flat_map(|line| part(line).split([' ', '\t', ';', '"']));
            let mut marked = fields.filter(|field| field.contains([',', '.'])).peekable();
            marked.peek().is_some()
                && marked
                    .all(|field| !field.contains('.') && !field.ends_with(',') && is_float(field))
        };
        if let Some(column @ Column { header: None, .. }) = &self.column {
            let is_fraction = |line: &Line| line.text.starts_with("0,");
            ensure!(
                column.table.delimiter != b','
                    || !has_comma(|line| &line.text)
                    || !later.iter().all(is_fraction),
                "its rows seem to be single numbers with decimal commas; leave out `--column`"
            );
        }
        // `--column all` says that the commas divide values.
        let is_divided = self.is_table
            && self.column.is_none()
            && !later.iter().any(|line| line.data.contains([';', '\t']));
        self.has_decimal_comma = has_comma(|line| &line.data) && !is_divided;
        if self.has_decimal_comma {
            (self.replacements).extend(self.column.is_none().then_some((b',', b'.')));
            // The head may have been cut at a comma.
            self.lines.pop_if(|line| line.data.ends_with(','));
            for line in &mut self.lines {
                line.data = line.data.replace(',', ".");
            }
        }
        Ok(())
    }

    fn split(text: &[u8], lines_above: u64, is_whole: bool) -> Self {
        let mut head = Self::default();
        let is_cr_only = text.contains(&b'\r') && !text.contains(&b'\n');
        head.newline = if is_cr_only { b'\r' } else { b'\n' };
        // Half a value would mislead, unless the value is a long run of digits.
        let last_value = (text.iter().rev().take(80)).position(|&byte| is_separator(byte));
        let text = &text[..text.len() - last_value.filter(|_| !is_whole).unwrap_or(0)];

        let (mut number, mut end) = (lines_above + 1, 0);
        for bytes in text.split_inclusive(|&byte| is_line_end(byte)) {
            end += bytes.len();
            let text = String::from_utf8_lossy(bytes).replace(['\r', '\n'], "");
            let comment = text.match_indices('#').find(|&(at, _)| {
                text[..at].ends_with([' ', '\t']) && is_comment(&text.as_bytes()[at..])
            });
            let data = text[..comment.map_or(text.len(), |(at, _)| at)].to_owned();
            let line = Line {
                number,
                end,
                text,
                data,
            };
            if is_comment(bytes.trim_ascii()) {
                head.comments.push(line);
            } else if line.tokens().next().is_some() {
                head.lines.push(line);
            }
            number += u64::from(bytes.ends_with(&[head.newline]));
        }
        head
    }

    /// Finds the `'` of `['a3', 'f1']`, the `:` of `a3:f1` or the `-` of `A3-F1`. Elsewhere these
    /// belong to a value, as in `1'234`, `12:30` and `-a3`, and must stay errors.
    fn find_extra_separator(&mut self) {
        let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let divides = |mark: char, line: &Line| match Vec::from_iter(line.tokens())[..] {
            ref all if mark == '\'' => all
                .iter()
                .all(|token| token.starts_with(mark) && token.ends_with(mark)),
            // The head may end within a byte.
            [token] => token.rsplit_once(mark).is_some_and(|(bytes, last)| {
                let mut bytes = bytes.split(mark);
                bytes.all(|byte| byte.len() == 2 && is_hex(byte)) && last.len() <= 2 && is_hex(last)
            }),
            _ => false,
        };
        // The later lines decide, since a title may hold anything.
        let sample = full_lines(&self.lines[self.lines.len() / 2..]);
        let has_letter = |line: &Line| line.data.contains(char::is_alphabetic);
        let may_be_hex = !self.is_table && sample.iter().any(has_letter);
        let mut marks = if may_be_hex { "':-" } else { "'" }.chars();
        let is_used = |&mark: &char| sample.iter().all(|line| divides(mark, line));
        if let Some(mark) = marks.find(is_used).filter(|_| !sample.is_empty()) {
            self.replacements.push((mark as u8, b' '));
            for line in self.lines.iter_mut().filter(|line| divides(mark, line)) {
                line.text = line.text.replace(mark, " ");
                line.data = line.data.replace(mark, " ");
            }
        }
    }

    /// Makes the data of each line its cell in the column `name`.
    fn choose_column(&mut self, name: &str, is_whole: bool) -> Result<()> {
        let lines = if is_whole {
            &self.lines
        } else {
            full_lines(&self.lines)
        };
        let (table, mut rows) = Table::of(lines);
        let column = match table.column(name, &rows, &self.comments) {
            // A header may have a column called `All`.
            found
                if name == EVERY_COLUMN
                    || name.eq_ignore_ascii_case(EVERY_COLUMN) && found.is_err() =>
            {
                return Ok(());
            }
            found => found?,
        };
        column.select_cells(&mut rows);
        (self.replacements).extend((table.delimiter == b' ').then_some((b'\t', b' ')));
        self.probe = Probe::find(&column, &rows);
        (self.lines, self.column) = (rows, Some(column));
        Ok(())
    }
}

fn skip_lines(reader: &mut Reader, mut count: u64) -> io::Result<()> {
    while count > 0 && !reader.peek(2)?.is_empty() {
        match memchr2(b'\n', b'\r', &reader.buffer) {
            Some(at) => {
                let is_crlf = reader.peek(at + 2)?.ends_with(b"\r\n");
                reader.buffer.drain(..=at + usize::from(is_crlf));
                count -= 1;
            }
            None => {
                reader.buffer.clear();
                reader.read_more(READ_BYTES / 64)?;
            }
        }
    }
    Ok(())
}
