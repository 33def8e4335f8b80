//! The format of a text, by its content.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use randlab_schema::Format;

use super::digits::Alphabet;
use super::head::Head;
use super::layout::Layout;
use super::numbers::{self, DieharderHeader};
use super::{doubts, shown, tokens};
use crate::options::Decoding;

/// Fewer characters than this say little by their proportions.
const ENOUGH: usize = 64;

/// Bits, then hex, then base64. Any other text is an error that names the candidates.
pub(super) fn detect(head: &Head, decoding: &Decoding) -> Result<Format> {
    if DieharderHeader::find(&head.lines).is_some() {
        return Ok(Format::Ints);
    }
    let layout = |format| Layout::find(head, format, decoding);
    let hex = layout(Format::Hex)?;
    if is_bits(&layout(Format::Bits)?) {
        Ok(Format::Bits)
    } else if is_hex(&hex) {
        Ok(Format::Hex)
    } else if is_base64(&layout(Format::Base64)?) {
        Ok(Format::Base64)
    } else if head.comments.is_empty() && head.lines.len() == 1 && Census::of(&hex).is_stuck() {
        // Such as 0x55, which only happens to be a letter.
        Ok(Format::Raw)
    } else {
        Err(candidates(
            &layout(Format::Ints)?,
            &layout(Format::Symbols)?,
            &hex,
        ))
    }
}

/// The characters of the data.
struct Census(Vec<u8>);

impl Census {
    fn of(layout: &Layout) -> Self {
        Self(layout.tokens().flat_map(str::bytes).collect())
    }

    fn share(&self, is_counted: impl Fn(&u8) -> bool) -> f64 {
        self.0.iter().filter(|byte| is_counted(byte)).count() as f64 / self.0.len().max(1) as f64
    }

    fn distinct(&self) -> usize {
        BTreeSet::from_iter(&self.0).len()
    }

    fn is_stuck(&self) -> bool {
        self.0.len() >= ENOUGH && self.distinct() == 1
    }

    fn is_two_symbols(&self) -> bool {
        self.0.len() >= ENOUGH && self.distinct() == 2
    }
}

/// Whether the data is all in the layout's grammar, and is not a scrap below lines that are not.
fn is_spelled(layout: &Layout) -> bool {
    let data: usize = layout.tokens().map(str::len).sum();
    let could_be_hex =
        |line: &super::head::Line| tokens(line.content()).all(|token| Alphabet::Hex.spells(token));
    let is_scrap =
        data < ENOUGH && (layout.headings.len() > 3 || layout.headings.iter().any(could_be_hex));
    data > 0 && !is_scrap && layout.tokens().all(|token| layout.grammar.spells(token))
}

fn is_bits(layout: &Layout) -> bool {
    // Bits with a slip in them are still bits, and their decoder says where the slip is.
    let census = Census::of(layout);
    let [zeros, ones] = [b'0', b'1'].map(|bit| census.share(|&byte| byte == bit));
    !layout.is_listing() && (is_spelled(layout) || (zeros + ones >= 0.98 && zeros.min(ones) >= 0.1))
}

fn is_hex(layout: &Layout) -> bool {
    // Letters set hex apart from decimal, but not those of a header or an exponent.
    let header = layout
        .body
        .first()
        .filter(|_| layout.body.len() > 3)
        .and_then(|line| layout.data(line));
    let header_length = header.map_or(0, |line| tokens(line).map(str::len).sum());
    let census = Census(Census::of(layout).0.split_off(header_length));
    let is_telling = |byte: &u8| {
        byte.is_ascii_alphabetic() && (census.0.len() < ENOUGH || !byte.eq_ignore_ascii_case(&b'e'))
    };
    layout.is_listing()
        || (is_spelled(layout) && census.share(is_telling) >= 0.01 && !census.is_two_symbols())
}

