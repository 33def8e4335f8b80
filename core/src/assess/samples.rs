//! A data set as a file of samples, from which any stretch can be read.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use randlab_batteries::sp800_90b::Samples;
use randlab_deep::predictors::{keep, positions};
use randlab_input::{Input, Unpacker};
use randlab_schema::stats::entropy::STANDARD_SAMPLES;
use randlab_schema::{DecodingStep, InputRecord};

/// The samples in one data set (3.1.1).
pub const BLOCK: u64 = STANDARD_SAMPLES as u64;

/// The bytes that hold this many samples of `input`, or all of them.
pub fn bytes_of(input: &Input, samples: Option<u64>) -> Result<u64> {
    let width = u64::from(input.bit_width());
    ensure!(
        width <= 64,
        "samples may be up to 64 bits wide here, not {width}"
    );
    Ok(samples.map_or(u64::MAX, |samples| (samples * width).div_ceil(8)))
}

/// A decoded input.
pub struct DataSet {
    /// As the user would recognise it.
    pub name: String,
    pub path: PathBuf,
    pub record: InputRecord,
    pub count: u64,
}

impl DataSet {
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

/// Up to eight bit positions of a sample. Bit 0 is the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(pub u64);

impl Bits {
    pub fn lowest(count: u32) -> Self {
        Self(u64::MAX >> (u64::BITS - count))
    }

    /// Each position of a sample alone.
    pub fn singles(width: u32) -> Vec<Self> {
        (0..width).map(|position| Self(1 << position)).collect()
    }

    /// Whether they are neighbours.
    pub fn is_run(self) -> bool {
        self.0 >> self.0.trailing_zeros() == Self::lowest(self.count()).0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// These bits of each value, in their order, as `--keep-bits` would give them.
    pub fn samples(self, values: &[u64]) -> Result<Samples> {
        Ok(Samples::from_low_bits(
            &keep(self.0, values),
            self.count() as u8,
        )?)
    }
}

/// As `--keep-bits` takes it: `0-3,5`.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let positions = Vec::from_iter(positions(self.0));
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
    fn bits_are_kept_in_order_and_named_as_the_flag_takes_them() {
        let bits = Bits(0b10_0010_0111);
        assert_eq!(bits.to_string(), "0-2,5,9");
        assert_eq!(
            keep(bits.0, &[0b10_0000_0001, 0b01_1111_1100]),
            [0b10001, 0b01100]
        );
    }
}
