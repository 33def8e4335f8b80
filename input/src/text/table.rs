//! `--column`: one cell of each row of a table, or several that are neighbours.

use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use randlab_schema::DecodingStep;
use randlab_schema::text::{counted, suggestion};

use super::parser::{ParseError, Parser, Unit};
use super::rows::RowReader;
use super::syntax::{Line, is_line_end, is_separator, median, replace, shown};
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

/// Between blank-delimited cells, a tab is one more blank.
fn without_tabs(line: &str, delimiter: u8) -> String {
    line.replace('\t', if delimiter == b' ' { " " } else { "\t" })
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
        for mut line in lines.iter().cloned() {
            line.text = without_tabs(&line.text, delimiter);
            match rows.last_mut() {
                Some(row) if reader.goes_on(row.text.as_bytes(), line.text.as_bytes(), 0) => {
                    row.text = format!("{}\n{}", row.text, line.text);
                    row.end = line.end;
                }
                _ => rows.push(line),
            }
        }
        let texts = Vec::from_iter(rows.iter().map(|row| row.text.as_bytes()));
        let [csv, loose] = [false, true].map(|is_loose| {
            let (mut lengths, mut filled) = (Vec::new(), Vec::new());
            for text in &texts[texts.len() / 2..] {
                if !is_loose || reader.read_loosely(text).0 < text.len() {
                    reader.read_csv(text);
                }
                lengths.push(reader.cells.len());
                filled.push(reader.filled(text));
            }
            let (length, filled) = (median(lengths).unwrap_or(0), median(filled).unwrap_or(0));
            Self {
                delimiter,
                length,
                filled,
            }
        });
        // Where both fit as many rows, quotes that come in pairs and are no inch marks decide.
        let are_pairs = rows.iter().all(|row| {
            let is_inches = |(before, _): (&str, _)| before.ends_with(|c: char| c.is_ascii_digit());
            row.text.matches('"').count() % 2 == 0
                && !row.text.split_once('"').is_some_and(is_inches)
        });
        let mut fitting = |table: Self| {
            let fits = |text: &&&[u8]| {
                reader.read(text, table.length);
                reader.has_length(text, table.length) || reader.cells.len() == table.filled
            };
            texts.iter().filter(fits).count()
        };
        let is_loose = loose.length > 1 && fitting(loose) + usize::from(are_pairs) > fitting(csv);
        (if is_loose { loose } else { csv }, rows)
    }

    /// The cells of a line, less empty ones at its end.
    pub fn cells(self, line: &str) -> Vec<String> {
        self.read(&mut RowReader::new(self.delimiter), line)
    }

    fn read(self, reader: &mut RowReader, line: &str) -> Vec<String> {
        let line = without_tabs(line, self.delimiter);
        reader.read(line.as_bytes(), self.length);
        let cell = |index| line[reader.cell(line.as_bytes(), index)].replace("\"\"", "\"");
        (0..reader.filled(line.as_bytes())).map(cell).collect()
    }

    /// The number and the names of each line that has as many cells as a row. A title seldom has.
    pub fn headers<'a>(self, lines: impl Iterator<Item = &'a Line>) -> Vec<(u64, Vec<String>)> {
        let names = |line: &Line| self.cells(line.text.trim_start_matches([' ', '#']));
        let fits =
            |(_, names): &(u64, Vec<String>)| (self.filled..=self.length).contains(&names.len());
        lines
            .map(|line| (line.number, names(line)))
            .filter(fits)
            .collect()
    }

    /// `wanted` is a name, a number from 1, or two numbers as in `2-7`.
    pub fn column(self, wanted: &str, rows: &[Line], comments: &[Line]) -> Result<Column> {
        let wanted = wanted.trim().trim_matches('"');
        // NumPy writes the header as a comment.
        let first_row = rows.first().map_or(0, |row| row.number);
        let comment = comments.iter().rfind(|line| line.number < first_row);
        let headers = self.headers(rows.iter().take(MOST_HEADINGS).chain(comment));
        let is_name = |name: &String| name.parse::<f64>().is_err();
        let headings =
            (headers.iter().map(|(_, names)| names)).find(|names| names.iter().all(is_name));
        let column = |indexes, header| Column {
            table: self,
            indexes,
            header,
            headings: headings.cloned().unwrap_or_default(),
        };
        let index = |number: usize| {
            ensure!(
                (1..=self.length).contains(&number),
                "there is no column {number}: its rows have {}, counted from 1",
                counted(self.length as u64, "column")
            );
            Ok(number - 1)
        };
        if let Ok(number) = wanted.parse() {
            return Ok(column(index(number)?..=index(number)?, None));
        }
        // The exact spelling is tried before any other case.
        for fold in [str::to_owned, str::to_lowercase] {
            for (line, names) in &headers {
                let mut found = (0..names.len()).filter(|&at| fold(&names[at]) == fold(wanted));
                let Some(index) = found.next() else { continue };
                ensure!(
                    found.next().is_none(),
                    "line {line} has two columns called `{wanted}`; give a number, from 1"
                );
                return Ok(column(index..=index, Some((names[index].clone(), *line))));
            }
        }
        if let Some((first, last)) = wanted.split_once('-').or(wanted.split_once(".."))
            && let [Ok(first), Ok(last)] = [first, last].map(|end| end.trim().parse())
            && first <= last
        {
            return Ok(column(index(first)?..=index(last)?, None));
        }
        let advice = headings.map_or(
            "no header names every column, so give a number, from 1".to_owned(),
            |names| suggestion(wanted, names),
        );
        bail!("there is no column `{wanted}`; {advice}")
    }
}

