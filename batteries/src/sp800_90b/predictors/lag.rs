//! The lag prediction estimate (6.3.8).

use randlab_schema::stats::entropy::{Estimate, Estimator};

use super::scoreboard::Scoreboard;
use super::tally::Tally;
use super::{BLOCK, Guesses, flag, for_each_block};
use crate::sp800_90b::samples::Sequence;
use crate::{Control, Stopped};

/// D = 128 in 6.3.8.
const LAGS: usize = 2 * BLOCK;

/// Compares one bit of 64 symbols at a time with the same bit of those that came before.
pub fn lag(sequence: &Sequence, control: &dyn Control) -> Result<Estimate, Stopped> {
    // For each bit of a symbol: the block before last, the last block, and this one.
    let mut planes = vec![[0u64; 3]; sequence.symbol_bits() as usize];
    let (mut scoreboard, mut tally) = (Scoreboard::<LAGS>::new(), Tally::default());
    for_each_block(0..sequence.len(), control, |_, positions| {
        let mut right = [u64::MAX >> (BLOCK - positions.len()); LAGS];
        if positions.start < LAGS {
            for (lag, right) in (1usize..).zip(&mut right) {
                *right &= u64::MAX.unbounded_shl(lag.saturating_sub(positions.start) as u32);
            }
        }
        for (place, plane) in planes.iter_mut().enumerate() {
            let symbols = sequence.symbols[positions.clone()].iter().enumerate();
            let now = symbols.fold(0, |bits, (i, s)| bits | flag(i, s >> place & 1 == 1));
            *plane = [plane[1], plane[2], now];
            for (right, blocks) in right.chunks_exact_mut(BLOCK).zip(plane.windows(2).rev()) {
                let (mut earlier, mut lagged) = (blocks[0], blocks[1]);
                for right in right {
                    lagged = lagged << 1 | earlier >> (BLOCK - 1);
                    earlier <<= 1;
                    *right &= !(now ^ lagged);
                }
            }
        }
        tally.add(scoreboard.play(&right.map(Guesses::all_made)));
    })?;
    Ok(tally.estimate(Estimator::Lag, sequence.len() - 1, sequence.alphabet()))
}
