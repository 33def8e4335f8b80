//! Plain Rust that is compiled once for each instruction set, and the vector that it works on.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use pulp::Arch;

/// The widest instruction set that the machine has.
#[cfg(not(test))]
pub fn arch() -> Arch {
    Arch::new()
}

#[cfg(test)]
pub use tests::{arch, on_each_instruction_set};

/// Runs `kernel`, which must be marked `#[inline(always)]` with all that it calls.
#[inline(always)]
pub fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    arch().dispatch(kernel)
}

/// 32 bytes as four little-endian words.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Vector(pub [u64; 4]);

impl Vector {
    pub const BYTES: usize = 32;

    #[inline(always)]
    pub fn load(bytes: &[u8], at: usize) -> Self {
        let (words, _) = bytes[at..at + Self::BYTES].as_chunks();
        let word = u64::from_le_bytes;
        Self([
            word(words[0]),
            word(words[1]),
            word(words[2]),
            word(words[3]),
        ])
    }

    /// Every byte the same.
    #[inline(always)]
    pub fn splat(byte: u8) -> Self {
        Self([u64::from_le_bytes([byte; 8]); 4])
    }

    #[inline(always)]
    pub fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([combine(a, e), combine(b, f), combine(c, g), combine(d, h)])
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; Self::BYTES] {
        let [a, b, c, d] = self.0;
        pulp::cast([a.to_le(), b.to_le(), c.to_le(), d.to_le()])
    }
}

macro_rules! word_by_word {
    ($($name:ident $method:ident),*; $($shift:ident $by:ident),*) => {
        $(impl $name for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        })*
        $(impl $shift<u32> for Vector {
            type Output = Self;

            #[inline(always)]
            fn $by(self, bits: u32) -> Self {
                self.zip(self, |word, _| word.$by(bits))
            }
        })*
    };
}

word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor; Shl shl, Shr shr);

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use pulp::Arch;

    thread_local!(static CHOSEN: Cell<Arch> = Cell::new(Arch::new()));

    pub fn arch() -> Arch {
        CHOSEN.get()
    }

    /// Runs `check` with this thread's kernels on each instruction set that the machine has.
    pub fn on_each_instruction_set(mut check: impl FnMut()) {
        let mut sets = vec![Arch::Scalar];
        #[cfg(target_arch = "x86_64")]
        sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
        sets.push(Arch::new());
        for set in sets {
            CHOSEN.set(set);
            check();
        }
    }
}
