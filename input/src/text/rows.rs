//! Divides a row of a table into cells.
//!
//! Quotes are read in two ways, which agree on well-formed CSV. In CSV a quote counts only at the
//! start of a cell, so `5" disk,7` is two cells. Programs that print rows by hand put quotes
//! anywhere, so `x="a b"` is one, and so is a last cell of `5" disk` between blanks. The reading
//! that gives a row as many cells as the table has is taken.

use std::ops::Range;

use csv_core::ReadFieldResult;

use super::scan::ByteSet;
use super::syntax::{LINE_ENDS, is_line_end};

pub struct RowReader {
    /// A space stands for any run of spaces.
    delimiter: u8,
    marks: ByteSet<4>,
    csv: csv_core::Reader,
    /// Where each cell of the latest row is in its text.
    pub cells: Vec<Range<usize>>,
}

impl RowReader {
    pub fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            marks: ByteSet::new([delimiter, b'"', b'\n', b'\r']),
            csv: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            cells: Vec::new(),
        }
    }

    /// Reads the row that starts `text` and should have `length` cells. Returns its length in
    /// bytes, unless a quote is still open at the end of `text`.
    #[inline]
    pub fn read(&mut self, text: &[u8], length: usize) -> Option<usize> {
        let (line_length, is_open) = self.read_loosely(text);
        let fits = self.has_length(text, length);
        if fits && !is_open {
            return Some(line_length);
        }
        let (line, rest) = text.split_at(line_length);
        let row_length = match self.goes_on(line, rest, length) {
            true => self.read_csv(text)?,
            false => self.read_csv(line).unwrap_or(line_length),
        };
        match fits && !self.has_length(text, length) {
            true => Some(self.read_loosely(text).0),
            false => Some(row_length),
        }
    }

    /// Whether `row` ends within a quoted cell that goes on in `rest`. If the quote is a cell by
    /// itself, or a row of `length` cells comes before it closes, it is a stray one such as a ditto
    /// mark, and to read on would lose rows.
    pub fn goes_on(&mut self, row: &[u8], rest: &[u8], length: usize) -> bool {
        let ditto = [b'"', self.delimiter];
        let is_ditto = |cell: &Range<usize>| row[cell.clone()].starts_with(&ditto);
        if self.read_csv(row).is_some() || self.cells.last().is_some_and(is_ditto) {
            return false;
        }
        let length = length.max(self.cells.len()).max(2);
        for (_, line) in LINE_ENDS.split(rest) {
            self.read_csv(line);
            if self.cells.len() >= length || line.contains(&b'"') {
                return self.cells.len() < length;
            }
        }
        true
    }

    /// Reads one line, in which every quote opens or closes. Returns the line's length, and whether
    /// a quote is left open.
    #[inline]
    pub fn read_loosely(&mut self, text: &[u8]) -> (usize, bool) {
        self.cells.clear();
        let (mut start, mut is_open) = (0, false);
        for at in self.marks.positions(text) {
            let is_last = text.get(at).is_none_or(|&byte| is_line_end(byte));
            if !is_last && text[at] == b'"' {
                is_open = !is_open;
            } else if is_last || !is_open {
                if self.delimiter != b' ' || start < at {
                    self.cells.push(start..at);
                }
                start = at + 1;
            }
            if is_last {
                break;
            }
        }
        (start - 1, is_open)
    }

    /// Reads one row of CSV, and returns its length unless a quote is left open.
    pub fn read_csv(&mut self, text: &[u8]) -> Option<usize> {
        self.csv.reset();
        self.cells.clear();
        let is_padding =
            |byte: &&u8| **byte == b' ' || (**byte == b'\t' && self.delimiter != b'\t');
        let mut at = 0;
        loop {
            at += text[at..].iter().take_while(is_padding).count();
            let (start, mut result) = (at, ReadFieldResult::InputEmpty);
            // A line break ends the last cell, unless it is within quotes.
            while !matches!(result, ReadFieldResult::Field { .. }) && at <= text.len() {
                let rest = if at < text.len() { &text[at..] } else { b"\n" };
                let read;
                (result, read, _) = self.csv.read_field(rest, &mut [0; 256]);
                at += read;
            }
            if self.delimiter != b' ' || start < at - 1 {
                self.cells.push(start..at - 1);
            }
            match result {
                ReadFieldResult::Field { record_end: false } => {}
                ReadFieldResult::Field { .. } => return Some(at - 1),
                _ => return None,
            }
        }
    }

    /// The place of a cell in `text`, less the blanks and quotes round it.
    #[inline]
    pub fn cell(&self, text: &[u8], index: usize) -> Range<usize> {
        let mut cell = self.cells[index].clone();
        let is_content = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b'"';
        cell.start += text[cell.clone()]
            .iter()
            .position(is_content)
            .unwrap_or(cell.len());
        cell.start
            ..cell.start
                + text[cell]
                    .iter()
                    .rposition(is_content)
                    .map_or(0, |at| at + 1)
    }

    /// The number of cells, less empty ones at the end.
    pub fn filled(&self, text: &[u8]) -> usize {
        let last = (0..self.cells.len()).rfind(|&index| !self.cell(text, index).is_empty());
        last.map_or(0, |index| index + 1)
    }

    /// Whether the row has `length` cells, if empty ones at its end are allowed for.
    #[inline]
    pub fn has_length(&self, text: &[u8], length: usize) -> bool {
        self.cells.len() == length || (self.filled(text)..self.cells.len()).contains(&length)
    }
}
