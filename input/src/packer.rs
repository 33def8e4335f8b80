//! Bits into bytes, top bit first.

use crate::words::Words;

/// A number whose lowest `width` bits are set, for a width of 1 to 64.
pub fn low_bits(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

#[derive(Default)]
pub struct Packer {
    bytes: Vec<u8>,
    /// The lowest `held` bits, fewer than 64, follow `bytes`.
    word: u64,
    held: u32,
    pub words: Words,
}

impl Packer {
    /// Appends a `value` that fits in `width` bits, 1 to 64.
    #[inline]
    pub fn push(&mut self, value: u64, width: u32) {
        let total = self.held + width;
        if total < 64 {
            self.word = (self.word << width) | value;
            self.held = total;
        } else {
            let over = total - 64;
            let full = self.word.unbounded_shl(64 - self.held) | (value >> over);
            self.bytes.extend_from_slice(&full.to_be_bytes());
            (self.word, self.held) = (value, over);
        }
    }

    /// As [`Self::push`], for the bits of values that have words.
    #[inline]
    pub fn push_counted(&mut self, bits: u64, width: u32) {
        self.words.packed_bits += u64::from(width);
        self.push(bits, width);
    }

    /// The whole bytes so far, to be taken or added to.
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        while self.held >= 8 {
            self.held -= 8;
            self.bytes.push((self.word >> self.held) as u8);
        }
        &mut self.bytes
    }

    /// Fills the last byte with zeros, and returns how many that took.
    pub fn pad(&mut self) -> u32 {
        let padding = self.held.wrapping_neg() % 8;
        if padding > 0 {
            self.push(0, padding);
        }
        padding
    }
}
