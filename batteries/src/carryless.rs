//! The product of two polynomials over GF(2) of degree under 64, on any processor.

/// `factor` times each polynomial of degree under 4.
#[inline]
pub fn small_multiples(factor: u64) -> [u128; 16] {
    let mut multiples = [0; 16];
    for index in 1..16 {
        multiples[index] = multiples[index / 2] << 1 ^ (u128::from(factor) * (index % 2) as u128);
    }
    multiples
}

#[inline]
pub fn product_by_table(multiples: &[u128; 16], word: u64) -> u128 {
    (0..16).fold(0, |sum, digit| {
        sum ^ multiples[(word >> (4 * digit)) as usize % 16] << (4 * digit)
    })
}
