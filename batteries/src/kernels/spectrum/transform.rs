//! Eight short transforms at once, each in its own lane of a vector, so that nothing is shuffled.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::TAU;

use pulp::{Simd, WithSimd};
use randlab_fft::num_complex::Complex;

use super::lanes::{Lanes, Point};
use crate::kernels::Bits;

/// e^(-2πi `steps` / `length`).
pub fn root_of_unity(steps: usize, length: usize) -> Complex<f64> {
    Complex::from_polar(1.0, -TAU * (steps % length) as f64 / length as f64)
}

/// The same for many steps, as the product of two that are looked up.
pub struct Roots {
    length: usize,
    coarse: Vec<Complex<f64>>,
    fine: Vec<Complex<f64>>,
}

impl Roots {
    const FINE: usize = 1024;

    pub fn new(length: usize) -> Self {
        let root = |steps| root_of_unity(steps, length);
        Self {
            length,
            coarse: (0..length).step_by(Self::FINE).map(root).collect(),
            fine: (0..Self::FINE.min(length)).map(root).collect(),
        }
    }

    #[inline]
    pub fn get(&self, steps: usize) -> Complex<f64> {
        let steps = steps % self.length;
        self.coarse[steps / Self::FINE] * self.fine[steps % Self::FINE]
    }
}

pub fn rounded(value: Complex<f64>) -> Complex<f32> {
    Complex::new(value.re as f32, value.im as f32)
}

/// Splits `length` into the radices that there are butterflies for, if it can be.
pub fn radices(mut length: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    for radix in [10, 8, 5, 4, 3, 2] {
        // Two passes of four are cheaper than eight and two.
        while length.is_multiple_of(radix) && (radix, length.trailing_zeros()) != (8, 4) {
            radices.push(radix);
            length /= radix;
        }
    }
    (length == 1).then_some(radices)
}

/// The radices of two lengths that are about equal, and whose product is `length`.
pub fn halves(length: usize) -> Option<[Vec<usize>; 2]> {
    let mut halves = [Vec::new(), Vec::new()];
    for radix in radices(length)? {
        let [first, second] = halves.each_ref().map(|half| half.iter().product::<usize>());
        halves[usize::from(second < first)].push(radix);
    }
    Some(halves)
}

/// A transform in place, by decimation in frequency. It leaves the bins out of order.
pub struct Transform {
    /// The radix of each pass, and the twiddle factors of its butterflies' outputs.
    passes: Vec<(usize, Vec<Complex<f32>>)>,
    /// The bin that ends up at each place.
    pub order: Vec<usize>,
}

impl Transform {
    pub fn new(radices: &[usize]) -> Self {
        let (mut passes, mut order) = (Vec::new(), vec![0]);
        for &radix in radices {
            let length = radix * order.len();
            let twiddle = |at: usize| rounded(root_of_unity(at / radix * (at % radix), length));
            passes.insert(0, (radix, (0..length).map(twiddle).collect()));
            order = (0..radix)
                .flat_map(|part| order.iter().map(move |bin| bin * radix + part))
                .collect();
        }
        Self { passes, order }
    }

    /// With the instruction set of `bits`.
    pub fn apply(&self, bits: &Bits, points: &mut [Point]) {
        (self.passes.iter()).for_each(|pass| run::<false>(bits, pass, points));
    }

    /// Takes its input in the order in which [`Self::apply`] leaves the bins, and leaves them in order.
    pub fn apply_to_scrambled(&self, bits: &Bits, points: &mut [Point]) {
        (self.passes.iter().rev()).for_each(|pass| run::<true>(bits, pass, points));
    }
}

/// Each kind of pass is a function of its own. Inlined together, they take minutes to compile.
fn run<const REVERSED: bool>(
    bits: &Bits,
    (radix, twiddles): &(usize, Vec<Complex<f32>>),
    points: &mut [Point],
) {
    let run = match radix {
        2 => Pass::<2, REVERSED>::run,
        3 => Pass::<3, REVERSED>::run,
        4 => Pass::<4, REVERSED>::run,
        5 => Pass::<5, REVERSED>::run,
        8 => Pass::<8, REVERSED>::run,
        _ => Pass::<10, REVERSED>::run,
    };
    run(bits, points, twiddles);
}

struct Pass<'a, const RADIX: usize, const REVERSED: bool>(&'a mut [Point], &'a [Complex<f32>]);

impl<const RADIX: usize, const REVERSED: bool> Pass<'_, RADIX, REVERSED> {
    #[inline(never)]
    fn run(bits: &Bits, points: &mut [Point], twiddles: &[Complex<f32>]) {
        bits.with_vectors(Pass::<RADIX, REVERSED>(points, twiddles));
    }
}

