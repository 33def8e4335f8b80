//! Inputs that no flag names.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use clap_complete::engine::ValueCompleter;
use clap_complete::{CompletionCandidate, PathCompleter};
use randlab_system::{Cancel, Source, SourceKind};

use crate::flags::store_candidates;
use crate::input::Origin;
use crate::store::Store;

/// Whether standard input is a pipe, a file or a socket.
pub fn is_piped() -> Result<bool> {
    let kind = Source::stdin(&Cancel::default())?.kind;
    Ok(matches!(kind, SourceKind::Pipe | SourceKind::File { .. }))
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

/// The stores and folders whose names start as typed.
pub fn run_candidates(typed: &OsStr) -> Vec<CompletionCandidate> {
    let mut candidates = store_candidates();
    candidates.retain(|store| {
        (store.get_value().as_encoded_bytes()).starts_with(typed.as_encoded_bytes())
    });
    candidates.extend(PathCompleter::dir().complete(typed));
    candidates
}
