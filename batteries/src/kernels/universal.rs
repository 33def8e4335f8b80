//! Maurer's statistic: how far back each block was last seen.

use super::Bits;

/// Sums log2 of the distance over `tested` blocks of 6 to 16 bits that follow `initial` ones.
///
/// Blocks count from 1, and an unseen pattern was last at 0.
pub fn log_distance_sum(bits: &Bits, block_bits: usize, initial: usize, tested: usize) -> f64 {
    let mut last_seen = vec![0u32; 1 << block_bits];
    let last_seen = last_seen.as_mut_slice();
    bits.vectorized(
        #[inline(always)]
        || {
            visit(bits, block_bits, 0, initial, last_seen);
            visit(bits, block_bits, initial, initial + tested, last_seen)
        },
    )
}

#[inline(always)]
fn visit(bits: &Bits, block_bits: usize, first: usize, end: usize, last_seen: &mut [u32]) -> f64 {
    let per_word = 64 / block_bits;
    // Distances are multiplied up, so that one logarithm replaces many. Those of a word give less
    // than 2^300, and the exponent is then moved out of the product.
    const ONE: u64 = 1f64.to_bits();
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let (mut exponent, mut product) = (0, 1.0);
    for start in (first..end).step_by(per_word) {
        let mut word = bits.word_at(start * block_bits);
        let mut distances = 1.0;
        for block in start..end.min(start + per_word) {
            let number = block as u32 + 1;
            let seen =
                std::mem::replace(&mut last_seen[(word >> (64 - block_bits)) as usize], number);
            distances *= f64::from(number - seen);
            word <<= block_bits;
        }
        let above_one = f64::to_bits(product * distances) - ONE;
        exponent += above_one >> FRACTION_BITS;
        product = f64::from_bits(ONE + above_one % (1 << FRACTION_BITS));
    }
    exponent as f64 + libm::log2(product)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    #[test]
    fn sums_match_the_plain_ones() {
        twin::compare(10_000, |plain, bits, pick| {
            let block_bits = 6 + pick % 11;
            let blocks: Vec<_> = plain.chunks_exact(block_bits).map(twin::number).collect();
            let initial = pick % (blocks.len() + 1);
            let distance = |index: usize| {
                let seen = blocks[..index]
                    .iter()
                    .rposition(|&block| block == blocks[index]);
                seen.map_or(index + 1, |seen| index - seen) as f64
            };
            let expected: f64 = (initial..blocks.len())
                .map(|index| distance(index).log2())
                .sum();
            let sum = log_distance_sum(bits, block_bits, initial, blocks.len() - initial);
            assert!((sum - expected).abs() < 1e-9, "{sum} against {expected}");
        });
    }
}
