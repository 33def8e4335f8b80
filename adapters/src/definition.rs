//! The one description of a suite that help, `plan`, `check`, `explain` and reports all read.

use randlab_schema::{EngineKind, Role};

/// The keys under which a result's settings give how much input it was given, if they do.
pub const LENGTH_SETTINGS: [&str; 2] = ["bytes", "bits"];

/// What a suite is, apart from any input.
#[derive(Debug)]
pub struct Definition {
    /// The name that people know: `NIST SP 800-22`.
    pub title: &'static str,
    /// What it measures and what a failure suggests, in a few plain sentences.
    pub about: &'static str,
    /// Its own rule for a status, and how often a perfect source fails that rule.
    pub rule: &'static str,
    pub has_builtin: bool,
    pub native: Option<&'static NativeEngine>,
    pub settings: &'static [Setting],
    pub tests: &'static [TestNote],
    /// The one to three metrics that sum it up in a table, the main one first.
    pub headline_metrics: &'static [&'static str],
    pub headline: Headline,
    pub role: Role,
    /// Whether `--suite all`, the default, includes it. If not, it runs only by name.
    pub in_all: bool,
    /// Whether `example-run` includes it, which suits a built-in suite that takes under a second.
    pub in_example: bool,
    /// Whether `--restart-data` asks for it.
    pub reads_restart_data: bool,
    /// Whether it gives up on tests that take unusually long, unless the user asked for it.
    pub has_budget: bool,
}

impl Definition {
    /// The fields that a suite need not state, for `..Definition::DEFAULT`.
    pub(crate) const DEFAULT: Self = Self {
        title: "",
        about: "",
        rule: "",
        has_builtin: false,
        native: None,
        settings: &[],
        tests: &[],
        headline_metrics: &[],
        headline: Headline::Rows,
        role: Role::DEFAULT,
        in_all: true,
        in_example: false,
        reads_restart_data: false,
        has_budget: false,
    };

    /// The built-in engine if it has one, else the native one.
    pub fn default_engine(&self) -> EngineKind {
        match self.has_builtin {
            true => EngineKind::Builtin,
            false => EngineKind::Native,
        }
    }
}

/// What a suite's headline metrics are, which decides how its result is summed up in a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Headline {
    /// A few rows among many, which say less than the count of flagged rows.
    Rows,
    /// The same, where a row's value is the share of these units that passed: `"streams"`.
    PassRates(&'static str),
    /// The first is the suite's answer.
    Figure,
}

/// An external program that computes a suite's statistics.
#[derive(Debug, PartialEq, Eq)]
pub struct NativeEngine {
    pub name: &'static str,
    /// Its entry in `deps.toml`, and its folder under the tools root.
    pub dependency: &'static str,
    /// The programs that it must have, all in one folder. The first is the main one.
    pub programs: &'static [&'static str],
    /// Paths that must exist beside the main program, which tell it from another of that name.
    pub other_files: &'static [&'static str],
    pub version_probe: Option<VersionProbe>,
}

impl NativeEngine {
    pub fn install_command(&self) -> String {
        format!("randlab deps install --dependency {}", self.dependency)
    }
}

/// How to ask the main program for its version.
#[derive(Debug, PartialEq, Eq)]
pub struct VersionProbe {
    pub args: &'static [&'static str],
    /// Matched against stdout, then stderr. Its first group is the version.
    pub pattern: &'static str,
}

/// A key for `--set SUITE.KEY=VALUE`.
#[derive(Debug)]
pub struct Setting {
    pub key: &'static str,
    /// The form of the value: `N`, `true|false`.
    pub value: &'static str,
    /// What it does, and its default.
    pub help: &'static str,
}

/// One test of a suite, in plain words.
#[derive(Debug)]
pub struct TestNote {
    /// As typed in `randlab explain SUITE/TEST`.
    pub name: &'static str,
    pub measures: &'static str,
    pub failure_suggests: &'static str,
    pub needs: &'static str,
}
