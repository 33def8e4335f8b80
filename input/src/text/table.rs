//! `--column`: one cell of each row of a table.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use csv_core::ReadFieldResult;
use randlab_schema::DecodingStep;
use randlab_schema::text::{counted, suggestion};

use super::parser::{ParseError, Parser, Unit, pieces};
use super::syntax::{Line, is_line_end, is_separator, replace, shown};
use crate::decoder::Log;
use crate::packer::Packer;

/// The `--column` that reads every cell, row by row.
pub const EVERY_COLUMN: &str = "all";

/// The most lines of titles and headers that are skipped without `--skip-lines`.
pub const MOST_HEADINGS: usize = 24;

/// What spreadsheets and scripts call the rows that they add below the data.
const SUMMARIES: [&str; 15] = [
    "total", "grand", "subtotal", "sum", "count", "min", "minimum", "max", "maximum", "mean",
    "average", "avg", "median", "std", "stdev",
];

/// Reads one row of CSV at a time. A space as the delimiter stands for any run of spaces.
pub struct RowReader {
    delimiter: u8,
    csv: csv_core::Reader,
    content: Vec<u8>,
    /// Each cell's offset in the row, and its place in `content`.
    cells: Vec<(usize, Range<usize>)>,
}

impl RowReader {
    pub fn new(delimiter: u8) -> Self {
        let csv = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            delimiter,
            csv,
            content: Vec::new(),
            cells: Vec::new(),
        }
    }

    /// Reads the row that starts `text`, and returns its length, unless a quote is left open.
    fn read(&mut self, text: &[u8]) -> Option<usize> {
        self.csv.reset();
        self.cells.clear();
        self.content
            .resize(self.content.len().max(text.len() + 1), 0);
        let is_padding =
            |byte: &&u8| **byte == b' ' || (**byte == b'\t' && self.delimiter != b'\t');
        let (mut at, mut end) = (0, 0);
        loop {
            at += text[at..].iter().take_while(is_padding).count();
            let (result, read, written) =
                self.csv.read_field(&text[at..], &mut self.content[end..]);
            if self.delimiter != b' ' || text.get(at).is_some_and(|&byte| !is_line_end(byte)) {
                self.cells.push((at, end..end + written));
            }
            (at, end) = (at + read, end + written);
            match result {
                ReadFieldResult::Field { record_end: false } => {}
                // A line break ends the last cell, unless it is within quotes.
                ReadFieldResult::InputEmpty => {
                    let (result, ..) = self.csv.read_field(b"\n", &mut [0]);
                    return (result != ReadFieldResult::InputEmpty).then_some(at);
                }
                _ => return Some(at),
            }
        }
    }

    fn cell(&self, index: usize) -> &[u8] {
        self.content[self.cells[index].1.clone()].trim_ascii()
    }

    /// The number of cells, less empty ones at the end.
    fn filled(&self) -> usize {
        let last = (0..self.cells.len()).rfind(|&index| !self.cell(index).is_empty());
        last.map_or(0, |index| index + 1)
    }

    /// Whether the row has `length` cells, if empty ones at its end are allowed for.
    fn has_length(&self, length: usize) -> bool {
        (self.filled()..=self.cells.len()).contains(&length)
    }

    fn read_line(&mut self, line: &str) -> Option<usize> {
        match self.delimiter {
            b' ' => self.read(line.replace('\t', " ").as_bytes()),
            _ => self.read(line.as_bytes()),
        }
    }

    /// The cells of a line, less empty ones at its end.
    pub fn split(&mut self, line: &str) -> Vec<String> {
        self.read_line(line);
        let cell = |index| String::from_utf8_lossy(self.cell(index)).into_owned();
        (0..self.filled()).map(cell).collect()
    }

    /// Whether `line`, which follows an open quote, is a row of its own. The quote was then a stray
    /// one, such as a ditto mark, and to read on to the next would lose rows.
    fn is_own_row(&mut self, line: &[u8], length: usize) -> bool {
        self.read(line);
        self.cells.len() >= length
    }
}

