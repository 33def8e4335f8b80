//! How long work talks to its caller: events go out, and a request to stop comes in.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Cancel;

/// Something that happened during a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A choice that was made for the user, or a fact about the work.
    Note(String),
    /// Something that the user may want to act on.
    Warning(String),
    /// A part of the work went wrong. The rest goes on.
    Error(String),
    /// Progress in words, for a log that cannot draw [`Event::Progress`].
    Status(String),
    /// A step of the work began, advanced or ended.
    Progress(Progress),
    /// Nothing. It comes many times a second, so that a listener can look for a reason to cancel.
    Idle,
}

/// How far one step of the work has come. Several steps may be under way at once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The same in every event of one step.
    pub id: u64,
    /// What is being done, such as `reading` or a suite's id.
    pub label: String,
    /// What `done` and `total` count.
    pub unit: Unit,
    /// How much is done.
    pub done: u64,
    /// How much there is to do, if that is known.
    pub total: Option<u64>,
    /// Whether this is the step's last event.
    pub finished: bool,
}

/// What a step counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Bytes that were read.
    Bytes,
    /// Whole things, such as suites or inputs.
    Items,
    /// Thousandths of the step.
    Permille,
}

/// The caller's end of long work. The default one listens to nothing.
#[derive(Clone, Default)]
pub struct Monitor {
    pub cancel: Cancel,
    listener: Option<Arc<dyn Fn(Event) + Send + Sync>>,
}

impl Monitor {
    /// `listener` may be called from any thread.
    pub fn new(cancel: Cancel, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self {
            cancel,
            listener: Some(Arc::new(listener)),
        }
    }

    /// For a part of the work, which can also be cancelled alone.
    pub fn child(&self) -> Self {
        Self {
            cancel: self.cancel.child(),
            ..self.clone()
        }
    }

    pub fn note(&self, message: impl Display) {
        self.send(Event::Note(message.to_string()));
    }

    pub fn warn(&self, message: impl Display) {
        self.send(Event::Warning(message.to_string()));
    }

    pub fn error(&self, message: impl Display) {
        self.send(Event::Error(message.to_string()));
    }

    pub fn status(&self, message: impl Display) {
        self.send(Event::Status(message.to_string()));
    }

    /// Begins a step, which ends when it is dropped.
    pub fn step(&self, label: impl Display, unit: Unit, total: Option<u64>) -> Step {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let step = Step {
            monitor: self.clone(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            label: label.to_string(),
            unit,
            done: AtomicU64::new(0),
            total,
        };
        step.report(false);
        step
    }

    fn send(&self, event: Event) {
        if let Some(listener) = &self.listener {
            listener(event);
        }
    }
}

/// A step that is under way.
pub struct Step {
    monitor: Monitor,
    id: u64,
    label: String,
    unit: Unit,
    done: AtomicU64,
    total: Option<u64>,
}

impl Step {
    /// Says how much is done.
    pub fn set(&self, done: u64) {
        if self.done.swap(done, Ordering::Relaxed) != done {
            self.report(false);
        }
    }

    pub fn add(&self, more: u64) {
        self.done.fetch_add(more, Ordering::Relaxed);
        self.report(false);
    }

    fn report(&self, finished: bool) {
        self.monitor.send(Event::Progress(Progress {
            id: self.id,
            label: self.label.clone(),
            unit: self.unit,
            done: self.done.load(Ordering::Relaxed),
            total: self.total,
            finished,
        }));
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        self.report(true);
    }
}
