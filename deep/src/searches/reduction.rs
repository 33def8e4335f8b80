//! Lattice reduction (Lenstra, Lenstra and Lovász) that finds small whole-number weights whose
//! sum over each of several rows of numbers is near a multiple of the numbers' range.
//!
//! Rows are taken in one at a time, so that each reduction starts from a reduced basis and `f64`
//! is precise enough. Rounding can only cost power: any weights make a valid test on fresh data.

use pulp::{Arch, Simd, WithSimd};

use super::closeness::centred;

/// The δ of Lovász's condition, while rows are taken in and at the end. Nearer to 1 is slower, and
/// finds shorter vectors.
const ROUGH: f64 = 0.6;
const FINE: f64 = 0.99;

/// A vector is reduced against all earlier ones once it may have grown by this factor, which costs
/// 10 of the 53 bits. Until then it is reduced only against its neighbour, which decides the swaps.
const GROWTH: f64 = 1024.0;

/// Ends a reduction that rounding keeps going, in swaps for each squared dimension.
const SWAP_LIMIT: usize = 50;

/// The weights of a short vector, for `rows` of equal length whose numbers have `bits` bits.
pub fn short_weights(rows: &[Vec<u32>], bits: u32) -> Option<Vec<i32>> {
    Arch::new().dispatch(Search { rows, bits })
}

struct Search<'a> {
    rows: &'a [Vec<u32>],
    bits: u32,
}

impl WithSimd for Search<'_> {
    type Output = Option<Vec<i32>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let mut basis = Basis::new(self.rows.first()?.len(), self.rows.len());
        for row in self.rows {
            basis.constrain(row, self.bits);
            basis.reduce(ROUGH);
        }
        basis.reduce(FINE);
        (0..basis.len)
            .map(|index| {
                basis
                    .weights(index)
                    .map(|weight| centred(weight, self.bits))
                    .collect::<Vec<_>>()
            })
            .find(|weights| weights.iter().any(|&weight| weight != 0))
    }
}

/// Numbers that are worked on together; vectors are padded with zeros to a multiple of this.
const LANES: usize = 4;

/// Each vector is stored as its weights, then its coordinates in a frame where the basis is
/// lower triangular. The diagonal then holds the Gram-Schmidt lengths.
struct Basis {
    numbers: Vec<f64>,
    weights: usize,
    stride: usize,
    len: usize,
    /// For each vector, a bound on its growth since it was last reduced in full.
    growth: Vec<f64>,
}

impl Basis {
    /// The lattice of all weights, with room for `rows` constraints.
    fn new(weights: usize, rows: usize) -> Self {
        let stride = (2 * weights + rows).next_multiple_of(LANES);
        let mut numbers = vec![0.0; stride * (weights + rows)];
        for (index, vector) in numbers.chunks_exact_mut(stride).take(weights).enumerate() {
            (vector[index], vector[weights + index]) = (1.0, 1.0);
        }
        Self {
            numbers,
            weights,
            stride,
            len: weights,
            growth: vec![1.0; weights + rows],
        }
    }

    #[inline(always)]
    fn weights(&self, vector: usize) -> impl Iterator<Item = u32> {
        let weights = &self.numbers[vector * self.stride..][..self.weights];
        weights.iter().map(|&weight| weight as i64 as u32)
    }

    #[inline(always)]
    fn coordinate(&self, vector: usize, axis: usize) -> f64 {
        self.numbers[vector * self.stride + self.weights + axis]
    }

    /// Adds a first axis, for the weighted sum of `row`, and a first vector, for its modulus.
    #[inline(always)]
    fn constrain(&mut self, row: &[u32], bits: u32) {
        let (weights, stride) = (self.weights, self.stride);
        for index in (0..self.len).rev() {
            let terms = self.weights(index).zip(row);
            let sum = terms.fold(0u32, |sum, (weight, &x)| {
                sum.wrapping_add(weight.wrapping_mul(x))
            });
            let (from, to) = (index * stride, (index + 1) * stride);
            self.numbers.copy_within(from..from + weights, to);
            self.numbers
                .copy_within(from + weights..to - 1, to + weights + 1);
            self.numbers[to + weights] = centred(sum, bits).into();
        }
        self.numbers[..stride].fill(0.0);
        self.numbers[weights] = (1u64 << bits) as f64;
        self.len += 1;
    }

