//! Toeplitz hashing. Output bit i is the XOR, over every input bit j, of that bit AND seed bit
//! i − j + n − 1, for a block of n bits. That is the middle of the carry-less product of the two.
//!
//! Winograd's identity halves the products of words: a c + b d is (a + d)(b + c) + a b + c d. Where a
//! and b are the seed's, and c and d the block's, a b serves every block and c d every sum.

use crate::carryless::{product_by_table, small_multiples};

/// The words that the widest kernel takes at once.
const LANES: usize = 8;

/// Adds to `sums[d]` the product of `seed[d + r] + block[r]` and `seed[d + r + 1] + block[r + 1]`, for
/// every even r. The block has whole [`LANES`], and the seed is long enough.
#[derive(Clone, Copy, Debug)]
enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Pclmul,
    #[cfg(target_arch = "x86_64")]
    Vpclmul,
    #[cfg(target_arch = "x86_64")]
    Vpclmul512,
    #[cfg(target_arch = "aarch64")]
    Pmull,
}

impl Kernel {
    /// Those that this processor has, slowest first.
    fn all() -> impl Iterator<Item = Self> {
        let all = [
            (Self::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Self::Pclmul, is_x86_feature_detected!("pclmulqdq")),
            #[cfg(target_arch = "x86_64")]
            (
                Self::Vpclmul,
                is_x86_feature_detected!("vpclmulqdq") && is_x86_feature_detected!("avx2"),
            ),
            #[cfg(target_arch = "x86_64")]
            (
                Self::Vpclmul512,
                is_x86_feature_detected!("vpclmulqdq") && is_x86_feature_detected!("avx512f"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Self::Pmull, std::arch::is_aarch64_feature_detected!("aes")),
        ];
        all.into_iter()
            .filter_map(|(kernel, present)| present.then_some(kernel))
    }

    #[allow(unsafe_code)]
    fn multiply(self, seed: &[u64], block: &[u64], sums: &mut [u128]) {
        match self {
            Self::Portable => {
                for (at, sum) in sums.iter_mut().enumerate() {
                    let pairs = seed[at..].as_chunks().0.iter().zip(block.as_chunks().0);
                    for (&[a, b], &[d, c]) in pairs {
                        *sum ^= product_by_table(&small_multiples(a ^ d), b ^ c);
                    }
                }
            }
            // SAFETY: `all` gives this variant only where the instruction was detected.
            #[cfg(target_arch = "x86_64")]
            Self::Pclmul => unsafe { x86::multiply_128(seed, block, sums) },
            // SAFETY: `all` gives this variant only where both features were detected.
            #[cfg(target_arch = "x86_64")]
            Self::Vpclmul => unsafe { x86::multiply_256(seed, block, sums) },
            // SAFETY: `all` gives this variant only where both features were detected.
            #[cfg(target_arch = "x86_64")]
            Self::Vpclmul512 => unsafe { x86::multiply_512(seed, block, sums) },
            // SAFETY: `all` gives this variant only where the feature was detected.
            #[cfg(target_arch = "aarch64")]
            Self::Pmull => unsafe { multiply_pmull(seed, block, sums) },
        }
    }
}

/// PMULL comes with the instructions for AES.
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "aes")]
fn multiply_pmull(seed: &[u64], block: &[u64], sums: &mut [u128]) {
    for (at, sum) in sums.iter_mut().enumerate() {
        for (&[a, b], &[d, c]) in seed[at..].as_chunks().0.iter().zip(block.as_chunks().0) {
            *sum ^= std::arch::aarch64::vmull_p64(a ^ d, b ^ c);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use pulp::cast;

    macro_rules! kernel {
        ($name:ident, $features:literal, $words:literal, $product:ident, $xor:ident) => {
            #[target_feature(enable = $features)]
            pub fn $name(seed: &[u64], block: &[u64], sums: &mut [u128]) {
                let block = block.as_chunks::<$words>().0;
                for (at, sum) in sums.iter_mut().enumerate() {
                    let mut products = cast([0u64; $words]);
                    for (&a, &b) in seed[at..].as_chunks::<$words>().0.iter().zip(block) {
                        let pairs = $xor(cast(a), cast(b));
                        products = $xor(products, $product::<0x10>(pairs, pairs));
                    }
                    let lanes: [u128; $words / 2] = cast(products);
                    *sum = lanes.iter().fold(*sum, |sum, lane| sum ^ lane);
                }
            }
        };
    }
    kernel!(
        multiply_128,
        "pclmulqdq",
        2,
        _mm_clmulepi64_si128,
        _mm_xor_si128
    );
    kernel!(
        multiply_256,
        "vpclmulqdq,avx2",
        4,
        _mm256_clmulepi64_epi128,
        _mm256_xor_si256
    );
    kernel!(
        multiply_512,
        "vpclmulqdq,avx512f",
        8,
        _mm512_clmulepi64_epi128,
        _mm512_xor_si512
    );
}

/// One matrix, which hashes block after block.
pub struct Toeplitz {
    kernel: Kernel,
    input_bytes: usize,
    output_bytes: usize,
    seed: Vec<u64>,
    /// The block's words, last first, and zeros up to whole [`LANES`]. Each pair is then swapped.
    block: Vec<u64>,
    zeros: Vec<u64>,
    /// The sums for a block of zeros.
    of_seed: Vec<u128>,
    sums: Vec<u128>,
}

impl Toeplitz {
    /// For blocks of `input_bytes`, a multiple of 8. None if `seed` is shorter than a block and its
    /// hash together. All bits are taken top first.
    pub fn new(seed: &[u8], input_bytes: usize, output_bytes: usize) -> Option<Self> {
        let mut padded = seed.get(..input_bytes + output_bytes)?.to_vec();
        let (words, sums) = (
            (input_bytes / 8).next_multiple_of(LANES),
            output_bytes.div_ceil(8) + 1,
        );
        padded.resize(8 * (words + sums), 0);
        let seed = Vec::from_iter(
            padded
                .as_chunks()
                .0
                .iter()
                .map(|&it| u64::from_be_bytes(it)),
        );
        let (kernel, zeros, mut of_seed) = (Kernel::all().last()?, vec![0; words], vec![0; sums]);
        kernel.multiply(&seed, &zeros, &mut of_seed);
        Some(Self {
            kernel,
            input_bytes,
            output_bytes,
            seed,
            block: zeros.clone(),
            zeros,
            sums: of_seed.clone(),
            of_seed,
        })
    }

    /// Appends the hash of each whole block of `input` to `output`, and returns the rest.
    pub fn hash<'a>(&mut self, input: &'a [u8], output: &mut Vec<u8>) -> &'a [u8] {
        let mut blocks = input.chunks_exact(self.input_bytes);
        for block in &mut blocks {
            let (odd, pairs) = block.as_chunks().0.as_rchunks();
            let places = self.block.as_chunks_mut().0;
            for (place, pair) in places.iter_mut().zip(pairs.iter().rev()) {
                *place = pair.map(u64::from_be_bytes);
            }
            if let &[first] = odd {
                places[pairs.len()] = [0, u64::from_be_bytes(first)];
            }
            let mut of_block = [0];
            self.kernel
                .multiply(&self.zeros, &self.block, &mut of_block);
            for (sum, of_seed) in self.sums.iter_mut().zip(&self.of_seed) {
                *sum = of_seed ^ of_block[0];
            }
            self.kernel
                .multiply(&self.seed, &self.block, &mut self.sums);
            let end = output.len() + self.output_bytes;
            let word = |[sum, next]: &[u128; 2]| (*sum as u64 ^ (next >> 64) as u64).to_be_bytes();
            output.extend(self.sums.array_windows().flat_map(word));
            output.truncate(end);
        }
        blocks.remainder()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use randlab_sources::TestSource;

    use super::*;

    /// The matrix times the block, bit by bit.
    fn plain(seed: &[u8], block: &[u8], output_bytes: usize) -> Vec<u8> {
        let bit = |bytes: &[u8], at: usize| bytes[at / 8] >> (7 - at % 8) & 1;
        let n = 8 * block.len();
        let row =
            |i: usize| (0..n).fold(0, |sum, j| sum ^ bit(seed, i + n - 1 - j) & bit(block, j));
        let byte = |at: usize| (0..8).fold(0, |byte, i| byte << 1 | row(8 * at + i));
        (0..output_bytes).map(byte).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_kernel_equals_the_matrix(words in 1usize..20, output_bytes in 1usize..70, key: u64) {
            let input_bytes = 8 * words;
            let data = TestSource::Chacha20.bytes(3 * input_bytes + output_bytes + 5, key);
            let (seed, input) = data.split_at(input_bytes + output_bytes);
            let blocks = input.chunks_exact(input_bytes);
            let expected = Vec::from_iter(blocks.flat_map(|it| plain(seed, it, output_bytes)));
            prop_assert!(Toeplitz::new(&seed[1..], input_bytes, output_bytes).is_none());
            for kernel in Kernel::all() {
                let matrix = Toeplitz::new(seed, input_bytes, output_bytes).unwrap();
                let mut output = Vec::new();
                let rest = Toeplitz { kernel, ..matrix }.hash(input, &mut output);
                prop_assert_eq!((&output, rest.len()), (&expected, 5), "{:?}", kernel);
            }
        }
    }
}
