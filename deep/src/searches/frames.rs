//! Framing: a byte that is fixed or counts, or a bit that is fixed, once in every so many bytes.
//!
//! The latest bytes are laid out in rows of each length in turn, and every column is tried. The
//! work grows with the square of the length, so long frames are tried as the stream grows.

use std::f64::consts::LN_2;

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{capitalised, counted, grouped};
use rayon::prelude::*;

use crate::block::{LN_BYTE, distinct_values};
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Sample, Search, last};
use crate::word::{Place, Words};

pub const NOTE: Note = Note {
    name: "frames",
    measures: "Whether a byte is fixed or counts, or a bit is fixed, once in every so many \
               bytes. Frames of up to 102,400 bytes are tried for bytes, and 24,576 for bits.",
    failure_suggests: "Packet headers, sequence numbers or status flags left in the data.",
    needs: "96 bytes. It searches samples, with longer frames as the stream grows: all by \
               512 MiB.",
};

type Found = (Finding, Picture);

/// A rule that a column may obey.
struct Rule {
    rows: usize,
    longest_frame: usize,
    /// After n bytes, frames of up to this many times √n bytes have been tried.
    pace: u64,
    /// The chance that a column of sound data obeys it.
    ln_chance: f64,
    find: fn(rows: &[u8], frame: usize, offset: u64) -> Option<Found>,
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

const MEANING: &str = "That part of the data carries no randomness. Look for a packet header, a \
                       counter or a status flag, strip it, and test again.";

impl Rule {
    /// The longest frame in the first `bytes` bytes of a stream.
    fn longest(&self, bytes: u64) -> usize {
        let fitting = bytes.saturating_sub(SPARE as u64) / self.rows as u64;
        (self.longest_frame as u64)
            .min(fitting)
            .min(self.pace * bytes.isqrt()) as usize
    }

    /// The frames that come within reach at this level, and the short ones.
    fn frames(&self, level: u32) -> impl Iterator<Item = usize> + Clone + use<> {
        let [known, longest] = [level - 1, level].map(|level| self.longest(1 << level.min(62)));
        (2..=SHORT_FRAME.min(longest)).chain(known.max(SHORT_FRAME) + 1..=longest)
    }
}

pub struct Frames;

impl Search for Frames {
    fn sample_bytes(&self, level: u32) -> usize {
        let bytes = |rule: &Rule| rule.rows * rule.frames(level).last().unwrap_or(0);
        RULES.iter().map(bytes).fold(0, usize::max) + SPARE
    }

    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look> {
        // A frame of values is a whole number of their words.
        let unit = words.value_bytes();
        let length = sample.bytes.len().saturating_sub(SPARE);
        let tries = RULES.iter().flat_map(|rule| {
            let frames = rule
                .frames(level)
                .take_while(|frame| frame * rule.rows <= length);
            let frames = frames.filter(move |frame| frame.is_multiple_of(unit));
            frames.map(move |frame| (rule, frame))
        });
        let tries: Vec<_> = tries.collect();
        let columns = tries
            .iter()
            .map(|&(_, frame)| frame as f64)
            .reduce(|a, b| a + b)?;
        let found = tries
            .par_iter()
            .with_min_len(1024)
            .find_map_first(|&(rule, frame)| {
                let start = length - rule.rows * frame;
                let finding =
                    (rule.find)(&sample.bytes[start..], frame, sample.offset + start as u64)?;
                Some((rule.ln_chance, finding))
            });
        Some(
            found.map_or_else(Look::default, |(ln_chance, (mut finding, picture))| {
                // In data of few values, some column obeys a rule by chance.
                finding.kind =
                    (finding.kind).if_it(distinct_values(last(sample.bytes, 1024)) >= 200);
                Look::new(tails::least_of(ln_chance, columns), || {
                    (Some(finding), Some(picture))
                })
            }),
        )
    }
}

/// A column that changes by the same step from each row to the next.
fn counting_byte(rows: &[u8], frame: usize, offset: u64) -> Option<Found> {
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
    let sentence = format!(
        "The data comes in frames of {}: byte {} of each {}.",
        counted(frame as u64, "byte"),
        grouped((offset + column as u64) % frame as u64),
        match step(column, 0) as i8 {
            0 => format!("is always {:#04x}", rows[column]),
            step @ 1.. => format!("counts up by {step}"),
            step => format!("counts down by {}", step.unsigned_abs()),
        },
    );
    let picture = pictures::values(
        "That byte in successive frames. A sound source scatters it from 0 to 255.",
        ["Frame", "Byte value"],
        (0..).zip(
            rows[column..]
                .iter()
                .copied()
                .step_by(frame)
                .take(BYTE_ROWS),
        ),
    );
    Some((Finding::new(Kind::Frame, sentence, MEANING), picture))
}

/// A bit that is the same in every row.
fn fixed_bit(rows: &[u8], frame: usize, offset: u64) -> Option<Found> {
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
    let place = Place {
        stride: 8 * frame as u64,
        position: 8 * ((offset + column as u64) % frame as u64) + u64::from(from_top),
    };
    let sentence = format!("{place} is always {}.", rows[column] << from_top >> 7);
    let picture = pictures::bars(
        "Successive frames in which that bit is the same as in the first.",
        &format!("frames, of {BIT_ROWS}"),
        ("This data", BIT_ROWS as f64),
        ("A sound source, about", BIT_ROWS as f64 / 2.0),
    );
    Some((
        Finding::new(Kind::Degree, capitalised(&sentence), MEANING),
        picture,
    ))
}
