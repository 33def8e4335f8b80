//! Eight real or complex numbers side by side, in single precision.

use std::array;
use std::ops::{Add, Mul, Sub};

use pulp::Simd;
use randlab_fft::num_complex::Complex;

pub const LANES: usize = 8;

/// A real number in each lane, and the instructions with which to work on them.
#[derive(Clone, Copy)]
pub struct Reals<S>(pub S, pub [f32; LANES]);

/// Applies an operation of [`Simd`] lane by lane, on as many vectors as that takes.
macro_rules! each {
    ($first:expr, $second:expr, $third:expr, |$simd:ident, $a:ident, $b:pat_param, $c:pat_param| $result:expr) => {{
        let (Reals(simd, mut first), second, third) = ($first, $second.1, $third.1);
        const { assert!(S::F32_LANES <= LANES) };
        let others = (S::as_simd_f32s(&second).0, S::as_simd_f32s(&third).0);
        let results = S::as_mut_simd_f32s(&mut first).0;
        let mut at = 0;
        while at < const { LANES / S::F32_LANES } {
            let ($simd, $a, $b, $c) = (simd, results[at], others.0[at], others.1[at]);
            (results[at], at) = ($result, at + 1);
        }
        Reals(simd, first)
    }};
}

impl<S: Simd> Reals<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(simd, [value; LANES])
    }

    #[inline(always)]
    pub fn counting_from(simd: S, first: f32) -> Self {
        Self::splat(simd, first) + Self(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
    }

    /// `self + a b`.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        each!(self, a, b, |simd, sum, a, b| simd.mul_add_e_f32s(a, b, sum))
    }

    /// `self - a b`.
    #[inline(always)]
    fn sub_product(self, a: Self, b: Self) -> Self {
        each!(self, a, b, |simd, sum, a, b| simd
            .negate_mul_add_e_f32s(a, b, sum))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        each!(self, other, other, |simd, a, b, _| simd.min_f32s(a, b))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        each!(self, other, other, |simd, a, b, _| simd.max_f32s(a, b))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each!(self, self, self, |simd, a, _, _| simd.abs_f32s(a))
    }

    /// 1 where it is negative, and 0 elsewhere.
    #[inline(always)]
    pub fn is_negative(self) -> Self {
        let (zero, one) = (Self::splat(self.0, 0.0), Self::splat(self.0, 1.0));
        each!(self, zero, one, |simd, a, zero, one| {
            simd.select_f32s(simd.less_than_f32s(a, zero), one, zero)
        })
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $name for Reals<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(self, other, other, |simd, a, b, _| simd.$instruction(a, b))
            }
        }
    };
}

operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);

/// The real and the imaginary parts of [`Lanes`] in memory, where they fill one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Point([f32; LANES], [f32; LANES]);

impl Point {
    pub fn rounded(value: impl Fn(usize) -> Complex<f64>) -> Self {
        let values: [Complex<f64>; LANES] = array::from_fn(value);
        Self(
            values.map(|value| value.re as f32),
            values.map(|value| value.im as f32),
        )
    }

    /// Starts to bring it into the cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads and changes nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(self).cast());
        }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        Lanes(Reals(simd, self.0), Reals(simd, self.1))
    }
}

/// Exchanges the points and the lanes of a tile.
#[inline(always)]
pub fn transpose<S: Simd>(_: S, from: &[Point; LANES], to: &mut [Point; LANES]) {
    #[cfg(target_arch = "x86_64")]
    if S::F32_LANES == LANES
        && let Some(pulp::x86::V3 { avx, .. }) = pulp::x86::V3::try_new()
    {
        use std::arch::x86_64::__m256;
        // Each quarter of the real parts, and of the imaginary ones, is a square of four by four.
        for part in 0..2 {
            for half in [0, 4] {
                let mut rows: [__m256; 4] = pulp::cast([0f32; 4 * LANES]);
                for (at, row) in rows.iter_mut().enumerate() {
                    let four =
                        |point: &Point| [&point.0, &point.1][part].as_chunks::<4>().0[half / 4];
                    *row = pulp::cast([four(&from[at]), four(&from[at + 4])]);
                }
                for _ in 0..2 {
                    rows = [
                        avx._mm256_unpacklo_ps(rows[0], rows[2]),
                        avx._mm256_unpackhi_ps(rows[0], rows[2]),
                        avx._mm256_unpacklo_ps(rows[1], rows[3]),
                        avx._mm256_unpackhi_ps(rows[1], rows[3]),
                    ];
                }
                for (Point(re, im), row) in to[half..].iter_mut().zip(rows) {
                    *[re, im][part] = pulp::cast(row);
                }
            }
        }
        return;
    }
    for (lane, to) in to.iter_mut().enumerate() {
        for (at, from) in from.iter().enumerate() {
            (to.0[at], to.1[at]) = (from.0[lane], from.1[lane]);
        }
    }
}

/// A complex number in each lane: the real parts, and the imaginary parts.
#[derive(Clone, Copy)]
pub struct Lanes<S>(Reals<S>, Reals<S>);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Complex<f32>) -> Self {
        Self(Reals::splat(simd, value.re), Reals::splat(simd, value.im))
    }

    #[inline(always)]
    pub fn store(self) -> Point {
        Point(self.0.1, self.1.1)
    }

    #[inline(always)]
    pub fn squared_moduli(self) -> Reals<S> {
        (self.0 * self.0).add_product(self.1, self.1)
    }

    #[inline(always)]
    pub fn scaled(self, factor: f32) -> Self {
        self.times(Reals::splat(self.0.0, factor))
    }

    #[inline(always)]
    pub fn times(self, factors: Reals<S>) -> Self {
        Self(self.0 * factors, self.1 * factors)
    }

    /// With the real and imaginary parts exchanged.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self(self.1, self.0)
    }

    #[inline(always)]
    pub fn add_scaled(self, other: Self, factor: f32) -> Self {
        let factor = Reals::splat(self.0.0, factor);
        Self(
            self.0.add_product(other.0, factor),
            self.1.add_product(other.1, factor),
        )
    }

    /// `self - i other` and `self + i other`.
    #[inline(always)]
    pub fn minus_plus_i(self, other: Self) -> (Self, Self) {
        (
            Self(self.0 + other.1, self.1 - other.0),
            Self(self.0 - other.1, self.1 + other.0),
        )
    }
}

impl<S: Simd> Add for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<S: Simd> Sub for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<S: Simd> Mul for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(
            (self.0 * other.0).sub_product(self.1, other.1),
            (self.0 * other.1).add_product(self.1, other.0),
        )
    }
}
