//! The export of a run.

use anyhow::Result;
use randlab_adapters::Definition;
use randlab_schema::diagnostics::Diagnostics;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{
    Coverage, EngineKind, Manifest, SkipCause, Status, SuiteId, SuiteResult, Verdict,
};

use super::files::{Export, Files, Place};
use super::methods::{self, listed, plain, sentences};
use super::standing::{Ruling, Standing};
use crate::suite_tables::{self, Tables, final_analysis};
use crate::table::{Cell, Table};
use crate::{figures, overview};

fn definition(result: &SuiteResult) -> &'static Definition {
    randlab_adapters::suite(result.suite).definition()
}

pub fn run(manifest: &Manifest, diagnostics: &Diagnostics) -> Result<Files> {
    let mut export = Export::default();
    let (caption, table) = overview_table(manifest);
    export.table((Place::Main, "suites"), ("The suites", &caption), &table)?;
    for result in reported(manifest) {
        add_suite(&mut export, manifest, result)?;
    }
    if overview::attempted(manifest).any(lacks_restarts) {
        export.lacks("The restart tests, since the input was not given as restart data.");
    }
    let setups = reported(manifest).map(|result| {
        let [engine, settings] = methods::setup(&result.engine, &result.settings);
        [title(manifest, result), engine, settings].map(Cell::text)
    });
    let setups = Table::new(["Suite", "Engine", "Settings"], setups);
    export.table(
        (Place::Appendix, "settings"),
        ("Engines and settings", ""),
        &setups,
    )?;
    export.charts(("fault", ""), figures::of_fault(diagnostics))?;
    export.charts(("", ""), figures::of_input(diagnostics, &manifest.input))?;
    (figures::missing(diagnostics).into_iter()).for_each(|line| export.lacks(line));
    for result in reported(manifest) {
        let charts = overview::figures(diagnostics, result).map(|it| figures::of_suite(result, it));
        let source = format!("From {}", title(manifest, result));
        let caveat = Standing::of(result).caveat();
        let remark = sentences([source, caveat.to_owned()]);
        export.charts(
            (&name(manifest, result), &remark),
            charts.unwrap_or_default(),
        )?;
    }
    let subject = overview::name(&manifest.input);
    Ok(export.finish(&subject, &paragraph(manifest)))
}

/// Whether these are the restart tests, on data that nobody said were restarts.
fn lacks_restarts(result: &SuiteResult) -> bool {
    result.settings.get("restart_data") == Some(&false.into())
}

fn reported(manifest: &Manifest) -> impl Iterator<Item = &SuiteResult> {
    overview::attempted(manifest).filter(|it| !lacks_restarts(it))
}

fn has_two_engines(manifest: &Manifest, result: &SuiteResult) -> bool {
    let results = manifest.results.iter();
    results.filter(|it| it.suite == result.suite).count() > 1
}

/// The suite's id, and its engine if both ran.
fn name(manifest: &Manifest, result: &SuiteResult) -> String {
    match has_two_engines(manifest, result) {
        true => overview::anchor(result),
        false => result.suite.to_string(),
    }
}

/// The suite's title, and its engine if both ran.
fn title(manifest: &Manifest, result: &SuiteResult) -> String {
    let title = definition(result).title;
    match has_two_engines(manifest, result) {
        true => format!("{title} ({})", result.engine.kind),
        false => title.to_owned(),
    }
}

fn add_suite(export: &mut Export, manifest: &Manifest, result: &SuiteResult) -> Result<()> {
    let (title, name) = (title(manifest, result), name(manifest, result));
    if result.metrics.is_empty() {
        export.lacks(&format!("{title} gave no results."));
        return Ok(());
    }
    let standing = Standing::of(result);
    let not_tested = listed("Not tested", &result.not_tested);
    let verdict = standing.verdict(result.verdict);
    let verdict = format!("Verdict, allowing for the number of statistics: {verdict}");
    let caption = |own| {
        sentences([
            own,
            verdict.clone(),
            standing.footnote(),
            not_tested.clone(),
        ])
    };
    let Tables { main, detail } = suite_tables::tables(result);
    export.table((Place::Main, &name), (&title, &caption(main.0)), &main.1)?;
    if let Some((ending, own, table)) = detail {
        let (name, title) = (format!("{name} {ending}"), format!("{title}, in detail"));
        export.table((Place::Appendix, &name), (&title, &caption(own)), &table)?;
    }
    let file = final_analysis::FILE;
    // A script would find no failure in the rows of a result that broke off.
    if result.suite == SuiteId::NistSts && standing == Standing::Incomplete {
        export.lacks(&format!("{file} of {title}, which is inconclusive."));
    } else if result.suite == SuiteId::NistSts {
        let mut text = final_analysis::text(result, &manifest.input.path);
        let caveats = sentences([standing.caveat().to_owned(), not_tested]);
        text.extend((!caveats.is_empty()).then(|| format!("\n{caveats}\n")));
        let what = format!("{title}, in the layout of the standard's own program");
        export.file(file, &what, text);
    }
    Ok(())
}

