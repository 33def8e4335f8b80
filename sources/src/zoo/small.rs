//! Generators with 32 to 64 bits of state, which a long stream begins to use up.

use super::stream::{Seed, Stream};

/// The top of a strong permutation of a counter of `bits` bits.
pub fn permuted_counter<const BYTES: usize>(
    first: u64,
    bits: u32,
    fold: u32,
    multiplier: u64,
) -> Stream {
    let mask = u64::MAX >> (64 - bits);
    let round = move |z: u64, _| (z ^ z >> fold).wrapping_mul(multiplier) & mask;
    Stream::of::<BYTES>(move |n| {
        (0..4).fold(first.wrapping_add(n as u64) & mask, round) >> (bits - 8 * BYTES as u32)
    })
}

/// Two 16-bit words and a counter, with one multiplication.
pub fn multiply48(seed: Seed, multiplier: u16, turn: u32) -> Stream {
    let (mut a, mut b, mut counter) = (0u16, 0u16, seed.narrow[0] as u16);
    Stream::of::<2>(move |_| {
        let out = a.wrapping_mul(multiplier);
        counter = counter.wrapping_add(0x3c6f);
        (a, b) = (b.rotate_left(turn).wrapping_add(out), a ^ counter);
        out.into()
    })
}

pub fn sfc16(seed: Seed) -> Stream {
    let [mut a, mut b, mut c, mut counter] = seed.narrow().map(|word| word as u16);
    Stream::of::<2>(move |_| {
        let out = a.wrapping_add(b).wrapping_add(counter);
        counter = counter.wrapping_add(1);
        let turned = c.rotate_left(6).wrapping_add(out);
        (a, b, c) = (b ^ b >> 5, c.wrapping_mul(9), turned);
        out.into()
    })
}

/// Jenkins's small fast generator, on 16-bit words.
pub fn jsf16(seed: Seed) -> Stream {
    let [mut a, mut b, mut c, mut d] = seed.narrow().map(|word| word as u16);
    Stream::of::<2>(move |_| {
        let e = a.wrapping_sub(b.rotate_left(13));
        a = b ^ c.rotate_left(8);
        (b, c, d) = (c.wrapping_add(d), d.wrapping_add(e), e.wrapping_add(a));
        d.into()
    })
}

/// Xoroshiro++ on two 16-bit words.
pub fn xoroshiro32(seed: Seed) -> Stream {
    let [mut a, mut b] = seed.narrow().map(|word| word as u16 | 1);
    Stream::of::<2>(move |_| {
        let out = a.wrapping_add(b).rotate_left(9).wrapping_add(a);
        b ^= a;
        (a, b) = (a.rotate_left(13) ^ b ^ b << 5, b.rotate_left(10));
        out.into()
    })
}

/// PCG with 32 bits of state and 16 of output.
pub fn pcg16(seed: Seed) -> Stream {
    let mut x = seed.narrow[0];
    Stream::of::<2>(move |_| {
        x = x.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (((x ^ x >> 10) >> 12) as u16).rotate_right(x >> 28).into()
    })
}

/// Widynski's middle square with a counter, on two 32-bit words.
pub fn middle_square(seed: Seed) -> Stream {
    let [mut x, mut counter] = seed.narrow();
    Stream::of::<2>(move |_| {
        counter = counter.wrapping_add(0xb5ad_4ecf);
        x = x.wrapping_mul(x).wrapping_add(counter).rotate_left(16);
        x.into()
    })
}
