//! Samples from their packed bits.

/// Cuts a packed stream into samples.
pub struct Unpacker {
    width: u32,
    /// The lowest `held` bits are the start of the next sample. Below zero, bits are to be skipped.
    bits: u128,
    held: i64,
    /// Whether bytes and samples are both filled from their lowest bit.
    low_first: bool,
}

impl Unpacker {
    /// For samples of 1 to 64 bits, top bit first, of which the first starts after `skipped_bits`.
    pub fn new(width: u32, skipped_bits: u64) -> Self {
        Self {
            width,
            bits: 0,
            held: -skipped_bits.cast_signed(),
            low_first: false,
        }
    }

    pub fn low_first(self, low_first: bool) -> Self {
        Self { low_first, ..self }
    }

    /// The bits that belong to no sample yet.
    pub fn held(&self) -> u64 {
        self.held.max(0).unsigned_abs()
    }

    /// The samples that `packed` completes.
    pub fn unpack(&mut self, packed: &[u8]) -> Vec<u64> {
        if (self.width, self.held, self.low_first) == (8, 0, false) {
            return packed.iter().map(|&byte| byte.into()).collect();
        }
        let mut samples = Vec::with_capacity(8 * packed.len() / self.width as usize + 1);
        self.each(packed, 0, |sample| samples.push(sample));
        samples
    }

    /// The last `padding` bits of `bytes` are no part of any sample.
    pub fn each(&mut self, bytes: &[u8], padding: u32, mut take: impl FnMut(u64)) {
        // Whole words first. Only the first sample that a word completes may start before it.
        let words = bytes[..bytes.len().saturating_sub(1)].as_chunks().0;
        let (width, mask) = (i64::from(self.width), u64::MAX >> (64 - self.width));
        for &word in words {
            let word = match self.low_first {
                true => u64::from_le_bytes(word).reverse_bits(),
                false => u64::from_be_bytes(word),
            };
            self.bits = self.bits << 64 | u128::from(word);
            let mut held = self.held + 64;
            let mut sample = (self.bits >> (held - width).max(0)) as u64;
            while held >= width {
                take(reverse_if(self.low_first, sample & mask, self.width));
                held -= width;
                sample = word.wrapping_shr((held - width) as u32);
            }
            self.held = held;
        }
        let bytes = &bytes[8 * words.len()..];
        for (index, &byte) in bytes.iter().enumerate() {
            let unused = if index + 1 == bytes.len() { padding } else { 0 };
            let byte = match self.low_first {
                true => (byte >> unused).reverse_bits(),
                false => byte,
            };
            self.bits = ((self.bits << 8) | u128::from(byte)) >> unused;
            self.held += i64::from(8 - unused);
            while self.held >= self.width.into() {
                self.held -= i64::from(self.width);
                let sample = (self.bits >> self.held) as u64 & (u64::MAX >> (64 - self.width));
                take(reverse_if(self.low_first, sample, self.width));
            }
        }
    }
}

#[inline]
pub fn reverse_if(condition: bool, value: u64, width: u32) -> u64 {
    match condition {
        true => value.reverse_bits() >> (64 - width),
        false => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coding::mix;

    #[test]
    fn words_give_the_samples_that_single_bytes_do() {
        let bytes = Vec::from_iter((0..203).map(|at| mix(at) as u8));
        for (width, low_first) in (1..=64).flat_map(|it| [(it, false), (it, true)]) {
            let samples = |piece: usize| {
                let skipped = u64::from(width * 7 % 150);
                let mut unpacker = Unpacker::new(width, skipped).low_first(low_first);
                Vec::from_iter(bytes.chunks(piece).flat_map(|it| unpacker.unpack(it)))
            };
            assert_eq!(
                [samples(9), samples(61)],
                [samples(1), samples(1)],
                "{width}"
            );
        }
    }
}
