//! Small values taken from each word. For a sound source they are independent and exactly uniform.

use randlab_batteries::simd::{gather_low_bits, vectorized};
use randlab_schema::ByteOrder;
use serde::{Deserialize, Serialize};

use crate::word::{Field, View, WordSize};

/// A small value that is taken from each word or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbol {
    Field(Field),
    /// Whether most bits are ones, in each `block_bytes` of a field's bits put end to end.
    Majority {
        field: Field,
        block_bytes: usize,
    },
    /// The remainder of each word, or of its difference from the word before.
    Residue {
        view: View,
        modulus: u8,
        of_differences: bool,
    },
}

/// How many values `symbol` takes.
pub fn values(symbol: Symbol) -> usize {
    match symbol {
        Symbol::Field(field) => 1 << field.bits,
        Symbol::Majority { .. } => 2,
        Symbol::Residue { modulus, .. } => modulus.into(),
    }
}

/// How many bytes of the stream make one symbol.
pub fn stream_bytes(symbol: Symbol) -> usize {
    match symbol {
        Symbol::Field(field) => field.size.bytes(),
        Symbol::Majority { field, block_bytes } => {
            field.size.bytes() * 8 * block_bytes / field.bits as usize
        }
        Symbol::Residue { view, .. } => view.size.bytes(),
    }
}

/// The symbols of `bytes`.
pub fn read(symbol: Symbol, bytes: &[u8]) -> Vec<u8> {
    match symbol {
        Symbol::Field(field) => field_values(field, bytes),
        Symbol::Majority {
            field: Field::WHOLE_STREAM,
            block_bytes,
        } => majorities(bytes, block_bytes),
        Symbol::Majority { field, block_bytes } => majorities(&packed(field, bytes), block_bytes),
        Symbol::Residue {
            view,
            modulus,
            of_differences,
        } => residues(view, modulus, of_differences, bytes),
    }
}

/// A byte from each piece of `BYTES` bytes.
#[inline(always)]
fn each<const BYTES: usize>(bytes: &[u8], symbol: impl Fn(&[u8; BYTES]) -> u8) -> Vec<u8> {
    let (pieces, _) = bytes.as_chunks();
    let mut symbols = vec![0; pieces.len()];
    vectorized!(|| {
        for (value, piece) in symbols.iter_mut().zip(pieces) {
            *value = symbol(piece);
        }
    });
    symbols
}

fn field_values(field: Field, bytes: &[u8]) -> Vec<u8> {
    let (shift, mask) = (field.shift, u8::MAX >> (8 - field.bits));
    match field.size {
        WordSize::Bits8 => each(bytes, move |&[byte]| byte >> shift & mask),
        WordSize::Bits16 => each(bytes, move |&word| {
            (u16::from_le_bytes(word) >> shift) as u8 & mask
        }),
        WordSize::Bits32 => each(bytes, move |&word| {
            (u32::from_le_bytes(word) >> shift) as u8 & mask
        }),
        WordSize::Bits64 => each(bytes, move |&word| {
            (u64::from_le_bytes(word) >> shift) as u8 & mask
        }),
    }
}

/// A field's bits put end to end, the first lowest, in whole bytes.
pub fn packed(field: Field, bytes: &[u8]) -> Vec<u8> {
    let values = field_values(field, bytes);
    match field.bits {
        1 => each(&values, |&bits| gather_low_bits(u64::from_le_bytes(bits))),
        4 => each(&values, |&[low, high]| low | high << 4),
        _ => values,
    }
}

/// Whether most bits of each block are ones. Its first bit is left out, so that there is no tie.
fn majorities(bytes: &[u8], block_bytes: usize) -> Vec<u8> {
    #[inline(always)]
    fn majority<const BYTES: usize>(block: &[u8; BYTES]) -> u8 {
        let (words, rest) = block.as_chunks();
        let mut short = [0; 8];
        short[..rest.len()].copy_from_slice(rest);
        let ones = |word: &[u8; 8]| u64::from_le_bytes(*word).count_ones();
        let ones = words.iter().map(ones).sum::<u32>() + ones(&short);
        u8::from(ones - u32::from(block[0] & 1) >= 4 * BYTES as u32)
    }
    match block_bytes {
        1 => each(bytes, majority::<1>),
        2 => each(bytes, majority::<2>),
        4 => each(bytes, majority::<4>),
        8 => each(bytes, majority::<8>),
        16 => each(bytes, majority::<16>),
        32 => each(bytes, majority::<32>),
        128 => each(bytes, majority::<128>),
        _ => each(bytes, majority::<512>),
    }
}

