//! RandomWalk1: five statistics of walks that step up at a one and down at a zero.
//!
//! After an odd number of steps a walk is off zero, so each pair of steps lies on one side. J is
//! half the time spent above, which is the number of pairs there, and C counts the changes of side.

use super::{Class, chance_of_ones, fit};
use crate::simd::vectorized;

/// Ones, maximum, time above zero, returns to zero, and changes of sign.
const STATISTICS: [char; 5] = ['H', 'M', 'J', 'R', 'C'];

/// The walks that are taken side by side: 16-bit numbers that fill two vectors.
const LANES: usize = 32;

/// Room for every value of a statistic. A power of two spares the checks of bounds.
const VALUES: usize = 512;

/// Walks of so many bytes, a multiple of eight.
pub(super) struct Walks<const BYTES: usize> {
    /// For each statistic, how many walks had each value.
    counts: Box<[[u64; VALUES]; 5]>,
}

impl<const BYTES: usize> Walks<BYTES> {
    pub fn new() -> Self {
        let counts = Box::new([[0; VALUES]; 5]);
        Self { counts }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        let counts = &mut *self.counts;
        vectorized!(|| {
            for walks in bytes.as_chunks::<BYTES>().0.chunks(LANES) {
                let values = measure(walks);
                for lane in 0..walks.len().min(LANES) {
                    let values = values.each_ref().map(|values| values[lane]);
                    for (counts, value) in counts.iter_mut().zip(values) {
                        counts[value as usize % VALUES] += 1;
                    }
                }
            }
        });
    }

    pub fn p_values(&self) -> [(String, f64); 5] {
        let (steps, pairs) = (8 * BYTES, 4 * BYTES);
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
            (
                name,
                fit(Class::all(&self.counts[index][..=steps], chances[index])),
            )
        })
    }
}

/// Each of the [`STATISTICS`], for up to [`LANES`] walks.
#[inline(always)]
pub(super) fn measure<const BYTES: usize>(walks: &[[u8; BYTES]]) -> [[i16; LANES]; 5] {
    let [mut height, mut maximum, mut above, mut returns, mut changes] = [[0i16; LANES]; 5];
    let (mut words, mut bits, mut side) = ([0u64; LANES], [0i16; LANES], [0i16; LANES]);
    for at in (0..BYTES).step_by(2) {
        if at % 8 == 0 {
            for (word, walk) in words.iter_mut().zip(walks) {
                *word = u64::from_be_bytes(walk[at..at + 8].as_chunks().0[0]);
            }
        }
        for (bits, word) in bits.iter_mut().zip(&mut words) {
            (*bits, *word) = ((*word >> 48) as i16, *word << 16);
        }
        if at == 0 {
            // The first pair is no change of side.
            side = bits.map(|bits| i16::from(bits < 0));
        }
        for _ in 0..8 {
            for lane in 0..LANES {
                // The sign bit gives -1 for a one and 1 for a zero.
                let odd = height[lane].wrapping_sub(bits[lane] >> 15 | 1);
                height[lane] = odd.wrapping_sub(bits[lane] << 1 >> 15 | 1);
                bits[lane] <<= 2;
                maximum[lane] = maximum[lane].max(odd).max(height[lane]);
                returns[lane] = returns[lane].wrapping_add(i16::from(height[lane] == 0));
                let is_above = i16::from(odd > 0);
                above[lane] = above[lane].wrapping_add(is_above);
                changes[lane] = changes[lane].wrapping_add(is_above ^ side[lane]);
                side[lane] = is_above;
            }
        }
    }
    let ones = height.map(|height| 4 * BYTES as i16 + height / 2);
    [ones, maximum, above, returns, changes]
}
