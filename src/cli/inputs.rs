//! The flags that name inputs.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use clap_complete::engine::ValueCompleter;
use clap_complete::{ArgValueCandidates, CompletionCandidate, PathCompleter};
use randlab_core::Request;
use randlab_system::Cancel;

use super::decoding::DecodingArgs;
use crate::input::Origin;
use crate::store::Store;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// A file, a device, or `-` for standard input. Several, or a folder, make a study
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// The same as INPUT
    #[arg(long, value_name = "F", value_hint = ValueHint::AnyPath)]
    input: Vec<PathBuf>,

    /// Test what this shell command prints
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    generator: Option<String>,

    /// Test a capture that `randlab load` stored
    #[arg(long, value_name = "NAME", add = ArgValueCandidates::new(store_candidates))]
    store: Vec<String>,

    #[command(flatten)]
    pub decoding: DecodingArgs,
}

impl InputArgs {
    pub fn added_to(&self, request: Request) -> Request {
        Request {
            inputs: self.named(),
            decoding: self.decoding.clone().into(),
            ..request
        }
    }

    fn named(&self) -> Vec<Origin> {
        (self
            .paths
            .iter()
            .chain(&self.input)
            .cloned()
            .map(Origin::typed))
        .chain(self.generator.clone().map(Origin::Generator))
        .chain(self.store.iter().cloned().map(Origin::Store))
        .collect()
    }
}

/// Whether standard input is a pipe, a file or a socket.
pub fn is_piped() -> Result<bool> {
    let stdin = std::fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let kind = stdin.metadata()?.file_type();
    Ok(kind.is_fifo() || kind.is_file() || kind.is_socket())
}

/// The input of a run that names none: piped data, or else the latest store if the user agrees.
pub fn implied(cancel: &Cancel) -> Result<Origin> {
    if is_piped()? {
        return Ok(Origin::Stdin);
    }
    if io::stdin().is_terminal()
        && let Some(store) = Store::latest()?
        && crate::ui::confirm(
            format!("Test the latest store, `{}`?", store.name()),
            cancel,
        )?
    {
        return Ok(Origin::Store(store.name().to_owned()));
    }
    bail!(
        "name an input: `randlab run FILE`, `--generator 'COMMAND'`, `--store NAME`, or pipe data in"
    )
}

/// Those of a command's words that say how its input is decoded.
pub fn decoding_flags(command: &[String]) -> Vec<String> {
    let known = <DecodingArgs as clap::Args>::augment_args(clap::Command::default());
    let (mut words, mut flags) = (command.iter(), Vec::new());
    while let Some(word) = words.next() {
        let name = word
            .strip_prefix("--")
            .and_then(|flag| flag.split('=').next());
        if let Some(flag) = known
            .get_arguments()
            .find(|flag| name.is_some() && flag.get_long() == name)
        {
            let has_next_word = flag.get_action().takes_values() && !word.contains('=');
            flags.push(word.clone());
            flags.extend(has_next_word.then(|| words.next().cloned()).flatten());
        }
    }
    flags
}

pub fn store_candidates() -> Vec<CompletionCandidate> {
    Store::names()
        .unwrap_or_default()
        .into_iter()
        .map(CompletionCandidate::new)
        .collect()
}

/// The stores and folders whose names start as typed.
pub fn run_candidates(typed: &OsStr) -> Vec<CompletionCandidate> {
    let mut candidates = store_candidates();
    candidates.retain(|store| {
        (store.get_value().as_encoded_bytes()).starts_with(typed.as_encoded_bytes())
    });
    candidates.extend(PathCompleter::dir().complete(typed));
    candidates
}
