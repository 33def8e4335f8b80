//! The files that let a task run anywhere and a run be resumed.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use randlab_adapters::{SuiteOutcome, SuiteRequest};
use randlab_input::Restart;
use randlab_schema::{InputRecord, SourceEnd, Status};
use serde::{Deserialize, Deserializer, Serialize};

use crate::plan::{Plan, Selection, Task};
use crate::request::Invocation;

/// `plan.json`: all that is needed to run any task of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanFile {
    pub schema_version: u32,
    pub invocation: Invocation,
    pub selection: Selection,
    pub time_limit: Option<Duration>,
    pub input: InputRecord,
    #[serde(default)]
    pub input_end: SourceEnd,
    pub packed: PackedFile,
    /// For the tasks that a live source is started again for.
    pub feed: Option<Restart>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
    #[serde(flatten)]
    pub plan: Plan,
}

/// The packed bit stream as it was when it was hashed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedFile {
    /// The bytes of the path, since a file's name need not be text.
    #[serde(deserialize_with = "path_of_any_system")]
    path: OsString,
    pub bytes: u64,
    modified: Option<Duration>,
}

/// Serde reads only its own system's paths, but a run's folder may come from another.
fn path_of_any_system<'de, D: Deserializer<'de>>(stored: D) -> Result<OsString, D::Error> {
    #[derive(Deserialize)]
    enum Stored {
        Unix(Vec<u8>),
        Windows(Vec<u16>),
    }
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Path {
        Own(OsString),
        Other(Stored),
    }
    Ok(match Path::deserialize(stored)? {
        Path::Own(path) => path,
        Path::Other(Stored::Unix(bytes)) => String::from_utf8_lossy(&bytes).into_owned().into(),
        Path::Other(Stored::Windows(units)) => String::from_utf16_lossy(&units).into(),
    })
}

impl PackedFile {
    pub fn observe(path: PathBuf) -> Result<Self> {
        let metadata = fs_err::metadata(&path)?;
        let modified = metadata
            .modified()?
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok();
        Ok(Self {
            path: path.into(),
            bytes: metadata.len(),
            modified,
        })
    }

    pub fn path(&self) -> &std::path::Path {
        self.path.as_ref()
    }

    pub fn is_unchanged(&self) -> bool {
        Self::observe(self.path().to_owned()).is_ok_and(|now| now == *self)
    }
}

/// `tasks/SUITE.json`: what one task gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskFile {
    pub schema_version: u32,
    pub input_sha256: String,
    pub request: SuiteRequest,
    pub outcomes: Vec<SuiteOutcome>,
    /// Whether a streaming engine was stopped by Ctrl-C. Its outcome is whole for what it had read.
    #[serde(default)]
    pub interrupted: bool,
    /// What it was fed, if that is more than was stored.
    #[serde(default)]
    pub fed: Option<InputRecord>,
    /// How its feed ended, if the task came that far.
    #[serde(default)]
    pub input_end: Option<SourceEnd>,
}

impl TaskFile {
    /// Whether these are the results of `task` on `input`.
    pub fn answers(&self, task: &Task, input: &InputRecord) -> bool {
        self.input_sha256 == input.sha256
            && self.request.covers(&task.request)
            && self.outcomes.len() == task.engines.len()
    }

    /// Whether these results fail the source, whatever else the run finds.
    pub fn has_failure(&self) -> bool {
        randlab_verdict::fails_alone(&self.outcomes, randlab_adapters::role)
    }

    pub fn has_error(&self) -> bool {
        self.outcomes
            .iter()
            .any(|outcome| outcome.result.status == Status::Error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_either_system_stored_is_read() {
        for path in [r#"{"Unix": [97, 195, 169]}"#, r#"{"Windows": [97, 233]}"#] {
            let json = format!(r#"{{"path": {path}, "bytes": 1}}"#);
            let packed: PackedFile = serde_json::from_str(&json).unwrap();
            assert_eq!(packed.path, "aé");
        }
    }
}
