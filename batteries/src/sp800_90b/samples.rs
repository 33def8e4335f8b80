//! Samples, and the two ways in which estimators see them.

use randlab_schema::stats::entropy::RESTARTS;

use super::Error;
use super::scatter::for_each_byte;
use crate::simd::{VECTOR_BYTES, Vector, spread_bits, vectorized};

/// The widest sample, in bits.
pub const MAX_WIDTH: u8 = 8;

/// The fewest samples on which every predictor can make two guesses.
pub const MIN_SAMPLES: usize = 20;

/// The most samples in one assessment. Their bits must have 31-bit positions.
pub const MAX_SAMPLES: usize = 100_000_000;

/// Samples of 1 to 8 bits, one in the low bits of each byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Samples {
    values: Vec<u8>,
    width: u8,
}

impl Samples {
    /// Cuts `count` samples of `width` bits from `packed`, after skipping `skip` bits.
    pub fn cut(packed: &[u8], skip: usize, width: u8, count: usize) -> Result<Self, Error> {
        check_size(width, count)?;
        let step = usize::from(width);
        let found = (packed.len() * 8).saturating_sub(skip) / step;
        if found < count {
            let needed = count;
            return Err(Error::Length { needed, found });
        }
        let sample_at = |bit: usize| {
            let next = packed.get(bit / 8 + 1).copied().unwrap_or(0);
            let pair = u16::from_be_bytes([packed[bit / 8], next]);
            (pair << (bit % 8) >> (16 - step)) as u8
        };
        let values = (0..count).map(|i| sample_at(skip + i * step)).collect();
        Ok(Self { values, width })
    }

    /// Takes the low `width` bits of each byte as a sample.
    pub fn from_low_bits(bytes: &[u8], width: u8) -> Result<Self, Error> {
        check_size(width, bytes.len())?;
        let mask = u8::MAX >> (MAX_WIDTH - width);
        let values = bytes.iter().map(|byte| byte & mask).collect();
        Ok(Self { values, width })
    }

    pub fn values(&self) -> &[u8] {
        &self.values
    }

    /// The inverse of [`Self::cut`]: the samples one after another, top bit first.
    pub fn packed(&self) -> Vec<u8> {
        let mut packed = Vec::with_capacity(self.values.len());
        let (mut buffer, mut held) = (0u16, 0);
        for &value in &self.values {
            (buffer, held) = (buffer << self.width | u16::from(value), held + self.width);
            if held >= 8 {
                held -= 8;
                packed.push((buffer >> held) as u8);
            }
        }
        packed.extend((held > 0).then(|| (buffer << (8 - held)) as u8));
        packed
    }

    pub fn width(&self) -> u8 {
        self.width
    }

    /// The samples of a restart matrix, column by column (3.1.4.1).
    pub fn columns(&self) -> Result<Self, Error> {
        let (needed, found) = (RESTARTS * RESTARTS, self.values.len());
        if found != needed {
            return Err(Error::Length { needed, found });
        }
        let column = |first| self.values[first..].iter().step_by(RESTARTS).copied();
        let values = (0..RESTARTS).flat_map(column).collect();
        Ok(Self { values, ..*self })
    }

    /// The samples, renumbered from 0 in order of value.
    pub(super) fn symbols(&self) -> Sequence {
        let mut number = [0; 256];
        let mut counts = Vec::new();
        for (value, count) in histogram(&self.values).into_iter().enumerate() {
            if count > 0 {
                number[value] = counts.len() as u8;
                counts.push(count);
            }
        }
        let renumber = |&value: &u8| number[usize::from(value)];
        let symbols = self.values.iter().map(renumber).collect();
        Sequence { symbols, counts }
    }

    /// The bits of the samples, top bit first.
    pub(crate) fn bitstring(&self) -> Sequence {
        let width = usize::from(self.width);
        let mut symbols = vec![0; self.values.len() * width + 8];
        for (at, value) in (0..).step_by(width).zip(&self.values) {
            symbols[at..at + 8].copy_from_slice(&spread_bits(value << (8 - width)).to_le_bytes());
        }
        symbols.truncate(self.values.len() * width);
        let ones: usize = self.values.iter().map(|v| v.count_ones() as usize).sum();
        let counts = vec![symbols.len() - ones, ones];
        Sequence { symbols, counts }
    }
}

