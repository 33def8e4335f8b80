//! Chooses the decoder for an input, by its options and its first bytes.

use anyhow::{Result, bail, ensure};
use randlab_schema::{DecodingStep, Format};

use crate::container::{self, Container};
use crate::decoder::{Decoder, Log};
use crate::options::Decoding;
use crate::reader::Reader;
use crate::{array, binary, text};

const BINARY_FLOATS: &str =
    "it is not text; for binary floats give `--word-size 64` or `--word-size 32`";

/// Adds to `log` what was done to get at the data.
pub fn decoder(
    reader: &mut Reader,
    decoding: &Decoding,
    log: &mut Log,
) -> Result<(Format, Box<dyn Decoder>)> {
    let container = match decoding.format {
        Some(Format::Raw) => None,
        _ => container::open(reader, &mut log.steps)?,
    };
    let named = match (decoding.format, container) {
        (None, Some(Container::Readable(format))) => Some(format),
        (None, Some(Container::Other(kind))) => bail!(
            "it looks like {kind}, whose bytes say nothing about the source; extract the data to \
             a file and test that, or give `--format raw` to test these bytes as they are"
        ),
        // An array says itself which numbers it holds.
        (Some(Format::Ints | Format::Floats), Some(Container::Readable(format)))
            if decoding.word_size.is_none() =>
        {
            Some(format)
        }
        (Some(format), Some(other)) if other != Container::Readable(format) => {
            log.warnings.push(other.warning());
            Some(format)
        }
        (format, _) => format,
    };
    let format = match named {
        Some(Format::Floats) if decoding.word_size.is_some() => Format::Floats,
        Some(Format::Floats) if !decoding.needs_text() && !text::starts_with_text(reader)? => {
            ensure!(!reader.peek(1)?.is_empty(), "it is empty");
            bail!(BINARY_FLOATS)
        }
        Some(
            format @ (Format::Raw | Format::BitBytes | Format::Samples | Format::Npy | Format::Wav),
        ) => format,
        None if !decoding.needs_text() && !text::starts_with_text(reader)? => {
            match decoding.converts_values() {
                true if decoding.is_continuous() => {
                    ensure!(decoding.word_size.is_some(), BINARY_FLOATS);
                    Format::Floats
                }
                true => Format::Samples,
                false => Format::Raw,
            }
        }
        _ => {
            log.steps
                .extend(named.is_none().then_some(DecodingStep::Detect));
            return text::decoder(reader, decoding);
        }
    };
    // The bits of a word are numbered as a program numbers them, whatever order its bytes are in.
    let is_of_words = format == Format::Raw
        && decoding.word_size.is_some()
        && (decoding.selects_bits() || decoding.drops_bits());
    let format = if is_of_words { Format::Samples } else { format };
    decoding.check(format)?;
    let is_recognised = decoding.format.is_none() && container.is_some();
    log.steps
        .extend(is_recognised.then_some(DecodingStep::Detect));
    if let (Format::Raw, Some(_), Some(width @ (16 | 32 | 64))) =
        (format, decoding.keep_bits, decoding.bit_width)
    {
        log.warnings.push(format!(
            "`--keep-bits` takes each sample as a big-endian word; for the little-endian words \
             that most programs write, give `--word-size {width}`"
        ));
    }
    let decoder = match format {
        Format::Npy | Format::Wav | Format::Floats => array::decoder(reader, format, decoding)?,
        Format::Samples if decoding.converts_values() => array::decoder(reader, format, decoding)?,
        _ => binary::decoder(format, decoding),
    };
    Ok((format, decoder))
}
