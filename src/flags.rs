//! The declared options of each command, and those as the flags of its command line.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};
use clap_complete::{ArgValueCandidates, CompletionCandidate};
use randlab_adapters::suite;
use randlab_core::extract::ExtractRequest;
use randlab_core::plan::ALL;
use randlab_core::request::Attempt;
use randlab_input::store::Store;
use randlab_options::{Command, Flag, Given, Options, Takes};
use randlab_schema::SuiteId;
use strum::VariantArray;

/// The id of the paths that are given with no flag.
pub const PATHS: &str = "paths";

/// Every option of every command.
pub fn flags() -> Vec<Flag> {
    [Attempt::flags(), ExtractRequest::flags()].concat()
}

/// What was given on the command line, of the options of the [`Command`] with this number.
#[derive(Clone, Debug)]
pub struct Flags<const COMMAND: usize>(pub Given);

impl<const COMMAND: usize> Flags<COMMAND> {
    /// Each flag, with the id of an argument that gives it.
    fn arguments() -> impl Iterator<Item = (&'static str, Flag)> {
        let own = flags().into_iter();
        let own = own.filter(|flag| flag.commands.contains(&Command::VARIANTS[COMMAND]));
        own.flat_map(|flag| {
            let bare = (flag.method == "input").then(|| (PATHS, flag.clone()));
            bare.into_iter().chain([(flag.method, flag)])
        })
    }
}

impl<const COMMAND: usize> clap::Args for Flags<COMMAND> {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(Self::arguments().map(|(id, flag)| argument(id, flag)))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<const COMMAND: usize> clap::FromArgMatches for Flags<COMMAND> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = Self::arguments().flat_map(|(id, flag)| {
            let values = matches.get_many::<OsString>(id).into_iter().flatten();
            values.map(move |value| (flag.clone(), value.clone()))
        });
        Ok(Self(Given(given.collect())))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// The values stay text, for the option's own parser.
fn argument(id: &'static str, flag: Flag) -> Arg {
    let argument = Arg::new(id)
        .help(flag.help)
        .help_heading(Some(flag.heading).filter(|&heading| heading != "Options"))
        .value_parser(value_parser!(OsString))
        .allow_hyphen_values(flag.hyphen);
    let named = argument.clone().long(flag.name).short(flag.short);
    let argument = match flag.takes {
        _ if id == PATHS => argument.value_name("INPUT").action(ArgAction::Append),
        Takes::Nothing => {
            return named
                .action(ArgAction::Set)
                .num_args(0)
                .default_missing_value("true");
        }
        Takes::One => named.value_name(flag.value),
        Takes::Many => named.value_name(flag.value).action(ArgAction::Append),
    };
    let (choices, listed) = (flag.choices.clone(), flag.choices.join(", "));
    match id {
        "input" => argument
            .help("The same as INPUT")
            .value_hint(ValueHint::AnyPath),
        "generator" => argument.value_hint(ValueHint::CommandString),
        "store" => argument.add(ArgValueCandidates::new(store_candidates)),
        "suite" => (argument.value_delimiter(',')).add(ArgValueCandidates::new(suite_candidates)),
        "set" => argument.add(ArgValueCandidates::new(setting_candidates)),
        _ if flag.is_path => argument.value_hint(ValueHint::AnyPath),
        _ if choices.is_empty() => argument,
        _ => argument
            .help(format!("{} [one of: {listed}]", flag.help))
            .add(ArgValueCandidates::new(move || {
                choices.iter().map(CompletionCandidate::new).collect()
            })),
    }
}

pub fn store_candidates() -> Vec<CompletionCandidate> {
    let names = Store::names().unwrap_or_default();
    names.into_iter().map(CompletionCandidate::new).collect()
}

fn suite_candidates() -> Vec<CompletionCandidate> {
    let titled = |&id: &SuiteId| {
        CompletionCandidate::new(id.as_str()).help(Some(suite(id).definition().title.into()))
    };
    let suites = SuiteId::ALL.iter().map(titled);
    suites.chain([CompletionCandidate::new(ALL)]).collect()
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
