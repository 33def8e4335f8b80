//! All that the head of a text says about how to read the rest.

use anyhow::{Result, ensure};
use randlab_schema::{DecodingStep, Format, Lines};

use super::body::{Body, Values};
use super::head::Head;
use super::listing::{self, Listing};
use super::numbers::{Numbers, numbers_in, parse_double, rows, usual_decimals};
use super::parser::Parser;
use super::symbols::Symbols;
use super::syntax::{Line, SEPARATORS, excerpt, full_lines, median, tokens};
use super::table::ColumnParser;
use super::tokens::Tokens;
use super::vivado::Probe;
use super::{ambiguity, widths};
use crate::decoder::{Log, Samples, ValueType};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::values::Converter;

/// Digits of a range within 0..9 are read one by one if they come in groups this long, as in
/// printed tables. Shorter groups may be values that are out of range.
const GROUPED_DIGITS: usize = 5;

pub struct Layout {
    pub head: Head,
    /// The offset at which the headings end.
    pub start: usize,
    /// The comments before that. The decoder counts on.
    pub comments: u64,
    /// Whether `xxd -i` wrote it.
    pub is_c_array: bool,
    /// Where the values stand, if each line of the head has as many. A token counts as one.
    pub lines: Option<Lines>,
    pub parser: Box<dyn Parser>,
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
            // The columns of draws differ, and may rise.
            if !head.is_table && decoding.draws.is_none() {
                ambiguity::check(&body)?;
            }
        }
        let (lines, warnings) = (body.lines, &mut log.warnings);
        let mut samples = Samples {
            width: decoding.bit_width.unwrap_or(DEFAULT_WIDTH),
            are_packed: is_listing || format == Format::Base64,
        };
        let mut numbers = |radix, value_type| -> Result<Box<dyn Parser>> {
            let numbers = numbers(lines, radix, value_type, decoding)?;
            samples = numbers.converter.samples();
            Ok(Box::new(numbers))
        };
        let plain = ValueType::default();
        let mut parser: Box<dyn Parser> = match &body.values {
            _ if is_listing => Box::new(Listing::new(listing::find_radix(lines))),
            Values::Digits(alphabet) if decoding.converts_values() => {
                numbers(1 << alphabet.bits(), plain)?
            }
            &Values::Digits(alphabet) => {
                let width = widths::number_width(lines, alphabet, decoding.bit_width)?;
                match width {
                    Some(_) => numbers(1 << alphabet.bits(), ValueType { width, ..plain })?,
                    None => widths::digits(lines, alphabet, decoding, &mut samples, warnings),
                }
            }
            &Values::Base64(alphabet) => widths::base64(lines, alphabet, warnings),
            Values::Numbers => {
                let (radix, value_type) =
                    number_type(&body, head.probe, format, decoding, warnings)?;
                numbers(radix, value_type)?
            }
            Values::Tokens(_) => Box::new(Tokens::new(lines, decoding.alphabet.as_deref())?),
            Values::Symbols(set) => {
                Box::new(Symbols::new(set.joined, set.one(decoding.one.as_deref())?))
            }
        };
        if let Some(column) = head.column.clone() {
            parser = Box::new(ColumnParser::new(column, parser, head.has_decimal_comma));
        }

        let start = body.headings.last().map_or(0, |line| line.end);
        let comments = head.comments.iter().filter(|line| line.end <= start);
        let declares_array = |line: &Line| line.text.starts_with("unsigned char ");
        let values_each = |line: &Line| line.tokens().count() as u64;
        let is_regular = |first: &&Line| {
            full_lines(lines)
                .iter()
                .all(|line| values_each(line) == values_each(first))
        };
        Ok(Self {
            lines: lines.first().filter(is_regular).map(|first| Lines {
                first: first.number,
                values_each: values_each(first),
            }),
            start,
            comments: comments.count() as u64,
            is_c_array: body.headings.iter().any(declares_array),
            parser,
            samples,
            log,
            head,
        })
    }
}

/// The radix and type of `ints` or `floats`.
fn number_type(
    body: &Body,
    probe: Option<Probe>,
    format: Format,
    decoding: &Decoding,
    warnings: &mut Vec<String>,
) -> Result<(u32, ValueType)> {
    let (mut value_type, mut radix) = (ValueType::default(), 10);
    if let Some(probe) = probe {
        (radix, value_type.width) = (probe.radix, Some(probe.width));
        value_type.is_signed = probe.is_signed;
    }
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
    Ok((radix, value_type))
}

fn numbers(
    lines: &[Line],
    radix: u32,
    value_type: ValueType,
    decoding: &Decoding,
) -> Result<Numbers> {
    let is_of_digits = decoding
        .range
        .is_some_and(|range| range.low >= 0 && range.high <= 9);
    let is_group =
        |token: &&str| token.len() >= GROUPED_DIGITS && token.bytes().all(|c| c.is_ascii_digit());
    let are_grouped = 2 * tokens(lines).filter(is_group).count() >= tokens(lines).count().max(1);
    let is_plain = !decoding.deltas && decoding.offset.is_none() && decoding.step.is_none();
    let are_digits = is_of_digits && are_grouped && is_plain && decoding.draws.is_none();
    let are_reals = decoding.is_continuous() && is_plain && radix == 10;
    let head = match (are_digits, are_reals) {
        (true, _) => Vec::new(),
        (_, true) => {
            Vec::from_iter(tokens(lines).filter_map(|token| parse_double(token.as_bytes())))
        }
        _ => numbers_in(lines, radix),
    };
    let rows = lines.iter().flat_map(|line| rows(line.data.as_bytes()));
    let lengths = rows.map(|(_, row)| SEPARATORS.split(row).count() as u64);
    let row = decoding
        .draws
        .and_then(|_| median(lengths.filter(|&length| length > 0).collect()));
    let converter = Converter::new(decoding, ValueType { row, ..value_type }, &head)?;
    Ok(Numbers {
        radix,
        are_digits,
        are_reals,
        row,
        converter,
    })
}
