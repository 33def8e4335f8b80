//! The export of a study, without those of its runs.

use anyhow::Result;
use randlab_schema::text::counted;
use randlab_schema::{Digest, StudySummary, SuiteDigest, Verdict};

use super::files::{Export, Files, Place};
use super::methods::{self, listed, plain, sentences};
use super::tables::Standing;
use crate::compare::{
    self, Cells, Comparison, MOST_COLUMNS, Plotted, Quantity, Reader, first_few, ran,
};
use crate::number;
use crate::study::{self, findings, plotted};
use crate::table::Cell;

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
    let caveat = match limited.join(", ") {
        suites if suites.is_empty() => suites,
        suites => format!(
            "*Not normative on some or all inputs, and so no proof that a standard is met: {suites}"
        ),
    };
    let caption = |text: &str| sentences([text.to_owned(), caveat.clone()]);

    let verdicts = caption(
        "The verdicts are randlab's, and allow for the number of inputs. Hashes are cut to 12 digits",
    );
    export.table(
        (Place::Main, "inputs"),
        ("The inputs", &verdicts),
        |reader| {
            let table = study::table(
                summary,
                &[Quantity::Bytes, Quantity::Sha256, Quantity::MIN_ENTROPY],
                reader,
                &ForPaper,
            );
            table.without_column("input").without_blank_columns()
        },
    )?;
    let alone = caption(
        "Each verdict is that of its run alone. A proportion is that of the streams that passed a \
         test, and is flagged where the test failed its standard's rule",
    );
    for group in runs.chunks(MOST_COLUMNS) {
        let named = group
            .iter()
            .map(|run| (run.name.to_owned(), run.digest.clone()));
        let comparison = Comparison(named.collect());
        export.table(
            (Place::Main, "comparison"),
            ("The runs side by side", &alone),
            |reader| comparison.table_of(reader, &ForPaper),
        )?;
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
        sentences(
            summary
                .not_tested
                .iter()
                .map(|it| plain(it.split("; see ").next().unwrap_or(it))),
        ),
        listed("Inputs that were not tested", &untested),
        sentences(findings(summary).iter().map(|it| plain(it))),
        String::from(match study::differences(summary).is_empty() {
            true => "",
            false => "The runs differ in their sizes, engines or settings",
        }),
        format!(
            "Allowing for the number of inputs, randlab's verdict on what ran was: {}",
            summary.verdict
        ),
        plain(&summary.headline),
        caveat.replace('*', ""),
    ];
    let paragraph = sentences([opening].into_iter().chain(suites(&runs)).chain(closing));
    Ok(export.finish(&subject, &paragraph))
}

/// As in `compare`, but what is not normative is not said to pass, and entropy is rounded down.
struct ForPaper;

fn is_limited(result: &SuiteDigest) -> bool {
    result.skip.is_none() && result.normative != Some(true)
}

impl Cells for ForPaper {
    fn verdict(&self, verdict: Verdict, run: &Digest) -> Cell {
        match run.suites.iter().any(is_limited) {
            true => Cell::text(Standing::NotNormative.verdict(verdict)),
            false => Cell::verdict(verdict),
        }
    }

    fn quantity(&self, quantity: &Quantity, run: &Digest, reader: Reader) -> Cell {
        match *quantity {
            Quantity::Verdict(id) if let Some(suite) = ran(run, id).filter(|it| is_limited(it)) => {
                Cell::text(Standing::NotNormative.verdict(suite.verdict))
            }
            _ if *quantity == Quantity::MIN_ENTROPY && reader == Reader::Person => Cell::number(
                quantity
                    .number(run)
                    .map(|bits| number::entropy(bits.as_f64())),
            ),
            _ => quantity.cell(run, reader),
        }
    }
}

/// How each suite ran, and on which inputs if that was not the same for all.
fn suites(runs: &[Plotted<'_>]) -> Vec<String> {
    let mut lines: Vec<(String, Vec<&str>)> = Vec::new();
    for run in runs {
        for result in run.digest.suites.iter().filter(|it| it.skip.is_none()) {
            let title = randlab_adapters::suite(result.suite).definition().title;
            let engine = methods::engine(&result.engine);
            let settings = methods::settings(&result.settings);
            let line = format!("{title} ran with {engine} ({settings})").replace(" ()", "");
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
