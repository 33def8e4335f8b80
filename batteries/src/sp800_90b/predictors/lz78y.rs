//! The LZ78Y prediction estimate (6.3.10).
//!
//! Of the known contexts that end at a position, the one whose most frequent successor has the
//! highest count makes the guess; the longest, if several tie. New contexts join the dictionary
//! longest first.

use randlab_schema::stats::entropy::{Estimate, Estimator};
use rustc_hash::FxHashMap;

use super::successors::{Prediction, Successors, pair};
use super::tally::Tally;
use super::{Guesses, flag, for_each_block};
use crate::sp800_90b::samples::Sequence;
use crate::{Control, Stopped};

/// The longest context (B).
pub(super) const LONGEST: usize = 16;

/// `maxDictionarySize` in 6.3.10.
const MAX_CONTEXTS: usize = 65_536;

pub fn lz78y(sequence: &Sequence, control: &dyn Control) -> Result<Estimate, Stopped> {
    with_limit(sequence, MAX_CONTEXTS, control)
}

pub(super) fn with_limit(
    sequence: &Sequence,
    max_contexts: usize,
    control: &dyn Control,
) -> Result<Estimate, Stopped> {
    let symbols = &sequence.symbols;
    let tally = if sequence.is_binary() {
        let mut table = BitTable::new(&symbols[..LONGEST], max_contexts);
        tally(symbols, control, |position| table.step(symbols[position]))?
    } else {
        let mut trie = Trie::new(max_contexts);
        tally(symbols, control, |position| {
            trie.step(&symbols[position - LONGEST..position], symbols[position])
        })?
    };
    let total = sequence.len() - LONGEST - 1;
    Ok(tally.estimate(Estimator::Lz78y, total, sequence.alphabet()))
}

/// `step` guesses the symbol at a position, with a count of 0 if it cannot, and then learns it.
fn tally(
    symbols: &[u8],
    control: &dyn Control,
    mut step: impl FnMut(usize) -> Prediction,
) -> Result<Tally, Stopped> {
    let mut tally = Tally::default();
    for_each_block(LONGEST..symbols.len(), control, |_, positions| {
        let right = positions.fold(0, |right, position| {
            let guess = step(position);
            right
                | flag(
                    position,
                    (guess.count > 0) & (guess.symbol == symbols[position]),
                )
        });
        tally.add(Guesses::all_made(right));
    })?;
    Ok(tally)
}

/// A slot for every context of bits, found by the context with a one put before it.
///
/// A context joins the dictionary when first seen or never, so all of them can be counted alike.
struct BitTable {
    counts: Vec<[u32; 2]>,
    in_dictionary: Vec<bool>,
    history: usize,
    room: usize,
}

const SLOTS: usize = 2 << LONGEST;

impl BitTable {
    fn new(first_bits: &[u8], room: usize) -> Self {
        Self {
            counts: vec![[0; 2]; SLOTS],
            in_dictionary: vec![false; SLOTS],
            history: first_bits
                .iter()
                .fold(0, |h, &bit| h << 1 | usize::from(bit)),
            room,
        }
    }

    #[inline]
    fn step(&mut self, bit: u8) -> Prediction {
        let (counts, in_dictionary) = (&mut self.counts[..SLOTS], &mut self.in_dictionary[..SLOTS]);
        let (history, bit) = (self.history, usize::from(bit & 1));
        let slot = |length: usize| 1 << length | history & ((1 << length) - 1);
        let mut best = Prediction::default();
        for slot in (1..LONGEST + 1).map(slot) {
            let [zeros, ones] = counts[slot];
            let (count, symbol) = (zeros.max(ones), u8::from(ones >= zeros));
            // Counts only fall as the context grows.
            if count < best.count {
                break;
            }
            if in_dictionary[slot] {
                best = Prediction { count, symbol };
            }
        }
        for slot in (1..LONGEST + 1).map(slot) {
            counts[slot][bit] += 1;
        }
        for slot in (1..LONGEST + 1).rev().map(slot) {
            if self.room == 0 || in_dictionary[slot] {
                break;
            }
            in_dictionary[slot] = true;
            self.room -= 1;
        }
        self.history = history << 1 | bit;
        best
    }
}

/// Contexts by their symbols, latest first. Few are long unless the data repeats.
struct Trie {
    longer: FxHashMap<u32, u32>,
    successors: Successors,
    root: u32,
    room: usize,
}

impl Trie {
    fn new(room: usize) -> Self {
        let mut successors = Successors::default();
        Self {
            longer: FxHashMap::default(),
            root: successors.add_context(),
            successors,
            room,
        }
    }

    fn step(&mut self, history: &[u8], symbol: u8) -> Prediction {
        let (mut context, mut best) = (self.root, Prediction::default());
        for (older, &earlier) in history.iter().enumerate().rev() {
            let key = pair(context, earlier);
            if let Some(&known) = self.longer.get(&key) {
                context = known;
                let prediction = self.successors.prediction(context);
                if prediction.count >= best.count {
                    best = prediction;
                }
                if prediction.count > 0 {
                    self.successors.record(context, symbol, true);
                }
            } else if self.room > 0 {
                context = self.successors.add_context();
                self.longer.insert(key, context);
                // If the longer contexts need all the room, this one only leads to them.
                if self.room > older {
                    self.room -= 1;
                    self.successors.record(context, symbol, true);
                }
            } else {
                break;
            }
        }
        best
    }
}
