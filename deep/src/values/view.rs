//! The values behind a stream of words, and their names.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use randlab_schema::text::{grouped, significant};
use randlab_schema::{Lines, ValueKind, ValueModel};
use randlab_values::{Coding, Curve, Table, draws};
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning};

/// The values before a block that most tests look back at: a key of `value_copies`, at most.
const HISTORY: u64 = 128;

/// Each value has a class: its place in a range, alphabet or table, its rank in a draw, or for a
/// continuous law the top bits of its word.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "ValueModel", into = "ValueModel")]
pub struct Values {
    model: ValueModel,
    pub coding: Coding,
    pub curve: Option<Arc<Curve>>,
}

impl std::fmt::Debug for Values {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.model.fmt(f)
    }
}

impl From<ValueModel> for Values {
    fn from(model: ValueModel) -> Self {
        let curve = match &model.kind {
            ValueKind::Law { law, first, .. } => Some(Arc::new(Curve::new(law, *first))),
            _ => None,
        };
        Self {
            coding: Coding::of(&model.kind),
            model,
            curve,
        }
    }
}

impl From<Values> for ValueModel {
    fn from(values: Values) -> Self {
        values.model
    }
}

impl Values {
    pub fn kind(&self) -> &ValueKind {
        &self.model.kind
    }

    pub fn table(&self) -> Option<&Table> {
        self.curve.as_ref()?.table.as_ref()
    }

    fn law_bits(&self) -> u32 {
        match *self.kind() {
            ValueKind::Law { class_bits, .. } => class_bits.clamp(1, 63),
            _ => self.coding.value_bits,
        }
    }

    /// The number of classes.
    pub fn size(&self) -> u128 {
        match (&self.curve, self.table()) {
            (_, Some(table)) => table.size() as u128,
            (Some(_), None) => 1 << self.law_bits(),
            (None, None) => self.coding.size,
        }
    }

    /// Whether all classes are as likely as each other, everywhere.
    pub fn is_uniform(&self) -> bool {
        self.table().is_none() && !self.coding.falls
    }

    /// The chance of `class` at `index`.
    #[inline]
    pub fn chance(&self, class: u64, index: u64) -> f64 {
        match self.table() {
            Some(table) => table.chance(class as usize),
            None if self.coding.falls => (self.coding.size_at(index) as f64).recip(),
            None => (self.size() as f64).recip(),
        }
    }

    /// The index of the value at `window[at]`.
    pub fn index(&self, block: &Block, at: usize) -> u64 {
        block.offset_of(at) / self.coding.word_bytes() as u64
    }

    /// The indexes of the block's own values.
    pub fn span(&self, block: &Block) -> Range<u64> {
        self.index(block, block.start())..self.index(block, block.window.len())
    }

    /// The indexes of the values that `thinning` takes.
    pub fn pieces(&self, block: &Block, thinning: Thinning) -> Vec<Range<u64>> {
        let pieces = block.pieces(thinning);
        Vec::from_iter(pieces.map(|at| self.index(block, at.start)..self.index(block, at.end)))
    }

