//! What the user asked to run, checked against the suites' definitions.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use randlab_adapters::{Settings, TEST_FLAG_SETTING, suite, suites_where};
use randlab_schema::text::suggestion;
use randlab_schema::{Profile, SuiteId};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::ui;

/// The `--suite` value that stands for every suite.
const ALL: &str = "all";

/// Which of a suite's engines to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    /// The native engine where it is installed, else the built-in one
    Auto,
    /// Only randlab's own engines
    Builtin,
    /// Only the installed reference programs
    Native,
    /// Both, with any disagreement reported as an error
    Both,
}

/// The flags that `plan` and `run` share.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "What to run")]
pub struct SelectionArgs {
    /// A suite to run, or `all` (the default); repeats and takes commas
    #[arg(long = "suite", value_name = "ID", value_delimiter = ',')]
    #[arg(add = ArgValueCandidates::new(suite_candidates))]
    suites: Vec<String>,

    /// How much data each suite is given; `auto` is `paper` where the input allows
    #[arg(long, value_name = "P", default_value = "auto", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Profile::VARIANTS.iter().map(<&str>::from))
        .try_map(|name| name.parse::<Profile>()))]
    profile: Profile,

    /// Whose code computes the statistics
    #[arg(
        long,
        env = "RANDLAB_ENGINE",
        default_value = "auto",
        ignore_case = true
    )]
    engine: EngineChoice,

    /// Change a suite's setting; `randlab explain SUITE` lists them
    #[arg(long = "set", value_name = "SUITE.KEY=VALUE")]
    #[arg(add = ArgValueCandidates::new(setting_candidates))]
    settings: Vec<String>,

    /// Run only this SP 800-22 test; repeats and takes commas. Alone, it implies `--suite nist-sts`
    #[arg(long = "test", value_name = "NAME", value_delimiter = ',')]
    tests: Vec<String>,

    /// The input is 1000 restarts of the source, with 1000 samples from each
    #[arg(long)]
    restart_data: bool,
}

/// [`SelectionArgs`], resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub suites: BTreeSet<SuiteId>,
    /// The suites that were asked for by name rather than through `all`.
    pub named: BTreeSet<SuiteId>,
    pub profile: Profile,
    pub engine: EngineChoice,
    pub settings: BTreeMap<SuiteId, Settings>,
    pub restart_data: bool,
}

impl SelectionArgs {
    /// For `--resume`: the earlier selection, unless these flags make one of their own. The engine
    /// is taken apart from them, since it may come from the environment.
    pub fn resolve_after(&self, earlier: Selection) -> Result<Selection> {
        let lists = [&self.suites, &self.settings, &self.tests];
        if lists.iter().any(|values| !values.is_empty())
            || self.profile != Profile::Auto
            || self.restart_data
        {
            return self.resolve();
        }
        Ok(match self.engine {
            EngineChoice::Auto => earlier,
            engine => Selection { engine, ..earlier },
        })
    }

    pub fn resolve(&self) -> Result<Selection> {
        let names = self
            .suites
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty());
        let (all, names): (Vec<&str>, Vec<&str>) =
            names.partition(|name| name.eq_ignore_ascii_case(ALL));
        let mut named = names
            .into_iter()
            .map(str::parse)
            .collect::<Result<BTreeSet<SuiteId>, _>>()?;

        let mut settings = BTreeMap::<SuiteId, Settings>::new();
        for assignment in &self.settings {
            let (id, key, value) =
                parse_setting(assignment).with_context(|| format!("`--set {assignment}`"))?;
            settings
                .entry(id)
                .or_default()
                .insert(key.to_owned(), value.to_owned());
        }
        let (test_suite, test_key) = TEST_FLAG_SETTING;
        if !self.tests.is_empty() {
            let of_suite = settings.entry(test_suite).or_default();
            let earlier = of_suite.insert(test_key.to_owned(), self.tests.join(","));
            ensure!(
                earlier.is_none(),
                "give either `--test` or `--set {test_suite}.{test_key}=`, not both"
            );
            if self.suites.is_empty() {
                named.insert(test_suite);
            }
        }

        let mut suites = named.clone();
        if named.is_empty() || !all.is_empty() {
            suites.extend(suites_where(|suite| suite.in_all));
        }
        ensure!(
            self.tests.is_empty() || suites.contains(&test_suite),
            "`--test` chooses tests of `{test_suite}`, which `--suite` leaves out"
        );
        for id in settings.keys().filter(|id| !suites.contains(id)) {
            ui::warn(format!(
                "the settings of `{id}` have no effect, since `--suite` leaves it out"
            ));
        }
        let Self {
            profile,
            engine,
            restart_data,
            ..
        } = *self;
        Ok(Selection {
            suites,
            named,
            profile,
            engine,
            settings,
            restart_data,
        })
    }
}

impl Selection {
    /// The flag in which this selection differs from `other`, if any.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let flags = [
            ("--suite", self.suites != other.suites),
            ("--profile", self.profile != other.profile),
            ("--engine", self.engine != other.engine),
            ("--set", self.settings != other.settings),
            ("--restart-data", self.restart_data != other.restart_data),
        ];
        flags
            .into_iter()
            .find_map(|(flag, differs)| differs.then_some(flag))
    }
}

fn parse_setting(assignment: &str) -> Result<(SuiteId, &'static str, &str)> {
    let parts = assignment
        .split_once('=')
        .and_then(|(name, value)| Some((name.split_once('.')?, value)));
    let ((id, key), value) =
        parts.context("write it as SUITE.KEY=VALUE, such as `nist-sts.streams=100`")?;
    let id: SuiteId = id.trim().parse()?;
    let key = key.trim().to_lowercase().replace('-', "_");
    let mut keys = suite(id)
        .definition()
        .settings
        .iter()
        .map(|setting| setting.key);
    let hint = suggestion(&key, keys.clone());
    match keys.find(|&known| known == key) {
        Some(key) => Ok((id, key, value.trim())),
        None => bail!("`{id}` has no setting `{key}`; {hint}"),
    }
}

fn suite_candidates() -> Vec<CompletionCandidate> {
    let titled = |&id: &SuiteId| {
        CompletionCandidate::new(id.as_str()).help(Some(suite(id).definition().title.into()))
    };
    SuiteId::ALL
        .iter()
        .map(titled)
        .chain([CompletionCandidate::new(ALL)])
        .collect()
}

fn setting_candidates() -> Vec<CompletionCandidate> {
    let of_suite = |&id: &SuiteId| {
        suite(id).definition().settings.iter().map(move |setting| {
            CompletionCandidate::new(format!("{id}.{}=", setting.key))
                .help(Some(setting.help.into()))
        })
    };
    SuiteId::ALL.iter().flat_map(of_suite).collect()
}
