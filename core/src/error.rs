//! Why a run gave no outcome.

use anyhow::Result;
use randlab_input::fault;
use randlab_schema::{Ending, SourceEnd};

/// Why a run gave no outcome. The text says what happened and what to do.
///
/// A source that fails its tests is no error, and neither is an engine that breaks: those are
/// verdicts.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong, such as a suite that does not exist or a setting out of range.
    #[error("{0}")]
    Request(String),
    /// The source cannot be read or decoded, or is empty.
    #[error("{0}")]
    Input(String),
    /// The folder for the results cannot be used.
    #[error("{0}")]
    Output(String),
    /// The run was cancelled before it had tested anything.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// The kind that `error` was given on its way up. One that has none concerns the output.
    pub(crate) fn of(error: anyhow::Error, monitor: &randlab_system::Monitor) -> Self {
        if monitor.cancel.is_requested() {
            return Self::Cancelled;
        }
        (error.downcast()).unwrap_or_else(|error| Self::Output(format!("{error:#}")))
    }
}

/// For a run that is resumed.
pub(crate) fn refuse_if_changed(end: &SourceEnd) -> Result<()> {
    match (&end.ending, fault(end)) {
        (Ending::Changed, Some(refusal)) => Err(Error::Input(refusal).into()),
        _ => Ok(()),
    }
}

/// Says which kind of [`Error`] a failure is, on its way up through `anyhow`.
pub(crate) trait Classify<T> {
    fn classify(self, kind: fn(String) -> Error) -> anyhow::Result<T>;
}

impl<T> Classify<T> for anyhow::Result<T> {
    fn classify(self, kind: fn(String) -> Error) -> Self {
        self.map_err(|error| kind(format!("{error:#}")).into())
    }
}
