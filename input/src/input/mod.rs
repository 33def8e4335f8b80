//! An open input: decoded and hashed once.

mod plain;
mod spool;

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use randlab_schema::{ByteOrder, DecodingStep as Step, Ending, Format, InputRecord, SourceEnd};
use randlab_system::{Cancel, Monitor, READ_BYTES};
use ring::digest;
use serde::{Deserialize, Serialize};

pub use self::spool::Prepared;
use crate::decoder::{Log, Shortfall, value_kind};
use crate::ending;
use crate::live::{Asked, Bytes, lock};
use crate::options::Decoding;
use crate::origin::Origin;
use crate::reader::{Kind, Reader};
use crate::recorded::Recorded;
use crate::store::Store;
use crate::stream::Stream;

/// An input that is open, and whose format is settled.
pub struct Input {
    origin: Origin,
    decoding: Decoding,
    stream: Stream,
    store: Option<Store>,
    asked: Asked,
    pub(crate) monitor: Monitor,
    /// Ends a read that is waiting for data.
    pub(crate) stop: Cancel,
    /// The hash of all that has been handed out, unless nobody will ask for it.
    hash: Option<digest::Context>,
    /// The hash that the stream must have at each of these lengths, which it has yet to reach.
    expected: BTreeMap<u64, String>,
    /// What kept a read from going on, other than the source's own end.
    failure: Option<Ending>,
    /// When the time of `--for` is up, once the source is being tested.
    deadline: Option<Instant>,
    /// Whether the user has been told of the steps that were taken.
    has_noted_steps: bool,
    is_remainder_expected: bool,
}

/// A generator or device that can be started again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restart {
    pub origin: Origin,
    pub decoding: Decoding,
}

impl Input {
    /// Reads no more than it takes to settle the format.
    pub fn open(
        origin: &Origin,
        decoding: &Decoding,
        asked: Asked,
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
        if let Some(format) = decoding.format {
            decoding.check(format)?;
        }
        let monitor = monitor.child();
        let reader = (origin.open(asked, &monitor)).with_context(|| origin.unreadable())?;
        Ok(Self {
            store,
            ..Self::new(origin.clone(), decoding, reader, asked, monitor)?
        })
    }

    /// With a `length`, the reader is treated as a file, and otherwise as a pipe.
    pub fn from_reader(
        name: &str,
        reader: Box<dyn Read + Send>,
        length: Option<u64>,
        decoding: &Decoding,
        asked: Asked,
        monitor: &Monitor,
    ) -> Result<Self> {
        let (origin, monitor) = (Origin::Reader(name.to_owned()), monitor.child());
        let reader = callers(reader, length, asked, &monitor);
        let mut input = Self::new(origin, decoding.clone(), reader, asked, monitor)?;
        input.expect_remainder();
        Ok(input)
    }

    fn new(
        origin: Origin,
        decoding: Decoding,
        reader: Reader,
        asked: Asked,
        monitor: Monitor,
    ) -> Result<Self> {
        let stream = Stream::open(reader, &decoding);
        Self::of_stream(origin, decoding, stream, asked, monitor)
    }

