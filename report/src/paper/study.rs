//! The export of a study, without those of its runs.

use std::collections::BTreeMap;

use anyhow::Result;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Coverage, Purpose, StudySummary, SuiteId, Verdict};

use super::files::{Export, Files, Place};
use super::methods::{self, listed, plain, sentences};
use crate::compare::{
    self, Comparison, MOST_COLUMNS, Plotted, Quantity, Reader, Wording, first_few, is_limited, ran,
};
use crate::study::{self, findings, plotted};
use crate::table::{Cell, Table};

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
    let words = ("Engines and settings", "");
    export.table((Place::Appendix, "settings"), words, &setups(&runs))?;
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
    let (count, inputs) = (
        counted(summary.runs.len() as u64, "input"),
        inputs.join("; "),
    );
    let opening = format!("We tested {count} with randlab {version}: {inputs}");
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
        conclusion(summary),
        caveat(""),
    ];
    let paragraph = sentences([opening].into_iter().chain(suites(&runs)).chain(closing));
    Ok(export.finish(&subject, &paragraph))
}

fn conclusion(summary: &StudySummary) -> String {
    let runs = || summary.runs.iter().map(|run| &run.judged);
    let named = runs().filter(|run| run.verdict == summary.verdict);
    let subject = match summary.verdict {
        // Only the headline says how little was tested.
        Verdict::Pass if runs().any(|run| run.coverage < Coverage::Fair) => {
            return plain(&summary.headline);
        }
        Verdict::Pass => "any of them".to_owned(),
        _ => first_few(Vec::from_iter(named.map(|run| &run.name)).iter(), ", "),
    };
    methods::conclusion(summary.verdict, "the number of inputs", &subject)
}

/// What each suite found in the inputs, each taken alone.
fn suites(runs: &[Plotted<'_>]) -> impl Iterator<Item = String> {
    SuiteId::ALL.iter().filter_map(|&id| {
        let results = || runs.iter().filter_map(|run| ran(run.digest, id));
        let sizes = || results().map(|it| it.consumed_bytes);
        let size = match (sizes().min()?, sizes().max()?) {
            (least, most) if least == most => counted(most, "byte"),
            (least, most) => format!("{} to {}", grouped(least), counted(most, "byte")),
        };
        let kinds = [
            (Verdict::Pass, "no fault"),
            (Verdict::Suspect, "an unusual result"),
            (Verdict::Fail, "a fault"),
            (Verdict::Inconclusive, "no whole result"),
        ];
        let found = kinds.into_iter().filter_map(|(verdict, what)| {
            let count = results().filter(|it| it.verdict == verdict).count() as u64;
            (count > 0).then(|| format!("{what} in {}", counted(count, "input")))
        });
        let (definition, found) = (
            randlab_adapters::suite(id).definition(),
            Vec::from_iter(found),
        );
        Some(match definition.role.purpose {
            Purpose::Uniformity => {
                format!(
                    "{}, on {size} of each, found {}",
                    definition.title,
                    found.join(" and ")
                )
            }
            _ => format!("{} ran on {size} of each", definition.title),
        })
    })
}

/// How each suite ran, and on which inputs.
fn setups(runs: &[Plotted<'_>]) -> Table {
    let mut alike = BTreeMap::<(SuiteId, [String; 2]), Vec<&str>>::new();
    for run in runs {
        for result in run.digest.suites.iter().filter(|it| it.skip.is_none()) {
            let setup = methods::setup(&result.engine, &result.settings);
            alike
                .entry((result.suite, setup))
                .or_default()
                .push(run.name);
        }
    }
    let rows = alike.into_iter().map(|((id, [engine, settings]), names)| {
        let title = randlab_adapters::suite(id).definition().title.to_owned();
        let inputs = match names.len() == runs.len() {
            true => "all".to_owned(),
            false => first_few(names.iter(), ", "),
        };
        [title, engine, settings, inputs].map(Cell::text)
    });
    Table::new(["Suite", "Engine", "Settings", "Inputs"], rows)
}
