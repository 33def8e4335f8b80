//! Patterns in the bits at the ends of successive words.

use super::symbols::Symbol;
use crate::test::Note;
use crate::word::{Field, Words};

pub const NOTE: Note = Note {
    name: "fields",
    measures: "Patterns of up to 16 bits that are made of the 1, 4 or 8 bits at either end of \
               successive words.",
    failure_suggests: "Weak low or high bits, or a small state.",
    needs: "A few bytes. It thins after 131,072 words.",
};

pub fn symbols(words: &Words) -> Vec<Symbol> {
    at_ends(words).into_iter().map(Symbol::Field).collect()
}

/// The whole stream, and the 1, 4 and 8 bits at each end of a word's first and last byte. Those
/// are the word's lowest and highest bits in every view. Of a value, its own ends are taken.
pub fn at_ends(words: &Words) -> Vec<Field> {
    let mut fields = Vec::from_iter((!words.is_shifted).then_some(Field::WHOLE_STREAM));
    for &size in &words.sizes {
        for bits in [1, 4, 8] {
            let top = size.bits() - bits;
            let shifts = match words.lowest_value_bit(size) {
                Some(lowest) => vec![lowest.min(top), top],
                // The last byte is the first at another shift.
                None if words.is_shifted => vec![0, 8 - bits],
                None => vec![0, 8 - bits, size.bits() - 8, top],
            };
            for field in shifts.into_iter().map(|shift| Field { size, shift, bits }) {
                if !fields.contains(&field) {
                    fields.push(field);
                }
            }
        }
    }
    fields
}