/// Prose and damaged hex are spelled in base64's alphabet too, but have neither its shape nor its mix.
fn is_base64(layout: &Layout) -> bool {
    let census = Census::of(layout);
    let mut lengths: Vec<usize> = layout.tokens().map(str::len).collect();
    if lengths.len() > 1 {
        lengths.pop();
    }
    let is_wrapped = lengths.iter().all(|&length| length >= 16)
        || lengths
            .iter()
            .all(|&length| length == lengths[0] && length % 4 == 0);
    let is_mixed = census.share(u8::is_ascii_uppercase) > 0.0
        && census.share(u8::is_ascii_lowercase) > 0.0
        && census.share(u8::is_ascii_hexdigit) < 0.9
        && !census.is_two_symbols();
    let is_two_words = lengths.len() > 8 && BTreeSet::from_iter(layout.tokens()).len() == 2;
    is_spelled(layout) && is_wrapped && is_mixed && !is_two_words
}

fn candidates(ints: &Layout, symbols: &Layout, hex: &Layout) -> anyhow::Error {
    const OR_RAW: &str = "`--format raw` tests its bytes as they are";
    let values = ints
        .tokens()
        .map(|token| numbers::parse(token.as_bytes(), 10));
    let is_two_symbols = symbols.tokens().nth(2).is_some() || Census::of(symbols).is_two_symbols();
    let unplain = || {
        let place = first_stray(hex).unwrap_or_default();
        anyhow!(
            "it is text, but not plainly bits, hex or base64{place}; give `--format bits`, `hex`, `base64`, `ints` or `symbols`; {OR_RAW}"
        )
    };
    if is_damaged_hex(hex) {
        unplain()
    } else if let Some(names) = doubts::distinct_columns(ints).filter(|_| ints.column.is_none()) {
        anyhow!(
            "it is a table with the columns {}; give `--column`, and `--format ints`, `hex`, `bits` or `symbols`",
            names.join(", ")
        )
    } else if ints.body.is_empty() {
        anyhow!("it is text with no data in it; {OR_RAW}")
    } else if !ints.is_table
        && let Err(error) = doubts::check_decimal_commas(ints)
    {
        error
    } else if is_two_symbols && is_spelled(symbols) {
        anyhow!(
            "it is text made of two values; give `--format symbols`, or `ints` or `hex` if they are numbers; {OR_RAW}"
        )
    } else if values.clone().all(|value| value.is_some()) {
        let width = numbers::suggest_width(values.flatten())
            .map_or(String::new(), |width| format!(" ({width})"));
        anyhow!(
            "it is text of decimal digits; give `--format ints`{width} or `--format hex`; {OR_RAW}"
        )
    } else if let Some(float) = ints
        .tokens()
        .find(|token| numbers::is_float(token.as_bytes()) && !Alphabet::Hex.spells(token))
    {
        anyhow!(
            "it holds numbers such as {}; {}",
            shown(float.as_bytes()),
            numbers::FLOAT_ADVICE
        )
    } else {
        unplain()
    }
}

/// Read as integers, its lines would pass for headings.
fn is_damaged_hex(layout: &Layout) -> bool {
    let census = Census::of(layout);
    let letters = census.share(|byte| byte.is_ascii_hexdigit() && !byte.is_ascii_digit());
    letters >= 0.2 && census.share(u8::is_ascii_digit) >= 0.3 && first_stray(layout).is_some()
}

fn first_stray(hex: &Layout) -> Option<String> {
    hex.body.iter().find_map(|line| {
        let token = tokens(hex.data(line)?).find(|token| !Alphabet::Hex.spells(token))?;
        let prefix = token.len() - Alphabet::Hex.digits(token.as_bytes()).len();
        let (within, stray) = token
            .char_indices()
            .skip(prefix)
            .find(|(_, c)| !c.is_ascii_hexdigit())?;
        let column = line.text[..line.text.find(token)? + within].chars().count() + 1;
        Some(format!(
            " (line {}, column {column}: {})",
            line.number,
            shown(stray.to_string().as_bytes())
        ))
    })
}
