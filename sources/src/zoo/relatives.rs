//! The members' families with other constants, moduli, lags, truncations and word sizes.

use super::arithmetic::{
    congruential, lagged, lehmer, ranrot, subtract_with_borrow, two_with_carry, with_carry,
};
use super::members::{MULTIPLIER_64, MULTIPLIER_128, Member, flawed};
use super::mixers::{self, counter32, counter64};
use super::stream::{Seed, Stream};
use super::{hardware, linear};

pub(super) const fn relative(name: &'static str, start: fn(Seed) -> Stream) -> Member {
    flawed(name, None, None, start)
}

/// Flawed sources, none of which has a target.
#[rustfmt::skip]
pub static RELATIVES: &[Member] = &[
    relative("lcg32_high8", |s| congruential::<1>(s, 69_069, 1, 24)),
    relative("lcg48_high8", |s| congruential::<1>(s, 0x5_deec_e66d, 11, 40)),
    relative("lcg64_high8", |s| congruential::<1>(s, MULTIPLIER_64, 1, 56)),
    relative("lcg64_high16", |s| congruential::<2>(s, MULTIPLIER_64, 1, 48)),
    relative("lcg128_high16", |s| congruential::<2>(s, MULTIPLIER_128, 1, 112)),
    relative("lcg128_high32", |s| congruential::<4>(s, MULTIPLIER_128, 1, 96)),
    relative("lcg128_high64", |s| congruential::<8>(s, 0xda94_2042_e4dd_58b5, 1, 64)),
    relative("lcg64_prime", |s| lehmer::<8>(s, 13_891_176_665_706_064_842, u64::MAX - 58, 0)),
    relative("minstd_high8", |s| lehmer::<1>(s, 16_807, (1 << 31) - 1, 23)),
    relative("minstd_low16", |s| lehmer::<2>(s, 16_807, (1 << 31) - 1, 0)),
    relative("mwc1616_other", |s| two_with_carry(s, [18_030, 30_903])),
    relative("mwc128", |s| with_carry::<8>(s, 0xffeb_b71d_94fc_daf9, 1)),
    relative("mwc256", |s| with_carry::<8>(s, 0xfff6_2cf2_ccc0_cdaf, 3)),
    relative("mwc_lag8", |s| with_carry::<4>(s, 716_514_398, 8)),
    relative("mwc_lag256", |s| with_carry::<4>(s, 809_430_660, 256)),
    relative("mwc_lag4096", |s| with_carry::<4>(s, 18_782, 4096)),
    relative("flea32_other", |s| mixers::flea32(s, [19, 11])),
    relative("ranrot11", |s| ranrot(s, [11, 7], [5, 27])),
    relative("ranrot55", |s| ranrot(s, [55, 24], [19, 11])),
    relative("ranrot17_wide", |s| lagged::<8, _, _>(s.wide, [17, 10], 0, |[a, b]| a.rotate_left(21).wrapping_add(b.rotate_left(43)))),

    relative("xorshift128_plus_low16", |s| linear::xorshift128_plus::<2>(s, 0)),
    relative("xorshift128_plus_from_bit1", |s| linear::xorshift128_plus::<4>(s, 1)),
    relative("xoshiro256_plus_rotated", |s| linear::xoshiro256(s, |[a, .., d]| a.wrapping_add(d).rotate_left(21))),
    relative("xoshiro128_plus_folded", linear::xoshiro128_plus_folded),
    relative("block_checksum", hardware::checksum),
    relative("twisted_44k", |s| lagged::<4, _, _>(s.narrow, [1391, 910, 23], 0, |[a, b, c]| a.rotate_left(1) ^ b >> 3 ^ c ^ c << 9)),

    relative("lagged55_high8", |s| lagged::<1, _, _>(s.narrow, [55, 24], 24, |[a, b]| a.wrapping_sub(b))),
    relative("lagged97_offset", |s| lagged::<2, _, _>(s.narrow, [97, 33], 16, |[a, b]| (!a).wrapping_sub(b).wrapping_add(0x9e37_79b9))),
    relative("lagged3217_high32", |s| lagged::<4, _, _>(s.wide, [3217, 576], 32, |[a, b]| b.wrapping_sub(a))),
    relative("lagged4423", |s| lagged::<8, _, _>(s.wide, [4423, 2098], 0, |[a, b]| a.wrapping_add(b))),
    relative("lagged23209_high32", |s| lagged::<4, _, _>(s.wide, [23_209, 9739], 32, |[a, b]| a.wrapping_add(b))),
    relative("lagged9689_xor", |s| lagged::<4, _, _>(s.narrow, [9689, 471], 0, |[a, b]| a ^ b)),
    relative("lagged_four_terms", |s| lagged::<4, _, _>(s.wide, [127, 89, 30], 32, |[a, b, c]| a.wrapping_add(b).wrapping_sub(c))),
    relative("subtract_with_borrow1220", |s| subtract_with_borrow(s, [1220, 1190])),

    relative("mulberry32_other", |s| counter32(s, 0x9e37_79b9, mixers::mulberry32)),
    relative("murmur32_counter", |s| counter32(s, 1, mixers::murmur32)),
    relative("murmur_counter_by3", |s| counter64(s, |n| mixers::murmur64(n.wrapping_mul(3)))),
    relative("add_rotate96_other", |s| mixers::add_rotate96(s, [9, 13, 19])),
];
