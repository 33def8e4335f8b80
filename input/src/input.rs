//! An open input: decoded and hashed once, and saved where engines can read it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use randlab_schema::text::counted;
use randlab_schema::{ByteOrder, DecodingStep as Step, Format, InputRecord};
use randlab_system::READ_BYTES;
use randlab_system::{Monitor, Unit};
use ring::digest;

use crate::decoder::Log;
use crate::feed::Feed;
use crate::live::Waiting;
use crate::options::Decoding;
use crate::origin::Origin;
use crate::reader::{Kind, Reader};
use crate::store::{DECODED_FILE, Store};
use crate::stream::Stream;

/// An input that is open, and whose format is settled.
pub struct Input {
    origin: Origin,
    decoding: Decoding,
    stream: Stream,
    store: Option<Store>,
    monitor: Monitor,
    /// The hash of all that has been handed out.
    hash: digest::Context,
    /// Whether the user has been told of the steps that were taken.
    has_noted_steps: bool,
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
    /// What leaves a run incomplete, such as a generator that failed.
    pub errors: Vec<String>,
}

/// A [`Recorded`] input whose bits are in a file.
#[derive(Debug)]
pub struct Prepared {
    /// The packed stream, by its absolute path.
    pub path: PathBuf,
    pub record: InputRecord,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

impl Input {
    /// Reads no more than it takes to settle the format.
    pub fn open(origin: &Origin, decoding: &Decoding, monitor: &Monitor) -> Result<Self> {
        Self::open_with_timeout(origin, decoding, None, monitor)
    }

    /// A live source that is silent for `timeout` ends there, as one that failed.
    pub fn open_with_timeout(
        origin: &Origin,
        decoding: &Decoding,
        timeout: Option<Duration>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let store = match origin {
            Origin::Store(name) => Some(Store::open_for_use(name)?),
            _ => None,
        };
        let decoding = match &store {
            Some(store) => decoding.for_store(store.name(), store.input())?,
            None => decoding.clone(),
        };
        let waiting = Waiting {
            monitor: monitor.clone(),
            timeout,
        };
        let stream = origin.open(&decoding, &waiting)?;
        Ok(Self {
            store,
            ..Self::new(origin.clone(), decoding, stream, monitor)?
        })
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
        let kind = length.map_or(Kind::Pipe, |length| Kind::File { length, path: None });
        let reader = reader.take(length.unwrap_or(u64::MAX));
        let reader = Reader::new(kind, reader, &monitor.cancel);
        let stream = Stream::open(reader, decoding).with_context(|| origin.unreadable())?;
        Self::new(origin, decoding.clone(), stream, monitor)
    }

    fn new(
        origin: Origin,
        mut decoding: Decoding,
        stream: Stream,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (label, format) = (origin.label(), stream.format);
        if let Kind::File { length: 0, .. } = stream.reader.kind {
            bail!("{label} is empty");
        }
        // A source that is started again must be read alike, and `raw` would not be decompressed.
        if !stream.is_decompressed() {
            decoding.format = Some(format);
        }
        // A caller that hands over an array knows what it is.
        if stream.is_detected() && !matches!((&origin, format), (Origin::Reader(_), Format::Npy)) {
            monitor.note(format_args!(
                "reading {label} as `{format}`, going by its content; `--format` overrides this"
            ));
        }
        Ok(Self {
            origin,
            decoding,
            stream,
            store: None,
            monitor: monitor.clone(),
            hash: digest::Context::new(&digest::SHA256),
            has_noted_steps: false,
            is_cut_by_plan: false,
            is_remainder_expected: false,
        })
    }

    fn kind(&self) -> &Kind {
        &self.stream.reader.kind
    }

