//! `--column`: one cell of each row.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use randlab_schema::DecodingStep;
use randlab_schema::text::{counted, suggestion};

use super::head::{Head, Line};
use super::layout::MOST_HEADINGS;
use super::{Fault, Notation, Unit, is_separator, lines, shown};
use crate::packer::Packer;
use crate::stream::Account;

/// What spreadsheets and scripts call the rows that they add below the data.
const SUMMARIES: [&str; 15] = [
    "total", "grand", "subtotal", "sum", "count", "min", "minimum", "max", "maximum", "mean",
    "average", "avg", "median", "std", "stdev",
];

/// What stands between cells. A space stands for any run of blanks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Delimiter(u8);

impl Delimiter {
    /// Goes by the last rows, since a title may hold anything.
    fn of(rows: &[&str]) -> Self {
        let last_rows = &rows[rows.len() / 2..];
        let divides = |delimiter: &Self| {
            let divided = last_rows
                .iter()
                .filter(|row| delimiter.cells(row.trim().as_bytes()).count() > 1);
            divided.count() * 2 > last_rows.len()
        };
        // Tabs may only pad the cells of another kind, and commas may be part of a number.
        let is_padding = |row: &&str| row.contains(",\t");
        let tab = (!last_rows.iter().any(is_padding)).then_some(b'\t');
        let candidates = [Some(b';'), tab, Some(b','), Some(b'|'), Some(b' ')];
        candidates
            .into_iter()
            .flatten()
            .map(Self)
            .find(divides)
            .unwrap_or(Self(b','))
    }

    /// Where each cell is, less its blanks and quotes.
    fn cells(self, row: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut quoted = false;
        let cells = row.split(move |&byte| {
            quoted ^= byte == b'"';
            !quoted && (byte == self.0 || (self.0 == b' ' && byte == b'\t'))
        });
        let is_wrapping = |byte: &&u8| b" \t\"".contains(byte);
        let mut next = 0;
        cells.filter_map(move |cell| {
            let start = next + cell.iter().take_while(is_wrapping).count();
            let end = next + cell.len() - cell.iter().rev().take_while(is_wrapping).count();
            next += cell.len() + 1;
            (self.0 != b' ' || !cell.is_empty()).then_some(start..end.max(start))
        })
    }

    /// The cells of a row, less empty ones at its end.
    pub fn split(self, row: &str) -> Vec<&str> {
        let mut cells: Vec<&str> = self.cells(row.as_bytes()).map(|cell| &row[cell]).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}

/// How the rows of a table are divided.
pub(super) struct Shape {
    delimiter: Delimiter,
    /// The cells in a usual row, with and without empty ones at its end.
    length: usize,
    filled: usize,
}

impl Shape {
    pub fn of(rows: &[&str]) -> Self {
        let delimiter = Delimiter::of(rows);
        let median = |count: fn(Delimiter, &str) -> usize| {
            let last_rows = rows[rows.len() / 2..].iter();
            let mut counts: Vec<usize> = last_rows.map(|row| count(delimiter, row)).collect();
            counts.sort();
            counts.get(counts.len() / 2).copied().unwrap_or(0)
        };
        Self {
            delimiter,
            length: median(|delimiter, row| delimiter.cells(row.as_bytes()).count()),
            filled: median(|delimiter, row| delimiter.split(row).len()),
        }
    }

    /// The number and names of each line that could be its header. A title seldom has as many
    /// cells as a row.
    pub fn headers<'a>(
        &self,
        lines: impl IntoIterator<Item = &'a Line>,
    ) -> Vec<(u64, Vec<&'a str>)> {
        let names = |line: &'a Line| {
            self.delimiter
                .split(line.text.trim_start_matches([' ', '#']))
        };
        let headers = lines.into_iter().map(|line| (line.number, names(line)));
        headers
            .filter(|(_, names)| (self.filled..=self.length).contains(&names.len()))
            .collect()
    }
}

#[derive(Clone)]
pub(super) struct Column {
    pub delimiter: Delimiter,
    /// From 0.
    pub index: usize,
    /// The number of cells in a row, empty ones included.
    row_length: usize,
    /// Its name, and the number of the line that gives it.
    pub header: Option<(String, u64)>,
}

