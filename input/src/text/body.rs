//! Where the data of a text starts: below any title and header.
//!
//! A line is a heading only if it is made of words. One that could be damaged data is left to the
//! decoder, which names the fault. Every heading is recorded and shown.

use randlab_schema::Format;

use super::digits::Alphabet;
use super::head::Head;
use super::listing::starts_with_offset;
use super::numbers::{DieharderHeader, parse};
use super::symbols::SymbolSet;
use super::syntax::{Line, tokens};
use super::table::{Column, MOST_HEADINGS};
use super::tokens::usual_length;

/// A line with this many digits in a row holds data, whatever else it holds.
const LONG_RUN: usize = 16;

/// No word of a title is longer.
const LONGEST_WORD: usize = 40;

/// What counts as a value.
pub enum Values {
    Digits(Alphabet),
    Base64(Alphabet),
    Numbers,
    Symbols(SymbolSet),
    /// Of this length.
    Tokens(usize),
}

impl Values {
    fn of(format: Format, lines: &[Line], one: Option<&str>) -> Self {
        let count = |pair: [char; 2]| tokens(lines).flat_map(|token| token.matches(pair)).count();
        match format {
            Format::Bits => Self::Digits(Alphabet::Bits),
            Format::Hex => Self::Digits(Alphabet::Hex),
            Format::Base64 if count(['-', '_']) > 8 * count(['+', '/']) => {
                Self::Base64(Alphabet::Base64Url)
            }
            Format::Base64 => Self::Base64(Alphabet::Base64),
            Format::Symbols => Self::Symbols(SymbolSet::of(lines, one)),
            Format::Tokens => Self::Tokens(usual_length(lines)),
            _ => Self::Numbers,
        }
    }

    pub fn accepts(&self, token: &str) -> bool {
        match self {
            Self::Digits(alphabet) | Self::Base64(alphabet) => alphabet.accepts(token),
            Self::Numbers => parse(token.as_bytes(), 10).is_some(),
            Self::Symbols(symbols) => symbols.accepts(token),
            Self::Tokens(length) => token.len() == *length,
        }
    }

    fn is_digit(&self, character: char) -> bool {
        let is_spelled_out = matches!(self, Self::Symbols(SymbolSet { joined: false, .. }));
        !is_spelled_out && character != '=' && self.accepts(character.encode_utf8(&mut [0; 4]))
    }

    /// Whether `token` is a word, rather than data with a typo in it: `ch0`, but not `0101x101`.
    fn is_word(&self, token: &str) -> bool {
        let letters = token.matches(|c: char| c.is_alphabetic() && !self.is_digit(c));
        let is_short_name = token.starts_with(char::is_alphabetic) && token.len() <= 4;
        let mut parts = token.split(|c: char| !c.is_ascii_alphanumeric());
        // In a source that is nearly stuck, the rare second symbol must not be taken for a word.
        let may_be_symbol = matches!(self, Self::Symbols(set) if set.symbols.len() < 2);
        (letters.count() >= 2 || is_short_name)
            && parts.all(|part| part.len() <= LONGEST_WORD)
            && !(self.accepts(token) || may_be_symbol)
    }

