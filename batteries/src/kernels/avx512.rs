//! Compiles plain loops a third time, for processors whose AVX-512 also counts and shuffles bits.
//!
//! Older ones lower their clock for it, and are better served by AVX2.

#![allow(unsafe_code)]

/// Proves that the processor has the instructions.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

macro_rules! with_features {
    ($($feature:tt)*) => {
        impl Avx512 {
            #[inline]
            pub fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }

            #[inline(always)]
            pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
                $(#[target_feature(enable = $feature)])*
                fn with_avx512<T>(kernel: impl FnOnce() -> T) -> T {
                    kernel()
                }
                // SAFETY: only `detect` makes this type.
                unsafe { with_avx512(kernel) }
            }
        }
    };
}

with_features!(
    "avx512bw" "avx512cd" "avx512dq" "avx512vl" "avx512vbmi" "avx512vbmi2" "avx512bitalg"
    "avx512vpopcntdq" "gfni" "bmi1" "bmi2" "lzcnt" "popcnt"
);
