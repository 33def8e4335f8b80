//! Every input becomes one packed bit stream, top bit first, decoded and hashed once.
//!
//! A `Source` gives undecoded bytes, a format's `Decoder` packs their bits, and a `Stream` applies
//! `--keep-bits` and `--bit-order`. [`Input`] puts the stream where engines can read it.

mod binary;
mod feed;
mod hints;
mod options;
mod packer;
mod reshape;
mod source;
pub mod store;
mod stream;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use randlab_schema::text::counted;
use randlab_schema::{ByteOrder, DecodingStep as Step, Format, InputRecord};
use randlab_supervisor::Cancel;
use ring::digest;
use serde::{Deserialize, Serialize};

pub use self::feed::Feed;
pub use self::options::{BitMask, BitOrder, Decoding};
pub use self::reshape::first_samples;
use self::source::{Kind, Source};
use self::stream::{Account, Stream};
use crate::store::Store;
use randlab_common::{Monitor, Unit};

const NO_DATA: &str = "without giving any data";

/// The name of the decoded stream in the folder that [`Input::prepare`] is given.
pub const DECODED_FILE: &str = "input.bin";

/// Where an input comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Path(PathBuf),
    Stdin,
    /// A shell command.
    Generator(String),
    Store(String),
    /// The name of a reader that was given to [`Input::from_reader`]. It cannot be opened again.
    Reader(String),
}

impl Origin {
    /// A path as it was typed, where `-` is standard input.
    pub fn typed(path: PathBuf) -> Self {
        if path == Path::new("-") {
            Self::Stdin
        } else {
            Self::Path(path)
        }
    }

    /// What a manifest calls it.
    fn path(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdin => "-".to_owned(),
            Self::Generator(text) | Self::Store(text) | Self::Reader(text) => text.clone(),
        }
    }

    /// What a message calls it.
    fn label(&self) -> String {
        match self {
            Self::Path(path) => format!("`{}`", path.display()),
            Self::Stdin => "standard input".to_owned(),
            Self::Generator(command) => format!("the output of `{command}`"),
            Self::Store(name) => format!("store `{name}`"),
            Self::Reader(name) => format!("`{name}`"),
        }
    }

    fn unreadable(&self) -> String {
        format!("cannot read {}", self.label())
    }

    fn stream(&self, decoding: &Decoding, cancel: &Cancel) -> Result<Stream> {
        if let Some(format) = decoding.format {
            decoding.check(format)?;
        }
        let source = match self {
            Self::Path(path) => Source::path(path, cancel),
            Self::Stdin => Source::stdin(cancel),
            Self::Generator(command) => Source::generator(command, cancel),
            Self::Store(name) => Source::path(&Store::open(name)?.data_path(), cancel),
            Self::Reader(_) => Err(anyhow!("it can be read only once")),
        };
        let source = source.map_err(|error| self.suggest_store(error));
        let source = source.with_context(|| self.unreadable())?;
        let watch = source.watch.clone();
        Stream::open(source, decoding).map_err(|error| self.blame(error, &watch))
    }

    fn suggest_store(&self, error: anyhow::Error) -> anyhow::Error {
        match self {
            Self::Path(path) if !path.exists() && Store::open(&self.path()).is_ok() => {
                anyhow!(
                    "there is no such file; for the store of that name give `--store {}`",
                    self.path()
                )
            }
            _ => error,
        }
    }

    /// A generator's death explains more than the half-written text that it left.
    fn blame(&self, error: anyhow::Error, watch: &source::Watch) -> anyhow::Error {
        match watch.demise().filter(|demise| demise.is_fault()) {
            Some(demise) if watch.bytes_read() == 0 => anyhow!(demise.describe(NO_DATA)),
            Some(demise) => error.context(demise.describe("early")),
            None => error,
        }
        .context(self.unreadable())
    }
}

/// An input that is open, and whose format is settled.
pub struct Input {
    origin: Origin,
    decoding: Decoding,
    stream: Stream,
    store: Option<Store>,
    monitor: Monitor,
    /// Both cover all that has been handed out.
    hash: digest::Context,
    bytes: u64,
    /// The steps that the user has been told of.
    noted: Vec<Step>,
    /// Whether a plan, rather than the user, chose how much of a pipe to read.
    is_cut_by_plan: bool,
    is_remainder_expected: bool,
}

