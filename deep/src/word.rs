//! The ways in which a stream may have been written as words.

use randlab_schema::ByteOrder;

/// The size of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// One way to read bytes as words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
