//! The two shortcuts from random bits to a range: the remainder, and a multiplication and a shift.
//!
//! Either way 2^b inputs fall on m values, of which r = 2^b mod m get one input more than the rest.
//! The remainder favours the first r values, and the multiplication r that are evenly spread.

use randlab_schema::ValueKind;
use randlab_schema::text::grouped;
use serde::{Deserialize, Serialize};

use super::share::Share;
use super::{THINNING, Values, add_all, kind};
use crate::block::{Block, Thinning};
use crate::finding::Finding;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "scaling",
    measures: "The share of the values that would be favoured if 8 to 64 random bits were taken \
               modulo the size of the range, or multiplied by it and shifted.",
    failure_suggests: "A range that is made from random bits without throwing any away.",
    needs: "A range.",
};

/// The bits of bytes, of `rand()`, of floats and of words.
const WIDTHS: [u32; 8] = [8, 15, 16, 24, 31, 32, 53, 64];
/// With more inputs than this for each value, one more would take over 10^12 values to show.
const MOST_INPUTS: u128 = 1 << 18;

#[derive(Serialize, Deserialize)]
pub struct Scaling {
    values: Values,
    widths: Vec<u32>,
    /// For each width, the values that each shortcut favours. Then all values.
    counts: Vec<u64>,
}

impl Scaling {
    pub fn new(values: Values) -> Option<Self> {
        let size = values.size();
        let shows = |&bits: &u32| (1 << bits) % size != 0 && (1 << bits) / size <= MOST_INPUTS;
        let widths = Vec::from_iter(WIDTHS.into_iter().filter(shows));
        let applies = matches!(values.kind(), ValueKind::Range(_)) && !widths.is_empty();
        let counts = vec![0; 2 * widths.len() + 1];
        applies.then_some(Self {
            values,
            widths,
            counts,
        })
    }
}

impl Test for Scaling {
    type Summary = Vec<u64>;

    fn sum_up(&self, block: &Block) -> Vec<u64> {
        let (mut counts, size) = (vec![0; self.counts.len()], self.values.size());
        for piece in self.values.pieces(block, THINNING) {
            let classes = self.values.classes(block, piece);
            for (counts, bits) in counts.chunks_mut(2).zip(&self.widths) {
                let favoured = (1 << bits) % size;
                // r / m to 128 binary places. A value is favoured if ceil(v r / m) rises after it.
                let (high, rest) = ((favoured << 64) / size, (favoured << 64) % size);
                let step = high << 64 | ((rest << 64) / size);
                for &class in classes.iter() {
                    let before = step.wrapping_mul(class.into()).wrapping_sub(1);
                    counts[0] += u64::from(class < favoured as u64);
                    counts[1] += u64::from(before.overflowing_add(step).1);
                }
            }
            counts[2 * self.widths.len()] += classes.len() as u64;
        }
        counts
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Vec<u64>>) {
        add_all(&mut self.counts, &summaries);
    }

    fn look(&self) -> Option<Look> {
        let ((&total, counts), size) = (self.counts.split_last()?, self.values.size());
        let results = counts.iter().enumerate().map(|(index, &count)| {
            let bits = self.widths[index / 2];
            let share = Share::new(count, total, ((1 << bits) % size) as f64 / size as f64);
            (share.ln_p_of_surplus(), (share, bits, index % 2 == 0))
        });
        let (ln_p, (share, bits, is_remainder)) = strongest(results)?;
        Some(Look::of(ln_p, || {
            let (favoured, inputs) = ((1 << bits) % size, (1 << bits) / size + 1);
            let chance = (favoured * inputs) as f64 / 2f64.powi(bits as i32);
            let fits = Share { chance, ..share }.ln_p() > Look::LN_NOTABLE;
            let (favoured, size) = (grouped(favoured as u64), grouped(size as u64));
            let (which, how) = match is_remainder {
                true => (
                    format!("The first {favoured} of the values come"),
                    format!("are taken modulo {size}"),
                ),
                false => (
                    format!("{favoured} evenly spread values come"),
                    format!("are multiplied by {size} and shifted"),
                ),
            };
            let meaning = match inputs {
                _ if !fits => "The values are not equally likely.".to_owned(),
                1 => format!("Only these can occur when {bits} random bits {how}. Use more bits."),
                _ => format!(
                    "That happens when {bits} random bits {how}, since 2^{bits} is no multiple of \
                     that. Throw away the inputs that make the remainder, and draw again."
                ),
            };
            Finding::new(kind(fits), format!("{which} {}.", share.text()), meaning)
        }))
    }

    fn thinning(&self) -> Thinning {
        THINNING
    }
}