    /// The words at these indexes, which lie in the block or in the mebibyte before it.
    pub fn bytes<'a>(&self, block: &Block<'a>, indexes: Range<u64>) -> &'a [u8] {
        let at = |index: u64| (index - self.index(block, 0)) as usize * self.coding.word_bytes();
        &block.window[at(indexes.start)..at(indexes.end)]
    }

    pub fn classes<'a>(&self, block: &'a Block, indexes: Range<u64>) -> Cow<'a, [u64]> {
        let span = self.span(block);
        let first = span.start.saturating_sub(HISTORY).max(self.index(block, 0));
        let is_whole = indexes.start <= span.start && indexes.end == span.end;
        if indexes.start < first || !(is_whole || block.classes.get().is_some()) {
            return self.decode(block, indexes).into();
        }
        let all = block
            .classes
            .get_or_init(|| self.decode(block, first..span.end));
        all[(indexes.start - first) as usize..(indexes.end - first) as usize].into()
    }

    pub fn decode(&self, block: &Block, indexes: Range<u64>) -> Vec<u64> {
        let bytes = self.bytes(block, indexes.clone());
        if self.curve.is_none() {
            return self.coding.values(bytes, indexes.start);
        }
        let (mut words, spare) = (self.coding.words(bytes), 64 - self.law_bits());
        match self.table() {
            Some(table) => (words.iter_mut()).for_each(|word| *word = table.class(*word) as u64),
            None => words.iter_mut().for_each(|word| *word >>= spare),
        }
        words
    }

    /// The rows that end in the block, after as many as `earlier` of those before: the number of the
    /// first from 0, and the items of all.
    pub fn rows(&self, block: &Block, earlier: u64) -> (u64, Vec<u64>) {
        let (span, length) = (self.span(block), self.coding.row);
        let first = (span.start / length).saturating_sub(earlier);
        let mut items = self.decode(block, first * length..span.end / length * length);
        if self.coding.falls {
            (items.chunks_mut(length as usize)).for_each(draws::to_items);
        }
        (first, items)
    }

    /// What one of them is called.
    pub fn noun(&self) -> &'static str {
        match self.kind() {
            ValueKind::Tokens { .. } => "character",
            ValueKind::Uuids => "byte",
            ValueKind::Draws { .. } => "item",
            _ => "value",
        }
    }

    pub fn row_noun(&self) -> &'static str {
        if self.coding.falls { "row" } else { "token" }
    }

    /// The number that stands for a class on an axis.
    pub fn number(&self, class: u64) -> f64 {
        match (self.kind(), self.table()) {
            (_, Some(table)) => table.first as f64 + class as f64,
            (ValueKind::Range(range) | ValueKind::Draws { range, .. }, _) => {
                range.low as f64 + class as f64
            }
            _ => self.quantile(class as f64 / self.size() as f64),
        }
    }

    /// The number below which this share of all values should lie.
    pub fn quantile(&self, share: f64) -> f64 {
        match (self.kind(), &self.curve) {
            (_, Some(curve)) => curve.quantile((share * 2f64.powi(64)) as u64),
            (ValueKind::Fractions { .. }, _) => share,
            (ValueKind::Range(range), _) => (range.low as f64 + share * self.size() as f64).floor(),
            _ => (share * self.size() as f64).round(),
        }
    }

    /// A class as the user knows it: `6`, `near 0.731`.
    pub fn name(&self, class: u64) -> String {
        match (self.kind(), self.table()) {
            (ValueKind::Range(range) | ValueKind::Draws { range, .. }, _) => {
                (i128::from(range.low) + i128::from(class)).to_string()
            }
            (ValueKind::Tokens { alphabet, .. }, _) => {
                format!(
                    "`{}`",
                    String::from_iter(alphabet.chars().nth(class as usize))
                )
            }
            (ValueKind::Uuids, _) => format!("0x{class:02x}"),
            (_, Some(_)) => self.number(class).to_string(),
            _ => {
                let end = |more: f64| self.quantile((class as f64 + more) / self.size() as f64);
                let is_zero = end(-0.5) <= 0.0 && end(1.5) >= 0.0;
                let middle = if is_zero { 0.0 } else { end(0.5) };
                format!("near {}", significant(middle, 4))
            }
        }
    }

    /// Where the value at `index` is in the input: `line 50,002`.
    pub fn place(&self, index: u64) -> String {
        match (self.model.lines, self.coding.row) {
            (Some(Lines { first, values_each }), _) => {
                format!("line {}", grouped(first + index / values_each.max(1)))
            }
            (None, 1) => format!("position {}", grouped(index + 1)),
            (None, row) => format!("{} {}", self.row_noun(), grouped(index / row + 1)),
        }
    }
}
