//! Products of polynomials over GF(2). Bit i of word w is the coefficient of x^(64 w + i).

use randlab_batteries::carryless::{product_by_table, small_multiples};

/// A 2 × 2 matrix of polynomials of degree under 64.
pub type Matrix = [[u64; 2]; 2];

/// The unit in which long polynomials are multiplied.
pub type Words = [u64; 4];

/// A way to multiply that this machine has: only [`Multiplier::all`] makes them.
#[derive(Clone, Copy, Debug)]
pub struct Multiplier(Instructions);

#[derive(Clone, Copy, Debug)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Pclmul,
    #[cfg(target_arch = "x86_64")]
    Vpclmul,
    #[cfg(target_arch = "aarch64")]
    Pmull,
}

impl Multiplier {
    /// Slowest first.
    pub fn all() -> impl Iterator<Item = Self> {
        [
            (Instructions::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Pclmul, is_x86_feature_detected!("pclmulqdq")),
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Vpclmul,
                is_x86_feature_detected!("vpclmulqdq") && is_x86_feature_detected!("avx2"),
            ),
            #[cfg(target_arch = "aarch64")]
            (
                Instructions::Pmull,
                std::arch::is_aarch64_feature_detected!("aes"),
            ),
        ]
        .into_iter()
        .filter_map(|(instructions, present)| present.then_some(Self(instructions)))
    }

    pub fn fastest() -> Self {
        Self::all().last().unwrap_or(Self(Instructions::Portable))
    }

    /// Multiplies the column (`first`, `second`) by `matrix`, dropping terms beyond their length.
    #[allow(unsafe_code)]
    pub fn transform(self, matrix: Matrix, first: &mut [Words], second: &mut [Words]) {
        match self.0 {
            Instructions::Portable => {
                let tables = matrix.map(|row| row.map(small_multiples));
                transform_with(&tables, product_by_table, first, second);
            }
            // SAFETY: `all` gives this variant only where the instruction was detected.
            #[cfg(target_arch = "x86_64")]
            Instructions::Pclmul => unsafe { x86::transform_128(matrix, first, second) },
            // SAFETY: `all` gives this variant only where both features were detected.
            #[cfg(target_arch = "x86_64")]
            Instructions::Vpclmul => unsafe { x86::transform_256(matrix, first, second) },
            // SAFETY: `all` gives this variant only where the feature was detected.
            #[cfg(target_arch = "aarch64")]
            Instructions::Pmull => unsafe { transform_pmull(matrix, first, second) },
        }
    }
}

#[inline(always)]
fn transform_with<Entry>(
    matrix: &[[Entry; 2]; 2],
    product: impl Fn(&Entry, u64) -> u128,
    first: &mut [Words],
    second: &mut [Words],
) {
    let mut sums = [0u128; 2];
    for (x, y) in first
        .as_flattened_mut()
        .iter_mut()
        .zip(second.as_flattened_mut())
    {
        for (sum, [left, right]) in sums.iter_mut().zip(matrix) {
            *sum = *sum >> 64 ^ product(left, *x) ^ product(right, *y);
        }
        (*x, *y) = (sums[0] as u64, sums[1] as u64);
    }
}

/// PMULL comes with the instructions for AES.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "aes")]
fn transform_pmull(matrix: Matrix, first: &mut [Words], second: &mut [Words]) {
    let product = |&entry: &u64, word: u64| std::arch::aarch64::vmull_p64(entry, word);
    transform_with(&matrix, product, first, second);
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use pulp::bytemuck::cast;

    use super::{Matrix, Words, transform_with};

    #[target_feature(enable = "pclmulqdq")]
    pub fn transform_128(matrix: Matrix, first: &mut [Words], second: &mut [Words]) {
        let product = |&entry: &u64, word: u64| {
            cast(_mm_clmulepi64_si128::<0>(cast([entry, 0]), cast([word, 0])))
        };
        transform_with(&matrix, product, first, second);
    }

    #[target_feature(enable = "avx2,vpclmulqdq")]
    pub fn transform_256(matrix: Matrix, first: &mut [Words], second: &mut [Words]) {
        let matrix: [[__m256i; 2]; 2] = cast(matrix.map(|row| row.map(|entry| [entry; 4])));
        let mut carries = [_mm256_setzero_si256(); 2];
        for (first, second) in first.iter_mut().zip(second) {
            let (x, y) = (cast(*first), cast(*second));
            let mut times = |row: usize| {
                let [left, right] = matrix[row];
                let even = _mm256_xor_si256(
                    _mm256_clmulepi64_epi128::<0>(x, left),
                    _mm256_clmulepi64_epi128::<0>(y, right),
                );
                let odd = _mm256_xor_si256(
                    _mm256_clmulepi64_epi128::<1>(x, left),
                    _mm256_clmulepi64_epi128::<1>(y, right),
                );
                // The odd words' products belong one word up; the last passes to the next group.
                let turned = _mm256_permute4x64_epi64::<0b10_01_00_11>(odd);
                let raised = _mm256_blend_epi32::<0b11>(turned, carries[row]);
                carries[row] = turned;
                cast(_mm256_xor_si256(even, raised))
            };
            (*first, *second) = (times(0), times(1));
        }
    }
}
