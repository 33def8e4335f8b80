//! One bin alone, in double precision.

use randlab_fft::num_complex::Complex;

use super::transform::root_of_unity;
use crate::kernels::Bits;

/// The bits that are weighed by four look-ups.
const WORD: usize = 32;
/// So many words share a coarse factor. Summing tile by tile also keeps the rounding error small.
const TILE: usize = 256;

pub fn bin(bits: &Bits, points: usize, index: usize) -> Complex<f64> {
    let root = |position: usize| root_of_unity(position * index, points);
    let byte_sums = [0, 8, 16, 24].map(|first| {
        let weights = [7, 6, 5, 4, 3, 2, 1, 0].map(|bit| root(first + bit));
        let mut sums = [-weights.iter().sum::<Complex<f64>>(); 256];
        for byte in 1..sums.len() {
            sums[byte] = sums[byte & (byte - 1)] + 2.0 * weights[byte.trailing_zeros() as usize];
        }
        sums
    });
    let fine = Vec::from_iter((0..TILE).map(|word| root(word * WORD)));
    let whole = bits.len() / WORD * WORD;
    let sign = |position| (bits.word_at(position) >> 63) as f64 * 2.0 - 1.0;
    let mut total = (whole..bits.len()).map(|at| sign(at) * root(at)).sum();
    for start in (0..whole).step_by(TILE * WORD) {
        let mut tile = Complex::<f64>::ZERO;
        for (position, fine) in (start..whole).step_by(WORD).zip(&fine) {
            let bytes = bits.word_at(position).to_be_bytes();
            let sum = |at: usize| byte_sums[at][usize::from(bytes[at])];
            tile += ((sum(0) + sum(1)) + (sum(2) + sum(3))) * fine;
        }
        total += tile * root(start);
    }
    total
}
