//! ENT's points inside the circle with NEON, whose byte shuffles the compiler does not find.

use std::arch::aarch64::{uint8x16_t, uint32x4_t, uint64x2_t};

use pulp::{Arch, cast};
use randlab_schema::stats::ent::{POINT_BYTES, RADIUS};

use super::Sums;

/// Four points are taken at a time, from two vectors that overlap.
const STEP: usize = 4 * POINT_BYTES;

/// Adds the hits in as much of `bytes` as `instructions` can, and returns the rest.
pub(super) fn add_hits<'a>(sums: &mut Sums, instructions: Arch, bytes: &'a [u8]) -> &'a [u8] {
    let Arch::Neon(simd) = instructions else {
        return bytes;
    };
    let neon = simd.neon;
    // Reverses three bytes into each 32-bit word: two of x, then two of y.
    let order = |first: u32| -> uint8x16_t {
        cast([0, 6, 3, 9].map(|at| 0xff00_0102 + 0x0001_0101 * (first + at)))
    };
    let halves = [(0, order(0)), (STEP - 16, order(4))];
    let limit: uint64x2_t = cast([RADIUS * RADIUS; 2]);
    let mut hits: uint64x2_t = cast([0u64; 2]);
    let (steps, rest) = bytes.as_chunks::<STEP>();
    for step in steps {
        for (at, order) in halves {
            let half = cast(step[at..].as_chunks::<16>().0[0]);
            let both: uint32x4_t = cast(neon.vqtbl1q_u8(half, order));
            let x = neon.vget_low_u32(both);
            let square = neon.vmlal_high_u32(neon.vmull_u32(x, x), both, both);
            hits = neon.vsubq_u64(hits, neon.vcleq_u64(square, limit));
        }
    }
    sums.hits += neon.vaddvq_u64(hits);
    rest
}
