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
    /// The class of the first value of a pair, until the second comes.
    unpaired: Option<usize>,
    coding: Option<Coding>,
    elias: Elias,
    /// How many values are packed together, and how many of those are yet to come.
    group: usize,
    room: usize,
}

impl RangeEncoder {
    pub fn new(range: ValueRange, plain_width: Option<u32>, makes_words: bool) -> Self {
        let group = plain_width.map_or(u128::MAX.ilog(range.size()) as usize, |_| 1);
        Self {
            range,
            plain_width,
            group,
            room: group,
            classes: range.classes(),
            counts: RangeCounts::empty(range),
            unpaired: None,
            coding: makes_words.then(|| Coding::uniform(range.size())),
            elias: Elias::default(),
        }
    }

    /// Each of `offsets` is a value less the low end of the range.
    #[inline(always)]
    pub fn push(&mut self, mut offsets: &[u64], out: &mut Packer) {
        self.count(offsets);
        while !offsets.is_empty() {
            let together;
            (together, offsets) = offsets.split_at(self.room.min(offsets.len()));
            if let Some(coding) = &self.coding {
                out.words.push_values(together, coding);
            }
            if let Some(width) = self.plain_width {
                out.push_counted(together[0], width);
                continue;
            }
            self.elias.extend(together, self.range.size());
            self.room -= together.len();
            if self.room == 0 {
                self.flush(out);
            }
        }
    }

    #[inline(always)]
    fn count(&mut self, offsets: &[u64]) {
        let (range, [classes, pair_classes]) = (self.range, self.classes);
        let (values, pairs) = (&mut self.counts.values[..], &mut self.counts.pairs[..]);
        let mut unpaired = self.unpaired;
        for &offset in offsets {
            values[range.class_of(offset, classes)] += 1;
            let class = range.class_of(offset, pair_classes);
            match unpaired.take() {
                None => unpaired = Some(class),
                Some(first) => pairs[first * pair_classes + class] += 1,
            }
        }
        self.unpaired = unpaired;
    }

    pub fn flush(&mut self, out: &mut Packer) {
        self.elias.flush(out);
        self.room = self.group;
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
