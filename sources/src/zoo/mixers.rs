//! Generators that mix a small state, some well and most too weakly.

use super::stream::{Seed, Stream};

pub fn pcg32(seed: Seed) -> Stream {
    let [mut state, increment] = seed.wide();
    Stream::of::<4>(move |_| {
        let x = state;
        state = x
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(increment | 1);
        (((x ^ x >> 18) >> 27) as u32)
            .rotate_right((x >> 59) as u32)
            .into()
    })
}

/// A hash of a 32-bit counter that goes up by `step`.
pub fn counter32(seed: Seed, step: u32, hash: impl Fn(u32) -> u32 + Send + 'static) -> Stream {
    let mut counter = seed.narrow[0];
    Stream::of::<4>(move |_| {
        counter = counter.wrapping_add(step);
        hash(counter).into()
    })
}

/// A hash of a 64-bit counter that goes up by one.
pub fn counter64(seed: Seed, hash: impl Fn(u64) -> u64 + Send + 'static) -> Stream {
    let first = seed.wide[0];
    Stream::of::<8>(move |n| hash(first.wrapping_add(n as u64)))
}

pub fn mulberry32(mut z: u32) -> u32 {
    z = (z ^ z >> 15).wrapping_mul(z | 1);
    z ^= z.wrapping_add((z ^ z >> 7).wrapping_mul(z | 61));
    z ^ z >> 14
}

/// The finaliser of 32-bit MurmurHash3.
pub fn murmur32(mut z: u32) -> u32 {
    z = (z ^ z >> 16).wrapping_mul(0x85eb_ca6b);
    z = (z ^ z >> 13).wrapping_mul(0xc2b2_ae35);
    z ^ z >> 16
}

/// The finaliser of 64-bit MurmurHash3.
pub fn murmur64(mut z: u64) -> u64 {
    z = (z ^ z >> 33).wrapping_mul(0xff51_afd7_ed55_8ccd);
    z = (z ^ z >> 33).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    z ^ z >> 33
}

/// Jenkins's FLEA.
pub fn flea32(seed: Seed, turns: [u32; 2]) -> Stream {
    let [mut a, mut b, mut c, mut d] = seed.narrow();
    Stream::of::<4>(move |_| {
        let oldest = a;
        a = b.rotate_left(turns[0]);
        b = c.wrapping_add(d.rotate_left(turns[1]));
        c = d.wrapping_add(a);
        d = oldest.wrapping_add(c);
        c.into()
    })
}

pub fn sfc8(seed: Seed) -> Stream {
    let [mut a, mut b, mut c, mut counter] = seed.narrow().map(|word| word as u8);
    Stream::of::<1>(move |_| {
        let out = a.wrapping_add(b).wrapping_add(counter);
        counter = counter.wrapping_add(1);
        (a, b, c) = (
            b ^ b >> 2,
            c.wrapping_mul(3),
            c.rotate_left(3).wrapping_add(out),
        );
        out.into()
    })
}

/// Three words, each of which gains the rotated sum of the other two.
pub fn add_rotate96(seed: Seed, turns: [u32; 3]) -> Stream {
    let [mut a, mut b, mut c] = seed.narrow();
    Stream::of::<4>(move |_| {
        a = a.wrapping_add(b.wrapping_add(c).rotate_left(turns[0]));
        b = b.wrapping_add(c.wrapping_add(a).rotate_left(turns[1]));
        c = c.wrapping_add(a.wrapping_add(b).rotate_left(turns[2]));
        a.into()
    })
}
