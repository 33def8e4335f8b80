//! All that the head of a text says about how to read the rest.

use anyhow::{Result, ensure};
use randlab_schema::{DecodingStep, Format};

use super::body::{Body, Values};
use super::head::Head;
use super::numbers::{Numbers, numbers_in, usual_decimals};
use super::syntax::{Line, excerpt, tokens};
use super::table::Column;
use super::widths::{self, Notation};
use super::{ambiguity, listing};
use crate::decoder::{Log, Samples};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::values::{Converter, ValueType};

/// Digits of a range within 0..9 are read one by one if they come in groups this long, as in
/// printed tables. Shorter groups may be values that are out of range.
const GROUPED_DIGITS: usize = 5;

pub struct Layout {
    /// The offset at which the headings end, and the number of comments before it.
    pub start: usize,
    pub comments: u64,
    /// The byte that lines are counted by.
    pub newline: u8,
    /// Bytes that separate values in this text only.
    pub extra_separators: Vec<u8>,
    /// Whether `xxd -i` wrote it.
    pub is_c_array: bool,
    pub has_decimal_comma: bool,
    pub column: Option<Column>,
    pub notation: Notation,
    pub samples: Samples,
    /// The headings that are left out, and what the user should check.
    pub log: Log,
}

impl Layout {
    /// Fails if the text could be read in more than one way.
    pub fn find(head: Head, format: Format, decoding: &Decoding) -> Result<Self> {
        let mut body = Body::find(&head, format, decoding.one.as_deref());
        // A capture of a console may begin in the middle of a line.
        if decoding.line_prefix.is_some() && body.starts_with_short_line() {
            (body.headings, body.lines) = head.lines.split_at(body.headings.len() + 1);
        }
        let mut log = Log::default();
        let skipped = decoding
            .skip_lines
            .map(|lines| DecodingStep::SkipTop { lines });
        let headings = body.headings.iter().map(|line| DecodingStep::SkipLine {
            line: line.number,
            text: excerpt(line.text.trim()),
        });
        log.steps.extend(skipped.into_iter().chain(headings));
        log.steps
            .extend(head.has_decimal_comma.then_some(DecodingStep::DecimalComma));

        let is_listing =
            format == Format::Hex && !head.is_table && listing::has_offsets(body.lines);
        if is_listing {
            ensure!(
                !decoding.converts_values(),
                "it is a listing of bytes, not of numbers; test the binary file with `--format samples`"
            );
        } else {
            log.warnings.extend(body.first_line_warning());
            if !head.is_table {
                ambiguity::check(&body)?;
            }
        }
        let (lines, warnings) = (body.lines, &mut log.warnings);
        let mut samples = Samples {
            width: decoding.bit_width.unwrap_or(DEFAULT_WIDTH),
            are_packed: is_listing || format == Format::Base64,
        };
        let notation = match &body.values {
            _ if is_listing => Notation::Listing {
                radix: listing::find_radix(lines),
            },
            &Values::Digits(alphabet) => {
                let radix = 1 << alphabet.bits();
                let width = match decoding.converts_values() {
                    true => None,
                    false => widths::number_width(lines, alphabet, decoding.bit_width)?,
                };
                match width.is_some() || decoding.converts_values() {
                    true => numbers(
                        lines,
                        radix,
                        ValueType {
                            width,
                            ..ValueType::default()
                        },
                        decoding,
                    )?,
                    false => widths::digits(lines, alphabet, decoding, &mut samples, warnings),
                }
            }
            &Values::Base64(alphabet) => widths::base64(lines, alphabet, warnings),
            Values::Numbers => decimal_numbers(&body, format, decoding, warnings)?,
            Values::Symbols(set) => Notation::Symbols {
                joined: set.joined,
                one: set.one(decoding.one.as_deref())?,
            },
        };
        if let Notation::Numbers(numbers) = &notation {
            samples = numbers.converter.samples();
        }

        let start = body.headings.last().map_or(0, |line| line.end);
        let comments = head.comments.iter().filter(|line| line.end <= start);
        let declares_array = |line: &Line| line.text.starts_with("unsigned char ");
        Ok(Self {
            start,
            comments: comments.count() as u64,
            newline: head.newline,
            is_c_array: body.headings.iter().any(declares_array),
            extra_separators: head.extra_separators,
            has_decimal_comma: head.has_decimal_comma,
            column: head.column,
            notation,
            samples,
            log,
        })
    }
}

fn decimal_numbers(
    body: &Body,
    format: Format,
    decoding: &Decoding,
    warnings: &mut Vec<String>,
) -> Result<Notation> {
    let (mut value_type, mut radix) = (ValueType::default(), 10);
    if let Some(header) = &body.dieharder {
        let numbit = header.width;
        (radix, value_type.width, value_type.count) =
            (header.radix()?, Some(numbit), Some(header.count));
        if let Some(width) = decoding.bit_width.filter(|&width| width != numbit) {
            warnings.push(format!(
                "`--bit-width {width}` overrides the header's `numbit: {numbit}`"
            ));
        }
    }
    if format == Format::Floats {
        value_type.float_precision = Some(f64::MANTISSA_DIGITS);
        value_type.decimals = usual_decimals(body.lines);
    }
    numbers(body.lines, radix, value_type, decoding)
}

fn numbers(
    lines: &[Line],
    radix: u32,
    value_type: ValueType,
    decoding: &Decoding,
) -> Result<Notation> {
    let is_of_digits = decoding
        .range
        .is_some_and(|range| range.low >= 0 && range.high <= 9);
    let is_group =
        |token: &&str| token.len() >= GROUPED_DIGITS && token.bytes().all(|c| c.is_ascii_digit());
    let are_grouped = 2 * tokens(lines).filter(is_group).count() >= tokens(lines).count().max(1);
    let are_digits = is_of_digits && are_grouped && !decoding.deltas && decoding.step.is_none();
    let head = if are_digits {
        Vec::new()
    } else {
        numbers_in(lines, radix)
    };
    let converter = Converter::new(decoding, value_type, &head)?;
    Ok(Notation::Numbers(Box::new(Numbers {
        radix,
        are_digits,
        converter,
    })))
}
