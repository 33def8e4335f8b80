//! Finished runs side by side. A study's table is made of the same parts.

mod differences;
mod digest;
mod plots;
mod quantity;

use std::iter::once;

pub use differences::{differences, first_few};
pub use digest::{assessment_digest, digest};
use maud::html;
pub use plots::{Plotted, charts, plots};
pub use quantity::{Quantity, Reader, Wording, is_limited, ran};
use randlab_schema::text::counted;
use randlab_schema::{Digest, Log10P};

use crate::table::{Cell, Table};
use crate::{latex, page};

/// Up to this many runs each get a column; more get a row each.
pub(crate) const MOST_COLUMNS: usize = 6;

/// Named runs, each with its own verdict.
pub struct Comparison(pub Vec<(String, Digest)>);

impl Comparison {
    pub fn warnings(&self) -> Vec<String> {
        let runs = self.0.iter().map(|(name, digest)| (name.as_str(), digest));
        differences(&runs.collect::<Vec<_>>())
    }

    /// For a program, a row for each run. For a person, whichever way round is easier to read.
    pub fn table(&self, reader: Reader) -> Table {
        self.table_of(reader, Wording::Plain)
    }

    pub(crate) fn table_of(&self, reader: Reader, wording: Wording) -> Table {
        let digests: Vec<_> = self.0.iter().map(|(_, digest)| digest).collect();
        let quantities = Quantity::all_of(&digests, reader);
        let mut titles = Vec::from(["run", "verdict", "adjusted p"].map(String::from));
        titles.extend(quantities.iter().map(Quantity::to_string));
        let runs = Vec::from_iter(self.0.iter().map(|(name, digest)| {
            let verdict = wording.verdict(digest.verdict, &digest.suites);
            let first = [
                Cell::text(name),
                verdict,
                p_value_cell(digest.adjusted_log10_p),
            ];
            let rest = quantities.iter().map(|it| it.cell(digest, reader, wording));
            Vec::from_iter(first.into_iter().chain(rest))
        }));
        if reader == Reader::Program || runs.len() > MOST_COLUMNS {
            return Table::new(titles, runs);
        }
        let row = |index: usize| {
            let cells = runs.iter().map(|cells| cells[index].clone());
            Vec::from_iter(once(Cell::text(&titles[index])).chain(cells))
        };
        let header = once(&titles[0]).chain(self.0.iter().map(|(name, _)| name));
        Table::new(header, (1..titles.len()).map(row))
    }

    /// With a row for each run it would be wider than any page, so many runs get several tables.
    pub fn latex(&self) -> String {
        let groups = self.0.chunks(MOST_COLUMNS).map(|runs| Self(runs.to_vec()));
        let tabulars = groups.flat_map(|group| latex::tabulars(&group.table(Reader::Person)));
        Vec::from_iter(tabulars).join("\n")
    }

    pub fn html(&self) -> String {
        let plotted = self.0.iter().map(|(name, digest)| Plotted {
            name,
            verdict: digest.verdict,
            digest,
        });
        let body = html! {
            (page::section("runs", "Side by side", html! { .card {
                (self.table(Reader::Person).html())
                p.soft.small { "Each verdict is that of its run alone. Among many runs of a perfect source, a few are suspect by chance." }
                (page::list("Not made alike", &self.warnings()))
            } }))
            (plots(&plotted.collect::<Vec<_>>()))
        };
        let subject = format!("comparison of {}", counted(self.0.len() as u64, "run"));
        page::page(&format!("{subject} · randlab"), &subject, body)
    }
}

pub fn p_value_cell(p: Option<Log10P>) -> Cell {
    Cell::real(p.map(Log10P::p_value), |p| Log10P::of(p).to_string())
}
