//! Named values on horizontal tracks, one under another.

use randlab_schema::Number;

use super::Drawn;
use super::drawing::{Anchor, Drawing, LETTER, Pen, WIDTH};
use super::plot::{Span, fraction};
use crate::number::significant;
use crate::table::{Cell, Table, Tone};

pub struct Bar {
    pub label: String,
    pub length: f64,
    /// The value as it is written beside the label.
    pub value: String,
    pub tone: Tone,
}

/// Bars on a scale from 0 to `full`. `unit` is the title of the axis.
pub fn ranking(unit: &str, full: f64, bars: &[Bar]) -> Drawn {
    // The shortest bar is still seen.
    tracks(unit, [0.0, full], bars, |share| {
        [0.0, (WIDTH * share).max(1.5)]
    })
}

/// Marks, for values whose differences matter more than their sizes.
pub fn positions(unit: &str, span: Span, marks: &[Bar]) -> Drawn {
    const MARK: f64 = 8.0;
    tracks(unit, span, marks, |share| {
        [0.0, MARK].map(|end| share * (WIDTH - MARK) + end)
    })
}

fn tracks(unit: &str, span: Span, bars: &[Bar], shape: fn(f64) -> Span) -> Drawn {
    const PITCH: f64 = 28.0;
    let axis = PITCH * bars.len() as f64 + 2.0;
    let mut drawing = Drawing {
        height: axis + 22.0,
        ..Drawing::default()
    };
    let level = |x: Span, y| [x.map(|x| (x, y)).to_vec()];
    for (index, bar) in bars.iter().enumerate() {
        let (y, tone) = (PITCH * index as f64, bar.tone);
        let room = (WIDTH - LETTER * (bar.value.len() + 1) as f64).max(WIDTH / 4.0);
        let label = shortened(&bar.label, (room / LETTER) as usize);
        drawing.text((0.0, y + 14.0), Anchor::Start, label).room = room;
        drawing
            .text((WIDTH, y + 14.0), Anchor::End, &bar.value)
            .tone = Some(tone);
        drawing.path(Pen::Track, tone, level([0.0, WIDTH], y + 21.0));
        let mark = shape(fraction(bar.length, span));
        drawing.path(Pen::Bars(7.0), tone, level(mark, y + 21.0));
    }
    drawing.path(Pen::Axis, Tone::Neutral, level([0.0, WIDTH], axis));
    let [low, high] = span.map(|end| significant(end, 6));
    let room = WIDTH - 2.0 * LETTER * (low.len().max(high.len()) + 1) as f64;
    let title = shortened(unit, (room / LETTER) as usize + 4);
    drawing
        .text((WIDTH / 2.0, axis + 16.0), Anchor::Middle, title)
        .room = room;
    drawing.text((0.0, axis + 16.0), Anchor::Start, low);
    drawing.text((WIDTH, axis + 16.0), Anchor::End, high);
    let row = |bar: &Bar| {
        [
            Cell::text(&bar.label),
            Cell::number(Some(Number::Real(bar.length))),
        ]
    };
    let numbers = Table::new(["name", unit], bars.iter().map(row));
    Drawn { drawing, numbers }
}

/// Leaves out the middle, since names that are alike differ at one end or the other.
fn shortened(text: &str, most: usize) -> String {
    let letters = Vec::from_iter(text.chars());
    if letters.len() <= most {
        return text.to_owned();
    }
    let (start, end) = (&letters[..most / 2], &letters[letters.len() - most / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}
