//! What the library returns.

use std::fmt;

use randlab_schema::{Manifest, Number, Summary, Verdict};

/// A run's verdict and its statistics. Displayed, it is the verdict with its reasons.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) manifest: Manifest,
    pub(crate) summary: Summary,
}

/// One statistic of one suite: a row of `summary.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metric<'a> {
    /// The suite's id.
    pub suite: &'a str,
    /// Unique for each suite and engine.
    pub name: &'a str,
    /// The count or measurement, if it has one.
    pub value: Option<f64>,
    /// Its p-value, if it has one.
    pub p_value: Option<f64>,
    /// By the suite's own rule, which a sound source often fails. Rely on the verdict instead.
    pub passed: Option<bool>,
}

impl Outcome {
    /// The answer, which allows for the number of statistics that were looked at.
    pub fn verdict(&self) -> Verdict {
        self.manifest.verdict
    }

    /// What is wrong with the data, in sentences, where that is known.
    pub fn findings(&self) -> &[String] {
        &self.manifest.judgement.findings
    }

    /// Every statistic of every suite.
    pub fn metrics(&self) -> impl Iterator<Item = Metric<'_>> {
        self.manifest.results.iter().flat_map(|result| {
            result.metrics.iter().map(|metric| Metric {
                suite: result.suite.as_str(),
                name: &metric.name,
                value: metric.value.map(Number::as_f64),
                p_value: metric.p_value,
                passed: metric.passed,
            })
        })
    }

    /// The text of `summary.json`, which has a published schema.
    pub fn summary_json(&self) -> String {
        serde_json::to_string_pretty(&self.summary).unwrap_or_default()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict(), self.summary.judgement.headline)?;
        let mut lines = self.findings().iter().chain(&self.summary.errors);
        lines.try_for_each(|line| write!(f, "\n{line}"))
    }
}