    /// Whether it is a device, pipe or generator.
    pub fn is_live(&self) -> bool {
        !matches!(self.kind(), Kind::File { .. })
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub fn is_device(&self) -> bool {
        matches!(self.kind(), Kind::Device { .. })
    }

    pub fn format(&self) -> Format {
        self.stream.format
    }

    /// The width of a sample in the packed stream.
    pub fn bit_width(&self) -> u32 {
        self.stream.bit_width()
    }

    /// The length of a file that needs no decoding. None for a store, whose hash must be checked.
    pub fn verbatim_bytes(&self) -> Option<u64> {
        let &Kind::File { length, .. } = self.kind() else {
            return None;
        };
        (self.stream.is_verbatim() && self.store.is_none()).then_some(length)
    }

    /// The size of the source's words and their byte order in the packed stream, if the user named
    /// a word size and whole words are kept.
    pub fn word(&self) -> Option<(u32, ByteOrder)> {
        let bits = self.decoding.word_size?;
        match self.stream.format {
            _ if self.decoding.selects_bits() => None,
            Format::Raw => Some((bits, self.decoding.byte_order.unwrap_or_default())),
            _ if self.decoding.converts_values() => None,
            _ => (self.bit_width() == bits).then_some((bits, ByteOrder::Big)),
        }
    }

    /// Says that the user, or a suite that reads on, decides how much of a pipe is read, so that
    /// leaving the rest needs no warning.
    pub fn expect_remainder(&mut self) {
        self.is_remainder_expected = true;
    }

    /// A way to start the source again, if it is a generator or a named device.
    pub fn feed(&self) -> Option<Feed> {
        let restarts = matches!(self.kind(), Kind::Generator | Kind::Device { .. });
        (restarts && self.origin != Origin::Stdin).then(|| Feed {
            origin: self.origin.clone(),
            decoding: self.decoding.clone(),
        })
    }

    /// The number of bits, unless it is live. Writes no file, and reports any warnings itself.
    pub fn measure(mut self) -> Result<Option<u64>> {
        let bits = match (&self.store, self.kind()) {
            (Some(store), _) => store.input().bits,
            (None, &Kind::File { length, .. }) if self.stream.is_verbatim() => {
                // Hints need only the start.
                self.copy(READ_BYTES as u64, None)?;
                length * 8
            }
            (None, Kind::File { .. }) => self.copy(u64::MAX, None)?,
            (None, _) => return Ok(None),
        };
        for warning in self.describe().warnings {
            self.monitor.warn(warning);
        }
        Ok(Some(bits))
    }

    /// Decodes and hashes up to `wanted_bytes` into `scratch`. A file that needs no decoding stays
    /// where it is. The input stays open for [`Input::next_chunk`].
    pub fn prepare(&mut self, wanted_bytes: u64, scratch: &Path) -> Result<Prepared> {
        let is_pipe = matches!(self.kind(), Kind::Pipe);
        self.is_cut_by_plan = is_pipe && !matches!(self.origin, Origin::Reader(_));
        match self.kind().clone() {
            Kind::File {
                path: Some(path), ..
            } if self.stream.is_verbatim() => {
                // A store is read whole, to check its hash.
                let limit = self.store.as_ref().map_or(wanted_bytes, |_| u64::MAX);
                self.write(limit, path, &mut io::sink())
            }
            _ => self.save(Some(wanted_bytes), scratch),
        }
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

    fn write(&mut self, limit: u64, path: PathBuf, file: &mut dyn Write) -> Result<Prepared> {
        self.copy(limit, Some(file))?;
        let recorded = self.record()?;
        Ok(Prepared {
            path,
            record: recorded.record,
            warnings: recorded.warnings,
            errors: recorded.errors,
        })
    }

    /// Decodes up to `limit` bytes, and returns the number of bits so far. Without a `file` the
    /// bytes are only counted, not hashed.
    fn copy(&mut self, limit: u64, mut file: Option<&mut dyn Write>) -> Result<u64> {
        let total = match self.kind() {
            &Kind::File { length, .. } => Some(length),
            _ => (limit < u64::MAX).then_some(limit),
        };
        let progress = self.monitor.step("reading", Unit::Bytes, total);
        let mut copied = 0;
        while copied < limit && !self.stream.is_exhausted {
            let chunk = self
                .stream
                .next((limit - copied).min(READ_BYTES as u64) as usize);
            let bytes = chunk.with_context(|| self.origin.unreadable())?.bytes;
            if let Some(file) = &mut file {
                self.hash.update(bytes);
                file.write_all(bytes)?;
            }
            copied += bytes.len() as u64;
            let read = self.stream.reader.bytes_read();
            progress.set(if self.is_live() { copied } else { read });
        }
        self.require_data()?;
        Ok(self.stream.bits)
    }

    fn require_data(&self) -> Result<()> {
        let (reader, label) = (&self.stream.reader, self.origin.label());
        match reader.early_end() {
            _ if self.stream.bits > 0 || !self.stream.is_exhausted => Ok(()),
            Some(exit) => bail!(exit.describe("without giving any data")),
            None if reader.bytes_read() == 0 => bail!("{label} is empty"),
            None => bail!("{label} holds no data"),
        }
    }

    /// Up to `limit` more bytes, or none at the end. A last partial byte is counted and hashed,
    /// but is not handed out.
    pub fn next_chunk(&mut self, limit: usize) -> Result<&[u8]> {
        let chunk = self.stream.next(limit);
        let chunk = chunk.with_context(|| self.origin.unreadable())?;
        self.hash.update(chunk.bytes);
        Ok(chunk.whole_bytes)
    }

    /// Describes all that has been handed out so far, repeating any earlier warnings.
    pub fn record(&mut self) -> Result<Recorded> {
        self.require_data()?;
        let log = self.describe();
        let (steps, mut warnings, mut errors) = (log.steps, log.warnings, Vec::new());
        errors.extend(log.shortfall.map(|shortfall| shortfall.to_string()));
        let mut record = InputRecord {
            path: self.origin.path(),
            format: self.stream.format,
            bytes: self.stream.bits.div_ceil(8),
            bits: self.stream.bits,
            sha256: hex::encode(self.hash.clone().finish()),
            bit_width: self.bit_width(),
            steps,
        };
        if let Some(store) = &self.store {
            store.verify(&record.sha256)?;
            errors.extend(store.reason_not_to_pass());
            record = InputRecord {
                bit_width: record.bit_width,
                ..store.input().clone()
            };
        }
        let bytes = counted(record.bytes, "byte");
        let exit = self.stream.reader.early_end();
        if let Some(exit) = exit.filter(|_| self.stream.is_exhausted) {
            let report = exit.describe(&format!("after {bytes} of data"));
            match exit.is_failure {
                true => errors.push(report),
                false => warnings.push(report),
            }
        }
        // To look for more would take it from the pipe, or wait for it.
        if self.is_cut_by_plan && !self.is_remainder_expected && !self.stream.is_exhausted {
            warnings.push(format!(
                "the plan needs {bytes}, so any more of {} was not read or tested; to test more, \
                 give `--bytes SIZE`, or save the capture to a file",
                self.origin.label()
            ));
        }
        Ok(Recorded {
            record,
            warnings,
            errors,
        })
    }

    /// Also tells the user, once, of the steps that no flag asked for.
    fn describe(&mut self) -> Log {
        let mut log = self.stream.describe();
        if let Some(store) = &self.store {
            log.warnings = store.warnings().to_vec();
        }
        if !std::mem::replace(&mut self.has_noted_steps, true) {
            let steps = log.steps.iter().filter(|step| is_worth_noting(step));
            steps.for_each(|step| self.monitor.note(step));
            log.notes.iter().for_each(|note| self.monitor.note(note));
        }
        if let Kind::Device { is_terminal: true } = self.kind()
            && matches!(self.stream.format, Format::Raw | Format::Samples)
        {
            log.warnings.push(format!(
                "a serial port alters binary data unless it is in raw mode; see `stty -F {} raw -echo`",
                self.origin.path()
            ));
        }
        log
    }
}

/// Whether a step involved a choice that the user did not spell out.
fn is_worth_noting(step: &Step) -> bool {
    use Step::*;
    let is_about_text = matches!(
        step,
        SkipLine { .. } | SkipComments { .. } | LinePrefix { .. } | DecimalComma | SingleDigits
    );
    is_about_text
        || matches!(
            step,
            Decompress { .. } | Symbols { .. } | Fractions { .. } | Deltas { wraps: 1.., .. }
        )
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
