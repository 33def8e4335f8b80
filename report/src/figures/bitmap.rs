//! Bits as pictures.

use randlab_schema::diagnostics::Bitmap;

use crate::chart::{Drawn, Plot, Raster, ticks};
use crate::table::{Cell, Table, Tone};

fn bit(frame: &[u8], index: u64) -> u8 {
    frame
        .get(index as usize / 8)
        .map_or(0, |byte| byte >> (7 - index % 8) & 1)
}

/// A picture's values, in its own rows and columns.
pub fn rows_of_numbers(
    title: &str,
    columns: std::ops::Range<u64>,
    rows: impl Iterator<Item = Vec<u8>>,
) -> Table {
    let header = [title.to_owned()]
        .into_iter()
        .chain(columns.map(|it| it.to_string()));
    let row = |(number, row): (usize, Vec<u8>)| {
        let values = [number].into_iter().chain(row.into_iter().map(usize::from));
        Vec::from_iter(values.map(|value| Cell::number(Some(value))))
    };
    Table::new(header, rows.enumerate().map(row))
}

/// Nothing if there is no whole frame.
fn numbers(bitmap: &Bitmap, title: &str) -> Option<Table> {
    bitmap.frames().next()?;
    let bits = |frame| (0..bitmap.width).map(|index| bit(frame, index)).collect();
    let positions = bitmap.first_position..bitmap.first_position.saturating_add(bitmap.width);
    Some(rows_of_numbers(title, positions, bitmap.frames().map(bits)))
}

/// A pixel a bit and a row a frame, ones dark.
pub fn image(bitmap: &Bitmap) -> Option<Drawn> {
    let numbers = numbers(bitmap, "row")?;
    let raster = Raster {
        width: bitmap.width.try_into().ok()?,
        height: bitmap.frames().len().try_into().ok()?,
        depth: png::BitDepth::One,
        rows: bitmap.frames().flatten().map(|byte| !byte).collect(),
    };
    let plot = Plot::new([0.0, raster.width.into()], [raster.height.into(), 0.0]);
    let plot = plot.height(220.0).axes("bit of the row", "row");
    Some(plot.raster(raster).drawn().with_numbers(numbers))
}

/// A column a frame and a row a position, so that each position reads from left to right.
pub fn stripes(bitmap: &Bitmap, frame: &str) -> Option<Drawn> {
    let numbers = numbers(bitmap, frame)?;
    let position = |row: u64| bitmap.first_position.saturating_add(row);
    let rows = |marked: bool| {
        (0..bitmap.width).filter(move |&row| bitmap.marked.contains(&position(row)) == marked)
    };
    let ones = |row: u64| {
        let bits = Vec::from_iter(bitmap.frames().map(|frame| bit(frame, row)));
        let mut end = 0.0;
        Vec::from_iter(bits.chunk_by(|a, b| a == b).filter_map(|run| {
            end += run.len() as f64;
            (run[0] == 1).then_some(([end - run.len() as f64, end], position(row) as f64))
        }))
    };
    let span = |first, last| [position(first) as f64 - 0.5, position(last) as f64 + 0.5];
    let [top, bottom] = span(0, bitmap.width.saturating_sub(1));
    let x = [0.0, bitmap.frames().len() as f64];
    let whole = |value: f64| {
        if value.fract() == 0.0 {
            value.to_string()
        } else {
            String::new()
        }
    };
    let plot = Plot::new(x, [bottom, top])
        .height(220.0)
        .y_axis("bit, from the first", whole)
        .x_axis(frame, ticks(x).into_iter().map(|x| (x, whole(x))))
        // A position that is stuck at 0 has no ones to colour.
        .highlight(Tone::Bad, rows(true).map(|row| span(row, row)))
        .strokes(
            Tone::Neutral,
            !bitmap.marked.is_empty(),
            rows(false).flat_map(ones).collect(),
        )
        .strokes(Tone::Bad, false, rows(true).flat_map(ones).collect());
    Some(plot.drawn().with_numbers(numbers))
}