/// What has been read of an input.
#[derive(Debug)]
pub struct Recorded {
    pub record: InputRecord,
    /// For the caller to show and keep.
    pub warnings: Vec<String>,
    /// Faults that leave a run incomplete: a generator that died.
    pub errors: Vec<String>,
}

/// An input as engines read it.
#[derive(Debug)]
pub struct Prepared {
    /// The packed stream, by its absolute path.
    pub path: PathBuf,
    pub record: InputRecord,
    /// For the caller to show and keep.
    pub warnings: Vec<String>,
    /// Faults that leave a run incomplete: a generator that died.
    pub errors: Vec<String>,
}

impl Input {
    /// Reads no more than it takes to settle the format. For a generator, the calling thread must
    /// outlive the input.
    pub fn open(origin: &Origin, decoding: &Decoding, monitor: &Monitor) -> Result<Self> {
        let mut decoding = decoding.clone();
        let mut store = None;
        if let Origin::Store(name) = origin {
            let record = store.insert(Store::open(name)?).input();
            let bit_width = decoding.bit_width.take().or(Some(record.bit_width));
            ensure!(
                decoding == Decoding::default(),
                "store `{name}` is already decoded, so only `--bit-width` applies; \
                 give the other format flags to `randlab load`"
            );
            (decoding.format, decoding.bit_width) = (Some(Format::Raw), bit_width);
        }
        let stream = origin.stream(&decoding, &monitor.cancel)?;
        Self::new(origin, decoding, stream, store, monitor)
    }

    /// With a `length`, the reader is treated as a file, and otherwise as a pipe.
    pub fn from_reader(
        name: &str,
        reader: Box<dyn Read + Send>,
        length: Option<u64>,
        decoding: &Decoding,
        monitor: &Monitor,
    ) -> Result<Self> {
        let origin = Origin::Reader(name.to_owned());
        let source = Source::reader(reader, length, &monitor.cancel);
        let stream = Stream::open(source, decoding).with_context(|| origin.unreadable())?;
        Self::new(&origin, decoding.clone(), stream, None, monitor)
    }

    fn new(
        origin: &Origin,
        mut decoding: Decoding,
        stream: Stream,
        store: Option<Store>,
        monitor: &Monitor,
    ) -> Result<Self> {
        if let Kind::File { length: 0, .. } = stream.kind {
            bail!("{} is empty", origin.label());
        }
        if decoding.format.replace(stream.format).is_none() && stream.format != Format::Raw {
            monitor.note(format_args!(
                "reading {} as `{}`, going by its content; `--format` overrides this",
                origin.label(),
                stream.format
            ));
        }
        Ok(Self {
            origin: origin.clone(),
            decoding,
            stream,
            store,
            monitor: monitor.clone(),
            hash: digest::Context::new(&digest::SHA256),
            bytes: 0,
            noted: Vec::new(),
            is_cut_by_plan: false,
            is_remainder_expected: false,
        })
    }

    /// Whether it is a device, pipe or generator.
    pub fn is_live(&self) -> bool {
        !matches!(self.stream.kind, Kind::File { .. })
    }

    pub fn is_device(&self) -> bool {
        matches!(self.stream.kind, Kind::Device { .. })
    }

    /// The format that was named or recognised.
    pub fn format(&self) -> Format {
        self.stream.format
    }

    /// The width of a sample in the packed stream.
    pub fn bit_width(&self) -> u32 {
        self.stream.bit_width()
    }

    /// The length of a file that needs no decoding. None for a store, whose hash must be checked.
    pub fn verbatim_bytes(&self) -> Option<u64> {
        match self.stream.kind {
            Kind::File { length, .. } if self.stream.is_verbatim() && self.store.is_none() => {
                Some(length)
            }
            _ => None,
        }
    }

    /// The size of the source's words and their byte order in the packed stream, if the user named
    /// a word size and whole words are kept.
    pub fn word(&self) -> Option<(u32, ByteOrder)> {
        let bits = self
            .decoding
            .word_size
            .filter(|_| !self.decoding.reshapes())?;
        match self.stream.format {
            Format::Raw => Some((bits, self.decoding.byte_order.unwrap_or_default())),
            _ => (self.bit_width() == bits).then_some((bits, ByteOrder::Big)),
        }
    }