/// The word of all ones is left out, so that the number of words is a multiple of the modulus.
fn residues(view: View, modulus: u8, of_differences: bool, bytes: &[u8]) -> Vec<u8> {
    // A word with its bits reversed is one of the other byte order, with each byte reversed.
    let reversed = view
        .reversed
        .then(|| each(bytes, |&[byte]| byte.reverse_bits()));
    let bytes = reversed.as_deref().unwrap_or(bytes);
    let is_big = (view.order == ByteOrder::Big) != view.reversed;
    let mut symbols =
        vec![0; (bytes.len() / view.size.bytes()).saturating_sub(of_differences.into())];
    macro_rules! of_words {
        ($word:ty) => {{
            // A word and the sum of its bytes have the same remainder, as 256 leaves 1.
            #[inline(always)]
            fn sum(word: $word) -> u32 {
                const EVEN: $word = 0x00ff_00ff_00ff_00ff_u64 as $word;
                let pairs = (word & EVEN) + (word.unbounded_shr(8) & EVEN);
                let fours = (pairs + pairs.unbounded_shr(32)) as u32;
                (fours & 0xffff) + (fours >> 16)
            }
            let out = &mut symbols[..];
            vectorized!(|| match (of_differences, is_big) {
                (false, _) => remainders(out, bytes, 0, modulus, |word, _| {
                    sum(<$word>::from_le_bytes(word))
                }),
                (true, false) => remainders(out, bytes, 1, modulus, |earlier, later| {
                    sum(<$word>::from_le_bytes(later).wrapping_sub(<$word>::from_le_bytes(earlier)))
                }),
                (true, true) => remainders(out, bytes, 1, modulus, |earlier, later| {
                    sum(<$word>::from_be_bytes(later).wrapping_sub(<$word>::from_be_bytes(earlier)))
                }),
            })
        }};
    }
    match view.size {
        WordSize::Bits8 => of_words!(u8),
        WordSize::Bits16 => of_words!(u16),
        WordSize::Bits32 => of_words!(u32),
        WordSize::Bits64 => of_words!(u64),
    }
    if symbols.contains(&LEFT_OUT) {
        let mut kept = 0;
        for at in 0..symbols.len() {
            symbols[kept] = symbols[at];
            kept += usize::from(symbols[at] != LEFT_OUT);
        }
        symbols.truncate(kept);
    }
    symbols
}

const LEFT_OUT: u8 = u8::MAX;

/// The remainder of the `sum` of bytes that each word makes with the one `ahead` of it.
#[inline(always)]
fn remainders<const BYTES: usize>(
    symbols: &mut [u8],
    bytes: &[u8],
    ahead: usize,
    modulus: u8,
    sum: impl Fn([u8; BYTES], [u8; BYTES]) -> u32,
) {
    let (words, modulus) = (bytes.as_chunks().0, u32::from(modulus));
    // Exact for the sums of up to eight bytes.
    let inverse = (1u32 << 16).div_ceil(modulus);
    let pairs = words.iter().zip(words.get(ahead..).unwrap_or_default());
    for (symbol, (&earlier, &later)) in symbols.iter_mut().zip(pairs) {
        let sum = sum(earlier, later);
        let remainder = sum.wrapping_sub((sum.wrapping_mul(inverse) >> 16).wrapping_mul(modulus));
        *symbol = if sum == 255 * BYTES as u32 {
            LEFT_OUT
        } else {
            remainder as u8
        };
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use crate::block::read_words;
    use crate::counts::{fields, residues, weights};
    use crate::word::Words;
    use randlab_batteries::simd::on_each_instruction_set;

    fn field_bits(field: Field, data: &[u8]) -> Vec<u8> {
        let words = data.chunks_exact(field.size.bytes());
        let bits = field.shift as usize..(field.shift + field.bits) as usize;
        words
            .flat_map(|word| bits.clone().map(|bit| word[bit / 8] >> (bit % 8) & 1))
            .collect()
    }

    fn plain(symbol: Symbol, data: &[u8]) -> Vec<u8> {
        match symbol {
            Symbol::Field(field) => {
                let value = |bits: &[u8]| bits.iter().rfold(0, |value, bit| 2 * value + bit);
                field_bits(field, data)
                    .chunks(field.bits as usize)
                    .map(value)
                    .collect()
            }
            Symbol::Majority { field, block_bytes } => {
                let ones = |bits: &[u8]| bits.iter().filter(|&&bit| bit == 1).count();
                let majority = |bits: &[u8]| u8::from(2 * ones(&bits[1..]) > bits.len() - 1);
                field_bits(field, data)
                    .chunks_exact(8 * block_bytes)
                    .map(majority)
                    .collect()
            }
            Symbol::Residue {
                view,
                modulus,
                of_differences,
            } => {
                let (mut words, all_ones) = (Vec::new(), u64::MAX >> (64 - view.size.bits()));
                read_words(data, view, &mut words);
                if of_differences {
                    words = words
                        .array_windows()
                        .map(|[a, b]| b.wrapping_sub(*a) & all_ones)
                        .collect();
                }
                let kept = words.into_iter().filter(|&word| word != all_ones);
                kept.map(|word| (word % u64::from(modulus)) as u8).collect()
            }
        }
    }

    #[test]
    fn symbols_equal_their_definitions() {
        let mut data = TestSource::Chacha20.bytes(20_003, 1);
        data[96..120].fill(0xff);
        data[200..216].fill(0xfe);
        let tests = [fields::symbols, weights::symbols, residues::symbols];
        for symbol in tests.iter().flat_map(|of| of(&Words::new(None, None))) {
            let expected = plain(symbol, &data);
            on_each_instruction_set(|| assert_eq!(read(symbol, &data), expected, "{symbol:?}"));
        }
    }
}
