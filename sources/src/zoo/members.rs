//! The zoo's list.

use super::arithmetic::{
    congruential, lagged, lehmer, ranrot, subtract_with_borrow, two_with_carry, with_carry,
};
use super::mixers::{self, counter32, counter64};
use super::stream::{Seed, Stream, mix};
use super::{hardware, linear};

/// One generator. Sizes are log2 of bytes.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: &'static str,
    /// No test may fail it, at any length.
    pub sound: bool,
    /// The size by which `deep` is meant to fail it.
    pub target: Option<u32>,
    /// The first `FAIL` of PractRand 0.96 within 2^30 bytes, or 2^34 for [`LONG`](super::LONG):
    /// default tests, told the word size, seed 1. Not measured for the relatives.
    pub practrand: Option<u32>,
    start: fn(Seed) -> Stream,
}

impl Member {
    /// The endless output for `seed`, little-endian.
    pub fn stream(&self, seed: u64) -> Stream {
        (self.start)(Seed::new(seed))
    }

    /// The first `length` bytes for `seed`.
    pub fn bytes(&self, length: usize, seed: u64) -> Vec<u8> {
        self.stream(seed).next_bytes(length)
    }
}

const fn sound(name: &'static str, start: fn(Seed) -> Stream) -> Member {
    Member {
        sound: true,
        ..flawed(name, None, None, start)
    }
}

pub(super) const fn flawed(
    name: &'static str,
    practrand: Option<u32>,
    target: Option<u32>,
    start: fn(Seed) -> Stream,
) -> Member {
    Member {
        name,
        sound: false,
        target,
        practrand,
        start,
    }
}

/// Knuth's multiplier for a modulus of 2^64.
pub(super) const MULTIPLIER_64: u128 = 6_364_136_223_846_793_005;
/// L'Ecuyer's multiplier for a modulus of 2^128.
pub(super) const MULTIPLIER_128: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;

/// Three sound sources and 35 flawed ones.
#[rustfmt::skip]
pub static MEMBERS: &[Member] = &[
    sound("good_sfc64", |s| hardware::laid_over(s, |sound, _| sound.word())),
    sound("good_xoshiro256ss", |s| linear::xoshiro256(s, |[_, b, ..]| b.wrapping_mul(5).rotate_left(7).wrapping_mul(9))),
    sound("good_pcg32", mixers::pcg32),

    flawed("java_random", Some(20), Some(16), |s| congruential::<4>(s, 0x5_deec_e66d, 11, 16)),
    flawed("lcg64_high32", Some(25), Some(16), |s| congruential::<4>(s, MULTIPLIER_64, 1_442_695_040_888_963_407, 32)),
    flawed("lcg80_high32", None, Some(16), |s| congruential::<4>(s, MULTIPLIER_128, 1, 48)),
    flawed("lcg96_high32", None, Some(16), |s| congruential::<4>(s, 0xc580_cadd_754f_7336_d2ea_a27d, 1, 64)),
    flawed("lcg61_prime", None, Some(16), |s| lehmer::<4>(s, 2_137_866_620_694_229_420, (1 << 61) - 1, 29)),
    flawed("mwc64", None, Some(16), |s| with_carry::<4>(s, 4_294_957_665, 1)),
    flawed("flea32", Some(23), Some(20), |s| mixers::flea32(s, [15, 27])),
    flawed("ranrot17", Some(25), Some(20), |s| ranrot(s, [17, 9], [9, 13])),
    flawed("minstd_high16", Some(23), Some(23), |s| lehmer::<2>(s, 48_271, (1 << 31) - 1, 15)),
    flawed("mwc1616", Some(25), Some(25), |s| two_with_carry(s, [36_969, 18_000])),

    flawed("xorshift128", Some(19), Some(16), linear::xorshift128),
    flawed("xorshift64_star", Some(21), Some(16), linear::xorshift64_star),
    flawed("xorshift128_plus", Some(25), Some(16), |s| linear::xorshift128_plus::<8>(s, 0)),
    flawed("xoshiro256_plus", Some(27), Some(16), |s| linear::xoshiro256(s, |[a, .., d]| a.wrapping_add(d))),
    flawed("xorwow", Some(21), Some(16), linear::xorwow),
    flawed("mt19937", None, Some(20), linear::mt19937),

    flawed("glibc_random_high16", Some(25), Some(20), |s| lagged::<2, _, _>(s.narrow, [31, 3], 16, |[a, b]| a.wrapping_add(b))),
    flawed("go_lagged607", Some(28), Some(20), |s| lagged::<8, _, _>(s.wide, [607, 273], 0, |[a, b]| a.wrapping_add(b))),
    flawed("lagged1279_high32", None, Some(20), |s| lagged::<4, _, _>(s.wide, [1279, 418], 32, |[a, b]| a.wrapping_add(b))),
    flawed("subtract_with_borrow", Some(28), Some(20), |s| subtract_with_borrow(s, [43, 22])),

    flawed("mulberry32", Some(30), Some(24), |s| counter32(s, 0x6d2b_79f5, mixers::mulberry32)),
    flawed("splitmix32", Some(30), Some(24), |s| counter32(s, 0x9e37_79b9, mixers::murmur32)),
    flawed("murmur_counter", Some(29), Some(30), |s| counter64(s, mixers::murmur64)),
    flawed("splitmix_counter", None, None, |s| counter64(s, mix)),
    flawed("sfc8", Some(27), Some(28), mixers::sfc8),
    flawed("add_rotate96", Some(30), Some(30), |s| mixers::add_rotate96(s, [7, 11, 15])),

    flawed("hw_bias", Some(28), Some(28), hardware::bias),
    flawed("hw_sticky", None, Some(29), hardware::sticky),
    flawed("hw_echo", None, Some(22), hardware::echo),
    flawed("hw_hum", Some(28), Some(25), hardware::hum),
    flawed("hw_weak_lane", None, Some(27), hardware::weak_lane),
    flawed("hw_frame_byte", Some(28), Some(28), hardware::frame_byte),
    flawed("hw_late_stall", None, Some(27), hardware::late_stall),
    flawed("hw_late_copy", None, Some(28), hardware::late_copy),
    flawed("hw_late_burst", None, Some(28), hardware::late_burst),
];
