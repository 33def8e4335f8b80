//! Which feed a task listens to: the run's, or else one of its own.

use std::io::{self, Read};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use randlab_adapters::{Blocks, Reached, Stream, SuiteOutcome, Supply};
use randlab_input::{
    Asked, Fed, Feed, Heard, Input, Listener, Reading, Stored, StoredWords, fault, lock,
};
use randlab_schema::{Ending, InputRecord, SCHEMA_VERSION, SourceEnd, ValueModel};
use randlab_system::{Cancel, Monitor};

use super::saved::{self, Header};
use super::state::{Run, SharedFeed};
use crate::plan::Task;

impl SharedFeed {
    /// Goes on with `input`, whose start is stored, for the unfinished tasks of `run` that share it.
    pub fn start(run: &Run, mut input: Input, cancel: &Cancel) -> Result<Self> {
        let tasks = run.pending().map(|pending| pending.task);
        let tasks: Vec<&Task> = tasks.filter(|task| task.shared).collect();
        let Some(wanted) = tasks.iter().map(|task| reach(task)).max() else {
            return Ok(Self::default());
        };
        let limits = run.file.selection.limits;
        let states = Vec::from_iter(tasks.iter().filter_map(|task| run.saved(task)));
        let resumed = states
            .first()
            .map(|(header, _)| header.expected_of(&mut input));
        let reading = Reading {
            resumed: resumed.unwrap_or_default(),
            stored: Some(run.stored()?),
            stored_words: run.stored_words()?,
            bytes: limits.cap(input.verbatim_bytes().unwrap_or(wanted)),
            rest: Some(input),
            time: limits.time,
            cancel: cancel.clone(),
        };
        let timed = Vec::from_iter(tasks.iter().map(|task| task.is_streaming_engine()));
        let (feed, listeners) = Feed::start(reading, &timed);
        let suites = tasks.into_iter().map(Task::suite);
        Ok(Self {
            listeners: Mutex::new(suites.zip(listeners).collect()),
            feed: Mutex::new(Some(feed)),
        })
    }

    pub fn finish(&self) -> Result<Fed> {
        lock(&self.listeners).clear();
        (lock(&self.feed).as_mut()).map_or(Ok(Fed::default()), Feed::finish)
    }
}

/// One task's way to its stream.
pub struct TaskFeed<'a> {
    run: &'a Run,
    task: &'a Task,
    cancel: &'a Cancel,
    shared: Mutex<Option<Listener>>,
    heard: Mutex<Heard>,
}

impl<'a> TaskFeed<'a> {
    pub fn take(run: &'a Run, task: &'a Task, cancel: &'a Cancel) -> Self {
        Self {
            run,
            task,
            cancel,
            shared: Mutex::new(lock(&run.feed.listeners).remove(&task.suite())),
            heard: Mutex::default(),
        }
    }

    fn listen(&self) -> Result<Listener> {
        let shared = lock(&self.shared).take();
        let own = || self.own_reading().map(Listener::alone);
        let listener = shared.map_or_else(own, Ok)?;
        if self.task.demand.parts.is_empty() {
            *lock(&self.heard) = listener.heard.clone();
        }
        Ok(listener)
    }

    /// Of the stored bytes, or of a source that is started again: on another machine, or for a part.
    fn own_reading(&self) -> Result<Reading> {
        let (file, limits) = (&self.run.file, self.task.request.limits);
        let mut reading = Reading {
            time: limits.time.filter(|_| self.task.is_streaming_engine()),
            bytes: self.task.demand.bytes,
            cancel: self.cancel.clone(),
            ..Reading::default()
        };
        let saved = self.run.saved(self.task).map(|(header, _)| header);
        anyhow::ensure!(!self.task.shared, "the input cannot be read a second time");
        let Some(source) = file.feed.as_ref().filter(|_| self.task.reads_live_source()) else {
            reading.stored = Some(self.run.stored()?);
            reading.stored_words = self.run.stored_words()?;
            reading.resumed = saved.map_or_else(Default::default, |header| header.position());
            return Ok(reading);
        };
        let asked = Asked {
            bytes: limits.bytes,
            time: reading.time,
            silence: file.time_limit,
        };
        let quiet = Monitor::new(self.cancel.clone(), drop);
        let mut input = Input::open(&source.origin, &source.decoding, asked, &quiet)?;
        reading.resumed =
            saved.map_or_else(Default::default, |header| header.expected_of(&mut input));
        let has_parts = !self.task.demand.parts.is_empty();
        reading.rest = Some(if has_parts { input.unhashed() } else { input });
        reading.bytes = reach(self.task);
        Ok(reading)
    }