fn check_size(width: u8, count: usize) -> Result<(), Error> {
    if !(1..=MAX_WIDTH).contains(&width) {
        return Err(Error::Width(width));
    }
    if !(MIN_SAMPLES..=MAX_SAMPLES).contains(&count) {
        return Err(Error::Count(count));
    }
    Ok(())
}

/// At least [`MIN_SAMPLES`] symbols, each below the size of the alphabet.
#[derive(Clone, Debug)]
pub(crate) struct Sequence {
    pub symbols: Vec<u8>,
    /// How often each symbol occurs.
    pub counts: Vec<usize>,
}

impl Sequence {
    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    pub fn alphabet(&self) -> usize {
        self.counts.len()
    }

    pub fn is_binary(&self) -> bool {
        self.alphabet() == 2
    }

    /// The bits that hold any symbol.
    pub fn symbol_bits(&self) -> u32 {
        self.alphabet().next_power_of_two().ilog2()
    }
}

pub(super) fn histogram(values: &[u8]) -> [usize; 256] {
    // With one table, each count of a common value would wait for the one before.
    let mut tables = [[0u32; 256]; 4];
    for_each_byte(values, |at, value| tables[at % 4][usize::from(value)] += 1);
    std::array::from_fn(|value| tables.iter().map(|table| table[value] as usize).sum())
}

/// Eight values at a time as a byte, the first highest: which of them are `one`. The last byte is
/// padded with zeros.
pub(super) fn pack(values: &[u8], one: u8) -> Vec<u8> {
    let (vectors, rest) = values.as_chunks();
    let mut last = [!one; VECTOR_BYTES];
    last[..rest.len()].copy_from_slice(rest);
    let mut packed = vec![[0; 4]; vectors.len() + 1];
    vectorized!(|zero| {
        for (bytes, &vector) in packed.iter_mut().zip(vectors.iter().chain([&last])) {
            let ones = zero.with(vector).equal_bytes(zero.splat(one));
            *bytes = ones.reverse_bits().to_be_bytes();
        }
    });
    let mut packed = packed.into_flattened();
    packed.truncate(values.len().div_ceil(8));
    packed
}

/// Zeros and ones as words, the first highest. The last word is padded with zeros.
pub(super) fn words(bits: &[u8]) -> Vec<u64> {
    let mut bytes = pack(bits, 1);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u64::from_be_bytes(it)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sp800_90b::strategies::bits_of;

    #[test]
    fn cutting_then_joining_gives_the_bits_back() {
        let packed = randlab_sources::TestSource::Chacha20.bytes(40, 1);
        for (width, skip) in (1..=8).zip([0, 7, 5, 0, 3, 2, 1, 0]) {
            let count = (320 - skip) / usize::from(width);
            let samples = Samples::cut(&packed, skip, width, count).unwrap();
            let expected = &bits_of(&packed)[skip..][..count * usize::from(width)];
            assert_eq!(samples.bitstring().symbols, expected);
            assert_eq!(&bits_of(&samples.packed())[..expected.len()], expected);

            let (needed, found) = (count + 1, count);
            let too_many = Samples::cut(&packed, skip, width, needed);
            assert_eq!(too_many, Err(Error::Length { needed, found }));
        }
    }

    #[test]
    fn two_values_are_packed_as_bits() {
        let bits = bits_of(&randlab_sources::TestSource::Chacha20.bytes(20, 1));
        let values = Vec::from_iter(bits.iter().map(|bit| 3 + 4 * bit));
        crate::simd::on_each_instruction_set(|| {
            for length in 0..bits.len() {
                let mut padded = bits[..length].to_vec();
                padded.resize(length.next_multiple_of(8), 0);
                assert_eq!(bits_of(&pack(&values[..length], 7)), padded);
            }
        });
    }

    #[test]
    fn shapes_outside_the_limits_are_refused() {
        assert_eq!(Samples::cut(&[0; 99], 0, 9, 20), Err(Error::Width(9)));
        assert_eq!(Samples::cut(&[0; 99], 0, 0, 20), Err(Error::Width(0)));
        assert_eq!(Samples::cut(&[0; 99], 0, 8, 10), Err(Error::Count(10)));
    }
}
