//! AIS 31 as papers print it.

use randlab_schema::{Metric, SuiteResult};

use super::{Tables, stored};
use crate::standing::{Ruling, Standing};
use crate::table::{Cell, Table};

/// Each test's name, what it is called, and what its value must be.
const TESTS: [(&str, &str, &str); 11] = [
    ("T0", "disjointness", "all differ"),
    ("T1", "monobit", "all 257"),
    ("T2", "poker", "all 257"),
    ("T3", "runs", "all 257"),
    ("T4", "long run", "all 257"),
    ("T5", "autocorrelation", "all 257"),
    ("T6a", "uniform distribution", "<"),
    ("T6b", "transitions", "<"),
    ("T7a", "homogeneity", "≤"),
    ("T7b", "homogeneity", "≤"),
    ("T8", "entropy", ">"),
];

fn row(metric: &Metric, standing: Standing) -> Option<[Cell; 4]> {
    let mut tests = TESTS.iter();
    let (name, title, rule) = tests.find(|(name, ..)| metric.name.starts_with(name))?;
    let repeat = if metric.name == *name { "" } else { ", repeat" };
    let limit = stored::<f64>(&metric.details, "limit");
    let value = match (stored(&metric.details, "rounds"), metric.value) {
        (Some(rounds), Some(passed)) => Cell::share(passed.as_f64() as u64, rounds),
        (_, value) => Cell::value(limit.and(value)),
    };
    Some([
        Cell::text(format!("{name} {title}{repeat}")),
        value,
        Cell::text(limit.map_or((*rule).to_owned(), |limit| format!("{rule} {limit}"))),
        standing.cell(Ruling::of(metric, Ruling::Incomplete)),
    ])
}

pub fn tables(result: &SuiteResult, standing: Standing) -> Tables {
    let has = |key| (result.metrics.iter()).any(|it| it.details.contains_key(key));
    let caption = [
        has("rounds").then_some("The value is the number of rounds of 20,000 bits that passed."),
        has("limit").then_some("Of a test's several statistics, the largest is shown."),
        Some("All must pass. If exactly one basic test fails, one repeat on fresh bits decides."),
    ];
    let caption = Vec::from_iter(caption.into_iter().flatten()).join(" ");
    let rows = result.metrics.iter().filter_map(|it| row(it, standing));
    let table = Table::new(["Test", "Value", "Required", "Result"], rows);
    let main = (caption, table.without_blank_columns());
    Tables { main, detail: None }
}

/// The same for version 3.0.
pub fn v3(result: &SuiteResult, standing: Standing) -> Tables {
    const TESTS: [(&str, &str); 4] = [
        ("T1 monobit", "9,655 to 10,345"),
        ("T2 poker", "1.03 to 57.4"),
        ("T3 MultiMMC", "≥ 0.95"),
        ("T4 LZ78Y", "≥ 0.95"),
    ];
    let tests = ["", ", repeat"]
        .into_iter()
        .flat_map(|pass| TESTS.map(|it| (it, pass)));
    let rows = tests
        .zip(&result.metrics)
        .map(|(((title, rule), pass), metric)| {
            [
                Cell::text(format!("{title}{pass}")),
                Cell::value(metric.value),
                Cell::text(rule),
                standing.cell(Ruling::of(metric, Ruling::Incomplete)),
            ]
        });
    let caption = "All must pass. After a failure, one repeat on fresh bits decides.";
    let main = (
        caption.to_owned(),
        Table::new(["Test", "Value", "Required", "Result"], rows),
    );
    Tables { main, detail: None }
}
