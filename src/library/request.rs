//! What the library is asked to run.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use randlab_core::Error;
use randlab_core::request::Engine;
use randlab_schema::Profile;
use tempfile::TempDir;

/// Which suites to run, and how. Each method is the flag of `randlab run` that has its name, and a
/// new request is the command with no flags. Names are checked when the request is run.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Request {
    core: randlab_core::Request,
    format: Option<String>,
    keep_bits: Option<String>,
    folder: Option<PathBuf>,
}

impl Request {
    /// Every suite that can run, at the size that the source allows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a suite by its id, such as `nist-sts`. With none, all are run.
    pub fn suite(mut self, id: &str) -> Self {
        self.core.choices.suites.push(id.to_owned());
        self
    }

    /// How much data each suite is given.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.core.choices.profile = profile;
        self
    }

    /// Whose code computes the statistics.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.core.engine = engine;
        self
    }

    /// Changes a suite's setting: `set("nist-sts.streams", 100)`.
    pub fn set(mut self, key: &str, value: impl std::fmt::Display) -> Self {
        self.core.choices.settings.push(format!("{key}={value}"));
        self
    }

    /// How much of the source is tested. A source that has less cannot pass.
    pub fn bytes(mut self, bytes: u64) -> Self {
        self.core.choices.limits.bytes = Some(bytes);
        self
    }

    /// Ends the streaming suites after this long, as `--for` does.
    pub fn duration(mut self, time: Duration) -> Self {
        self.core.choices.limits.time = Some(time);
        self
    }

    /// Lets the streaming suites go on after their first failure.
    pub fn keep_going(mut self) -> Self {
        self.core.choices.limits.keep_going = true;
        self
    }

    /// How many cores to use. Zero, the default, is all.
    pub fn jobs(mut self, cores: usize) -> Self {
        self.core.jobs = NonZeroUsize::new(cores);
        self
    }

    /// How the source is written down, such as `raw`, `hex` or `ints`.
    pub fn format(mut self, name: &str) -> Self {
        self.format = Some(name.to_owned());
        self
    }

    /// The column of a table: its name, or its number from 1.
    pub fn column(mut self, column: &str) -> Self {
        self.core.decoding.column = Some(column.to_owned());
        self
    }

    /// The width of the source's samples.
    pub fn bit_width(mut self, bits: u32) -> Self {
        self.core.decoding.bit_width = Some(bits);
        self
    }

    /// The bits in each binary word: 8, 16, 32 or 64.
    pub fn word_size(mut self, bits: u32) -> Self {
        self.core.decoding.word_size = Some(bits);
        self
    }

    /// Tests only these bits of each sample, such as `0-3`.
    pub fn keep_bits(mut self, bits: &str) -> Self {
        self.keep_bits = Some(bits.to_owned());
        self
    }

    /// Keeps the report and the other files in this folder, as `--out` does. It must not hold an
    /// earlier run. Without it, the run works in a temporary folder and leaves nothing behind.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// The folder to work in, and what removes it if it is a temporary one.
    pub(crate) fn work_folder(&self) -> Result<(PathBuf, Option<TempDir>), Error> {
        if let Some(folder) = &self.folder {
            return Ok((folder.clone(), None));
        }
        let made = tempfile::tempdir()
            .map_err(|error| Error::Output(format!("cannot make a temporary folder: {error}")))?;
        Ok((made.path().to_owned(), Some(made)))
    }

    pub(crate) fn resolve(&self) -> Result<randlab_core::Request, Error> {
        let mut request = self.core.clone();
        let decoding = &mut request.decoding;
        if let Some(name) = &self.format {
            let unknown = |_| Error::Request(format!("there is no format `{name}`"));
            decoding.format = Some(name.parse().map_err(unknown)?);
        }
        if let Some(bits) = &self.keep_bits {
            let wrong = |why| Error::Request(format!("cannot keep bits `{bits}`: {why}"));
            decoding.keep_bits = Some(bits.parse().map_err(wrong)?);
        }
        if decoding
            .bit_width
            .is_some_and(|bits| !(1..=256).contains(&bits))
        {
            return Err(Error::Request("the bit width must be 1 to 256".to_owned()));
        }
        if decoding
            .word_size
            .is_some_and(|bits| ![8, 16, 32, 64].contains(&bits))
        {
            return Err(Error::Request(
                "the word size must be 8, 16, 32 or 64".to_owned(),
            ));
        }
        Ok(request)
    }
}
