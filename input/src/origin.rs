//! Where an input comes from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::live::Waiting;
use crate::options::Decoding;
use crate::reader::Reader;
use crate::store::Store;
use crate::stream::Stream;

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

    pub(crate) fn open(&self, decoding: &Decoding, waiting: &Waiting) -> Result<Stream> {
        if let Some(format) = decoding.format {
            decoding.check(format)?;
        }
        let reader = match self {
            Self::Path(path) if !path.exists() && Store::open(&self.path()).is_ok() => {
                Err(anyhow!(
                    "there is no such file; for the store of that name give `--store {}`",
                    self.path()
                ))
            }
            Self::Path(path) => Reader::path(path, waiting),
            Self::Stdin => Reader::stdin(waiting),
            Self::Generator(command) => Reader::generator(command, waiting),
            Self::Store(name) => Reader::path(&Store::open(name)?.data_path(), waiting),
            Self::Reader(_) => Err(anyhow!("it can be read only once")),
        };
        let stream = reader.and_then(|reader| Stream::open(reader, decoding));
        stream.with_context(|| self.unreadable())
    }
}
