//! The MultiMMC prediction estimate: Markov models of orders 1 to 16 (6.3.9).
//!
//! Each order reads the whole sequence in turn, so that only one model need be in the cache.

use randlab_schema::stats::entropy::{Estimate, Estimator};

use super::scoreboard::Scoreboard;
use super::successors::Successors;
use super::tally::Tally;
use super::{BLOCK, Guesses, flag, for_each_block};
use crate::sp800_90b::CHECK_INTERVAL;
use crate::sp800_90b::samples::Sequence;
use crate::{Control, Stopped};

pub(super) const ORDERS: usize = 16;

/// The pairs of context and successor that one order may count (`maxEntries` in 6.3.9).
const MAX_PAIRS: usize = 100_000;

pub fn multi_mmc(sequence: &Sequence, control: &dyn Control) -> Result<Estimate, Stopped> {
    with_limit(sequence, MAX_PAIRS, control)
}

pub(super) fn with_limit(
    sequence: &Sequence,
    max_pairs: usize,
    control: &dyn Control,
) -> Result<Estimate, Stopped> {
    let blocks = sequence.len().div_ceil(BLOCK);
    let mut by_order: Vec<Vec<Guesses>> = Vec::new();
    let mut contexts = (!sequence.is_binary()).then(|| Contexts::of_one_symbol(sequence));
    for order in 1..=ORDERS {
        let mut guesses = vec![Guesses::default(); blocks];
        let has_guessed = |lower: &Vec<Guesses>| lower.iter().any(|it| *it != Guesses::default());
        if by_order.last().is_none_or(has_guessed) {
            match &mut contexts {
                Some(contexts) => {
                    contexts.guess(&sequence.symbols, max_pairs, &mut guesses, control)?
                }
                None => guess_bits(&sequence.symbols, order, max_pairs, &mut guesses, control)?,
            }
        }
        // An order does not guess where the one below it could not.
        for (guesses, lower) in guesses
            .iter_mut()
            .zip(by_order.last().into_iter().flatten())
        {
            guesses.right &= lower.right | lower.wrong;
            guesses.wrong &= lower.right | lower.wrong;
        }
        by_order.push(guesses);
    }
    let (mut scoreboard, mut tally) = (Scoreboard::<ORDERS>::new(), Tally::default());
    for_each_block(0..sequence.len(), control, |block, _| {
        tally.add(scoreboard.play(&std::array::from_fn(|order| by_order[order][block])));
    })?;
    Ok(tally.estimate(Estimator::MultiMmc, sequence.len() - 2, sequence.alphabet()))
}

#[inline(never)]
fn guess_bits(
    bits: &[u8],
    order: usize,
    mut room: usize,
    guesses: &mut [Guesses],
    control: &dyn Control,
) -> Result<(), Stopped> {
    // For each context: by how many the ones lead the zeros, and which of the two are counted.
    let (mut leads, mut counted) = (vec![0i32; 1 << order], vec![[false; 2]; 1 << order]);
    let mask = (1 << order) - 1;
    let (leads, counted) = (&mut leads[..=mask], &mut counted[..=mask]);
    let mut uncounted = 2 << order;
    let mut history = bits[..order]
        .iter()
        .fold(0, |h, &bit| h << 1 | u64::from(bit));
    for_each_block(order..bits.len(), control, |block, positions| {
        // Latest position in the lowest bit, like the history, which ends up as the block itself.
        let (mut zeros_guessed, mut unknown) = (0u64, 0u64);
        let (first, length) = (positions.start % BLOCK, positions.len());
        let mut step = |history: &mut u64, bit: u8, counts: bool| {
            let lead = &mut leads[*history as usize & mask];
            zeros_guessed = 2 * zeros_guessed + u64::from(*lead < 0);
            *lead += (2 * i32::from(bit) - 1) * i32::from(counts);
            *history = *history << 1 | u64::from(bit);
        };
        match <&[u8; BLOCK]>::try_from(&bits[positions.clone()]) {
            Ok(bits) if uncounted == 0 => {
                bits.iter().for_each(|&bit| step(&mut history, bit, true))
            }
            _ => {
                for (later, &bit) in (0..length).rev().zip(&bits[positions]) {
                    let counted = &mut counted[history as usize & mask];
                    let successor = usize::from(bit & 1);
                    unknown |= flag(later, *counted == [false; 2]);
                    if room > 0 && !counted[successor] {
                        std::hint::cold_path();
                        (counted[successor], room, uncounted) = (true, room - 1, uncounted - 1);
                    }
                    step(&mut history, bit, counted[successor]);
                }
            }
        }
        let in_order = |flags: u64| flags.reverse_bits() >> (BLOCK - length) << first;
        let made = in_order(!unknown);
        let wrong = in_order(!zeros_guessed ^ history) & made;
        let right = made ^ wrong;
        guesses[block] = Guesses { right, wrong };
    })
}

/// The contexts of one order, by number.
///
/// A context of the next order is a context of this one and its successor. That order runs out of
/// room no later than this one, so it needs only the pairs that this one has counted.
struct Contexts {
    count: usize,
    /// How many of them are single symbols.
    short: usize,
    /// Each position that comes after one of them, and which.
    positions: Vec<(u32, u32)>,
}

impl Contexts {
    fn of_one_symbol(sequence: &Sequence) -> Self {
        let symbols = sequence.symbols.iter().copied().map(u32::from);
        Self {
            count: sequence.alphabet(),
            short: sequence.alphabet(),
            positions: (1..sequence.len() as u32).zip(symbols).collect(),
        }
    }

    /// Makes this order's guesses, and becomes the next order.
    fn guess(
        &mut self,
        symbols: &[u8],
        max_pairs: usize,
        guesses: &mut [Guesses],
        control: &dyn Control,
    ) -> Result<(), Stopped> {
        let (mut successors, mut kept) = (Successors::new(self.count, self.short), 0);
        for index in 0..self.positions.len() {
            if index.is_multiple_of(CHECK_INTERVAL) {
                control.check()?;
            }
            let (position, context) = self.positions[index];
            let at = position as usize;
            let Some(&symbol) = symbols.get(at) else {
                break;
            };
            let guess = successors.prediction(context);
            let (made, block) = (guess.count > 0, &mut guesses[at / BLOCK]);
            block.right |= flag(at, made & (guess.symbol == symbol));
            block.wrong |= flag(at, made & (guess.symbol != symbol));
            if let Some(pair) = successors.record(context, symbol, successors.pairs() < max_pairs) {
                self.positions[kept] = (position + 1, pair);
                kept += 1;
            }
        }
        self.positions.truncate(kept);
        (self.count, self.short) = (successors.pairs(), 0);
        Ok(())
    }
}
