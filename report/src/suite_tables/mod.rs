//! A stored result as the tables that papers print for its suite.

mod ais31;
mod by_test;
mod entropy;
pub mod final_analysis;
mod gmt;
mod streams;
mod sts;

use randlab_schema::{Details, Metric, SuiteId, SuiteResult, TestProportion};
use serde::de::DeserializeOwned;

use crate::standing::{Ruling, Standing};
use crate::table::{Cell, Table};

/// Each table comes with its caption.
pub struct Tables {
    pub main: (String, Table),
    /// The table behind it, and the end of its file's name.
    pub detail: Option<(&'static str, String, Table)>,
}

pub fn tables(result: &SuiteResult) -> Tables {
    use SuiteId::*;
    let standing = Standing::of(result);
    match result.suite {
        NistSts => streams::tables(&sts::layout(result), standing),
        GmtSts => streams::tables(&gmt::layout(result), standing),
        EntropyIid | EntropyNonIid | EntropyRestart => entropy::tables(result, standing),
        Ais31P1T0 | Ais31P1T1T5 | Ais31P2 => ais31::tables(result, standing),
        Ais31V3 => ais31::v3(result, standing),
        Dieharder => by_test::dieharder(result, standing),
        Testu01Rabbit | Testu01Alphabit | Testu01BlockAlphabit | Testu01SmallCrush
        | Testu01Crush | Testu01BigCrush => by_test::testu01(result, standing),
        _ => {
            let ran = result.metrics.iter();
            let ran = ran.filter(|it| Ruling::of(it, Ruling::Figure) != Ruling::NotRun);
            let main = (String::new(), metrics(ran, Ruling::Figure, standing));
            Tables { main, detail: None }
        }
    }
}

fn layout(result: &SuiteResult) -> Option<streams::Layout> {
    match result.suite {
        SuiteId::NistSts => Some(sts::layout(result)),
        SuiteId::GmtSts => Some(gmt::layout(result)),
        _ => None,
    }
}

/// The sizes and the level in words, for the suites whose standard judges many sequences.
pub fn sizes(result: &SuiteResult) -> Option<String> {
    layout(result).map(|it| format!("{} at a level of {}", it.size, it.alpha))
}

/// One for each test, if the suite judges its tests by the share of streams that pass.
pub fn proportions(result: &SuiteResult) -> Vec<TestProportion> {
    let tests = layout(result).into_iter().flat_map(|it| it.tests);
    tests.map(|test| test.proportion()).collect()
}

/// A setting or a detail, if it is there and has this type.
fn stored<T: DeserializeOwned>(details: &Details, key: &str) -> Option<T> {
    T::deserialize(details.get(key)?).ok()
}

/// A test's name, and how many results its row stands for.
fn worst_of(test: &str, count: usize) -> Cell {
    match count {
        ..2 => Cell::text(test),
        _ => Cell::text(format!("{test} (worst of {count})")),
    }
}

/// A row for each of `metrics`. One that neither passed nor failed is `unjudged`.
fn metrics<'a>(
    metrics: impl Iterator<Item = &'a Metric>,
    unjudged: Ruling,
    standing: Standing,
) -> Table {
    let rows = metrics.map(|metric| {
        // An engine's own word says more than that the row did not fail.
        let remark = stored::<String>(&metric.details, "assessment");
        let is_p_value = metric.value.map(|it| it.as_f64()) == metric.p_value;
        [
            Cell::text(&metric.name),
            Cell::value(metric.value.filter(|_| !is_p_value)),
            Cell::p_value(metric.p_value),
            Cell::text(remark.unwrap_or_default()),
            standing.cell(Ruling::of(metric, unjudged)),
        ]
    });
    Table::new(["Statistic", "Value", "p-value", "Remark", "Result"], rows).without_blank_columns()
}
