//! Gaps between equal 16-bit values, told by how many values come again within stretches of every
//! length from 2 to 2^18 values.
//!
//! The number of different values in a stretch is distributed as a sum of independent indicators
//! (Vatutin and Mikhailov, 1982), so Bennett's inequality holds with its exact variance.

use std::f64::consts::LN_2;

use randlab_batteries::simd::vectorized;
use randlab_schema::text::{counted, grouped};
use serde::{Deserialize, Serialize};

use super::patterns::PREDICTABLE;
use super::symbols::packed;
use crate::block::{Block, KIB, Thinning, warm};
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Test, strongest};
use crate::word::Field;

pub const NOTE: Note = Note {
    name: "gaps",
    measures: "How soon 16-bit values come again, in the whole stream and in the ends of words.",
    failure_suggests: "Bits with a short period, or a small state.",
    needs: "4 bytes. It thins after 16 MiB, and for the ends of words after 1 MiB.",
};

const VALUES: usize = 1 << 16;
const LONGEST_STRETCH_BITS: usize = 18;
/// Places are numbered afresh after this many values, so that they fit 32 bits.
const PLACES: u64 = 1 << 31;
const NEVER: u32 = u32::MAX;
/// A field has too few values before this to repay its table.
const FIELDS_FROM: u64 = 256 * KIB;

/// The gaps in one field.
#[derive(Serialize, Deserialize)]
pub struct Gaps {
    field: Field,
    thinning: Thinning,
    last_seen: Vec<u32>,
    values: u64,
    /// By the highest bit in which a value's place differs from the place where it was last seen.
    repeats: [u64; 32],
}

impl Test for Gaps {
    type Summary = ();

    fn sum_up(&self, _: &Block) {}

    fn merge(&mut self, blocks: &[Block], _: Vec<()>) {
        if self.field != Field::WHOLE_STREAM && blocks[0].offset < FIELDS_FROM {
            return;
        }
        let samples = blocks.iter().map(|block| match self.field {
            Field::WHOLE_STREAM => block.sample(self.thinning),
            field => packed(field, &block.sample(self.thinning)).into(),
        });
        let samples: Vec<_> = samples.collect();
        if samples.iter().map(|sample| sample.len()).sum::<usize>() >= VALUES / 16 {
            warm(&self.last_seen);
        }
        samples.iter().for_each(|sample| self.add(sample));
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.field, self.thinning))
    }

    fn look(&self) -> Option<Look> {
        let longest = LONGEST_STRETCH_BITS.min(self.values.checked_ilog2()? as usize);
        let (ln_p, (within, count, due, _)) =
            strongest((1..=longest).map(|bits| self.within(bits)))?;
        Some(Look::new(ln_p, || {
            let sentence = format!(
                "16-bit values made of {} come again too {} within stretches of {} values: {}, \
                 where {} are due.",
                self.field,
                if count as f64 > due {
                    "often"
                } else {
                    "seldom"
                },
                grouped(within),
                counted(count, "time"),
                grouped(due.round() as u64),
            );
            let points = (1..=longest).map(|bits| {
                let (_, (_, count, due, variance)) = self.within(bits);
                [bits as f64, (count as f64 - due) / variance.max(1.0).sqrt()]
            });
            let subject = "How far the repeats are from what is due, for each length of stretch.";
            let mut picture =
                pictures::deviations(subject, "Log2 of the values in a stretch", points);
            picture.label = Some((within.ilog2().into(), counted(within, "value")));
            (
                Some(Finding::new(Kind::Degree, sentence, PREDICTABLE)),
                Some(picture),
            )
        }))
    }
}

impl Gaps {
    pub fn new(field: Field, thinning: Thinning) -> Self {
        Self {
            field,
            thinning,
            last_seen: Vec::new(),
            values: 0,
            repeats: [0; 32],
        }
    }

    fn add(&mut self, bytes: &[u8]) {
        let (mut values, _) = bytes.as_chunks();
        while !values.is_empty() {
            let first = self.values % PLACES;
            if first == 0 {
                self.last_seen = vec![NEVER; VALUES];
            }
            let (taken, rest) = values.split_at(values.len().min((PLACES - first) as usize));
            let last_seen = &mut self.last_seen[..VALUES];
            // Several tables, so that equal counts do not wait for each other.
            let mut tables = [[0u32; 32]; 4];
            vectorized!(|| {
                for (place, &value) in (first as u32..).zip(taken) {
                    let slot = &mut last_seen[usize::from(u16::from_le_bytes(value))];
                    let differing = std::mem::replace(slot, place) ^ place;
                    tables[place as usize % 4][(differing | 1).ilog2() as usize] += 1;
                }
            });
            for table in tables {
                let pairs = self.repeats.iter_mut().zip(table);
                pairs.for_each(|(count, more)| *count += u64::from(more));
            }
            self.values += taken.len() as u64;
            values = rest;
        }
    }

    /// The repeats within aligned stretches of 2^`bits` values: that length, their number, and
    /// its mean and variance.
    fn within(&self, bits: usize) -> (f64, (u64, u64, f64, f64)) {
        let within = 1 << bits;
        let count: u64 = self.repeats[..bits].iter().sum();
        let (whole, last) = (moments(within), moments(self.values % within));
        let stretches = (self.values / within) as f64;
        let (due, variance) = (stretches * whole.0 + last.0, stretches * whole.1 + last.1);
        let ln_p = LN_2 + tails::bennett(count as f64 - due, variance, 1.0);
        (ln_p, (within, count, due, variance))
    }
}

/// The mean and variance of the number of repeats among `draws` values.
fn moments(draws: u64) -> (f64, f64) {
    let (draws, values) = (draws as f64, VALUES as f64);
    let seen = -(draws * (-1.0 / values).ln_1p()).exp_m1();
    let unseen = 1.0 - seen;
    let covariance = unseen * unseen * (draws * (-(values - 1.0).powi(-2)).ln_1p()).exp_m1();
    let variance = values * seen * unseen + values * (values - 1.0) * covariance;
    (draws - values * seen, variance.max(0.0))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn repeats_equal_a_count_of_each_stretch_and_scatter_as_due() {
        let data = TestSource::Chacha20.bytes(1_000_000, 1);
        let mut counter = Gaps::new(Field::WHOLE_STREAM, Thinning::NONE);
        data.chunks(30_002).for_each(|piece| counter.add(piece));
        let stretches = data.as_chunks::<2>().0.chunks(1 << 10);
        let repeats = stretches.map(|each| each.len() - each.iter().collect::<HashSet<_>>().len());
        let repeats: Vec<f64> = repeats.map(|count| count as f64).collect();
        assert_eq!(
            counter.repeats[..10].iter().sum::<u64>() as f64,
            repeats.iter().sum::<f64>()
        );
        let (mean, variance) = moments(1 << 10);
        let squares = repeats
            .iter()
            .map(|count| (count - mean).powi(2) / variance);
        // Four standard deviations of a mean of 489 squares.
        assert!((squares.sum::<f64>() / repeats.len() as f64 - 1.0).abs() < 0.26);
        let (mean, variance) = moments(2);
        assert!((mean * 65_536.0 - 1.0).abs() < 1e-9 && (variance * 65_536.0 - 1.0).abs() < 1e-4);
    }
}
