//! A long suite in parts, which may run at different times or on different machines.

use std::io;

use randlab_schema::CommandRecord;
use serde::{Deserialize, Serialize};

/// Keeps the output of a suite's parts, and decides which of them run here.
pub trait Parts: Sync {
    /// The output that stands for this part, or `None` if it is to be run now.
    fn settled(&self, part: u32) -> Option<PartOutput>;

    fn save(&self, part: u32, output: &PartOutput) -> io::Result<()>;
}

/// What the engine printed for one part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PartOutput {
    pub stdout: String,
    pub stderr: String,
    pub commands: Vec<CommandRecord>,
    /// Empty if the part is whole.
    pub errors: Vec<String>,
}

impl PartOutput {
    /// Stands for a part that left nothing.
    pub fn lost(cause: impl Into<String>) -> Self {
        Self {
            errors: vec![cause.into()],
            ..Self::default()
        }
    }
}
