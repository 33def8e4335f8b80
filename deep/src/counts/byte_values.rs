//! How often each byte value occurs: one that is out of line, all a little, or all too level.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::{Marks, Picture};

use crate::block::{Block, MIB, Thinning};
use crate::finding::Defect;
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test, strongest};

const THINNING: Thinning = Thinning::new(64 * MIB, 32);

pub struct ByteValues([u64; 256]);

impl Default for ByteValues {
    fn default() -> Self {
        Self([0; 256])
    }
}

impl Test for ByteValues {
    fn id(&self) -> TestId {
        TestId::ByteValues
    }

    fn feed(&mut self, block: &Block) {
        // Several tables, so that equal bytes do not wait for each other.
        let mut tables = [[0u32; 256]; 4];
        let (fours, rest) = block.sample(THINNING).as_chunks::<4>();
        for four in fours {
            for (table, &byte) in tables.iter_mut().zip(four) {
                table[usize::from(byte)] += 1;
            }
        }
        rest.iter().for_each(|&byte| self.0[usize::from(byte)] += 1);
        for table in tables {
            let pairs = self.0.iter_mut().zip(table);
            pairs.for_each(|(count, more)| *count += u64::from(more));
        }
    }

    fn look(&self) -> Option<Look> {
        let total = self.0.iter().sum::<u64>() as f64;
        if total == 0.0 {
            return None;
        }
        let due = total / 256.0;
        let tail = |count: u64| LN_2 + tails::binomial(count as f64, total, 1.0 / 256.0);
        let values = (0..=u8::MAX).zip(self.0);
        let (ln_worst, (value, count)) = strongest(values.map(|each| (tail(each.1), each)))?;
        let uneven = Defect::UnevenBytes { value, count, due };
        let (ln_p, defect) = strongest([
            (ln_worst, uneven.clone()),
            (tails::uneven_rows(&self.0, 256), uneven),
            (too_even(&self.0, total), Defect::TooEvenBytes),
        ])?;
        Some(Look::new(ln_p, || {
            let points = (0..=u8::MAX).zip(self.0);
            let picture = Picture {
                caption: "Each dot is one byte value. A sound source scatters over the band."
                    .to_owned(),
                x_label: "Byte value".to_owned(),
                y_label: "Count".to_owned(),
                marks: Marks::Dots,
                points: points.map(|(x, y)| [f64::from(x), y as f64]).collect(),
                band: Some([(due - 3.0 * due.sqrt()).max(0.0), due + 3.0 * due.sqrt()]),
            };
            (Some(defect.into()), Some(picture))
        }))
    }
}

/// The chance of a chi-square this small: Chernoff's bound for independent Poisson counts, which
/// have the right total with a chance of at least 1 / (e √total).
fn too_even(counts: &[u64; 256], total: f64) -> f64 {
    let due = total / 256.0;
    let squares = counts.iter().map(|&count| (count as f64 - due).powi(2));
    let mean_square = squares.sum::<f64>() / total;
    if mean_square > 0.75 {
        return 0.0;
    }
    let tilt = ((1.0 / mean_square - 1.0) / 2.0).min(1000.0);
    // Counts beyond this add less than e^-24 to the sum, and are allowed for below.
    let reach = 12.0 * due.sqrt() + 1.0;
    let likely = (due - reach).max(0.0) as u64..=(due + reach) as u64;
    let terms = likely.map(|count| {
        let count = count as f64;
        // Stirling's lower bound on the factorial.
        let ln_chance =
            tails::poisson(count, due) - (std::f64::consts::TAU * count).max(1.0).ln() / 2.0;
        (ln_chance - tilt * (count - due).powi(2) / due).exp()
    });
    let transform = terms.sum::<f64>() + (-24f64).exp();
    1.0 + total.ln() / 2.0 + 256.0 * (tilt * mean_square + transform.ln())
}
