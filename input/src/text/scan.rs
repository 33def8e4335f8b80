//! Finds bytes and tokens 32 bytes at a time.
//!
//! A loop over single bytes mispredicts a branch at the end of nearly every value. Here each block
//! becomes a mask without any.

/// Longer blocks gain little on tokens, and are wasted on the short rows of a table.
const BLOCK: usize = u32::BITS as usize;

pub struct ByteSet<const N: usize> {
    members: [u8; N],
    table: [bool; 256],
}

impl<const N: usize> ByteSet<N> {
    pub const fn new(members: [u8; N]) -> Self {
        let (mut table, mut index) = ([false; 256], 0);
        while index < N {
            table[members[index] as usize] = true;
            index += 1;
        }
        Self { members, table }
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.table[usize::from(byte)]
    }

    /// Bit K is set if byte K of `text` is a member. Bytes past its end count as members.
    #[inline(always)]
    fn mask(&self, text: &[u8]) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if let (Some(block), Some(sse2)) = (
            text.first_chunk::<BLOCK>(),
            pulp::core_arch::x86::Sse2::try_new(),
        ) {
            let (mut halves, bytes) = (
                pulp::cast::<_, [_; 2]>([0u8; BLOCK]),
                pulp::cast::<_, [_; 2]>(*block),
            );
            for member in self.members {
                for (found, bytes) in halves.iter_mut().zip(bytes) {
                    let same = sse2._mm_cmpeq_epi8(bytes, sse2._mm_set1_epi8(member.cast_signed()));
                    *found = sse2._mm_or_si128(*found, same);
                }
            }
            return (sse2._mm_movemask_epi8(halves[0]) | sse2._mm_movemask_epi8(halves[1]) << 16)
                .cast_unsigned();
        }
        #[cfg(target_arch = "aarch64")]
        if let (Some(block), Some(neon)) = (
            text.first_chunk::<BLOCK>(),
            pulp::core_arch::aarch64::Neon::try_new(),
        ) {
            let found = pulp::cast::<_, [_; 2]>(*block).map(|bytes| {
                let same = self
                    .members
                    .map(|member| neon.vceqq_u8(bytes, pulp::cast([member; 16])));
                same.into_iter()
                    .fold(pulp::cast([0u8; 16]), |a, b| neon.vorrq_u8(a, b))
            });
            return neon_mask(neon, found);
        }
        let block = text[..text.len().min(BLOCK)].iter().rev();
        block.fold(!0, |mask, &byte| mask << 1 | u32::from(self.contains(byte)))
    }

    /// The offset of each member in `text`, and then some from its length on.
    #[inline(always)]
    pub fn positions(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        set_bits(
            text.len(),
            #[inline(always)]
            |start| self.mask(&text[start..]),
        )
    }

    /// The pieces of `text` between members, each with its offset. None is empty.
    #[inline(always)]
    pub fn split<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = (usize, &'a [u8])> {
        let mut before = !0;
        let mut edges = set_bits(
            text.len(),
            #[inline(always)]
            move |start| {
                let mask = self.mask(&text[start..]);
                mask ^ (mask << 1 | std::mem::replace(&mut before, mask) >> (BLOCK - 1))
            },
        );
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let start = edges.next()?;
                Some((start, &text[start..edges.next()?]))
            },
        )
    }
}

/// A bit for each byte that is all ones, the first lowest.
#[cfg(target_arch = "aarch64")]
#[inline(always)]
pub fn neon_mask(
    neon: pulp::core_arch::aarch64::Neon,
    halves: [std::arch::aarch64::uint8x16_t; 2],
) -> u32 {
    // Each byte keeps its own bit of eight, and three sums of neighbours join them.
    let own_bits = pulp::cast([0x8040_2010_0804_0201u64; 2]);
    let [low, high] = halves.map(|half| neon.vandq_u8(half, own_bits));
    let twos = neon.vpaddq_u8(low, high);
    let fours = neon.vpaddq_u8(twos, twos);
    pulp::cast::<_, [u32; 4]>(neon.vpaddq_u8(fours, fours))[0]
}

/// The offsets of the set bits in the masks of a text of `length` bytes, and of its end.
#[inline(always)]
fn set_bits(length: usize, mut mask_at: impl FnMut(usize) -> u32) -> impl Iterator<Item = usize> {
    let (mut next_block, mut mask) = (0, 0u32);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while mask == 0 {
                if next_block > length {
                    return None;
                }
                (mask, next_block) = (mask_at(next_block), next_block + BLOCK);
            }
            let at = next_block - BLOCK + mask.trailing_zeros() as usize;
            mask &= mask - 1;
            Some(at)
        },
    )
}
