//! Dieharder and TestU01, whose tests each give one or more two-sided p-values.

use randlab_schema::stats::dieharder::Grade;
use randlab_schema::{Metric, SuiteResult};

use super::{Tables, stored, worst_of};
use crate::standing::{Ruling, Standing};
use crate::table::{Cell, Table};

/// A statistic, the test that it belongs to, and what the battery's rule makes of it.
type Judged<'a> = (&'a Metric, &'a str, Ruling);

/// The metrics that belong to a test, which leaves out the totals.
fn judged(result: &SuiteResult, outcome: fn(&Metric) -> Ruling) -> Vec<Judged<'_>> {
    let metrics = result.metrics.iter();
    let judged =
        metrics.filter_map(|it| Some((it, it.details.get("test")?.as_str()?, outcome(it))));
    judged.collect()
}

pub fn dieharder(result: &SuiteResult, standing: Standing) -> Tables {
    let statistics = judged(result, |metric| {
        match stored::<String>(&metric.details, "assessment").and_then(|word| word.parse().ok()) {
            Some(Grade::Passed) => Ruling::Pass,
            Some(Grade::Weak) => Ruling::Weak,
            Some(Grade::Failed) => Ruling::Fail,
            None => Ruling::NotRun,
        }
    });
    let rows = statistics.iter().map(|&(metric, test, outcome)| {
        let count = |key| Cell::count(stored::<u64>(&metric.details, key));
        let [n, t, p] = ["ntuple", "tsamples", "psamples"].map(count);
        let p_value = Cell::p_value(metric.p_value);
        [Cell::text(test), n, t, p, p_value, standing.cell(outcome)]
    });
    let header = ["Test", "ntup", "tsamples", "psamples", "p-value", "Result"];
    let rule = "A p-value is weak within 0.005 of 0 or 1, and fails within 0.000001.";
    tables(&statistics, rule, Table::new(header, rows), standing)
}

pub fn testu01(result: &SuiteResult, standing: Standing) -> Tables {
    let statistics = judged(result, |it| match Ruling::of(it, Ruling::NotRun) {
        Ruling::Fail => Ruling::Suspect,
        other => other,
    });
    let suspect = statistics.iter().filter(|it| it.2 == Ruling::Suspect);
    let (suspect, all) = (suspect.count(), statistics.len());
    let rule = format!("A p-value outside [0.001, 0.999] is suspect; here {suspect} of {all}.");
    let rows = statistics.iter().map(|&(metric, _, outcome)| {
        let p_value = Cell::p_value(metric.p_value);
        [Cell::text(&metric.name), p_value, standing.cell(outcome)]
    });
    let all = Table::new(["Statistic", "p-value", "Result"], rows);
    tables(&statistics, &rule, all, standing)
}

/// A row for each test, with its worst statistic, and then `all`.
fn tables(statistics: &[Judged], rule: &str, all: Table, standing: Standing) -> Tables {
    let mut tests = Vec::new();
    for &(_, test, _) in statistics {
        tests.extend((!tests.contains(&test)).then_some(test));
    }
    let rows = tests.into_iter().map(|test| {
        let own = || statistics.iter().filter(|it| it.1 == test);
        let p_values = own().filter_map(|it| it.0.p_value);
        let worst = p_values.min_by(|a, b| a.min(1.0 - a).total_cmp(&b.min(1.0 - b)));
        [
            worst_of(test, own().count()),
            Cell::p_value(worst),
            standing.cell(own().map(|it| it.2).max().unwrap_or(Ruling::NotRun)),
        ]
    });
    let caption = format!("{rule} A test with several p-values shows the one nearest to 0 or 1.");
    Tables {
        main: (caption, Table::new(["Test", "p-value", "Result"], rows)),
        detail: Some(("all", rule.to_owned(), all)),
    }
}
