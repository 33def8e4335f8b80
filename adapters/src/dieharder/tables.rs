//! Dieharder as papers print it.

use randlab_schema::stats::dieharder::Grade;
use randlab_schema::{Metric, SuiteResult};

use crate::external::tables::{by_test, judged};
use crate::tables::{Entry, Outcome, SuiteTable, Tables, stored};

const RULE: &str = "A p-value is weak within 0.005 of 0 or 1, as 1 or 2 in 100 are by chance, and \
                    fails within 0.000001.";

fn outcome(metric: &Metric) -> Outcome {
    match stored::<String>(&metric.details, "assessment").and_then(|word| word.parse().ok()) {
        Some(Grade::Passed) => Outcome::Pass,
        Some(Grade::Weak) => Outcome::Weak,
        Some(Grade::Failed) => Outcome::Fail,
        None => Outcome::NotRun,
    }
}

pub fn of(result: &SuiteResult) -> Tables {
    let statistics = judged(&result.metrics, outcome);
    let rows = statistics.iter().map(|it| {
        let count = |key| Entry::count(stored::<u64>(&it.metric.details, key));
        [
            Entry::text(&it.test),
            count("ntuple"),
            count("tsamples"),
            count("psamples"),
            Entry::PValue(it.metric.p_value),
            Entry::Outcome(it.outcome),
        ]
    });
    let header = ["Test", "ntup", "tsamples", "psamples", "p-value", "Result"];
    Tables {
        main: by_test(&statistics, RULE),
        more: vec![("all", SuiteTable::new(RULE, &header, rows))],
        ..Tables::default()
    }
}
