//! The flags that choose suites, sizes and engines.

use std::time::Duration;

use clap_complete::{ArgValueCandidates, CompletionCandidate};
use randlab_adapters::suite;
use randlab_core::Request;
use randlab_core::plan::ALL;
use randlab_core::request::{Choices, Engine, StreamLimits};
use randlab_schema::{Profile, SuiteId};

use super::values::{self, one_of};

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
    #[arg(value_parser = one_of::<Profile>())]
    profile: Profile,

    /// Whose code computes the statistics: `auto` prefers an installed native engine unless it
    /// cannot do the job or may be much slower, and `both` reports any disagreement as an error
    #[arg(value_parser = one_of::<Engine>())]
    #[arg(
        long,
        env = "RANDLAB_ENGINE",
        default_value = "auto",
        ignore_case = true
    )]
    engine: Engine,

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

    /// How much of the source to test: 1000000, 256MiB, 1TB or `all`. No suite reads further, and
    /// the streaming suites read that far
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    bytes: Option<u64>,

    /// End the streaming suites after this long, with a whole result for what was read: 90, 10m, 2h
    #[arg(long = "for", value_name = "TIME", value_parser = values::duration)]
    time: Option<Duration>,

    /// Do not stop a streaming suite at its first failure
    #[arg(long)]
    keep_going: bool,
}

impl From<SelectionArgs> for Request {
    fn from(args: SelectionArgs) -> Self {
        Self {
            choices: Choices {
                suites: args.suites,
                profile: args.profile,
                settings: args.settings,
                tests: args.tests,
                restart_data: args.restart_data,
                limits: StreamLimits {
                    bytes: args.bytes,
                    time: args.time,
                    keep_going: args.keep_going,
                },
            },
            engine: args.engine,
            ..Self::default()
        }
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
