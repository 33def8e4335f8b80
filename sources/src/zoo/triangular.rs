//! Maps modulo a power of two in which no bit depends on a higher one.

use super::stream::{Seed, Stream};

/// `x = step(x)` from a 64-bit seed, from bit `shift` up.
pub fn iterated<const BYTES: usize>(
    seed: Seed,
    shift: u32,
    step: impl Fn(u64) -> u64 + Send + 'static,
) -> Stream {
    let mut x = seed.wide[0];
    Stream::of::<BYTES>(move |_| {
        x = step(x);
        x >> shift
    })
}

/// `x = a x² + 3 x + 1` with a seeded `a`, from bit `shift` up.
pub fn quadratic<const BYTES: usize>(seed: Seed, shift: u32) -> Stream {
    let [high, low, a] = seed.wide();
    let (mut x, a) = (u128::from(high) << 64 | u128::from(low), a << 2 | 2);
    Stream::of::<BYTES>(move |_| {
        let slope = x.wrapping_mul(a.into()).wrapping_add(3);
        x = slope.wrapping_mul(x).wrapping_add(1);
        (x >> shift) as u64
    })
}

/// Klimov and Shamir's map.
pub fn square_or(x: u64, constant: u64) -> u64 {
    x.wrapping_add(x.wrapping_mul(x) | constant)
}

pub fn xor_multiply(x: u64) -> u64 {
    (x ^ 0xd134_2543_de82_ef95).wrapping_mul(0xaf25_1af3_b0f0_25b3)
}

/// Eichenauer and Lehn's inversive generator, on the odd numbers.
pub fn inversive(x: u64) -> u64 {
    let odd = x | 1;
    // Each step of Newton's method doubles the bits that are right, from three.
    let improve = |y: u64, _| y.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(y)));
    let inverse = (0..5).fold(odd, improve);
    (inverse.wrapping_mul(0x5851_f42d_4c95_7f2d)).wrapping_add(0x1405_7b7e_f767_814e)
}
