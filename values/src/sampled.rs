//! The values of a law as words.

use randlab_schema::{Grid, Law, ValueKind};

use crate::coding::{Coding, below, filler};
use crate::curve::Curve;
use crate::grid::{LEAST_RESOLUTION, Points};
use crate::origins;
use crate::rounding::{Digits, Rounding};
use crate::table::ALL_WORDS;

/// How many top bits of F(x) are kept; filler takes the place of the rest. A sound sampler may start
/// from 32 random bits for a double and 24 for anything shorter, and each cell needs many of those.
pub const DOUBLE_BITS: u32 = 28;
const ROUNDED_BITS: u32 = 18;

/// A cell that is this many bits narrower than a class lies in one class 98 times in 100. A source
/// that has this many bits more than are kept fills the classes evenly enough.
const SPARE_BITS: u32 = 6;

/// The most bits that are taken of a grid's points.
const POINT_BITS: u32 = 32;

/// The last bits of a float are the noise of its arithmetic, so floats that differ in no others
/// share a cell.
const DOUBLE_NOISE: u32 = 8;
const SINGLE_NOISE: u32 = 2;

/// A sampler that works in single floats is off by up to this many times their epsilon.
const SINGLE_ERROR: f64 = 3.0;

pub struct Sampled {
    curve: Curve,
    first: i64,
    rounding: Rounding,
    /// -log2 of the chance of the commonest value.
    resolution: f64,
    kept_bits: u32,
    /// That of F(x).
    grid: Option<Grid>,
    /// Its points, if each value tells which one it came from.
    points: Option<Points>,
}

impl Sampled {
    /// `head` holds the first values, which show how all were rounded. Nothing else is taken from
    /// them. `first` is the value of the first of `weights`, `places` the usual number of decimal
    /// places in a text, and `width` the `--bit-width`.
    pub fn new(
        law: &Law,
        first: i64,
        head: &[f64],
        places: Option<u32>,
        width: Option<u32>,
    ) -> Self {
        let curve = Curve::new(law, first);
        let [lower, upper] = [1, 3].map(|quarter| curve.quantile(quarter << 62));
        let usual_size = lower.abs().max(upper.abs());
        let rounding = match law.is_discrete() {
            true => Rounding::Whole,
            false => match Rounding::of(head) {
                // Values that are too coarse to show the law's shape would pass whatever they were.
                Rounding::Decimal(digits) if digits.step(usual_size) > (upper - lower) / 4.0 => {
                    Rounding::Double
                }
                rounding => rounding,
            },
        };
        let mut sampled = Self {
            curve,
            first,
            rounding,
            resolution: 0.0,
            kept_bits: ROUNDED_BITS,
            grid: None,
            points: None,
        };
        sampled.resolution = sampled.find_resolution();
        let are_singles = !law.is_discrete() && origins::are_singles(&sampled.curve, head);
        let is_fine = match rounding {
            Rounding::Double | Rounding::Whole => true,
            Rounding::Decimal(_) => sampled.resolution >= (DOUBLE_BITS + SPARE_BITS).into(),
            Rounding::Single(_) => false,
        };
        if is_fine && !are_singles {
            sampled.kept_bits = DOUBLE_BITS;
        }
        if let Some(width) = width {
            sampled.kept_bits = (width.saturating_sub(SPARE_BITS)).clamp(1, sampled.kept_bits);
        }
        // Single floats lie on a finer grid than 2^24 without filling it.
        let is_filled = |(points, _): &(Points, bool)| {
            !are_singles || points.steps <= 1 << f32::MANTISSA_DIGITS
        };
        if let Some((points, is_sharp)) = sampled
            .find_grid(head, places, usual_size)
            .filter(is_filled)
        {
            sampled.points = is_sharp.then_some(points);
            sampled.grid =
                Some(points.judged(width)).filter(|grid| is_sharp || grid.surprise.is_some());
        }
        sampled
    }

    /// The coarsest that shows, under any view of how far the values may be off.
    fn find_grid(
        &self,
        head: &[f64],
        places: Option<u32>,
        usual_size: f64,
    ) -> Option<(Points, bool)> {
        let widened = |[low, high]: [f64; 2], by: f64| [low - by, high + by];
        let grid = |cell: &dyn Fn(f64) -> [f64; 2]| origins::grid(&self.curve, head, cell);
        let [first, second] = match (self.rounding, places.map(|places| places.min(99) as i32)) {
            (Rounding::Whole, _) => return None,
            (Rounding::Single(printed), _) => [0.0, SINGLE_ERROR].map(|times| {
                grid(&|value| {
                    let error = times * f64::from(f32::EPSILON) * value.abs().max(usual_size);
                    let step = printed.map_or(0.0, |digits| digits.step(value));
                    widened(self.cell(value), error + step / 2.0)
                })
            }),
            // A text with room for more places was not what rounded them.
            (Rounding::Decimal(Digits::Places(needed)), Some(places)) if places > needed => {
                let step = Digits::Places(places).step(1.0);
                [
                    grid(&|value| widened([value; 2], step / 2.0)),
                    grid(&|value| self.cell(value)),
                ]
            }
            _ => [grid(&|value| self.cell(value)), None],
        };
        first
            .into_iter()
            .chain(second)
            .min_by_key(|(points, _)| points.steps)
    }

