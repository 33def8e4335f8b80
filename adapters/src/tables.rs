//! A stored result as the tables that a paper prints. How they are typeset is the report's matter.

use randlab_schema::{Details, Metric, Number, SuiteResult, TestProportion};
use serde::de::DeserializeOwned;

/// What a suite offers to a paper.
#[derive(Debug, Default)]
pub struct Tables {
    /// The table that papers print.
    pub main: SuiteTable,
    /// The tables behind it, each with the end of its file's name.
    pub more: Vec<(&'static str, SuiteTable)>,
    /// The sizes and settings in words, where a list of keys would not do.
    pub settings: Option<String>,
    pub proportions: Vec<TestProportion>,
    /// A report in the layout of the standard's own program.
    pub listing: Option<Listing>,
}

/// A text file that other people's scripts read.
#[derive(Debug)]
pub struct Listing {
    pub file: &'static str,
    /// Gives the text, for a result and the name of its input.
    pub text: fn(&SuiteResult, &str) -> String,
}

#[derive(Debug, Default)]
pub struct SuiteTable {
    /// What the columns are and the rule of the results, in sentences.
    pub caption: String,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<Entry>>,
}

impl SuiteTable {
    pub(crate) fn new<Row: Into<Vec<Entry>>>(
        caption: impl Into<String>,
        header: &[&'static str],
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        Self {
            caption: caption.into(),
            header: header.to_vec(),
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }
}

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Text(String),
    Number(Option<Number>),
    PValue(Option<f64>),
    /// A p-value that its standard prints with six decimals.
    Uniformity(Option<f64>),
    /// Bits of entropy, which may only be rounded down.
    Entropy(Option<f64>),
    /// So many out of so many.
    Share(u64, u64),
    Outcome(Outcome),
}

impl Entry {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn count(count: impl Into<Option<u64>>) -> Self {
        Self::Number(count.into().map(Number::Count))
    }
}

/// What a suite's own rule makes of a row, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The rule does not judge it.
    Figure,
    Pass,
    Weak,
    /// It ran in part, and that part did not fail.
    Incomplete,
    NotRun,
    /// TestU01's word for a p-value that it flags.
    Suspect,
    Fail,
}

impl Outcome {
    /// `unjudged` stands for a metric that has a value and neither passed nor failed.
    pub(crate) fn of(metric: &Metric, unjudged: Self) -> Self {
        match metric.passed {
            Some(true) => Self::Pass,
            Some(false) => Self::Fail,
            None if metric.value.is_none() && metric.p_value.is_none() => Self::NotRun,
            None => unjudged,
        }
    }
}

/// A setting or a detail, if it is there and has this type.
pub(crate) fn stored<T: DeserializeOwned>(details: &Details, key: &str) -> Option<T> {
    T::deserialize(details.get(key)?).ok()
}

/// A row for each of `metrics`. One that neither passed nor failed is `unjudged`.
pub(crate) fn metrics<'a>(
    metrics: impl Iterator<Item = &'a Metric>,
    unjudged: Outcome,
) -> SuiteTable {
    let rows = metrics.map(|metric| {
        // An engine's own word says more than that the row did not fail.
        let remark = stored::<String>(&metric.details, "assessment");
        let value = metric
            .value
            .filter(|it| Some(it.as_f64()) != metric.p_value);
        [
            Entry::text(&metric.name),
            Entry::Number(value),
            Entry::PValue(metric.p_value),
            Entry::Text(remark.unwrap_or_default()),
            Entry::Outcome(Outcome::of(metric, unjudged)),
        ]
    });
    let header = ["Statistic", "Value", "p-value", "Remark", "Result"];
    SuiteTable::new("", &header, rows)
}

/// The table of a suite that has none of its own: each metric that has a value.
pub(crate) fn of_metrics(result: &SuiteResult) -> Tables {
    let has_value = |metric: &&Metric| Outcome::of(metric, Outcome::Figure) != Outcome::NotRun;
    Tables {
        main: metrics(result.metrics.iter().filter(has_value), Outcome::Figure),
        ..Tables::default()
    }
}
