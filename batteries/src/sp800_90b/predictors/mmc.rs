//! The MultiMMC prediction estimate: Markov models of orders 1 to 16 (6.3.9).
//!
//! Each order reads the whole sequence in turn, so that only one model need be in the cache.

use randlab_schema::stats::entropy::{Estimate, Estimator};
use rustc_hash::FxHashMap;

use super::scoreboard::Scoreboard;
use super::successors::Successors;
use super::tally::Tally;
use super::{BLOCK, Guesses, flag, for_each_block};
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
    for order in 1..=ORDERS {
        let mut guesses = vec![Guesses::default(); blocks];
        if sequence.is_binary() {
            guess_bits(&sequence.symbols, order, max_pairs, &mut guesses, control)?;
        } else {
            let lower = by_order.last().map(Vec::as_slice);
            guess_symbols(
                &sequence.symbols,
                order,
                max_pairs,
                lower,
                &mut guesses,
                control,
            )?;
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
    let mut counts = vec![[0u32; 2]; 1 << order];
    let mask = (1 << order) - 1;
    let counts = &mut counts[..=mask];
    let mut history = bits[..order]
        .iter()
        .fold(0, |h, &bit| h << 1 | u64::from(bit));
    for_each_block(order..bits.len(), control, |block, positions| {
        // Latest position in the lowest bit, like the history, which ends up as the block itself.
        let (mut ones_guessed, mut unknown) = (0u64, 0u64);
        let (first, length) = (positions.start % BLOCK, positions.len());
        for (later, &bit) in (0..length).rev().zip(&bits[positions]) {
            let counts = &mut counts[history as usize & mask];
            let bit = usize::from(bit & 1);
            ones_guessed = 2 * ones_guessed + u64::from(counts[1] >= counts[0]);
            history = history << 1 | bit as u64;
            if counts[bit] > 0 {
                counts[bit] += 1;
            } else {
                std::hint::cold_path();
                unknown |= flag(later, counts[1 - bit] == 0);
                counts[bit] = u32::from(room > 0);
                room = room.saturating_sub(1);
            }
        }
        let in_order = |flags: u64| flags.reverse_bits() >> (BLOCK - length) << first;
        let made = in_order(!unknown);
        let wrong = in_order(ones_guessed ^ history) & made;
        let right = made ^ wrong;
        guesses[block] = Guesses { right, wrong };
    })
}

fn guess_symbols(
    symbols: &[u8],
    order: usize,
    max_pairs: usize,
    lower: Option<&[Guesses]>,
    guesses: &mut [Guesses],
    control: &dyn Control,
) -> Result<(), Stopped> {
    let mut contexts = FxHashMap::<u128, u32>::default();
    let mut successors = Successors::default();
    let mask = u128::MAX >> (8 * (ORDERS - order));
    let push = |history: u128, &symbol: &u8| history << 8 | u128::from(symbol);
    for_each_block(order..symbols.len(), control, |block, positions| {
        let lower_guessed = lower.map_or(u64::MAX, |lower| lower[block].right | lower[block].wrong);
        if lower_guessed == 0 && successors.pairs() >= max_pairs {
            return;
        }
        let before = &symbols[positions.start - order..positions.start];
        let mut history = before.iter().fold(0, push);
        for position in positions {
            let (key, symbol) = (history & mask, symbols[position]);
            history = push(history, &symbol);
            let room = successors.pairs() < max_pairs;
            if !room && lower_guessed & flag(position, true) == 0 {
                continue;
            }
            let context = if let Some(&context) = contexts.get(&key) {
                let right = successors.prediction(context).symbol == symbol;
                guesses[block].right |= flag(position, right);
                guesses[block].wrong |= flag(position, !right);
                context
            } else if room {
                *contexts.entry(key).or_insert(successors.add_context())
            } else {
                continue;
            };
            successors.record(context, symbol, room);
        }
    })
}
