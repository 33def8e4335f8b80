//! Counts of ones by bit position.

use std::ops::Range;

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};
use randlab_schema::diagnostics::{Marks, Picture};
use serde::{Deserialize, Serialize};

use crate::tails;
use crate::word::Place;

/// The bits of a [`Vector`].
pub const LANES: usize = 8 * VECTOR_BYTES;

/// Adds the ones in each bit of `row(0)` to `row(rows - 1)` to `counts`, which are in the order of
/// the stream: the top bit of the first byte comes first.
///
/// Harley and Seal's carry-save adders turn sixteen rows into one that is worth sixteen.
#[inline(always)]
pub fn count_ones<V: Vector>(
    zero: V,
    counts: &mut [u64; LANES],
    rows: usize,
    row: impl Fn(usize) -> V,
) {
    #[inline(always)]
    fn carry<V: Vector>(sum: &mut V, a: V, b: V) -> V {
        let either = a ^ b;
        let carry = (a & b) | (*sum & either);
        *sum = *sum ^ either;
        carry
    }
    /// Gives each bit of each byte a byte to be counted in.
    #[inline(always)]
    fn spread<V: Vector>(bytes: &mut [V; 8], vector: V, worth: u32) {
        for (bit, bytes) in (0..).zip(bytes) {
            *bytes = bytes.add_bytes((vector >> (7 - bit) & vector.splat(1)) << worth);
        }
    }
    // A byte holds up to 255.
    const MOST_ROWS: usize = 16 * 255;
    for first in (0..rows).step_by(MOST_ROWS) {
        let end = rows.min(first + MOST_ROWS);
        let whole_end = end - (end - first) % 16;
        let (mut sums, mut sixteens, mut units) = ([zero; 4], [zero; 8], [zero; 8]);
        for group in (first..whole_end).step_by(16) {
            let [ones, twos, fours, eights] = &mut sums;
            macro_rules! four_rows {
                ($at:expr) => {{
                    let a = carry(ones, row($at), row($at + 1));
                    let b = carry(ones, row($at + 2), row($at + 3));
                    carry(twos, a, b)
                }};
            }
            let (a, b) = (four_rows!(group), four_rows!(group + 4));
            let low = carry(fours, a, b);
            let (a, b) = (four_rows!(group + 8), four_rows!(group + 12));
            let high = carry(fours, a, b);
            spread(&mut sixteens, carry(eights, low, high), 0);
        }
        for (worth, sum) in (0..).zip(sums) {
            spread(&mut units, sum, worth);
        }
        for index in whole_end..end {
            spread(&mut units, row(index), 0);
        }
        add_spread(counts, &sixteens.map(V::bytes), &units.map(V::bytes));
    }
}

fn add_spread(counts: &mut [u64; LANES], sixteens: &Spread, units: &Spread) {
    for (byte, counts) in counts.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        for (bit, count) in counts.iter_mut().enumerate() {
            *count += 16 * u64::from(sixteens[bit][byte]) + u64::from(units[bit][byte]);
        }
    }
}

/// A count for each bit of each byte.
type Spread = [[u8; VECTOR_BYTES]; 8];

/// The ones at each position of a frame, in `bits` bits that start with a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub counts: Vec<u64>,
    pub bits: u64,
}

/// The position that is furthest from half ones.
#[derive(Clone, Debug)]
pub struct Worst {
    pub ln_p: f64,
    pub place: Place,
    pub share: f64,
}

impl Tally {
    pub fn new(stride: usize) -> Self {
        Self {
            counts: vec![0; stride],
            bits: 0,
        }
    }

    /// Adds the counts of later bits, at the same stride.
    pub fn merge(&mut self, later: &Self) {
        let pairs = self.counts.iter_mut().zip(&later.counts);
        pairs.for_each(|(count, more)| *count += more);
        self.bits += later.bits;
    }

    /// Counts `bytes`, which start with a frame. The stride must be a multiple of [`LANES`].
    pub fn add(&mut self, bytes: &[u8]) {
        let frame = self.counts.len() / 8;
        let (whole, rest) = bytes.split_at(bytes.len() / frame * frame);
        for (column, counts) in self.counts.as_chunks_mut().0.iter_mut().enumerate() {
            let first = column * VECTOR_BYTES;
            vectorized!(|zero| count_ones(
                zero,
                counts,
                whole.len() / frame,
                #[inline(always)]
                move |row| { zero.load(whole, first + row * frame) }
            ));
        }
        for (position, count) in self.counts[..8 * rest.len()].iter_mut().enumerate() {
            *count += u64::from(rest[position / 8] >> (7 - position % 8) & 1);
        }
        self.bits += 8 * bytes.len() as u64;
    }

    /// Counts the bits of `window[range]` that equal the bit `lag` before them, by whole vectors
    /// and where there is such a bit. The stride must be [`LANES`].
    pub fn add_agreements(&mut self, window: &[u8], range: Range<usize>, lag: usize) {
        let (bytes, bits) = (lag / 8, lag as u32 % 8);
        let start = range.start.max((bytes + 1).next_multiple_of(VECTOR_BYTES));
        let rows = range.end.saturating_sub(start) / VECTOR_BYTES;
        if rows == 0 {
            return;
        }
        let mut differences = [0; LANES];
        let rows_from = |at: usize| &window[at..].as_chunks().0[..rows];
        let [now, this, last] = [start, start - bytes, start - bytes - 1].map(rows_from);
        vectorized!(|zero| {
            let (now, this, last) = (&now[..rows], &this[..rows], &last[..rows]);
            let (low, high) = (zero.splat(u8::MAX >> bits), zero.splat(!(u8::MAX >> bits)));
            match bits {
                0 => count_ones(
                    zero,
                    &mut differences,
                    rows,
                    #[inline(always)]
                    move |row| zero.with(now[row]) ^ zero.with(this[row]),
                ),
                _ => count_ones(
                    zero,
                    &mut differences,
                    rows,
                    #[inline(always)]
                    move |row| {
                        let from_this = zero.with(this[row]) >> bits & low;
                        let from_last = zero.with(last[row]) << (8 - bits) & high;
                        zero.with(now[row]) ^ from_this ^ from_last
                    },
                ),
            }
        });
        for (count, differences) in self.counts.iter_mut().zip(differences) {
            *count += rows as u64 - differences;
        }
        self.bits += (rows * LANES) as u64;
    }

