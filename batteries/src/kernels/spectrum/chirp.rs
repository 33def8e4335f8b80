//! A transform of any length in single precision, as a convolution of a convenient one (Bluestein).
//!
//! With the chirp c(j) = e^(-πi j² / points), bin k has the modulus of Σ x(j) c(j) / c(k - j). Only
//! the lower half of the bins is wanted, so a circle of 1.5 times the length holds the convolution.
//!
//! The circle is laid out in rows, and stored in strips of eight columns, one in each lane. First
//! the columns are transformed. Then eight rows at a time are transformed, filtered and transformed
//! back, and last the columns are. No step needs the frequencies in order.

use pulp::{Simd, WithSimd};
use randlab_fft::num_complex::Complex;

use super::lanes::{LANES, Lanes, Point, Reals, transpose};
use super::params::DftParams;
use super::summary::{Summary, Summing};
use super::transform::{Roots, Transform, halves, rounded};
use crate::kernels::Bits;

pub struct Chirp {
    params: DftParams,
    along_columns: Transform,
    along_rows: Transform,
    /// The chirp is a product of three factors. The first is for each row of each strip.
    chirp_of_strips: Vec<Complex<f32>>,
    /// The second is for each row, lane by lane.
    chirp_of_rows: Vec<Point>,
    /// The third is for each column. It passes through the first transform, and is joined with
    /// `twiddles`.
    chirped_twiddles: Vec<Point>,
    /// A twiddle factor is one for its column, lane by lane, times one for its column and eight rows.
    twiddles: Vec<Point>,
    shared_twiddles: Vec<Complex<f32>>,
    /// The transform of 1 / c, over the length of the circle.
    filter: Vec<Point>,
    /// The ±1 of each bit of a byte.
    signs: Box<[[f32; LANES]; 256]>,
}

#[derive(Default)]
pub struct Buffers {
    strips: Vec<Point>,
    /// Eight rows, one in each lane.
    rows: Vec<Point>,
}

impl Chirp {
    pub fn new(params: DftParams) -> Option<Self> {
        // With a last radix of eight, the frequencies of eight neighbouring rows are evenly spaced.
        let [along_columns, along_rows] =
            halves(params.tiles())?.map(|radices| Transform::new(&[&[LANES], &*radices].concat()));
        let (order, columns) = (&along_columns.order, along_rows.order.len());
        let length = order.len() * columns;
        let (circle, chirp) = (Roots::new(length), Roots::new(2 * params.points));
        let filled_rows = params.bits.div_ceil(columns);

        let of_strips = (0..columns).step_by(LANES).flat_map(|column| {
            let (chirp, starts) = (&chirp, (0..filled_rows).map(|row| row * columns));
            starts.map(move |start| rounded(chirp.get(start * (start + 2 * column))))
        });
        let of_row = |row| Point::rounded(|lane| chirp.get(2 * row * columns * lane));
        let twiddles = |factor: &dyn Fn(usize) -> Complex<f64>| {
            let of = |column| Point::rounded(|at| factor(column) * circle.get(column * order[at]));
            (0..columns).map(of).collect()
        };
        let shared = order.iter().step_by(LANES).flat_map(|&frequency| {
            let circle = &circle;
            (0..columns).map(move |column| rounded(circle.get(column * frequency)))
        });
        let sign = |byte: usize, bit: usize| if byte << bit & 0x80 == 0 { -1.0 } else { 1.0 };
        let mut plan = Self {
            params,
            chirp_of_strips: of_strips.collect(),
            chirp_of_rows: (0..filled_rows).map(of_row).collect(),
            chirped_twiddles: twiddles(&|column| chirp.get(column * column)),
            twiddles: twiddles(&|_| Complex::ONE),
            shared_twiddles: shared.collect(),
            filter: Vec::new(),
            signs: Box::new(std::array::from_fn(|byte| {
                std::array::from_fn(|bit| sign(byte, bit))
            })),
            along_columns,
            along_rows,
        };

        let mut buffers = Buffers::default();
        let scale = 1.0 / length as f64;
        for (strip, points) in plan.strips(&mut buffers).enumerate() {
            for (row, point) in points.iter_mut().enumerate() {
                *point = Point::rounded(|lane| {
                    let at = row * columns + strip * LANES + lane;
                    let lag = if 2 * at <= params.points {
                        at
                    } else {
                        length - at
                    };
                    chirp.get(lag * lag).conj() * scale
                });
            }
        }
        let bits = Bits::default();
        plan.filter = bits.with_vectors(Filter(&plan, &bits, &mut buffers));
        Some(plan)
    }

