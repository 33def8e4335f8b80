//! The parts of a task, kept on disk until it has a whole result.

use std::io;
use std::path::PathBuf;

use randlab_adapters::{PartOutput, Parts};
use randlab_schema::{SCHEMA_VERSION, SuiteId};
use randlab_system::files;
use serde::{Deserialize, Serialize};

use super::folder::RunFolder;

/// Which parts of a task are run by this process. It makes no difference to a task without parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartsToRun {
    /// All that no earlier attempt has finished.
    Unfinished,
    /// This one, on a node of a cluster.
    Only(u32),
    /// None: what the nodes left is put together.
    Nothing,
}

/// `tasks/SUITE.parts/NUMBER.json`.
#[derive(Serialize, Deserialize)]
struct PartFile {
    schema_version: u32,
    output: PartOutput,
}

pub struct PartFolder {
    path: PathBuf,
    to_run: PartsToRun,
}

impl PartFolder {
    pub fn of(folder: &RunFolder, suite: SuiteId, to_run: PartsToRun) -> Self {
        let path = folder.parts_path(suite);
        Self { path, to_run }
    }

    pub fn file(&self, part: u32) -> PathBuf {
        self.path.join(format!("{part}.json"))
    }

    pub fn remove(&self, part: u32) -> anyhow::Result<()> {
        files::remove_within(&self.path, format!("{part}.json").as_ref())
    }

    fn read(&self, part: u32) -> Option<PartOutput> {
        let file = files::read_json::<PartFile>(&self.file(part), SCHEMA_VERSION);
        Some(file.ok()?.output)
    }
}

impl Parts for PartFolder {
    fn settled(&self, part: u32) -> Option<PartOutput> {
        let absent = || PartOutput::lost("it did not get to run");
        match self.to_run {
            PartsToRun::Unfinished => self.read(part).filter(|output| output.errors.is_empty()),
            PartsToRun::Only(chosen) => (part != chosen).then(absent),
            PartsToRun::Nothing => Some(self.read(part).unwrap_or_else(absent)),
        }
    }

    fn save(&self, part: u32, output: &PartOutput) -> io::Result<()> {
        fs_err::create_dir_all(&self.path)?;
        let file = PartFile {
            schema_version: SCHEMA_VERSION,
            output: output.clone(),
        };
        files::write_json(&self.file(part), &file)
            .map_err(|error| io::Error::other(format!("{error:#}")))
    }
}
