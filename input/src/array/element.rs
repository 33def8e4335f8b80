//! One binary number.

use randlab_schema::{ByteOrder, NumberKind};

use crate::values::Number;

#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub kind: NumberKind,
    pub bytes: usize,
    pub byte_order: ByteOrder,
}

impl Element {
    pub fn bits(self) -> u32 {
        8 * self.bytes as u32
    }

    pub fn is_supported(self) -> bool {
        match self.kind {
            NumberKind::Float => matches!(self.bytes, 2 | 4 | 8 | 12 | 16),
            _ => (1..=8).contains(&self.bytes),
        }
    }

    /// The significant bits of a float. Wider floats are read as doubles.
    pub fn precision(self) -> u32 {
        match self.bytes {
            2 => 11,
            4 => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        }
    }

    /// The number that `bytes` start with, unless it is infinite or not a number.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> Option<Number> {
        let append = |word: u128, &byte: &u8| word << 8 | u128::from(byte);
        let word = match (self.byte_order, bytes.first_chunk()) {
            (ByteOrder::Little, Some(&eight)) if self.bytes <= 8 => {
                (u64::from_le_bytes(eight) & u64::MAX >> (64 - self.bits())).into()
            }
            (ByteOrder::Little, _) => bytes[..self.bytes].iter().rev().fold(0, append),
            (ByteOrder::Big, _) => bytes[..self.bytes].iter().fold(0, append),
        };
        let unused = 128 - self.bits();
        match (self.kind, self.bytes) {
            (NumberKind::Unsigned | NumberKind::Boolean, _) => Some(word.cast_signed().into()),
            (NumberKind::Signed, _) => Some(((word << unused).cast_signed() >> unused).into()),
            (NumberKind::Float, 2) => Number::real(half(word as u16)),
            (NumberKind::Float, 4) => Number::real(f32::from_bits(word as u32).into()),
            (NumberKind::Float, 8) => Number::real(f64::from_bits(word as u64)),
            (NumberKind::Float, _) => Number::real(extended(word)),
        }
    }
}

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// x86's `long double`: a sign, 15 bits of exponent, and 64 of significand whose top bit is set.
fn extended(bits: u128) -> f64 {
    let (exponent, significand) = ((bits >> 64) as i32 & 0x7fff, bits as u64);
    let size = match (exponent, significand >> 63) {
        (0, _) if significand == 0 => 0.0,
        (1..0x7fff, 1) => (significand >> 11) as f64 * 2f64.powi(exponent - 16383 - 52),
        _ => f64::NAN,
    };
    if bits >> 79 & 1 == 1 { -size } else { size }
}
