//! An input that is read once, while every streaming suite of the run is fed from it.
//!
//! The first bytes were stored when the run began. What follows is read, hashed and sent chunk by
//! chunk to every listener, so the slowest listener sets the pace and nothing more is stored.

use std::collections::HashMap;
use std::io::{self, BufRead, ErrorKind, Read};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use randlab_input::{Input, Recorded};
use randlab_schema::SuiteId;
use randlab_schema::text::counted;
use randlab_system::Cancel;
use randlab_system::{Step, Unit};

/// A chunk is at most 128 KiB, so the reader may be 16 MiB ahead. With a quarter of that it often
/// stood still while `deep` searched, and two threads were an eighth slower.
const CHUNKS_AHEAD: usize = 128;

/// How much is kept in memory for the report's pictures.
const PICTURED_BYTES: usize = 1 << 20;

/// How often a listener looks at the clock while the source is silent.
const WAKE_INTERVAL: Duration = Duration::from_millis(100);

type Chunk = Arc<[u8]>;

/// The reading of the input, and the listeners that no task has taken yet.
pub struct SharedInput {
    listeners: Mutex<HashMap<SuiteId, Listener>>,
    reader: Arc<Mutex<Option<Reader>>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    stop: Option<Cancel>,
}

/// Who reads the input, and how far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadMode {
    /// A thread of its own, until the last suite has ended.
    UntilSuitesEnd,
    /// A thread of its own, to the end, so that the hash covers all.
    Whole,
    /// The only suite, on its thread. What it leaves is hashed afterwards.
    ByTheSuite,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What was read after the stored bytes.
pub struct Remainder {
    /// Describes the whole input, stored bytes included.
    pub recorded: Recorded,
    pub first_bytes: Vec<u8>,
    /// The length of a file, up to `--bytes`. The record is of less if the reading was ended early.
    pub file_bytes: Option<u64>,
    /// Whether Ctrl-C kept a file from being hashed to its end.
    pub is_interrupted: bool,
}

impl SharedInput {
    /// Prepares to read these `bytes` of `input` for `suites`. `input` must obey `cancel`.
    pub fn new(
        input: Input,
        bytes: Range<u64>,
        suites: &[SuiteId],
        cancel: Cancel,
        mode: ReadMode,
    ) -> Self {
        let has_thread = mode != ReadMode::ByTheSuite;
        let stop = (mode == ReadMode::UntilSuitesEnd).then(|| cancel.clone());
        let channels = suites.iter().map(|_| mpsc::sync_channel(CHUNKS_AHEAD));
        let (senders, receivers): (Vec<_>, Vec<_>) = channels.unzip();
        let reader = Arc::new(Mutex::new(Some(Reader {
            file_bytes: (!input.is_live()).then_some(bytes.end),
            hashing: None,
            input,
            bytes,
            listeners: senders,
            cancel,
            mode,
            first_bytes: Vec::new(),
            failure: None,
            prefixes: Vec::new(),
        })));
        let (start, started) = mpsc::channel();
        let listener = |chunks| Listener {
            chunks,
            start: Some(start.clone()),
            reader: (!has_thread).then(|| Arc::clone(&reader)),
            chunk: Chunk::default(),
            taken: 0,
        };
        let listeners = suites
            .iter()
            .copied()
            .zip(receivers.into_iter().map(listener));
        let listeners = Mutex::new(listeners.collect());
        let thread = has_thread.then(|| {
            let reader = Arc::clone(&reader);
            thread::spawn(move || {
                // A study holds many inputs open, and only those being tested should fill memory.
                if started.recv().is_ok() {
                    // Taken out, so that a panic hangs up on the listeners.
                    let mut own = lock(&reader).take();
                    own.iter_mut().for_each(|own| while own.send_chunk() {});
                    *lock(&reader) = own;
                }
            })
        });
        Self {
            listeners,
            reader,
            thread: Mutex::new(thread),
            stop,
        }
    }

    /// A suite's end of the stream. It must be read or dropped, or the others wait for it.
    pub fn take_listener(&self, suite: SuiteId) -> Option<Listener> {
        lock(&self.listeners).remove(&suite)
    }

    /// Waits for the reading thread to end, and returns whether it did so without a panic.
    fn join(&self) -> bool {
        lock(&self.listeners).clear();
        self.stop.iter().for_each(Cancel::request);
        let thread = lock(&self.thread).take();
        thread.is_none_or(|thread| thread.join().is_ok())
    }

    /// Ends the reading, and with it a generator. Only the first call returns what was read.
    ///
    /// How far the reader ran ahead of the suites is a matter of timing. So where they stopped at a
    /// checkpoint of a live source, after `tested` bytes, the record is of just those, or of the
    /// stored bytes if they are more.
    pub fn finish(&self, tested: u64) -> Option<Result<Remainder>> {
        if !self.join() {
            return Some(Err(anyhow!(
                "randlab hit a bug of its own while reading the input; please report it"
            )));
        }
        let read = lock(&self.reader).take()?.finish();
        Some(read.map(|(mut remainder, prefixes)| {
            let is_enough = |(index, prefix): &(usize, Recorded)| {
                prefix.record.bytes == tested || (*index == 0 && prefix.record.bytes > tested)
            };
            if let Some((_, prefix)) = prefixes.into_iter().enumerate().find(is_enough) {
                remainder.recorded.record = prefix.record;
            }
            remainder
        }))
    }
}

