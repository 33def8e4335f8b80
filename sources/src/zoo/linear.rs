//! Generators that are linear over GF(2), bare or lightly scrambled.

use super::stream::{Seed, Stream};

pub fn xorshift128(seed: Seed) -> Stream {
    let [mut a, mut b, mut c, mut d] = seed.narrow();
    Stream::of::<4>(move |_| {
        let t = a ^ a << 11;
        (a, b, c, d) = (b, c, d, d ^ d >> 19 ^ t ^ t >> 8);
        d.into()
    })
}

pub fn xorshift64_star(seed: Seed) -> Stream {
    let mut x = seed.wide[0];
    Stream::of::<8>(move |_| {
        x ^= x >> 12;
        x ^= x << 25;
        x ^= x >> 27;
        x.wrapping_mul(0x2545_f491_4f6c_dd1d)
    })
}

/// Xorshift128+, from bit `shift` up.
pub fn xorshift128_plus<const BYTES: usize>(seed: Seed, shift: u32) -> Stream {
    let [mut a, mut b] = seed.wide();
    Stream::of::<BYTES>(move |_| {
        let t = a ^ a << 23;
        (a, b) = (b, t ^ b ^ t >> 17 ^ b >> 26);
        a.wrapping_add(b) >> shift
    })
}

pub fn xoshiro256(seed: Seed, output: impl Fn([u64; 4]) -> u64 + Send + 'static) -> Stream {
    let mut state = seed.wide();
    Stream::of::<8>(move |_| {
        let before @ [a, b, c, d] = state;
        state = [
            a ^ b ^ d,
            a ^ b ^ c,
            a ^ c ^ b << 17,
            (b ^ d).rotate_left(45),
        ];
        output(before)
    })
}

pub fn xorwow(seed: Seed) -> Stream {
    let [mut a, mut b, mut c, mut d, mut e, mut counter] = seed.narrow();
    Stream::of::<4>(move |_| {
        let t = a ^ a >> 2;
        (a, b, c, d, e) = (b, c, d, e, e ^ e << 4 ^ t ^ t << 1);
        counter = counter.wrapping_add(362_437);
        e.wrapping_add(counter).into()
    })
}

pub fn mt19937(seed: Seed) -> Stream {
    let mut ring = seed.narrow::<1024>();
    Stream::of::<4>(move |n| {
        let joined = ring[n % 1024] & 0x8000_0000 | ring[(n + 1) % 1024] & 0x7fff_ffff;
        let mut y = ring[(n + 397) % 1024] ^ joined >> 1 ^ ((joined & 1) * 0x9908_b0df);
        ring[(n + 624) % 1024] = y;
        y ^= y >> 11;
        y ^= y << 7 & 0x9d2c_5680;
        y ^= y << 15 & 0xefc6_0000;
        (y ^ y >> 18).into()
    })
}

/// Xoshiro128+ with the top half of each word folded into the bottom, so that no one bit is linear.
pub fn xoshiro128_plus_folded(seed: Seed) -> Stream {
    let [mut a, mut b, mut c, mut d] = seed.narrow();
    Stream::of::<4>(move |_| {
        let sum = a.wrapping_add(d);
        (a, b, c, d) = (
            a ^ b ^ d,
            a ^ b ^ c,
            a ^ c ^ b << 9,
            (b ^ d).rotate_left(11),
        );
        (sum ^ sum >> 16).into()
    })
}