/// A row for each suite that ran or was asked for, and the caption.
fn overview_table(manifest: &Manifest) -> (String, Table) {
    let shown = || (manifest.results.iter()).filter(|it| it.skip.is_none() || it.is_gap());
    let rows = shown().map(|result| {
        let standing = Standing::of(result);
        let outcome = match result.status {
            Status::Passed => standing.cell(Ruling::Pass),
            Status::Warning => Cell::text("warning"),
            Status::Failed => standing.cell(Ruling::Fail),
            Status::Skipped => standing.cell(Ruling::NotRun),
            Status::Error => standing.cell(Ruling::Incomplete),
        };
        [
            Cell::text(title(manifest, result)),
            Cell::count(result.consumed_bits),
            outcome,
            Cell::text(standing.verdict(result.verdict)),
        ]
    });
    let mut standings = shown().map(Standing::of);
    let marked = standings.find(|&it| it == Standing::NotNormative);
    let caption = sentences([
        format!("The verdict on the whole run is “{}”", manifest.verdict),
        "A verdict allows for the number of statistics, and a suite's own rule does not".to_owned(),
        marked.map(Standing::footnote).unwrap_or_default(),
        not_run(manifest),
    ]);
    let header = ["Suite", "Bits", "Own rule", "Verdict"];
    (caption, Table::new(header, rows))
}

fn not_run(manifest: &Manifest) -> String {
    let causes = [
        (SkipCause::TooLittleData, "for lack of data"),
        (SkipCause::NoEngine, "for lack of an engine"),
        (SkipCause::Unsupported, "as not possible on this input"),
    ];
    sentences(causes.map(|(cause, why)| {
        let skipped = manifest.results.iter();
        let skipped = skipped.filter(|it| it.skip.as_ref().is_some_and(|skip| skip.cause == cause));
        let mut titles = Vec::from_iter(skipped.map(|it| definition(it).title));
        titles.dedup();
        match titles.is_empty() {
            true => String::new(),
            false => format!("Not run, {why}: {}", titles.join("; ")),
        }
    }))
}

/// What one suite was given, what it found, and how far that goes.
fn method(result: &SuiteResult) -> String {
    let (title, bits) = (
        definition(result).title,
        counted(result.consumed_bits, "bit"),
    );
    let mut how = format!(
        "{title} ran on {}",
        suite_tables::settings(result).unwrap_or(bits)
    );
    if result.engine.kind == EngineKind::Native {
        how += &format!(" with {}", methods::engine(&result.engine));
    }
    how += match Standing::of(result) {
        Standing::Normative => "",
        Standing::NotNormative => ", which is not normative",
        Standing::Incomplete => ", and is inconclusive",
    };
    let found = match result.flagged_and_judged() {
        _ if !result.has_run() => String::new(),
        [0, judged @ (2..)] => format!("; none of its {} results was flagged", grouped(judged)),
        [flagged, judged @ (2..)] => {
            format!(
                "; its own rule flagged {} of {} results",
                grouped(flagged),
                grouped(judged)
            )
        }
        _ => methods::bracketed(&overview::flags_or_figure(result).replace('_', " ")),
    };
    sentences([
        how + &found,
        listed("Errors", &result.errors),
        listed("Not tested in it", &result.not_tested),
    ])
}

fn paragraph(manifest: &Manifest) -> String {
    let judgement = &manifest.judgement;
    let (input, version) = (methods::input(&manifest.input), &manifest.randlab_version);
    let opening = format!("We tested {input} with randlab {version}");
    let weighed = counted(judgement.statistics_weighed, "statistic");
    let least = judgement
        .adjusted_log10_p
        .map(|p| format!("least adjusted p-value {p}"));
    let conclusion = match (manifest.verdict, judgement.coverage) {
        (Verdict::Pass, Coverage::Fair) | (Verdict::Suspect | Verdict::Fail, _) => {
            methods::conclusion(manifest.verdict, &weighed, "the data")
                + &methods::bracketed(&least.unwrap_or_default())
        }
        // Only the headline says what was lacking.
        _ => plain(&judgement.headline),
    };
    let closing = [
        not_run(manifest),
        listed("Errors of the input", &manifest.errors),
        String::from_iter(manifest.interrupted.then_some("The run was interrupted")),
        conclusion,
        sentences(judgement.findings.iter().map(|it| plain(it))),
    ];
    let suites = reported(manifest).map(method);
    sentences([opening].into_iter().chain(suites).chain(closing))
}
