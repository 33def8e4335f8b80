//! Kernels are written once and compiled twice: for AVX2 or NEON, chosen at run time, and portably.

use std::cell::Cell;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

pub const VECTOR_BYTES: usize = 32;

/// 32 bytes. Shifts work on four little-endian words.
pub trait Vector:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// A vector of the same kind as this one, which proves that the machine has its instructions.
    fn with(self, bytes: [u8; VECTOR_BYTES]) -> Self;

    fn bytes(self) -> [u8; VECTOR_BYTES];

    fn add_bytes(self, other: Self) -> Self;

    fn sub_bytes(self, other: Self) -> Self;

    /// All ones in each group of four bytes that is equal.
    fn equal_fours(self, other: Self) -> Self;

    /// A bit for each byte that is equal, the first lowest.
    fn equal_bytes(self, other: Self) -> u32;

    #[inline(always)]
    fn splat(self, byte: u8) -> Self {
        self.with([byte; VECTOR_BYTES])
    }

    #[inline(always)]
    fn load(self, bytes: &[u8], at: usize) -> Self {
        self.with(bytes[at..at + VECTOR_BYTES].as_chunks().0[0])
    }
}

/// Evaluates the body on the best instruction set, optionally with a [`Vector`] of zeros from which
/// to make others. What the body calls must be `#[inline(always)]` to share that set.
#[macro_export]
macro_rules! vectorized {
    (|| $body:expr) => {
        $crate::simd::vectorized!(|_zero| $body)
    };
    (|$zero:ident| $body:expr) => {
        match $crate::simd::Wide::zero() {
            Some($zero) => $zero.run(
                #[inline(always)]
                || $body,
            ),
            None => {
                let $zero = $crate::simd::Portable::default();
                $zero.run(|| $body)
            }
        }
    };
}

pub use vectorized;

macro_rules! operators {
    ($type:ty: $($name:ident<$other:ty>::$method:ident = $body:expr;)*) => {
        $(impl $name<$other> for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: $other) -> Self {
                apply(self, other, #[inline(always)] $body)
            }
        })*
    };
}

#[inline(always)]
fn apply<A, B>(a: A, b: B, operation: impl Fn(A, B) -> A) -> A {
    operation(a, b)
}

#[derive(Clone, Copy, Default)]
pub struct Portable([u64; 4]);

/// The top bit of each byte.
const TOPS: u64 = u64::from_le_bytes([0x80; 8]);

impl Portable {
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }

    #[inline(always)]
    fn words(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([combine(a, e), combine(b, f), combine(c, g), combine(d, h)])
    }
}

operators! { Portable:
    BitAnd<Self>::bitand = |a, b| a.words(b, u64::bitand);
    BitOr<Self>::bitor = |a, b| a.words(b, u64::bitor);
    BitXor<Self>::bitxor = |a, b| a.words(b, u64::bitxor);
    Shl<u32>::shl = |a, bits| a.words(a, |word, _| word << bits);
    Shr<u32>::shr = |a, bits| a.words(a, |word, _| word >> bits);
}

impl Vector for Portable {
    #[inline(always)]
    fn with(self, bytes: [u8; VECTOR_BYTES]) -> Self {
        let words = Self(pulp::cast(bytes));
        words.words(self, |word, _| u64::from_le(word))
    }

    #[inline(always)]
    fn bytes(self) -> [u8; VECTOR_BYTES] {
        pulp::cast(self.words(self, |word, _| word.to_le()).0)
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        self.words(other, |a, b| ((a & !TOPS) + (b & !TOPS)) ^ ((a ^ b) & TOPS))
    }

    #[inline(always)]
    fn sub_bytes(self, other: Self) -> Self {
        self.words(other, |a, b| ((a | TOPS) - (b & !TOPS)) ^ ((a ^ !b) & TOPS))
    }

    #[inline(always)]
    fn equal_fours(self, other: Self) -> Self {
        const LOW: u64 = u32::MAX as u64;
        self.words(other, |a, b| {
            let equal = |half: u64| if (a ^ b) & half == 0 { half } else { 0 };
            equal(LOW) | equal(!LOW)
        })
    }

