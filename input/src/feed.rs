//! The feed: one thread reads a source, and hands its blocks to all who listen.
//!
//! The slowest listener sets the pace, and nothing is stored.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use randlab_schema::{Block, Ending, InputRecord, SourceEnd};
use randlab_system::{Cancel, Unit};

use crate::ending::fault;
use crate::input::Input;
use crate::live::lock;
use crate::recorded::Recorded;
use crate::words::StoredWords;

/// Two of `deep`'s batches, so that the reader does not stand still while one is worked on.
const BLOCKS_AHEAD: usize = 32;

/// An engine stops at a checkpoint that lies at most this many blocks behind the last that it took.
const RECORDS_KEPT: usize = 64;

/// How much of the stream's start is at hand afterwards, for the report's pictures.
const PICTURED_BYTES: u64 = 2 << 20;

/// The start of a stream, which has been read and hashed already.
pub type Stored = io::Take<fs_err::File>;

/// What a feed reads: stored bytes, and then the rest of the input that they came from.
#[derive(Default)]
pub struct Reading {
    pub stored: Option<Stored>,
    pub stored_words: Option<StoredWords>,
    pub rest: Option<Input>,
    /// Where it stops at the latest.
    pub bytes: u64,
    /// How long it goes on for the listeners that are timed.
    pub time: Option<Duration>,
    /// How far an earlier attempt came, and in how much of that time. The clock goes on from there.
    pub resumed: (u64, Duration),
    pub cancel: Cancel,
}

/// A source that is being read. Dropping it ends the reading, and with it a generator.
pub struct Feed {
    thread: Option<JoinHandle<Result<Fed>>>,
    stop: Option<Cancel>,
}

/// What a feed has read, whether or not anybody took it.
#[derive(Default)]
pub struct Fed {
    pub recorded: Option<Recorded>,
    /// Whether the record is of a file that was to be hashed whole, however soon its suites ended.
    pub is_whole_file: bool,
    /// The first bytes that followed the stored ones.
    pub after_stored: Vec<u8>,
}

enum Message {
    /// With the record of the stream up to its end, unless that is among the stored bytes.
    Block(Block, Option<Arc<InputRecord>>),
    End(SourceEnd),
}

impl Feed {
    /// Gives a listener for each of `timed`, which says whether `--for` ends it. Each must be read
    /// or dropped. The reading begins when the first is asked for a block, since a study holds many
    /// inputs open and only those being tested should fill memory.
    pub fn start(reading: Reading, timed: &[bool]) -> (Self, Vec<Listener>) {
        let (begin, begun) = mpsc::channel();
        // The words of a block may be 64 times as long as its bytes.
        let has_words =
            reading.stored_words.is_some() || reading.rest.as_ref().is_some_and(Input::has_values);
        let ahead = if has_words { 1 } else { BLOCKS_AHEAD };
        let connect = |&is_timed: &bool| {
            let (sender, messages) = mpsc::sync_channel(ahead);
            let listener = Listener {
                messages,
                begin: Some(begin.clone()),
                heard: Heard::default(),
                own_feed: None,
            };
            ((sender, is_timed), listener)
        };
        let (senders, listeners) = timed.iter().map(connect).unzip();
        let is_whole_file =
            reading.time.is_none() && (reading.rest.as_ref()).is_some_and(|input| !input.is_live());
        let stop = reading.rest.as_ref().filter(|_| !is_whole_file);
        let stop = stop.map(|input| input.stop.clone());
        let thread = Some(thread::spawn(move || {
            let is_heard = begun.recv().is_ok();
            reading.run(if is_heard { senders } else { vec![] }, is_whole_file)
        }));
        (Self { thread, stop }, listeners)
    }

