//! `--range`: counts the values, and turns them into unbiased bits.

use randlab_schema::{DecodingStep, RangeCounts, ValueRange};

use crate::packer::{Packer, low_bits};

pub struct RangeEncoder {
    pub range: ValueRange,
    /// The width of each value, if values are packed as they are.
    pub plain_width: Option<u32>,
    classes: [usize; 2],
    counts: RangeCounts,
    /// The first value of a pair, until the second comes.
    unpaired: Option<u64>,
    /// The latest values, as the digits of one number that is uniform below `bound`.
    digits: u128,
    bound: u128,
}

impl RangeEncoder {
    pub fn new(range: ValueRange, plain_width: Option<u32>) -> Self {
        Self {
            range,
            plain_width,
            classes: range.classes(),
            counts: RangeCounts::empty(range),
            unpaired: None,
            digits: 0,
            bound: 1,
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
        if let Some(width) = self.plain_width {
            return out.push(offset, width);
        }
        let size = self.range.size();
        (self.digits, self.bound) = (self.digits * size + u128::from(offset), self.bound * size);
        if self.bound.checked_mul(size).is_none() {
            self.flush(out);
        }
    }

    /// Elias's method. The numbers below `bound` form one block of 2^k for each bit k that is set in
    /// it, and the place of `digits` within its block is k uniform bits. On average, fewer than 2
    /// bits of up to 128 are lost.
    pub fn flush(&mut self, out: &mut Packer) {
        let mut bits = (self.digits ^ self.bound).ilog2();
        while bits > 0 {
            let width = bits.min(64);
            bits -= width;
            out.push((self.digits >> bits) as u64 & low_bits(width), width);
        }
        (self.digits, self.bound) = (0, 1);
    }

    pub fn step(&self) -> DecodingStep {
        DecodingStep::Range {
            range: self.range,
            bit_width: self.plain_width,
            counts: self.counts.clone(),
        }
    }
}