    #[inline(always)]
    fn equal_bytes(self, other: Self) -> u32 {
        let masks = self.words(other, |a, b| {
            let unequal = (((a ^ b) & !TOPS) + !TOPS) | (a ^ b);
            gather_low_bits((!unequal & TOPS) >> 7).into()
        });
        let [a, b, c, d] = masks.0;
        (a | b << 8 | c << 16 | d << 24) as u32
    }
}

/// The lowest bit of each byte.
pub(crate) const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);

/// Eight bytes that are each 0 or 1, as the bits of one byte, the first lowest.
#[inline(always)]
pub fn gather_low_bits(bytes: u64) -> u8 {
    (bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Moves each bit to the bottom of a byte of its own, the top bit to the lowest byte.
#[inline(always)]
pub(crate) fn spread_bits(byte: u8) -> u64 {
    u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & LOW_BITS
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use Portable as Wide;
#[cfg(target_arch = "x86_64")]
pub use avx2::Avx2 as Wide;
#[cfg(target_arch = "aarch64")]
pub use neon::Neon as Wide;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl Portable {
    pub fn zero() -> Option<Self> {
        None
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::__m256i;

    use pulp::cast;
    use pulp::x86::V3;

    use super::*;

    #[derive(Clone, Copy)]
    pub struct Avx2(V3, __m256i);

    impl Avx2 {
        #[inline]
        pub fn zero() -> Option<Self> {
            if PORTABLE.get() {
                return None;
            }
            V3::try_new().map(|simd| Self(simd, cast([0u8; VECTOR_BYTES])))
        }

        #[inline(always)]
        pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
            self.0.vectorize(kernel)
        }
    }

    operators! { Avx2:
        BitAnd<Self>::bitand = |a, b| Self(a.0, a.0.avx2._mm256_and_si256(a.1, b.1));
        BitOr<Self>::bitor = |a, b| Self(a.0, a.0.avx2._mm256_or_si256(a.1, b.1));
        BitXor<Self>::bitxor = |a, b| Self(a.0, a.0.avx2._mm256_xor_si256(a.1, b.1));
        Shl<u32>::shl = |a, bits| Self(a.0, a.0.avx2._mm256_sllv_epi64(a.1, cast([u64::from(bits); 4])));
        Shr<u32>::shr = |a, bits| Self(a.0, a.0.avx2._mm256_srlv_epi64(a.1, cast([u64::from(bits); 4])));
    }

    impl Vector for Avx2 {
        #[inline(always)]
        fn with(self, bytes: [u8; VECTOR_BYTES]) -> Self {
            Self(self.0, cast(bytes))
        }

        #[inline(always)]
        fn bytes(self) -> [u8; VECTOR_BYTES] {
            cast(self.1)
        }

        #[inline(always)]
        fn add_bytes(self, other: Self) -> Self {
            Self(self.0, self.0.avx2._mm256_add_epi8(self.1, other.1))
        }

        #[inline(always)]
        fn sub_bytes(self, other: Self) -> Self {
            Self(self.0, self.0.avx2._mm256_sub_epi8(self.1, other.1))
        }

        #[inline(always)]
        fn equal_fours(self, other: Self) -> Self {
            Self(self.0, self.0.avx2._mm256_cmpeq_epi32(self.1, other.1))
        }

        #[inline(always)]
        fn equal_bytes(self, other: Self) -> u32 {
            let avx2 = self.0.avx2;
            avx2._mm256_movemask_epi8(avx2._mm256_cmpeq_epi8(self.1, other.1)) as u32
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::uint8x16_t;

    use pulp::cast;
    use pulp::core_arch::aarch64::Neon as Instructions;

    use super::*;

    /// Two registers.
    #[derive(Clone, Copy)]
    pub struct Neon(Instructions, [uint8x16_t; 2]);

    /// Applies an instruction to each half.
    macro_rules! halves {
        ($instruction:ident, $a:expr, $b:expr) => {{
            let (Neon(neon, [a, b]), [c, d]) = ($a, $b.1);
            let halves = [
                neon.$instruction(cast(a), cast(c)),
                neon.$instruction(cast(b), cast(d)),
            ];
            Neon(neon, cast(halves))
        }};
    }

    impl Neon {
        #[inline]
        pub fn zero() -> Option<Self> {
            if PORTABLE.get() {
                return None;
            }
            Instructions::try_new().map(|neon| Self(neon, cast([0u8; VECTOR_BYTES])))
        }

        /// All code is compiled with NEON.
        #[inline(always)]
        pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
    }

    operators! { Neon:
        BitAnd<Self>::bitand = |a, b| halves!(vandq_u8, a, b);
        BitOr<Self>::bitor = |a, b| halves!(vorrq_u8, a, b);
        BitXor<Self>::bitxor = |a, b| halves!(veorq_u8, a, b);
        Shl<u32>::shl = |a, bits| halves!(vshlq_u64, a, a.with(cast([i64::from(bits); 4])));
        Shr<u32>::shr = |a, bits| halves!(vshlq_u64, a, a.with(cast([-i64::from(bits); 4])));
    }

    impl Vector for Neon {
        #[inline(always)]
        fn with(self, bytes: [u8; VECTOR_BYTES]) -> Self {
            Self(self.0, cast(bytes))
        }

        #[inline(always)]
        fn bytes(self) -> [u8; VECTOR_BYTES] {
            cast(self.1)
        }

        #[inline(always)]
        fn add_bytes(self, other: Self) -> Self {
            halves!(vaddq_u8, self, other)
        }

        #[inline(always)]
        fn sub_bytes(self, other: Self) -> Self {
            halves!(vsubq_u8, self, other)
        }

        #[inline(always)]
        fn equal_fours(self, other: Self) -> Self {
            halves!(vceqq_u32, self, other)
        }

        #[inline(always)]
        fn equal_bytes(self, other: Self) -> u32 {
            // Each byte keeps its own bit of eight, and three sums of neighbours join them.
            let own_bits = self.with(cast([0x8040_2010_0804_0201u64; 4]));
            let Self(neon, [low, high]) = halves!(vceqq_u8, self, other) & own_bits;
            let twos = neon.vpaddq_u8(low, high);
            let fours = neon.vpaddq_u8(twos, twos);
            cast::<_, [u32; 4]>(neon.vpaddq_u8(fours, fours))[0]
        }
    }
}

thread_local!(static PORTABLE: Cell<bool> = const { Cell::new(false) });

/// Runs `check` with this thread's kernels on each instruction set that the machine has.
pub fn on_each_instruction_set(mut check: impl FnMut()) {
    for portable in [true, false] {
        PORTABLE.set(portable);
        check();
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn every_operation_gives_what_a_loop_gives() {
        on_each_instruction_set(|| {
            for bits in 0..64 {
                let noise = TestSource::Chacha20.bytes(3 * VECTOR_BYTES, bits.into());
                let [a, other, chance]: [[u8; VECTOR_BYTES]; 3] =
                    noise.as_chunks().0.try_into().unwrap();
                let b = std::array::from_fn(|at| if chance[at] < 64 { other[at] } else { a[at] });
                let found = vectorized!(|zero| {
                    let (a, b) = (zero.with(a), zero.with(b));
                    let vectors = [
                        a & b,
                        a | b,
                        a ^ b,
                        a.add_bytes(b),
                        a.sub_bytes(b),
                        a << bits,
                        a >> bits,
                        a.equal_fours(b),
                    ];
                    (vectors.map(Vector::bytes), a.equal_bytes(b))
                });
                let each = |byte: fn(u8, u8) -> u8| std::array::from_fn(|at| byte(a[at], b[at]));
                let shifted = |shift: fn(u64, u32) -> u64| {
                    std::array::from_fn(|at| {
                        shift(u64::from_le_bytes(a.as_chunks().0[at / 8]), bits).to_le_bytes()
                            [at % 8]
                    })
                };
                let fours = std::array::from_fn(|at| {
                    0xff * u8::from(a[at & !3..][..4] == b[at & !3..][..4])
                });
                let vectors = [
                    each(u8::bitand),
                    each(u8::bitor),
                    each(u8::bitxor),
                    each(u8::wrapping_add),
                    each(u8::wrapping_sub),
                    shifted(u64::shl),
                    shifted(u64::shr),
                    fours,
                ];
                let equal = (0..VECTOR_BYTES).map(|at| u32::from(a[at] == b[at]) << at);
                assert_eq!(found, (vectors, equal.sum()));
            }
        });
    }
}
