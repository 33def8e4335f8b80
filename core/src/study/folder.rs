//! The layout of a study's folder: a run folder for each input, and the study's own files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use randlab_schema::{Digest, SCHEMA_VERSION, StudySummary};
use randlab_system::files::{self, is_plainly_relative};
use serde::{Deserialize, Serialize};

use crate::plan::Selection;
use crate::request::Invocation;
use crate::run::RunFolder;

pub const PLAN: &str = "study-plan.json";
pub const JSON: &str = "study.json";
pub const CSV: &str = "study.csv";
pub const HTML: &str = "study.html";

/// The study's own files.
pub const OWN_NAMES: [&str; 4] = [PLAN, JSON, CSV, HTML];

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
        OWN_NAMES.iter().any(|name| self.0.join(name).exists())
    }

    pub fn has_plan(&self) -> bool {
        self.0.join(PLAN).exists()
    }

    pub fn plan(&self) -> Result<StudyPlan> {
        files::read_json(&self.0.join(PLAN), SCHEMA_VERSION)
    }

    pub fn summary(&self) -> Result<StudySummary> {
        let (folder, summary) = (self.0.display(), self.0.join(JSON));
        ensure!(
            summary.exists(),
            "the study in `{folder}` is not finished; finish it with `randlab run --resume --out {folder}`"
        );
        files::read_json(&summary, SCHEMA_VERSION)
    }

    /// As [`Self::summary`], with what an older study did not keep taken from its runs' manifests.
    pub fn current_summary(&self) -> Result<StudySummary> {
        let mut summary = self.summary()?;
        for run in &mut summary.runs {
            if let Some(alone) = &mut run.alone
                && alone.suites.iter().any(|suite| suite.normative.is_none())
                && let Ok(manifest) = RunFolder::at(self.0.join(&run.judged.name)).manifest()
                && manifest.input == alone.input
            {
                *alone = randlab_report::compare::digest(&manifest);
            }
            run.failed_at_bytes = run.alone.as_ref().and_then(Digest::failed_at_bytes);
        }
        Ok(summary)
    }

    /// Whether `file` is in a place that a study here, or one of its runs, may write to.
    pub fn would_overwrite(&self, file: &Path) -> bool {
        let (Ok(folder), Ok(file)) = (self.0.canonicalize(), file.canonicalize()) else {
            return false;
        };
        let within = file.strip_prefix(&folder).ok();
        within
            .and_then(|path| path.iter().next())
            .is_some_and(|top| {
                OWN_NAMES.iter().any(|&name| top == name)
                    || RunFolder::at(&folder).would_overwrite(&file)
                    || RunFolder::at(folder.join(top)).would_overwrite(&file)
            })
    }

    /// The runs that the study's plan lists.
    pub(crate) fn runs(&self) -> Result<Vec<RunFolder>> {
        let inside = self
            .plan()?
            .runs
            .into_iter()
            .filter(|name| is_plainly_relative(Path::new(name)));
        Ok(inside
            .map(|name| RunFolder::at(self.0.join(name)))
            .collect())
    }

    fn clear_results(&self) -> Result<()> {
        [JSON, CSV, HTML]
            .into_iter()
            .try_for_each(|name| self.remove(name))
    }

    /// Puts `plan` in place of an earlier run or study. `begun` already belongs to the new one.
    pub fn replace(&self, plan: &StudyPlan, begun: &RunFolder) -> Result<()> {
        RunFolder::at(&self.0).clear()?;
        self.clear(begun)?;
        files::write_json(&self.0.join(PLAN), plan)
    }

    /// For a resume, which may go further and have more runs than the plan that is here.
    pub fn extend(&self, plan: &StudyPlan) -> Result<()> {
        let (selection, runs) = (plan.selection.clone(), plan.runs.clone());
        files::write_json(
            &self.0.join(PLAN),
            &StudyPlan {
                selection,
                runs,
                ..self.plan()?
            },
        )
    }

    /// Removes an earlier study and its runs, except `kept`, and nothing else.
    pub fn clear(&self, kept: &RunFolder) -> Result<()> {
        self.clear_results()?;
        let runs = self.runs().unwrap_or_default();
        for run in runs.iter().filter(|&run| run != kept) {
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
