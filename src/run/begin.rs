//! From an input to a run folder with a plan in it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use randlab_adapters::Supply;
use randlab_schema::SCHEMA_VERSION;
use randlab_schema::text::counted;
use randlab_supervisor::Cancel;

use super::folder::PLAN;
use super::records::{Invocation, PackedFile, PlanFile};
use super::{Run, RunFolder};
use crate::input::{Decoding, Input, Origin};
use crate::plan::{Extent, Planner, Selection};
use crate::store::Store;
use crate::{files, ui};

/// What to do with a folder that holds an earlier run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfTaken {
    Refuse,
    Replace,
    Resume,
}

impl IfTaken {
    /// For a folder that holds an earlier run: fails unless the user said what to do with it.
    pub fn require_leave(self, folder: &Path) -> Result<()> {
        ensure!(
            self != Self::Refuse,
            "`{}` holds an earlier run; use `--resume` to finish it, `--force` to replace it, or another `--out`",
            folder.display()
        );
        Ok(())
    }
}

/// What every run of one command shares.
pub struct Setup {
    pub invocation: Invocation,
    pub planner: Planner,
    pub decoding: Decoding,
    pub time_limit: Option<Duration>,
    pub if_taken: IfTaken,
    /// Whether a later command must be able to read the same input again.
    pub must_reread: bool,
    pub cancel: Cancel,
}

impl Setup {
    /// Decodes and hashes the input, plans, and saves the plan. An earlier run in the folder is
    /// touched only once all that has worked.
    pub fn begin(&self, origin: &Origin, folder: RunFolder) -> Result<Run> {
        if let Origin::Path(input) = origin {
            let name = input.display();
            ensure!(
                !folder.would_overwrite(input),
                "the run would write over its input `{name}`; choose another `--out`"
            );
        }
        match self.save_plan(origin, &folder) {
            Ok(file) => Ok(Run { folder, file }),
            Err(error) => {
                folder.clear_scratch();
                Err(error)
            }
        }
    }

    /// Fails if starting in `folder` would write over something without the user's leave.
    pub fn require_permission(&self, folder: &RunFolder) -> Result<()> {
        if !folder.is_taken() {
            return Ok(());
        }
        ensure!(
            folder.holds_run(),
            "`{}` holds files with the names of a run's, which randlab did not write; choose another `--out`",
            folder.path().display()
        );
        self.if_taken.require_leave(folder.path())
    }

    /// Fails unless the run to be resumed was asked for the same as this one.
    pub fn require_same(&self, earlier: &Selection, folder: &Path) -> Result<()> {
        match earlier.difference(&self.planner.selection) {
            Some(flag) => bail!(
                "cannot resume: the run in `{}` had another `{flag}`; give the same flags, or start again with `--force`",
                folder.display()
            ),
            None => Ok(()),
        }
    }

    fn save_plan(&self, origin: &Origin, folder: &RunFolder) -> Result<PlanFile> {
        let shown = folder.path().display();
        let mut earlier = None;
        self.require_permission(folder)?;
        if folder.is_taken() && self.if_taken == IfTaken::Resume {
            self.require_same(&earlier.insert(folder.plan()?).selection, folder.path())?;
        }

        let mut file = self.read_and_plan(origin, folder)?;
        match earlier {
            Some(earlier) => {
                let (was, is) = (&earlier.input, &file.input);
                ensure!(
                    (&was.sha256, was.bits, was.bit_width) == (&is.sha256, is.bits, is.bit_width),
                    "cannot resume: the run in `{shown}` tested other input ({} in {}-bit samples, SHA-256 {}); start again with `--force`",
                    counted(was.bits, "bit"),
                    was.bit_width,
                    was.sha256
                );
                file.invocation = earlier.invocation;
                file.plan.keep_tasks_of(earlier.plan);
                folder.clear_results()?;
            }
            None => folder.clear()?,
        }
        files::write_json(&folder.path().join(PLAN), &file)?;
        if let Origin::Store(name) = origin
            && let Err(error) = Store::open(name).and_then(|store| store.link_run(folder.path()))
        {
            ui::warn(format!("store `{name}` will not list this run: {error:#}"));
        }
        Ok(file)
    }

    fn read_and_plan(&self, origin: &Origin, folder: &RunFolder) -> Result<PlanFile> {
        let mut input = Input::open(origin, &self.decoding, &ui::monitor(&self.cancel))?;
        let feed = input.feed();
        let extent = Extent {
            supply: Supply::Endless,
            bit_width: input.bit_width(),
            can_feed: feed.is_some(),
        };
        let wanted = self.planner.plan(extent)?.bytes_to_store(extent.can_feed);
        if input.is_live() {
            ensure!(
                !self.must_reread,
                "`--detach` needs an input that can be read again; save the source to a file first"
            );
            ui::note(format!(
                "reading {}, which is what the plan needs",
                counted(wanted, "byte")
            ));
        }

        folder.clear_scratch();
        let scratch = std::path::absolute(folder.scratch())?;
        fs_err::create_dir_all(&scratch)?;
        let mut prepared = input.prepare(wanted, &scratch)?;
        let plan = self.planner.plan(Extent {
            supply: Supply::Bits(prepared.record.bits),
            ..extent
        })?;
        for task in plan.tasks.iter().filter(|task| task.is_fed_directly()) {
            prepared.warnings.push(format!(
                "{} reads up to {} straight from the source; the input's hash does not cover them",
                task.suite(),
                counted(task.demand.bytes, "byte")
            ));
        }
        Ok(PlanFile {
            schema_version: SCHEMA_VERSION,
            invocation: self.invocation.clone(),
            selection: self.planner.selection.clone(),
            time_limit: self.time_limit,
            input: prepared.record,
            packed: PackedFile::observe(prepared.path)?,
            feed,
            warnings: prepared.warnings,
            errors: prepared.errors,
            plan,
        })
    }
}
