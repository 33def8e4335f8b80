//! A built-in engine's intermediate values, as the report shows them.

use randlab_schema::diagnostics::{self, Class, Step, Walkthrough};
use randlab_schema::stats::sts::{Detail, Distribution};

/// How `test` came to `p_value` on the stream and row that `subject` names.
pub fn walkthrough(test: &str, subject: String, detail: &Detail, p_value: f64) -> Walkthrough {
    let (statistic, distribution) = match detail.distribution {
        Distribution::Normal => (detail.statistic, diagnostics::Distribution::Normal),
        Distribution::ChiSquare { degrees_of_freedom } => (
            detail.statistic,
            diagnostics::Distribution::ChiSquare {
                degrees_of_freedom: degrees_of_freedom as f64,
            },
        ),
        Distribution::WalkMaximum { steps } => (
            detail.statistic / (steps as f64).sqrt(),
            diagnostics::Distribution::WalkMaximum,
        ),
    };
    let steps = detail.quantities.iter().map(|(label, value)| Step {
        label: label.to_string(),
        value: *value,
    });
    let classes = detail.counts.iter().map(|count| Class {
        label: count.class.to_string(),
        observed: count.observed as f64,
        expected: count.expected,
    });
    Walkthrough {
        test: test.to_owned(),
        subject,
        steps: steps.collect(),
        classes: classes.collect(),
        statistic,
        distribution,
        p_value,
    }
}