    /// `longest_token` is that of the whole head.
    fn is_heading(&self, line: &Line, longest_token: usize) -> bool {
        let text = line.data.as_str();
        let is_long_run = |run: &str| run.len() >= LONG_RUN && run.contains(char::is_alphanumeric);
        if text.split(|c| !self.is_digit(c)).any(is_long_run) || is_missing_value(text) {
            return false;
        }
        if text.starts_with("sep=") {
            return true;
        }
        if let Self::Tokens(length) = *self {
            // One long word is more likely a token that was damaged.
            let is_short = text.trim().len() < LONG_RUN.min(length.div_ceil(2).max(8));
            return (is_short || line.tokens().count() > 1 || is_name(text))
                && !line.tokens().all(|token| self.accepts(token));
        }
        if let Self::Base64(_) = self {
            // Words are base64 too, but shorter than its lines.
            let is_short =
                |token: &str| token.len() < longest_token.min(LONG_RUN) && !token.ends_with('=');
            let is_foreign = line.tokens().any(|token| !self.accepts(token));
            return is_foreign || line.tokens().all(is_short) || text.starts_with("---");
        }
        // `a` and `ADC` are hex, but they are not bytes.
        let is_value = |token: &&str| {
            let is_letters = token.len() % 2 == 1 && token.chars().all(char::is_alphabetic);
            self.accepts(token) && !(is_letters && matches!(self, Self::Digits(_)))
        };
        let words = line.tokens().filter(|token| self.is_word(token)).count();
        let values = line.tokens().filter(is_value).count();
        let leading_value = line.tokens().take(1).filter(is_value).count();
        let is_underline =
            (text.len() >= 3 || text == "-") && !text.contains(char::is_alphanumeric);
        let is_mostly_words = words > 0 && words >= values + leading_value;
        ((is_underline && values == 0) || is_mostly_words) && !starts_with_offset(text)
    }

    /// `usual` holds the cells of a row far below.
    fn is_table_heading(
        &self,
        line: &Line,
        column: &Column,
        usual: &[String],
        longest_token: usize,
    ) -> bool {
        if matches!(column.header, Some((_, header)) if line.number <= header) {
            return true;
        }
        let cells = column.table.cells(&line.text);
        let is_digit = |c: char| c.is_ascii_digit();
        if line.data.is_empty() {
            let whole = Line {
                data: line.text.clone(),
                ..line.clone()
            };
            let is_title = cells.len() <= 2 && Self::Numbers.is_heading(&whole, 0);
            return is_title || !cells.iter().any(|cell| cell.starts_with(is_digit));
        }
        // pandas numbers its columns, and gives the index no name.
        let is_numbering = matches!(&cells[..], [first, names @ ..] if first.is_empty() && counts_from_zero(names));
        // A date or a time shows a row of data as well as a number does.
        let marks = |cell: &str| {
            cell.starts_with(is_digit)
                .then(|| cell.replace(is_digit, ""))
        };
        let is_like = |(cell, usual): (&String, &String)| {
            marks(cell).is_some_and(|it| Some(it) == marks(usual))
        };
        let has_number = cells.iter().any(|cell| cell.parse::<f64>().is_ok())
            || cells.iter().zip(usual).any(is_like);
        let is_unit = !self.accepts(&line.data) && !line.data.contains(is_digit);
        is_numbering || (!has_number && (is_unit || self.is_heading(line, longest_token)))
    }
}

/// Whether it is spelled as a column's name is, such as `session_token`.
fn is_name(text: &str) -> bool {
    let rest = text.trim().trim_matches('"').chars().skip(1);
    let is_plain =
        |is_letter: fn(char) -> bool| rest.clone().all(|c| is_letter(c) || "_-".contains(c));
    is_plain(char::is_lowercase) || is_plain(char::is_uppercase)
}

/// Whether `text` is what a program writes for a value that it does not have.
fn is_missing_value(text: &str) -> bool {
    let spellings = ["nan", "inf", "infinity", "n/a", "na", "null", "none"];
    let word = text.trim().trim_matches(['"', '-', '+']).to_lowercase();
    spellings.contains(&word.as_str()) || (word.starts_with('#') && word.len() > 1)
}

fn counts_from_zero(names: &[impl AsRef<str>]) -> bool {
    let mut names = names.iter().enumerate();
    names.all(|(index, name)| name.as_ref().parse() == Ok(index))
}

/// The head of a text, divided as it would be under one format.
pub struct Body<'a> {
    pub values: Values,
    pub dieharder: Option<DieharderHeader>,
    pub headings: &'a [Line],
    pub lines: &'a [Line],
}

