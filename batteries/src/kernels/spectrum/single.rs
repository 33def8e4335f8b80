//! The partial transforms with remainders 1 to 8, in single precision, one in each of eight lanes.
//!
//! Their points are laid out as a near square, whose lines and then whose columns are transformed
//! (the "four-step" method). Each of those short transforms stays in the fastest cache.

use pulp::{Simd, WithSimd};
use randlab_fft::num_complex::Complex;

use super::lanes::{LANES, Lanes, Point, Reals};
use super::params::{DftParams, MAX_ROWS};
use super::partial::row_sums;
use super::transform::{Transform, radices, root_of_unity, rounded};
use crate::kernels::Bits;

/// The square is stored in strips of this many columns, so that reading one column after another
/// stays within the second-level cache and few pages.
const STRIP: usize = 4;

/// The weighted sum over eight rows, for each byte of a column; then the same for the next eight.
type RowSums = [[Point; 256]; 2];

pub struct SinglePrecision {
    params: DftParams,
    /// For the columns that reach into the stream's last, partial row, and for the others.
    row_sums: Box<[RowSums; 2]>,
    first: Transform,
    second: Transform,
    /// The twiddle factor of each input of the first transform, and of the second.
    first_twiddles: Vec<Point>,
    second_twiddles: Vec<Point>,
    /// A further factor for each input of each second transform, which all lanes share.
    shared_twiddles: Vec<Complex<f32>>,
}

#[derive(Default)]
pub struct Buffers {
    /// The outputs of the first transforms.
    square: Vec<Point>,
    /// The points of one short transform.
    points: Vec<Point>,
}

/// What the bins of one second transform hold, in squared moduli.
pub struct Summary {
    pub below: u64,
    /// The least difference between a bin and the threshold.
    pub closest_squared: f64,
    pub peak_squared: f64,
}

impl SinglePrecision {
    /// Nothing unless [`DftParams::suits_single_precision`].
    pub fn new(params: DftParams) -> Option<Self> {
        let radices = radices(params.columns()).filter(|_| params.suits_single_precision())?;
        let [first, second] = [0, 1].map(|half| {
            let radices: Vec<usize> = radices.iter().copied().skip(half).step_by(2).collect();
            Transform::new(&radices)
        });
        let twiddles = |count: usize, stride: usize| {
            let root =
                |at: usize, lane: usize| root_of_unity(at * stride * (lane + 1), params.points);
            let lanes = |at: usize| Point::rounded(|lane| root(at, lane));
            (0..count).map(lanes).collect()
        };
        let lines = second.order.len();
        let shared = first.order.iter().flat_map(|&bin| {
            (0..lines).map(move |line| rounded(root_of_unity(bin * line, params.columns())))
        });
        let sums: Vec<_> = (1..=LANES).map(|bin| row_sums(params, bin)).collect();
        let sums = |part: usize, half: usize| {
            let lanes = |byte: usize| Point::rounded(|lane| sums[lane][part][half][byte]);
            std::array::from_fn(lanes)
        };
        Some(Self {
            params,
            row_sums: Box::new([0, 1].map(|part| [sums(part, 0), sums(part, 1)])),
            first_twiddles: twiddles(first.order.len(), lines),
            second_twiddles: twiddles(lines, 1),
            shared_twiddles: shared.collect(),
            first,
            second,
        })
    }

    /// The number of second transforms.
    fn groups(&self) -> usize {
        self.first.order.len()
    }

    /// The rows of a strip. An odd number keeps the strips from crowding a few sets of the cache.
    fn strip_length(&self) -> usize {
        self.second.order.len() | 1
    }

