//! The numbers in a stream that are compared with those of another.

use super::finding::Signal;
use super::layout::Layout;
use super::values::Values;

/// What the streams consist of.
#[derive(Clone, Copy)]
pub enum Samples<'a> {
    Unsigned(Layout),
    /// In two's complement.
    Signed(Layout),
    Values(&'a Values),
}

impl Samples<'_> {
    /// Only a few streams have time for more than the first.
    pub(super) fn signals(self) -> &'static [Signal] {
        match self {
            Self::Unsigned(layout) | Self::Signed(layout) if layout.bits > 1 => {
                &[Signal::Samples, Signal::LowestBits, Signal::Bits]
            }
            Self::Values(values) if values.have_low_bits() => {
                &[Signal::Samples, Signal::LowestBits]
            }
            Self::Values(values) if values.are_sorted() => &[Signal::RowSums],
            _ => &[Signal::Samples],
        }
    }

    pub(super) fn count(self, head: &[u8]) -> usize {
        match self {
            Self::Unsigned(layout) | Self::Signed(layout) => layout.count(head),
            Self::Values(values) if values.are_sorted() => head.len() / values.plain.row_bytes(),
            Self::Values(values) => head.len() / values.plain.value_bytes(),
        }
    }

    /// What one of them is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Values(values) => values.noun(),
            _ => "sample",
        }
    }

    /// The first `most` numbers of a signal.
    pub(super) fn numbers(self, head: &[u8], signal: Signal, most: usize) -> Vec<f64> {
        let fields = |layout: Layout, flipped: u64, mask: u64| {
            let outputs = (0..most.min(layout.count(head))).map(|at| layout.output(head, at));
            Vec::from_iter(outputs.map(|it| ((it.unwrap_or(0) ^ flipped) & mask) as f64))
        };
        match (self, signal) {
            (Self::Values(values), Signal::LowestBits) => {
                Vec::from_iter(values.codes(head, most).iter().map(|it| (it & 1) as f64))
            }
            (Self::Values(values), _) => values.numbers(head, most),
            (_, Signal::Bits) => fields(Layout::packed(1), 0, 1),
            (Self::Unsigned(layout) | Self::Signed(layout), Signal::LowestBits) => {
                fields(layout, 0, 1)
            }
            (Self::Unsigned(layout), _) => fields(layout, 0, u64::MAX),
            (Self::Signed(layout), _) => fields(layout, 1 << (layout.bits - 1), u64::MAX),
        }
    }

    /// A lag of a signal, in whole samples if it can be.
    pub(super) fn lag(self, signal: Signal, lag: isize) -> (isize, &'static str) {
        match self {
            Self::Values(_) => (lag, self.noun()),
            Self::Unsigned(layout) | Self::Signed(layout) => match layout.bits as isize {
                _ if signal != Signal::Bits => (lag, self.noun()),
                width if lag % width == 0 => (lag / width, self.noun()),
                _ => (lag, "bit"),
            },
        }
    }
}
