//! Finds bits that are the exclusive or of others near them, by the rank of a large matrix.
//!
//! This sees checksums, an extractor that gives more bits than it takes, and a linear generator
//! of which no single bit is linear.

use std::f64::consts::LN_2;

use pulp::{Arch, Simd, WithSimd};
use randlab_schema::text::grouped;
use rayon::prelude::*;

use super::FULL_REACH;
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::test::{Look, Note, Sample, Search, last, plainest};
use crate::word::Words;

pub const NOTE: Note = Note {
    name: "rank",
    measures: "The rank over GF(2) of large matrices whose rows are stretches of the stream.",
    failure_suggests: "Checksums in the data, an extractor that gives more bits than it takes, or a \
               linear generator.",
    needs: "1 kB. It searches samples, with larger matrices as the stream grows.",
};

/// Rows beyond the number of columns. Each halves the chance that a sound matrix lacks full rank.
const SPARE_ROWS: usize = 48;

/// Rows of `width` bytes, one starting every `stride` bytes. Both are multiples of 8.
#[derive(Clone, Copy)]
struct Matrix {
    width: usize,
    stride: usize,
}

impl Matrix {
    /// Rows side by side find a rule within blocks, and rows that overlap find a rule that holds at
    /// every word. The cost grows as the width cubed.
    fn all(level: u32) -> Vec<Self> {
        let matrices: &[_] = match level {
            10 => &[(8, 8)],
            12 => &[(32, 8)],
            14 => &[(32, 32)],
            18 => &[(128, 128), (128, 8)],
            // A recurrence of degree 128 spans 129 words.
            26 => &[(520, 8), (512, 512)],
            30 => &[(1_032, 8)],
            33 => &[(1_024, 1_024)],
            FULL_REACH.. => &[(1_024, 1_024), (2_056, 8)],
            _ => &[],
        };
        matrices
            .iter()
            .map(|&(width, stride)| Self { width, stride })
            .collect()
    }

    /// One row more is taken from all the others, which removes any constant.
    fn rows(self) -> usize {
        8 * self.width + SPARE_ROWS + 1
    }

    fn bytes(self) -> usize {
        (self.rows() - 1) * self.stride + self.width
    }

    /// How many columns depend on the others.
    fn lost(self, sample: &[u8]) -> usize {
        let mut rows = last(sample, self.bytes())
            .windows(self.width)
            .step_by(self.stride);
        let first = rows.next().unwrap_or_default();
        let rows = rows
            .take(self.rows() - 1)
            .map(|row| row.iter().zip(first).map(|(a, b)| a ^ b).collect());
        8 * self.width - Arch::new().dispatch(Rank(rows.collect()))
    }
}

/// Bytes that are worked on together.
type Piece = [u8; 64];

/// Gaussian elimination over GF(2), a byte of columns at a time.
struct Rank(Vec<Vec<u8>>);

impl WithSimd for Rank {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> usize {
        const PIECE: usize = size_of::<Piece>();
        let (count, width) = (self.0.len(), self.0.first().map_or(0, Vec::len));
        let mut length = width.div_ceil(PIECE);
        let mut rows = vec![[0; PIECE]; count * length];
        for (row, bytes) in rows.chunks_mut(length.max(1)).zip(&self.0) {
            row.as_flattened_mut()[..width].copy_from_slice(bytes);
        }
        // For each value of the byte that the pivots so far can make, the sum of them that has it.
        let (mut sums, mut rank) = (vec![[0; PIECE]; 256 * length], 0);
        for column in 0..width {
            if column > 0 && column % PIECE == 0 {
                // The first piece of each row is now zero.
                rows = Vec::from_iter(rows.chunks(length).flat_map(|row| &row[1..]).copied());
                length -= 1;
            }
            let (mut is_known, mut known, mut at) = ([false; 256], vec![0], 0);
            is_known[0] = true;
            while let Some(row) = rows.get_mut(at..at + length) {
                let value = usize::from(row[0][column % PIECE]);
                if is_known[value] {
                    for (piece, sum) in row.iter_mut().zip(&sums[value * length..]) {
                        *piece = xor(*piece, *sum);
                    }
                    at += length;
                    continue;
                }
                for index in 0..known.len() {
                    let (old, new) = (known[index], known[index] ^ value);
                    for (place, &pivot) in row.iter().enumerate() {
                        sums[new * length + place] = xor(pivot, sums[old * length + place]);
                    }
                    is_known[new] = true;
                    known.push(new);
                }
                let last = rows.len() - length;
                rows.copy_within(last.., at);
                rows.truncate(last);
                rank += 1;
            }
        }
        rank
    }
}

