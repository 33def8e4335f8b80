//! Finished runs side by side. A study's table is made of the same parts.

mod differences;
mod digest;
mod page;
mod quantity;

pub use differences::{differences, first_few};
pub use digest::digest;
pub use page::{Plotted, plots};
pub use quantity::{Quantity, Reader};
use randlab_schema::{Digest, Log10P};

use crate::table::{Cell, Table};

/// Up to this many runs each get a column; more get a row each.
const MOST_COLUMNS: usize = 6;

/// Named runs, each with its own verdict.
pub struct Comparison(pub Vec<(String, Digest)>);

impl Comparison {
    fn runs(&self) -> Vec<(&str, &Digest)> {
        self.0
            .iter()
            .map(|(name, digest)| (name.as_str(), digest))
            .collect()
    }

    fn quantities(&self, reader: Reader) -> Vec<Quantity> {
        Quantity::all_of(
            &self.0.iter().map(|(_, digest)| digest).collect::<Vec<_>>(),
            reader,
        )
    }

    pub fn warnings(&self) -> Vec<String> {
        differences(&self.runs())
    }

    /// For a program, a row for each run. For a person, whichever way round is easier to read.
    pub fn table(&self, reader: Reader) -> Table {
        let quantities = self.quantities(reader);
        let titles = ["verdict", "adjusted p"].map(String::from).into_iter();
        let titles = titles.chain(quantities.iter().map(Quantity::to_string));
        let cells = |digest: &Digest| -> Vec<Cell> {
            let overall = [
                Cell::verdict(digest.verdict),
                p_value_cell(digest.adjusted_log10_p, reader),
            ];
            overall
                .into_iter()
                .chain(
                    quantities
                        .iter()
                        .map(|quantity| quantity.cell(digest, reader)),
                )
                .collect()
        };
        let first_column = || std::iter::once("run".to_owned());
        if reader == Reader::Program || self.0.len() > MOST_COLUMNS {
            let rows = self
                .0
                .iter()
                .map(|(name, digest)| [vec![Cell::text(name)], cells(digest)].concat());
            return Table::new(first_column().chain(titles), rows);
        }
        let mut rows: Vec<Vec<Cell>> = titles.map(|title| vec![Cell::text(title)]).collect();
        for (_, digest) in &self.0 {
            rows.iter_mut()
                .zip(cells(digest))
                .for_each(|(row, cell)| row.push(cell));
        }
        Table::new(
            first_column().chain(self.0.iter().map(|(name, _)| name.clone())),
            rows,
        )
    }
}

pub fn p_value_cell(p: Option<Log10P>, reader: Reader) -> Cell {
    match reader {
        Reader::Person => Cell::number(p),
        Reader::Program => Cell::number(p.map(|p| randlab_schema::Number::Real(p.p_value()))),
    }
}