/// The first delimiter that most `lines` have outside quotes. Commas come late, because they may be
/// part of a number.
fn find_delimiter(lines: &[Line]) -> u8 {
    let count = |delimiter: &str| {
        let has = |line: &&Line| {
            line.text
                .trim()
                .split('"')
                .step_by(2)
                .any(|part| part.contains(delimiter))
        };
        lines.iter().filter(has).count()
    };
    let is_padded_by_tabs = count(",\t") > 0;
    let candidates = [";", "\t", ",", "|", " "].into_iter();
    let candidates = candidates.filter(|&delimiter| delimiter != "\t" || !is_padded_by_tabs);
    let found = |share: usize| {
        candidates
            .clone()
            .find(|delimiter| count(delimiter) * share > lines.len())
    };
    // Where cells hold line breaks, fewer lines have it.
    let has_open_quote = lines
        .iter()
        .any(|line| line.text.matches('"').count() % 2 == 1);
    let found = found(2).or_else(|| found(4).filter(|_| has_open_quote));
    found.map_or(b',', |delimiter| delimiter.as_bytes()[0])
}

/// How the rows of a table are divided.
#[derive(Clone, Copy)]
pub struct Table {
    pub delimiter: u8,
    /// The cells in a usual row, with and without empty ones at its end.
    length: usize,
    filled: usize,
}

impl Table {
    /// Also returns the rows: `lines`, joined where a quoted cell holds a line break. The later
    /// lines decide, since a title may hold anything.
    pub fn of(lines: &[Line]) -> (Self, Vec<Line>) {
        let delimiter = find_delimiter(&lines[lines.len() / 2..]);
        let mut reader = RowReader::new(delimiter);
        let mut rows: Vec<Line> = Vec::new();
        for line in lines {
            match rows.last_mut() {
                Some(row)
                    if reader.read_line(&row.text).is_none()
                        && !reader.is_own_row(line.text.as_bytes(), reader.cells.len().max(2)) =>
                {
                    row.text = format!("{}\n{}", row.text, line.text);
                    row.end = line.end;
                }
                _ => rows.push(line.clone()),
            }
        }
        let mut median = |count: fn(&RowReader) -> usize| {
            let mut counts = Vec::from_iter(rows[rows.len() / 2..].iter().map(|row| {
                reader.read_line(&row.text);
                count(&reader)
            }));
            counts.sort();
            counts.get(counts.len() / 2).copied().unwrap_or(0)
        };
        let (length, filled) = (median(|row| row.cells.len()), median(RowReader::filled));
        (
            Self {
                delimiter,
                length,
                filled,
            },
            rows,
        )
    }

    /// The number and the names of each line that has as many cells as a row. A title seldom has.
    pub fn headers<'a>(self, lines: impl Iterator<Item = &'a Line>) -> Vec<(u64, Vec<String>)> {
        let mut reader = RowReader::new(self.delimiter);
        let names = |line: &Line| {
            (
                line.number,
                reader.split(line.text.trim_start_matches([' ', '#'])),
            )
        };
        let fits =
            |(_, names): &(u64, Vec<String>)| (self.filled..=self.length).contains(&names.len());
        lines.map(names).filter(fits).collect()
    }

    /// `wanted` is a name or a number from 1.
    pub fn column(self, wanted: &str, rows: &[Line], comments: &[Line]) -> Result<Column> {
        let (table, wanted) = (self, wanted.trim());
        if let Ok(number) = wanted.parse::<usize>() {
            ensure!(
                (1..=self.length).contains(&number),
                "there is no column {number}: its rows have {}, counted from 1",
                counted(self.length as u64, "column")
            );
            let (index, header) = (number - 1, None);
            return Ok(Column {
                table,
                index,
                header,
            });
        }
        // NumPy writes the header as a comment.
        let first_row = rows.first().map_or(0, |row| row.number);
        let comment = comments.iter().rfind(|line| line.number < first_row);
        let headers = self.headers(rows.iter().take(MOST_HEADINGS).chain(comment));
        // The exact spelling is tried before any other case.
        for fold in [str::to_owned, str::to_lowercase] {
            for (line, names) in &headers {
                let mut found = (0..names.len()).filter(|&at| fold(&names[at]) == fold(wanted));
                let Some(index) = found.next() else { continue };
                ensure!(
                    found.next().is_none(),
                    "line {line} has two columns called `{wanted}`; give a number, from 1"
                );
                let header = Some((names[index].clone(), *line));
                return Ok(Column {
                    table,
                    index,
                    header,
                });
            }
        }
        let is_name = |name: &String| name.parse::<f64>().is_err();
        let header = headers.iter().find(|(_, names)| names.iter().all(is_name));
        let advice = header.map_or(
            "no header names every column, so give a number, from 1".to_owned(),
            |(_, names)| suggestion(wanted, names),
        );
        bail!("there is no column `{wanted}`; {advice}")
    }
}