#[inline(always)]
fn xor(mut target: Piece, source: Piece) -> Piece {
    for (target, source) in target.iter_mut().zip(source) {
        *target ^= source;
    }
    target
}

pub struct Ranks;

impl Search for Ranks {
    fn sample_bytes(&self, level: u32) -> usize {
        Matrix::all(level)
            .into_iter()
            .map(Matrix::bytes)
            .max()
            .unwrap_or(0)
    }

    /// Any one sum of columns is a fair coin in each row, even where rows overlap. There are fewer
    /// than 2^columns such sums, so the chance that one is always 0 is under 2^-[`SPARE_ROWS`].
    fn examine(&self, sample: &Sample, level: u32, _: &Words) -> Option<Look> {
        let sample = sample.bytes;
        let matrices = Matrix::all(level)
            .into_par_iter()
            .filter(|matrix| matrix.bytes() <= sample.len());
        let tried = matrices.map(|matrix| {
            let lost = matrix.lost(sample) as u64;
            let ln_p = if lost > 0 {
                -LN_2 * SPARE_ROWS as f64
            } else {
                0.0
            };
            (ln_p, (matrix.width as u64, lost))
        });
        let (ln_p, (bytes, lost)) = plainest(tried.collect(), 1.0)?;
        let look = Look::of(ln_p, || {
            let sentence = format!(
                "Stretches of {} bytes hold at most {} independent bits, not {}: the rest follow \
                 from them by exclusive or.",
                grouped(bytes),
                grouped(8 * bytes - lost),
                grouped(8 * bytes),
            );
            let meaning = "Checksums do this, and so do linear generators, and extractors that give \
                           more bits than they take. Those bits add no entropy, so the source is \
                           unfit for keys as it is.";
            // Many plainer faults lower the rank too.
            Finding::new(Kind::Degree, sentence, meaning)
        });
        let picture = (lost > 0).then(|| {
            pictures::bars(
                "The bits of a stretch that are the exclusive or of others in it.",
                "dependent bits",
                ("This data", lost as f64),
                ("A sound source", 0.0),
            )
        });
        Some(Look { picture, ..look })
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    fn plain_rank(mut rows: Vec<Vec<u8>>) -> usize {
        let mut rank = 0;
        for column in 0..8 * rows[0].len() {
            let has = |row: &Vec<u8>| row[column / 8] >> (column % 8) & 1 == 1;
            if let Some(index) = rows.iter().position(has) {
                let pivot = rows.remove(index);
                rows.iter_mut()
                    .filter(|row| has(row))
                    .for_each(|row| row.iter_mut().zip(&pivot).for_each(|(a, b)| *a ^= b));
                rank += 1;
            }
        }
        rank
    }

    #[test]
    fn ranks_match_the_plain_ones() {
        for seed in 1..40 {
            let (width, count) = (1 + 7 * seed % 150, 1 + 53 * seed % 600);
            // A bit in 256, in 8 or in 2 is set.
            let noise = TestSource::Chacha20.bytes(8 * width * count, seed as u64);
            let byte = |noise: &[u8]| {
                noise.iter().fold(0, |byte, &each| {
                    2 * byte + u8::from(each < [1, 32, 128][seed % 3])
                })
            };
            let rows: Vec<Vec<u8>> = noise
                .chunks(8 * width)
                .map(|row| row.chunks(8).map(byte).collect())
                .collect();
            for arch in [Arch::Scalar, Arch::new()] {
                assert_eq!(arch.dispatch(Rank(rows.clone())), plain_rank(rows.clone()));
            }
        }
    }
}
