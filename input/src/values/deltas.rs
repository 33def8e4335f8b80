//! `--deltas`: the differences of successive values.

use randlab_schema::DecodingStep;

use super::number::{Number, bit_length};

/// A counter this short may well go more than half way round between two readings.
const SHORT_COUNTER_BITS: u32 = 16;

#[derive(Clone)]
pub struct Deltas {
    previous: Option<Number>,
    /// Whether a difference may be negative. Otherwise a fall means that a counter wrapped round.
    may_fall: bool,
    /// The extremes of the values so far, which show how wide the counter is.
    least: i128,
    most: i128,
    wraps: u64,
}

impl Deltas {
    /// `head` holds the first values, which will be pushed too.
    pub fn new(head: &[Number], may_fall: bool) -> Self {
        let wholes = head.iter().map(|number| number.whole);
        Self {
            previous: None,
            may_fall,
            least: wholes.clone().min().unwrap_or(0),
            most: wholes.max().unwrap_or(0),
            wraps: 0,
        }
    }

    fn counter_bits(&self) -> u32 {
        match self.least {
            0.. => bit_length(self.most),
            _ => bit_length(self.most.max(!self.least)) + 1,
        }
    }

    /// The difference from the value before, which the first has none of.
    pub fn push(&mut self, value: Number) -> Result<Option<Number>, String> {
        (self.least, self.most) = (self.least.min(value.whole), self.most.max(value.whole));
        let Some(previous) = self.previous.replace(value) else {
            return Ok(None);
        };
        let delta = value - previous;
        if self.may_fall || delta.to_f64() >= 0.0 {
            return Ok(Some(delta));
        }
        let bits = self.counter_bits();
        // After a true wrap the value is far below the last. A small fall is a clock that went back.
        let wrapped = delta.integer().map(|delta| delta + (1 << bits));
        match wrapped.filter(|&delta| bits <= SHORT_COUNTER_BITS || bit_length(delta) < bits) {
            Some(delta) => {
                self.wraps += 1;
                Ok(Some(delta.into()))
            }
            None => Err(format!(
                "is less than the `{previous}` before it, and not as a counter that wraps round \
                 is; put the values in order, or give `--signed` to allow negative differences"
            )),
        }
    }

    pub fn step(&self) -> DecodingStep {
        DecodingStep::Deltas {
            wraps: self.wraps,
            counter_bits: (self.wraps > 0).then(|| self.counter_bits()),
        }
    }
}
