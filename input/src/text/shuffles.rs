//! Gathers digits 32 bytes at a time, with the byte shuffles of AVX2 or NEON.

use std::sync::LazyLock;

use pulp::cast;

use super::Buffer;
#[cfg(target_arch = "x86_64")]
pub use avx2::Shuffler;
#[cfg(target_arch = "aarch64")]
pub use neon::Shuffler;

type Block = [u8; 32];

#[inline(always)]
fn gather_blocks(
    wide: &Shuffler,
    blocks: &[Block],
    digits: &mut Buffer,
    mut count: usize,
) -> Option<usize> {
    /// For each mask of eight bytes, the shuffle that moves those bytes to the front.
    static SHUFFLES: LazyLock<[u64; 256]> = LazyLock::new(|| {
        let kept = |mask: usize| (0..8).rev().filter(move |bit| mask >> bit & 1 == 1);
        std::array::from_fn(|mask| kept(mask).fold(0, |shuffle, bit| shuffle << 8 | bit))
    });
    let shuffles = &*SHUFFLES;
    for &block in blocks {
        let classes = wide.classes(block);
        let non_ascii = wide.top_bits(block);
        let (dropped, special) = (wide.top_bits(classes), wide.top_bits(wide.doubled(classes)));
        if non_ascii | (special & !dropped) != 0 {
            return None;
        }
        count = count.checked_sub(special as usize & 1)?;
        let kept = !(dropped | special >> 1);
        for (eight, kept) in cast::<_, [u64; 4]>(classes)
            .into_iter()
            .zip(kept.to_le_bytes())
        {
            let front = wide.shuffle(eight, shuffles[usize::from(kept)]);
            digits[count % (1 << 15)..][..8].copy_from_slice(&front);
            count += kept.count_ones() as usize;
        }
    }
    Some(count)
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use pulp::x86::V3;

    use super::*;

    pub struct Shuffler {
        simd: V3,
        /// What each ASCII byte is, in rows of 16 that each stand twice. A row is stored as its
        /// difference from the one before, since a shuffle finds a byte in every row up to its own.
        rows: [Block; 8],
    }

    impl Shuffler {
        pub fn new(class: impl Fn(u8) -> u8) -> Option<Self> {
            let rows = std::array::from_fn(|row| {
                std::array::from_fn(|at| {
                    let byte = (16 * row + at % 16) as u8;
                    class(byte) ^ byte.checked_sub(16).map_or(0, &class)
                })
            });
            V3::try_new().map(|simd| Self { simd, rows })
        }

        pub fn gather(&self, blocks: &[Block], digits: &mut Buffer, count: usize) -> Option<usize> {
            self.simd.vectorize(
                #[inline(always)]
                || gather_blocks(self, blocks, digits, count),
            )
        }

        #[inline(always)]
        pub(super) fn classes(&self, block: Block) -> Block {
            let avx2 = self.simd.avx2;
            let (mut indexes, mut classes) = (cast(block), cast([0u8; 32]));
            for row in self.rows {
                classes =
                    avx2._mm256_xor_si256(classes, avx2._mm256_shuffle_epi8(cast(row), indexes));
                indexes = avx2._mm256_sub_epi8(indexes, cast([16u8; 32]));
            }
            cast(classes)
        }

        #[inline(always)]
        pub(super) fn doubled(&self, block: Block) -> Block {
            cast(self.simd.avx2._mm256_add_epi8(cast(block), cast(block)))
        }

        #[inline(always)]
        pub(super) fn top_bits(&self, block: Block) -> u32 {
            self.simd
                .avx2
                ._mm256_movemask_epi8(cast(block))
                .cast_unsigned()
        }

        #[inline(always)]
        pub(super) fn shuffle(&self, eight: u64, order: u64) -> [u8; 8] {
            let shuffled = self
                .simd
                .ssse3
                ._mm_shuffle_epi8(cast([eight, 0]), cast([order, 0]));
            cast::<_, [[u8; 8]; 2]>(shuffled)[0]
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::{uint8x16_t, uint8x16x4_t};

    use pulp::core_arch::aarch64::Neon;

    use super::*;
    use crate::text::scan::neon_mask;

    pub struct Shuffler {
        neon: Neon,
        /// What each ASCII byte is.
        tables: [uint8x16x4_t; 2],
    }

    #[inline(always)]
    fn halves(block: Block, operation: impl Fn(uint8x16_t) -> uint8x16_t) -> [uint8x16_t; 2] {
        cast::<_, [uint8x16_t; 2]>(block).map(operation)
    }

    impl Shuffler {
        pub fn new(class: impl Fn(u8) -> u8) -> Option<Self> {
            let classes: [u8; 128] = std::array::from_fn(|byte| class(byte as u8));
            let tables = cast::<_, [[uint8x16_t; 4]; 2]>(classes)
                .map(|[a, b, c, d]| uint8x16x4_t(a, b, c, d));
            Neon::try_new().map(|neon| Self { neon, tables })
        }

        pub fn gather(&self, blocks: &[Block], digits: &mut Buffer, count: usize) -> Option<usize> {
            gather_blocks(self, blocks, digits, count)
        }

        #[inline(always)]
        pub(super) fn classes(&self, block: Block) -> Block {
            let (neon, [low, high]) = (self.neon, self.tables);
            // The second look-up keeps the first one's result where its index is past the table.
            cast(halves(block, |bytes| {
                let beyond = neon.vsubq_u8(bytes, cast([64u8; 16]));
                neon.vqtbx4q_u8(neon.vqtbl4q_u8(low, bytes), high, beyond)
            }))
        }

        #[inline(always)]
        pub(super) fn doubled(&self, block: Block) -> Block {
            cast(halves(block, |bytes| self.neon.vaddq_u8(bytes, bytes)))
        }

        #[inline(always)]
        pub(super) fn top_bits(&self, block: Block) -> u32 {
            neon_mask(
                self.neon,
                halves(block, |bytes| self.neon.vcltzq_s8(cast(bytes))),
            )
        }

        #[inline(always)]
        pub(super) fn shuffle(&self, eight: u64, order: u64) -> [u8; 8] {
            cast(self.neon.vtbl1_u8(cast(eight), cast(order)))
        }
    }
}