impl Column {
    /// `wanted` is a name or a number from 1.
    pub fn find(head: &Head, wanted: &str) -> Result<Self> {
        let (rows, wanted) = (head.whole_lines(), wanted.trim());
        let shape = Shape::of(&Vec::from_iter(rows.iter().map(|row| row.text.as_str())));
        let (delimiter, row_length) = (shape.delimiter, shape.length);
        if let Ok(number) = wanted.parse::<usize>() {
            ensure!(
                (1..=row_length).contains(&number),
                "there is no column {number}: its rows have {}, counted from 1",
                counted(row_length as u64, "column")
            );
            return Ok(Self {
                delimiter,
                index: number - 1,
                row_length,
                header: None,
            });
        }

        // NumPy writes the header as a comment.
        let first_row = rows.first().map_or(0, |row| row.number);
        let comment = head
            .comments
            .iter()
            .rfind(|comment| comment.number < first_row);
        let headers = shape.headers(rows.iter().take(MOST_HEADINGS).chain(comment));
        let matchers: [fn(&str, &str) -> bool; 2] =
            [|a, b| a == b, |a, b| a.to_lowercase() == b.to_lowercase()];
        for is_same in matchers {
            for (line, names) in &headers {
                let mut found = names
                    .iter()
                    .enumerate()
                    .filter(|(_, name)| is_same(name, wanted));
                let Some((index, name)) = found.next() else {
                    continue;
                };
                ensure!(
                    found.next().is_none(),
                    "line {line} has two columns called `{wanted}`; give a number, from 1"
                );
                return Ok(Self {
                    delimiter,
                    index,
                    row_length,
                    header: Some((name.to_string(), *line)),
                });
            }
        }
        let is_name = |name: &&str| name.parse::<f64>().is_err();
        match headers.iter().find(|(_, names)| names.iter().all(is_name)) {
            Some((_, names)) => bail!(
                "there is no column `{wanted}`; {}",
                suggestion(wanted, names)
            ),
            None => bail!(
                "there is no column `{wanted}`, as no header names every column; give a number, from 1"
            ),
        }
    }

    /// Its cell, unless the row has another shape than the table.
    pub fn cell(&self, row: &[u8]) -> Result<Range<usize>, String> {
        let (mut wanted, mut length, mut filled) = (None, 0, 0);
        for cell in self.delimiter.cells(row) {
            length += 1;
            filled = if cell.is_empty() { filled } else { length };
            if length == self.index + 1 {
                wanted = Some(cell);
            }
        }
        wanted
            .filter(|_| (filled..=length).contains(&self.row_length))
            .ok_or_else(|| {
                format!(
                    "this row has {}, and the others have {}",
                    counted(length as u64, "cell"),
                    self.row_length
                )
            })
    }
}

/// A notation that is given one column.
pub(super) struct InColumn {
    pub column: Column,
    pub notation: Box<dyn Notation>,
}

impl InColumn {
    fn take(&mut self, row: &[u8], out: &mut Packer) -> Result<(), Fault> {
        let label = row
            .split(|&byte| is_separator(byte) || b":.|".contains(&byte))
            .find(|token| !token.is_empty());
        let place = self.column.cell(row);
        if let Some(label) = label
            && SUMMARIES
                .iter()
                .any(|name| label.eq_ignore_ascii_case(name.as_bytes()))
            && !place.clone().is_ok_and(|place| row[place] == *label)
        {
            let problem = format!(
                "the row {} is a summary, not a sample; remove it, or put `#` before it",
                shown(label)
            );
            return Err(Fault::new(0, problem));
        }
        let place = place.map_err(|problem| Fault::new(0, problem))?;
        let (at, cell) = (place.start, &row[place]);
        if cell.is_empty() {
            return Err(Fault::new(
                at,
                "the cell is empty; remove the row, or check `--column`",
            ));
        }
        if self.notation.unit() == Unit::Token && cell.iter().any(|&byte| is_separator(byte)) {
            let problem = format!(
                "{} is not one value; write it with no blanks, thousands separators or decimals",
                shown(cell)
            );
            return Err(Fault::new(at, problem));
        }
        let decoded = self.notation.decode(cell, out);
        decoded.map(drop).map_err(|fault| fault.after(at))
    }
}

impl Notation for InColumn {
    fn unit(&self) -> Unit {
        Unit::Line
    }

    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault> {
        for (at, row) in lines(text) {
            self.take(row, out).map_err(|fault| fault.after(at))?;
        }
        Ok(text.len())
    }

    fn finish(&mut self, out: &mut Packer) -> Result<()> {
        self.notation.finish(out)
    }

    fn report(&self, account: &mut Account) {
        let name = self.column.header.as_ref().map(|(name, _)| name.clone());
        account.steps.push(DecodingStep::Column {
            number: self.column.index as u64 + 1,
            name,
        });
        self.notation.report(account);
    }
}
