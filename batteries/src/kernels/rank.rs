//! Ranks of 32 by 32 binary matrices, one matrix to a SIMD lane.

use super::Bits;

const SIDE: usize = 32;
const LANES: usize = 32;

pub const MATRIX_BITS: usize = SIDE * SIDE;

/// Counts the matrices of rank 30 or less, 31 and 32.
pub fn ranks(bits: &Bits) -> [u64; 3] {
    let matrices = bits.len() / MATRIX_BITS;
    let mut counts = [0; 3];
    bits.vectorized(
        #[inline(always)]
        || {
            for first in (0..matrices).step_by(LANES) {
                let lanes = LANES.min(matrices - first);
                let mut rows = [[0; LANES]; SIDE];
                for lane in 0..lanes {
                    for (index, [upper, lower]) in rows.as_chunks_mut().0.iter_mut().enumerate() {
                        let word = bits.word_at((first + lane) * MATRIX_BITS + 64 * index);
                        (upper[lane], lower[lane]) = ((word >> 32) as u32, word as u32);
                    }
                }
                for &lost in &dependent_rows(&mut rows)[..lanes] {
                    counts[2 - lost.min(2) as usize] += 1;
                }
            }
        },
    );
    counts
}

/// Gaussian elimination without row swaps: each row clears its lowest set bit from those below.
#[inline(always)]
fn dependent_rows(rows: &mut [[u32; LANES]; SIDE]) -> [u32; LANES] {
    let mut dependent = [0; LANES];
    for index in 0..SIDE {
        let pivot = rows[index];
        let mut column = [0; LANES];
        for lane in 0..LANES {
            column[lane] = pivot[lane] & pivot[lane].wrapping_neg();
            dependent[lane] += u32::from(pivot[lane] == 0);
        }
        for row in &mut rows[index + 1..] {
            for lane in 0..LANES {
                row[lane] ^= if row[lane] & column[lane] == 0 {
                    0
                } else {
                    pivot[lane]
                };
            }
        }
    }
    dependent
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    fn plain_rank(matrix: &[bool]) -> usize {
        let mut rows: Vec<Vec<bool>> = matrix.chunks(SIDE).map(<[bool]>::to_vec).collect();
        for column in 0..SIDE {
            if let Some(found) = rows.iter().position(|row| row[column]) {
                let pivot = rows.swap_remove(found);
                for row in rows.iter_mut().filter(|row| row[column]) {
                    row.iter_mut()
                        .zip(&pivot)
                        .for_each(|(bit, other)| *bit ^= other);
                }
            }
        }
        SIDE - rows.len()
    }

    #[test]
    fn ranks_match_the_plain_ones() {
        twin::compare(70_000, |plain, bits, _| {
            let mut expected = [0; 3];
            for matrix in plain.chunks_exact(MATRIX_BITS) {
                expected[plain_rank(matrix).saturating_sub(30)] += 1;
            }
            assert_eq!(ranks(bits), expected);
        });
    }
}
