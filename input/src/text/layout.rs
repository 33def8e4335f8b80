//! Where the data of a text starts: below any title and header.
//!
//! A line is a heading only if it is made of words. One that could be damaged data is left to the
//! decoder, which names the fault. Every heading is recorded and shown.

use anyhow::Result;
use randlab_schema::{DecodingStep, Format};

use super::digits::Alphabet;
use super::head::{Head, Line, full_rows};
use super::numbers::{self, DieharderHeader};
use super::reader::Preface;
use super::symbols::Vocabulary;
use super::table::Column;
use super::{dump, excerpt, tokens};
use crate::options::Decoding;
use crate::stream::Account;

pub(super) const MOST_HEADINGS: usize = 24;

/// A line with this many digits in a row holds data, whatever else it holds.
const LONG_RUN: usize = 16;

/// No word of a title is longer.
const LONGEST_WORD: usize = 40;

/// The `--column` that reads every cell, row by row.
pub(super) const ALL_COLUMNS: &str = "all";

/// What counts as data.
pub(super) enum Grammar {
    Digits(Alphabet),
    Integers,
    Symbols(Vocabulary),
}

impl Grammar {
    fn new<'a>(
        format: Format,
        tokens: impl Iterator<Item = &'a str> + Clone,
        one: Option<&str>,
    ) -> Self {
        let count = |characters: [char; 2]| {
            tokens
                .clone()
                .flat_map(|token| token.matches(characters))
                .count()
        };
        match format {
            Format::Bits => Self::Digits(Alphabet::Bits),
            Format::Hex => Self::Digits(Alphabet::Hex),
            Format::Base64 if count(['-', '_']) > 8 * count(['+', '/']) => {
                Self::Digits(Alphabet::Base64Url)
            }
            Format::Base64 => Self::Digits(Alphabet::Base64),
            Format::Symbols => Self::Symbols(Vocabulary::of(tokens, one)),
            _ => Self::Integers,
        }
    }

    pub fn spells(&self, token: &str) -> bool {
        match self {
            Self::Digits(alphabet) => alphabet.spells(token),
            Self::Integers => numbers::parse(token.as_bytes(), 10).is_some(),
            Self::Symbols(vocabulary) => vocabulary.spells(token),
        }
    }

    fn has_digit(&self, character: char) -> bool {
        match self {
            Self::Digits(alphabet) => {
                character.is_ascii() && alphabet.value(character as u8).is_some()
            }
            Self::Integers => character.is_ascii_digit(),
            Self::Symbols(vocabulary) => vocabulary.has_character(character),
        }
    }

    /// Whether `token` is a word, rather than data with a slip in it: `ch0`, but not `0101x101`.
    fn is_word(&self, token: &str) -> bool {
        let foreign_letters = token
            .chars()
            .filter(|&c| c.is_alphabetic() && !self.has_digit(c))
            .count();
        let is_short_name = token.starts_with(char::is_alphabetic) && token.len() <= 4;
        let is_run_on = token
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|part| part.len() > LONGEST_WORD);
        // The second value of a source that is all but stuck must not be taken for a word.
        let may_be_symbol = matches!(self, Self::Symbols(vocabulary) if !vocabulary.is_complete());
        !self.spells(token)
            && !is_run_on
            && !may_be_symbol
            && (foreign_letters >= 2 || is_short_name)
    }

    /// `longest_token` is that of the whole head.
    fn is_heading(&self, line: &str, longest_token: usize) -> bool {
        if line
            .split(|c| !self.has_digit(c))
            .any(|run| run.len() >= LONG_RUN && run.contains(char::is_alphanumeric))
        {
            return false;
        }
        if is_lost_value(line) {
            return false;
        }
        if line.starts_with("sep=") {
            return true;
        }
        if let Self::Digits(Alphabet::Base64 | Alphabet::Base64Url) = self {
            // Words are base64 too, but shorter than its lines.
            let is_short =
                |token: &str| token.len() < longest_token.min(LONG_RUN) && !token.ends_with('=');
            return !tokens(line).all(|token| self.spells(token))
                || tokens(line).all(is_short)
                || line.starts_with("---");
        }
        // `a` and `ADC` are hex, but they are not bytes.
        let is_value = |token: &&str| {
            let is_letters = token.len() % 2 == 1 && token.chars().all(char::is_alphabetic);
            self.spells(token) && !(is_letters && matches!(self, Self::Digits(_)))
        };
        let words = tokens(line).filter(|token| self.is_word(token)).count();
        let values = tokens(line).filter(is_value).count();
        let starts_with_value = tokens(line).next().as_ref().is_some_and(is_value);
        let is_rule = values == 0
            && (line.len() >= 3 || line == "-")
            && !line.contains(char::is_alphanumeric);
        (is_rule || (words > 0 && words >= values + usize::from(starts_with_value)))
            && !dump::starts_with_offset(line)
    }
}

