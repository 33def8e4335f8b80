//! The text formats.
//!
//! The `Head` of a text settles its format and `Layout`. A `TextReader` then hands the rest, piece
//! by piece, to the `Notation` that turns characters into bits.

mod detect;
mod digits;
mod doubts;
mod dump;
mod groups;
mod head;
mod layout;
mod numbers;
mod punctuation;
mod reader;
mod symbols;
mod table;
mod values;

use anyhow::{Result, bail};
use randlab_schema::Format;

use self::digits::Alphabet;
use self::head::Head;
pub(super) use self::head::{LENGTH as HEAD_LENGTH, is_printable, is_text};
use self::layout::{Grammar, Layout};
use self::numbers::Numbers;
use super::options::{DEFAULT_WIDTH, Decoding};
use super::packer::Packer;
use super::source::Source;
use super::stream::{Account, Decoder, Packing};

/// The format of a source that was given none. Anything but text is `raw`.
pub(super) fn detect(source: &mut Source, decoding: &Decoding) -> Result<Format> {
    // Only text has columns.
    if decoding.column.is_none() && !head::starts_with_text(source)? {
        return Ok(Format::Raw);
    }
    let head = Head::read(source, decoding.column.is_some())?;
    if head.is_whole && head.lines.is_empty() {
        // Its decoder will find that there is no data.
        return Ok(if decoding.column.is_none() && source.peek(1)?.is_empty() {
            Format::Raw
        } else {
            Format::Bits
        });
    }
    detect::detect(&head, decoding)
}

pub(super) fn decoder(
    mut source: Source,
    format: Format,
    decoding: &Decoding,
) -> Result<Box<dyn Decoder>> {
    let head = Head::read(&mut source, decoding.column.is_some())?;
    let layout = Layout::find(&head, format, decoding)?;
    let is_listing = format == Format::Hex && layout.is_listing();
    let mut warnings = Vec::new();
    if !is_listing {
        warnings.extend(doubts::about_first_line(&layout));
        if decoding.column.is_none() {
            doubts::check_series(&layout)?;
        }
    }
    let cut = |notation: Box<dyn Notation>, packing| Reading {
        notation,
        width: decoding.bit_width.unwrap_or(DEFAULT_WIDTH),
        packing,
    };
    let mut reading = match &layout.grammar {
        _ if is_listing => cut(Box::new(dump::Dump::new(layout.body)), Packing::Bytes),
        &Grammar::Digits(alphabet @ (Alphabet::Bits | Alphabet::Hex)) => {
            values::reading(&layout, alphabet, decoding, &mut warnings)?
        }
        &Grammar::Digits(alphabet) => cut(
            values::base64(&layout, alphabet, &mut warnings),
            Packing::Bytes,
        ),
        Grammar::Symbols(vocabulary) => {
            let symbols = symbols::Symbols::new(vocabulary, decoding.one.as_deref())?;
            cut(Box::new(symbols), Packing::Samples)
        }
        Grammar::Integers => integers(&layout, decoding, &mut warnings)?.into(),
    };
    if let Some(column) = layout.column.clone() {
        let notation = reading.notation;
        reading.notation = Box::new(table::InColumn { column, notation });
    }
    let preface = layout.preface(warnings);
    Ok(Box::new(reader::TextReader::new(source, preface, reading)))
}

fn integers(layout: &Layout, decoding: &Decoding, warnings: &mut Vec<String>) -> Result<Numbers> {
    if let Some(header) = &layout.dieharder {
        let width = decoding.bit_width.unwrap_or(header.width);
        if width != header.width {
            warnings.push(format!(
                "`--bit-width {width}` overrides the header's `numbit: {}`",
                header.width
            ));
        }
        return Numbers::new(
            header.radix()?,
            Some(width),
            decoding.signed,
            Some(header.count),
        );
    }
    // The bits that `--keep-bits` names are the same at any width.
    if decoding.bit_width.is_none() && decoding.keep_bits.is_none() && !layout.body.is_empty() {
        if let Some(float) = layout
            .tokens()
            .find(|token| numbers::is_float(token.as_bytes()))
        {
            bail!(
                "{} is not written as an integer; {}",
                shown(float.as_bytes()),
                numbers::FLOAT_ADVICE
            );
        }
        let values = layout
            .tokens()
            .filter_map(|token| numbers::parse(token.as_bytes(), 10));
        let suggestion = numbers::suggest_width(values).unwrap_or("it may be 1 to 64".to_owned());
        bail!(
            "`ints` needs `--bit-width`, the bits that the source gives for each value; {suggestion}"
        );
    }
    Numbers::new(10, decoding.bit_width, decoding.signed, None)
}

