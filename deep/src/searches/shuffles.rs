//! Undoes a Bays-Durham shuffle, and searches what went into it for a lattice.
//!
//! In such a shuffle each output picks the slot of a table from which the next is taken, and the
//! generator refills that slot. So the order is plain to see: what goes into a slot is what comes out
//! of it next. A shuffle turns sound words into sound words, so the lattice's p-value still holds.

use randlab_schema::text::grouped;
use rayon::prelude::*;

use super::FULL_REACH;
use super::lattice::Lattices;
use crate::block::read_words;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Sample, Search};
use crate::word::{View, WordSize, Words};

pub const NOTE: Note = Note {
    name: "shuffle_tables",
    measures: "Whether the words lie on a lattice once a shuffle is undone in which the lowest or \
               highest bits of each word pick the next from a table of 4 to 1,024 slots.",
    failure_suggests: "A congruential generator behind a Bays-Durham shuffle.",
    needs: "1 MiB. It searches samples of 128 KiB.",
};

const SLOT_BITS: std::ops::RangeInclusive<u32> = 2..=10;
/// The words that are put back in order, and the level of the search among them.
const WORDS: usize = 128;
const LEVEL: u32 = 10;

pub struct Shuffles;

impl Search for Shuffles {
    fn sample_bytes(&self, level: u32) -> usize {
        match level {
            20 | 29 | FULL_REACH.. => 128 << 10,
            _ => 0,
        }
    }

    fn examine(&self, sample: &Sample, _: u32, words: &Words) -> Option<Look> {
        let views = Vec::from_iter(words.views().filter(|view| view.size > WordSize::Bits8));
        let looks = views.par_iter().flat_map_iter(|&view| {
            let mut shuffled = Vec::new();
            read_words(sample.bytes, view, &mut shuffled);
            let slots =
                SLOT_BITS.flat_map(move |bits| [(bits, 0), (bits, view.size.bits() - bits)]);
            slots.filter_map(move |(bits, shift)| search(&shuffled, view, bits, shift))
        });
        let look = looks.min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))?;
        let ln_p = tails::least_of(look.ln_p, (2 * SLOT_BITS.count() * views.len()) as f64);
        Some(Look { ln_p, ..look })
    }
}

/// The first [`WORDS`] words that went into a table whose slot is picked by `bits` bits from bit
/// `shift`; nothing unless all of them have come out.
fn unshuffled(shuffled: &[u64], bits: u32, shift: u32) -> Option<Vec<u64>> {
    let (mut filled_at, mut words, mut found) = (vec![WORDS; 1 << bits], vec![0; WORDS], 0);
    for (time, &[picker, word]) in shuffled.array_windows().enumerate() {
        let slot = (picker >> shift) as usize % (1 << bits);
        if let Some(original) = words.get_mut(std::mem::replace(&mut filled_at[slot], time)) {
            (*original, found) = (word, found + 1);
            if found == WORDS {
                return Some(words);
            }
        }
    }
    None
}

fn search(shuffled: &[u64], view: View, bits: u32, shift: u32) -> Option<Look> {
    let size = view.size;
    let words = unshuffled(shuffled, bits, shift)?.into_iter();
    let bytes =
        Vec::from_iter(words.flat_map(|word| word.to_le_bytes().into_iter().take(size.bytes())));
    let sample = Sample {
        bytes: &bytes,
        offset: 0,
    };
    // They are now values in little-endian words, so no other view is tried.
    let look = Lattices.examine(&sample, LEVEL, &Words::new(Some(size), Some(size.bits())))?;
    let finding = look.finding.map(|_| {
        let sentence = format!(
            "The {view}s are a shuffled lattice. Bits {shift} to {} of each pick the next from a \
             table of {} slots, and the words that went into the table keep a weighted sum nearly \
             constant.",
            shift + bits - 1,
            grouped(1 << bits),
        );
        let meaning = "This is a congruential generator behind a Bays-Durham shuffle. The shuffle \
                       can be undone from the output alone, so the source is unfit for keys. It \
                       may still serve simulations.";
        Finding::new(Kind::Rule, sentence, meaning)
    });
    Some(Look { finding, ..look })
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;
    use randlab_sources::zoo::{self, Layout};

    use super::*;

    fn look(bytes: &[u8], size: WordSize) -> Look {
        let (sample, words) = (Sample { bytes, offset: 0 }, Words::new(Some(size), None));
        Shuffles.examine(&sample, 20, &words).unwrap()
    }

    #[test]
    fn a_shuffled_congruential_generator_is_found_by_either_end_of_its_words() {
        let stream = zoo::find("shuffled_lcg64").unwrap().stream(1);
        let bytes = stream.written(Layout::BigEndian).next_bytes(1 << 13);
        let sentence = look(&bytes, WordSize::Bits32).finding.unwrap().sentence();
        assert!(sentence.contains("big-endian") && sentence.contains(" 32 slots"));

        let mut inner = zoo::find("minstd_high16").unwrap().stream(1);
        let (mut table, mut last) = (Vec::from_iter((0..256).map(|_| inner.next_bytes(2))), 0);
        let bytes = Vec::from_iter((0..1 << 12).flat_map(|_| {
            let word = std::mem::replace(&mut table[last], inner.next_bytes(2));
            last = word[1].into();
            word
        }));
        let sentence = look(&bytes, WordSize::Bits16).finding.unwrap().sentence();
        assert!(sentence.contains("Bits 8 to 15"), "{sentence}");
        let sound = TestSource::Chacha20.bytes(1 << 13, 1);
        assert!(look(&sound, WordSize::Bits16).ln_p > -3.0);
    }
}
