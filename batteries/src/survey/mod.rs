//! A plain description of some bytes, and of what is wrong with them.
//!
//! The search for faults looks for exact structure first and stops at the first kind that it
//! finds, since a cycle or a recurrence also upsets every count.

mod positions;
mod repeats;
#[cfg(test)]
mod tests;
mod values;
mod words;

use randlab_schema::diagnostics::{Bitmap, Fault, Survey};

/// The chance, at most, that one search names a fault in perfect data.
const FALSE_FINDING: f64 = 1e-7;

const BITMAP_WIDTH: usize = 256;
const BITMAP_FRAMES: usize = 128;
const CLOSE_UP_WIDTH: usize = 32;
const CLOSE_UP_FRAMES: usize = 80;

/// Which faults to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    Nothing,
    /// Cycles, stalls and copies, which cost little to find.
    Repeats,
    Everything,
}

/// Describes `data`, whose samples are `bit_width` bits wide.
pub fn survey(data: &[u8], bit_width: u32, search: Search) -> Survey {
    let width = bit_width.clamp(1, 64) as usize;
    let byte_counts = values::counts(data, 8);
    let faults = match search {
        Search::Nothing => Vec::new(),
        Search::Repeats => Vec::from_iter(repeats::cycle(data).or_else(|| repeats::local(data))),
        Search::Everything => faults(data, width, &byte_counts),
    };
    // Whole samples to a row, so that a bad position shows as a column.
    let row = BITMAP_WIDTH / width * width;
    Survey {
        bytes: data.len() as u64,
        bit_width: width as u64,
        ones: positions::ones(data, if width == 1 { 8 } else { width }),
        bitmap: cut(data, row, 0..row, BITMAP_FRAMES),
        close_up: faults.first().and_then(|fault| close_up(data, fault)),
        byte_counts,
        faults,
    }
}

fn faults(data: &[u8], width: usize, byte_counts: &[u64]) -> Vec<Fault> {
    let structure = repeats::cycle(data)
        .or_else(|| values::text(data))
        .or_else(|| repeats::local(data))
        .or_else(|| words::bit_cycles(data))
        .or_else(|| words::linear(data))
        .or_else(|| values::odd_bytes(byte_counts));
    if let Some(fault) = structure {
        return vec![fault];
    }
    let mut faults = positions::faults(data, width);
    // Bits that are tied all through a sample are better told as values that are too common.
    let ties_within_sample = faults.pop_if(|fault| {
        matches!(fault, Fault::Dependence { lag: 1, outliers, .. }
            if outliers.count > 1 && outliers.around.stride_bits == width as u64)
    });
    if faults.is_empty() || ties_within_sample.is_some() {
        faults.extend(values::uneven(data, width.min(8)).or(ties_within_sample));
    }
    if faults.is_empty() {
        faults.extend(values::uneven(data, 8).or_else(|| values::too_even(byte_counts)));
    }
    faults
}

/// Frames laid side by side so that what repeats forms stripes.
fn close_up(data: &[u8], fault: &Fault) -> Option<Bitmap> {
    let (stride, marked): (u64, Vec<u64>) = match fault {
        Fault::Cycle {
            from_byte: 0,
            period_bytes: period_bytes @ 2..,
            ..
        } => (8 * period_bytes, Vec::new()),
        Fault::BitCycles {
            stride_bits,
            cycles,
        } => {
            let visible = cycles
                .iter()
                .filter(|cycle| 2 * cycle.period as usize <= CLOSE_UP_FRAMES);
            (*stride_bits, visible.map(|cycle| cycle.position).collect())
        }
        Fault::Skew(outliers) => {
            let stuck = outliers.worst.iter();
            let stuck = stuck.filter(|outlier| !(0.1..=0.9).contains(&outlier.share));
            let stuck = stuck.map(|outlier| outlier.position);
            (outliers.around.stride_bits, stuck.collect())
        }
        _ => return None,
    };
    let shows_something = !marked.is_empty() || matches!(fault, Fault::Cycle { .. });
    let centre = marked.first().map_or(0, |&position| position as usize);
    let positions = window(stride as usize, centre, CLOSE_UP_WIDTH);
    (shows_something && stride > 1).then(|| Bitmap {
        marked,
        ..cut(data, stride as usize, positions, CLOSE_UP_FRAMES)
    })
}

/// At most `length` of a frame's positions, with `centre` as near their middle as it can be.
fn window(stride: usize, centre: usize, length: usize) -> std::ops::Range<usize> {
    let length = length.min(stride);
    let first = centre.saturating_sub(length / 2).min(stride - length);
    first..first + length
}

fn cut(data: &[u8], stride: usize, positions: std::ops::Range<usize>, frames: usize) -> Bitmap {
    let row_bytes = positions.len().div_ceil(8);
    let mut packed = vec![0; row_bytes * frames.min(8 * data.len() / stride)];
    for (frame, row) in packed.chunks_exact_mut(row_bytes).enumerate() {
        for (column, position) in positions.clone().enumerate() {
            row[column / 8] |= bit(data, frame * stride + position) << (7 - column % 8);
        }
    }
    Bitmap {
        stride_bits: stride as u64,
        first_position: positions.start as u64,
        width: positions.len() as u64,
        marked: Vec::new(),
        packed,
    }
}

/// The bit at `index`, which must lie within `data`.
fn bit(data: &[u8], index: usize) -> u8 {
    data[index / 8] >> (7 - index % 8) & 1
}
