//! The ways in which a stream may have been written as words.

use randlab_schema::ByteOrder;
use randlab_schema::text::grouped;
use serde::{Deserialize, Serialize};

/// The size of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum WordSize {
    Bits8 = 8,
    Bits16 = 16,
    Bits32 = 32,
    Bits64 = 64,
}

impl WordSize {
    pub const ALL: [Self; 4] = [Self::Bits8, Self::Bits16, Self::Bits32, Self::Bits64];

    pub fn from_bits(bits: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|size| size.bits() == bits)
    }

    pub const fn bits(self) -> u32 {
        self as u32
    }

    pub const fn bytes(self) -> usize {
        self as usize / 8
    }
}

/// `byte`, `32-bit word`.
impl std::fmt::Display for WordSize {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bits8 => f.write_str("byte"),
            _ => write!(f, "{}-bit word", self.bits()),
        }
    }
}

/// The words that tests look for.
#[derive(Clone, Debug)]
pub struct Words {
    /// In rising order, and never empty.
    pub sizes: Vec<WordSize>,
    /// Where each word was made from a value: how many of its top bits are the value's own.
    pub value_bits: Option<u32>,
    /// Whether these bytes are also tried from an earlier start, which is enough for whatever does
    /// not depend on where words begin.
    pub is_shifted: bool,
    /// Whether they are known to begin with the stream, and never to slip.
    pub are_aligned: bool,
}

impl Words {
    pub fn new(size: Option<WordSize>, value_bits: Option<u32>) -> Self {
        Self {
            sizes: size.map_or(WordSize::ALL.to_vec(), |size| vec![size]),
            value_bits,
            is_shifted: false,
            are_aligned: value_bits.is_some(),
        }
    }

    /// Every way in which they may have been written.
    pub fn views(&self) -> impl Iterator<Item = View> {
        let each = if self.value_bits.is_some() { 1 } else { 4 };
        (self.sizes.iter()).flat_map(move |&size| View::all(size).take(each))
    }

    /// The lowest bit of a value in its little-endian word, if the words were made from values.
    pub fn lowest_value_bit(&self, size: WordSize) -> Option<u32> {
        (self.value_bits).map(|bits| size.bits() - bits.clamp(1, size.bits()))
    }

    /// The bytes of each word if the words were made from values, and else 1.
    pub fn value_bytes(&self) -> usize {
        self.value_bits.map_or(1, |_| self.sizes[0].bytes())
    }

    /// Those that may start `shift` bytes further on, and that no smaller shift has tried.
    pub fn shifted(&self, shift: usize) -> Option<Self> {
        let mut words = self.clone();
        words.sizes.retain(|size| size.bytes() > shift);
        words.is_shifted = shift > 0;
        (!words.sizes.is_empty() && (shift == 0 || !self.are_aligned)).then_some(words)
    }
}

/// One way to read bytes as words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub size: WordSize,
    pub order: ByteOrder,
    /// Whether the word's bits are then reversed, so that its top bit counts as the lowest.
    pub reversed: bool,
}

impl View {
    /// Every distinct view of words of this size, the commonest first.
    pub fn all(size: WordSize) -> impl Iterator<Item = Self> {
        let orders: &[ByteOrder] = match size {
            WordSize::Bits8 => &[ByteOrder::Little],
            _ => &[ByteOrder::Little, ByteOrder::Big],
        };
        [false, true].into_iter().flat_map(move |reversed| {
            orders.iter().map(move |&order| Self {
                size,
                order,
                reversed,
            })
        })
    }

    /// Turns a word that was loaded little-endian into this view's value.
    #[inline(always)]
    pub fn value(self, little_endian: u64) -> u64 {
        let spare = 64 - self.size.bits();
        let word = match self.order {
            ByteOrder::Little => little_endian,
            ByteOrder::Big => little_endian.swap_bytes() >> spare,
        };
        if self.reversed {
            word.reverse_bits() >> spare
        } else {
            word
        }
    }
}

/// `byte`, `little-endian 64-bit word`, `bit-reversed big-endian 32-bit word`.
impl std::fmt::Display for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let reversed = if self.reversed { "bit-reversed " } else { "" };
        let order = match (self.size, self.order) {
            (WordSize::Bits8, _) => "",
            (_, ByteOrder::Little) => "little-endian ",
            (_, ByteOrder::Big) => "big-endian ",
        };
        write!(f, "{reversed}{order}{}", self.size)
    }
}

/// The same `bits` bits of every word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub size: WordSize,
    /// The lowest of them, counted in the little-endian word.
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    pub const WHOLE_STREAM: Self = Self {
        size: WordSize::Bits8,
        shift: 0,
        bits: 8,
    };
}

/// `bits 0 to 3 of each little-endian 32-bit word`.
impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { size, shift, bits } = *self;
        let order = match size {
            WordSize::Bits8 => "",
            _ => "little-endian ",
        };
        match bits {
            _ if *self == Self::WHOLE_STREAM => f.write_str("the bytes"),
            1 => write!(f, "bit {shift} of each {order}{size}"),
            _ => {
                let last = shift + bits - 1;
                write!(f, "bits {shift} to {last} of each {order}{size}")
            }
        }
    }
}

/// One bit of every `stride` bits. Position 0 is the top bit of the first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub stride: u64,
    pub position: u64,
}

impl Place {
    pub const EVERY_BIT: Self = Self {
        stride: 1,
        position: 0,
    };
}

/// `bit 37 of each little-endian 64-bit word`. Bit 0 is the lowest.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { stride, position } = *self;
        let (byte, bit) = (position / 8, 7 - position % 8);
        match stride {
            1 => write!(f, "each bit"),
            8 => write!(f, "bit {bit} of each byte"),
            16 | 32 | 64 => {
                let (little, big) = (8 * byte + bit, stride - 1 - position);
                write!(
                    f,
                    "bit {little} of each little-endian {stride}-bit word (bit {big} if big-endian)"
                )
            }
            _ if stride.is_multiple_of(8) => {
                let (byte, bytes) = (grouped(byte), grouped(stride / 8));
                write!(f, "bit {bit} of byte {byte} of every {bytes} bytes")
            }
            _ => write!(f, "bit number {position} of every {stride} bits"),
        }
    }
}
