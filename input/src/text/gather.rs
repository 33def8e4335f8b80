//! Copies the digits out of a text, as their values, and drops what stands between them.

/// What a byte is, other than a digit with a value below 64.
pub const SEPARATOR: u8 = 0x80;
/// The `x` of `0x`, which drops the `0` before it.
pub const PREFIX: u8 = 0xc0;
pub const STRAY: u8 = 0x40;

/// Longer than needed, so that a 16-bit index needs no bounds check.
pub type Buffer = [u8; 1 << 16];

pub struct Gatherer {
    /// For each byte: what it is in the low 8 bits, and above them what it adds to the count of
    /// digits. A stray byte adds more than 16 bits hold, so that one test finds it afterwards.
    table: [i32; 256],
    /// What each ASCII byte is, in rows of 16 that each stand twice. A row is stored as its
    /// difference from the one before, since a shuffle finds a byte in every row up to its own.
    #[cfg(target_arch = "x86_64")]
    rows: [[u8; 32]; 8],
}

impl Gatherer {
    /// `class` gives a byte's value as a digit, or else what it is. Only ASCII may be other than stray.
    pub fn new(class: impl Fn(u8) -> u8) -> Self {
        let table = std::array::from_fn(|byte| match class(byte as u8) {
            SEPARATOR => i32::from(SEPARATOR),
            PREFIX => -1 << 8 | i32::from(PREFIX),
            STRAY => 1 << 24 | i32::from(STRAY),
            value => 1 << 8 | i32::from(value),
        });
        Self {
            table,
            #[cfg(target_arch = "x86_64")]
            rows: std::array::from_fn(|row| {
                std::array::from_fn(|at| {
                    let byte = (16 * row + at % 16) as u8;
                    class(byte) ^ byte.checked_sub(16).map_or(0, &class)
                })
            }),
        }
    }

    pub fn class(&self, byte: u8) -> u8 {
        self.table[usize::from(byte)] as u8
    }

    /// Appends the digits of a few kilobytes of `text` to the `count` in `digits`. Returns how many
    /// there are now, unless a byte was stray.
    pub fn gather(&self, text: &[u8], digits: &mut Buffer, count: usize) -> Option<usize> {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            let (blocks, rest) = text.as_chunks();
            let count = simd.vectorize(
                #[inline(always)]
                || self.avx2(simd, blocks, digits, count),
            )?;
            return self.portable(rest, digits, count);
        }
        self.portable(text, digits, count)
    }

    pub fn portable(&self, text: &[u8], digits: &mut Buffer, count: usize) -> Option<usize> {
        let mut count = count as i32;
        let entry = |byte: u8| self.table[usize::from(byte)];
        let mut take = |entry: i32| {
            digits[usize::from(count as u16)] = entry as u8;
            count += entry >> 8;
        };
        let (eights, rest) = text.as_chunks::<8>();
        // Eight loads and then their stores are a third faster than loads and stores in turn.
        for eight in eights {
            eight.map(entry).into_iter().for_each(&mut take);
        }
        rest.iter().copied().map(entry).for_each(take);
        u16::try_from(count).ok().map(usize::from)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn avx2(
        &self,
        simd: pulp::x86::V3,
        blocks: &[[u8; 32]],
        digits: &mut Buffer,
        mut count: usize,
    ) -> Option<usize> {
        use pulp::cast;

        /// For each mask of eight bytes, the shuffle that moves those bytes to the front.
        static SHUFFLES: std::sync::LazyLock<[u64; 256]> = std::sync::LazyLock::new(|| {
            let kept = |mask: usize| (0..8).rev().filter(move |bit| mask >> bit & 1 == 1);
            std::array::from_fn(|mask| kept(mask).fold(0, |shuffle, bit| shuffle << 8 | bit))
        });
        let (avx2, shuffles) = (simd.avx2, &*SHUFFLES);
        for &block in blocks {
            let (mut indexes, mut classes) = (cast(block), cast([0u8; 32]));
            for row in self.rows {
                classes =
                    avx2._mm256_xor_si256(classes, avx2._mm256_shuffle_epi8(cast(row), indexes));
                indexes = avx2._mm256_sub_epi8(indexes, cast([16u8; 32]));
            }
            let [non_ascii, dropped, special] =
                [cast(block), classes, avx2._mm256_add_epi8(classes, classes)].map(
                    #[inline(always)]
                    |bytes| avx2._mm256_movemask_epi8(bytes).cast_unsigned(),
                );
            if non_ascii | (special & !dropped) != 0 {
                return None;
            }
            count = count.checked_sub(special as usize & 1)?;
            let kept = !(dropped | special >> 1);
            for (eight, kept) in cast::<_, [u64; 4]>(classes)
                .into_iter()
                .zip(kept.to_le_bytes())
            {
                let shuffle = cast([shuffles[usize::from(kept)], 0]);
                let [front, _]: [[u8; 8]; 2] =
                    cast(simd.ssse3._mm_shuffle_epi8(cast([eight, 0]), shuffle));
                digits[count % (1 << 15)..][..8].copy_from_slice(&front);
                count += kept.count_ones() as usize;
            }
        }
        Some(count)
    }
}
