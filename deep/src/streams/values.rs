//! What the tests between streams need to know of dice, floats, draws and tokens.

use std::f64::consts::LN_2;

use randlab_schema::{Draws, ValueKind};
use randlab_values::{Coding, Curve, Plain, draws, filler};

/// Streams of [`Plain`] values. A row is a draw, a token, or else one value.
pub struct Values {
    kind: ValueKind,
    pub(super) plain: Plain,
    coding: Coding,
    curve: Option<Curve>,
}

impl Values {
    pub fn new(kind: ValueKind) -> Self {
        let curve = match &kind {
            ValueKind::Law { law, first, .. } => Some(Curve::new(law, *first)),
            _ => None,
        };
        Self {
            plain: Plain::of(&kind),
            coding: Coding::of(&kind),
            curve,
            kind,
        }
    }

    /// The size of the words that they become.
    pub fn word_bits(&self) -> u32 {
        self.coding.word_bits
    }

    pub fn row_noun(&self) -> &'static str {
        match self.kind {
            ValueKind::Draws { .. } => "row",
            ValueKind::Tokens { .. } | ValueKind::Uuids => "token",
            _ => "value",
        }
    }

    /// What each of [`Self::numbers`] stands for.
    pub(super) fn noun(&self) -> &'static str {
        match self.kind {
            _ if self.are_sorted() => "row",
            ValueKind::Tokens { .. } => "character",
            ValueKind::Uuids => "byte",
            _ => "value",
        }
    }

    pub(super) fn are_sorted(&self) -> bool {
        matches!(self.kind, ValueKind::Draws { order, .. } if order == Draws::Sorted)
    }

    /// Whether a value's lowest bit may come from another part of the generator than its size does.
    pub(super) fn have_low_bits(&self) -> bool {
        matches!(self.kind, ValueKind::Range(range) if range.size() > 2)
    }

    /// The logarithm of the chance that two rows of a sound source are equal, or a bound on it.
    pub(super) fn ln_agreement(&self) -> f64 {
        if let Some(table) = self.curve.as_ref().and_then(|curve| curve.table.as_ref()) {
            let squares = (0..table.size()).map(|class| table.chance(class).powi(2));
            return squares.sum::<f64>().ln();
        }
        let places = 0..self.coding.row;
        let ln_size = |place| (self.coding.size_at(place) as f64).ln();
        let ln_rows = places.map(ln_size).sum::<f64>();
        match self.kind {
            ValueKind::Law { bits, .. } => -f64::from(bits) * LN_2,
            _ if self.are_sorted() => libm::lgamma(self.coding.row as f64 + 1.0) - ln_rows,
            ValueKind::Tokens { spare_bits, .. } => f64::from(spare_bits) * LN_2 - ln_rows,
            // Their version and variant.
            ValueKind::Uuids => 6.0 * LN_2 - ln_rows,
            _ => -ln_rows,
        }
    }

    /// The whole rows of `head` that hold its first `most` values.
    pub(super) fn codes(&self, head: &[u8], most: usize) -> Vec<u64> {
        let bytes = most.div_ceil(self.plain.row()) * self.plain.row_bytes();
        self.plain.codes(&head[..bytes.min(head.len())])
    }

    /// The first `most` values, up to a shift. The items of a sorted draw follow their places in
    /// every stream alike, so their sum stands for them.
    pub(super) fn numbers(&self, head: &[u8], most: usize) -> Vec<f64> {
        let group = if self.are_sorted() {
            self.plain.row()
        } else {
            1
        };
        let number = |&code: &u64| match self.plain.are_doubles {
            true => f64::from_bits(code),
            false => code as f64,
        };
        let codes = self.codes(head, most * group);
        Vec::from_iter(codes.chunks(group).map(|row| row.iter().map(number).sum()))
    }

    /// The same, as numbers that are independent and have no long tails if `stream` is sound.
    pub(super) fn scores(&self, head: &[u8], most: usize, stream: usize) -> Vec<f64> {
        if self.coding.falls && !self.are_sorted() {
            let mut ranks = self.codes(head, most);
            for row in ranks.chunks_mut(self.plain.row()) {
                // The decoder has refused a row with an item twice.
                let _ = draws::to_ranks(row);
            }
            // Each stream has filler of its own, or they would all be correlated.
            let uniform = |(index, rank): (u64, u64)| {
                let within = filler(3, (stream as u64) << 40 | index) as f64 / 2f64.powi(64);
                (rank as f64 + within) / self.coding.size_at(index) as f64
            };
            return (0..).zip(ranks).map(uniform).collect();
        }
        let mut numbers = self.numbers(head, most);
        if let Some(curve) = self.curve.as_ref().filter(|curve| curve.table.is_none()) {
            (numbers.iter_mut()).for_each(|number| *number = curve.position(*number) as f64);
        }
        numbers
    }
}
