//! ENT's sums in loops that the compiler vectorises for any processor.

use randlab_schema::stats::ent::{POINT_BYTES, RADIUS};

use super::Sums;

/// Stays in the first-level cache, and keeps a sum of products within 32 bits.
const BLOCK_BYTES: usize = 24_576;

pub(super) fn add(sums: &mut Sums, instructions: pulp::Arch, bytes: &[u8]) {
    for (index, block) in bytes.chunks(BLOCK_BYTES).enumerate() {
        let following = &bytes[index * BLOCK_BYTES + 1..];
        #[cfg(target_arch = "x86_64")]
        let points = super::avx2::add_hits(sums, instructions, block);
        #[cfg(target_arch = "aarch64")]
        let points = super::neon::add_hits(sums, instructions, block);
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let points = block;
        instructions.dispatch(
            #[inline(always)]
            || {
                add_neighbours(sums, block, following);
                sums.hits += hits(points);
            },
        );
        add_counts(&mut sums.counts, block);
    }
}

#[inline(always)]
fn add_neighbours(sums: &mut Sums, block: &[u8], following: &[u8]) {
    let (mut products, mut touching) = (0u32, 0u16);
    for (&left, &right) in block.iter().zip(following) {
        products = products.wrapping_add(u32::from(left) * u32::from(right));
        touching = touching.wrapping_add(u16::from(left & (right >> 7)));
    }
    sums.products += u128::from(products);
    sums.touching_ones += u64::from(touching);
}

#[inline(always)]
fn hits(block: &[u8]) -> u64 {
    let is_hit = |&[a, b, c, d, e, f]: &[u8; POINT_BYTES]| {
        let x = u64::from(u32::from_be_bytes([a, b, c, d]) >> 8);
        let y = u64::from(u32::from_be_bytes([c, d, e, f])) & RADIUS;
        u64::from(x * x + y * y <= RADIUS * RADIUS)
    };
    block.as_chunks().0.iter().map(is_hit).sum()
}

/// Several tables, so that equal bytes do not wait for each other's increments.
fn add_counts(counts: &mut [u64; 256], block: &[u8]) {
    let mut tables = [[0u32; 256]; 4];
    let (words, rest) = block.as_chunks::<8>();
    for word in words {
        for (place, &byte) in word.iter().enumerate() {
            let count = &mut tables[place % 4][usize::from(byte)];
            *count = count.wrapping_add(1);
        }
    }
    for &byte in rest {
        counts[usize::from(byte)] += 1;
    }
    for table in tables {
        for (count, more) in counts.iter_mut().zip(table) {
            *count += u64::from(more);
        }
    }
}
