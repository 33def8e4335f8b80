//! The partial transforms with remainders 1 to 8, in single precision, one in each of eight lanes.
//!
//! Their points are laid out as a near square, whose lines and then whose columns are transformed
//! (the "four-step" method). Each of those short transforms stays in the fastest cache.

use pulp::{Simd, WithSimd};
use randlab_fft::num_complex::Complex;

use super::lanes::{LANES, Lanes, Point, Reals};
use super::params::{DftParams, MAX_ROWS};
use super::summary::{Summary, Summing};
use super::transform::{Roots, Transform, halves, root_of_unity, rounded};
use crate::kernels::Bits;

/// The square is stored in strips of this many columns, so that reading one column after another
/// stays within the second-level cache and few pages.
const STRIP: usize = 4;

/// For each four rows, their weighted sum for each four bits of a column. Tables for whole bytes
/// would not fit the fastest cache.
type RowSums = [[Point; 16]; 4];

/// The bytes of so many lines are fetched together, since those of one line lie far apart.
const FETCHED: usize = 8;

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

impl SinglePrecision {
    /// For 16 rows, and a number of columns that there are radices for.
    pub fn new(params: DftParams) -> Option<Self> {
        let [first, second] = halves(params.columns())?.map(|radices| Transform::new(&radices));
        let twiddles = |count: usize, stride: usize| {
            let root =
                |at: usize, lane: usize| root_of_unity(at * stride * (lane + 1), params.points);
            let lanes = |at: usize| Point::rounded(|lane| root(at, lane));
            (0..count).map(lanes).collect()
        };
        let lines = second.order.len();
        let (roots, roots_of_rows) = (&Roots::new(params.columns()), Roots::new(MAX_ROWS));
        let shared = (first.order.iter())
            .flat_map(|&bin| (0..lines).map(move |line| rounded(roots.get(bin * line))));
        let sum = |filled_rows: usize, first_row: usize, bits: usize| {
            let sign = |row: usize| (bits >> (row - first_row) & 1) as f64 * 2.0 - 1.0;
            let weight = |row, lane| roots_of_rows.get(row * (lane + 1)) * sign(row);
            let rows = first_row..filled_rows.min(first_row + 4);
            Point::rounded(|lane| rows.clone().map(|row| weight(row, lane)).sum())
        };
        let sums =
            |rows| [0, 4, 8, 12].map(|first| std::array::from_fn(|bits| sum(rows, first, bits)));
        let whole_rows = params.bits / params.columns();
        Some(Self {
            params,
            row_sums: Box::new([whole_rows + 1, whole_rows].map(sums)),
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
        struct Kernel<'a>(
            &'a SinglePrecision,
            &'a Bits,
            &'a [Vec<u8>; 2],
            &'a mut Buffers,
        );
        impl WithSimd for Kernel<'_> {
            type Output = Vec<Summary>;

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) -> Vec<Summary> {
                let Self(single, bits, planes, buffers) = self;
                single.transform_lines(simd, bits, planes, buffers);
                let mut summaries = Vec::with_capacity(single.groups());
                for group in 0..single.groups() {
                    summaries.push(single.summarize_group(simd, bits, group, buffers));
                }
                summaries
            }
        }
        bits.with_vectors(Kernel(self, bits, planes, buffers))
    }

    /// After [`Self::summarize`]: the index and squared modulus of each counted bin of a group.
    /// They may differ from what was summarised, but only within the bound on the error.
    pub fn counted_bins(
        &self,
        bits: &Bits,
        group: usize,
        buffers: &mut Buffers,
    ) -> Vec<(usize, f64)> {
        let simd = pulp::Scalar::new();
        self.transform_column(simd, bits, group, buffers);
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
    fn transform_lines(
        &self,
        simd: impl Simd,
        bits: &Bits,
        planes: &[Vec<u8>; 2],
        buffers: &mut Buffers,
    ) {
        let Buffers { square, points } = buffers;
        let lines = self.second.order.len();
        let long_columns = self.params.bits % self.params.columns();
        let width = self.groups().next_multiple_of(STRIP);
        let strip_length = self.strip_length();
        square.resize(strip_length * width, Point::default());
        points.resize(width, Point::default());
        // Local slices stay in registers, whatever is stored in the loop.
        let (square, row_sums) = (square.as_mut_slice(), &*self.row_sums);
        let mut fetched = vec![[[0; FETCHED]; 2]; self.groups()];
        for line in 0..lines {
            if line % FETCHED == 0 {
                for (bytes, column) in fetched.iter_mut().zip((line..).step_by(lines)) {
                    bytes[0].copy_from_slice(&planes[0][column..][..FETCHED]);
                    bytes[1].copy_from_slice(&planes[1][column..][..FETCHED]);
                }
            }
            let inputs = self.first_twiddles.iter().zip(&fetched);
            for (at, (point, (twiddle, bytes))) in points.iter_mut().zip(inputs).enumerate() {
                let [a, b, c, d] = &row_sums[usize::from(at * lines + line >= long_columns)];
                let (low, high) = (
                    usize::from(bytes[0][line % FETCHED]),
                    usize::from(bytes[1][line % FETCHED]),
                );
                let sum = (a[low % 16].load(simd) + b[low / 16].load(simd))
                    + (c[high % 16].load(simd) + d[high / 16].load(simd));
                *point = (sum * twiddle.load(simd)).store();
                square[(at / STRIP * strip_length + line) * STRIP + at % STRIP].prefetch();
            }
            self.first.apply(bits, &mut points[..self.groups()]);
            let (strips, _) = square.as_chunks_mut::<STRIP>();
            for (strip, piece) in points.as_chunks().0.iter().enumerate() {
                strips[strip * strip_length + line] = *piece;
            }
        }
    }

    #[inline(always)]
    fn transform_column(&self, simd: impl Simd, bits: &Bits, group: usize, buffers: &mut Buffers) {
        let Buffers { square, points } = buffers;
        let lines = self.second.order.len();
        points.resize(lines, Point::default());
        let strip = &square.as_chunks::<STRIP>().0[group / STRIP * self.strip_length()..];
        let twiddles = (self.second_twiddles.iter()).zip(&self.shared_twiddles[group * lines..]);
        for ((point, piece), (twiddle, &shared)) in points.iter_mut().zip(strip).zip(twiddles) {
            let twiddle = twiddle.load(simd) * Lanes::splat(simd, shared);
            *point = (piece[group % STRIP].load(simd) * twiddle).store();
        }
        self.second.apply(bits, points);
    }

    /// The indices of the bins at one place in a group, or of their mirror images if those are
    /// lower. The last lane holds both of each such pair. Single precision is exact to 2^24.
    #[inline(always)]
    fn indices<S: Simd>(&self, simd: S, group: usize, place: usize) -> Reals<S> {
        let order = self.first.order[group] + self.second.order[place] * self.groups();
        let indices = Reals::counting_from(simd, (MAX_ROWS * order + 1) as i32 as f32);
        let mut mirror = Reals::splat(simd, self.params.points as f32);
        mirror.1[LANES - 1] = f32::MAX;
        indices.min(mirror - indices)
    }

    #[inline(always)]
    fn summarize_group(
        &self,
        simd: impl Simd,
        bits: &Bits,
        group: usize,
        buffers: &mut Buffers,
    ) -> Summary {
        self.transform_column(simd, bits, group, buffers);
        let mut summing = Summing::new(simd, self.params);
        let ahead = (group + STRIP) * self.strip_length();
        for (place, bin) in buffers.points.iter().enumerate() {
            if let Some(later) = buffers.square.get(ahead + place) {
                later.prefetch();
            }
            let indices = self.indices(simd, group, place);
            summing.add(indices, bin.load(simd).squared_moduli());
        }
        summing.finish()
    }
}
