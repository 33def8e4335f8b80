//! An input as a file of samples, from which any stretch can be read.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use randlab_batteries::sp800_90b::Samples;
use randlab_input::{Asked, Decoding, Input, Origin};
use randlab_schema::stats::entropy::STANDARD_SAMPLES;
use randlab_schema::{DecodingStep, InputRecord};
use randlab_system::Monitor;
use tempfile::TempDir;

/// The samples in one data set (3.1.1).
pub const BLOCK: u64 = STANDARD_SAMPLES as u64;

/// How much of an input to read.
#[derive(Clone, Copy)]
pub enum Length {
    /// All of a file, and this many samples of a live source.
    Usual {
        live_samples: u64,
    },
    Samples(u64),
    /// As `--bytes` asks. An input that has less is incomplete.
    Bytes(u64),
}

/// Opens an input for its values as they are.
pub fn open(
    origin: &Origin,
    decoding: &Decoding,
    asked: Asked,
    monitor: &Monitor,
) -> Result<Input> {
    let decoding = decoding.clone().values_as_they_are();
    let input = Input::open(origin, &decoding, asked, monitor)?;
    width_of(&input)?;
    Ok(input)
}

fn width_of(input: &Input) -> Result<u64> {
    let width = input.bit_width();
    ensure!(
        width <= u64::BITS,
        "samples may be up to 64 bits wide here, not {width}"
    );
    Ok(width.into())
}

/// A decoded input.
pub struct SampleFile {
    path: PathBuf,
    /// Holds the decoded copy, unless the input needed none.
    _scratch: TempDir,
    pub record: InputRecord,
    pub count: u64,
    /// Whether the samples are in two's complement.
    pub signed: bool,
    pub warnings: Vec<String>,
    /// Faults that leave the data incomplete, such as a generator that died.
    pub errors: Vec<String>,
}

impl SampleFile {
    pub fn open(
        origin: &Origin,
        decoding: &Decoding,
        length: Length,
        scratch: &Path,
        monitor: &Monitor,
    ) -> Result<Self> {
        Self::of(
            open(origin, decoding, Asked::default(), monitor)?,
            decoding,
            length,
            scratch,
        )
    }

    pub fn of(
        mut input: Input,
        decoding: &Decoding,
        length: Length,
        scratch: &Path,
    ) -> Result<Self> {
        let width = width_of(&input)?;
        let bytes = match length {
            Length::Usual { .. } if !input.is_live() => u64::MAX,
            Length::Usual {
                live_samples: samples,
            }
            | Length::Samples(samples) => (samples * width).div_ceil(8),
            Length::Bytes(bytes) => bytes,
        };
        let scratch = tempfile::tempdir_in(scratch)?;
        let prepared = input.prepare(bytes, scratch.path())?;
        Ok(Self {
            path: prepared.path,
            _scratch: scratch,
            count: prepared.record.bits.min(bytes.saturating_mul(8)) / width,
            signed: decoding.signed && decoding.keep_bits.is_none(),
            record: prepared.record,
            warnings: prepared.warnings,
            errors: prepared.errors,
        })
    }

    pub fn width(&self) -> u32 {
        self.record.bit_width
    }

    /// The width of a sample before the decoder, or a store, dropped any bits.
    pub fn source_width(&self) -> u32 {
        let whole = self.record.steps.iter().find_map(|step| match step {
            DecodingStep::KeepBits { sample_width, .. } => Some(*sample_width),
            _ => None,
        });
        whole.unwrap_or(self.width())
    }

    /// The samples in `range` that exist.
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u64>> {
        let (width, end) = (self.width(), range.end.min(self.count));
        let [first_bit, end_bit] =
            [range.start.min(end), end].map(|sample| sample * u64::from(width));
        let mut packed = vec![0; (end_bit.div_ceil(8) - first_bit / 8) as usize];
        let mut file = fs_err::File::open(&self.path)?;
        file.seek(SeekFrom::Start(first_bit / 8))?;
        file.read_exact(&mut packed)?;
        let mut values = Unpacker::new(width, first_bit % 8).unpack(&packed);
        values.truncate(end.saturating_sub(range.start) as usize);
        Ok(values)
    }

