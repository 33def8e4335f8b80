//! A value of a range as a word, and back.

use randlab_schema::ValueKind;

/// The output function of SplitMix64.
#[inline]
pub fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

/// A fixed, sound word for each `index` of each `stream`. It is mixed twice, so that it is unrelated
/// to SplitMix64 itself, which may be the generator under test.
#[inline]
pub fn filler(stream: u8, index: u64) -> u64 {
    // The fractions of the golden ratio, of pi and of e.
    let key = 0x243f_6a88_85a3_08d3_u64.wrapping_mul(u64::from(stream) + 1);
    let once = mix(index.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ key);
    mix(once.wrapping_add(0xb7e1_5162_8aed_2a6a))
}

/// A uniform number below `size`, to within 2^-64. It uses the filler's streams 1 and 2.
#[inline]
pub(crate) fn below(size: u64, index: u64) -> u64 {
    let [high, low] = [1, 2].map(|stream| u128::from(filler(stream, index)) * u128::from(size));
    ((high + (low >> 64)) >> 64) as u64
}

/// How the values of one kind lie in their little-endian words.
#[derive(Clone, Copy, Debug)]
pub struct Coding {
    /// 8, 16, 32 or 64.
    pub word_bits: u32,
    /// How many top bits depend on the value.
    pub value_bits: u32,
    /// The outcomes of a value, or of the first of a draw.
    pub size: u128,
    /// The values in a draw or a token, and else 1.
    pub row: u64,
    /// Whether each value of a row has one outcome fewer than the one before.
    pub falls: bool,
}

impl Coding {
    pub fn uniform(size: u128) -> Self {
        let value_bits = (size.max(2) - 1).ilog2() + 1;
        Self {
            word_bits: value_bits.next_power_of_two().max(8),
            value_bits,
            size,
            row: 1,
            falls: false,
        }
    }

    pub fn of(kind: &ValueKind) -> Self {
        let rows = |size: u128, row: u32, falls| Self {
            row: row.into(),
            falls,
            ..Self::uniform(size)
        };
        match *kind {
            ValueKind::Range(range) => Self::uniform(range.size()),
            ValueKind::Fractions { cells, .. } => Self::uniform(cells.into()),
            // A tail must be told from one that is 2^64 times too rare.
            ValueKind::Law { bits, .. } => Self {
                value_bits: bits,
                ..Self::uniform(1 << 64)
            },
            ValueKind::Draws { range, count, .. } => rows(range.size(), count, true),
            ValueKind::Tokens {
                ref alphabet,
                length,
                ..
            } => rows(alphabet.len() as u128, length, false),
            ValueKind::Uuids => rows(256, 16, false),
        }
    }

    #[inline]
    pub fn word_bytes(&self) -> usize {
        self.word_bits as usize / 8
    }

    /// The outcomes of the value at `index` in the stream.
    #[inline]
    pub fn size_at(&self, index: u64) -> u128 {
        match self.falls {
            true => self.size - u128::from(index % self.row),
            false => self.size,
        }
    }

    /// The value and its filler are one uniform number below size * 2^bits, so the quotient is uniform.
    #[inline(always)]
    fn word_with(&self, value: u64, index: u64, filler: u64) -> u64 {
        let size = self.size_at(index);
        match self.word_bits {
            bits @ ..=32 => (value << bits | filler) / size as u64,
            _ => ((u128::from(value) << 64 | u128::from(filler)) / size) as u64,
        }
    }

    /// The inverse of [`Self::word_with`]. The filler matters only to a word that two values share.
    #[inline(always)]
    fn value_with(&self, word: u64, index: u64, filler: u64) -> u64 {
        let size = self.size_at(index);
        if let bits @ ..=32 = self.word_bits {
            let (least, last) = (word * size as u64, size as u64 - 1);
            return (least + last.saturating_sub(filler)) >> bits;
        }
        let most = u128::from(word) * size + (size - 1);
        (most.saturating_sub(filler.into()) >> 64) as u64
    }

