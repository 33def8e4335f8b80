//! The layout of a run folder, and which of its files are randlab's to remove.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_input::store::Store;
use randlab_schema::diagnostics::Diagnostics;
use randlab_schema::{Manifest, SCHEMA_VERSION, SuiteId, Summary, Verdict};
use randlab_system::Monitor;
use randlab_system::files::{self, is_plainly_relative};

use super::records::{PlanFile, TaskFile};
use crate::exported::{PAPER, remove_export};

pub const MANIFEST: &str = randlab_schema::MANIFEST_FILE;
pub const SUMMARY: &str = "summary.json";
pub const TABLE: &str = "summary.csv";
pub const REPORT: &str = randlab_report::PAGE_FILE;
pub const DIAGNOSTICS: &str = "diagnostics.json";
pub const PLAN: &str = "plan.json";
const TASKS: &str = "tasks";
const RAW: &str = "raw";
const SCRATCH: &str = ".randlab-scratch";

/// What a finished run writes, the manifest last: its presence says that the others are whole.
pub const RESULT_FILES: [&str; 5] = [DIAGNOSTICS, TABLE, REPORT, SUMMARY, MANIFEST];

/// All that a run puts at the top of its folder.
pub fn own_names() -> impl Iterator<Item = &'static str> {
    RESULT_FILES.into_iter().chain([PLAN, TASKS, RAW, SCRATCH])
}

