//! An input that is read once, while every streaming suite of the run is fed from it.
//!
//! The first bytes were stored when the run began. A thread reads and hashes what follows and sends
//! each chunk to every listener, so the slowest listener sets the pace and nothing more is stored.

use std::collections::HashMap;
use std::io::{self, BufRead, ErrorKind, Read};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow};
use randlab_input::{Input, Recorded};
use randlab_schema::SuiteId;
use randlab_supervisor::Cancel;

/// A chunk is at most 128 KiB, so this lets the reader stay a few megabytes ahead of an engine.
const CHUNKS_AHEAD: usize = 32;

/// How much is kept in memory for the report's pictures.
const PICTURED_BYTES: usize = 1 << 20;

/// How often a listener looks at the clock while the source is silent.
const WAKE_INTERVAL: Duration = Duration::from_millis(100);

type Chunk = Arc<[u8]>;

/// All that was read, and of a live source also the record of the stored bytes and at each power of two.
type Reading = (Remainder, Vec<Recorded>);

/// The reading thread, and the listeners that no task has taken yet.
pub struct SharedInput {
    listeners: Mutex<HashMap<SuiteId, Listener>>,
    reader: Mutex<Option<JoinHandle<Result<Reading>>>>,
    stop: Option<Cancel>,
}

/// What was read after the stored bytes.
pub struct Remainder {
    /// Describes the whole input, stored bytes included.
    pub recorded: Recorded,
    pub first_bytes: Vec<u8>,
    pub is_live: bool,
}

impl SharedInput {
    /// Prepares to read these `bytes` of `input` for `suites`. With `stop`, which `input` must
    /// obey, reading ends when the last suite has; without, it goes on so that the hash covers all.
    pub fn new(input: Input, bytes: Range<u64>, suites: &[SuiteId], stop: Option<Cancel>) -> Self {
        let (start, started) = mpsc::channel();
        let (mut senders, mut listeners) = (Vec::new(), HashMap::new());
        for &suite in suites {
            let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
            senders.push(sender);
            listeners.insert(
                suite,
                Listener {
                    chunks,
                    start: Some(start.clone()),
                    chunk: Chunk::default(),
                    taken: 0,
                },
            );
        }
        let reader_stop = stop.clone();
        let reader = thread::spawn(move || {
            // A study holds many inputs open, and only those being tested should fill memory.
            let bytes = started.recv().map_or(0..0, |()| bytes);
            broadcast(input, bytes, senders, reader_stop)
        });
        Self {
            listeners: Mutex::new(listeners),
            reader: Mutex::new(Some(reader)),
            stop,
        }
    }

    /// A suite's end of the stream. It must be read or dropped, or the others wait for it.
    pub fn take_listener(&self, suite: SuiteId) -> Option<Listener> {
        self.listeners
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(&suite)
    }

    /// Ends the reading, and with it a generator. Only the first call returns what was read.
    ///
    /// How far the reader ran ahead of the suites is a matter of timing. So where they stopped at a
    /// checkpoint of a live source, after `tested` bytes, the record is of just those, or of the
    /// stored bytes if they are more.
    pub fn finish(&self, tested: u64) -> Option<Result<Remainder>> {
        self.listeners
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
        self.stop.iter().for_each(Cancel::request);
        let reader = self
            .reader
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()?;
        let read = reader.join().unwrap_or_else(|_| {
            Err(anyhow!(
                "randlab hit a bug of its own while reading the input; please report it"
            ))
        });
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
        self.finish(0);
    }
}

fn broadcast(
    mut input: Input,
    Range {
        start: mut offset,
        end,
    }: Range<u64>,
    mut listeners: Vec<SyncSender<Chunk>>,
    stop: Option<Cancel>,
) -> Result<Reading> {
    let (mut first_bytes, mut failure, mut prefixes) = (Vec::new(), None, Vec::new());
    while offset < end && (stop.is_none() || !listeners.is_empty()) {
        if input.is_live() && (prefixes.is_empty() || offset.is_power_of_two()) {
            prefixes.push(input.record()?);
        }
        let boundary = (offset + 1)
            .checked_next_power_of_two()
            .unwrap_or(end)
            .min(end);
        let chunk = match input.next_chunk(usize::try_from(boundary - offset).unwrap_or(usize::MAX))
        {
            Ok([]) => break,
            Ok(chunk) => chunk,
            Err(_) if stop.as_ref().is_some_and(Cancel::is_requested) => break,
            Err(error) => {
                failure = Some(format!("{error:#}"));
                break;
            }
        };
        offset += chunk.len() as u64;
        first_bytes
            .extend_from_slice(&chunk[..chunk.len().min(PICTURED_BYTES - first_bytes.len())]);
        let chunk = Chunk::from(chunk);
        listeners.retain(|listener| listener.send(Arc::clone(&chunk)).is_ok());
    }
    let mut recorded = input.record()?;
    recorded.errors.extend(failure);
    // A source that ended exactly there must keep the account of its ending.
    prefixes.retain(|prefix| prefix.record.bytes < offset);
    Ok((
        Remainder {
            recorded,
            first_bytes,
            is_live: input.is_live(),
        },
        prefixes,
    ))
}

/// One suite's end of the stream. While the source is silent, reads fail with `Interrupted`.
pub struct Listener {
    chunks: Receiver<Chunk>,
    /// Tells the reading thread that somebody has begun to listen.
    start: Option<Sender<()>>,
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
