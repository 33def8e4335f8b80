//! `summary.json` and `summary.csv`.

use anyhow::Result;
use randlab_schema::{FailedMetric, Manifest, Status, SuiteId, SuiteResult, Summary, Verdict};

use super::table::{Cell, Table};

/// The run at a glance. `artifacts` are the files of the run folder, relative to it.
pub fn summary(manifest: &Manifest, artifacts: Vec<String>) -> Summary {
    Summary {
        schema_version: manifest.schema_version,
        status: manifest.status,
        verdict: manifest.verdict,
        judgement: manifest.judgement.clone(),
        input: manifest.input.clone(),
        suites: manifest.results.iter().map(Into::into).collect(),
        failed_metrics: manifest.results.iter().flat_map(failed_metrics).collect(),
        warnings: warnings(manifest),
        errors: errors(manifest),
        interrupted: manifest.interrupted,
        artifacts,
    }
}

fn failed_metrics(result: &SuiteResult) -> impl Iterator<Item = FailedMetric> {
    let failed = result.metrics.iter().filter(|metric| metric.has_failed());
    failed.map(|metric| FailedMetric {
        suite: result.suite,
        engine: result.engine.kind,
        name: metric.name.clone(),
        value: metric.value,
        p_value: metric.p_value,
    })
}

/// The warnings of the run, then those of each suite under its name.
pub(super) fn warnings(manifest: &Manifest) -> Vec<String> {
    messages(manifest, &manifest.warnings, |result| &result.warnings)
}

/// The warnings worth printing: those of the suites that ran and that the user `asked_for`, unless
/// the verdict's notes have them. The rest are about choices that the user did not make.
pub fn suite_warnings(manifest: &Manifest, asked_for: impl Fn(SuiteId) -> bool) -> Vec<String> {
    messages(manifest, &[], |result| {
        match (result.status, result.verdict) {
            _ if result.skip.is_some() || !asked_for(result.suite) => &[],
            // The last one set the status, and is the suite's note.
            (Status::Warning, Verdict::Pass | Verdict::Suspect) => result
                .warnings
                .split_last()
                .map_or(&[], |(_, others)| others),
            _ => &result.warnings,
        }
    })
}

/// The errors of the run, then those of each suite under its name.
pub(super) fn errors(manifest: &Manifest) -> Vec<String> {
    messages(manifest, &manifest.errors, |result| &result.errors)
}

fn messages(
    manifest: &Manifest,
    of_run: &[String],
    of_suite: impl Fn(&SuiteResult) -> &[String],
) -> Vec<String> {
    let mut messages = of_run.to_vec();
    for result in &manifest.results {
        for message in of_suite(result) {
            // With both engines, a suite may say the same thing twice.
            let message = format!("{}: {message}", result.suite);
            if !messages.contains(&message) {
                messages.push(message);
            }
        }
    }
    messages
}

/// Every metric of the run, one a row.
pub fn csv(manifest: &Manifest) -> Result<String> {
    let mut rows = Vec::new();
    for result in &manifest.results {
        for metric in &result.metrics {
            rows.push([
                Cell::text(result.suite),
                Cell::text(result.engine.kind),
                Cell::text(&metric.name),
                Cell::number(metric.value),
                Cell::number(metric.p_value.map(|p| format!("{p:?}"))),
                Cell::text(match metric.passed {
                    Some(true) => "True",
                    Some(false) => "False",
                    None => "",
                }),
                Cell::text(serde_json::to_string(&metric.details)?),
            ]);
        }
    }
    let header = "suite,engine,name,value,p_value,passed,details";
    Table::new(header.split(','), rows).csv()
}