/// A folder that holds, or will hold, one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The run at `name` or, if there is none, the latest run of the store of that name.
    pub fn named(name: &Path, monitor: &Monitor) -> Result<Self> {
        let (shown, here) = (name.to_string_lossy(), Self::at(name));
        if !Store::names().is_ok_and(|names| names.iter().any(|store| *store == shown)) {
            ensure!(name.exists(), "there is no folder or store `{shown}`");
            return Ok(here);
        }
        if here.is_taken() {
            monitor.warn(format!(
                "`{shown}` is both a folder and a store; this is the folder's run"
            ));
            return Ok(here);
        }
        let latest = Store::open(&shown)?.latest_run_folder()?;
        latest.map(Self).with_context(|| {
            format!(
                "the store `{shown}` has no run yet; start one with `randlab run --store {shown}`"
            )
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.0
            .file_name()
            .unwrap_or(self.0.as_os_str())
            .to_string_lossy()
    }

    pub fn manifest(&self) -> Result<Manifest> {
        let (folder, manifest) = (self.0.display(), self.0.join(MANIFEST));
        ensure!(
            manifest.exists() || !self.has_plan(),
            "the run in `{folder}` is not finished; finish it with `randlab run --resume --out {folder}`"
        );
        ensure!(
            manifest.exists(),
            "`{folder}` holds no run: it has no `{MANIFEST}`"
        );
        files::read_json(&manifest, SCHEMA_VERSION)
    }

    /// The manifest of a run that failed, which no resuming may drop.
    pub(crate) fn failure(&self) -> Option<Manifest> {
        (self.manifest().ok()).filter(|it| it.verdict == Verdict::Fail)
    }

    /// Whether every file that a finished run writes is there.
    pub fn has_results(&self) -> bool {
        RESULT_FILES.iter().all(|name| self.0.join(name).exists())
    }

    pub fn summary(&self) -> Result<Summary> {
        files::read_json(&self.0.join(SUMMARY), SCHEMA_VERSION)
    }

    pub fn diagnostics(&self) -> Result<Diagnostics> {
        files::read_json(&self.0.join(DIAGNOSTICS), SCHEMA_VERSION)
    }

    pub fn has_plan(&self) -> bool {
        self.0.join(PLAN).exists()
    }

    pub fn plan(&self) -> Result<PlanFile> {
        files::read_json(&self.0.join(PLAN), SCHEMA_VERSION)
    }

    pub fn task_path(&self, suite: SuiteId) -> PathBuf {
        self.0.join(TASKS).join(format!("{suite}.json"))
    }

    /// Where the finished parts of a task wait until it has a whole result.
    pub fn parts_path(&self, suite: SuiteId) -> PathBuf {
        self.0.join(TASKS).join(format!("{suite}.parts"))
    }

    /// Where a streaming engine keeps its state.
    pub fn state_path(&self, suite: SuiteId) -> PathBuf {
        self.0.join(TASKS).join(format!("{suite}.state"))
    }

    pub fn clear_state(&self, suite: SuiteId) -> Result<()> {
        self.remove(&Self::at("").state_path(suite))
    }

    pub fn clear_parts(&self, suite: SuiteId) -> Result<()> {
        let parts = self.parts_path(suite);
        if parts.exists() {
            fs_err::remove_dir_all(parts)?;
        }
        Ok(())
    }

    /// A task's results, if they are there and whole.
    pub fn task(&self, suite: SuiteId) -> Option<TaskFile> {
        files::read_json(&self.task_path(suite), SCHEMA_VERSION).ok()
    }

    /// Where a suite's files are kept, relative to the folder.
    pub fn raw(suite: SuiteId) -> PathBuf {
        Path::new(RAW).join(suite.as_str())
    }

    /// Everything here is thrown away when the run ends.
    pub fn scratch(&self) -> PathBuf {
        self.0.join(SCRATCH)
    }

    /// Whether starting a run here would write over something.
    pub fn is_taken(&self) -> bool {
        RESULT_FILES
            .iter()
            .chain(&[PLAN])
            .any(|name| self.0.join(name).exists())
    }

    /// Whether randlab, of any version, started a run here.
    pub fn holds_run(&self) -> bool {
        [PLAN, MANIFEST]
            .iter()
            .any(|name| files::is_versioned(&self.0.join(name)))
    }

    /// Whether `file` is in a place that a run here writes to.
    pub fn would_overwrite(&self, file: &Path) -> bool {
        let (Ok(folder), Ok(file)) = (self.0.canonicalize(), file.canonicalize()) else {
            return false;
        };
        let per_suite = SuiteId::ALL.iter().flat_map(|&suite| {
            [
                Self::raw(suite),
                Self::at("").task_path(suite),
                Self::at("").parts_path(suite),
                Self::at("").state_path(suite),
            ]
        });
        let fixed = RESULT_FILES
            .iter()
            .chain(&[PLAN, SCRATCH])
            .map(PathBuf::from);
        fixed
            .chain(per_suite)
            .any(|ours| file.starts_with(folder.join(ours)))
    }

    /// Removes the files of an earlier run and nothing else.
    pub fn clear(&self) -> Result<()> {
        self.clear_results()?;
        remove_export(&self.0.join(PAPER))?;
        for &suite in SuiteId::ALL {
            self.clear_parts(suite)?;
            self.clear_state(suite)?;
            self.clear_task(suite)?;
        }
        self.remove(Path::new(PLAN))
    }

    /// Removes what [`RESULT_FILES`] names, so that a stale verdict never stands beside new work.
    fn clear_results(&self) -> Result<()> {
        RESULT_FILES
            .iter()
            .rev()
            .try_for_each(|name| self.remove(Path::new(name)))
    }

    pub fn clear_task(&self, suite: SuiteId) -> Result<()> {
        self.clear_raw(suite)?;
        self.remove(&Self::at("").task_path(suite))
    }

    /// Removes the files that a task's results list.
    pub fn clear_raw(&self, suite: SuiteId) -> Result<()> {
        let outcomes = self
            .task(suite)
            .map(|task| task.outcomes)
            .unwrap_or_default();
        for artifact in outcomes
            .iter()
            .flat_map(|outcome| &outcome.result.artifacts)
        {
            let artifact = Path::new(artifact);
            if artifact.starts_with(Self::raw(suite)) && is_plainly_relative(artifact) {
                self.remove(artifact)?;
            }
        }
        Ok(())
    }

    /// Removes the scratch folder and half-written files, also those that a killed run left.
    pub fn clear_scratch(&self) {
        // What cannot be removed now is tried again by the next run here.
        let _ = fs_err::remove_dir_all(self.scratch());
        for folder in [self.0.clone(), self.0.join(TASKS)] {
            for entry in fs_err::read_dir(folder).into_iter().flatten().flatten() {
                if entry
                    .file_name()
                    .to_string_lossy()
                    .starts_with(files::DRAFT_PREFIX)
                {
                    let _ = fs_err::remove_file(entry.path());
                }
            }
        }
    }

    fn remove(&self, relative: &Path) -> Result<()> {
        files::remove_within(&self.0, relative)
    }
}
