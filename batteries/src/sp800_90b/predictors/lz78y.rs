//! The LZ78Y prediction estimate (6.3.10).
//!
//! Of the known contexts that end at a position, the one whose most frequent successor has the
//! highest count makes the guess; the longest, if several tie. New contexts join the dictionary
//! longest first.

use std::ops::Range;

use randlab_schema::stats::entropy::{Estimate, Estimator};

use super::successors::{Pairs, Prediction, Successors};
use super::tally::Tally;
use super::{BLOCK, Guesses, flag, for_each_block};
use crate::sp800_90b::samples::{Sequence, words};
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
    let mut tally = Tally::default();
    if sequence.is_binary() {
        let (mut table, words) = (BitTable::new(symbols, max_contexts), words(symbols));
        for_each_block(LONGEST..symbols.len(), control, |block, positions| {
            let right = (table.skim(words[block], positions.clone()))
                .unwrap_or_else(|| guess(symbols, positions, |position| table.step(position)));
            tally.add(Guesses::all_made(right));
        })?;
    } else {
        let mut trie = Trie::new(sequence.alphabet(), max_contexts);
        for_each_block(LONGEST..symbols.len(), control, |_, positions| {
            let step = |at: usize| trie.step(&symbols[at - LONGEST..at], symbols[at]);
            tally.add(Guesses::all_made(guess(symbols, positions, step)));
        })?;
    }
    let total = sequence.len() - LONGEST - 1;
    Ok(tally.estimate(Estimator::Lz78y, total, sequence.alphabet()))
}

/// Which of `positions` are guessed right. `step` guesses the symbol at one, with a count of 0 if it
/// cannot, and then learns it.
fn guess(
    symbols: &[u8],
    positions: Range<usize>,
    mut step: impl FnMut(usize) -> Prediction,
) -> u64 {
    positions.fold(0, |right, position| {
        let guess = step(position);
        right
            | flag(
                position,
                (guess.count > 0) & (guess.symbol == symbols[position]),
            )
    })
}

/// Counts for every context of bits.
///
/// A context joins the dictionary when first seen or never, so all of them can be counted alike.
/// Counts only fall as the context grows, so a long one matters only where all shorter ones tie. It
/// is counted when it does, which in most data is never after the first few positions.
struct BitTable<'a> {
    bits: &'a [u8],
    lengths: [Counts; LONGEST],
    /// By the context with a one put before it.
    in_dictionary: Vec<bool>,
    history: usize,
    room: usize,
}

/// The successors of the contexts of one length, up to a position.
struct Counts {
    by_context: Vec<[u32; 2]>,
    position: usize,
    history: usize,
}

impl Counts {
    #[cold]
    fn catch_up(&mut self, length: usize, bits: &[u8]) {
        self.by_context.resize(1 << length, [0; 2]);
        for &bit in &bits[self.position..] {
            let bit = usize::from(bit & 1);
            self.by_context[self.history % (1 << length)][bit] += 1;
            self.history = self.history << 1 | bit;
        }
    }
}

impl<'a> BitTable<'a> {
    fn new(bits: &'a [u8], room: usize) -> Self {
        let history = (bits[..LONGEST].iter()).fold(0, |h, &bit| h << 1 | usize::from(bit));
        Self {
            bits,
            lengths: std::array::from_fn(|_| Counts {
                by_context: Vec::new(),
                position: LONGEST,
                history,
            }),
            in_dictionary: vec![false; 2 << LONGEST],
            history,
            room,
        }
    }

