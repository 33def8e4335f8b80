//! The format of a text, by its content.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use randlab_schema::Format;

use super::ambiguity;
use super::body::Body;
use super::digits::Alphabet;
use super::head::Head;
use super::listing::has_offsets;
use super::numbers::{self, DieharderHeader};
use super::syntax::{Line, shown, split, tokens};
use super::tokens::are_plain_tokens;
use crate::options::Decoding;
use crate::values::{FLOAT_ADVICE, suggest_flags};

/// Fewer characters than this say little by their proportions.
const ENOUGH: usize = 64;

/// Tries bits, then tokens, then hex, then base64. Any other text is an error that names the likely formats.
pub fn detect(head: &Head, decoding: &Decoding) -> Result<Format> {
    let body = |format| Body::find(head, format, None);
    let is_listing = |body: &Body| !head.is_table && has_offsets(body.lines);
    // The two take different lines for headings.
    let has_tokens = |format| are_plain_tokens(body(format).lines);
    let (bits, hex) = (body(Format::Bits), body(Format::Hex));
    Ok(if DieharderHeader::find(&head.lines).is_some() {
        Format::Ints
    } else if let Some(probe) = head.probe {
        probe.format()
    } else if decoding.alphabet.is_some() {
        Format::Tokens
    } else if decoding.is_continuous() {
        Format::Floats
    } else if decoding.converts_values() || decoding.draws.is_some() {
        match tokens(body(Format::Ints).lines).any(is_float) {
            true => Format::Floats,
            false if is_hex(&hex) => Format::Hex,
            false => Format::Ints,
        }
    } else if head.lines.is_empty() || (is_bits(&bits) && !is_listing(&bits)) {
        Format::Bits
    } else if is_listing(&hex) {
        Format::Hex
    } else if decoding.makes_words() && [Format::Tokens, Format::Base64].into_iter().any(has_tokens)
    {
        Format::Tokens
    } else if is_hex(&hex) {
        Format::Hex
    } else if is_base64(&body(Format::Base64)) {
        Format::Base64
    } else if is_damaged_hex(&hex) {
        Format::Hex
    } else {
        bail!(advice(head)? + "; `--format raw` tests its bytes as they are")
    })
}

/// The share of the characters in `lines` that are `counted`.
fn share(lines: &[Line], counted: impl Fn(&u8) -> bool) -> f64 {
    let bytes = tokens(lines).flat_map(str::bytes);
    bytes.clone().filter(counted).count() as f64 / bytes.count().max(1) as f64
}

fn is_float(token: &str) -> bool {
    numbers::is_float(token) && !Alphabet::Hex.accepts(token)
}

fn length(lines: &[Line]) -> usize {
    tokens(lines).map(str::len).sum()
}

fn has_two_characters(lines: &[Line]) -> bool {
    length(lines) >= ENOUGH && BTreeSet::from_iter(tokens(lines).flat_map(str::bytes)).len() == 2
}

/// Whether every value is valid, and the values are more than a few below lines of something else.
fn is_valid(body: &Body) -> bool {
    let is_hex = |line: &Line| split(&line.text).all(|token| Alphabet::Hex.accepts(token));
    let has_odd_headings = body.headings.len() > 3 || body.headings.iter().any(is_hex);
    let least = if has_odd_headings { ENOUGH } else { 1 };
    length(body.lines) >= least && tokens(body.lines).all(|token| body.values.accepts(token))
}

fn is_bits(body: &Body) -> bool {
    // Bits with a typo in them are still bits, and their decoder says where the typo is.
    let [zeros, ones] = [b'0', b'1'].map(|bit| share(body.lines, |&byte| byte == bit));
    is_valid(body) || (zeros + ones >= 0.98 && zeros.min(ones) >= 0.1)
}

fn is_hex(body: &Body) -> bool {
    // Letters set hex apart from decimal, but not those of a header or an exponent.
    let lines = &body.lines[usize::from(body.lines.len() > 3)..];
    let is_short = length(lines) < ENOUGH;
    let is_letter = |c: &u8| c.is_ascii_alphabetic() && (is_short || !b"eE".contains(c));
    is_valid(body) && share(lines, is_letter) >= 0.01 && !has_two_characters(lines)
}

/// Random hex is 3/8 letters and 5/8 digits. With half of each, the decoder will find the damage.
fn is_damaged_hex(body: &Body) -> bool {
    share(body.lines, |c| c.is_ascii_hexdigit() && !c.is_ascii_digit()) >= 0.2
        && share(body.lines, u8::is_ascii_digit) >= 0.3
        && !tokens(body.lines).all(|token| body.values.accepts(token))
}

/// Prose and damaged hex use base64's alphabet too, but have neither its lengths nor its mix.
fn is_base64(body: &Body) -> bool {
    let mut lengths: Vec<usize> = tokens(body.lines).map(str::len).collect();
    lengths.truncate((lengths.len().max(2)) - 1);
    let is_wrapped = lengths.iter().all(|&length| length >= 16)
        || lengths.iter().all(|&n| n == lengths[0] && n % 4 == 0);
    let is_mixed = share(body.lines, u8::is_ascii_uppercase) > 0.0
        && share(body.lines, u8::is_ascii_lowercase) > 0.0
        && share(body.lines, u8::is_ascii_hexdigit) < 0.9
        && !has_two_characters(body.lines);
    let is_two_words = lengths.len() > 8 && BTreeSet::from_iter(tokens(body.lines)).len() == 2;
    is_valid(body) && is_wrapped && is_mixed && !is_two_words
}

/// What the text seems to be, and the flags that would read it.
fn advice(head: &Head) -> Result<String> {
    let [ints, symbols] = [Format::Ints, Format::Symbols].map(|f| Body::find(head, f, None));
    ambiguity::check_other_lines(&ints)?;
    if let Some(names) = ambiguity::distinct_columns(&ints).filter(|_| head.column.is_none()) {
        bail!(
            "it is a table with the columns {names}; give `--column`, and `--format ints`, `floats`, `hex`, `bits` or `symbols`"
        );
    }
    if !head.is_table {
        ambiguity::check_decimal_commas(&ints)?;
    }
    let has_several = tokens(symbols.lines).count() > 2 || has_two_characters(symbols.lines);
    Ok(if ints.lines.is_empty() {
        "it is text with no data in it".into()
    } else if has_several && is_valid(&symbols) {
        "it is text made of two values; give `--format symbols`, or `ints` or `hex` if they are numbers".into()
    } else if tokens(ints.lines).all(|token| ints.values.accepts(token)) {
        let width = suggest_flags(&numbers::numbers_in(ints.lines, 10), false)
            .map(|width| format!(" ({width})"));
        let width = width.unwrap_or_default();
        format!("it is text of decimal digits; give `--format ints`{width} or `--format hex`")
    } else if let Some(float) = tokens(ints.lines).find(|token| is_float(token)) {
        bail!("it holds numbers such as {}; {FLOAT_ADVICE}", shown(float))
    } else {
        "it is text, but not plainly bits, hex or base64; give `--format bits`, `hex`, `base64`, `ints`, `floats`, `symbols` or `tokens`, and `--line-prefix` for a log".into()
    })
}
