//! Bits cut out of the stream to be drawn.

use randlab_schema::diagnostics::{Bitmap, Fault};

const BITMAP_WIDTH: usize = 256;
const BITMAP_FRAMES: usize = 128;
const CLOSE_UP_WIDTH: usize = 32;
const CLOSE_UP_FRAMES: usize = 80;

/// The first bits, with whole samples to a row, so that a bad position shows as a column.
pub fn first_bits(data: &[u8], width: usize) -> Bitmap {
    let row = BITMAP_WIDTH / width * width;
    cut(data, row, 0..row, BITMAP_FRAMES)
}

/// Frames laid side by side so that what repeats forms stripes.
pub fn close_up(data: &[u8], fault: &Fault) -> Option<Bitmap> {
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
pub fn window(stride: usize, centre: usize, length: usize) -> std::ops::Range<usize> {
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
pub fn bit(data: &[u8], index: usize) -> u8 {
    data[index / 8] >> (7 - index % 8) & 1
}
