//! A weak generator behind a shuffle, or joined with another.

use super::stream::{Seed, Stream};

/// Bays and Durham's shuffle of the top half of a congruential generator.
pub fn shuffled(seed: Seed) -> Stream {
    let (mut x, mut table, mut last) = (seed.wide[0], seed.narrow::<32>(), 0);
    Stream::of::<4>(move |_| {
        x = (x.wrapping_mul(2_862_933_555_777_941_757)).wrapping_add(3_037_000_493);
        last = std::mem::replace(&mut table[last as usize % 32], (x >> 32) as u32);
        last.into()
    })
}

/// `join` of the states of two generators, each of which `steps` has the map of.
pub fn joined<const BYTES: usize>(
    seed: Seed,
    steps: (
        impl Fn(u64) -> u64 + Send + 'static,
        impl Fn(u64) -> u64 + Send + 'static,
    ),
    join: impl Fn(u64, u64) -> u64 + Send + 'static,
) -> Stream {
    let [mut a, mut b] = seed.wide();
    Stream::of::<BYTES>(move |_| {
        (a, b) = (steps.0(a), steps.1(b));
        join(a, b)
    })
}

pub fn lcg32(x: u64) -> u64 {
    (x as u32).wrapping_mul(69_069).wrapping_add(12_345).into()
}

pub fn lcg64(x: u64) -> u64 {
    x.wrapping_mul(6_906_969_069).wrapping_add(1_234_567)
}

pub fn weyl32(x: u64) -> u64 {
    (x as u32).wrapping_add(0x9e37_79b9).into()
}

pub fn minstd(x: u64) -> u64 {
    u64::from(x as u32) * 48_271 % ((1 << 31) - 1)
}

/// Multiply-with-carry on 16-bit words, with the carry in the top half.
pub fn mwc32<const MULTIPLIER: u64>(x: u64) -> u64 {
    MULTIPLIER * (x & 0xffff) + (x >> 16 & 0xffff)
}

pub fn xorshift32(x: u64) -> u64 {
    let x = x as u32;
    let x = x ^ x << 13;
    let x = x ^ x >> 17;
    (x ^ x << 5).into()
}

pub fn xorshift64(x: u64) -> u64 {
    let x = x ^ x << 13;
    let x = x ^ x >> 7;
    x ^ x << 17
}
