//! `raw`, `bit-bytes` and `samples`.

use anyhow::{Result, anyhow};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{ByteOrder, DecodingStep, Format};

use crate::decoder::{Decoder, Log, Samples};
use crate::hints;
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::packer::{Packer, low_bits};
use crate::reader::Reader;

pub fn decoder(format: Format, decoding: &Decoding) -> Box<dyn Decoder> {
    let word_bits = decoding.word_size.unwrap_or(DEFAULT_WIDTH);
    let are_packed = format == Format::Raw;
    let usual_width = if are_packed { DEFAULT_WIDTH } else { word_bits };
    let width = decoding.bit_width.unwrap_or(usual_width);
    let samples = Samples { width, are_packed };
    if format == Format::Raw {
        let start = Vec::new();
        return Box::new(Raw { samples, start });
    }
    Box::new(Words {
        samples,
        format,
        word_bits,
        byte_order: decoding.byte_order.unwrap_or_default(),
        signed: decoding.signed,
        value_width: if format == Format::BitBytes { 1 } else { width },
        offset: 0,
        leftover: 0,
    })
}

struct Raw {
    samples: Samples,
    /// The first bytes, for hints.
    start: Vec<u8>,
}

impl Decoder for Raw {
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool> {
        let missing = hints::SAMPLE - self.start.len();
        self.start.extend(reader.buffer.iter().take(missing));
        std::mem::swap(out.bytes(), &mut reader.buffer);
        Ok(false)
    }

    fn samples(&self) -> Samples {
        self.samples
    }

    fn describe(&self, log: &mut Log) {
        log.warnings.extend(hints::about_raw(&self.start));
    }
}

/// One value in the low bits of each word.
struct Words {
    samples: Samples,
    format: Format,
    word_bits: u32,
    byte_order: ByteOrder,
    signed: bool,
    value_width: u32,
    /// Where in the source the reader's buffer starts.
    offset: u64,
    /// The bytes after the last whole word.
    leftover: usize,
}

impl Words {
    /// Packs the whole words in `bytes`, and returns how many bytes they took.
    fn pack<const BYTES: usize>(&self, bytes: &[u8], out: &mut Packer) -> Result<usize> {
        let (words, _) = bytes.as_chunks::<BYTES>();
        let mask = low_bits(self.value_width);
        // The top bits of a negative value are all set, its sign bit among them.
        let sign_bits = low_bits(self.word_bits) & !(mask >> 1);
        for (index, word) in words.iter().enumerate() {
            let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
            let value = match self.byte_order {
                ByteOrder::Big => word.iter().fold(0, append),
                ByteOrder::Little => word.iter().rev().fold(0, append),
            };
            if value > mask && !(self.signed && value & sign_bits == sign_bits) {
                return Err(self.too_wide(value, self.offset + (index * BYTES) as u64));
            }
            out.push(value & mask, self.value_width);
        }
        Ok(words.len() * BYTES)
    }

    #[cold]
    fn too_wide(&self, value: u64, offset: u64) -> anyhow::Error {
        let found = format!("the value at byte offset {} is {value}", grouped(offset));
        if self.format == Format::BitBytes {
            let advice = match value {
                0x30 | 0x31 => "for 0/1 text give `--format bits`",
                _ => "for packed bytes give `--format raw`",
            };
            return anyhow!("{found}, and `bit-bytes` are 0 or 1; {advice}");
        }
        let flags = match self.word_bits {
            8 => "`--bit-width` and `--signed`",
            _ => "`--bit-width`, `--byte-order` and `--signed`",
        };
        anyhow!(
            "{found}, which does not fit in {}; check {flags}, or drop the higher bits with \
             `--keep-bits 0-{}` in place of `--bit-width`",
            counted(self.value_width.into(), "bit"),
            self.value_width - 1
        )
    }
}

impl Decoder for Words {
    fn decode(&mut self, reader: &mut Reader, out: &mut Packer) -> Result<bool> {
        let used = match self.word_bits {
            8 => self.pack::<1>(&reader.buffer, out),
            16 => self.pack::<2>(&reader.buffer, out),
            32 => self.pack::<4>(&reader.buffer, out),
            _ => self.pack::<8>(&reader.buffer, out),
        }?;
        reader.buffer.drain(..used);
        self.offset += used as u64;
        if reader.has_ended {
            self.leftover = reader.buffer.len();
        }
        Ok(false)
    }

    fn samples(&self) -> Samples {
        self.samples
    }

    fn describe(&self, log: &mut Log) {
        if self.word_bits > 8 {
            log.steps.push(DecodingStep::Words {
                bits: self.word_bits,
                byte_order: self.byte_order,
            });
        }
        if self.format == Format::Samples {
            log.steps.push(DecodingStep::Values {
                bit_width: self.value_width,
                signed: self.signed,
            });
        }
        if self.leftover > 0 {
            let bytes = counted(self.leftover as u64, "byte");
            log.warnings.push(format!(
                "left out {bytes} at the end, less than a word; check `--word-size`"
            ));
        }
    }
}
