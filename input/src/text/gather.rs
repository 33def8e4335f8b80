//! Copies the digits out of a text, as their values, and drops what stands between them.

use super::Buffer;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use super::shuffles::Shuffler;

/// What a byte is, other than a digit with a value below 64.
pub const SEPARATOR: u8 = 0x80;
/// The `x` of `0x`, which drops the `0` before it.
pub const PREFIX: u8 = 0xc0;
pub const STRAY: u8 = 0x40;

pub struct Gatherer {
    /// For each byte: what it is in the low 8 bits, and above them what it adds to the count of
    /// digits. A stray byte adds more than 16 bits hold, so that one test finds it afterwards.
    table: [i32; 256],
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    wide: Option<Shuffler>,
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
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            wide: Shuffler::new(class),
        }
    }

    pub fn class(&self, byte: u8) -> u8 {
        self.table[usize::from(byte)] as u8
    }

    /// Appends the digits of a few kilobytes of `text` to the `count` in `digits`. Returns how many
    /// there are now, unless a byte was stray.
    pub fn gather(&self, text: &[u8], digits: &mut Buffer, count: usize) -> Option<usize> {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if let Some(wide) = &self.wide {
            let (blocks, rest) = text.as_chunks();
            let count = wide.gather(blocks, digits, count)?;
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
}
