//! Sources whose faults show late, or not at all, to the counts of a fixed battery.

use super::arithmetic::{congruential, far_carry, scrambled_carry, with_carry};
use super::ciphers;
use super::combined::{self, joined, lcg32, lcg64, minstd, mwc32, weyl32, xorshift32, xorshift64};
use super::members::{MULTIPLIER_128, Member, flawed};
use super::relatives::relative;
use super::small::{self, multiply48, permuted_counter};
use super::triangular::{inversive, iterated, quadratic, square_or, xor_multiply};

/// Those that have published figures. PractRand ran on them to 2^34 bytes.
#[rustfmt::skip]
pub static LONG: &[Member] = &[
    flawed("mixer32_high16", Some(30), Some(29), |s| permuted_counter::<2>(s.narrow[0].into(), 32, 15, 0x2c1b_3c6d)),
    flawed("mixer34_high16", Some(32), Some(31), |s| permuted_counter::<2>(s.wide[0], 34, 17, 0x2_b6e1_c3d5)),
    flawed("multiply48_counter", Some(27), Some(27), |s| multiply48(s, 0x6a09, 9)),
    flawed("square_or64_high32", Some(32), Some(32), |s| iterated::<4>(s, 32, |x| square_or(x, 0x1000_0005))),
    flawed("mwc_lag3001", None, Some(23), |s| far_carry(s, 5_115, 3_001, 0)),
    flawed("mwc_lag20011", None, Some(23), |s| far_carry(s, 123_462, 20_011, !0)),
    flawed("quadratic128_high64", None, Some(20), |s| quadratic::<8>(s, 64)),
    flawed("xor_multiply64_high32", None, None, |s| iterated::<4>(s, 32, xor_multiply)),
    flawed("shuffled_lcg64", None, None, combined::shuffled),
    flawed("speck_9_rounds", None, None, ciphers::speck::<9>),
    flawed("sfc16", None, None, small::sfc16),
    flawed("rc4", None, None, ciphers::rc4),
];

/// Four families that are hard to tell from random: small states, multiply-with-carry with long
/// lags or small words, maps in which no bit depends on a higher one, and two weak generators joined.
#[rustfmt::skip]
pub static LONG_RELATIVES: &[Member] = &[
    relative("small_mixer30_high8", |s| permuted_counter::<1>(s.wide[0], 30, 15, 0x2c1b_3c6d)),
    relative("small_mixer36_high32", |s| permuted_counter::<4>(s.wide[0], 36, 18, 0x9_b6e1_c3d5)),
    relative("small_mixer40_high32", |s| permuted_counter::<4>(s.wide[0], 40, 20, 0xd9_b6e1_c3d5)),
    relative("small_multiply48", |s| multiply48(s, 0x9e35, 7)),
    relative("small_xoroshiro32", small::xoroshiro32),
    relative("small_pcg16", small::pcg16),
    relative("small_jsf16", small::jsf16),
    relative("small_middle_square", small::middle_square),

    relative("carry8_lag1111", |s| with_carry::<1>(s, 249, 1_111)),
    relative("carry16_lag777", |s| with_carry::<2>(s, 65_184, 777)),
    relative("carry32_lag1038", |s| with_carry::<4>(s, 611_373_678, 1_038)),
    relative("carry32_lag4691", |s| far_carry(s, 8_193, 4_691, 0)),
    relative("carry32_lag8222", |s| far_carry(s, 4_294_957_665, 8_222, 0)),
    relative("carry64_lag2500", |s| with_carry::<8>(s, 0xffeb_b71d_94fc_daf9, 2_500)),
    relative("carry8_scrambled32", |s| scrambled_carry::<1, 3>(s, 228)),
    relative("carry8_scrambled40", |s| scrambled_carry::<1, 4>(s, 227)),
    relative("carry16_scrambled48", |s| scrambled_carry::<2, 2>(s, 52_563)),

    relative("map_lcg128_high8", |s| congruential::<1>(s, MULTIPLIER_128, 1, 120)),
    relative("map_quadratic64_high32", |s| quadratic::<4>(s, 32)),
    relative("map_quadratic64_high8", |s| quadratic::<1>(s, 56)),
    relative("map_quadratic128_high16", |s| quadratic::<2>(s, 112)),
    relative("map_inversive64_high32", |s| iterated::<4>(s, 32, inversive)),
    relative("map_square_or5_high32", |s| iterated::<4>(s, 32, |x| square_or(x, 5))),
    relative("map_square_or48_high16", |s| iterated::<2>(s, 32, |x| square_or(x, 0x40_0105))),
    relative("map_xor_multiply40_high16", |s| iterated::<2>(s, 24, xor_multiply)),

    relative("sum_lcg32_xorshift32", |s| joined::<4>(s, (lcg32, xorshift32), |a, b| a + b)),
    relative("sum_lcg32_xorshift32_high16", |s| joined::<2>(s, (lcg32, xorshift32), |a, b| (a + b) >> 16)),
    relative("sum_lcg64_xorshift64_high32", |s| joined::<4>(s, (lcg64, xorshift64), |a, b| a.wrapping_add(b) >> 32)),
    relative("sum_weyl32_xorshift32_high16", |s| joined::<2>(s, (weyl32, xorshift32), |a, b| (a + b) >> 16)),
    relative("sum_lcg32_xor_minstd_high16", |s| joined::<2>(s, (lcg32, minstd), |a, b| a >> 16 ^ b >> 15)),
    relative("sum_lcg64_mwc32", |s| joined::<4>(s, (lcg64, mwc32::<36_969>), |a, b| (a >> 32) + b)),
    relative("sum_mwc32_xor_mwc32", |s| joined::<2>(s, (mwc32::<61_578>, mwc32::<63_885>), |a, b| a ^ b)),
];
