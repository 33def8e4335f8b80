//! The values of a law as words.

use randlab_schema::{Grid, Law, ValueKind};

use crate::coding::{Coding, below, filler};
use crate::curve::Curve;
use crate::grid::{self, Points};
use crate::rounding::{Digits, are_singles};
use crate::table::ALL_WORDS;

/// How many top bits of F(x) are kept; filler takes the place of the rest. A sound sampler may start
/// from 32 random bits for a double and 24 for anything shorter, and each cell needs many of those.
const DOUBLE_BITS: u32 = 28;
const ROUNDED_BITS: u32 = 18;

/// A cell that is this many bits narrower than a class lies in one class 98 times in 100. A source
/// that has this many bits more than are kept fills the classes evenly enough.
const SPARE_BITS: u32 = 6;

/// F(x) is known to this: its own error, and that of a text with more than [`EXACT_DIGITS`].
const SHARE_ERROR: f64 = 2e-13;
/// The finest grid of F(x) that is looked for, and the most bits that are taken of its points.
const GRID_BITS: u32 = 36;
const POINT_BITS: u32 = 32;

/// The last bits of a float are the noise of its arithmetic, so floats that differ in no others
/// share a cell.
const DOUBLE_NOISE: u32 = 8;
const SINGLE_NOISE: u32 = 2;

/// With this many digits, text is as good as a double.
const EXACT_DIGITS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Rounding {
    Double,
    Single,
    Decimal(Digits),
    Whole,
}

pub struct Sampled {
    curve: Curve,
    first: i64,
    rounding: Rounding,
    /// -log2 of the chance of the commonest value.
    resolution: f64,
    kept_bits: u32,
    /// A sampler that scales or inverts one uniform number shows that number's grid in F(x).
    grid: Option<Grid>,
    /// Its points, if each value tells which one it came from.
    points: Option<Points>,
}

impl Sampled {
    /// `head` holds the first values, which show how all were rounded. Nothing else is taken from
    /// them. `first` is the value of the first of `weights`, and `width` is the `--bit-width`.
    pub fn new(law: &Law, first: i64, head: &[f64], width: Option<u32>) -> Self {
        let digits = Digits::of(head, Some(EXACT_DIGITS + 1));
        let have_at_most = |count: i32, digits: &Digits| {
            let is_short = |&value: &f64| value.abs() < digits.step(value) * 10f64.powi(count);
            head.iter().filter(|&&value| value != 0.0).all(is_short)
        };
        // Decimals may have been kept as single floats, which hold seven digits.
        let shortest = |&value: &f64| (value as f32).to_string().parse().unwrap_or(value);
        let in_singles = || Digits::of(&Vec::from_iter(head.iter().map(shortest)), None);
        let rounding = match digits.filter(|digits| have_at_most(EXACT_DIGITS as i32, digits)) {
            _ if law.is_discrete() => Rounding::Whole,
            _ if are_singles(head, digits) => in_singles()
                .filter(|digits| have_at_most(7, digits))
                .map_or(Rounding::Single, Rounding::Decimal),
            Some(digits) => Rounding::Decimal(digits),
            None => Rounding::Double,
        };
        let mut sampled = Self {
            curve: Curve::new(law, first),
            first,
            rounding,
            resolution: 0.0,
            kept_bits: ROUNDED_BITS,
            grid: None,
            points: None,
        };
        // Values that are too coarse to show the law's shape would pass whatever they were.
        let [lower, upper] = [1, 3].map(|quarter| sampled.curve.quantile(quarter << 62));
        if let Rounding::Decimal(digits) = rounding
            && digits.step(lower.abs().max(upper.abs())) > (upper - lower) / 4.0
        {
            sampled.rounding = Rounding::Double;
        }
        if let Rounding::Double | Rounding::Whole = sampled.rounding {
            sampled.kept_bits = DOUBLE_BITS;
        }
        if let Some(width) = width {
            sampled.kept_bits = (width.saturating_sub(SPARE_BITS)).clamp(1, sampled.kept_bits);
        }
        sampled.resolution = sampled.find_resolution();
        if !law.is_discrete() {
            // Single floats may have been printed with too few places for the smallest.
            let printed = digits.filter(|_| sampled.rounding == Rounding::Single);
            sampled.find_grid(head, printed, width);
        }
        sampled
    }

    fn find_grid(&mut self, head: &[f64], printed: Option<Digits>, width: Option<u32>) {
        let share = |value: f64| self.curve.position(value) as f64 / ALL_WORDS;
        let with_slack = |&value: &f64| {
            let [low, high] = self.cell(value);
            let more = printed.map_or(0.0, |digits| digits.step(value) / 2.0);
            let [low, at, high] = [low - more, value, high + more].map(share);
            (at, (at - low).max(high - at) + SHARE_ERROR)
        };
        // Values of another law may all lie at the ends, which are on any grid.
        let is_inside = |&(at, _): &(f64, f64)| at.min(1.0 - at) > 1e-9;
        let shares = Vec::from_iter(head.iter().map(with_slack).filter(is_inside));
        let slack = shares.iter().map(|share| share.1).fold(0.0, f64::max);
        let points = grid::find(shares, 2f64.powi(GRID_BITS as i32));
        self.grid = points.map(|points| points.judged(width));
        // Later values may be a little less sharp than these.
        self.points = points.filter(|points| slack * points.steps as f64 <= 0.125);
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
        let point = points.nearest(self.curve.position(value) as f64 / ALL_WORDS);
        let is_far = point == 0 && least.is_infinite() || point >= size - 1 && most.is_infinite();
        let coding = Coding {
            word_bits: 64,
            ..Coding::uniform(size.into())
        };
        (!is_far && (least..=most).contains(&value)).then(|| coding.word(point % size, index))
    }

    /// The numbers that are not told from `value`.
    fn cell(&self, value: f64) -> [f64; 2] {
        let is_top = value == self.curve.support()[1];
        let [low, high] = match self.rounding {
            Rounding::Whole => return [value - 1.0, value],
            Rounding::Decimal(digits) if let Some(cell) = digits.cell(value) => return cell,
            Rounding::Single => {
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
                    && self.rounding == Rounding::Single =>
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