    /// A summary for each strip.
    pub fn summarize(&self, bits: &Bits, buffers: &mut Buffers) -> Vec<Summary> {
        bits.with_vectors(Convolution(self, bits, buffers))
    }

    /// After [`Self::summarize`]: the index and squared modulus of each counted bin of a strip.
    pub fn counted_bins(&self, strip: usize, buffers: &Buffers) -> Vec<(usize, f64)> {
        let points = &buffers.strips[strip * self.strip_tiles() * LANES..][..self.rows()];
        let starts = (strip * LANES..).step_by(self.columns());
        let bins = starts.zip(points).flat_map(|(start, point)| {
            let squares = point.load(pulp::Scalar::new()).squared_moduli();
            (start..).zip(squares.1.map(f64::from))
        });
        (bins.take_while(|&(index, _)| index < self.params.bins)).collect()
    }

    fn rows(&self) -> usize {
        self.along_columns.order.len()
    }

    fn columns(&self) -> usize {
        self.along_rows.order.len()
    }

    /// An odd number keeps the strips from crowding a few sets of the cache.
    fn strip_tiles(&self) -> usize {
        (self.rows() / LANES) | 1
    }

    fn strips<'a>(
        &self,
        buffers: &'a mut Buffers,
    ) -> impl Iterator<Item = &'a mut [Point]> + use<'a> {
        let (length, rows) = (self.strip_tiles() * self.columns(), self.rows());
        buffers.strips.resize(length, Point::default());
        buffers.rows.resize(self.columns(), Point::default());
        let strips = buffers.strips.chunks_mut(self.strip_tiles() * LANES);
        strips.map(move |strip| &mut strip[..rows])
    }

    /// Fills a strip with the signal, times the first two factors of the chirp.
    #[inline(always)]
    fn load(&self, simd: impl Simd, bits: &Bits, strip: usize, points: &mut [Point]) {
        let (filled, empty) = points.split_at_mut(self.chirp_of_rows.len());
        let factors =
            (self.chirp_of_strips[strip * filled.len()..].iter()).zip(&self.chirp_of_rows);
        let mut position = strip * LANES;
        for (point, (&shared, of_row)) in filled.iter_mut().zip(factors) {
            let mut signs = self.signs[usize::from(bits.byte(position / 8))];
            if position + LANES > bits.len() {
                let kept = bits.len().saturating_sub(position);
                signs = std::array::from_fn(|lane| if lane < kept { signs[lane] } else { 0.0 });
            }
            let chirp = of_row.load(simd) * Lanes::splat(simd, shared);
            *point = chirp.times(Reals(simd, signs)).store();
            position += self.columns();
        }
        empty.fill(Point::default());
    }

    /// Transforms the rows of one tile of each strip.
    #[inline(always)]
    fn transform_rows(
        &self,
        simd: impl Simd,
        bits: &Bits,
        tile: usize,
        twiddles: &[Point],
        buffers: &mut Buffers,
    ) {
        let tiles = buffers.strips.as_chunks::<LANES>().0[tile..].chunks(self.strip_tiles());
        let shared = self.shared_twiddles[tile * self.columns()..]
            .as_chunks::<LANES>()
            .0;
        let twiddles = twiddles.as_chunks::<LANES>().0.iter().zip(shared);
        let rows = buffers.rows.as_chunks_mut().0;
        for ((points, tiles), (twiddles, shared)) in rows.iter_mut().zip(tiles).zip(twiddles) {
            transpose(simd, &tiles[0], points);
            twiddle(simd, points, twiddles, shared);
        }
        self.along_rows.apply(bits, &mut buffers.rows);
    }

    /// The steps of [`Self::transform_rows`], in reverse.
    #[inline(always)]
    fn transform_rows_back(
        &self,
        simd: impl Simd,
        bits: &Bits,
        tile: usize,
        buffers: &mut Buffers,
    ) {
        self.along_rows.apply_to_scrambled(bits, &mut buffers.rows);
        let tiles =
            buffers.strips.as_chunks_mut::<LANES>().0[tile..].chunks_mut(self.strip_tiles());
        let shared = self.shared_twiddles[tile * self.columns()..]
            .as_chunks::<LANES>()
            .0;
        let twiddles = self.twiddles.as_chunks::<LANES>().0.iter().zip(shared);
        let rows = buffers.rows.as_chunks_mut().0;
        for ((points, tiles), (twiddles, shared)) in rows.iter_mut().zip(tiles).zip(twiddles) {
            tiles.get(1).into_iter().flatten().for_each(Point::prefetch);
            twiddle(simd, points, twiddles, shared);
            transpose(simd, points, &mut tiles[0]);
        }
    }
}

