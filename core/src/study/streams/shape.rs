//! The form in which streams are kept, compared and mixed: their plain values if they have values,
//! and else their packed bits.

use std::io::{self, Read};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use randlab_deep::streams::Layout;
use randlab_input::{Asked, Decoding, Input, Replay};
use randlab_schema::{ByteOrder, Format};
use randlab_system::Monitor;

use crate::error::Error;

/// Values may take 64 times the room of their packed bits, so only this many are read at a time.
const PIECE_BYTES: u64 = 16 << 10;

#[derive(Clone)]
pub struct Shape {
    pub values: Option<Replay>,
    /// How to read packed bits again.
    pub decoding: Decoding,
    /// If the user named a word size or a sample of 16 to 64 bits.
    pub word: Option<Layout>,
    /// The width of a sample, which is 1 where the format spells out bits.
    pub sample_bits: u32,
    pub is_signed: bool,
    /// Whether the user knows the samples as numbers, and not as bytes.
    pub are_numbers: bool,
}

/// How much of a stream was read.
#[derive(Clone, Copy, Default)]
pub struct Length {
    /// As `--bytes` and a run count it.
    pub packed: u64,
    /// In the streams' [`Shape`].
    pub kept: u64,
}

impl Shape {
    pub fn of(input: &Input) -> Self {
        let (named, width) = (input.word(), input.bit_width());
        let word = named.map(|(bits, order)| Layout {
            bits,
            is_little_endian: order == ByteOrder::Little,
        });
        let is_of_bits = matches!(
            input.format(),
            Format::Bits | Format::BitBytes | Format::Symbols
        );
        Self {
            values: input.replay(),
            decoding: Decoding {
                word_size: named.map(|it| it.0),
                byte_order: named.map(|it| it.1),
                ..Self::of_samples(width).decoding
            },
            word: word.or((16..=64).contains(&width).then(|| Layout::packed(width))),
            sample_bits: if is_of_bits { 1 } else { width.min(64) },
            is_signed: input.is_signed(),
            are_numbers: matches!(input.format(), Format::Ints | Format::Wav) && width <= 64,
        }
    }

    /// Of packed samples of which no more is known.
    pub fn of_samples(width: u32) -> Self {
        Self {
            values: None,
            decoding: Decoding {
                format: Some(Format::Raw),
                bit_width: Some(width),
                ..Decoding::default()
            },
            word: None,
            sample_bits: width,
            is_signed: false,
            are_numbers: false,
        }
    }

    /// Of bytes that are little-endian words.
    pub fn of_words(bits: u32) -> Self {
        let mut shape = Self::of_samples(8);
        shape.decoding.word_size = Some(bits);
        shape.decoding.byte_order = Some(ByteOrder::Little);
        shape
    }

    /// That of a set, which the first of its streams to be opened settles. Fails for an `input` that
    /// cannot be compared with the others.
    pub fn of_set<'a>(set: &'a OnceLock<Self>, input: &Input, label: &str) -> Result<&'a Self> {
        let (shape, values) = (set.get_or_init(|| Self::of(input)), input.replay());
        ensure!(
            values.is_some() || !input.has_values(),
            Error::Input(format!(
                "{label} is a store, which does not keep the values that streams are compared by; name the file itself"
            ))
        );
        let is_alike = match (&shape.values, &values) {
            (Some(usual), Some(own)) => usual.is_like(own),
            (usual, own) => usual.is_some() == own.is_some(),
        };
        ensure!(
            is_alike,
            Error::Input(format!(
                "the values of {label} differ in kind, length or precision from those of another stream, so they cannot be compared; save all alike, or give `--alphabet` for tokens or `--bit-width` for fractions"
            ))
        );
        Ok(shape)
    }

    /// The bytes of a draw, a token or a single value, if there are values.
    pub fn row_bytes(&self) -> Option<usize> {
        Some(self.values.as_ref()?.plain().row_bytes())
    }

    /// The words, which failing that are little-endian ones of `bits`, as most programs write.
    pub fn words_or(&self, bits: u32) -> Layout {
        self.word.unwrap_or(Layout {
            bits,
            is_little_endian: true,
        })
    }

    /// `bytes` in whole rows, and at least one.
    pub fn whole_rows(&self, bytes: u64) -> u64 {
        let row = self.row_bytes().unwrap_or(1) as u64;
        (bytes / row).max(1) * row
    }

    /// Reads on until the input has `limit.packed` bytes, or `take` has been given `limit.kept`.
    /// Returns the packed bytes that stand for what was given.
    pub fn read(
        &self,
        input: &mut Input,
        limit: Length,
        take: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<u64> {
        let Some(values) = &self.values else {
            let until = limit.packed.min(limit.kept);
            input.read(until, |bytes, bits| take(&bytes[..bits / 8]))?;
            return Ok(input.bytes());
        };
        let (most, mut kept) = (self.whole_rows(limit.kept), 0u64);
        loop {
            let before = input.bytes();
            let until = limit.packed.min(before + PIECE_BYTES);
            input.read_plain(until, &values.kind, &mut |rows| {
                let wanted = most.saturating_sub(kept).min(rows.len() as u64);
                kept += rows.len() as u64;
                take(&rows[..wanted as usize])
            })?;
            let packed = input.bytes();
            if kept > most {
                return Ok(Length { packed, kept }.packed_for(most));
            } else if packed == before {
                return Ok(packed);
            }
        }
    }

    /// An input of bytes in this shape. Without a `length`, it is read as a pipe is.
    pub fn open(
        &self,
        name: &str,
        (reader, length): (Box<dyn Read + Send>, Option<u64>),
        asked: Asked,
        monitor: &Monitor,
    ) -> Result<Input> {
        match &self.values {
            Some(values) => Input::from_plain(name, reader, length, values, asked, monitor),
            None => Input::from_reader(name, reader, length, &self.decoding, asked, monitor),
        }
    }
}

impl Length {
    /// As a limit.
    pub fn of_packed(packed: u64) -> Self {
        Self {
            packed,
            kept: u64::MAX,
        }
    }

    /// The packed bytes that stand for so many kept ones, at this rate.
    pub fn packed_for(self, kept: u64) -> u64 {
        (u128::from(kept) * u128::from(self.packed)).div_ceil(self.kept.max(1).into()) as u64
    }

    /// The other way round.
    pub fn kept_for(self, packed: u64) -> u64 {
        (u128::from(packed) * u128::from(self.kept) / u128::from(self.packed.max(1))) as u64
    }
}

/// What [`Shape::open`] takes, for bytes in memory.
pub fn in_memory(bytes: Vec<u8>) -> (Box<dyn Read + Send>, Option<u64>) {
    let length = bytes.len() as u64;
    (Box::new(io::Cursor::new(bytes)), Some(length))
}
