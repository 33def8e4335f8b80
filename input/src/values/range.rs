//! `--range`: counts the values, and turns them into unbiased bits.

use randlab_schema::{DecodingStep, RangeCounts, ValueKind, ValueRange};
use randlab_values::Coding;

use super::elias::Elias;
use crate::packer::Packer;

pub struct RangeEncoder {
    pub range: ValueRange,
    /// The width of each value, if values are packed as they are.
    pub plain_width: Option<u32>,
    classes: [usize; 2],
    counts: RangeCounts,
    /// The first value of a pair, until the second comes.
    unpaired: Option<u64>,
    coding: Option<Coding>,
    elias: Elias,
}

impl RangeEncoder {
    pub fn new(range: ValueRange, plain_width: Option<u32>, makes_words: bool) -> Self {
        Self {
            range,
            plain_width,
            classes: range.classes(),
            counts: RangeCounts::empty(range),
            unpaired: None,
            coding: makes_words.then(|| Coding::uniform(range.size())),
            elias: Elias::default(),
        }
    }

    /// `offset` is a value less the low end of the range.
    pub fn push(&mut self, offset: u64, out: &mut Packer) {
        let [classes, pair_classes] = self.classes;
        self.counts.values[self.range.class_of(offset, classes)] += 1;
        match self.unpaired.take() {
            None => self.unpaired = Some(offset),
            Some(first) => {
                let [row, column] = [first, offset].map(|v| self.range.class_of(v, pair_classes));
                self.counts.pairs[row * pair_classes + column] += 1;
            }
        }
        if let Some(coding) = &self.coding {
            out.words.push_value(offset, coding);
        }
        let size = self.range.size();
        match self.plain_width {
            Some(width) => out.push_counted(offset, width),
            None => self.elias.push(offset, size, size, out),
        }
    }

    pub fn flush(&mut self, out: &mut Packer) {
        self.elias.flush(out);
    }

    pub fn kind(&self) -> Option<ValueKind> {
        self.coding.map(|_| ValueKind::Range(self.range))
    }

    pub fn step(&self) -> DecodingStep {
        DecodingStep::Range {
            range: self.range,
            bit_width: self.plain_width,
            counts: self.counts.clone(),
        }
    }
}
