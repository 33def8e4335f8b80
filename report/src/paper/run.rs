//! The export of a run.

use anyhow::Result;
use randlab_adapters::Definition;
use randlab_schema::diagnostics::Diagnostics;
use randlab_schema::extraction::Extraction;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{
    Coverage, EngineKind, Manifest, SkipCause, Status, SuiteId, SuiteResult, Verdict,
};

use super::files::{Export, Files, Place};
use super::methods::{self, listed, plain, sentences, series};
use super::standing::{Ruling, Standing};
use crate::suite_tables::{self, Tables, final_analysis};
use crate::table::{Cell, Table};
use crate::{figures, number, overview};

fn definition(result: &SuiteResult) -> &'static Definition {
    randlab_adapters::suite(result.suite).definition()
}

/// `extraction` is the one that made the input, if any did.
pub fn run(
    manifest: &Manifest,
    diagnostics: &Diagnostics,
    extraction: Option<&Extraction>,
) -> Result<Files> {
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
    export.inputs(
        extraction
            .map(|it| &it.input)
            .into_iter()
            .chain([&manifest.input]),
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
    Ok(export.finish(&subject, &paragraph(manifest, extraction)))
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
        not_run(manifest.results.iter()),
    ]);
    let header = ["Suite", "Bits", "Own rule", "Verdict"];
    (caption, Table::new(header, rows))
}

fn not_run<'a>(results: impl Iterator<Item = &'a SuiteResult> + Clone) -> String {
    let causes = [
        (SkipCause::TooLittleData, "for lack of data"),
        (SkipCause::NoEngine, "for lack of an engine"),
        (SkipCause::Unsupported, "as not possible on this input"),
    ];
    sentences(causes.map(|(cause, why)| {
        let skipped = results.clone();
        let skipped = skipped.filter(|it| it.skip.as_ref().is_some_and(|skip| skip.cause == cause));
        let mut titles = Vec::from_iter(skipped.map(|it| definition(it).title));
        titles.dedup();
        match titles.is_empty() {
            true => String::new(),
            false => format!("Not run, {why}: {}", titles.join("; ")),
        }
    }))
}

/// A suite, with its sizes where its standard sets them, and its engine if that is not randlab's.
fn battery(manifest: &Manifest, result: &SuiteResult) -> String {
    let is_native = result.engine.kind == EngineKind::Native;
    let engine = is_native.then(|| methods::engine(&result.engine));
    let title = title(manifest, result);
    let engine = engine.map(|it| it.replacen(&format!("{title} "), "version ", 1));
    let remarks = Vec::from_iter(suite_tables::sizes(result).into_iter().chain(engine));
    title + &methods::bracketed(&remarks.join("; "))
}

/// What the suites' own rules flagged, and the entropy that any of them gave.
fn own_rules(manifest: &Manifest) -> String {
    let ran = || reported(manifest).filter(|it| it.has_run());
    let flags = series(ran().filter_map(|result| {
        let [flagged, judged] = result.flagged_and_judged();
        let [title, all] = [title(manifest, result), counted(judged, "result")];
        (flagged > 0).then(|| format!("{} of the {all} of {title}", grouped(flagged)))
    }));
    let judged = ran().map(|result| result.flagged_and_judged()[1]).sum();
    let flags = match (judged, flags.as_str()) {
        (0, _) => String::new(),
        (1, "") => "The one result was not flagged by its suite's own rule".to_owned(),
        (_, "") => format!(
            "None of the {} results was flagged by its suite's own rule",
            grouped(judged)
        ),
        _ => format!("The suites' own rules flagged {flags}"),
    };
    let figures = series(ran().filter_map(|result| {
        let (what, shown): (_, fn(f64) -> String) = match result.suite {
            SuiteId::Ent => ("an entropy", number::real),
            SuiteId::EntropyIid | SuiteId::EntropyNonIid => ("a min-entropy", number::entropy),
            _ => return None,
        };
        let mut names = definition(result).headline_metrics.iter();
        let bits = shown(names.find_map(|name| result.metric(name))?.value?.as_f64());
        Some(format!(
            "{what} of {bits} bits a sample ({})",
            title(manifest, result)
        ))
    }));
    let figures = (!figures.is_empty()).then(|| format!("We found {figures}"));
    sentences([flags].into_iter().chain(figures))
}

/// How far the results go, with each reservation said once.
fn reservations(manifest: &Manifest) -> String {
    let of = |holds: &dyn Fn(&SuiteResult) -> bool, said: fn(String) -> String| {
        let results = reported(manifest).filter(|it| holds(it));
        let titles = series(results.map(|it| title(manifest, it)));
        String::from_iter((!titles.is_empty()).then(|| said(titles)))
    };
    let incomplete = reported(manifest).filter(|it| Standing::of(it) == Standing::Incomplete);
    let incomplete = incomplete.flat_map(|result| {
        let said = format!("{} is inconclusive", title(manifest, result));
        [said, listed("Errors", &result.errors)]
    });
    let others = [
        of(&|it| Standing::of(it) == Standing::NotNormative, |titles| {
            format!("The size or the settings were not normative for {titles}")
        }),
        of(&|it| !it.not_tested.is_empty(), |titles| {
            format!("The tables name the tests that were left out of {titles}")
        }),
    ];
    sentences(others.into_iter().chain(incomplete))
}

fn paragraph(manifest: &Manifest, extraction: Option<&Extraction>) -> String {
    let (judgement, input) = (&manifest.judgement, &manifest.input);
    let bits = counted(input.bits, "bit");
    let subject = match extraction {
        Some(_) => "the extracted bits".to_owned(),
        None => format!("{bits} of {}", overview::name(input)),
    } + &methods::bracketed(&methods::preparation(input).join("; "));
    let mut opening = format!(
        "We tested {subject} with randlab {}",
        manifest.randlab_version
    );
    let batteries = series(reported(manifest).map(|it| battery(manifest, it)));
    opening.extend((!batteries.is_empty()).then(|| format!(", using {batteries}")));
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
    sentences([
        extraction.map(methods::extraction).unwrap_or_default(),
        opening,
        own_rules(manifest),
        conclusion,
        sentences(judgement.findings.iter().map(|it| plain(it))),
        reservations(manifest),
        // The table of suites also names those that nobody asked for.
        not_run(manifest.results.iter().filter(|it| it.is_gap())),
        listed("Errors of the input", &manifest.errors),
        String::from_iter(manifest.interrupted.then_some("The run was interrupted")),
        format!("The SHA-256 of the packed bits is {}", input.sha256),
    ])
}