    fn find_resolution(&self) -> f64 {
        let width = |[start, end]: [u64; 2]| end.saturating_sub(start).max(1);
        let widest = match (&self.curve.table, self.rounding) {
            (Some(table), _) => (0..table.size())
                .map(|class| width(table.cell(class)))
                .max(),
            (None, rounding) => {
                let values = [1, 2, 3].map(|quarter| self.curve.quantile(quarter << 62));
                let written = values.map(|value| match rounding {
                    Rounding::Decimal(digits) if value != 0.0 => {
                        (value / digits.step(value)).round() * digits.step(value)
                    }
                    _ => value,
                });
                let cells = written.map(|value| self.cell(value).map(|x| self.curve.position(x)));
                cells.map(width).into_iter().max()
            }
        };
        (ALL_WORDS / widest.unwrap_or(1) as f64).log2()
    }

    /// How many top bits of a word follow from its value, but for `spare` of them.
    fn known_bits(&self, spare: u32) -> u32 {
        match self.points {
            Some(points) => points.size().ilog2().min(POINT_BITS),
            None => ((self.resolution as u32).saturating_sub(spare)).min(self.kept_bits),
        }
    }

    /// How many top bits of a word follow from its value, and at least one.
    pub fn bits(&self) -> u32 {
        self.known_bits(0).max(1)
    }

    pub fn kind(&self) -> ValueKind {
        ValueKind::Law {
            law: self.curve.law.clone(),
            first: self.first,
            bits: self.bits(),
            class_bits: self.known_bits(SPARE_BITS).max(2),
            grid: self.grid,
        }
    }

    /// The word of the point that `value` came from. An endless tail keeps its own last words, so
    /// that it shows where it is cut off.
    fn word_on(&self, points: Points, value: f64, index: u64) -> Option<u64> {
        let ([least, most], size) = (self.curve.support(), points.size());
        let point = points.nearest(self.curve.share(value));
        let is_far = point == 0 && least.is_infinite() || point >= size - 1 && most.is_infinite();
        let coding = Coding {
            word_bits: 64,
            ..Coding::uniform(size.into())
        };
        // Rounding gives each end half a point, which matters only on a coarse grid.
        let point = match size >> LEAST_RESOLUTION {
            0 => point % size,
            _ => point.min(size - 1),
        };
        (!is_far && (least..=most).contains(&value)).then(|| coding.word(point, index))
    }

    /// The numbers that are not told from `value`.
    fn cell(&self, value: f64) -> [f64; 2] {
        let is_top = value == self.curve.support()[1];
        let [low, high] = match self.rounding {
            Rounding::Whole => return [value - 1.0, value],
            Rounding::Decimal(digits) if let Some(cell) = digits.cell(value) => return cell,
            Rounding::Single(_) => {
                let size = (value.abs() as f32).to_bits().saturating_sub(is_top.into());
                let first = size >> SINGLE_NOISE << SINGLE_NOISE;
                let edge = |bits: u32| {
                    let [at, before] = [bits, bits.saturating_sub(1)].map(f32::from_bits);
                    f64::from(at).midpoint(before.into())
                };
                [edge(first), edge(first + (1 << SINGLE_NOISE))]
            }
            _ => {
                let size = value.abs().to_bits().saturating_sub(is_top.into());
                let first = size >> DOUBLE_NOISE << DOUBLE_NOISE;
                [first, first + (1 << DOUBLE_NOISE)].map(f64::from_bits)
            }
        };
        match value < 0.0 {
            true => [-high, -low],
            false
                if self.curve.support()[1] <= high.max(value) * (1.0 + f64::from(f32::EPSILON))
                    && matches!(self.rounding, Rounding::Single(_)) =>
            {
                [low, f64::INFINITY]
            }
            false => [low, high],
        }
    }

    /// A value beyond the law's ends gets the first or the last word. `None` for one between them
    /// that cannot occur.
    pub fn word(&self, value: f64, index: u64) -> Option<u64> {
        let within = |[start, end]: [u64; 2]| start + below(end.saturating_sub(start), index);
        if self.rounding == Rounding::Whole && value.fract() != 0.0 {
            return None;
        }
        if let Some(table) = &self.curve.table {
            return match value - table.first as f64 {
                ..0.0 => Some(0),
                class if class >= table.size() as f64 => Some(u64::MAX),
                class => Some(table.cell(class as usize))
                    .filter(|&[start, end]| start < end || start == 0 || end == u64::MAX)
                    .map(within),
            };
        }
        if let Some(word) = (self.points).and_then(|points| self.word_on(points, value, index)) {
            return Some(word);
        }
        let ([least, most], spare) = (self.curve.support(), 64 - self.kept_bits);
        // A cell this narrow is one word's worth, except where a density may have no bound.
        let is_point = self.resolution > 40.0 && value.abs() > 1e-290 && most - value > 1e-3;
        let word = match is_point && value != least {
            true => self.curve.position(value),
            false => {
                let [start, end] = self.cell(value).map(|x| self.curve.position(x));
                // A sampler gives an end itself as often as its uniform number is 0.
                within(match self.rounding {
                    Rounding::Whole => [start, end],
                    _ if value == least => [0, end.max(1 << spare)],
                    _ if value == most => [start.min(u64::MAX << spare), u64::MAX],
                    _ => [start, end],
                })
            }
        };
        // Far in a tail, the first digits of the distance from the end are kept.
        let depth = word.leading_zeros().max(word.leading_ones());
        let filled = u64::MAX.unbounded_shr(self.kept_bits.max(depth + 2));
        Some(word & !filled | filler(0, index) & filled)
    }
}
