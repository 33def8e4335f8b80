//! The second level as papers print it: a row for each test, and every row with its ten counts.

use randlab_adapters::UNIFORMITY_LIMIT;
use randlab_schema::text::grouped;
use randlab_schema::{Metric, TestProportion};
use serde::Deserialize;

use super::{Tables, worst_of};
use crate::standing::{Ruling, Standing};
use crate::table::{Cell, Table};

/// A row as its metric stores it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StoredRow {
    pub bins: [u64; 10],
    pub passes: u64,
    pub counted: u64,
    pub least_passes: u64,
    most_passes: u64,
    pub proportion_passed: bool,
    pub uniformity_passed: Option<bool>,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub uniformity: Option<f64>,
}

impl StoredRow {
    pub fn of(metric: &Metric) -> Self {
        let row = Self::deserialize(&metric.details).unwrap_or_default();
        Self {
            name: metric.name.clone(),
            // With one stream, the metric's p-value is that stream's own.
            uniformity: row.uniformity_passed.and(metric.p_value),
            ..row
        }
    }

    fn outcome(&self) -> Ruling {
        match self.counted {
            0 => Ruling::NotRun,
            _ if self.proportion_passed && self.uniformity_passed != Some(false) => Ruling::Pass,
            _ => Ruling::Fail,
        }
    }
}

/// One of a standard's tests, with a row for each of its variants that ran.
pub struct TestRows {
    pub title: &'static str,
    pub rows: Vec<StoredRow>,
}

impl TestRows {
    fn failures(&self) -> usize {
        let rows = self.rows.iter();
        rows.filter(|row| row.outcome() == Ruling::Fail).count()
    }

    /// The lowest proportion, among those outside their bounds if there are any.
    pub fn proportion(&self) -> TestProportion {
        let key = |row: &StoredRow| {
            (
                row.proportion_passed,
                row.passes as f64 / row.counted as f64,
            )
        };
        let counted = self.rows.iter().filter(|row| row.counted > 0);
        let worst = counted.reduce(|worst, row| if key(row) < key(worst) { row } else { worst });
        TestProportion {
            test: self.title.to_owned(),
            variants: self.rows.len() as u64,
            passed: worst.map_or(0, |row| row.passes),
            counted: worst.map_or(0, |row| row.counted),
            flagged: self.failures() > 0,
        }
    }

    fn summary(&self, standing: Standing) -> [Cell; 4] {
        let (rows, worst) = (|| self.rows.iter(), self.proportion());
        let outcome = rows().map(StoredRow::outcome).max();
        [
            worst_of(self.title, self.rows.len()),
            uniformity(rows().filter_map(|row| row.uniformity).reduce(f64::min)),
            Cell::share(worst.passed, worst.counted),
            standing.cell(outcome.unwrap_or(Ruling::NotRun)),
        ]
    }
}

/// A result of either standard.
pub struct Layout {
    pub tests: Vec<TestRows>,
    /// What was tested.
    pub size: String,
    /// The standard's word for one stream, and for the values whose uniformity it checks.
    pub nouns: [&'static str; 2],
    pub alpha: f64,
    /// What else a caption should say of it.
    pub settings: String,
}

/// The standards print it with six decimals.
fn uniformity(p: Option<f64>) -> Cell {
    Cell::real(p, |p| format!("{p:.6}"))
}

pub fn tables(layout: &Layout, standing: Standing) -> Tables {
    let (tests, size, alpha) = (&layout.tests, &layout.size, layout.alpha);
    let ([unit, values], settings) = (layout.nouns, &layout.settings);
    let rows = || tests.iter().flat_map(|test| &test.rows);
    let mut bounds: Vec<&StoredRow> = rows().filter(|row| row.counted > 0).collect();
    bounds.sort_by_key(|row| std::cmp::Reverse(row.counted));
    bounds.dedup_by_key(|row| row.counted);
    let bounds = bounds.iter().map(|row| {
        let [least, most, all] = [row.least_passes, row.most_passes, row.counted].map(grouped);
        match most == all {
            true => format!("at least {least} of {all}"),
            false => format!("{least} to {most} of {all}"),
        }
    });
    let mut rule = format!(
        "{size}{settings}. The P-value is that of the uniformity of the {values}, which needs 10 {unit}s and must be at least \
         {UNIFORMITY_LIMIT}. The proportion is that of {unit}s that pass at a level of {alpha}"
    );
    let bounds = Vec::from_iter(bounds).join(", or where fewer qualify, ");
    rule += &match bounds.as_str() {
        "" => ".".to_owned(),
        _ => format!(", and must be {bounds}."),
    };
    let mut caption = rule.clone();
    if tests.iter().any(|test| test.rows.len() > 1) {
        caption += " A test with several variants shows their worst P-value and their worst \
                    proportion, and fails if any of them does.";
    }
    let partly = tests.iter().filter_map(|test| {
        let (failed, all) = (test.failures(), test.rows.len());
        (all > 1 && failed > 0).then(|| format!("{failed} of {all} in {}", test.title))
    });
    let partly = Vec::from_iter(partly);
    if !partly.is_empty() {
        caption += &format!(" Variants that failed: {}.", partly.join(", "));
    }
    let whole_row = |row: &StoredRow| {
        let counts = row.bins.into_iter().map(Cell::count);
        let rest = [
            uniformity(row.uniformity),
            Cell::share(row.passes, row.counted),
            Cell::text(&row.name),
            standing.cell(row.outcome()),
        ];
        Vec::from_iter(counts.chain(rest))
    };
    let header = "C1,C2,C3,C4,C5,C6,C7,C8,C9,C10,P-value,Proportion,Statistical test,Result";
    let all = Table::new(header.split(','), rows().map(whole_row));
    rule += " C1 to C10 count the values in each tenth of the unit interval.";
    let rows = tests.iter().map(|test| test.summary(standing));
    let main = Table::new(["Test", "P-value", "Proportion", "Result"], rows);
    Tables {
        main: (caption, main),
        detail: Some(("all", rule, all)),
    }
}
