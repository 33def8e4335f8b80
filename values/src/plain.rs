//! Values as themselves. A value's word and its packed bits also depend on its place and its
//! neighbours, so two streams can be compared only in this form.

use randlab_schema::ValueKind;

use crate::coding::Coding;

/// Each value is a little-endian number: a double for a fraction or a law, and else its place in
/// its range or alphabet. The items of a draw whose order means nothing are sorted.
#[derive(Clone, Copy, Debug)]
pub struct Plain {
    coding: Coding,
    pub are_doubles: bool,
}

impl Plain {
    pub fn of(kind: &ValueKind) -> Self {
        let are_doubles = matches!(kind, ValueKind::Fractions { .. } | ValueKind::Law { .. });
        let coding = match are_doubles {
            true => Coding::uniform(1 << 64),
            false => Coding::of(kind),
        };
        Self {
            coding,
            are_doubles,
        }
    }

    pub fn value_bytes(&self) -> usize {
        self.coding.word_bytes()
    }

    /// The values in a draw or a token, and else 1.
    pub fn row(&self) -> usize {
        self.coding.row as usize
    }

    pub fn row_bytes(&self) -> usize {
        self.row() * self.value_bytes()
    }

    /// The whole values in `bytes`, as places or as the bits of doubles.
    pub fn codes(&self, bytes: &[u8]) -> Vec<u64> {
        self.coding.words(bytes)
    }
}