impl<'a> Body<'a> {
    pub fn find(head: &'a Head, format: Format, one: Option<&str>) -> Self {
        let mut body = Self {
            values: Values::of(format, &head.lines, one),
            dieharder: DieharderHeader::find(&head.lines)
                .filter(|_| matches!(format, Format::Ints | Format::Floats)),
            headings: &[],
            lines: &head.lines,
        };
        let count = match body.dieharder {
            Some(_) => DieharderHeader::LINES,
            None => body.count_headings(head.column.as_ref()),
        };
        (body.headings, body.lines) = head.lines.split_at(count);
        if body.starts_with_name() {
            (body.headings, body.lines) = head.lines.split_at(count + 1);
        }
        if format == Format::Base64 {
            body.values = Values::of(format, body.lines, None);
        }
        body
    }

    fn count_headings(&self, column: Option<&Column>) -> usize {
        let longest_token = tokens(self.lines).map(str::len).max().unwrap_or(0);
        let last_row = column
            .zip(self.lines.last())
            .filter(|_| self.lines.len() > 1);
        let usual = last_row.map_or(Vec::new(), |(column, row)| column.table.cells(&row.text));
        let is_heading = |line: &&Line| match column {
            Some(column) => self
                .values
                .is_table_heading(line, column, &usual, longest_token),
            None => self.values.is_heading(line, longest_token),
        };
        let candidates = self.lines.iter().take(MOST_HEADINGS + 1);
        let mut count = candidates.take_while(is_heading).count();
        // `about 12` under a header is a damaged value, but `count: 12` is a heading.
        if let (None, Some([_, .., last, first])) = (column, self.lines.get(..=count)) {
            let values = last.tokens().filter(|token| self.values.accepts(token));
            let fills_a_row = values.count() >= first.tokens().count();
            let is_field =
                matches!(self.values, Values::Base64(_)) || last.text.contains([':', '=']);
            count -= usize::from(fills_a_row && !is_field && last.number + 1 == first.number);
        }
        // A text that is all headings is not of this format, and the decoder will say where.
        let has_data = count < self.lines.len() || column.is_some();
        if count <= MOST_HEADINGS && has_data {
            count
        } else {
            0
        }
    }

    /// The size of the first line, in digits or in values, if all the others share another size.
    fn odd_first_line(&self) -> Option<usize> {
        let size = |line: &Line| match self.values {
            Values::Numbers | Values::Symbols(SymbolSet { joined: false, .. }) => {
                line.tokens().count()
            }
            _ => line.tokens().map(str::len).sum(),
        };
        let (first, rest) = self.lines.split_first()?;
        let (first, usual) = (size(first), size(rest.first()?));
        let is_regular = rest.iter().rev().skip(1).all(|line| size(line) == usual);
        let has_enough = rest.len() > 3 || (usual >= 32 && usual > first);
        (is_regular && has_enough && first != usual).then_some(first)
    }

    /// Whether the first line is valid data, but is really a name, such as `ADC` above hex.
    fn starts_with_name(&self) -> bool {
        let is_name =
            |token: &str| token.starts_with(char::is_alphabetic) && token.len() < LONG_RUN;
        match (self.odd_first_line(), &self.values, self.lines) {
            (Some(_), Values::Digits(Alphabet::Hex), [line, ..]) => {
                let is_letters = !line.data.contains(|c: char| c.is_ascii_digit());
                line.tokens().all(is_name) && (is_letters || line.tokens().count() > 2)
            }
            (Some(..=LONGEST_WORD), Values::Base64(_), [line, ..]) => !line.data.ends_with('='),
            _ => false,
        }
    }

    pub fn starts_with_short_line(&self) -> bool {
        self.odd_first_line().is_some()
            && self.lines[0].data.trim().len() < self.lines[1].data.trim().len()
    }

    /// A warning if the first line of data may be a heading.
    pub fn first_line_warning(&self) -> Option<String> {
        let first = self.lines.first()?;
        let (number, names) = (first.number, Vec::from_iter(first.tokens()));
        let is_numbering = names.len() > 2 && counts_from_zero(&names);
        let advice = format!("if it is a heading, give `--skip-lines {number}`");
        (is_numbering || self.odd_first_line().is_some()).then(|| {
            format!("line {number} is unlike the lines below it, but was read as data; {advice}")
        })
    }
}
