//! SP 800-90B as papers print it: the estimators side by side, and any tests.

use std::iter::once;

use randlab_schema::stats::entropy::Estimator;
use randlab_schema::{Metric, Number, Status, SuiteId, SuiteResult};

use super::{Tables, metrics, stored};
use crate::standing::{Ruling, Standing};
use crate::table::{Cell, Table};

/// Each series, its column, and the metric of its lowest estimate.
const SERIES: [(&str, &str, &str); 4] = [
    ("symbols", "Samples", "h_original"),
    ("bitstring", "Bit string", "h_bitstring"),
    ("rows", "By rows", "h_r"),
    ("columns", "By columns", "h_c"),
];

/// How the names of the metrics start that are results rather than tests.
const RESULTS: [&str; 4] = ["min_entropy", "min(", "valid_min_entropy", "h_"];

fn name(estimator: Estimator, series: &str) -> String {
    format!("{estimator}_{series}")
}

fn is_test(metric: &&Metric) -> bool {
    let is_estimate = |&estimator| SERIES.iter().any(|it| metric.name == name(estimator, it.0));
    !RESULTS.iter().any(|start| metric.name.starts_with(start))
        && !Estimator::ALL.iter().any(is_estimate)
}

/// The result in a sentence. It is the first metric of all three suites.
fn result_in_words(result: &SuiteResult) -> String {
    let first = result.metrics.first().filter(|_| result.has_run());
    match first.map(|it| (it.value, stored(&it.details, "valid"))) {
        Some((_, Some(false))) if result.status == Status::Failed => {
            "The IID tests failed, so these estimates are not valid.".to_owned()
        }
        Some((_, Some(false))) => {
            "The IID tests did not all finish, so these estimates are not valid.".to_owned()
        }
        Some((Some(bits), _)) => format!(
            "The min-entropy is {:.6} bits a sample.",
            (bits.as_f64() * 1e6).floor() / 1e6
        ),
        _ => "There is no valid result.".to_owned(),
    }
}

pub fn tables(result: &SuiteResult, standing: Standing) -> Tables {
    let has = |estimator, series| result.metric(&name(estimator, series)).is_some();
    let is_used = |series| Estimator::ALL.iter().any(|&it| has(it, series));
    let columns = Vec::from_iter(SERIES.into_iter().filter(|it| is_used(it.0)));
    let first = result.metrics.first();
    let is_invalid = first.is_some_and(|it| stored(&it.details, "valid") == Some(false));
    let entry = |name: &str| match result.metric(name).map(|metric| metric.value) {
        Some(None) => standing.cell(Ruling::NotRun),
        // A table may be pasted without its caption.
        Some(Some(_)) if is_invalid => Cell::text("not valid"),
        value => Cell::entropy(value.flatten().map(Number::as_f64)),
    };
    let applied = Estimator::ALL.iter();
    let applied = applied.filter(|&&estimator| columns.iter().any(|it| has(estimator, it.0)));
    let row = |title: &str, names: Vec<String>| {
        Vec::from_iter(once(Cell::text(title)).chain(names.iter().map(|it| entry(it))))
    };
    let rows = applied.map(|&it| {
        row(
            it.title(),
            columns.iter().map(|of| name(it, of.0)).collect(),
        )
    });
    let lowest = row("Lowest", columns.iter().map(|it| it.2.to_owned()).collect());
    let header = once("Estimator").chain(columns.iter().map(|it| it.1));
    let caption = format!(
        "Min-entropy in bits a sample{}, rounded down; a dash where an estimator does not apply. {}",
        if is_used("bitstring") {
            ", or for the bit string in bits a bit"
        } else {
            ""
        },
        result_in_words(result)
    );
    let tests = result.metrics.iter().filter(is_test);
    let unjudged = match result.suite {
        SuiteId::EntropyIid => Ruling::Incomplete,
        _ => Ruling::Figure,
    };
    Tables {
        main: (caption, Table::new(header, rows.chain([lowest]))),
        detail: Some(("tests", String::new(), metrics(tests, unjudged, standing))),
    }
}
