//! Patterns in the remainders of successive words.
//!
//! Rotation multiplies a word by a power of two modulo 2^w - 1, and addition nearly commutes with
//! taking remainders, so both leave traces modulo the divisors of 255 (Kelsey, Schneier and Wagner,
//! "Mod n cryptanalysis"). A difference undoes the last addition of many generators.

use randlab_schema::ByteOrder;

use super::symbols::Symbol;
use crate::test::Note;
use crate::word::{WordSize, Words};

pub const NOTE: Note = Note {
    name: "residues",
    measures: "Patterns in the remainders of successive words, and of their differences, modulo \
               3, 5, 15 and 17.",
    failure_suggests: "A generator with too few additions and rotations between outputs.",
    needs: "A few bytes. It thins after 131,072 words.",
};

pub fn symbols(words: &Words) -> Vec<Symbol> {
    let symbols = words.views().flat_map(|view| {
        // Swapping bytes changes no remainder of a word, and reversing bits none modulo 3 but in sign.
        let of_words: &[u8] = match (view.order, view.reversed) {
            (ByteOrder::Big, _) => &[],
            (ByteOrder::Little, false) => &[3, 5, 15],
            (ByteOrder::Little, true) => &[5, 15],
        };
        // Its table is large, and so is kept for the generators whose state is smallest.
        let of_bytes = (view.size == WordSize::Bits8).then_some(&17);
        let kinds = of_words
            .iter()
            .chain(of_bytes)
            .map(|&modulus| (modulus, false));
        kinds
            .chain([(5, true)])
            .map(move |(modulus, of_differences)| Symbol::Residue {
                view,
                modulus,
                of_differences,
            })
    });
    symbols.collect()
}