    #[inline(always)]
    fn reduce(&mut self, delta: f64) {
        let mut swaps_left = SWAP_LIMIT * self.len * self.len;
        let mut at = 1;
        while at < self.len && swaps_left > 0 {
            let times = self.subtract(at, at - 1);
            self.growth[at] += times.abs() * self.growth[at - 1];
            if self.growth[at] > GROWTH {
                self.shorten(at);
            }
            let (along, across) = (self.coordinate(at, at - 1), self.coordinate(at, at));
            let square = along * along + across * across;
            if square < delta * self.coordinate(at - 1, at - 1).powi(2) {
                let scale = square.sqrt().recip();
                self.swap(at, along * scale, across * scale);
                at = (at - 1).max(1);
                swaps_left -= 1;
            } else {
                at += 1;
            }
        }
        for vector in 1..self.len {
            self.shorten(vector);
        }
    }

    /// Reduces a vector against all earlier ones.
    #[inline(always)]
    fn shorten(&mut self, vector: usize) {
        for earlier in (0..vector).rev() {
            self.subtract(vector, earlier);
        }
        self.growth[vector] = 1.0;
    }

    /// Takes the nearest whole multiple of `earlier` from `vector`, and says which that was.
    #[inline(always)]
    fn subtract(&mut self, vector: usize, earlier: usize) -> f64 {
        let (along, length) = (
            self.coordinate(vector, earlier),
            self.coordinate(earlier, earlier),
        );
        if 2.0 * along.abs() <= length {
            return 0.0;
        }
        let times = (along / length).round_ties_even();
        let (source, target) = self.pair(earlier, vector, earlier);
        for (target, source) in target.iter_mut().zip(source) {
            *target = std::array::from_fn(|lane| target[lane] - times * source[lane]);
        }
        times
    }

    /// Swaps a vector with the one before, and reflects the frame to make it triangular again.
    #[inline(always)]
    fn swap(&mut self, vector: usize, cos: f64, sin: f64) {
        let (before, after) = self.pair(vector - 1, vector, vector);
        before.swap_with_slice(after);
        self.growth.swap(vector - 1, vector);

        let axis = self.weights + vector;
        let affected = &mut self.numbers[(vector - 1) * self.stride..self.len * self.stride];
        let mut at = axis - 1;
        while let Some([x, y]) = affected.get_mut(at..at + 2) {
            (*x, *y) = (cos * *x + sin * *y, sin * *x - cos * *y);
            at += self.stride;
        }
        affected[axis] = 0.0;
    }

    /// An earlier and a later vector, as far as `axis`.
    #[inline(always)]
    fn pair(
        &mut self,
        earlier: usize,
        later: usize,
        axis: usize,
    ) -> (&mut [[f64; LANES]], &mut [[f64; LANES]]) {
        let (stride, used) = (self.stride / LANES, (self.weights + axis) / LANES + 1);
        let (head, tail) = self.numbers.as_chunks_mut().0.split_at_mut(later * stride);
        (&mut head[earlier * stride..][..used], &mut tail[..used])
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    fn random_rows(rows: usize, length: usize, seed: u64) -> Vec<Vec<u32>> {
        let bytes = TestSource::Chacha20.bytes(4 * rows * length, seed);
        let numbers: Vec<_> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&b| u32::from_le_bytes(b))
            .collect();
        numbers.chunks(length).map(<[u32]>::to_vec).collect()
    }

    #[test]
    fn planted_weights_are_found() {
        let planted: [i32; 6] = [311, -4_000, 0, 77, 1_234, 1];
        for seed in 0..20 {
            let mut rows = random_rows(8, planted.len(), seed);
            for row in &mut rows {
                let terms = row
                    .iter()
                    .zip(planted)
                    .map(|(&x, weight)| x.wrapping_mul(weight as u32));
                let (sum, noise) = (terms.fold(0, u32::wrapping_add), row[0] >> 24);
                row[5] = row[5].wrapping_sub(sum).wrapping_add(noise);
            }
            let found = short_weights(&rows, 32).unwrap();
            assert_eq!(found, planted.map(|weight| weight * found[5].signum()));
        }
    }

    #[test]
    fn every_instruction_set_finds_the_same_weights() {
        for seed in 0..8 {
            let rows = &random_rows(12, 10, seed);
            assert_eq!(
                Arch::Scalar.dispatch(Search { rows, bits: 32 }),
                short_weights(rows, 32)
            );
        }
    }
}