/// Whether `text` is what a program writes for a value that it does not have.
fn is_lost_value(text: &str) -> bool {
    let spellings = ["nan", "inf", "infinity", "n/a", "na", "null", "none"];
    let word = text
        .trim()
        .trim_matches(['"', '-', '+'])
        .to_ascii_lowercase();
    spellings.contains(&word.as_str()) || (word.starts_with('#') && word.len() > 1)
}

pub(super) struct Layout<'a> {
    head: &'a Head,
    /// Whether `--column` was given, be it only to read every cell.
    pub is_table: bool,
    pub grammar: Grammar,
    pub column: Option<Column>,
    pub dieharder: Option<DieharderHeader>,
    pub headings: &'a [Line],
    pub body: &'a [Line],
}

impl<'a> Layout<'a> {
    pub fn find(head: &'a Head, format: Format, decoding: &Decoding) -> Result<Self> {
        let column = match decoding
            .column
            .as_deref()
            .filter(|_| !head.lines.is_empty())
        {
            None | Some(ALL_COLUMNS) => None,
            // A header may have a column called `All`.
            Some(name) if name.eq_ignore_ascii_case(ALL_COLUMNS) => Column::find(head, name).ok(),
            Some(name) => Some(Column::find(head, name)?),
        };
        let mut layout = Self {
            head,
            is_table: decoding.column.is_some(),
            grammar: Grammar::Integers,
            dieharder: DieharderHeader::find(&head.lines).filter(|_| format == Format::Ints),
            headings: &[],
            body: if column.is_some() {
                head.whole_lines()
            } else {
                &head.lines
            },
            column,
        };
        layout.grammar = Grammar::new(format, layout.tokens(), decoding.one.as_deref());
        if layout.dieharder.is_some() {
            layout.skip(DieharderHeader::LINES);
            return Ok(layout);
        }
        let longest_token = layout.tokens().map(str::len).max().unwrap_or(0);
        let is_heading = |line: &&Line| match &layout.column {
            Some(column) => layout.is_above_table(line, column, longest_token),
            None => layout.grammar.is_heading(line.content(), longest_token),
        };
        let mut count = layout
            .body
            .iter()
            .take(MOST_HEADINGS + 1)
            .take_while(is_heading)
            .count();
        // `about 12` under a header is a damaged value, where `count: 12` is not.
        if let (None, Some([_, .., last, first])) = (&layout.column, layout.body.get(..=count)) {
            let values = tokens(last.content()).filter(|token| layout.grammar.spells(token));
            let fills_a_row = values.count() >= tokens(first.content()).count();
            let is_field = format == Format::Base64 || last.text.contains([':', '=']);
            count -= usize::from(fills_a_row && !is_field && last.number + 1 == first.number);
        }
        // A text that is all headings is not of this format, and the decoder will say where.
        if count <= MOST_HEADINGS && (count < layout.body.len() || layout.column.is_some()) {
            layout.skip(count);
        }
        if layout.starts_with_disguised_heading() {
            layout.skip(1);
        }
        if format == Format::Base64 {
            layout.grammar = Grammar::new(format, layout.tokens(), None);
        }
        Ok(layout)
    }

    /// Whether it is the output of `xxd`, `hexdump` or `od`.
    pub fn is_listing(&self) -> bool {
        !self.is_table && dump::has_offsets(self.body)
    }

