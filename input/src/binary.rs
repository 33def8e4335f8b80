//! `raw`, `bit-bytes` and `samples`.

use std::io::Read;

use anyhow::{Result, anyhow};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{ByteOrder, DecodingStep, Format};

use super::hints;
use super::options::{DEFAULT_WIDTH, Decoding};
use super::packer::{Packer, low_bits};
use super::source::Source;
use super::stream::{Account, BLOCK, Decoder, Packing};

pub(super) fn decoder(
    source: Source,
    format: Format,
    decoding: &Decoding,
) -> Result<Box<dyn Decoder>> {
    let word_bits = decoding.word_size.unwrap_or(DEFAULT_WIDTH);
    let sample_width = decoding.bit_width.unwrap_or(word_bits);
    if format == Format::Raw {
        return Ok(Box::new(Raw {
            source,
            sample_width: decoding.bit_width.unwrap_or(DEFAULT_WIDTH),
            start: Vec::new(),
        }));
    }
    Ok(Box::new(Words {
        source,
        format,
        word_bits,
        byte_order: decoding.byte_order.unwrap_or_default(),
        signed: decoding.signed,
        value_width: if format == Format::BitBytes {
            1
        } else {
            sample_width
        },
        sample_width,
        buffer: vec![0; BLOCK + 8],
        held: 0,
        offset: 0,
        ended: false,
    }))
}

struct Raw {
    source: Source,
    sample_width: u32,
    start: Vec<u8>,
}

impl Decoder for Raw {
    fn advance(&mut self, length: usize, out: &mut Packer) -> Result<bool> {
        let bytes = out.bytes();
        bytes.resize(length, 0);
        let count = self.source.read(bytes).inspect_err(|_| bytes.clear())?;
        bytes.truncate(count);
        let sample = count.min(hints::SAMPLE - self.start.len());
        self.start.extend_from_slice(&bytes[..sample]);
        Ok(count > 0)
    }

    fn sample_width(&self) -> u32 {
        self.sample_width
    }

    fn packing(&self) -> Packing {
        Packing::Bytes
    }

    fn report(&self, account: &mut Account) {
        account.warnings.extend(hints::about_raw(&self.start));
    }
}

/// One value in the low bits of each word.
struct Words {
    source: Source,
    format: Format,
    word_bits: u32,
    byte_order: ByteOrder,
    signed: bool,
    value_width: u32,
    sample_width: u32,
    buffer: Vec<u8>,
    /// The bytes in `buffer`, and where in the source they start.
    held: usize,
    offset: u64,
    ended: bool,
}

impl Words {
    /// Packs the whole words in the buffer, and returns the bytes that they took.
    fn pack<const BYTES: usize>(&self, out: &mut Packer) -> Result<usize> {
        let (words, _) = self.buffer[..self.held].as_chunks::<BYTES>();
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
                return Err(self.misfit(value, self.offset + (index * BYTES) as u64));
            }
            out.push(value & mask, self.value_width);
        }
        Ok(words.len() * BYTES)
    }

    #[cold]
    fn misfit(&self, value: u64, offset: u64) -> anyhow::Error {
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
    fn advance(&mut self, length: usize, out: &mut Packer) -> Result<bool> {
        let count = self.source.read(&mut self.buffer[self.held..][..length])?;
        self.held += count;
        let used = match self.word_bits {
            8 => self.pack::<1>(out),
            16 => self.pack::<2>(out),
            32 => self.pack::<4>(out),
            _ => self.pack::<8>(out),
        }?;
        self.buffer.copy_within(used..self.held, 0);
        self.held -= used;
        self.offset += used as u64;
        self.ended = count == 0;
        Ok(!self.ended)
    }

    fn sample_width(&self) -> u32 {
        self.sample_width
    }

    fn packing(&self) -> Packing {
        Packing::Samples
    }

    fn report(&self, account: &mut Account) {
        if self.word_bits > 8 {
            account.steps.push(DecodingStep::Words {
                bits: self.word_bits,
                byte_order: self.byte_order,
            });
        }
        if self.format == Format::Samples {
            account.steps.push(DecodingStep::Values {
                bit_width: self.value_width,
                signed: self.signed,
            });
        }
        if self.ended && self.held > 0 {
            let bytes = counted(self.held as u64, "byte");
            account.warnings.push(format!(
                "left out {bytes} at the end, less than a word; check `--word-size`"
            ));
        }
    }
}
