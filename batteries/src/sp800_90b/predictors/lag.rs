//! The lag prediction estimate (6.3.8).

use randlab_schema::stats::entropy::{Estimate, Estimator};

use super::scoreboard::Scoreboard;
use super::tally::Tally;
use super::{BLOCK, Guesses, for_each_block};
use crate::simd::{VECTOR_BYTES, Vector, vectorized};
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
        let symbols = &sequence.symbols[positions.clone()];
        let guesses = vectorized!(|zero| scoreboard.play(&guess(
            zero,
            symbols,
            positions.start,
            &mut planes
        )));
        tally.add(guesses);
    })?;
    Ok(tally.estimate(Estimator::Lag, sequence.len() - 1, sequence.alphabet()))
}

/// The guesses of every lag at one block of `symbols`, which begins at `start`.
#[inline(always)]
fn guess(
    zero: impl Vector,
    symbols: &[u8],
    start: usize,
    planes: &mut [[u64; 3]],
) -> [Guesses; LAGS] {
    let mut right = [u64::MAX >> (BLOCK - symbols.len()); LAGS];
    if start < LAGS {
        for (lag, right) in (1usize..).zip(&mut right) {
            *right &= u64::MAX.unbounded_shl(lag.saturating_sub(start) as u32);
        }
    }
    let mut block = [0; BLOCK];
    block[..symbols.len()].copy_from_slice(symbols);
    for (place, plane) in planes.iter_mut().enumerate() {
        let bit = zero.splat(1 << place);
        let low = (zero.load(&block, 0) & bit).equal_bytes(bit);
        let high = (zero.load(&block, VECTOR_BYTES) & bit).equal_bytes(bit);
        let now = u64::from(high) << VECTOR_BYTES | u64::from(low);
        *plane = [plane[1], plane[2], now];
        for (right, blocks) in right.chunks_exact_mut(BLOCK).zip(plane.windows(2).rev()) {
            for (shift, right) in right.iter_mut().enumerate() {
                *right &= !(now ^ (blocks[1] << 1 << shift | blocks[0] >> (BLOCK - 1 - shift)));
            }
        }
    }
    let mut guesses = [Guesses::default(); LAGS];
    for (guesses, &right) in guesses.iter_mut().zip(&right) {
        *guesses = Guesses::all_made(right);
    }
    guesses
}