    pub fn full_rows(&self) -> &'a [Line] {
        full_rows(self.body)
    }

    fn skip(&mut self, count: usize) {
        self.body = self.body.get(count..).unwrap_or_default();
        self.headings = &self.head.lines[..self.head.lines.len().min(self.headings.len() + count)];
    }

    fn is_above_table(&self, line: &Line, column: &Column, longest_token: usize) -> bool {
        if column
            .header
            .as_ref()
            .is_some_and(|(_, header)| line.number <= *header)
        {
            return true;
        }
        let cells = column.delimiter.split(&line.text);
        let Some(cell) = self.data(line).filter(|cell| !cell.is_empty()) else {
            return cells
                .iter()
                .all(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()))
                || Grammar::Integers.is_heading(&line.text, 0) && cells.len() <= 2;
        };
        // pandas numbers its columns, and gives the index no name.
        let is_numbering = cells.len() > 1
            && cells[0].is_empty()
            && (0..)
                .zip(&cells[1..])
                .all(|(number, cell)| cell.parse() == Ok(number));
        let has_number = cells.iter().any(|cell| cell.parse::<f64>().is_ok());
        let is_unit = !self.grammar.spells(cell) && !cell.contains(|c: char| c.is_ascii_digit());
        is_numbering || (!has_number && (is_unit || self.grammar.is_heading(cell, longest_token)))
    }

    /// The part of a line that is read.
    pub fn data(&self, line: &'a Line) -> Option<&'a str> {
        match &self.column {
            Some(column) => line.text.get(column.cell(line.text.as_bytes()).ok()?),
            None => Some(line.content()),
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let rows: Vec<&str> = self
            .body
            .iter()
            .filter_map(|line| self.data(line))
            .collect();
        rows.into_iter().flat_map(tokens)
    }

    /// How much data a line has, in digits or else in values.
    fn size(&self, line: &'a Line) -> usize {
        let tokens = tokens(self.data(line).unwrap_or_default());
        match &self.grammar {
            Grammar::Integers | Grammar::Symbols(Vocabulary { joined: false, .. }) => {
                tokens.count()
            }
            _ => tokens.map(str::len).sum(),
        }
    }

    /// The size of the first line of data and the size that all the others share, if those differ.
    pub fn odd_first_line(&self) -> Option<(usize, usize)> {
        let (first, rest) = self.body.split_first()?;
        let (first, usual) = (self.size(first), self.size(rest.first()?));
        let is_regular = rest[..rest.len() - 1]
            .iter()
            .all(|line| self.size(line) == usual);
        let is_telling = rest.len() > 3 || (usual >= 32 && usual > first);
        (is_regular && is_telling && first != usual).then_some((first, usual))
    }

    /// Whether the first line is spelled like data but is a word: `ADC` above hex, or any above base64.
    fn starts_with_disguised_heading(&self) -> bool {
        let Some(((size, _), text)) = self
            .odd_first_line()
            .zip(self.body.first().and_then(|line| self.data(line)))
        else {
            return false;
        };
        let is_name =
            |token: &str| token.starts_with(char::is_alphabetic) && token.len() < LONG_RUN;
        match self.grammar {
            Grammar::Digits(Alphabet::Hex) => {
                let is_letters = !text.contains(|c: char| c.is_ascii_digit());
                tokens(text).all(is_name) && (is_letters || tokens(text).count() > 2)
            }
            Grammar::Digits(Alphabet::Base64 | Alphabet::Base64Url) => {
                size <= LONGEST_WORD && !text.ends_with('=')
            }
            _ => false,
        }
    }

    pub fn preface(&self, warnings: Vec<String>) -> Preface {
        let length = match (
            self.headings.last(),
            self.head.lines.get(self.headings.len()),
        ) {
            (None, _) => 0,
            (Some(_), Some(first)) => first.start,
            (Some(_), None) if self.head.is_whole => usize::MAX,
            (Some(last), None) => last.start + last.text.len(),
        };
        let skip = |line: &Line| DecodingStep::SkipLine {
            line: line.number,
            text: excerpt(line.text.trim()),
        };
        Preface {
            length,
            comments: self
                .head
                .comments
                .iter()
                .filter(|comment| comment.start < length)
                .count() as u64,
            newline: self.head.newline,
            mark: self.head.mark,
            is_c_array: (self.headings.iter()).any(|line| line.text.starts_with("unsigned char ")),
            account: Account {
                steps: self.headings.iter().map(skip).collect(),
                warnings,
            },
        }
    }
}
