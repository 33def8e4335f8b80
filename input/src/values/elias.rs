//! Unbiased bits from uniform values of any range, by Elias's method.

use crate::packer::{Packer, low_bits};

/// To change the bits of one number among so many biases them by nothing that could be seen.
const RAREST: u128 = 1 << 48;

/// The latest values, as the digits of one number that is uniform below `bound`.
pub struct Elias {
    digits: u128,
    bound: u128,
}

impl Default for Elias {
    fn default() -> Self {
        Self {
            digits: 0,
            bound: 1,
        }
    }
}

impl Elias {
    /// `value` is one of `size`, and no later value is one of more than `most`.
    #[inline]
    pub fn push(&mut self, value: u64, size: u128, most: u128, out: &mut Packer) {
        self.extend(&[value], size);
        if self.bound.checked_mul(most).is_none() {
            self.flush(out);
        }
    }

    /// Takes values of one `size`, and leaves it to the caller to flush before they overflow.
    #[inline]
    pub fn extend(&mut self, values: &[u64], size: u128) {
        let append =
            |(digits, bound), &value: &u64| (digits * size + u128::from(value), bound * size);
        (self.digits, self.bound) = values.iter().fold((self.digits, self.bound), append);
    }

    /// The numbers below `bound` form one block of 2^k for each bit k that is set in it, and the
    /// place of `digits` within its block is k uniform bits. On average, fewer than 2 bits of up to
    /// 128 are lost.
    pub fn flush(&mut self, out: &mut Packer) {
        let mut bits = (self.digits ^ self.bound).ilog2();
        // A source that is stuck at its greatest value would give few bits or none, for ever.
        if self.digits + 1 == self.bound && self.bound > RAREST {
            (self.digits, bits) = (u128::MAX, self.bound.ilog2());
        }
        while bits > 0 {
            let width = bits.min(64);
            bits -= width;
            out.push_counted((self.digits >> bits) as u64 & low_bits(width), width);
        }
        *self = Self::default();
    }
}
