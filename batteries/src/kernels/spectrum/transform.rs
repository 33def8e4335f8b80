//! Eight short transforms at once, each in its own lane of a vector, so that nothing is shuffled.

use std::f64::consts::TAU;

use pulp::Simd;
use randlab_fft::num_complex::Complex;

use super::lanes::{Lanes, Point};

/// e^(-2πi `steps` / `length`).
pub fn root_of_unity(steps: usize, length: usize) -> Complex<f64> {
    Complex::from_polar(1.0, -TAU * (steps % length) as f64 / length as f64)
}

pub fn rounded(value: Complex<f64>) -> Complex<f32> {
    Complex::new(value.re as f32, value.im as f32)
}

/// Splits `length` into the radices that there are butterflies for, if it can be.
pub fn radices(mut length: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    for radix in [5, 4, 2] {
        while length.is_multiple_of(radix) {
            radices.push(radix);
            length /= radix;
        }
    }
    (length == 1).then_some(radices)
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

    #[inline(always)]
    pub fn apply(&self, simd: impl Simd, points: &mut [Point]) {
        for (radix, twiddles) in &self.passes {
            match radix {
                2 => pass::<2>(simd, points, twiddles),
                4 => pass::<4>(simd, points, twiddles),
                _ => pass::<5>(simd, points, twiddles),
            }
        }
    }
}

#[inline(always)]
fn pass<const RADIX: usize>(simd: impl Simd, points: &mut [Point], twiddles: &[Complex<f32>]) {
    let (twiddles, _) = twiddles.as_chunks::<RADIX>();
    let stride = twiddles.len();
    for block in points.chunks_exact_mut(RADIX * stride) {
        for (at, twiddles) in twiddles.iter().enumerate() {
            let mut values = [block[at].load(simd); RADIX];
            for part in 1..RADIX {
                values[part] = block[at + part * stride].load(simd);
            }
            butterfly(&mut values);
            // The factors of a block's first butterfly are all 1, and the last pass has no other.
            if at > 0 {
                for part in 1..RADIX {
                    values[part] = values[part] * Lanes::splat(simd, twiddles[part]);
                }
            }
            for part in 0..RADIX {
                block[at + part * stride] = values[part].store();
            }
        }
    }
}

/// The transform of 2, 4 or 5 points.
#[inline(always)]
fn butterfly<S: Simd>(values: &mut [Lanes<S>]) {
    // The cosines and sines of a fifth and of two fifths of a turn.
    const COS: [f32; 2] = [0.309_017, -0.809_017];
    const SIN: [f32; 2] = [0.951_056_54, 0.587_785_24];
    match values {
        [a, b] => (*a, *b) = (*a + *b, *a - *b),
        [a, b, c, d] => {
            let (even, odd) = (*a + *c, *b + *d);
            (*b, *d) = (*a - *c).minus_plus_i(*b - *d);
            (*a, *c) = (even + odd, even - odd);
        }
        [a, b, c, d, e] => {
            let (outer, inner) = ([*b + *e, *b - *e], [*c + *d, *c - *d]);
            (*b, *e) = (a.add_scaled(outer[0], COS[0]).add_scaled(inner[0], COS[1]))
                .minus_plus_i(outer[1].scaled(SIN[0]).add_scaled(inner[1], SIN[1]));
            (*c, *d) = (a.add_scaled(outer[0], COS[1]).add_scaled(inner[0], COS[0]))
                .minus_plus_i(outer[1].scaled(SIN[1]).add_scaled(inner[1], -SIN[0]));
            *a = *a + outer[0] + inner[0];
        }
        _ => {}
    }
}