    /// Does all the transforms, and returns a summary for each of the second ones.
    pub fn summarize(
        &self,
        bits: &Bits,
        planes: &[Vec<u8>; 2],
        buffers: &mut Buffers,
    ) -> Vec<Summary> {
        struct Kernel<'a>(&'a SinglePrecision, &'a [Vec<u8>; 2], &'a mut Buffers);
        impl WithSimd for Kernel<'_> {
            type Output = Vec<Summary>;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> Vec<Summary> {
                let Self(single, planes, buffers) = self;
                single.transform_lines(simd, planes, buffers);
                let mut summaries = Vec::with_capacity(single.groups());
                for group in 0..single.groups() {
                    summaries.push(single.summarize_group(simd, group, buffers));
                }
                summaries
            }
        }
        bits.with_vectors(Kernel(self, planes, buffers))
    }

    /// After [`Self::summarize`]: the index and squared modulus of each counted bin of a group.
    /// They may differ from what was summarised, but only within the bound on the error.
    pub fn counted_bins(&self, group: usize, buffers: &mut Buffers) -> Vec<(usize, f64)> {
        let simd = pulp::Scalar::new();
        self.transform_column(simd, group, buffers);
        let lanes = buffers.points.iter().enumerate().flat_map(|(place, bin)| {
            let squares = bin.load(simd).squared_moduli();
            self.indices(simd, group, place)
                .1
                .into_iter()
                .zip(squares.1)
        });
        let bins = lanes.map(|(index, square)| (index as usize, square.into()));
        bins.filter(|&(index, _)| index < self.params.bins)
            .collect()
    }

    #[inline(always)]
    fn transform_lines(&self, simd: impl Simd, planes: &[Vec<u8>; 2], buffers: &mut Buffers) {
        let Buffers { square, points } = buffers;
        let lines = self.second.order.len();
        let long_columns = self.params.bits % self.params.columns();
        let width = self.groups().next_multiple_of(STRIP);
        let strip_length = self.strip_length();
        square.resize(strip_length * width, Point::default());
        points.resize(width, Point::default());
        // Local slices stay in registers, whatever is stored in the loop.
        let (square, row_sums) = (square.as_mut_slice(), &*self.row_sums);
        let planes = planes
            .each_ref()
            .map(|plane| &plane[..self.params.columns()]);
        for line in 0..lines {
            for (at, (point, twiddle)) in points.iter_mut().zip(&self.first_twiddles).enumerate() {
                let column = at * lines + line;
                let [low, high] = &row_sums[usize::from(column >= long_columns)];
                let sum = low[usize::from(planes[0][column])].load(simd)
                    + high[usize::from(planes[1][column])].load(simd);
                *point = (sum * twiddle.load(simd)).store();
                square[(at / STRIP * strip_length + line) * STRIP + at % STRIP].prefetch();
            }
            self.first.apply(simd, &mut points[..self.groups()]);
            let (strips, _) = square.as_chunks_mut::<STRIP>();
            for (strip, piece) in points.as_chunks().0.iter().enumerate() {
                strips[strip * strip_length + line] = *piece;
            }
        }
    }

    #[inline(always)]
    fn transform_column(&self, simd: impl Simd, group: usize, buffers: &mut Buffers) {
        let Buffers { square, points } = buffers;
        let lines = self.second.order.len();
        points.resize(lines, Point::default());
        let strip = &square.as_chunks::<STRIP>().0[group / STRIP * self.strip_length()..];
        let twiddles = (self.second_twiddles.iter()).zip(&self.shared_twiddles[group * lines..]);
        for ((point, piece), (twiddle, &shared)) in points.iter_mut().zip(strip).zip(twiddles) {
            let twiddle = twiddle.load(simd) * Lanes::splat(simd, shared);
            *point = (piece[group % STRIP].load(simd) * twiddle).store();
        }
        self.second.apply(simd, points);
    }

    /// The indices of the bins at one place in a group, or of their mirror images if those are
    /// lower. The last lane holds both of each such pair. Single precision is exact to 2^24.
    #[inline(always)]
    fn indices<S: Simd>(&self, simd: S, group: usize, place: usize) -> Reals<S> {
        let order = self.first.order[group] + self.second.order[place] * self.groups();
        let indices = Reals::splat(simd, (MAX_ROWS * order) as i32 as f32)
            + Reals(simd, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
        let mut mirror = Reals::splat(simd, self.params.points as f32);
        mirror.1[LANES - 1] = f32::MAX;
        indices.min(mirror - indices)
    }

    #[inline(always)]
    fn summarize_group(&self, simd: impl Simd, group: usize, buffers: &mut Buffers) -> Summary {
        self.transform_column(simd, group, buffers);
        let threshold = Reals::splat(simd, self.params.threshold_squared as f32);
        let (bins, zero) = (
            Reals::splat(simd, self.params.bins as f32),
            Reals::splat(simd, 0.0),
        );
        let (mut below, mut closest, mut peak) = (zero, threshold, zero);
        let ahead = (group + STRIP) * self.strip_length();
        for (place, bin) in buffers.points.iter().enumerate() {
            if let Some(later) = buffers.square.get(ahead + place) {
                later.prefetch();
            }
            let square = bin.load(simd).squared_moduli();
            let beyond = self.indices(simd, group, place) - bins;
            below = below + beyond.max(square - threshold).is_negative();
            closest = closest.min((square - threshold).abs());
            peak = peak.max(square);
        }
        Summary {
            below: below.1.into_iter().sum::<f32>() as u64,
            closest_squared: closest.1.into_iter().fold(f32::MAX, f32::min).into(),
            peak_squared: peak.1.into_iter().fold(0.0, f32::max).into(),
        }
    }
}