    /// Which bits of a block are guessed right, if the contexts of one bit are sure to make every
    /// guess, and not to change their minds.
    fn skim(&mut self, word: u64, positions: Range<usize>) -> Option<u64> {
        let [short, long, ..] = &mut self.lengths;
        let is_settled = |context: usize| {
            let [zeros, ones] = short.by_context[context];
            let mut rivals = long.by_context[context..].iter().step_by(2).flatten();
            self.in_dictionary[2 | context]
                && zeros.abs_diff(ones) > BLOCK as u32
                && rivals.all(|rival| rival + (BLOCK as u32) < zeros.max(ones))
        };
        let is_ready =
            self.room == 0 && positions.len() == BLOCK && long.position == positions.start;
        if !(is_ready && is_settled(0) && is_settled(1)) {
            return None;
        }
        // The positions whose bit so many places back is the lowest of `bit`.
        let having = |back: usize, bit: usize| {
            let earlier = ((self.history as u128) << BLOCK | u128::from(word)) >> back;
            earlier as u64 ^ (bit as u64 & 1).wrapping_sub(1)
        };
        let mut right = 0;
        for (context, bit) in (0..8).map(|both| (both / 2, both % 2)) {
            let seen = having(2, context / 2) & having(1, context) & having(0, bit);
            let counts = &mut short.by_context[context % 2];
            right |= if counts[bit] > counts[1 - bit] {
                seen
            } else {
                0
            };
            counts[bit] += seen.count_ones();
            long.by_context[context][bit] += seen.count_ones();
        }
        self.history = word as usize;
        for counts in [short, long] {
            (counts.position, counts.history) = (positions.end, self.history);
        }
        Some(right.reverse_bits())
    }

    #[inline]
    fn step(&mut self, position: usize) -> Prediction {
        let (history, bit) = (self.history, usize::from(self.bits[position] & 1));
        self.history = history << 1 | bit;
        let context = |length: usize| history % (1 << length);
        let slot = |length: usize| 1 << length | context(length);
        let mut best = Prediction::default();
        for length in 1..LONGEST + 1 {
            let counts = &mut self.lengths[length - 1];
            if counts.position < position || counts.by_context.is_empty() {
                counts.catch_up(length, &self.bits[..position]);
            }
            (counts.position, counts.history) = (position + 1, self.history);
            let successors = &mut counts.by_context[context(length)];
            let [zeros, ones] = *successors;
            *successors = [zeros + 1 - bit as u32, ones + bit as u32];
            let (count, symbol) = (zeros.max(ones), u8::from(ones >= zeros));
            if count < best.count.max(1) {
                break;
            }
            if self.in_dictionary[slot(length)] {
                best = Prediction { count, symbol };
            }
        }
        for slot in (1..LONGEST + 1).rev().map(slot) {
            if self.room == 0 || self.in_dictionary[slot] {
                break;
            }
            self.in_dictionary[slot] = true;
            self.room -= 1;
        }
        best
    }
}

/// Contexts by their symbols, latest first. Few are long unless the data repeats.
struct Trie {
    /// A context of one symbol has that symbol as its number.
    longer: Pairs,
    successors: Successors,
    room: usize,
}

impl Trie {
    fn new(alphabet: usize, room: usize) -> Self {
        Self {
            longer: Pairs::new(alphabet),
            successors: Successors::new(alphabet, alphabet),
            room,
        }
    }

    fn step(&mut self, history: &[u8], symbol: u8) -> Prediction {
        let (mut found, mut best) = (
            history.last().copied().map(u32::from),
            Prediction::default(),
        );
        for older in (0..history.len()).rev() {
            let Some(context) = found else { break };
            let prediction = self.successors.prediction(context);
            if prediction.count >= best.count {
                best = prediction;
            }
            // If the longer contexts need all the room, a new one only leads to them.
            let joins = prediction.count == 0 && self.room > older;
            self.room -= usize::from(joins);
            if joins || prediction.count > 0 {
                self.successors.record(context, symbol, true);
            }
            if let Some(&earlier) = history[..older].last() {
                let new = Some(self.successors.contexts() as u32);
                found = self
                    .longer
                    .number(context, earlier, new.filter(|_| self.room > 0));
                if found == new {
                    self.successors.add_context();
                }
            }
        }
        best
    }
}
