//! Compiles plain loops for each instruction set, AVX-512 among them.
//!
//! That is taken only where it also counts and shuffles bits. Older processors lower their clock for
//! it, and are better served by AVX2.

use pulp::Arch;

/// Runs `kernel` with the best set. It, and all that it calls, must be `#[inline(always)]`.
#[inline(always)]
pub fn widest<T>(kernel: impl FnOnce() -> T) -> T {
    run(best(), kernel)
}

pub(crate) fn best() -> Arch {
    match Arch::new() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(avx512) if !avx512::is_recent() => Arch::V3(*avx512),
        set => set,
    }
}

/// Each set that this processor has, for the tests of a kernel against its twin.
#[cfg(test)]
pub(crate) fn all() -> impl Iterator<Item = Arch> {
    let sets = [
        Some(Arch::Scalar),
        Some(Arch::new()),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(Arch::V3),
    ];
    sets.into_iter().flatten()
}

/// The bound matters. A closure that is given straight to [`Arch::dispatch`] is called through a shim
/// that may not be inlined, and is then compiled without the instruction set.
#[inline(always)]
pub(crate) fn run<T>(set: Arch, kernel: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return match set {
        #[allow(unsafe_code)]
        // SAFETY: the guard has detected the features.
        Arch::V4(_) if avx512::is_recent() => unsafe { avx512::run(kernel) },
        Arch::V4(avx512) => pulp::x86::V3::vectorize(*avx512, kernel),
        Arch::V3(avx2) => avx2.vectorize(kernel),
        _ => kernel(),
    };
    #[cfg(not(target_arch = "x86_64"))]
    set.dispatch(kernel)
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    macro_rules! with_features {
        ($($feature:tt)*) => {
            #[inline]
            pub fn is_recent() -> bool {
                $(is_x86_feature_detected!($feature))&&*
            }

            #[inline]
            $(#[target_feature(enable = $feature)])*
            pub fn run<T>(kernel: impl FnOnce() -> T) -> T {
                kernel()
            }
        };
    }

    with_features!(
        "avx512bw" "avx512cd" "avx512dq" "avx512vl" "avx512vbmi" "avx512vbmi2" "avx512bitalg"
        "avx512vpopcntdq" "bmi1" "bmi2" "lzcnt" "popcnt"
    );
}