#[inline(always)]
fn twiddle(
    simd: impl Simd,
    points: &mut [Point; LANES],
    twiddles: &[Point; LANES],
    shared: &[Complex<f32>; LANES],
) {
    for at in 0..LANES {
        let twiddle = twiddles[at].load(simd) * Lanes::splat(simd, shared[at]);
        points[at] = (points[at].load(simd) * twiddle).store();
    }
}

/// Transforms what the strips hold.
struct Filter<'a>(&'a Chirp, &'a Bits, &'a mut Buffers);

impl WithSimd for Filter<'_> {
    type Output = Vec<Point>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Point> {
        let Self(plan, bits, buffers) = self;
        for points in plan.strips(buffers) {
            plan.along_columns.apply(bits, points);
        }
        let mut filter = Vec::with_capacity(plan.shared_twiddles.len());
        for tile in 0..plan.rows() / LANES {
            plan.transform_rows(simd, bits, tile, &plan.twiddles, buffers);
            filter.extend_from_slice(&buffers.rows);
        }
        filter
    }
}

struct Convolution<'a>(&'a Chirp, &'a Bits, &'a mut Buffers);

impl WithSimd for Convolution<'_> {
    type Output = Vec<Summary>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Summary> {
        let Self(plan, bits, buffers) = self;
        for (strip, points) in plan.strips(buffers).enumerate() {
            plan.load(simd, bits, strip, points);
            plan.along_columns.apply(bits, points);
        }
        for (tile, filter) in plan.filter.chunks(plan.columns()).enumerate() {
            plan.transform_rows(simd, bits, tile, &plan.chirped_twiddles, buffers);
            // With its parts swapped, a spectrum is inverted by a forward transform.
            for (point, filter) in buffers.rows.iter_mut().zip(filter) {
                *point = (point.load(simd) * filter.load(simd)).swapped().store();
            }
            plan.transform_rows_back(simd, bits, tile, buffers);
        }
        // Up to the middle bin, which is not counted but may be the peak.
        let wanted_rows = plan.params.points / 2 / plan.columns() + 1;
        let row = Reals::splat(simd, plan.columns() as f32);
        let mut summaries = Vec::new();
        for (strip, points) in plan.strips(buffers).enumerate() {
            plan.along_columns.apply_to_scrambled(bits, points);
            let mut summing = Summing::new(simd, plan.params);
            let mut indices = Reals::counting_from(simd, (strip * LANES) as f32);
            for point in &points[..wanted_rows] {
                summing.add(indices, point.load(simd).squared_moduli());
                indices = indices + row;
            }
            summaries.push(summing.finish());
        }
        summaries
    }
}
