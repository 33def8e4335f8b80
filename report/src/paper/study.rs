//! The export of a study, without those of its runs.

use anyhow::Result;
use randlab_schema::StudySummary;
use randlab_schema::text::counted;

use super::files::{Export, Files, Place};
use super::methods::{self, listed, plain, sentences};
use crate::compare::{
    self, Comparison, MOST_COLUMNS, Plotted, Quantity, Reader, Wording, first_few, is_limited,
};
use crate::study::{self, findings, plotted};

/// The folder that holds the export of each run.
pub const RUNS: &str = "runs";

/// Up to this many inputs are described in the methods paragraph.
const MOST_DESCRIBED: usize = 6;

/// `version` is that of the randlab that made its runs.
pub fn study(summary: &StudySummary, version: &str) -> Result<Files> {
    let mut export = Export::default();
    let runs = plotted(summary);
    let results = runs.iter().flat_map(|run| &run.digest.suites);
    let mut limited = Vec::from_iter(
        results
            .filter(|it| is_limited(it))
            .map(|it| it.suite.as_str()),
    );
    limited.sort_unstable();
    limited.dedup();
    let caveat = |star: &str| match limited.join(", ") {
        suites if suites.is_empty() => suites,
        suites => format!("{star}Not normative on some or all inputs: {suites}"),
    };
    let caption = |text: &str| sentences([text.to_owned(), caveat("*")]);

    let verdicts = caption("Verdicts allow for the number of inputs. Hashes are cut to 12 digits");
    let quantities = [
        Quantity::Bytes,
        Quantity::FailedAt,
        Quantity::Sha256,
        Quantity::MIN_ENTROPY,
    ];
    let inputs = [Reader::Person, Reader::Program].map(|reader| {
        let table = study::table(summary, &quantities, reader, Wording::Paper);
        table.without_column("input").without_blank_columns()
    });
    let words = ("The inputs", &*verdicts);
    export.table_and_csv((Place::Main, "inputs"), words, inputs.each_ref())?;
    let alone = caption(
        "Each verdict is that of its run alone. A proportion is that of the streams that passed a \
         test, and is flagged where the test failed its standard's rule",
    );
    for group in runs.chunks(MOST_COLUMNS) {
        let named = group.iter().map(|it| (it.name.into(), it.digest.clone()));
        let runs = Comparison(named.collect());
        let tables = [Reader::Person, Reader::Program].map(|it| runs.table_of(it, Wording::Paper));
        let words = ("The runs side by side", &*alone);
        export.table_and_csv((Place::Main, "comparison"), words, tables.each_ref())?;
    }
    let marks = "A dark mark or a cross is a run that did not pass.";
    export.charts(("", marks), compare::charts(&runs))?;
    export.mention(
        &format!("{RUNS}/"),
        "A folder like this one for each input, with its own tables",
    );

    let mut inputs = Vec::from_iter(runs.iter().map(|run| methods::input(&run.digest.input)));
    if inputs.len() > MOST_DESCRIBED {
        inputs = vec!["their sizes and the first 12 digits of their SHA-256 hashes are in the table of inputs".to_owned()];
    }
    let untested = summary.runs.iter().filter(|run| run.alone.is_none());
    let untested = Vec::from_iter(untested.map(|run| run.judged.name.clone()));
    let subject = format!("a study of {}", counted(summary.runs.len() as u64, "input"));
    let opening = format!(
        "We made {subject} with randlab {}: {}",
        version,
        inputs.join("; ")
    );
    let closing = [
        sentences(study::skipped(&summary.runs, "no engine")),
        listed("Inputs that were not tested", &untested),
        sentences(
            summary
                .findings
                .iter()
                .chain(&findings(summary))
                .map(|it| plain(it)),
        ),
        String::from(match study::differences(summary).is_empty() {
            true => "",
            false => "The runs differ in their sizes, engines or settings",
        }),
        format!(
            "Allowing for the number of inputs, randlab's verdict on what ran was: {}",
            summary.verdict
        ),
        plain(&summary.headline),
        caveat(""),
    ];
    let paragraph = sentences([opening].into_iter().chain(suites(&runs)).chain(closing));
    Ok(export.finish(&subject, &paragraph))
}

/// How each suite ran, and on which inputs if that was not the same for all.
fn suites(runs: &[Plotted<'_>]) -> Vec<String> {
    let mut lines: Vec<(String, Vec<&str>)> = Vec::new();
    for run in runs {
        for result in run.digest.suites.iter().filter(|it| it.skip.is_none()) {
            let title = randlab_adapters::suite(result.suite).definition().title;
            let engine = methods::engine(&result.engine);
            let settings = methods::bracketed(&methods::settings(&result.settings));
            let line = format!("{title} ran with {engine}{settings}");
            match lines.iter_mut().find(|(known, _)| *known == line) {
                Some((_, names)) => names.push(run.name),
                None => lines.push((line, vec![run.name])),
            }
        }
    }
    let sentence = |(line, names): (String, Vec<&str>)| match names.len() == runs.len() {
        true => line,
        false => format!("{line} on {}", first_few(names.iter(), ", ")),
    };
    lines.into_iter().map(sentence).collect()
}
