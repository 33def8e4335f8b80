//! A suite's tables, in which only a whole and normative result is called a pass.

use randlab_adapters::tables::{Entry, Outcome, SuiteTable};
use randlab_schema::{Number, SuiteResult, Verdict};

use crate::compare::Reader;
use crate::number;
use crate::table::{Cell, Table};

/// How far a result can be relied on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Normative,
    NotNormative,
    Incomplete,
}

impl Standing {
    pub fn of(result: &SuiteResult) -> Self {
        match result.normative {
            _ if !result.has_run() || result.verdict == Verdict::Inconclusive => Self::Incomplete,
            true => Self::Normative,
            false => Self::NotNormative,
        }
    }

    pub fn word(self, outcome: Outcome) -> &'static str {
        match (outcome, self) {
            (Outcome::Figure, _) => "",
            (Outcome::Pass, Self::Normative) => "pass",
            (Outcome::Pass, Self::NotNormative) => "no failure*",
            (Outcome::Pass, Self::Incomplete) => "inconclusive",
            (Outcome::Incomplete, _) => "incomplete",
            (Outcome::Weak, _) => "weak",
            (Outcome::NotRun, _) => "not run",
            (Outcome::Suspect, _) => "suspect",
            (Outcome::Fail, _) => "fail",
        }
    }

    /// randlab's verdict, which holds at any size but must not be taken for the standard's.
    pub fn verdict(self, verdict: Verdict) -> String {
        match verdict {
            Verdict::Pass if self == Self::NotNormative => "no fault*".to_owned(),
            Verdict::Pass => self.word(Outcome::Pass).to_owned(),
            other => other.to_string(),
        }
    }

    /// For a caption.
    pub fn caveat(self) -> &'static str {
        match self {
            Self::Normative => "",
            Self::NotNormative => {
                "*Not normative: the suite did not run whole, at a size and with settings that its \
                 standard accepts."
            }
            Self::Incomplete => "Inconclusive: the suite did not give a whole result.",
        }
    }
}

pub fn table(table: &SuiteTable, standing: Standing, reader: Reader) -> Table {
    let share = |row: &Vec<Entry>| {
        row.iter().find_map(|entry| match *entry {
            Entry::Share(part, whole) => Some([part, whole]),
            _ => None,
        })
    };
    // A spreadsheet reads 9/10 as a date, so there the two counts get columns of their own.
    let counts = reader == Reader::Program && table.rows.iter().any(|row| share(row).is_some());
    let counts = if counts {
        &["Passed", "Counted"][..]
    } else {
        &[]
    };
    let has_value = |column: usize| table.rows.iter().any(|row| !is_blank(&row[column]));
    let columns = Vec::from_iter((0..table.header.len()).filter(|&it| has_value(it)));
    let rows = table.rows.iter().map(|row| {
        let cells = columns
            .iter()
            .map(|&column| cell(&row[column], standing, reader));
        let counts = (0..counts.len()).map(|index| Cell::number(share(row).map(|it| it[index])));
        Vec::from_iter(cells.chain(counts))
    });
    let header = columns.iter().map(|&column| &table.header[column]);
    Table::new(header.chain(counts), rows)
}

fn is_blank(entry: &Entry) -> bool {
    match entry {
        Entry::Text(text) => text.is_empty(),
        Entry::Number(None) | Entry::PValue(None) | Entry::Outcome(Outcome::Figure) => true,
        _ => false,
    }
}

pub fn cell(entry: &Entry, standing: Standing, reader: Reader) -> Cell {
    let figure = |value: Option<Number>, shown: Option<String>| match reader {
        Reader::Person => Cell::number(shown.or(Some("–".to_owned()))),
        Reader::Program => Cell::number(value),
    };
    let real = |value: Option<f64>, show: fn(f64) -> String| {
        figure(value.map(Number::Real), value.map(show))
    };
    match *entry {
        Entry::Text(ref text) => Cell::text(text),
        Entry::Outcome(outcome) => Cell::text(standing.word(outcome)),
        Entry::Number(value) => figure(value, value.map(number::value)),
        Entry::PValue(p) => real(p, number::p_value),
        Entry::Uniformity(p) => real(p, |p| format!("{p:.6}")),
        Entry::Entropy(bits) => real(bits, number::entropy),
        Entry::Share(_, 0) => figure(None, None),
        Entry::Share(part, whole) => figure(
            Some(Number::Real(part as f64 / whole as f64)),
            Some(format!("{part}/{whole}")),
        ),
    }
}
