//! Patterns in whether successive words and blocks have more ones than zeros.

use super::fields::at_ends;
use super::symbols::Symbol;
use crate::test::Note;
use crate::word::{Field, WordSize, Words};

pub const NOTE: Note = Note {
    name: "weights",
    measures: "Patterns in whether successive words and blocks have more ones than zeros.",
    failure_suggests: "A generator whose step changes too few bits.",
    needs: "8 bytes. It thins after a million words.",
};

pub fn symbols(words: &Words) -> Vec<Symbol> {
    let symbols = at_ends(words).into_iter().flat_map(|field| {
        let blocks: &[usize] = match field {
            Field::WHOLE_STREAM => &[1, 2, 4, 8, 16, 32, 128, 512],
            _ if field.size >= WordSize::Bits32 && field.bits < 8 => &[4],
            _ => &[],
        };
        (blocks.iter()).map(move |&block_bytes| Symbol::Majority { field, block_bytes })
    });
    let shifted = words.sizes.iter().filter(|_| words.is_shifted);
    let whole_words = shifted.map(|size| Symbol::Majority {
        field: Field::WHOLE_STREAM,
        block_bytes: size.bytes(),
    });
    symbols.chain(whole_words).collect()
}
