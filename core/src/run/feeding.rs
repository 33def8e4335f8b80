//! Which feed a task listens to: the run's, or else one of its own.

use std::io::{self, Read};
use std::sync::Mutex;

use anyhow::Result;
use randlab_adapters::{Blocks, SuiteOutcome};
use randlab_input::{Asked, Fed, Feed, Heard, Input, Listener, Reading, Stored, fault, lock};
use randlab_schema::{InputRecord, SourceEnd};
use randlab_system::{Cancel, Monitor};

use super::state::{Run, SharedFeed};
use crate::plan::Task;

impl SharedFeed {
    /// Goes on with `input`, whose start is stored, for the unfinished tasks of `run` that share it.
    pub fn start(run: &Run, input: Input, cancel: &Cancel) -> Result<Self> {
        let tasks = run.pending().map(|pending| pending.task);
        let tasks: Vec<&Task> = tasks.filter(|task| task.shared).collect();
        let Some(wanted) = tasks.iter().map(|task| reach(task)).max() else {
            return Ok(Self::default());
        };
        let limits = run.file.selection.limits;
        let reading = Reading {
            stored: Some(run.stored()?),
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

    pub fn start(&self) -> io::Result<Blocks> {
        let shared = lock(&self.shared).take();
        let own = || self.own_reading().map(Listener::alone);
        let listener = shared.map_or_else(own, Ok);
        let listener = listener.map_err(|error| io::Error::other(format!("{error:#}")))?;
        if self.task.demand.parts.is_empty() {
            *lock(&self.heard) = listener.heard.clone();
        }
        Ok(Box::new(listener))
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
        anyhow::ensure!(!self.task.shared, "the input cannot be read a second time");
        let Some(source) = file.feed.as_ref().filter(|_| self.task.reads_live_source()) else {
            reading.stored = Some(self.run.stored()?);
            return Ok(reading);
        };
        let asked = Asked {
            bytes: limits.bytes,
            time: reading.time,
            silence: file.time_limit,
        };
        let quiet = Monitor::new(self.cancel.clone(), drop);
        let input = Input::open(&source.origin, &source.decoding, asked, &quiet)?;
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

/// How far a live source may be read for a task. A native engine may take more than is usual.
fn reach(task: &Task) -> u64 {
    match task.is_streaming_engine() {
        true => task.demand.bytes,
        false => task.request.limits.cap(u64::MAX),
    }
}

impl Run {
    /// The whole bytes that were stored when the run began.
    pub(super) fn stored(&self) -> io::Result<Stored> {
        Ok(fs_err::File::open(self.file.packed.path())?.take(self.file.input.bits / 8))
    }
}
