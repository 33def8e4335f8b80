//! `randlab explain`.

use anyhow::{Context, Result};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use randlab_adapters::{Definition, TestNote};
use randlab_schema::SuiteId;
use randlab_schema::text::suggestion;

use crate::report::text::{paragraph, parts, section};
use crate::ui::{self, BOLD};

const EXAMPLES: &str = "\
Examples:
  randlab explain                  list the suites
  randlab explain nist-sts         a suite, its rule, its settings and its tests
  randlab explain nist-sts/runs    one test";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ExplainArgs {
    /// A suite, or one of its tests
    #[arg(value_name = "SUITE[/TEST]", add = ArgValueCandidates::new(topics))]
    topic: Option<String>,
}

impl ExplainArgs {
    pub fn execute(self) -> Result<()> {
        let text = match self
            .topic
            .as_deref()
            .map(|topic| topic.trim_end_matches('/'))
        {
            None => all_suites(),
            Some(topic) => match topic.split_once('/') {
                None => suite(suite_named(topic)?),
                Some((id, name)) => test(id.parse()?, name)?,
            },
        };
        Ok(ui::print(text)?)
    }
}

fn definition(id: SuiteId) -> &'static Definition {
    randlab_adapters::suite(id).definition()
}

fn every_test() -> impl Iterator<Item = (SuiteId, &'static TestNote)> {
    let tests = |&id: &SuiteId| definition(id).tests.iter().map(move |test| (id, test));
    SuiteId::ALL.iter().flat_map(tests)
}

fn topics() -> Vec<CompletionCandidate> {
    let suites = SuiteId::ALL.iter().map(|id| id.to_string());
    let tests = every_test().map(|(id, test)| format!("{id}/{}", test.name));
    suites.chain(tests).map(CompletionCandidate::new).collect()
}

/// Whether `typed` names the test, whatever its case and separators.
fn is_named(test: &TestNote, typed: &str) -> bool {
    plain(test.name) == plain(typed)
}

fn plain(name: &str) -> String {
    name.replace(['-', '_', ' '], "").to_lowercase()
}

fn suite_named(typed: &str) -> Result<SuiteId> {
    typed.parse().map_err(|unknown| {
        let tests = every_test().filter(|(_, test)| is_named(test, typed));
        let topics: Vec<_> = tests
            .map(|(id, test)| format!("`{id}/{}`", test.name))
            .collect();
        if topics.is_empty() {
            anyhow::Error::new(unknown)
        } else {
            anyhow::anyhow!(
                "`{typed}` is a test, not a suite; try {}",
                topics.join(" or ")
            )
        }
    })
}

fn all_suites() -> String {
    let rows = SuiteId::ALL.iter();
    let rows = rows.map(|&id| vec![id.to_string(), definition(id).title.to_owned()]);
    parts([
        ui::table(&["Suite", "Name"], rows),
        paragraph("`randlab explain SUITE` says what one measures, and lists its tests."),
    ])
}

fn suite(id: SuiteId) -> String {
    let suite = definition(id);
    let builtin = suite.has_builtin.then(|| "Built in.".to_owned());
    let native = (suite.native)
        .map(|native| format!("{}, from `{}`.", native.name, native.install_command()));
    let engines: Vec<_> = builtin.into_iter().chain(native).collect();
    let needs = [
        engines.join(" Also "),
        "`randlab plan` shows the bytes that it needs in each profile.".to_owned(),
    ];
    let settings = suite.settings.iter();
    let settings = settings.map(|setting| {
        format!(
            "--set {id}.{}={}: {}",
            setting.key, setting.value, setting.help
        )
    });
    let tests = suite
        .tests
        .iter()
        .map(|test| format!("{}: {}", test.name, test.measures));
    parts([
        heading(&format!("{id}: {}", suite.title)) + &paragraph(suite.about),
        section("Its own rule", [suite.rule]),
        section("Engines and data", needs),
        section("Settings", settings),
        section(
            &format!("Tests (more with `randlab explain {id}/TEST`)"),
            tests,
        ),
    ])
}

fn test(id: SuiteId, typed: &str) -> Result<String> {
    let suite = definition(id);
    let test = suite
        .tests
        .iter()
        // A metric's name is its test's and then some: `poker_m4`.
        .filter(|test| plain(typed).starts_with(&plain(test.name)))
        .max_by_key(|test| test.name.len())
        .with_context(|| {
            let names = suite.tests.iter().map(|test| test.name);
            format!("{id} has no test `{typed}`; {}", suggestion(typed, names))
        })?;
    Ok(parts([
        heading(&format!("{id}/{}, from {}", test.name, suite.title)),
        section("What it measures", [test.measures]),
        section("What a failure suggests", [test.failure_suggests]),
        section("What it needs", [test.needs]),
    ]))
}

fn heading(text: &str) -> String {
    ui::paint(BOLD, text) + "\n"
}