    /// What the task tested beyond the stored bytes, and how its source ended if it came that far.
    pub fn finish(
        &self,
        outcomes: &mut [SuiteOutcome],
    ) -> (Option<InputRecord>, Option<SourceEnd>) {
        lock(&self.shared).take();
        // A streaming engine answers for all of its input, so it cannot pass on one that is short.
        let short = fault(&self.run.file.input_end).filter(|_| self.task.is_streaming_engine());
        for outcome in outcomes.iter_mut().filter(|_| short.is_some()) {
            outcome.inconclusive_reason = outcome.inconclusive_reason.take().or(short.clone());
            outcome.result.normative = false;
        }
        let tested = outcomes.iter().map(|each| each.result.consumed_bytes).max();
        let beyond_stored = tested.filter(|&bytes| bytes > self.run.file.input.bytes);
        let heard = lock(&self.heard);
        (
            beyond_stored.and_then(|bytes| heard.record_of(bytes)),
            heard.end(),
        )
    }
}

impl Stream for TaskFeed<'_> {
    fn start(&self) -> io::Result<Blocks> {
        Ok(Box::new(self.listen().map_err(as_io)?))
    }

    fn values(&self) -> Option<ValueModel> {
        let model = self.run.file.input.model()?.clone();
        // Only the lines of the stored start are known to be regular.
        let is_stored = !self.task.reads_live_source() && !self.task.shared;
        let has_ended = self.run.file.input_end.ending != Ending::Reached;
        let lines = model.lines.filter(|_| is_stored || has_ended);
        Some(ValueModel { lines, ..model })
    }

    fn saved(&self) -> Option<(Reached, Vec<u8>)> {
        let ((header, mut file), mut state) = (self.run.saved(self.task)?, Vec::new());
        file.read_to_end(&mut state).ok()?;
        Some((header.reached, state))
    }

    fn save(&self, reached: Reached, state: &[u8]) -> io::Result<()> {
        let stored = Some(self.run.file.input.clone()).filter(|all| all.bytes >= reached.bytes);
        let input = stored.or_else(|| lock(&self.heard).record_of(reached.bytes));
        let Some(input) = input.filter(|_| !self.run.is_temporary) else {
            return Ok(());
        };
        let header = Header {
            schema_version: SCHEMA_VERSION,
            reached,
            input,
        };
        let path = self.run.folder.state_path(self.task.suite());
        saved::write(&path, &header, state).map_err(as_io)
    }

    /// The state is large, so it is not kept for a run that was left to choose its own length.
    fn may_go_on(&self, bytes: u64) -> bool {
        let (file, request) = (&self.run.file, &self.task.request);
        let end = lock(&self.heard).end();
        let is_at = |end: &SourceEnd| end.ending != Ending::Reached && bytes + 1 >= end.bytes;
        let is_whole_file =
            self.task.shared && request.supply != Supply::Endless && bytes == file.packed.bytes;
        let has_ended = is_whole_file || end.iter().chain([&file.input_end]).any(is_at);
        // A study would keep one for each of many runs, and this much is tested again in seconds.
        let is_worth_it = !self.run.is_temporary && (!self.run.is_in_study || bytes >= 1 << 30);
        request.limits.is_set() && !has_ended && is_worth_it
    }
}

fn as_io(error: anyhow::Error) -> io::Error {
    io::Error::other(format!("{error:#}"))
}

impl Header {
    fn position(&self) -> (u64, Duration) {
        (self.reached.bytes, self.reached.time)
    }

    /// Has `input` check the bytes behind this state.
    fn expected_of(&self, input: &mut Input) -> (u64, Duration) {
        input.expect(&self.input);
        self.position()
    }
}

/// How far a live source may be read for a task. A native engine may take more than is usual.
fn reach(task: &Task) -> u64 {
    match task.is_streaming_engine() {
        true => task.demand.bytes,
        false => task.request.limits.cap(u64::MAX),
    }
}

impl Run {
    /// The state that the task can go on from.
    fn saved(&self, task: &Task) -> Option<(Header, impl Read + use<>)> {
        let saved = saved::open(&self.folder.state_path(task.suite()));
        // Its bytes must all be read, or they could not be compared.
        let most = task.demand.bytes.max(self.file.input.bytes);
        saved.filter(|(header, _)| {
            header.reached.bytes <= task.demand.bytes && header.input.bytes <= most
        })
    }

    fn stored_words(&self) -> io::Result<Option<StoredWords>> {
        let open = |_| StoredWords::open(self.file.packed.path());
        self.file.input.model().map(open).transpose()
    }

    /// The whole bytes that were stored when the run began.
    pub(super) fn stored(&self) -> io::Result<Stored> {
        Ok(fs_err::File::open(self.file.packed.path())?.take(self.file.input.bits / 8))
    }
}
