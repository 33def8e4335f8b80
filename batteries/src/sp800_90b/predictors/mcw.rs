//! The MultiMCW prediction estimate: the most common value in a window (6.3.7).

use std::ops::Range;

use randlab_schema::stats::entropy::{Estimate, Estimator};

use super::scoreboard::Scoreboard;
use super::tally::Tally;
use super::{BLOCK, Guesses, flag, for_each_block};
use crate::simd::{LOW_BITS, gather_low_bits};
use crate::sp800_90b::samples::Sequence;
use crate::{Control, Stopped};

/// w1 to w4 of 6.3.7.
pub(super) const WINDOWS: [usize; 4] = [63, 255, 1023, 4095];

/// `None` unless the widest window fills.
pub fn multi_mcw(sequence: &Sequence, control: &dyn Control) -> Result<Option<Estimate>, Stopped> {
    if WINDOWS.iter().any(|&width| sequence.len() <= width) {
        return Ok(None);
    }
    let mut windows = WINDOWS.map(|width| Window::filled(&sequence.symbols[..width]));
    let (mut scoreboard, mut tally) = (Scoreboard::new(), Tally::default());
    for_each_block(0..sequence.len(), control, |_, positions| {
        let guesses = windows.each_mut().map(|window| {
            let positions = positions.start.max(window.width)..positions.end;
            Guesses::all_made(if sequence.is_binary() {
                window.slide_over_bits(&sequence.symbols, positions)
            } else {
                window.slide(sequence, positions)
            })
        });
        tally.add(scoreboard.play(&guesses));
    })?;
    let (total, alphabet) = (sequence.len() - WINDOWS[0], sequence.alphabet());
    Ok(Some(tally.estimate(Estimator::MultiMcw, total, alphabet)))
}

struct Window {
    width: usize,
    counts: [i16; 256],
    /// The most common symbol; of several, the most recent.
    mode: u8,
}

impl Window {
    fn filled(symbols: &[u8]) -> Self {
        let mut window = Self {
            width: symbols.len(),
            counts: [0; 256],
            mode: 0,
        };
        symbols.iter().for_each(|&symbol| window.enter(symbol));
        window
    }

    fn count(&self, symbol: u8) -> i16 {
        self.counts[usize::from(symbol)]
    }

    fn enter(&mut self, symbol: u8) {
        self.counts[usize::from(symbol)] += 1;
        if self.count(symbol) >= self.count(self.mode) {
            self.mode = symbol;
        }
    }

    /// Returns which of `positions` the mode guessed right.
    fn slide(&mut self, sequence: &Sequence, positions: Range<usize>) -> u64 {
        let mut right = 0;
        for position in positions {
            let span = &sequence.symbols[position - self.width..=position];
            let (leaving, entering) = (span[0], span[self.width]);
            right |= flag(position, entering == self.mode);
            self.enter(entering);
            self.counts[usize::from(leaving)] -= 1;
            if leaving == self.mode {
                let top = self.counts[..sequence.alphabet()]
                    .iter()
                    .fold(0, |a, &b| b.max(a));
                let latest = span.iter().rfind(|&&symbol| self.count(symbol) == top);
                self.mode = latest.copied().unwrap_or(leaving);
            }
        }
        right
    }

    /// Widths are odd, so the count of ones alone decides.
    fn slide_over_bits(&mut self, bits: &[u8], positions: Range<usize>) -> u64 {
        let (mut right, mut ones) = (0, self.counts[1] as usize);
        let whole = positions.start + positions.len() / 8 * 8;
        for position in (positions.start..whole).step_by(8) {
            let eight = |at: usize| u64::from_le_bytes(bits[at..at + 8].as_chunks().0[0]);
            // Each byte of a product is the sum of the bits up to it.
            let [entered, left] =
                [position, position - self.width].map(|at| eight(at).wrapping_mul(LOW_BITS));
            // A byte reaches 128 where the ones are in the majority.
            let start = (128 + ones)
                .saturating_sub(self.width / 2 + 1)
                .clamp(120, 136);
            let guesses = (start as u64 * LOW_BITS + (entered << 8) - (left << 8)) >> 7;
            let are_right = gather_low_bits(!(guesses ^ eight(position)) & LOW_BITS);
            right |= u64::from(are_right) << (position % BLOCK);
            ones = ones + (entered >> 56) as usize - (left >> 56) as usize;
        }
        for position in whole..positions.end {
            right |= flag(position, u8::from(ones > self.width / 2) == bits[position]);
            ones = ones + usize::from(bits[position]) - usize::from(bits[position - self.width]);
        }
        self.counts[1] = ones as i16;
        right
    }
}
