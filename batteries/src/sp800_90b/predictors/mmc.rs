//! The MultiMMC prediction estimate: Markov models of orders 1 to 16 (6.3.9).
//!
//! Unless the symbols are bits, each order reads the whole sequence in turn, so that only one model
//! need be in the cache.

use randlab_schema::stats::entropy::{Estimate, Estimator};

use super::bit_models::{BitModels, ORDERS};
use super::scoreboard::Scoreboard;
use super::successors::Successors;
use super::tally::Tally;
use super::{BLOCK, Guesses, flag, for_each_block};
use crate::simd::vectorized;
use crate::sp800_90b::CHECK_INTERVAL;
use crate::sp800_90b::samples::{Sequence, words};
use crate::{Control, Stopped};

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
    let (mut scoreboard, mut tally) = (Scoreboard::<ORDERS>::new(), Tally::default());
    let mut play = |mut guesses: [Guesses; ORDERS]| {
        // An order does not guess where the one below it could not.
        let mut made = u64::MAX;
        for Guesses { right, wrong } in &mut guesses {
            (*right, *wrong) = (*right & made, *wrong & made);
            made = *right | *wrong;
        }
        tally.add(vectorized!(|| scoreboard.play(&guesses)));
    };
    if sequence.is_binary() {
        let (mut models, words) = (BitModels::new(max_pairs), words(&sequence.symbols));
        for_each_block(0..sequence.len(), control, |block, positions| {
            play(models.guess(words[block], positions));
        })?;
    } else {
        let mut contexts = Contexts::of_one_symbol(sequence);
        let mut by_order = vec![vec![Guesses::default(); sequence.len().div_ceil(BLOCK)]; ORDERS];
        for guesses in &mut by_order {
            contexts.guess(&sequence.symbols, max_pairs, guesses, control)?;
            if guesses.iter().all(|it| *it == Guesses::default()) {
                break;
            }
        }
        for_each_block(0..sequence.len(), control, |block, _| {
            play(std::array::from_fn(|order| by_order[order][block]));
        })?;
    }
    Ok(tally.estimate(Estimator::MultiMmc, sequence.len() - 2, sequence.alphabet()))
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