    /// The filler of each value from `first` on. Short words share one word of it.
    #[inline(always)]
    fn fillers(&self, first: u64) -> impl Iterator<Item = (u64, u64)> + use<> {
        let (bits, mut held) = (self.word_bits, 0);
        let (log_sharing, mask) = (6 - bits.trailing_zeros(), u64::MAX >> (64 - bits));
        (0..).map(move |at| {
            let index = first.wrapping_add(at);
            let shift = (index as u32).wrapping_mul(bits) % 64;
            if shift == 0 || index == first {
                held = filler(0, index >> log_sharing);
            }
            (index, held >> shift & mask)
        })
    }

    #[inline]
    fn filler(&self, index: u64) -> u64 {
        self.fillers(index).next().map_or(0, |(_, filler)| filler)
    }

    #[inline]
    pub fn word(&self, value: u64, index: u64) -> u64 {
        self.word_with(value, index, self.filler(index))
    }

    #[inline]
    pub fn value(&self, word: u64, index: u64) -> u64 {
        self.value_with(word, index, self.filler(index))
    }

    /// The whole words in `bytes`.
    pub fn words(&self, bytes: &[u8]) -> Vec<u64> {
        fn read<const N: usize>(bytes: &[u8], each: fn([u8; N]) -> u64) -> Vec<u64> {
            bytes.as_chunks().0.iter().map(|&word| each(word)).collect()
        }
        match self.word_bits {
            8 => bytes.iter().map(|&byte| byte.into()).collect(),
            16 => read(bytes, |word| u16::from_le_bytes(word).into()),
            32 => read(bytes, |word| u32::from_le_bytes(word).into()),
            _ => read(bytes, u64::from_le_bytes),
        }
    }

    /// The values of `bytes`, of which the first is at index `first`.
    pub fn values(&self, bytes: &[u8], first: u64) -> Vec<u64> {
        match (self.word_bits, self.falls) {
            (8, false) => return self.short_values::<1>(bytes, first),
            (16, false) => return self.short_values::<2>(bytes, first),
            (32, false) => return self.short_values::<4>(bytes, first),
            _ => {}
        }
        let mut values = self.words(bytes);
        for (value, (index, filler)) in values.iter_mut().zip(self.fillers(first)) {
            *value = self.value_with(*value, index, filler);
        }
        values
    }

    /// The same with all filler made beforehand, so that the loop is vectorised.
    fn short_values<const N: usize>(&self, bytes: &[u8], first: u64) -> Vec<u64> {
        let (start, last) = (first * N as u64, (self.size - 1) as u32);
        let shared = start / 8..(start + bytes.len() as u64).div_ceil(8);
        let fillers = Vec::from_iter(shared.map(|index| filler(0, index).to_le_bytes()));
        let fillers = fillers
            .as_flattened()
            .get(start as usize % 8..)
            .unwrap_or_default();
        let number = |word: &[u8; N]| {
            let mut padded = [0; 4];
            padded[..N].copy_from_slice(word);
            u32::from_le_bytes(padded)
        };
        let pairs = bytes.as_chunks().0.iter().zip(fillers.as_chunks().0);
        Vec::from_iter(pairs.map(|(word, filler)| {
            let (word, more) = (u64::from(number(word)), last.saturating_sub(number(filler)));
            (word * u64::from(last) + word + u64::from(more)) >> (8 * N)
        }))
    }

    /// Appends the words of `values`, of which the first is at index `first`.
    pub fn write(&self, values: &[u64], first: u64, out: &mut Vec<u8>) {
        fn write<const N: usize>(out: &mut [u8], words: impl Iterator<Item = u64>) {
            for (place, word) in out.as_chunks_mut::<N>().0.iter_mut().zip(words) {
                place.copy_from_slice(&word.to_le_bytes()[..N]);
            }
        }
        let (coding, start) = (*self, out.len());
        let words = values.iter().zip(self.fillers(first));
        let words =
            words.map(move |(&value, (index, filler))| coding.word_with(value, index, filler));
        out.resize(start + values.len() * self.word_bytes(), 0);
        match self.word_bits {
            8 => write::<1>(&mut out[start..], words),
            16 => write::<2>(&mut out[start..], words),
            32 => write::<4>(&mut out[start..], words),
            _ => write::<8>(&mut out[start..], words),
        }
    }
}
