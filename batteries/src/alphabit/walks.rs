//! RandomWalk1: five statistics of walks that step up at a one and down at a zero.
//!
//! After an odd number of steps a walk is off zero, so each pair of steps lies on one side. J is
//! half the time spent above, which is the number of pairs there, and C counts the changes of side.

use super::{Class, chance_of_ones, fit};
use crate::simd::vectorized;

/// Ones, maximum, time above zero, returns to zero, and changes of sign.
const STATISTICS: [char; 5] = ['H', 'M', 'J', 'R', 'C'];

/// From this far out, the steps of a byte do not reach zero.
const FAR: i32 = 10;

/// What the steps of a byte do from one height.
#[derive(Clone, Copy)]
struct Steps {
    /// A bit for each pair of steps that lies above zero, the first highest.
    above: u8,
    returns: u8,
    /// The greatest height and the last, from the start.
    peak: i8,
    rise: i8,
}

/// For each even height from `-FAR` to `FAR`, and each byte.
static STEPS: [[Steps; 256]; FAR as usize + 1] = {
    let none = Steps {
        above: 0,
        returns: 0,
        peak: 0,
        rise: 0,
    };
    let mut table = [[none; 256]; FAR as usize + 1];
    let mut index = 0;
    while index < 8 * 256 * table.len() {
        let (row, byte, step) = (index / 8 / 256, index / 8 % 256, index % 8);
        let steps = &mut table[row][byte];
        steps.rise += if byte << step & 0x80 != 0 { 1 } else { -1 };
        if steps.rise > steps.peak {
            steps.peak = steps.rise;
        }
        let height = 2 * row as i32 - FAR + steps.rise as i32;
        steps.returns += (height == 0) as u8;
        if step % 2 == 0 {
            steps.above = steps.above << 1 | (height > 0) as u8;
        }
        index += 1;
    }
    table
};

pub(super) struct Walks {
    steps: usize,
    /// For each statistic, how many walks had each value.
    counts: [Vec<u64>; 5],
}

impl Walks {
    /// `steps` is a multiple of 64.
    pub fn new(steps: usize) -> Self {
        let counts = STATISTICS.map(|_| vec![0; steps + 1]);
        Self { steps, counts }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        vectorized!(|| {
            for walk in bytes.chunks_exact(self.steps / 8) {
                for (counts, value) in self.counts.iter_mut().zip(measure(walk)) {
                    counts[value as usize] += 1;
                }
            }
        });
    }

    pub fn p_values(&self) -> [(String, f64); 5] {
        let (steps, pairs) = (self.steps, self.steps / 2);
        let at_zero = |pairs: usize| chance_of_ones(2 * pairs, pairs);
        // Feller, An Introduction to Probability Theory, volume 1, chapter III.
        let chances: [&dyn Fn(usize) -> f64; 5] = [
            &|ones| chance_of_ones(steps, ones),
            &|maximum| chance_of_ones(steps, pairs + maximum.div_ceil(2)),
            &|above| {
                (pairs.checked_sub(above)).map_or(0.0, |below| at_zero(above) * at_zero(below))
            },
            &|returns| chance_of_ones(steps - returns, pairs),
            &|changes| 2.0 * chance_of_ones(steps - 1, pairs + changes),
        ];
        std::array::from_fn(|index| {
            let name = format!("RandomWalk1 {} (L = {steps})", STATISTICS[index]);
            (name, fit(Class::all(&self.counts[index], chances[index])))
        })
    }
}

/// The [`STATISTICS`] of one walk.
#[inline(always)]
pub(super) fn measure(walk: &[u8]) -> [u32; 5] {
    let (mut height, mut maximum, mut above, mut returns, mut changes) = (0, 0, 0, 0, 0);
    // The sides of the last 33 pairs. The first pair counts as no change.
    let mut sides = walk.first().map_or(0, |first| u64::from(first >> 7));
    for word in walk.as_chunks::<8>().0 {
        for &byte in word {
            let row = (i32::clamp(height, -FAR, FAR) + FAR) as usize / 2;
            let steps = STEPS[row][usize::from(byte)];
            maximum = maximum.max(height + i32::from(steps.peak));
            returns += u32::from(steps.returns);
            sides = sides << 4 | u64::from(steps.above);
            // Not `steps.rise`, for which the next byte would have to wait on this lookup.
            height += 2 * byte.count_ones() as i32 - 8;
        }
        above += (sides as u32).count_ones();
        changes += ((sides ^ sides >> 1) as u32).count_ones();
    }
    let ones = (4 * walk.len() as i32 + height / 2) as u32;
    [ones, maximum as u32, above, returns, changes]
}
