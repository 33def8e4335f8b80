//! What is shown of each run in a table of runs.

use std::fmt;

use randlab_adapters::{Headline, MIN_ENTROPY, suite};
use randlab_schema::{Digest, Number, Status, SuiteDigest, SuiteId, TestProportion, Verdict};

use super::digest::ASSESSED;
use crate::standing::Standing;
use crate::table::{Cell, Tone};

/// Who reads a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Person,
    /// Gets every digit and no separators.
    Program,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    Plain,
    /// What is not normative is not said to pass, and entropy is rounded down.
    Paper,
}

impl Wording {
    /// The cell of a verdict that rests on these results.
    pub fn verdict(self, verdict: Verdict, results: &[SuiteDigest]) -> Cell {
        match self == Self::Paper && results.iter().any(is_limited) {
            true => Cell::text(Standing::NotNormative.verdict(verdict)),
            false => Cell::verdict(verdict),
        }
    }
}

pub fn is_limited(result: &SuiteDigest) -> bool {
    result.skip.is_none() && result.normative != Some(true)
}

/// A column, or a row, of a table of runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantity {
    Bytes,
    FailedAt,
    Sha256,
    /// A figure of an assessment.
    Assessed(&'static str),
    Verdict(SuiteId),
    Status(SuiteId),
    Metric(SuiteId, &'static str),
    Normative(SuiteId),
    /// The share of streams that passed a test, in the worst of so many variants.
    Proportion(SuiteId, String, u64),
}

impl Quantity {
    /// The entropy estimate that holds without assuming that samples are independent.
    pub const MIN_ENTROPY: Self = Self::Metric(MIN_ENTROPY.0, MIN_ENTROPY.1);

    /// Everything that at least one of the runs has.
    pub fn all_of(digests: &[&Digest], reader: Reader) -> Vec<Self> {
        let mut all = vec![Self::Bytes, Self::Sha256];
        let has_run = |&&id: &&SuiteId| digests.iter().any(|digest| ran(digest, id).is_some());
        let has_value = |metric: &Self| digests.iter().any(|it| metric.number(it).is_some());
        all.extend(ASSESSED.map(Self::Assessed).into_iter().filter(has_value));
        for &id in SuiteId::ALL.iter().filter(has_run) {
            all.push(Self::Verdict(id));
            all.extend((reader == Reader::Program).then_some(Self::Status(id)));
            let results = || digests.iter().filter_map(|digest| ran(digest, id));
            let is_doubtful = results().any(|result| result.normative == Some(false));
            all.extend((is_doubtful || reader == Reader::Program).then_some(Self::Normative(id)));
            let tests = results()
                .map(|it| &it.proportions)
                .max_by_key(|it| it.len());
            let tests = tests
                .into_iter()
                .flatten()
                .map(|TestProportion { test, .. }| {
                    let variants = digests.iter().filter_map(|it| proportion(it, id, test));
                    let most = variants.map(|it| it.variants).max();
                    // A program looks for a column by a name that must not depend on the settings.
                    let most = most.filter(|_| reader == Reader::Person);
                    Self::Proportion(id, test.clone(), most.unwrap_or(0))
                });
            let tests = Vec::from_iter(tests);
            // These say again what a few of the proportions do, but programs know them by name.
            if tests.is_empty() || reader == Reader::Program {
                let names = suite(id).definition().headline_metrics.iter();
                all.extend(names.map(|name| Self::Metric(id, name)).filter(has_value));
            }
            all.extend(tests);
        }
        if reader == Reader::Program {
            // The columns of the first release keep their places.
            all.sort_by_key(|it| matches!(it, Self::Normative(_) | Self::Proportion(..)));
        }
        all
    }

    /// The value, if this is a metric or a proportion and the run has it.
    pub fn number(&self, digest: &Digest) -> Option<Number> {
        match *self {
            Self::Assessed(name) => digest.assessed.get(name).copied(),
            Self::Metric(id, name) => ran(digest, id)?.metrics.get(name).copied(),
            Self::Proportion(id, ref test, _) => proportion(digest, id, test)
                .map(|it| Number::Real(it.passed as f64 / it.counted as f64)),
            _ => None,
        }
    }

    /// What the value is, for an axis, and in a sentence where the name does not say.
    pub fn unit(&self) -> (&'static str, String) {
        match *self {
            Self::Metric(id, _) | Self::Proportion(id, ..)
                if let Headline::PassRates(units) = suite(id).definition().headline =>
            {
                (
                    "proportion passed",
                    format!("The share of {units} that passed."),
                )
            }
            Self::Metric(_, name) | Self::Assessed(name) => (name, String::new()),
            _ => ("", String::new()),
        }
    }

    pub fn cell(&self, digest: &Digest, reader: Reader, wording: Wording) -> Cell {
        let input = &digest.input;
        let not_run = || Cell::text("not run");
        match (self, reader) {
            (Self::Bytes, _) => Cell::count(input.bytes),
            (Self::FailedAt, _) => Cell::count(digest.failed_at_bytes()),
            (Self::Assessed(_), _) => match self.number(digest) {
                Some(Number::Real(bits)) => Cell::entropy(Some(bits)),
                other => Cell::value(other),
            },
            (Self::Sha256, Reader::Person) => Cell::text(format!("{:.12}", input.sha256)),
            (Self::Sha256, Reader::Program) => Cell::text(&input.sha256),
            (&Self::Verdict(id), _) => ran(digest, id).map_or_else(not_run, |it| {
                wording.verdict(it.verdict, std::slice::from_ref(it))
            }),
            (&Self::Status(id), _) => {
                ran(digest, id).map_or_else(not_run, |suite| Cell::text(suite.status))
            }
            _ if *self == Self::MIN_ENTROPY && wording == Wording::Paper => {
                Cell::entropy(self.number(digest).map(Number::as_f64))
            }
            (&Self::Normative(id), _) => {
                let normative = ran(digest, id).and_then(|suite| suite.normative);
                Cell::text(normative.map_or("", |is| if is { "yes" } else { "no" }))
            }
            (Self::Proportion(id, test, _), Reader::Person) => {
                match proportion(digest, *id, test) {
                    Some(it) if it.flagged => Cell::graded(
                        format!("{}/{} flagged", it.passed, it.counted),
                        Tone::Doubtful,
                    ),
                    Some(it) => Cell::text(format!("{}/{}", it.passed, it.counted)),
                    None => not_run(),
                }
            }
            (Self::Metric(..) | Self::Proportion(..), _) => Cell::value(self.number(digest)),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes => f.write_str("bytes"),
            Self::FailedAt => f.write_str("failed_at_bytes"),
            Self::Assessed(name) => f.write_str(name),
            Self::Sha256 => f.write_str("sha256"),
            Self::Verdict(id) => write!(f, "{id} verdict"),
            Self::Status(id) => write!(f, "{id} status"),
            Self::Metric(id, name) => write!(f, "{id} {name}"),
            Self::Normative(id) => write!(f, "{id} normative"),
            Self::Proportion(id, test, ..2) => write!(f, "{id} {test} proportion"),
            Self::Proportion(id, test, variants) => {
                write!(f, "{id} {test} proportion, worst of {variants}")
            }
        }
    }
}

/// A test's proportion, if it ran.
fn proportion<'a>(digest: &'a Digest, id: SuiteId, test: &str) -> Option<&'a TestProportion> {
    let mut tests = ran(digest, id)?.proportions.iter();
    tests.find(|it| it.test == test && it.counted > 0)
}

/// A run's result for a suite that was not skipped. Of two engines, one that broke comes first.
pub fn ran(digest: &Digest, id: SuiteId) -> Option<&SuiteDigest> {
    let results = digest
        .suites
        .iter()
        .filter(|result| result.suite == id && result.status != Status::Skipped);
    results.min_by_key(|result| result.status != Status::Error)
}
