//! The account of an input.

use randlab_schema::{InputRecord, SourceEnd};

/// What has been read of an input.
#[derive(Debug)]
pub struct Recorded {
    pub record: InputRecord,
    pub end: SourceEnd,
    /// For the caller to show and keep.
    pub warnings: Vec<String>,
    /// What leaves a run incomplete, such as a generator that failed.
    pub errors: Vec<String>,
}
