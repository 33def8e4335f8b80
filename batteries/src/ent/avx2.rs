//! ENT's points inside the circle with AVX2, whose byte shuffles the compiler does not find.

use std::arch::x86_64::__m256i;

use pulp::x86::V3;
use pulp::{Arch, cast};
use randlab_schema::stats::ent::{POINT_BYTES, RADIUS};

use super::Sums;

/// Four points are taken at a time, as two in each half of a vector.
const STEP: usize = 4 * POINT_BYTES;

/// Adds the hits in as much of `bytes` as `instructions` can, and returns the rest.
pub(super) fn add_hits<'a>(sums: &mut Sums, instructions: Arch, bytes: &'a [u8]) -> &'a [u8] {
    let simd: V3 = match instructions {
        Arch::V3(simd) => simd,
        Arch::V4(simd) => *simd,
        _ => return bytes,
    };
    let (steps, rest) = bytes.as_chunks();
    sums.hits += simd.vectorize(
        #[inline(always)]
        || hits(simd, steps),
    );
    rest
}

#[inline(always)]
fn hits(V3 { avx2, .. }: V3, steps: &[[u8; STEP]]) -> u64 {
    // Reverses three bytes into each 64-bit word. The second half is loaded four bytes early.
    let order = |first: u64| -> __m256i {
        let word = |at: u64| (!0 << 24) | (0x0000_0102 + 0x0001_0101 * (first + at));
        cast([word(0), word(6), word(4), word(10)])
    };
    let (x_order, y_order) = (order(0), order(3));
    let beyond: __m256i = cast([RADIUS * RADIUS + 1; 4]);
    let mut hits: __m256i = cast([0u64; 4]);
    for step in steps {
        let half = |at: usize| step[at..].as_chunks::<16>().0[0];
        let points: __m256i = cast([half(0), half(STEP - 16)]);
        let x = avx2._mm256_shuffle_epi8(points, x_order);
        let y = avx2._mm256_shuffle_epi8(points, y_order);
        let square =
            avx2._mm256_add_epi64(avx2._mm256_mul_epu32(x, x), avx2._mm256_mul_epu32(y, y));
        hits = avx2._mm256_sub_epi64(hits, avx2._mm256_cmpgt_epi64(beyond, square));
    }
    cast::<_, [u64; 4]>(hits).iter().sum()
}