impl Drop for SharedInput {
    fn drop(&mut self) {
        self.join();
    }
}

/// Reads and hashes the input, and sends it to the listeners.
struct Reader {
    input: Input,
    /// What is still to be read.
    bytes: Range<u64>,
    file_bytes: Option<u64>,
    /// Shown once the suites have ended, as the rest of a long file can take minutes.
    hashing: Option<Step>,
    listeners: Vec<SyncSender<Chunk>>,
    cancel: Cancel,
    mode: ReadMode,
    first_bytes: Vec<u8>,
    failure: Option<String>,
    /// Of a live source, the record of the stored bytes and at each power of two.
    prefixes: Vec<Recorded>,
}

impl Reader {
    /// Returns whether there may be more. If not, the listeners have heard of the end.
    fn send_chunk(&mut self) -> bool {
        let is_wanted = self.mode != ReadMode::UntilSuitesEnd || !self.listeners.is_empty();
        match (is_wanted && !self.bytes.is_empty()).then(|| self.read_chunk()) {
            Some(Ok(true)) => return true,
            Some(Err(error)) if !self.cancel.is_requested() => {
                self.failure = Some(format!("{error:#}"));
            }
            _ => {}
        }
        self.bytes.end = self.bytes.start;
        self.listeners.clear();
        false
    }

    fn read_chunk(&mut self) -> Result<bool> {
        let Range { start, end } = self.bytes;
        if self.input.is_live() && (self.prefixes.is_empty() || start.is_power_of_two()) {
            self.prefixes.push(self.input.record()?);
        }
        let boundary = (start + 1).checked_next_power_of_two().unwrap_or(end);
        let length = usize::try_from(boundary.min(end) - start).unwrap_or(usize::MAX);
        if self.listeners.is_empty() {
            let begin = || (self.input.monitor()).step("hashing the rest", Unit::Bytes, Some(end));
            self.hashing.get_or_insert_with(begin).set(start);
        }
        let file_bytes = self.input.verbatim_bytes();
        let bytes = self.input.next_chunk(length)?;
        if let Some(file_bytes) = file_bytes.filter(|_| bytes.is_empty()) {
            let (read, all) = (counted(start, "byte"), counted(file_bytes, "byte"));
            bail!("the input ended after {read} of {all}; test a copy that nothing writes to");
        }
        self.bytes.start += bytes.len() as u64;
        let pictured = bytes.len().min(PICTURED_BYTES - self.first_bytes.len());
        self.first_bytes.extend_from_slice(&bytes[..pictured]);
        if !bytes.is_empty() && !self.listeners.is_empty() {
            let chunk = Chunk::from(bytes);
            (self.listeners).retain(|listener| listener.send(Arc::clone(&chunk)).is_ok());
        }
        Ok(!bytes.is_empty())
    }

    /// Hashes what the listeners left of a file. Returns all that was read, and the `prefixes`.
    fn finish(mut self) -> Result<(Remainder, Vec<Recorded>)> {
        self.listeners.clear();
        while self.send_chunk() {}
        let mut recorded = self.input.record()?;
        recorded.errors.extend(self.failure);
        // A source that ended exactly there must keep the account of its ending.
        (self.prefixes).retain(|prefix| prefix.record.bytes < self.bytes.start);
        let remainder = Remainder {
            recorded,
            first_bytes: self.first_bytes,
            file_bytes: self.file_bytes,
            is_interrupted: self.mode != ReadMode::UntilSuitesEnd && self.cancel.is_requested(),
        };
        Ok((remainder, self.prefixes))
    }
}

/// One suite's end of the stream. While the source is silent, reads fail with `Interrupted`.
pub struct Listener {
    chunks: Receiver<Chunk>,
    /// Tells the reading thread that somebody has begun to listen.
    start: Option<Sender<()>>,
    /// Present where there is no such thread.
    reader: Option<Arc<Mutex<Option<Reader>>>>,
    chunk: Chunk,
    taken: usize,
}

impl BufRead for Listener {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let Some(start) = self.start.take() {
            // Nobody receives this if another listener came first.
            let _ = start.send(());
        }
        if self.taken == self.chunk.len() {
            if let Some(reader) = &self.reader {
                lock(reader).as_mut().map(Reader::send_chunk);
            }
            match self.chunks.recv_timeout(WAKE_INTERVAL) {
                Ok(chunk) => (self.chunk, self.taken) = (chunk, 0),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        Ok(&self.chunk[self.taken..])
    }

    fn consume(&mut self, count: usize) {
        self.taken += count;
    }
}

impl Read for Listener {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