/// How a text becomes samples.
struct Reading {
    notation: Box<dyn Notation>,
    width: u32,
    packing: Packing,
}

impl From<Numbers> for Reading {
    fn from(numbers: Numbers) -> Self {
        Self {
            width: numbers.width(),
            packing: Packing::Samples,
            notation: Box::new(numbers),
        }
    }
}

/// One way of writing bits as characters.
trait Notation: Send {
    fn unit(&self) -> Unit;

    /// Decodes whole units, and returns how much of `text` it took. It may stop early only when it
    /// has given a great many bits, and is then offered the rest again.
    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault>;

    fn finish(&mut self, out: &mut Packer) -> Result<()>;

    fn report(&self, _: &mut Account) {}
}

/// What must not be split between two pieces of text.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    /// Only a character, and a `0` from the `x` that may follow it.
    Digit,
    /// Digits between separators, of which a cell may hold several.
    Group,
    Token,
    Line,
}

impl Unit {
    /// The length of the whole units at the start of `text`.
    fn whole(self, text: &[u8]) -> usize {
        let through_last = |is_end: fn(u8) -> bool| {
            text.iter()
                .rposition(|&byte| is_end(byte))
                .map_or(0, |at| at + 1)
        };
        match (self, text) {
            (Self::Digit, [b'0']) => 0,
            (Self::Digit, [.., before, b'0']) if is_separator(*before) => text.len() - 1,
            (Self::Digit, _) => match text.iter().rposition(|&byte| !is_continuation(byte)) {
                Some(last) => last + usize::from(text[last].is_ascii()),
                None => 0,
            },
            (Self::Group | Self::Token, _) => through_last(is_separator),
            (Self::Line, _) => through_last(is_line_end),
        }
    }
}

/// Something wrong at an offset in a piece of text.
struct Fault {
    at: usize,
    problem: String,
}

impl Fault {
    fn new(at: usize, problem: impl Into<String>) -> Self {
        Self {
            at,
            problem: problem.into(),
        }
    }

    /// The same fault, in a text that starts `offset` bytes sooner.
    fn after(self, offset: usize) -> Self {
        Self::new(offset + self.at, self.problem)
    }
}

/// Brackets are among them, so that a printed list or a C array reads as it is.
fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace()
        || matches!(
            byte,
            b',' | b';' | b'"' | b'[' | b']' | b'{' | b'}' | b'(' | b')'
        )
}

/// Whether it is a later byte of a UTF-8 character.
fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// What a byte is that tools leave in text, and that editors do not show.
pub(super) fn invisible(byte: u8) -> Option<&'static str> {
    match byte {
        0 => Some("a NUL byte, as a serial line, a log cut short or UTF-16 leaves"),
        0x1a => Some("a Ctrl-Z, as DOS and XMODEM end a file with"),
        0x1b => Some("an escape character, as starts a terminal's colour code"),
        _ => None,
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn tokens(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| c.is_ascii() && is_separator(c as u8))
        .filter(|token| !token.is_empty())
}

/// The pieces between the bytes that `is_end` picks, each with its offset.
fn pieces(text: &[u8], is_end: impl Fn(u8) -> bool) -> impl Iterator<Item = (usize, &[u8])> {
    text.split(move |&byte| is_end(byte))
        .scan(0, |next, piece| {
            let at = std::mem::replace(next, *next + piece.len() + 1);
            Some((at, piece))
        })
}

/// The lines that hold more than separators.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    pieces(text, is_line_end).filter(|(_, line)| !line.iter().all(|&byte| is_separator(byte)))
}

fn each_token(
    text: &[u8],
    mut take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<usize, Fault> {
    for (at, token) in pieces(text, is_separator).filter(|(_, token)| !token.is_empty()) {
        take(token).map_err(|problem| Fault::new(at, problem))?;
    }
    Ok(text.len())
}

/// As much of a text as a message has room for.
fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A value in backticks, with whatever could not be seen spelled out.
fn shown(value: &[u8]) -> String {
    let spell = |c: char| match c {
        ' ' | '\'' | '"' | '\\' => c.to_string(),
        _ if c.is_whitespace() || c.escape_debug().len() > 1 => format!("<U+{:04X}>", u32::from(c)),
        _ => c.to_string(),
    };
    let text = excerpt(&String::from_utf8_lossy(value));
    format!("`{}`", text.chars().map(spell).collect::<String>())
}