#[derive(Clone)]
pub struct Column {
    pub table: Table,
    /// From 0.
    index: usize,
    /// Its name, and the number of the line that gives it.
    pub header: Option<(String, u64)>,
}

impl Column {
    /// Makes its cell the data of each row. A row of another length has none.
    pub fn select_cells(&self, rows: &mut [Line]) {
        let mut reader = RowReader::new(self.table.delimiter);
        for row in rows {
            let cell = reader.split(&row.text).into_iter().nth(self.index);
            let cell = cell.filter(|_| reader.has_length(self.table.length));
            row.data = cell.unwrap_or_default();
        }
    }
}

/// Gives the cells of one column to the parser of their notation.
pub struct ColumnParser {
    column: Column,
    row: RowReader,
    cells: Box<dyn Parser>,
    has_decimal_comma: bool,
}

impl ColumnParser {
    pub fn new(column: Column, cells: Box<dyn Parser>, has_decimal_comma: bool) -> Self {
        let row = RowReader::new(column.table.delimiter);
        Self {
            column,
            row,
            cells,
            has_decimal_comma,
        }
    }

    /// Reads the row that starts `text` with a line of `line_length`, and returns the row's length.
    fn read_row(&mut self, text: &[u8], line_length: usize) -> Option<usize> {
        if self.row.read(&text[..line_length]).is_some() {
            return Some(line_length);
        }
        for (_, line) in pieces(&text[line_length..], is_line_end) {
            if self.row.is_own_row(line, self.column.table.length.max(2)) {
                self.row.read(&text[..line_length]);
                return Some(line_length);
            }
            if line.contains(&b'"') {
                break;
            }
        }
        self.row.read(text)
    }

    /// Parses the cell of the row that was just read from `text`.
    fn parse_cell(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        if let Some((_, cell)) = self
            .row
            .cells
            .get(self.column.index)
            .filter(|_| self.has_decimal_comma)
        {
            replace(&mut self.row.content[cell.clone()], b',', b'.');
        }
        let (row, index, length) = (&self.row, self.column.index, self.column.table.length);
        let cell = row.has_length(length).then(|| row.cell(index));
        let mut words = pieces(text, |byte| is_separator(byte) || b":.|".contains(&byte));
        let label = words.next().map_or(text, |(_, word)| word);
        let is_label = |name: &&str| label.eq_ignore_ascii_case(name.as_bytes());
        if label[0].is_ascii_alphabetic() && SUMMARIES.iter().any(is_label) && cell != Some(label) {
            let advice = "is a summary, not a sample; remove it, or put `#` before it";
            return Err(ParseError(0, format!("the row {} {advice}", shown(label))));
        }
        let Some(cell) = cell else {
            let cells = counted(row.cells.len() as u64, "cell");
            let problem = format!("this row has {cells}, and the others have {length}");
            return Err(ParseError(0, problem));
        };
        let at = row.cells[index].0;
        let problem = if cell.is_empty() {
            "the cell is empty; remove the row, or check `--column`".to_owned()
        } else if self.cells.unit() == Unit::Value && cell.iter().any(|&byte| is_separator(byte)) {
            let advice = "write it with no blanks, thousands separators or decimals";
            format!("{} is not one value; {advice}", shown(cell))
        } else {
            return self.cells.parse(cell, out).map_err(|error| error.after(at));
        };
        Err(ParseError(at, problem))
    }
}

impl Parser for ColumnParser {
    fn unit(&self) -> Unit {
        Unit::Line
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        let mut next_row = 0;
        for (at, line) in pieces(text, is_line_end) {
            let is_empty = |&byte: &u8| is_separator(byte) || byte == self.row.delimiter;
            if at < next_row || line.iter().all(is_empty) {
                continue;
            }
            let Some(length) = self.read_row(&text[at..], line.len()) else {
                return Ok(at);
            };
            self.parse_cell(line, out)
                .map_err(|error| error.after(at))?;
            next_row = at + length;
        }
        Ok(text.len())
    }

    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.cells.finish(out)
    }

    fn describe(&self, log: &mut Log) {
        let number = self.column.index as u64 + 1;
        let name = self.column.header.as_ref().map(|(name, _)| name.clone());
        log.steps.push(DecodingStep::Column { number, name });
        self.cells.describe(log);
    }
}
