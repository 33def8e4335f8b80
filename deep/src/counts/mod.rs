//! Long counts of simple patterns, which gain power for as long as the stream lasts.

mod autocorrelation;
mod bias;
mod bit_pairs;
mod block_weights;
mod byte_values;
mod fourier;
mod gaps;
mod neighbours;
mod patterns;
mod spectrum;
mod symbols;

use patterns::Patterns;
use randlab_schema::ByteOrder;

use super::test::Test;
use crate::finding::{Field, Symbol};
use crate::stats::TestId;
use crate::word::{View, WordSize};

pub(super) fn tests(sizes: &[WordSize]) -> Vec<Box<dyn Test>> {
    let fields: Vec<Field> = fields(sizes);
    let values = fields.iter().map(|&field| Symbol::Field(field));
    vec![
        Box::new(autocorrelation::Autocorrelation::default()),
        Box::new(bias::Bias::default()),
        Box::new(byte_values::ByteValues::default()),
        Box::new(neighbours::Neighbours::default()),
        Box::new(spectrum::Spectrum::default()),
        Box::new(bit_pairs::BitPairs::default()),
        Box::new(Patterns::new(TestId::Fields, values)),
        Box::new(Patterns::new(TestId::Weights, majorities(&fields))),
        Box::new(Patterns::new(TestId::Residues, residues(sizes))),
        Box::new(block_weights::BlockWeights::default()),
        Box::new(gaps::Gaps::new(&fields)),
    ]
}

/// The whole stream, and the 1, 4 and 8 bits at each end of a word's first and last byte. Those
/// are the word's lowest and highest bits in every view.
fn fields(sizes: &[WordSize]) -> Vec<Field> {
    let mut fields = vec![Field::WHOLE_STREAM];
    for &size in sizes {
        for bits in [1, 4, 8] {
            for shift in [0, 8 - bits, size.bits() - 8, size.bits() - bits] {
                let field = Field { size, shift, bits };
                if !fields.contains(&field) {
                    fields.push(field);
                }
            }
        }
    }
    fields
}

fn majorities(fields: &[Field]) -> impl Iterator<Item = Symbol> {
    fields.iter().flat_map(|&field| {
        let blocks: &[usize] = match field {
            Field::WHOLE_STREAM => &[1, 2, 4, 8, 16, 32, 128, 512],
            _ if field.size >= WordSize::Bits32 && field.bits < 8 => &[4],
            _ => &[],
        };
        blocks
            .iter()
            .map(move |&block_bytes| Symbol::Majority { field, block_bytes })
    })
}

/// Rotation multiplies a word by a power of two modulo 2^w - 1, and addition nearly commutes with
/// taking remainders, so both leave traces modulo the divisors of 255 (Kelsey, Schneier and Wagner,
/// "Mod n cryptanalysis"). A difference undoes the last addition of many generators.
fn residues(sizes: &[WordSize]) -> impl Iterator<Item = Symbol> {
    let views = sizes.iter().flat_map(|&size| View::all(size));
    views.flat_map(|view| {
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
    })
}
