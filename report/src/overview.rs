//! The tables and facts about a run that several formats show.

use std::path::Path;

use randlab_adapters::Headline;
use randlab_schema::diagnostics::{Diagnostics, Figures, Walkthrough};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{
    EngineKind, EngineRecord, InputRecord, Judgement, Manifest, Metric, STREAMS_COUNTED, Status,
    SuiteResult, Verdict,
};

use super::number;
use super::standing::Standing;
use super::table::{Cell, Table, Tone};

/// The results that were not skipped.
pub fn attempted(manifest: &Manifest) -> impl Iterator<Item = &SuiteResult> {
    let results = manifest.results.iter();
    results.filter(|result| result.skip.is_none())
}

/// A row for each suite that was not skipped. Pages link a row to [`anchor`].
pub fn suites(manifest: &Manifest, engine: fn(&EngineRecord) -> String) -> Table {
    let rows = attempted(manifest).map(|result| {
        let mark = if result.normative { "" } else { "*" };
        [
            Cell::link(result.suite, format!("#{}", anchor(result))),
            Cell::verdict(result.verdict),
            Cell::graded(format!("{}{mark}", result.status), result.status),
            Cell::text(outcome(result)),
            Cell::number(Some(grouped(result.consumed_bytes))),
            Cell::text(engine(&result.engine)),
            Cell::number(Some(number::seconds(result.timings.seconds))),
        ]
    });
    let header = [
        "Suite", "Verdict", "Status", "Result", "Bytes", "Engine", "Time",
    ];
    Table::new(header, rows)
}

/// What the mark in [`suites`] means, if any row has it.
pub fn footnote(manifest: &Manifest) -> Option<String> {
    let has_mark = attempted(manifest).any(|result| !result.normative);
    has_mark.then(|| Standing::NotNormative.footnote())
}

pub fn anchor(result: &SuiteResult) -> String {
    format!("{}-{}", result.suite, result.engine.kind)
}

pub fn engine_kind(engine: &EngineRecord) -> String {
    match engine.kind {
        EngineKind::Builtin => "built in".to_owned(),
        EngineKind::Native => "native".to_owned(),
    }
}

pub fn engine_and_version(engine: &EngineRecord) -> String {
    match &engine.version {
        Some(version) => format!("{} {version}", engine.name),
        None => engine.name.clone(),
    }
}

/// A suite's result in a few words. It says so where a failure of its own rule is no evidence.
pub fn outcome(result: &SuiteResult) -> String {
    let words = flags_or_figure(result);
    match (result.status, result.verdict) {
        (Status::Failed, Verdict::Pass) => words + ", too weak to show a fault",
        _ => words,
    }
}

/// How many rows a suite's own rule flagged, or its main figure, or both.
pub(crate) fn flags_or_figure(result: &SuiteResult) -> String {
    let [flagged, judged] = result.flagged_and_judged();
    let definition = randlab_adapters::suite(result.suite).definition();
    // A pass rate beside a test's name would be read as a p-value.
    if let (Headline::PassRates(_), [only]) = (definition.headline, result.metrics.as_slice()) {
        return match only.p_value {
            Some(p) if only.details.get(STREAMS_COUNTED) == Some(&1.into()) => {
                format!("{} p-value {}", only.name, number::real(p))
            }
            _ => format!("{flagged} of 1 row flagged"),
        };
    }
    let rows =
        (judged > 1).then(|| format!("{} of {} rows flagged", grouped(flagged), grouped(judged)));
    let figure = (definition.headline_metrics.iter())
        .find_map(|name| result.metric(name))
        .filter(|_| rows.is_none() || definition.headline == Headline::Figure)
        .and_then(|metric| Some(format!("{} {}", metric.name, number::value(metric.value?))));
    let parts: Vec<_> = figure.into_iter().chain(rows).collect();
    parts.join(", ")
}

/// The statistics that decided the verdict.
pub fn reasons(judgement: &Judgement) -> Table {
    let rows = judgement.reasons.iter().map(|reason| {
        [
            Cell::text(reason.suite),
            Cell::text(&reason.evidence.statistic),
            Cell::number(Some(reason.adjusted_log10_p)),
            Cell::text(reason.evidence.note.as_deref().unwrap_or_default()),
        ]
    });
    Table::new(["Suite", "Statistic", "Adjusted p", "Seen"], rows).without_blank_columns()
}

/// The colour of what a suite's own rule flagged: red only where the verdict agrees.
pub fn flag_tone(result: &SuiteResult) -> Tone {
    match result.verdict {
        Verdict::Fail => Tone::Bad,
        _ => Tone::Doubtful,
    }
}

/// Some of the metrics of `result`.
pub fn metrics<'a>(result: &SuiteResult, metrics: impl Iterator<Item = &'a Metric>) -> Table {
    let rows = metrics.map(|metric| {
        [
            Cell::text(&metric.name),
            Cell::number(metric.value.map(number::value)),
            Cell::number(metric.p_value.map(number::p_value)),
            match metric.passed {
                Some(true) => Cell::text("passed"),
                Some(false) => Cell::graded("flagged", flag_tone(result)),
                None => Cell::text(""),
            },
        ]
    });
    Table::new(["Statistic", "Value", "p-value", "Own rule"], rows).without_blank_columns()
}

/// The first `most` counts of a test against what a perfect source gives, and how many are left.
pub fn classes(walk: &Walkthrough, most: usize) -> (Table, Option<String>) {
    let rows = walk.classes.iter().take(most).map(|class| {
        [
            Cell::text(&class.label),
            Cell::number(Some(number::real(class.observed))),
            Cell::number(Some(number::real(class.expected))),
        ]
    });
    let left = walk.classes.len().saturating_sub(most) as u64;
    let rest = (left > 0).then(|| format!("and {} more in `diagnostics.json`", grouped(left)));
    (Table::new(["Class", "Observed", "Expected"], rows), rest)
}

pub fn figures<'a>(diagnostics: &'a Diagnostics, result: &SuiteResult) -> Option<&'a Figures> {
    let mut suites = diagnostics.suites.iter();
    let found = suites.find(|each| (each.suite, each.engine) == (result.suite, result.engine.kind));
    found.map(|each| &each.figures)
}

/// What it takes to repeat the run, as labels and values.
pub fn provenance(manifest: &Manifest) -> [(&'static str, String); 6] {
    let input = &manifest.input;
    let read_as = format!(
        "{}, {}-bit samples, {}",
        input.format,
        input.bit_width,
        counted(input.bits, "bit")
    );
    [
        ("Input", input.path.clone()),
        ("Read as", read_as),
        ("SHA-256", input.sha256.clone()),
        ("Command", randlab_system::shell_line(&manifest.command)),
        ("Started", manifest.started_at.clone()),
        (
            "randlab",
            format!("{}, profile {}", manifest.randlab_version, manifest.profile),
        ),
    ]
}

/// A file's name without its folders, or a generator's command.
pub fn name(input: &InputRecord) -> String {
    match Path::new(&input.path).file_name() {
        _ if input.path == "-" => "standard input".to_owned(),
        Some(name) if !input.path.contains(' ') => name.to_string_lossy().into_owned(),
        _ => input.path.clone(),
    }
}

/// The day of a time in RFC 3339.
pub fn day(time: &str) -> &str {
    time.split('T').next().unwrap_or_default()
}
