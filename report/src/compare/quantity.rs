//! What is shown of each run in a table of runs.

use std::fmt;

use randlab_adapters::{Headline, MIN_ENTROPY, suite};
use randlab_schema::text::grouped;
use randlab_schema::{Digest, Number, Status, SuiteDigest, SuiteId};

use crate::number;
use crate::table::Cell;

/// Who reads a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Person,
    /// Gets every digit and no separators.
    Program,
}

/// A column, or a row, of a table of runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Bytes,
    Sha256,
    Verdict(SuiteId),
    Status(SuiteId),
    Metric(SuiteId, &'static str),
}

impl Quantity {
    /// The entropy estimate that holds without assuming that samples are independent.
    pub const MIN_ENTROPY: Self = Self::Metric(MIN_ENTROPY.0, MIN_ENTROPY.1);

    /// Everything that at least one of the runs has.
    pub fn all_of(digests: &[&Digest], reader: Reader) -> Vec<Self> {
        let mut all = vec![Self::Bytes, Self::Sha256];
        let has_run = |&&id: &&SuiteId| digests.iter().any(|digest| ran(digest, id).is_some());
        let has_value = |metric: &Self| digests.iter().any(|it| metric.number(it).is_some());
        for &id in SuiteId::ALL.iter().filter(has_run) {
            all.push(Self::Verdict(id));
            all.extend((reader == Reader::Program).then_some(Self::Status(id)));
            let names = suite(id).definition().headline_metrics.iter();
            all.extend(names.map(|name| Self::Metric(id, name)).filter(has_value));
        }
        all
    }

    /// The value, if this is a metric and the run has it.
    pub fn number(self, digest: &Digest) -> Option<Number> {
        match self {
            Self::Metric(id, name) => ran(digest, id)?.metrics.get(name).copied(),
            _ => None,
        }
    }

    /// What the value is, where the name does not say.
    pub fn unit(self) -> String {
        match self {
            Self::Metric(id, _)
                if let Headline::PassRates(units) = suite(id).definition().headline =>
            {
                format!("The share of {units} that passed.")
            }
            _ => String::new(),
        }
    }

    pub fn cell(self, digest: &Digest, reader: Reader) -> Cell {
        let input = &digest.input;
        let not_run = || Cell::text("not run");
        match (self, reader) {
            (Self::Bytes, Reader::Person) => Cell::number(Some(grouped(input.bytes))),
            (Self::Bytes, Reader::Program) => Cell::number(Some(input.bytes)),
            (Self::Sha256, Reader::Person) => Cell::text(format!("{:.12}", input.sha256)),
            (Self::Sha256, Reader::Program) => Cell::text(&input.sha256),
            (Self::Verdict(id), _) => {
                ran(digest, id).map_or_else(not_run, |suite| Cell::verdict(suite.verdict))
            }
            (Self::Status(id), _) => {
                ran(digest, id).map_or_else(not_run, |suite| Cell::text(suite.status))
            }
            (Self::Metric(..), Reader::Person) => {
                Cell::number(self.number(digest).map(number::value))
            }
            (Self::Metric(..), Reader::Program) => Cell::number(self.number(digest)),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes => f.write_str("bytes"),
            Self::Sha256 => f.write_str("sha256"),
            Self::Verdict(id) => write!(f, "{id} verdict"),
            Self::Status(id) => write!(f, "{id} status"),
            Self::Metric(id, name) => write!(f, "{id} {name}"),
        }
    }
}

/// A run's result for a suite that was not skipped. Of two engines, one that broke comes first.
pub fn ran(digest: &Digest, id: SuiteId) -> Option<&SuiteDigest> {
    let results = digest
        .suites
        .iter()
        .filter(|result| result.suite == id && result.status != Status::Skipped);
    results.min_by_key(|result| result.status != Status::Error)
}
