//! How often each byte value occurs: one that is out of line, all a little, or all too level.

use std::f64::consts::LN_2;

use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::{counted, significant};
use serde::{Deserialize, Serialize};

use crate::block::{Block, Thinning};
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "byte_values",
    measures: "How often each byte value occurs: one out of line, all a little, or all too \
               level.",
    failure_suggests: "Raw noise, a channel that drops or adds a character, or a short period.",
    needs: "1 byte. It thins after 64 MiB.",
};

#[derive(Serialize, Deserialize)]
pub struct ByteValues {
    counts: Vec<u64>,
    thinning: Thinning,
}

impl ByteValues {
    pub fn new(thinning: Thinning) -> Self {
        let counts = vec![0; 256];
        Self { counts, thinning }
    }
}

impl Test for ByteValues {
    /// Several tables, so that equal bytes do not wait for each other.
    type Summary = [[u32; 256]; 4];

    fn sum_up(&self, block: &Block) -> Self::Summary {
        let mut tables = [[0; 256]; 4];
        for piece in block.pieces(self.thinning) {
            let (fours, rest) = block.window[piece].as_chunks::<4>();
            for four in fours {
                for (table, &byte) in tables.iter_mut().zip(four) {
                    table[usize::from(byte)] += 1;
                }
            }
            rest.iter()
                .for_each(|&byte| tables[0][usize::from(byte)] += 1);
        }
        tables
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Self::Summary>) {
        for table in summaries.as_flattened() {
            let pairs = self.counts.iter_mut().zip(table);
            pairs.for_each(|(count, &more)| *count += u64::from(more));
        }
    }

    fn thinning(&self) -> Thinning {
        self.thinning
    }

    fn follow_up(&self) -> Option<Self> {
        Some(Self::new(self.thinning))
    }

    fn look(&self) -> Option<Look> {
        let total = self.counts.iter().sum::<u64>() as f64;
        if total == 0.0 {
            return None;
        }
        let due = total / 256.0;
        let tail = |count: u64| LN_2 + tails::binomial(count as f64, total, 1.0 / 256.0);
        let values = (0..=u8::MAX).zip(self.counts.iter().copied());
        let (ln_worst, (value, count)) = strongest(values.map(|each| (tail(each.1), each)))?;
        let (ln_p, is_too_even) = strongest([
            (ln_worst, false),
            (tails::uneven_rows(&self.counts, 256), false),
            (tails::too_even(&self.counts), true),
        ])?;
        Some(Look::new(ln_p, || {
            let finding = match is_too_even {
                true => Finding::new(
                    Kind::Degree,
                    "The byte values are spread more evenly than chance allows.",
                    "The next bytes can be guessed from those that are overdue. Look for a counter, \
                     a short period, a shuffled table or a step that balances the output.",
                ),
                false => Finding::new(
                    Kind::Degree,
                    format!(
                        "Some byte values are more common than others: {value:#04x} occurs {}, \
                         where about {} are due.",
                        counted(count, "time"),
                        significant(due, 3),
                    ),
                    "Raw noise often looks like this: go by its entropy estimate, and test for \
                     randomness after conditioning.",
                ),
            };
            let points = (0..=u8::MAX).zip(self.counts.iter().copied());
            let picture = Picture {
                caption: "Each dot is one byte value. A sound source scatters over the band."
                    .to_owned(),
                x_label: "Byte value".to_owned(),
                y_label: "Count".to_owned(),
                marks: Marks::Dots,
                points: points.map(|(x, y)| [f64::from(x), y as f64]).collect(),
                band: Some([(due - 3.0 * due.sqrt()).max(0.0), due + 3.0 * due.sqrt()]),
                label: (!is_too_even).then(|| (value.into(), format!("{value:#04x}"))),
                ..Picture::default()
            };
            (Some(finding), Some(picture))
        }))
    }
}
