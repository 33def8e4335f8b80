//! All that the head of a text says about how to read the rest.

use anyhow::{Result, bail, ensure};
use randlab_schema::{DecodingStep, Format};

use super::body::{Body, Values};
use super::head::Head;
use super::numbers::{self, FLOAT_ADVICE, NumberFormat};
use super::syntax::{Line, excerpt, shown, tokens};
use super::table::Column;
use super::widths::{self, Notation};
use super::{ambiguity, listing};
use crate::decoder::{Log, Samples};
use crate::options::{DEFAULT_WIDTH, Decoding};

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
    pub column: Option<Column>,
    pub notation: Notation,
    pub samples: Samples,
    /// The headings that are left out, and what the user should check.
    pub log: Log,
}

impl Layout {
    /// Fails if the text could be read in more than one way.
    pub fn find(head: Head, format: Format, decoding: &Decoding) -> Result<Self> {
        let body = Body::find(&head, format, decoding.one.as_deref());
        let mut log = Log::default();
        let skipped = decoding
            .skip_lines
            .map(|lines| DecodingStep::SkipTop { lines });
        let headings = body.headings.iter().map(|line| DecodingStep::SkipLine {
            line: line.number,
            text: excerpt(line.text.trim()),
        });
        log.steps.extend(skipped.into_iter().chain(headings));

        let is_listing =
            format == Format::Hex && !head.is_table && listing::has_offsets(body.lines);
        if !is_listing {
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
                widths::digits(lines, alphabet, decoding, &mut samples, warnings)?
            }
            &Values::Base64(alphabet) => widths::base64(lines, alphabet, warnings),
            Values::Numbers => Notation::Numbers(integers(&body, decoding, warnings)?),
            Values::Symbols(set) => Notation::Symbols {
                joined: set.joined,
                one: set.one(decoding.one.as_deref())?,
            },
        };
        if let Notation::Numbers(numbers) = &notation {
            samples.width = numbers.width.unwrap_or(64);
            ensure!(
                (1..=64).contains(&samples.width),
                "values are 1 to 64 bits wide, not {}; check `--bit-width`",
                samples.width
            );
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
            column: head.column,
            notation,
            samples,
            log,
        })
    }
}

fn integers(body: &Body, decoding: &Decoding, warnings: &mut Vec<String>) -> Result<NumberFormat> {
    let mut format = NumberFormat {
        signed: decoding.signed,
        ..NumberFormat::new(10, decoding.bit_width)
    };
    if let Some(header) = &body.dieharder {
        (format.radix, format.count) = (header.radix()?, Some(header.count));
        let (width, numbit) = (*format.width.get_or_insert(header.width), header.width);
        if width != numbit {
            warnings.push(format!(
                "`--bit-width {width}` overrides the header's `numbit: {numbit}`"
            ));
        }
    }
    // The bits that `--keep-bits` names are the same at any width.
    if format.width.is_none() && decoding.keep_bits.is_none() && !body.lines.is_empty() {
        if let Some(float) = tokens(body.lines).find(|token| numbers::is_float(token)) {
            bail!(
                "{} is not written as an integer; {FLOAT_ADVICE}",
                shown(float)
            );
        }
        let suggestion = numbers::suggest_width(body.lines).unwrap_or("it may be 1 to 64".into());
        bail!(
            "`ints` needs `--bit-width`, the bits that the source gives for each value; {suggestion}"
        );
    }
    Ok(format)
}