    pub fn feed(&self) -> Option<Feed> {
        let restarts = matches!(self.stream.kind, Kind::Generator | Kind::Device { .. });
        (restarts && self.origin != Origin::Stdin).then(|| Feed {
            origin: self.origin.clone(),
            decoding: self.decoding.clone(),
        })
    }

    /// The number of bits, unless it is live. Writes no file, and prints any warnings itself.
    pub fn measure(mut self) -> Result<Option<u64>> {
        let bits = match (&self.store, &self.stream.kind) {
            (Some(store), _) => store.input().bits,
            (None, Kind::File { length, .. }) if self.stream.is_verbatim() => {
                let bits = length * 8;
                self.stream.next(hints::SAMPLE)?;
                bits
            }
            (None, Kind::File { .. }) => self.pour(u64::MAX, |_, _| Ok(()))?,
            (None, _) => return Ok(None),
        };
        for warning in self.account().warnings {
            self.monitor.warn(warning);
        }
        Ok(Some(bits))
    }

    /// Decodes and hashes up to `wanted_bytes` into `scratch`. A file that needs no decoding stays
    /// where it is. The input stays open for [`Input::next_chunk`].
    pub fn prepare(&mut self, wanted_bytes: u64, scratch: &Path) -> Result<Prepared> {
        match &self.stream.kind {
            Kind::File {
                path: Some(path), ..
            } if self.stream.is_verbatim() => {
                let path = path.clone();
                // A store is read whole, to check its hash.
                let limit = if self.store.is_some() {
                    u64::MAX
                } else {
                    wanted_bytes
                };
                self.write(limit, path, &mut io::sink())
            }
            kind => {
                self.is_cut_by_plan =
                    matches!(kind, Kind::Pipe) && !matches!(self.origin, Origin::Reader(_));
                self.save(Some(wanted_bytes), scratch)
            }
        }
    }

    /// Says that the user, or a suite that reads on, decides how much of a pipe is read, so that
    /// leaving the rest needs no warning.
    pub fn expect_remainder(&mut self) {
        self.is_remainder_expected = true;
    }

    /// Writes the stream, or its first `wanted_bytes`, to [`DECODED_FILE`] in `folder`.
    pub fn save(&mut self, wanted_bytes: Option<u64>, folder: &Path) -> Result<Prepared> {
        if let Some(wanted_bytes) = wanted_bytes.filter(|_| self.is_live()) {
            check_free_disk(wanted_bytes, folder)?;
        }
        let path = std::path::absolute(folder.join(DECODED_FILE))?;
        let mut file = fs_err::File::create(&path)?;
        self.write(wanted_bytes.unwrap_or(u64::MAX), path, &mut file)
    }

    fn write(&mut self, limit: u64, path: PathBuf, file: &mut impl Write) -> Result<Prepared> {
        self.pour(limit, |hash, bytes| {
            hash.update(bytes);
            file.write_all(bytes)
        })?;
        let Recorded {
            record,
            warnings,
            errors,
        } = self.record()?;
        Ok(Prepared {
            path,
            record,
            warnings,
            errors,
        })
    }

    /// Up to `limit` more bytes, or none at the end. A last partial byte is counted and hashed,
    /// but is not handed out.
    pub fn next_chunk(&mut self, limit: usize) -> Result<&[u8]> {
        let watch = self.stream.watch.clone();
        let (bytes, padding) = (self.stream.next_with_padding(limit))
            .map_err(|error| self.origin.blame(error, &watch))?;
        self.hash.update(bytes);
        self.bytes += bytes.len() as u64;
        Ok(&bytes[..bytes.len().saturating_sub(usize::from(padding > 0))])
    }

