//! The table of a battery whose tests each give one or more two-sided p-values.

use randlab_schema::Metric;

use crate::tables::{Entry, Outcome, SuiteTable, stored};

/// A statistic, the test that it belongs to, and what the battery's rule makes of it.
pub struct Judged<'a> {
    pub test: String,
    pub metric: &'a Metric,
    pub outcome: Outcome,
}

/// The metrics that belong to a test, which leaves out the totals.
pub fn judged(metrics: &[Metric], outcome: fn(&Metric) -> Outcome) -> Vec<Judged<'_>> {
    let judged = metrics.iter().filter_map(|metric| {
        Some(Judged {
            test: stored(&metric.details, "test")?,
            metric,
            outcome: outcome(metric),
        })
    });
    judged.collect()
}

/// A row for each test, with its worst statistic.
pub fn by_test(statistics: &[Judged], rule: &str) -> SuiteTable {
    let mut tests: Vec<&str> = Vec::new();
    for Judged { test, .. } in statistics {
        tests.extend((!tests.contains(&test.as_str())).then_some(test.as_str()));
    }
    let row = |test: &str| {
        let own = || statistics.iter().filter(|it| it.test == test);
        let p_values = own().filter_map(|it| it.metric.p_value);
        let worst = p_values.min_by(|a, b| a.min(1.0 - a).total_cmp(&b.min(1.0 - b)));
        [
            Entry::Text(match own().count() {
                1 => test.to_owned(),
                count => format!("{test} (worst of {count})"),
            }),
            Entry::PValue(worst),
            Entry::Outcome(own().map(|it| it.outcome).max().unwrap_or(Outcome::NotRun)),
        ]
    };
    SuiteTable::new(
        format!("{rule} A test with several p-values shows the one nearest to 0 or 1."),
        &["Test", "p-value", "Result"],
        tests.into_iter().map(row),
    )
}
