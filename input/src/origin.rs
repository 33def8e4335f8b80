//! Where an input comes from.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use randlab_system::{Monitor, Producer, Source, shell};
use serde::{Deserialize, Serialize};

use crate::live::{Asked, Bytes};
use crate::reader::Reader;
use crate::store::Store;

/// Where an input comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Path(PathBuf),
    Stdin,
    /// A shell command.
    Generator(String),
    Store(String),
    /// The name of a reader that was given to `Input::from_reader`. It cannot be opened again.
    Reader(String),
}

/// A path as it was typed, where `-` is standard input.
impl From<PathBuf> for Origin {
    fn from(path: PathBuf) -> Self {
        if path == Path::new("-") {
            Self::Stdin
        } else {
            Self::Path(path)
        }
    }
}

impl Origin {
    /// What a manifest calls it.
    pub(crate) fn path(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdin => "-".to_owned(),
            Self::Generator(text) | Self::Store(text) | Self::Reader(text) => text.clone(),
        }
    }

    /// What a message calls it.
    pub(crate) fn label(&self) -> String {
        match self {
            Self::Path(path) => format!("`{}`", path.display()),
            Self::Stdin => "standard input".to_owned(),
            Self::Generator(command) => format!("the output of `{command}`"),
            Self::Store(name) => format!("store `{name}`"),
            Self::Reader(name) => format!("`{name}`"),
        }
    }

    pub(crate) fn unreadable(&self) -> String {
        format!("cannot read {}", self.label())
    }

    pub(crate) fn open(&self, asked: Asked, monitor: &Monitor) -> Result<Reader> {
        let (cancel, mut generator) = (&monitor.cancel, None);
        let source = match self {
            Self::Path(path) if !path.exists() && Store::open(&self.path()).is_ok() => bail!(
                "there is no such file; for the store of that name give `--store {}`",
                self.path()
            ),
            Self::Path(path) => Source::open(path, cancel)?,
            Self::Stdin if io::stdin().is_terminal() => {
                bail!("it is a terminal; pipe data in or name a file")
            }
            Self::Stdin => Source::stdin(cancel)?,
            Self::Generator(line) => {
                let (producer, output) = Producer::start(shell::command(line), cancel)?;
                generator = Some(producer);
                output
            }
            Self::Store(name) => Source::open(&Store::open(name)?.data_path(), cancel)?,
            Self::Reader(_) => bail!("it can be read only once"),
        };
        let (kind, bytes) = (source.kind.clone(), Bytes::System(source, generator));
        Ok(Reader::watching(kind, bytes, asked, monitor))
    }
}
