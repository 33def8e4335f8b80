//! The layout of a study's folder: a run folder for each input, and the study's own files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use randlab_schema::SCHEMA_VERSION;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::plan::Selection;
use crate::run::folder::is_plainly_relative;
use crate::run::{Invocation, RunFolder};

pub const PLAN: &str = "study-plan.json";
pub const JSON: &str = "study.json";
pub const CSV: &str = "study.csv";
pub const HTML: &str = "study.html";

/// `study-plan.json`: what a study was asked to do.
#[derive(Debug, Serialize, Deserialize)]
pub struct StudyPlan {
    pub schema_version: u32,
    pub invocation: Invocation,
    pub selection: Selection,
    /// The folder of each run.
    pub runs: Vec<String>,
}

/// A folder that holds, or will hold, a study.
pub struct StudyFolder(PathBuf);

impl StudyFolder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn is_taken(&self) -> bool {
        super::RESERVED_NAMES
            .iter()
            .any(|name| self.0.join(name).exists())
    }

    pub fn plan(&self) -> Result<StudyPlan> {
        files::read_json(&self.0.join(PLAN), SCHEMA_VERSION)
    }

    /// The runs that the study's plan lists.
    pub fn runs(&self) -> Result<Vec<RunFolder>> {
        let inside = self
            .plan()?
            .runs
            .into_iter()
            .filter(|name| is_plainly_relative(Path::new(name)));
        Ok(inside
            .map(|name| RunFolder::at(self.0.join(name)))
            .collect())
    }

    pub fn clear_results(&self) -> Result<()> {
        [JSON, CSV, HTML]
            .into_iter()
            .try_for_each(|name| self.remove(name))
    }

    /// Removes an earlier study and its runs, and nothing else.
    pub fn clear(&self) -> Result<()> {
        self.clear_results()?;
        for run in self.runs().unwrap_or_default() {
            run.clear()?;
            run.clear_scratch();
            // Fails, as it should, if the user keeps files there.
            let _ = fs_err::remove_dir(run.path());
        }
        self.remove(PLAN)
    }

    fn remove(&self, name: &str) -> Result<()> {
        files::remove_within(&self.0, Path::new(name))
    }
}
