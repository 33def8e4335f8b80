//! Any battery of TestU01 as papers print it.

use randlab_schema::{Metric, SuiteResult};

use crate::external::tables::{by_test, judged};
use crate::tables::{Entry, Outcome, SuiteTable, Tables};

fn outcome(metric: &Metric) -> Outcome {
    match Outcome::of(metric, Outcome::NotRun) {
        Outcome::Fail => Outcome::Suspect,
        other => other,
    }
}

pub fn of(result: &SuiteResult) -> Tables {
    let statistics = judged(&result.metrics, outcome);
    let suspect = statistics
        .iter()
        .filter(|it| it.outcome == Outcome::Suspect);
    let rule = format!(
        "A p-value outside [0.001, 0.999] is suspect, as 1 in 500 is by chance; here {} of {}.",
        suspect.count(),
        statistics.len()
    );
    let rows = statistics.iter().map(|it| {
        [
            Entry::text(&it.metric.name),
            Entry::PValue(it.metric.p_value),
            Entry::Outcome(it.outcome),
        ]
    });
    let all = SuiteTable::new(&rule, &["Statistic", "p-value", "Result"], rows);
    Tables {
        main: by_test(&statistics, &rule),
        more: vec![("all", all)],
        ..Tables::default()
    }
}