    fn of_stream(
        origin: Origin,
        mut decoding: Decoding,
        stream: Result<Stream>,
        asked: Asked,
        monitor: Monitor,
    ) -> Result<Self> {
        let stream = stream.with_context(|| origin.unreadable())?;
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
            asked,
            stop: monitor.cancel.clone(),
            monitor,
            hash: Some(digest::Context::new(&digest::SHA256)),
            expected: BTreeMap::new(),
            failure: None,
            deadline: None,
            has_noted_steps: false,
            is_remainder_expected: false,
        })
    }

    /// For a reader that waits on other inputs: `stop` ends those, and this one with them.
    pub fn stopped_by(self, stop: Cancel) -> Self {
        Self { stop, ..self }
    }

    /// Makes it an error unless the stream, if it is read that far, begins as `earlier` says.
    pub fn expect(&mut self, earlier: &InputRecord) {
        if earlier.bytes > self.bytes() {
            self.expected.insert(earlier.bytes, earlier.sha256.clone());
        }
    }

    /// Reads as far as anything is expected.
    pub fn check_expected(&mut self) -> Result<SourceEnd> {
        if let Some((&bytes, _)) = self.expected.last_key_value() {
            self.copy(bytes, &mut io::sink(), &mut io::sink())?;
        }
        Ok(self.end())
    }

    /// Saves the time of hashing, where no record will be asked for.
    pub fn unhashed(self) -> Self {
        Self { hash: None, ..self }
    }

    fn kind(&self) -> &Kind {
        &self.stream.reader.kind
    }

    /// Whether it is a device, pipe or generator.
    pub fn is_live(&self) -> bool {
        !matches!(self.kind(), Kind::File { .. })
    }

    pub fn is_device(&self) -> bool {
        matches!(self.kind(), Kind::Device { .. } | Kind::Disk)
    }

    pub fn is_generator(&self) -> bool {
        *self.kind() == Kind::Generator
    }

    pub fn format(&self) -> Format {
        self.stream.format
    }

    /// The columns of a table or an array, if `--column` has named one.
    pub fn columns(&self) -> u64 {
        self.stream.describe().columns
    }

    /// Their names, if a line gives them.
    pub fn headings(&self) -> Vec<String> {
        self.stream.describe().headings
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

    /// Says that leaving the rest of a pipe unread needs no warning.
    pub fn expect_remainder(&mut self) {
        self.is_remainder_expected = true;
    }

    /// Whether its values are also made into words, for `deep`.
    pub fn has_values(&self) -> bool {
        self.value_kind().is_some()
    }

    pub fn value_kind(&self) -> Option<randlab_schema::ValueKind> {
        let stored = self.store.as_ref().map(|store| store.input().steps.clone());
        value_kind(stored.unwrap_or_else(|| self.stream.steps()))
    }

    /// A way to start the source again, if it is a generator or a named device.
    pub fn restart(&self) -> Option<Restart> {
        let restarts = self.is_device() || self.is_generator();
        (restarts && self.origin != Origin::Stdin).then(|| Restart {
            origin: self.origin.clone(),
            decoding: self.decoding.clone(),
        })
    }

    /// The one loop that reads, decodes and hashes. It goes on until the stream is `until` bytes
    /// long or has ended, and gives `take` each piece and the number of bits in it: only the last
    /// byte of all may be padded. [`Input::record`] then tells how it ended. Cancellation is such
    /// an ending, and no error.
    pub fn read(
        &mut self,
        until: u64,
        take: impl FnMut(&[u8], usize) -> io::Result<()>,
    ) -> Result<()> {
        self.read_with_words(until, &mut io::sink(), take)
    }

    /// The same, which also writes the words of the values to `words`.
    pub(crate) fn read_with_words(
        &mut self,
        until: u64,
        words: &mut dyn Write,
        mut take: impl FnMut(&[u8], usize) -> io::Result<()>,
    ) -> Result<()> {
        while !self.stream.is_exhausted
            && self.failure.is_none()
            && let left @ 1.. = until.saturating_sub(self.bytes())
        {
            let next = self.expected.first_entry();
            let to_next = next.as_ref().map(|next| next.key() - self.stream.bits / 8);
            let length = left.min(to_next.unwrap_or(left)).min(READ_BYTES as u64);
            let (bytes, bits) = match self.stream.next(length as usize) {
                Ok(piece) => piece,
                Err(error) => return self.stop_at(error),
            };
            self.hash.iter_mut().for_each(|hash| hash.update(bytes));
            let reached = next.filter(|_| to_next == Some(bytes.len() as u64));
            match reached.is_some_and(|expected| expected.remove() != digest_of(&self.hash)) {
                true => self.failure = Some(Ending::Changed),
                false => take(bytes, bits)?,
            }
            words.write_all(self.stream.take_words())?;
        }
        Ok(())
    }

    /// Keeps a read's error as the ending. It is also returned, unless the source was only cut off.
    fn stop_at(&mut self, error: anyhow::Error) -> Result<()> {
        if self.monitor.cancel.is_requested() {
            self.failure = Some(Ending::Interrupted);
        } else if self.stream.bits > 0 && self.stream.reader.cut_off().is_some() {
            // What is cut off in the middle of a value or a frame has not been damaged.
            self.stream.is_exhausted = true;
        } else {
            let cause = error.context(self.origin.unreadable());
            let error = format!("{cause:#}");
            self.failure = Some(Ending::Unreadable { error });
            return Err(cause);
        }
        Ok(())
    }

    /// The length of all that has been handed out.
    pub fn bytes(&self) -> u64 {
        self.stream.bits.div_ceil(8)
    }

    /// Sets what is left of `--for`, whose clock has not been started.
    pub(crate) fn set_time_left(&mut self, left: Option<Duration>) {
        lock(&self.stream.reader.watch).time_left = left.filter(|_| self.is_live());
    }

    /// Lets the rest of `--for` run from now, and returns its end. That ends the source itself
    /// only if `ends_source`.
    pub(crate) fn start_clock(&mut self, ends_source: bool) -> Option<Instant> {
        let mut watch = lock(&self.stream.reader.watch);
        self.deadline = Instant::now().checked_add(watch.time_left.take()?);
        watch.deadline = self.deadline.filter(|_| ends_source);
        self.deadline
    }

    /// How the source ended, measured against what was asked of it.
    pub(crate) fn end(&self) -> SourceEnd {
        let (bytes, has_ended) = (self.bytes(), self.stream.is_exhausted);
        let length = has_ended.then_some(bytes).or(self.verbatim_bytes());
        let cut_off = self
            .stream
            .reader
            .cut_off()
            .filter(|_| has_ended)
            .map(|end| end.ending);
        let had_time_left = self.deadline.is_none_or(|end| Instant::now() < end)
            && lock(&self.stream.reader.watch).time_left != Some(Duration::ZERO);
        let ending = match (self.asked.bytes, length) {
            _ if let Some(failure) = &self.failure => failure.clone(),
            _ if let Some(ending) = cut_off.clone().filter(|how| !how.allows_pass()) => ending,
            _ if has_ended && !self.expected.is_empty() => Ending::Changed,
            _ if let Some(ending) = cut_off => ending,
            _ if has_ended && self.verbatim_bytes().is_some_and(|all| bytes < all) => {
                let error = "the file ended; test a copy that nothing writes to".to_owned();
                Ending::Unreadable { error }
            }
            _ if has_ended && let Some(shortfall) = self.stream.describe().shortfall => {
                let Shortfall { promised, found } = shortfall;
                Ending::Truncated { promised, found }
            }
            (Some(asked), Some(has)) if has < asked && asked != u64::MAX => {
                Ending::ShortOfBytes { has, asked }
            }
            _ if !has_ended => Ending::Reached,
            _ if !self.is_live() => Ending::Ended,
            _ if self.asked.time.is_some() && had_time_left => Ending::ShortOfTime,
            (None, _) if self.asked.time.is_none() => Ending::BeforeDefault,
            _ => Ending::Ended,
        };
        let stderr = lock(&self.stream.reader.watch).stderr.clone();
        SourceEnd {
            ending,
            bytes,
            stderr,
        }
    }

    fn require_data(&self) -> Result<()> {
        let (label, end) = (self.origin.label(), self.end());
        let has_read = lock(&self.stream.reader.watch).bytes_read > 0;
        match end.ending {
            _ if end.bytes > 0 => Ok(()),
            _ if self.stream.reader.cut_off().is_some() => bail!(ending::describe(&end)),
            Ending::Interrupted | Ending::Truncated { .. } => bail!(ending::describe(&end)),
            _ if self.is_generator() => bail!(ending::describe(&end)),
            _ if has_read => bail!("{label} holds no data"),
            _ => bail!("{label} is empty"),
        }
    }

    pub(crate) fn record_so_far(&self) -> InputRecord {
        InputRecord {
            path: self.origin.path(),
            format: self.stream.format,
            bytes: self.bytes(),
            bits: self.stream.bits,
            sha256: digest_of(&self.hash),
            bit_width: self.bit_width(),
            steps: self.stream.steps(),
        }
    }

    /// Describes all that has been handed out so far, repeating any earlier warnings.
    pub fn record(&mut self) -> Result<Recorded> {
        self.require_data()?;
        let (mut record, end) = (self.record_so_far(), self.end());
        let mut warnings = self.describe().warnings;
        let mut errors = Vec::from_iter(ending::fault(&end));
        if let Some(store) = &self.store {
            let loaded = store.input().clone();
            if record.bytes >= loaded.bytes || self.stream.is_exhausted {
                store.verify(&record.sha256)?;
                record.bits = loaded.bits;
            }
            errors.extend(store.reasons_not_to_pass());
            (record.path, record.format, record.steps) = (loaded.path, loaded.format, loaded.steps);
        }
        let rate = self.decoding.sample_rate;
        record
            .steps
            .splice(..0, rate.map(|rate| Step::SampleRate { rate }));
        if self.is_generator() && end.ending == Ending::BeforeDefault {
            warnings.push(ending::describe(&end));
        }
        Ok(Recorded {
            record,
            end,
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
            steps.for_each(|step| self.monitor.note(crate::step_in_words(step)));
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

/// With a `length`, the reader is treated as a file, and otherwise as a pipe.
fn callers(
    reader: Box<dyn Read + Send>,
    length: Option<u64>,
    asked: Asked,
    monitor: &Monitor,
) -> Reader {
    let kind = length.map_or(Kind::Pipe, |length| Kind::File { length, path: None });
    let bytes = Bytes::Caller(Box::new(reader.take(length.unwrap_or(u64::MAX))));
    Reader::watching(kind, bytes, asked, monitor)
}

fn digest_of(hash: &Option<digest::Context>) -> String {
    (hash.clone()).map_or(String::new(), |hash| hex::encode(hash.finish()))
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