    /// Every sample, a block at a time.
    pub fn blocks(&self) -> impl Iterator<Item = Result<Vec<u64>>> {
        (0..self.count.div_ceil(BLOCK)).map(|block| self.read(block * BLOCK..(block + 1) * BLOCK))
    }
}

/// Cuts a packed stream, top bit first, into values.
pub struct Unpacker {
    width: u32,
    buffer: u128,
    /// The bits in `buffer` that belong to no value yet. Below zero while bits are to be skipped.
    held: i64,
}

impl Unpacker {
    pub fn new(width: u32, skipped_bits: u64) -> Self {
        Self {
            width,
            buffer: 0,
            held: -(skipped_bits as i64),
        }
    }

    /// The values that `packed` completes.
    pub fn unpack(&mut self, packed: &[u8]) -> Vec<u64> {
        let width = self.width;
        let mut values = Vec::with_capacity(8 * packed.len() / width as usize + 1);
        for &byte in packed {
            (self.buffer, self.held) = (self.buffer << 8 | u128::from(byte), self.held + 8);
            while self.held >= i64::from(width) {
                self.held -= i64::from(width);
                values.push((self.buffer >> self.held) as u64 & Bits::lowest(width).0);
            }
        }
        values
    }
}

/// Up to eight bit positions of a sample. Bit 0 is the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(pub u64);

impl Bits {
    pub fn lowest(count: u32) -> Self {
        Self(u64::MAX >> (u64::BITS - count))
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    fn positions(self) -> Vec<u32> {
        (0..u64::BITS)
            .filter(|position| self.0 >> position & 1 == 1)
            .collect()
    }

    /// These bits of each value, in their order, as `--keep-bits` would give them.
    pub fn keep(self, values: &[u64]) -> Vec<u8> {
        let mut kept = vec![0; values.len()];
        for position in self.positions().into_iter().rev() {
            for (kept, value) in kept.iter_mut().zip(values) {
                *kept = *kept << 1 | (value >> position & 1) as u8;
            }
        }
        kept
    }

    pub fn samples(self, values: &[u64]) -> Result<Samples> {
        Ok(Samples::from_low_bits(
            &self.keep(values),
            self.count() as u8,
        )?)
    }
}

/// As `--keep-bits` takes it: `0-3,5`.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let positions = self.positions();
        let runs = positions
            .chunk_by(|low, high| low + 1 == *high)
            .map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
        f.write_str(&Vec::from_iter(runs).join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_unpacked_as_they_would_be_bit_by_bit() {
        let packed: Vec<u8> = (0..40u8)
            .map(|index| index.wrapping_mul(167) ^ 0x5a)
            .collect();
        let bit = |index: u32| u64::from(packed[index as usize / 8] >> (7 - index % 8) & 1);
        for (width, skip) in [(1, 3), (3, 7), (8, 0), (12, 4), (33, 1), (64, 5)] {
            let value = |index: u32| {
                (0..width).fold(0, |high, place| {
                    high << 1 | bit(skip + index * width + place)
                })
            };
            let plain: Vec<u64> = (0..(320 - skip) / width - 1).map(value).collect();
            let mut unpacker = Unpacker::new(width, skip.into());
            let values: Vec<u64> = packed
                .chunks(3)
                .flat_map(|chunk| unpacker.unpack(chunk))
                .collect();
            assert_eq!(values[..plain.len()], plain);
        }
    }

    #[test]
    fn bits_are_kept_in_order_and_named_as_the_flag_takes_them() {
        let bits = Bits(0b10_0010_0111);
        assert_eq!(bits.to_string(), "0-2,5,9");
        assert_eq!(
            bits.keep(&[0b10_0000_0001, 0b01_1111_1100]),
            [0b10001, 0b01100]
        );
    }
}
