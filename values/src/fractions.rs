//! Fractions that should be uniform from 0 to 1, as the equal cells that they fall in.

use randlab_schema::{Grid, ValueKind};

use crate::coding::{Coding, filler};
use crate::grid::{self, Points};
use crate::rounding::{Digits, Precision, are_singles};
use crate::table::ALL_WORDS;

/// Where no grid shows, one of 2^40 points may still lie beneath, and must not be taken for a fault.
const MOST_BITS_OFF_GRID: u32 = 32;

/// Text cuts the generator's own grid unevenly. A grid of 2^23 is even enough in five decimals, and
/// a finer one, which does not show, in two fewer than were written.
const EVEN_DECIMALS: i32 = 5;
const SPARE_DECIMALS: i32 = 2;
const MOST_DECIMALS: i32 = 11;

enum Cells {
    Points(Points),
    /// `merged` neighbours among the numbers of so many `places` share a cell.
    Decimal {
        digits: Digits,
        places: i32,
        merged: u64,
    },
    Binary,
}

pub struct Fractions {
    cells: Cells,
    size: u64,
    are_singles: bool,
    /// The width that the user gave, if it leaves out some of each value.
    narrowed: Option<u32>,
    grid: Option<Grid>,
}

impl Fractions {
    /// `head` holds the first values, and `width` is the `--bit-width`.
    pub fn new(head: &[f64], precision: Precision, width: Option<u32>) -> Self {
        let (digits, bits) = match precision {
            Precision::Binary(bits) => (None, bits),
            Precision::Text(usual) => {
                let usual = usual.min(99) as i32;
                let digits = match Digits::of(head, None) {
                    Some(Digits::Places(most) | Digits::Significant(most)) if most >= usual => {
                        Digits::of(head, None)
                    }
                    _ => Some(Digits::Places(usual)),
                };
                (digits, f64::MANTISSA_DIGITS)
            }
        };
        let are_singles = bits > f32::MANTISSA_DIGITS && are_singles(head, digits);
        let bits = if are_singles {
            f32::MANTISSA_DIGITS
        } else {
            bits
        };
        let step = |value: f64| digits.map_or(0.0, |digits| digits.step(value));
        let last_bit = 0.5f64.powi(bits as i32 - 1);
        let most = (2.0 / last_bit).min(0.5 / step(0.5));
        let with_slack = |&value: &f64| (value, 0.5001 * step(value) + last_bit * value);
        let points = grid::find(head.iter().map(with_slack).collect(), most);

        let places = digits.map(|(Digits::Places(places) | Digits::Significant(places))| places);
        let (cells, size) = match (points, digits.zip(places)) {
            (Some(points), _) => (Cells::Points(points), points.size()),
            (None, Some((digits, places @ 1..=MOST_DECIMALS))) if !are_singles => {
                let kept = places.min(EVEN_DECIMALS).max(places - SPARE_DECIMALS);
                let [size, merged] = [kept, places - kept].map(|power| 10u64.pow(power as u32));
                (
                    Cells::Decimal {
                        digits,
                        places,
                        merged,
                    },
                    size,
                )
            }
            // Rounding to the nearest even favours one value of a float's last bit.
            _ => (Cells::Binary, 1 << (bits - 1).min(MOST_BITS_OFF_GRID)),
        };
        let resolution = (size as f64).log2();
        Self {
            cells,
            size,
            are_singles,
            narrowed: width.filter(|&width| f64::from(width) + 0.01 < resolution),
            grid: points.map(|points| points.judged(width)),
        }
    }

    pub fn grid(&self) -> Option<Grid> {
        self.grid
    }

    pub fn kind(&self) -> ValueKind {
        ValueKind::Fractions {
            cells: self.narrowed.map_or(self.size, |width| 1 << width),
            grid: self.grid,
        }
    }

    /// 1 shares the cell of 0, since rounding gives each of them half a cell.
    pub fn cell(&self, value: f64, index: u64) -> u64 {
        let value = if self.are_singles {
            (value as f32).into()
        } else {
            value
        };
        let cell = match self.cells {
            Cells::Points(points) => points.nearest(value),
            Cells::Decimal {
                digits,
                places,
                merged,
            } => {
                // A value with more places than that may be a tie, which must go either way.
                let is_finer = value < 0.1 && digits != Digits::Places(places);
                let unrounded = |[low, high]: [f64; 2]| {
                    low + (high - low) * (filler(1, index) as f64 / ALL_WORDS)
                };
                let cell = is_finer.then(|| digits.cell(value)).flatten();
                (cell.map_or(value, unrounded) * (self.size * merged) as f64 + 0.5) as u64 / merged
            }
            Cells::Binary => (value * self.size as f64) as u64,
        };
        let cell = if cell < self.size { cell } else { 0 };
        self.narrowed.map_or(cell, |width| {
            let wide = Coding {
                word_bits: 64,
                ..Coding::uniform(self.size.into())
            };
            // The word that is made of the result must have other filler.
            wide.word(cell, !index) >> (64 - width)
        })
    }
}