#[derive(Clone)]
pub struct Column {
    pub table: Table,
    /// From 0.
    pub indexes: RangeInclusive<usize>,
    /// Its name, and the number of the line that gives it.
    pub header: Option<(String, u64)>,
    /// The names of all columns, if a line gives them.
    headings: Vec<String>,
}

impl Column {
    /// Makes its cells the data of each row. A row of another length has none.
    pub fn select_cells(&self, rows: &mut [Line]) {
        let mut reader = RowReader::new(self.table.delimiter);
        for row in rows {
            let cells = self.table.read(&mut reader, &row.text);
            let cell = cells.get(self.indexes.clone()).map(|cells| cells.join(" "));
            let cell = cell.filter(|_| reader.has_length(row.text.as_bytes(), self.table.length));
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
    /// The text with all else blanked out, so that an error in a cell keeps its offset.
    blanked: Vec<u8>,
}

impl ColumnParser {
    pub fn new(column: Column, cells: Box<dyn Parser>, has_decimal_comma: bool) -> Self {
        Self {
            row: RowReader::new(column.table.delimiter),
            column,
            cells,
            has_decimal_comma,
            blanked: Vec::new(),
        }
    }

    /// Copies the cell of each row to `blanked`, and returns the length of the whole rows.
    fn copy_cells(&mut self, text: &[u8]) -> Result<usize, ParseError> {
        let (
            Table {
                delimiter, length, ..
            },
            unit,
        ) = (self.column.table, self.cells.unit());
        let is_data = |&byte: &u8| !is_separator(byte) && byte != delimiter;
        let mut start = 0;
        // Empty rows are passed over.
        while let Some(data) = text[start..].iter().position(is_data) {
            let empty = text[start..start + data]
                .iter()
                .rposition(|&byte| is_line_end(byte));
            start += empty.map_or(0, |at| at + 1);
            let Some(row_length) = self.row.read(&text[start..], length) else {
                return Ok(start);
            };
            let row = &text[start..start + row_length];
            for index in self.column.indexes.clone() {
                (self.copy_cell(row, index, start, unit)).map_err(|error| error.after(start))?;
            }
            // A draw ends with its row.
            if let Some(end) = self.blanked.get_mut(start + row_length) {
                *end = b'\n';
            }
            start = text.len().min(start + row_length + 1);
        }
        Ok(text.len())
    }

    /// `row` has just been read, at offset `start`.
    fn copy_cell(
        &mut self,
        row: &[u8],
        index: usize,
        start: usize,
        unit: Unit,
    ) -> Result<(), ParseError> {
        let length = self.column.table.length;
        let place = self
            .row
            .has_length(row, length)
            .then(|| self.row.cell(row, index));
        if let Some(label) = summary(row)
            && place.clone().is_none_or(|place| row[place] != *label)
        {
            let advice = "is a summary, not a sample; remove it, or put `#` before it";
            return Err(ParseError(0, format!("the row {} {advice}", shown(label))));
        }
        let Some(place) = place else {
            let cells = counted(self.row.cells.len() as u64, "cell");
            let problem = format!("this row has {cells}, and the others have {length}");
            return Err(ParseError(0, problem));
        };
        let (at, cell) = (place.start, &row[place]);
        let divides = |&byte: &u8| is_separator(byte) && !(self.has_decimal_comma && byte == b',');
        let problem = if cell.is_empty() {
            "the cell is empty; remove the row, or check `--column`".to_owned()
        } else if unit == Unit::Value && cell.iter().any(divides) {
            let advice = "write it with no blanks, thousands separators or decimals";
            format!("{} is not one value; {advice}", shown(cell))
        } else {
            self.blanked[start + at..][..cell.len()].copy_from_slice(cell);
            return Ok(());
        };
        Err(ParseError(at, problem))
    }
}

/// The first word of `row`, if it is one of the [`SUMMARIES`].
fn summary(row: &[u8]) -> Option<&[u8]> {
    let is_end = |byte: &u8| is_separator(*byte) || matches!(byte, b':' | b'.' | b'|');
    let start = row.iter().position(|byte| !is_end(byte));
    let start = start.filter(|&at| row[at].is_ascii_alphabetic())?;
    let word = row[start..].split(is_end).next()?;
    let is_it = |name: &&str| word.eq_ignore_ascii_case(name.as_bytes());
    SUMMARIES.iter().any(is_it).then_some(word)
}

impl Parser for ColumnParser {
    fn unit(&self) -> Unit {
        Unit::Line
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        self.blanked.clear();
        self.blanked.resize(text.len(), b' ');
        let used = self.copy_cells(text);
        if self.has_decimal_comma {
            replace(&mut self.blanked, b',', b'.');
        }
        // The cells above a faulty row come first, and so does any error in them.
        self.cells.parse(&self.blanked, out)?;
        used
    }

    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.cells.finish(out)
    }

    fn describe(&self, log: &mut Log) {
        let (first, last) = self.column.indexes.clone().into_inner();
        let [first, last] = [first, last].map(|index| index as u64 + 1);
        let name = self.column.header.as_ref().map(|(name, _)| name.clone());
        log.steps.push(match first == last {
            true => DecodingStep::Column {
                number: first,
                name,
            },
            false => DecodingStep::Columns { first, last },
        });
        log.columns = self.column.table.filled as u64;
        log.headings.clone_from(&self.column.headings);
        self.cells.describe(log);
    }
}
