//! Each item at each place of a draw or a token, and each item after each other in a draw.

use randlab_schema::diagnostics::Picture;
use randlab_schema::text::capitalised;
use randlab_schema::{Draws, ValueKind};
use serde::{Deserialize, Serialize};

use super::share::{Share, furthest, histogram_of_shares};
use super::{Values, kind};
use crate::block::Block;
use crate::finding::Finding;
use crate::part::{Part, part};
use crate::tails;
use crate::test::{Look, Note, Test, strongest};

pub const NOTE: Note = Note {
    name: "places",
    measures: "How often each item is drawn, lands in each place and follows each other item, and \
               how often each character stands at each place of a token.",
    failure_suggests: "A shuffle that swaps with any position or never with its own, a sort by \
                       random comparisons, or a token that holds a time or a counter.",
    needs: "Tokens or `--draws`, with up to 2^20 items times places.",
};

const MOST_CELLS: u128 = 1 << 20;
const MOST_PICTURED: usize = 128;

/// What the rows of the table are. Its columns are the items.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum By {
    Nothing,
    Place,
    ItemBefore,
}

#[derive(Serialize, Deserialize)]
pub struct Places {
    values: Values,
    by: By,
    rows: u64,
    counts: Vec<u64>,
}

pub fn parts(values: Values) -> Vec<Box<dyn Part>> {
    let (size, length) = (values.size(), u128::from(values.coding.row));
    let is_ordered = matches!(
        values.kind(),
        ValueKind::Draws {
            order: Draws::Ordered,
            ..
        }
    );
    let tables = [
        (By::Nothing, 1, values.coding.falls && length < size),
        (
            By::Place,
            length,
            length > 1 && (is_ordered || !values.coding.falls),
        ),
        (By::ItemBefore, size, length > 1 && is_ordered),
    ];
    let table = |(by, rows, applies): (By, u128, bool)| {
        let cells = rows
            .checked_mul(size)
            .filter(|&cells| applies && cells <= MOST_CELLS)?;
        let (values, counts) = (values.clone(), vec![0; cells as usize]);
        Some(part(Places {
            values,
            by,
            rows: 0,
            counts,
        }))
    };
    tables.into_iter().filter_map(table).collect()
}

impl Places {
    fn share(&self, cell: usize) -> Share {
        let (size, length) = (self.values.size() as usize, self.values.coding.row as f64);
        let chance = match self.by {
            By::Nothing => length,
            By::Place => 1.0,
            By::ItemBefore if cell / size == cell % size => 0.0,
            By::ItemBefore => (length - 1.0) / (size - 1) as f64,
        };
        Share::new(self.counts[cell], self.rows, chance / size as f64)
    }

    fn finding(&self, cell: usize) -> Finding {
        let (values, size, share) = (&self.values, self.values.size() as usize, self.share(cell));
        let (row, name) = (cell / size, values.name((cell % size) as u64));
        let never_stays =
            (0..values.coding.row as usize).all(|at| self.counts.get(at * size + at) == Some(&0));
        let (what, meaning) = match self.by {
            By::Nothing => (
                "is drawn".to_owned(),
                "The items are not all equally likely.",
            ),
            By::ItemBefore => (
                format!("follows item {}", values.name(row as u64)),
                "Neighbours stay together, as after a cut or too few riffles.",
            ),
            By::Place if !values.coding.falls => (
                format!("stands in place {}", row + 1),
                "That part of a token is not random. It may be a time, a counter, a check digit \
                 or the top digit of a number.",
            ),
            By::Place if never_stays => (
                format!("lands in place {}", row + 1),
                "No item stays in its place. The usual cause is a swap with a position that \
                 leaves out the item's own (Sattolo's algorithm).",
            ),
            By::Place => (
                format!("lands in place {}", row + 1),
                "The orders are not equally likely. The usual causes are a swap with any position, \
                 not only those that are left, and a sort by random comparisons. If the rows were \
                 sorted, give `--draws sorted`.",
            ),
        };
        let sentence = format!(
            "{} {name} {what} {}.",
            capitalised(values.noun()),
            share.text()
        );
        // A character that is too common everywhere is no fault of one place.
        let column = self.counts[cell % size..].iter().step_by(size);
        let elsewhere = (column.sum::<u64>() - share.count + 1) as f64
            / (self.rows * (values.coding.row - 1)) as f64;
        let differs = Share {
            chance: elsewhere.min(0.99),
            ..share
        }
        .ln_p()
            < Look::LN_NOTABLE;
        Finding::new(kind(values.coding.falls || differs), sentence, meaning)
    }

