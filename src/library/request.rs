//! What the library is asked to run.

use std::ffi::OsString;

use randlab_core::Error;
use randlab_core::request::{Attempt, Engine};
use randlab_options::{Command, Given};
use randlab_schema::Profile;
use tempfile::TempDir;

use crate::flags::flags;

/// What to run, and how. Each method is the flag that has its name, but for [`folder`](Self::folder)
/// (`--out`) and [`duration`](Self::duration) (`--for`). Values are checked when the request is run.
///
/// Without a `folder`, the work is done in a temporary one and leaves nothing behind.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Request {
    options: Vec<(String, OsString)>,
    pub(crate) launcher: Vec<String>,
}

impl Request {
    /// The command with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Any of the [options](crate::options) by its name, with its value as the command takes it.
    pub fn option(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.options.push((name.to_owned(), value.into()));
        self
    }

    /// Changes a suite's setting: `set("nist-sts.streams", 100)`.
    pub fn set(self, key: &str, value: impl std::fmt::Display) -> Self {
        self.option("set", format!("{key}={value}"))
    }

    /// The words that start the `randlab` command on a Slurm node [default: `randlab`]
    pub fn launcher(mut self, words: Vec<String>) -> Self {
        self.launcher = words;
        self
    }

    randlab_core::request_methods!();
    randlab_core::choice_methods!();
    randlab_adapters::limit_methods!();
    randlab_input::decoding_methods!();
    randlab_core::assess_methods!();
    randlab_core::extract_methods!();
    randlab_core::attempt_methods!();

    /// What was given, if it all belongs to `command`.
    pub(crate) fn given(&self, command: Command) -> Result<Given, Error> {
        let flags = flags();
        let known = |(name, value): &(String, OsString)| {
            let mut own = flags.iter().filter(|flag| flag.commands.contains(&command));
            let flag = own.find(|flag| flag.method == name || flag.name == *name);
            let unknown = || Error::Request(format!("`{command}` has no option `{name}`"));
            Ok((flag.ok_or_else(unknown)?.clone(), value.clone()))
        };
        self.options
            .iter()
            .map(known)
            .collect::<Result<_, _>>()
            .map(Given)
    }
}

/// The command that asks for the same, for a manifest.
pub fn command_words(command: Command, given: &Given) -> Vec<String> {
    let start = vec!["randlab".to_owned(), command.to_string()];
    [
        start,
        given.words::<randlab_core::assess::AssessRequest>(),
        given.words::<Attempt>(),
    ]
    .concat()
}

pub fn temporary_folder() -> Result<TempDir, Error> {
    tempfile::tempdir()
        .map_err(|error| Error::Output(format!("cannot make a temporary folder: {error}")))
}
