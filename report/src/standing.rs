//! How results are worded in a paper, where only a whole and normative one is called a pass.

use randlab_schema::{Metric, SuiteResult, Verdict};

use crate::table::Cell;

/// What a suite's own rule makes of a row, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ruling {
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

impl Ruling {
    /// `unjudged` stands for a metric that has a value and neither passed nor failed.
    pub fn of(metric: &Metric, unjudged: Self) -> Self {
        match metric.passed {
            Some(true) => Self::Pass,
            Some(false) => Self::Fail,
            None if metric.value.is_none() && metric.p_value.is_none() => Self::NotRun,
            None => unjudged,
        }
    }
}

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

    pub fn cell(self, outcome: Ruling) -> Cell {
        Cell::text(match (outcome, self) {
            (Ruling::Figure, _) => "",
            (Ruling::Pass, Self::Normative) => "pass",
            (Ruling::Pass, Self::NotNormative) => "no failure*",
            (Ruling::Pass, Self::Incomplete) => "inconclusive",
            (Ruling::Incomplete, _) => "incomplete",
            (Ruling::Weak, _) => "weak",
            (Ruling::NotRun, _) => "not run",
            (Ruling::Suspect, _) => "suspect",
            (Ruling::Fail, _) => "fail",
        })
    }

    /// randlab's verdict, which holds at any size but must not be taken for the standard's.
    pub fn verdict(self, verdict: Verdict) -> String {
        match verdict {
            Verdict::Pass if self == Self::NotNormative => "no fault*".to_owned(),
            Verdict::Pass if self == Self::Incomplete => Verdict::Inconclusive.to_string(),
            other => other.to_string(),
        }
    }

    /// For the caption of a table, whose cells have the star.
    pub fn footnote(self) -> String {
        let star = if self == Self::NotNormative { "*" } else { "" };
        format!("{star}{}", self.caveat())
    }

    pub fn caveat(self) -> &'static str {
        match self {
            Self::Normative => "",
            Self::NotNormative => {
                "Not normative: not run whole, at a size and with settings that its standard accepts."
            }
            Self::Incomplete => "Inconclusive: the suite did not give a whole result.",
        }
    }
}
