//! The export of a run.

use anyhow::Result;
use randlab_adapters::Definition;
use randlab_adapters::tables::{Entry, Outcome, SuiteTable, Tables};
use randlab_schema::diagnostics::Diagnostics;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Manifest, SkipCause, Status, SuiteResult};

use super::files::{Export, Files, Place};
use super::methods::{self, listed, plain, sentences};
use super::tables::{Standing, table};
use crate::{figures, overview};

fn definition(result: &SuiteResult) -> &'static Definition {
    randlab_adapters::suite(result.suite).definition()
}

pub fn run(manifest: &Manifest, diagnostics: &Diagnostics) -> Result<Files> {
    let mut export = Export::default();
    let suites = suites(manifest);
    export.table(
        (Place::Main, "suites"),
        ("The suites", &suites.caption),
        |reader| table(&suites, Standing::Normative, reader),
    )?;
    let mut described = Vec::new();
    for result in overview::attempted(manifest) {
        let tables = (definition(result).tables)(result);
        described.push(method(result, &tables));
        add_suite(&mut export, manifest, result, tables)?;
    }
    export.charts(("fault", ""), figures::of_fault(diagnostics))?;
    export.charts(("", ""), figures::of_input(diagnostics))?;
    (figures::missing(diagnostics).into_iter()).for_each(|line| export.lacks(line));
    for result in overview::attempted(manifest) {
        let charts = overview::figures(diagnostics, result).map(|it| figures::of_suite(result, it));
        let source = format!("From {}", title(manifest, result));
        let caveat = Standing::of(result).caveat().trim_start_matches('*');
        let remark = sentences([source, caveat.to_owned()]);
        export.charts(
            (&name(manifest, result), &remark),
            charts.unwrap_or_default(),
        )?;
    }
    let subject = overview::name(&manifest.input);
    Ok(export.finish(&subject, &paragraph(manifest, described)))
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

fn add_suite(
    export: &mut Export,
    manifest: &Manifest,
    result: &SuiteResult,
    tables: Tables,
) -> Result<()> {
    let (title, standing, name) = (
        title(manifest, result),
        Standing::of(result),
        name(manifest, result),
    );
    if result.metrics.is_empty() {
        export.lacks(&format!("{title} gave no results."));
        return Ok(());
    }
    let caveats = [
        standing.caveat().to_owned(),
        listed("Not tested", &result.not_tested),
    ];
    let verdict = format!(
        "Allowing for the number of statistics, randlab's verdict is “{}” for this suite and “{}” \
         for the whole run",
        standing.verdict(result.verdict),
        manifest.verdict
    );
    let more = tables
        .more
        .iter()
        .map(|(ending, it)| (Place::Appendix, *ending, it));
    for (place, ending, own) in [(Place::Main, "", &tables.main)].into_iter().chain(more) {
        let caption = [own.caption.clone(), verdict.clone()].into_iter();
        let caption = sentences(caption.chain(caveats.clone()));
        let title = match place {
            Place::Main => title.clone(),
            Place::Appendix => format!("{title}, in detail"),
        };
        export.table(
            (place, &format!("{name} {ending}")),
            (&title, &caption),
            |reader| table(own, standing, reader),
        )?;
    }
    match tables.listing {
        // A script would find no failure in the rows of a result that broke off.
        Some(listing) if standing == Standing::Incomplete => {
            export.lacks(&format!(
                "{} of {title}, which is inconclusive.",
                listing.file
            ));
        }
        Some(listing) => {
            let mut text = (listing.text)(result, &manifest.input.path);
            // The lines of a listing are told apart by their stars.
            let caveats = sentences(caveats).replace('*', "");
            text.extend((!caveats.is_empty()).then(|| format!("\n{caveats}\n")));
            let what = format!("{title}, in the layout of the standard's own program");
            export.file(listing.file, &what, text);
        }
        None => {}
    }
    Ok(())
}

/// How many rows the suite's own rule flagged, and how many it judged.
fn flagged(result: &SuiteResult) -> [u64; 2] {
    let judged = || result.metrics.iter().filter(|it| it.passed.is_some());
    [
        judged().filter(|it| it.has_failed()).count(),
        judged().count(),
    ]
    .map(|it| it as u64)
}

/// A row for each suite that ran or was asked for.
fn suites(manifest: &Manifest) -> SuiteTable {
    let shown = || (manifest.results.iter()).filter(|it| it.skip.is_none() || it.is_gap());
    let rows = shown().map(|result| {
        let standing = Standing::of(result);
        let outcome = match result.status {
            Status::Passed => standing.word(Outcome::Pass),
            Status::Warning => "warning",
            Status::Failed => standing.word(Outcome::Fail),
            Status::Skipped => standing.word(Outcome::NotRun),
            Status::Error => standing.word(Outcome::Incomplete),
        };
        vec![
            Entry::Text(title(manifest, result)),
            Entry::count(result.consumed_bits),
            Entry::text(outcome),
            Entry::Text(standing.verdict(result.verdict)),
        ]
    });
    let has_mark = shown().any(|it| Standing::of(it) == Standing::NotNormative);
    let caption = [
        &*format!("The verdict on the whole run is “{}”", manifest.verdict),
        &manifest.judgement.headline,
        "A verdict allows for the number of statistics. A suite's own rule does not, so a sound \
         source often fails it",
        if has_mark {
            Standing::NotNormative.caveat()
        } else {
            ""
        },
    ];
    SuiteTable {
        caption: sentences(
            caption
                .map(String::from)
                .into_iter()
                .chain([not_run(manifest)]),
        ),
        header: vec!["Suite", "Bits", "Own rule", "Verdict"],
        rows: rows.collect(),
    }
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

/// How one suite was run, and how far its result goes.
fn method(result: &SuiteResult, tables: &Tables) -> String {
    let settings = (tables.settings.clone()).unwrap_or_else(|| methods::settings(&result.settings));
    let mut how = format!(
        "{} ran on {} with {}",
        definition(result).title,
        counted(result.consumed_bits, "bit"),
        methods::engine(&result.engine)
    );
    how.extend((!settings.is_empty()).then(|| format!(" ({settings})")));
    how += match Standing::of(result) {
        Standing::Normative => "",
        Standing::NotNormative => ", which is not normative",
        Standing::Incomplete => ", and is inconclusive",
    };
    if let [failed @ (1..), judged] = flagged(result) {
        how += &format!(
            "; its own rule flagged {} of {}",
            grouped(failed),
            counted(judged, "row")
        );
    }
    sentences([
        how,
        listed("Errors", &result.errors),
        listed("Not tested in it", &result.not_tested),
    ])
}

fn paragraph(manifest: &Manifest, suites: Vec<String>) -> String {
    let judgement = &manifest.judgement;
    let opening = format!(
        "On {} we ran randlab {}, with the profile {}, on {}",
        overview::day(&manifest.started_at),
        manifest.randlab_version,
        manifest.profile,
        methods::input(&manifest.input)
    );
    let is_limited = overview::attempted(manifest).any(|it| !it.normative);
    let closing = [
        not_run(manifest),
        listed("Errors of the input", &manifest.errors),
        String::from(if manifest.interrupted {
            "The run was interrupted"
        } else {
            ""
        }),
        format!(
            "Allowing for the {} weighed, randlab's verdict on what ran was: {}",
            counted(judgement.statistics_weighed, "statistic"),
            manifest.verdict
        ),
        plain(&judgement.headline),
        sentences(judgement.findings.iter().map(|it| plain(it))),
        String::from(match is_limited {
            true => "A result that is not normative does not show that its standard is met",
            false => "",
        }),
    ];
    sentences([opening].into_iter().chain(suites).chain(closing))
}