    /// Describes all that has been handed out so far, repeating any earlier warnings.
    pub fn record(&mut self) -> Result<Recorded> {
        let bits = self.bytes * 8 - u64::from(self.stream.padding());
        let Account {
            steps,
            mut warnings,
        } = self.account();
        let mut record = InputRecord {
            path: self.origin.path(),
            format: self.stream.format,
            bytes: bits.div_ceil(8),
            bits,
            sha256: hex::encode(self.hash.clone().finish()),
            bit_width: self.bit_width(),
            steps,
        };
        if let Some(store) = &self.store {
            ensure!(
                record.sha256 == store.input().sha256,
                "{} has changed on disk since it was loaded; load it again with `--overwrite`",
                self.origin.label()
            );
            record = InputRecord {
                bit_width: record.bit_width,
                ..store.input().clone()
            };
        }
        let mut errors = Vec::new();
        if let Some(demise) = self
            .stream
            .watch
            .demise()
            .filter(|_| self.stream.is_finished())
        {
            let report =
                demise.describe(&format!("after {} of data", counted(record.bytes, "byte")));
            if demise.is_fault() {
                &mut errors
            } else {
                &mut warnings
            }
            .push(report);
        }
        // To look for more would take it from the pipe, or wait for it.
        if self.is_cut_by_plan && !self.is_remainder_expected && !self.stream.is_finished() {
            warnings.push(format!(
                "the plan needs {}, so any more of {} was not read or tested; to test all \
                 of a capture, save it to a file or `randlab load` it",
                counted(record.bytes, "byte"),
                self.origin.label()
            ));
        }
        Ok(Recorded {
            record,
            warnings,
            errors,
        })
    }

    /// Hands up to `limit` bytes of the stream to `take`, and returns the number of true bits.
    fn pour(
        &mut self,
        limit: u64,
        mut take: impl FnMut(&mut digest::Context, &[u8]) -> io::Result<()>,
    ) -> Result<u64> {
        let watch = self.stream.watch.clone();
        let total = match self.stream.kind {
            Kind::File { length, .. } => Some(length),
            _ => (limit < u64::MAX).then_some(limit),
        };
        let reading = self.monitor.step("reading", Unit::Bytes, total);
        let mut poured = 0;
        loop {
            let missing = usize::try_from(limit - poured).unwrap_or(usize::MAX);
            let bytes =
                (self.stream.next(missing)).map_err(|error| self.origin.blame(error, &watch))?;
            if bytes.is_empty() {
                break;
            }
            take(&mut self.hash, bytes)?;
            poured += bytes.len() as u64;
            reading.set(if self.is_live() {
                poured
            } else {
                watch.bytes_read()
            });
        }
        self.bytes += poured;
        if poured == 0 && limit > 0 {
            match watch.demise() {
                Some(demise) => bail!(demise.describe(NO_DATA)),
                None if watch.bytes_read() == 0 => bail!("{} is empty", self.origin.label()),
                None => bail!("{} holds no data", self.origin.label()),
            }
        }
        Ok(poured * 8 - u64::from(self.stream.padding()))
    }

    fn account(&mut self) -> Account {
        let mut account = self.stream.account();
        if let Some(store) = &self.store {
            account.warnings = store.warnings().to_vec();
        }
        for step in &account.steps {
            // No flag asked for these, or none had to.
            if matches!(
                step,
                Step::SkipLine { .. } | Step::SkipComments { .. } | Step::Symbols { .. }
            ) && !self.noted.contains(step)
            {
                self.noted.push(step.clone());
                self.monitor.note(step);
            }
        }
        if let Kind::Device { is_terminal: true } = self.stream.kind
            && matches!(self.stream.format, Format::Raw | Format::Samples)
        {
            account.warnings.push(format!(
                "a serial port alters binary data unless it is in raw mode; see `stty -F {} raw -echo`",
                self.origin.path()
            ));
        }
        account
    }
}

fn check_free_disk(wanted_bytes: u64, folder: &Path) -> Result<()> {
    let disk = nix::sys::statvfs::statvfs(folder)
        .with_context(|| format!("cannot tell the free space in `{}`", folder.display()))?;
    let free = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
    let free = u64::try_from(free).unwrap_or(u64::MAX);
    ensure!(
        wanted_bytes <= free,
        "the input would take {} in `{}`, and the disk has {} free; make room, or ask for less",
        counted(wanted_bytes, "byte"),
        folder.display(),
        counted(free, "byte"),
    );
    Ok(())
}
