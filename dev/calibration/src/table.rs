//! The log as Markdown tables.

use randlab_schema::Verdict;
use randlab_schema::text::grouped;

use crate::markdown::{group, rate, table};
use crate::{Record, Study};

const CAUSES_SHOWN: usize = 5;

/// Every table that the records have a row for.
pub fn tables(records: &[Record]) -> String {
    let of = |wanted: fn(Study) -> bool| records.iter().filter(move |r| wanted(r.trial.study));
    let good = group(of(Study::is_of_good), |r| (r.trial.study, r.trial.bytes));
    let power = of(|study| study == Study::Power);
    let power = group(power, |r| (&r.trial.source, r.trial.bytes));
    let smallest = group(of(|study| study == Study::Smallest), |r| &r.trial.source);

    let rates = good.iter().flat_map(|(&key, runs)| rate_rows(key, runs));
    let causes = good.iter().filter_map(|(&(study, bytes), runs)| {
        let causes = commonest(runs.iter().filter_map(|run| run.cause.as_deref()))?;
        Some(format!("{} | {} | {causes}", study.title(), grouped(bytes)))
    });
    let power = power.iter().map(|(&key, runs)| power_row(key, runs));
    let smallest = smallest.iter().map(|(key, runs)| smallest_row(key, runs));
    [
        table(
            "Good source | Bytes | Runs | `fail` | `suspect` | `inconclusive`",
            rates,
        ),
        table("Good source | Bytes | Commonest causes of alarms", causes),
        table(
            "Flawed source | Bytes | Runs | `fail` | Runs that a suite alone fails",
            power,
        ),
        table(
            "Flawed source | Runs at each size | Every run fails from (bytes) | Caught there by",
            smallest,
        ),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>()
    .join("\n")
}

/// A row for the runs as they were, and one for each suite taken alone.
fn rate_rows((study, bytes): (Study, u64), runs: &[&Record]) -> Vec<String> {
    let row = |label: &str, verdicts: Vec<Verdict>| {
        let count = |wanted| verdicts.iter().filter(|&&each| each == wanted).count();
        format!(
            "{label} | {} | {} | {} | {} | {}",
            grouped(bytes),
            grouped(verdicts.len() as u64),
            rate(count(Verdict::Fail), verdicts.len()),
            rate(count(Verdict::Suspect), verdicts.len()),
            count(Verdict::Inconclusive)
        )
    };
    let together = runs.iter().map(|run| run.verdict).collect();
    let mut rows = vec![row(&format!("**{}**", study.title()), together)];
    let by_suite = group(runs.iter().flat_map(|run| &run.suites_alone), |a| a.suite);
    if by_suite.len() > 1 {
        rows.extend(by_suite.iter().map(|(suite, alone)| {
            let verdicts = alone.iter().map(|each| each.verdict).collect();
            row(&format!("`{suite}` alone"), verdicts)
        }));
    }
    rows
}

fn power_row((source, bytes): (&String, u64), runs: &[&Record]) -> String {
    let failed = runs.iter().filter(|run| run.verdict == Verdict::Fail);
    let alone = runs.iter().flat_map(|run| &run.suites_alone);
    let alone = alone.filter(|alone| alone.verdict == Verdict::Fail);
    let alone: Vec<_> = (group(alone, |alone| alone.suite).iter())
        .map(|(suite, failures)| format!("`{suite}` {}", failures.len()))
        .collect();
    format!(
        "`{source}` | {} | {} | {} | {}",
        grouped(bytes),
        grouped(runs.len() as u64),
        rate(failed.count(), runs.len()),
        alone.join(", ")
    )
}

/// The smallest size such that no run of that size or more escaped.
fn smallest_row(source: &str, runs: &[&Record]) -> String {
    let by_size = group(runs.iter().copied(), |run| run.trial.bytes);
    let caught = (by_size.iter().rev())
        .take_while(|(_, runs)| runs.iter().all(|run| run.verdict == Verdict::Fail))
        .last();
    let (size, causes) = caught.map_or(("no size tried".to_owned(), None), |(&bytes, runs)| {
        let causes = commonest(runs.iter().filter_map(|run| run.cause.as_deref()));
        (grouped(bytes), causes)
    });
    let seeds = by_size.values().map(Vec::len).min().unwrap_or(0);
    let causes = causes.unwrap_or_default();
    format!("`{source}` | {seeds} | {size} | {causes}")
}

fn commonest<'a>(causes: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut causes: Vec<_> = group(causes, |&cause| cause).into_iter().collect();
    causes.sort_by_key(|(_, seen)| std::cmp::Reverse(seen.len()));
    let shown = causes.iter().take(CAUSES_SHOWN);
    let shown: Vec<_> = (shown.map(|(cause, seen)| format!("{cause} ({})", seen.len()))).collect();
    (!shown.is_empty()).then(|| shown.join("; "))
}