    /// The same bits at a stride that divides this one.
    pub fn narrowed(&self, stride: usize) -> Self {
        let mut counts = vec![0; stride];
        for frame in self.counts.chunks_exact(stride) {
            counts.iter_mut().zip(frame).for_each(|(a, b)| *a += b);
        }
        Self {
            counts,
            bits: self.bits,
        }
    }

    /// The same bits at every stride that divides this one, longest first.
    pub fn divisors(&self) -> Vec<Self> {
        let stride = self.counts.len();
        let small = (1..=stride.isqrt()).filter(|&divisor| stride.is_multiple_of(divisor));
        let mut strides: Vec<usize> = small.flat_map(|each| [each, stride / each]).collect();
        strides.sort_unstable();
        strides.dedup();
        let mut tallies: Vec<Self> = Vec::new();
        for stride in strides.into_iter().rev() {
            let mut multiples = tallies.iter().rev();
            let nearest = multiples.find(|tally| tally.counts.len().is_multiple_of(stride));
            tallies.push(nearest.unwrap_or(self).narrowed(stride));
        }
        tallies
    }

    pub fn frames(&self, position: usize) -> f64 {
        let stride = self.counts.len() as u64;
        (self.bits / stride + u64::from((position as u64) < self.bits % stride)) as f64
    }

    pub fn share(&self, position: usize) -> f64 {
        self.counts[position] as f64 / self.frames(position).max(1.0)
    }

    /// Its p-value allows for the number of positions.
    pub fn worst(&self) -> Worst {
        let frames = self.frames(0) as u64;
        let distances = self
            .counts
            .iter()
            .map(|&count| (2 * count).abs_diff(frames));
        let furthest = distances.clone().max();
        let position = distances.take_while(|&each| Some(each) != furthest).count();
        let ln_p = match self.frames(position) {
            0.0 => 0.0,
            frames => tails::fair_coin(self.counts[position] as f64, frames),
        };
        let stride = self.counts.len() as u64;
        Worst {
            ln_p: tails::least_of(ln_p, stride as f64),
            place: Place {
                stride,
                position: position as u64,
            },
            share: self.share(position),
        }
    }

    /// The shares at up to 512 positions around `centre`. Those of a word are numbered as a
    /// [`Place`] names them.
    pub fn picture(&self, centre: usize, y_label: &str) -> Picture {
        let stride = self.counts.len();
        let shown = stride.min(512);
        let first = centre.saturating_sub(shown / 2).min(stride - shown);
        let (flip, x_label) = match stride {
            8 => (7, "Bit of each byte".to_owned()),
            16 | 32 | 64 => (7, format!("Bit of each little-endian {stride}-bit word")),
            _ => (0, "Position, from the top bit of the first byte".to_owned()),
        };
        let points = (first..first + shown).map(|at| [(at ^ flip) as f64, 100.0 * self.share(at)]);
        // Four standard deviations.
        let margin = (200.0 / self.frames(0).max(1.0).sqrt()).min(50.0);
        Picture {
            caption: format!(
                "Each dot is one position in every {stride} bits. A sound source stays in the band."
            ),
            x_label,
            y_label: y_label.to_owned(),
            marks: Marks::Dots,
            points: points.collect(),
            band: Some([50.0 - margin, 50.0 + margin]),
            ..Picture::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use randlab_batteries::simd::on_each_instruction_set;

    fn plain(stride: usize, bits: Range<usize>, counted: impl Fn(usize) -> bool) -> Tally {
        let mut tally = Tally::new(stride);
        for index in bits {
            tally.counts[index % stride] += u64::from(counted(index));
            tally.bits += 1;
        }
        tally
    }

    #[test]
    fn counts_equal_a_count_bit_by_bit() {
        for (seed, (bytes, ones)) in (0..).zip([(0, 0), (45, 0), (5000, 0), (140_001, 0xf7)]) {
            let mut data = TestSource::Chacha20.bytes(bytes, seed);
            data.iter_mut().for_each(|byte| *byte |= ones);
            let bit = |index: usize| data[index / 8] << (index % 8) >= 0x80;
            on_each_instruction_set(|| {
                for stride in [LANES, 9 * LANES] {
                    let mut tally = Tally::new(stride);
                    tally.add(&data);
                    assert_eq!(tally, plain(stride, 0..8 * bytes, bit));
                    for divisor in tally.divisors().into_iter().take(4) {
                        assert_eq!(divisor, plain(divisor.counts.len(), 0..8 * bytes, bit));
                    }
                }
                for lag in [1, 7, 8, 43, 1000] {
                    let mut tally = Tally::new(LANES);
                    tally.add_agreements(&data, 128..bytes, lag);
                    let bits = 1024..8 * bytes / LANES * LANES;
                    assert_eq!(tally, plain(LANES, bits, |at| bit(at) == bit(at - lag)));
                }
            });
        }
    }
}
