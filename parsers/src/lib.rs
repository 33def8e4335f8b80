//! Native engine output in, statistics out. No I/O.
//!
//! There is one module for each engine, and each returns the types in `randlab_schema::stats`. Most
//! engines exit 0 when they run out of data, so a parser decides from the text alone whether a run
//! is complete. If it is not, a [`Partial`] keeps the tests that finished beside the [`ParseError`].

pub mod ais31;
pub mod borel;
pub mod crush;
pub mod dieharder;
pub mod ent;
pub mod entropy;
pub mod gjrand;
pub mod gmt;
mod lines;
pub mod practrand;
pub mod sts;
pub mod testu01;

/// Why an engine's output is not a whole result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The engine said that it could not do the job.
    #[error("the engine reported: {0}")]
    Reported(String),
    /// The output ends before the result does.
    #[error("the output is cut short: {0}")]
    CutShort(String),
    /// The output is not in the form that the pinned version writes.
    #[error("the output was not understood: {0}")]
    NotUnderstood(String),
}

/// The rows that an engine finished, and why the rest are missing if they are.
#[derive(Clone, Debug, PartialEq)]
pub struct Partial<T> {
    pub finished: T,
    pub error: Option<ParseError>,
}