impl<const RADIX: usize, const REVERSED: bool> WithSimd for Pass<'_, RADIX, REVERSED> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        pass::<RADIX, REVERSED>(simd, self.0, self.1);
    }
}

#[inline(always)]
fn pass<const RADIX: usize, const REVERSED: bool>(
    simd: impl Simd,
    points: &mut [Point],
    twiddles: &[Complex<f32>],
) {
    let (twiddles, _) = twiddles.as_chunks::<RADIX>();
    let stride = twiddles.len();
    for block in points.chunks_exact_mut(RADIX * stride) {
        for (at, twiddles) in twiddles.iter().enumerate() {
            let mut values = [block[at].load(simd); RADIX];
            for part in 1..RADIX {
                values[part] = block[at + part * stride].load(simd);
            }
            if !REVERSED {
                butterfly(&mut values);
            }
            // The factors of a block's first butterfly are all 1, and the last pass has no other.
            if at > 0 {
                for part in 1..RADIX {
                    values[part] = values[part] * Lanes::splat(simd, twiddles[part]);
                }
            }
            if REVERSED {
                butterfly(&mut values);
            }
            for part in 0..RADIX {
                block[at + part * stride] = values[part].store();
            }
        }
    }
}

#[inline(always)]
fn butterfly<S: Simd, const RADIX: usize>(values: &mut [Lanes<S>; RADIX]) {
    match values[..] {
        [a, b] => values.copy_from_slice(&[a + b, a - b]),
        [a, b, c] => {
            // The sine of a third of a turn.
            let (second, third) =
                (a.add_scaled(b + c, -0.5)).minus_plus_i((b - c).scaled(0.866_025_4));
            values.copy_from_slice(&[a + (b + c), second, third]);
        }
        [a, b, c, d] => values.copy_from_slice(&four(a, b, c, d)),
        [a, b, c, d, e] => values.copy_from_slice(&five(a, b, c, d, e)),
        [a, b, c, d, e, f, g, h] => {
            let (even, odd) = (four(a, c, e, g), four(b, d, f, h));
            // An eighth of a turn, and three eighths with the opposite sign.
            let (one, three) = (odd[1].minus_plus_i(odd[1]).0, odd[3].minus_plus_i(odd[3]).1);
            (values[0], values[4]) = (even[0] + odd[0], even[0] - odd[0]);
            (values[2], values[6]) = even[2].minus_plus_i(odd[2]);
            values[1] = even[1].add_scaled(one, FRAC_1_SQRT_2);
            values[5] = even[1].add_scaled(one, -FRAC_1_SQRT_2);
            values[3] = even[3].add_scaled(three, -FRAC_1_SQRT_2);
            values[7] = even[3].add_scaled(three, FRAC_1_SQRT_2);
        }
        // Two and five share no factor, so this takes no twiddles (Good and Thomas).
        [a, b, c, d, e, f, g, h, i, j] => {
            let (even, odd) = (five(a, c, e, g, i), five(f, h, j, b, d));
            for at in 0..5 {
                values[6 * at % 10] = even[at] + odd[at];
                values[(6 * at + 5) % 10] = even[at] - odd[at];
            }
        }
        _ => {}
    }
}

#[inline(always)]
fn four<S: Simd>(a: Lanes<S>, b: Lanes<S>, c: Lanes<S>, d: Lanes<S>) -> [Lanes<S>; 4] {
    let (even, odd) = (a + c, b + d);
    let (second, fourth) = (a - c).minus_plus_i(b - d);
    [even + odd, second, even - odd, fourth]
}

#[inline(always)]
fn five<S: Simd>(a: Lanes<S>, b: Lanes<S>, c: Lanes<S>, d: Lanes<S>, e: Lanes<S>) -> [Lanes<S>; 5] {
    // The cosines and sines of a fifth and of two fifths of a turn.
    const COS: [f32; 2] = [0.309_017, -0.809_017];
    const SIN: [f32; 2] = [0.951_056_54, 0.587_785_24];
    let (outer, inner) = ([b + e, b - e], [c + d, c - d]);
    let (second, fifth) = (a.add_scaled(outer[0], COS[0]).add_scaled(inner[0], COS[1]))
        .minus_plus_i(outer[1].scaled(SIN[0]).add_scaled(inner[1], SIN[1]));
    let (third, fourth) = (a.add_scaled(outer[0], COS[1]).add_scaled(inner[0], COS[0]))
        .minus_plus_i(outer[1].scaled(SIN[1]).add_scaled(inner[1], -SIN[0]));
    [a + outer[0] + inner[0], second, third, fourth, fifth]
}
