//! Framing: a byte that is fixed or counts, or a bit that is fixed, once in every so many bytes.
//!
//! The latest bytes are laid out in rows of each length in turn, and every column is tried. The
//! work grows with the square of the length, so long frames are tried as the stream grows.

use std::f64::consts::LN_2;

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};

use crate::block::{Block, LN_BYTE, distinct_values};
use crate::finding::{Defect, Place};
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test};

/// A rule that a column may obey.
struct Rule {
    rows: usize,
    longest_frame: usize,
    /// After n bytes, frames of up to this many times √n bytes have been tried.
    pace: u64,
    /// The chance that a column of sound data obeys it.
    ln_chance: f64,
    find: fn(rows: &[u8], frame: usize, offset: u64) -> Option<Defect>,
}

const BYTE_ROWS: usize = 16;
const BIT_ROWS: usize = 80;
const RULES: [Rule; 2] = [
    Rule {
        rows: BYTE_ROWS,
        longest_frame: 102_400,
        pace: 6,
        ln_chance: -LN_BYTE * (BYTE_ROWS - 2) as f64,
        find: counting_byte,
    },
    Rule {
        rows: BIT_ROWS,
        longest_frame: 24_576,
        pace: 2,
        ln_chance: -LN_2 * (BIT_ROWS - 1 - 3) as f64,
        find: fixed_bit,
    },
];
/// Frames up to this length are tried again at each doubling, in case a header hid them.
const SHORT_FRAME: usize = 1024;
/// Columns are read in whole vectors, which may reach this far past the last row.
const SPARE: usize = 2 * VECTOR_BYTES;

#[derive(Default)]
pub struct Frames {
    /// For each rule, the longest frame tried.
    tried: [usize; 2],
    columns: f64,
    /// The chance of the first column that obeyed a rule, and what it shows in data that varies.
    found: Option<(f64, Option<Defect>)>,
}

impl Test for Frames {
    fn id(&self) -> TestId {
        TestId::Frames
    }

    fn feed(&mut self, block: &Block) {
        let window = block.window;
        let length = window.len().saturating_sub(SPARE);
        for (rule, tried) in RULES.iter().zip(&mut self.tried) {
            let paced = (rule.pace * block.end().isqrt()) as usize;
            let longest = rule.longest_frame.min(length / rule.rows).min(paced);
            let again = match block.offset.is_power_of_two() {
                true => SHORT_FRAME.min(*tried).min(longest),
                false => 0,
            };
            for frame in (2..=again).chain((*tried + 1).max(2)..=longest) {
                if self.found.is_some() {
                    return;
                }
                self.columns += frame as f64;
                let start = length - rule.rows * frame;
                let defect = (rule.find)(&window[start..], frame, block.offset_of(start));
                self.found = defect.map(|defect| {
                    // In data of few values, some column obeys a rule by chance.
                    let latest = &window[window.len().saturating_sub(1024)..];
                    let varies = distinct_values(latest) >= 200;
                    (rule.ln_chance, varies.then_some(defect))
                });
            }
            *tried = longest.max(*tried);
        }
    }

    fn look(&self) -> Option<Look> {
        let Some((ln_chance, defect)) = self.found.clone() else {
            return (self.columns > 0.0).then(Look::default);
        };
        // Had nothing been found, more columns would have been tried: under 2^33 in any stream.
        let ln_p = tails::least_of(ln_chance, 2f64.powi(33));
        Some(Look::new(ln_p, || (defect.map(Into::into), None)))
    }
}

/// A column that changes by the same step from each row to the next.
fn counting_byte(rows: &[u8], frame: usize, offset: u64) -> Option<Defect> {
    let step = |column: usize, row: usize| {
        rows[(row + 1) * frame + column].wrapping_sub(rows[row * frame + column])
    };
    let counts =
        |&column: &usize| (1..BYTE_ROWS - 1).all(|row| step(column, row) == step(column, 0));
    let column = vectorized!(|zero| {
        let width = frame.div_ceil(VECTOR_BYTES);
        let row = |index: usize| &rows[index * frame..].as_chunks().0[..width];
        let (a, b, c, d) = (row(0), row(1), row(2), row(3));
        for at in 0..width {
            let (a, b, c, d) = (
                zero.with(a[at]),
                zero.with(b[at]),
                zero.with(c[at]),
                zero.with(d[at]),
            );
            let step = b.sub_bytes(a);
            // The first four rows rule out all but one column in 65,536.
            let off = (c.sub_bytes(b) ^ step) | (d.sub_bytes(c) ^ step);
            if off.equal_bytes(zero) != 0
                && let Some(column) = (at * VECTOR_BYTES..frame).take(VECTOR_BYTES).find(counts)
            {
                return Some(column);
            }
        }
        None
    })?;
    Some(Defect::FrameByte {
        frame_bytes: frame as u64,
        offset: (offset + column as u64) % frame as u64,
        step: step(column, 0),
        last_value: rows[(BYTE_ROWS - 1) * frame + column],
    })
}

/// A bit that is the same in every row.
fn fixed_bit(rows: &[u8], frame: usize, offset: u64) -> Option<Defect> {
    let (column, changed) = vectorized!(|zero| {
        'columns: for first in (0..frame).step_by(VECTOR_BYTES) {
            let (top, mut changed) = (zero.load(rows, first), zero);
            for group in (0..BIT_ROWS).step_by(16) {
                for row in 0..16 {
                    changed = changed | (top ^ zero.load(rows, (group + row) * frame + first));
                }
                if changed.equal_bytes(zero.splat(u8::MAX)) == u32::MAX {
                    continue 'columns;
                }
            }
            let mut columns = (first..frame).zip(changed.bytes());
            if let Some(found) = columns.find(|&(_, changed)| changed != u8::MAX) {
                return Some(found);
            }
        }
        None
    })?;
    let from_top = changed.leading_ones();
    Some(Defect::FrameBit {
        place: Place {
            stride: 8 * frame as u64,
            position: 8 * ((offset + column as u64) % frame as u64) + u64::from(from_top),
        },
        value: rows[column] << from_top >= 0x80,
    })
}
