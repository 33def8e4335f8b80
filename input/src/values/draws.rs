//! `--draws`: rows that were drawn without replacement.

use anyhow::{Result, ensure};
use randlab_schema::text::grouped;
use randlab_schema::{Draws, ValueKind, ValueRange};
use randlab_values::{Coding, draws};

use super::elias::Elias;
use crate::packer::Packer;

/// A row of this many fits in the 1 MiB that `deep` keeps, with the row before it.
const LONGEST_ROW: u128 = 10_000;

pub struct DrawEncoder {
    pub range: ValueRange,
    order: Draws,
    coding: Coding,
    row: Vec<u64>,
    elias: Elias,
    /// Where in the filler the order of sorted rows is taken from.
    salt: u64,
}

impl DrawEncoder {
    /// Where the format has no rows, each is a shuffle of the whole range.
    pub fn new(range: ValueRange, order: Draws, length: Option<u64>, salt: u64) -> Result<Self> {
        let length = length.map_or(range.size(), u128::from);
        ensure!(
            length <= range.size(),
            "a row has {length} values, more than `--range {range}` holds; write one draw a row"
        );
        ensure!(
            (2..=LONGEST_ROW).contains(&length),
            "`--draws` takes rows of 2 to {} values, not {length}; write one draw a row",
            grouped(LONGEST_ROW as u64)
        );
        ensure!(
            length < range.size() || order == Draws::Ordered,
            "each row holds all of `--range {range}`, so only its order is drawn; give `--draws ordered`"
        );
        let count = length as u32;
        Ok(Self {
            range,
            order,
            coding: Coding::of(&ValueKind::Draws {
                range,
                count,
                order,
            }),
            row: Vec::new(),
            elias: Elias::default(),
            salt,
        })
    }

    pub fn kind(&self) -> ValueKind {
        ValueKind::Draws {
            range: self.range,
            count: self.coding.row as u32,
            order: self.order,
        }
    }

    /// `offset` is a value less the low end of the range. An error is the rest of a sentence.
    pub fn push(&mut self, offset: u64, out: &mut Packer) -> Result<(), String> {
        self.row.push(offset);
        if (self.row.len() as u64) < self.coding.row {
            return Ok(());
        }
        if self.order == Draws::Sorted {
            draws::shuffle(&mut self.row, self.salt + out.words.count);
        }
        draws::to_ranks(&mut self.row).map_err(|twice| {
            let twice = i128::from(self.range.low) + i128::from(twice);
            format!("ends a row that holds {twice} twice, and so is no draw without replacement")
        })?;
        for (rank, taken) in self.row.drain(..).zip(0..) {
            out.words.push_value(rank, &self.coding);
            (self.elias).push(rank, self.coding.size - taken, self.coding.size, out);
        }
        Ok(())
    }

    pub fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.elias.flush(out);
        match self.row.len() {
            0 => Ok(()),
            left => Err(format!(
                "the last row has only {left} of its {} values",
                self.coding.row
            )),
        }
    }
}