    fn picture(&self, cell: usize) -> Picture {
        let (size, noun) = (self.values.size() as usize, capitalised(self.values.noun()));
        let shares =
            |row: usize| Vec::from_iter((0..size).map(|item| self.share(row * size + item)));
        let first = if self.values.coding.falls {
            self.values.number(0)
        } else {
            0.0
        };
        let rows = self.counts.len() / size;
        if rows == 1 || rows.max(size) > MOST_PICTURED {
            return histogram_of_shares(&noun, &shares(cell / size), first, cell % size);
        }
        let ratio = |share: Share| {
            if share.due() > 0.0 {
                share.count as f64 / share.due()
            } else {
                1.0
            }
        };
        let (y_label, top) = match self.by {
            By::ItemBefore => ("Item before it", first),
            _ => ("Place", 1.0),
        };
        Picture {
            caption:
                "Shaded cells came too often by over three standard deviations, and the darkest \
                      most. A sound source has about one in 500, and no pattern."
                    .to_owned(),
            band: Some([0.0, 1.0 + 3.0 / self.share(1).due().max(1.0).sqrt()]),
            x_label: noun,
            y_label: y_label.to_owned(),
            points: vec![[first, top]],
            map: Vec::from_iter((0..rows).map(|row| shares(row).into_iter().map(ratio).collect())),
            ..Picture::default()
        }
    }
}

impl Test for Places {
    /// The cells that are hit. A table may be larger than a block.
    type Summary = Vec<u32>;

    fn sum_up(&self, block: &Block) -> Vec<u32> {
        let (size, (_, items)) = (self.values.size() as u64, self.values.rows(block, 0));
        let mut cells = Vec::with_capacity(items.len());
        for row in items.chunks(self.values.coding.row as usize) {
            let cell = |(above, item): (u64, &u64)| (above * size + item) as u32;
            match self.by {
                By::Nothing => cells.extend(row.iter().map(|&item| item as u32)),
                By::Place => cells.extend((0..).zip(row).map(cell)),
                By::ItemBefore => cells.extend(row.iter().copied().zip(&row[1..]).map(cell)),
            }
        }
        cells
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Vec<u32>>) {
        for (block, cells) in blocks.iter().zip(summaries) {
            self.rows = self.values.span(block).end / self.values.coding.row;
            cells
                .into_iter()
                .for_each(|cell| self.counts[cell as usize] += 1);
        }
    }

    fn portrait(&self) -> Option<(&'static str, Picture)> {
        let title = match self.by {
            By::Nothing => "How often each item is drawn",
            By::Place => "What comes at each place",
            By::ItemBefore => return None,
        };
        let fits = self.values.size().max(self.values.coding.row.into()) <= MOST_PICTURED as u128;
        (fits && self.rows > 0).then(|| (title, self.picture(0)))
    }

    fn look(&self) -> Option<Look> {
        let (mut ln_p, (_, cell)) =
            furthest((0..self.counts.len()).map(|cell| (self.share(cell), cell)))?;
        if self.by == By::Place {
            // The places of a draw depend on each other, so each is judged alone.
            let size = self.values.size() as usize;
            let all = strongest(
                self.counts
                    .chunks(size)
                    .map(|row| (tails::uneven_rows(row, size), ())),
            )?;
            ln_p = tails::least_of(ln_p.min(all.0), 2.0);
        }
        Some(Look::new(ln_p, || {
            (Some(self.finding(cell)), Some(self.picture(cell)))
        }))
    }
}