    /// Ends the reading, or waits for the hash of a whole file. No listener may be left.
    pub fn finish(&mut self) -> Result<Fed> {
        self.stop.iter().for_each(Cancel::request);
        let bug = |_| anyhow!("randlab hit a bug of its own while reading; please report it");
        (self.thread.take()).map_or(Ok(Fed::default()), |thread| thread.join().map_err(bug)?)
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

impl Reading {
    fn run(
        mut self,
        mut listeners: Vec<(SyncSender<Message>, bool)>,
        is_whole_file: bool,
    ) -> Result<Fed> {
        let stored_bytes = self.stored.as_ref().map_or(0, io::Take::limit);
        let is_live = self.rest.as_ref().is_some_and(Input::is_live);
        let are_all_timed = listeners.iter().all(|&(_, is_timed)| is_timed);
        let (mut deadline, mut has_started) = (None, false);
        let (mut offset, mut after_stored, mut hashing) = (0, Vec::new(), None);
        let mut words_offset = 0;
        let mut sent = VecDeque::<Arc<Vec<u8>>>::new();
        let end = loop {
            let reached = SourceEnd {
                bytes: offset,
                ..SourceEnd::default()
            };
            if !has_started {
                has_started = offset >= self.resumed.0;
                deadline = self.set_clock(has_started, are_all_timed);
            }
            // All that a live source has given is tested, and the source sees to its own deadline.
            let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if is_late && offset > 0 && !(is_live && (are_all_timed || offset < stored_bytes)) {
                for (listener, _) in listeners.extract_if(.., |&mut (_, is_timed)| is_timed) {
                    let _ = listener.send(Message::End(reached.clone()));
                }
            }
            if listeners.is_empty() {
                let Some(input) = self.rest.as_ref().filter(|_| is_whole_file) else {
                    break reached;
                };
                let total = Some(self.bytes);
                let begin = || input.monitor.step("hashing the rest", Unit::Bytes, total);
                hashing.get_or_insert_with(begin).set(offset);
            }
            let unused = sent.pop_front_if(|oldest| Arc::get_mut(oldest).is_some());
            let mut bytes = unused.and_then(Arc::into_inner).unwrap_or_default();
            let until = Block::end_after(offset).min(self.bytes);
            let mut words = Vec::new();
            let end = self.fill(&mut bytes, &mut words, offset..until, stored_bytes);
            let block = Block {
                offset,
                bytes: Arc::new(bytes),
                words: Arc::new(words),
                words_offset,
            };
            (offset, words_offset) = (block.end(), words_offset + block.words.len() as u64);
            if block.offset < PICTURED_BYTES && offset > stored_bytes {
                after_stored.extend(&block[stored_bytes.saturating_sub(block.offset) as usize..]);
            }
            let rest = self.rest.as_ref().filter(|_| offset > stored_bytes);
            let record = rest.map(|input| Arc::new(input.record_so_far()));
            let message = || Message::Block(block.clone(), record.clone());
            let is_empty = block.is_empty() && block.words.is_empty();
            listeners.retain(|(listener, _)| is_empty || listener.send(message()).is_ok());
            sent.push_back(block.bytes);
            if let Some(end) = end {
                break end;
            }
        };
        for (listener, _) in listeners {
            let _ = listener.send(Message::End(end.clone()));
        }
        Ok(Fed {
            recorded: self.rest.as_mut().map(Input::record).transpose()?,
            is_whole_file,
            after_stored,
        })
    }

    /// Gives the deadline, once the bytes are new. Until then, `--for` only bounds a stall.
    fn set_clock(&mut self, are_new: bool, ends_source: bool) -> Option<Instant> {
        let (resumed_at, spent) = self.resumed;
        let left = self
            .time?
            .saturating_sub(if are_new { spent } else { Duration::ZERO });
        let Some(input) = self.rest.as_mut().filter(|input| input.is_live()) else {
            return Instant::now().checked_add(left).filter(|_| are_new);
        };
        if resumed_at > 0 {
            input.set_time_left(Some(left));
        }
        are_new.then(|| input.start_clock(ends_source))?
    }

    /// Puts these bytes in `block`, and the words of their values in `words`. If none follow, it
    /// says why.
    fn fill(
        &mut self,
        block: &mut Vec<u8>,
        words: &mut Vec<u8>,
        bytes: Range<u64>,
        stored_bytes: u64,
    ) -> Option<SourceEnd> {
        let (offset, until) = (bytes.start, bytes.end);
        let wanted = until - offset;
        block.clear();
        block.reserve_exact(wanted as usize);
        let stored = self.stored.as_mut().map(|file| file.take(wanted));
        let read = stored.map_or(Ok(0), |mut stored| stored.read_to_end(block));
        let stored_words = self.stored_words.as_mut();
        let read =
            read.and(stored_words.map_or(Ok(()), |all| all.read_to(until, stored_bytes, words)));
        let ending = match (read, &mut self.rest) {
            (Err(error), _) => Ending::Unreadable {
                error: error.to_string(),
            },
            _ if self.cancel.is_requested() => Ending::Interrupted,
            (Ok(_), Some(input)) => {
                // The input keeps any error as its ending.
                let _ = input.read_with_words(until, words, |bytes, bits| {
                    block.extend_from_slice(&bytes[..bits / 8]);
                    Ok(())
                });
                return ((block.len() as u64) < wanted || until == self.bytes).then(|| input.end());
            }
            _ if (block.len() as u64) < wanted => Ending::Unreadable {
                error: "the file ended; test a copy that nothing writes to".to_owned(),
            },
            _ if until == self.bytes => Ending::Reached,
            _ => return None,
        };
        Some(SourceEnd {
            ending,
            bytes: offset + block.len() as u64,
            stderr: String::new(),
        })
    }
}

/// One listener's end of a feed. Its last item is an error if the source's ending bars a pass.
pub struct Listener {
    messages: Receiver<Message>,
    begin: Option<Sender<()>>,
    pub heard: Heard,
    own_feed: Option<Feed>,
}

impl Listener {
    /// The only listener of a feed, which ends with it.
    pub fn alone(reading: Reading) -> Self {
        let is_timed = reading.time.is_some();
        let (feed, mut listeners) = Feed::start(reading, &[is_timed]);
        let mut listener = listeners.remove(0);
        listener.own_feed = Some(feed);
        listener
    }
}

impl Iterator for Listener {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        // Nobody receives this if another listener came first.
        let _ = self.begin.take().map(|begin| begin.send(()));
        if self.heard.end().is_some() {
            return None;
        }
        let Ok(message) = self.messages.recv() else {
            return Some(Err(io::Error::other("the input could not be read on")));
        };
        let Given { records, end } = &mut *lock(&self.heard.0);
        match message {
            Message::Block(block, record) => {
                records.extend(record);
                records.drain(..records.len().saturating_sub(RECORDS_KEPT));
                Some(Ok(block))
            }
            Message::End(how) => {
                let kind = match how.ending.is_only_short() {
                    true => io::ErrorKind::UnexpectedEof,
                    false => io::ErrorKind::Other,
                };
                fault(end.insert(how)).map(|fault| Err(io::Error::new(kind, fault)))
            }
        }
    }
}

/// What one listener has been given. How far the feed ran ahead of it is a matter of timing.
#[derive(Clone, Default)]
pub struct Heard(Arc<Mutex<Given>>);

#[derive(Default)]
struct Given {
    records: VecDeque<Arc<InputRecord>>,
    end: Option<SourceEnd>,
}

impl Heard {
    /// The record of the stream up to the end of the block in which its first `bytes` end.
    pub fn record_of(&self, bytes: u64) -> Option<InputRecord> {
        let records = &lock(&self.0).records;
        let record = records.iter().find(|record| record.bytes >= bytes)?;
        Some(InputRecord::clone(record))
    }

    /// How the source ended, if the listener came that far.
    pub fn end(&self) -> Option<SourceEnd> {
        lock(&self.0).end.clone()
    }
}
