//! From an input to a run folder with a plan in it.

use std::path::Path;

use anyhow::{Result, ensure};
use randlab_adapters::Supply;
use randlab_input::store::Store;
use randlab_input::{Input, Origin};
use randlab_schema::text::counted;
use randlab_schema::{InputRecord, SCHEMA_VERSION};
use randlab_system::{Monitor, files};

use super::folder::{PLAN, RunFolder};
use super::records::{PackedFile, PlanFile};
use super::saved;
use super::state::{Run, SharedFeed};
use crate::error::{Classify, Error, refuse_if_changed};
use crate::plan::{Extent, Planner, Selection, Task};
use crate::request::{Invocation, Request};

/// What to do with a folder that holds an earlier run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IfTaken {
    #[default]
    Refuse,
    Replace,
    Resume,
}

impl IfTaken {
    /// For a folder that holds an earlier run: fails unless the user said what to do with it.
    pub fn require_consent(self, folder: &Path) -> Result<()> {
        ensure!(
            self != Self::Refuse,
            "`{}` holds an earlier run; use `--resume` to finish it, `--force` to replace it, or another `--out`",
            folder.display()
        );
        Ok(())
    }
}

/// What every run of one job shares.
pub struct Setup<'a> {
    pub request: &'a Request,
    pub invocation: Invocation,
    pub planner: Planner,
    pub if_taken: IfTaken,
    /// Whether a later command will collect the results, and so must read the same input again.
    pub detach: bool,
    pub is_temporary: bool,
    pub program: &'a [String],
    pub is_study: bool,
    pub monitor: &'a Monitor,
}

impl Setup<'_> {
    /// For a run of a study that is asked for something else than the study is.
    pub fn for_request<'b>(
        &'b self,
        request: &'b Request,
        selection: Selection,
    ) -> Result<Setup<'b>> {
        Ok(Setup {
            request,
            invocation: self.invocation.clone(),
            planner: Planner::new(selection, request.tools_root.clone())?,
            ..*self
        })
    }

    /// Decodes and hashes an input, plans, and saves the plan. An earlier run in the folder is
    /// touched only once all that has worked.
    pub fn begin(&self, origin: &Origin, folder: RunFolder) -> Result<Run> {
        let located = self.request.locate(origin);
        if let Origin::Path(input) = &located {
            ensure!(
                !folder.would_overwrite(input),
                "the run would write over its input `{}`; choose another `--out`",
                input.display()
            );
        }
        let earlier = self.plan_to_resume(&folder)?;
        let (decoding, asked) = (&self.request.decoding, self.request.asked());
        let input = Input::open(&located, decoding, asked, self.monitor).classify(Error::Input)?;
        let run = self.save_plan(input, std::slice::from_ref(origin), earlier, folder)?;
        if let Origin::Store(name) = origin
            && let Err(error) =
                Store::open(name).and_then(|store| store.link_run(run.folder.path()))
        {
            self.monitor
                .warn(format!("store `{name}` will not list this run: {error:#}"));
        }
        Ok(run)
    }

    /// As [`Self::begin`], on an input that has no name by which it could be opened again.
    pub fn begin_on(&self, input: Input, folder: RunFolder) -> Result<Run> {
        self.save_plan(input, &[], self.plan_to_resume(&folder)?, folder)
    }

    /// Fails if starting in `folder` would write over something without the user's consent.
    pub fn require_permission(&self, folder: &RunFolder) -> Result<()> {
        if !folder.is_taken() {
            return Ok(());
        }
        ensure!(
            folder.holds_run(),
            "`{}` holds files with the names of a run's, which randlab did not write; choose another `--out`",
            folder.path().display()
        );
        self.if_taken.require_consent(folder.path())
    }

    /// The plan of the run in `folder`, if that run is to be resumed.
    fn plan_to_resume(&self, folder: &RunFolder) -> Result<Option<PlanFile>> {
        self.require_permission(folder)?;
        if !folder.is_taken() || self.if_taken != IfTaken::Resume {
            return Ok(None);
        }
        folder.plan().map(Some)
    }

    fn save_plan(
        &self,
        mut input: Input,
        origins: &[Origin],
        earlier: Option<PlanFile>,
        folder: RunFolder,
    ) -> Result<Run> {
        if let Some(earlier) = &earlier {
            let is_extended = earlier.selection.limits != self.planner.selection.limits;
            let starts = tested(&folder, earlier, is_extended || !input.is_live());
            starts.iter().for_each(|start| input.expect(start));
        }
        let file = self.read_and_plan(&mut input, origins, &folder);
        let run = file.and_then(|file| match earlier {
            Some(earlier) => resume(folder.clone(), &mut input, file, earlier),
            None => {
                folder.clear()?;
                files::write_json(&folder.path().join(PLAN), &file)?;
                Ok(Run::new(folder.clone(), file))
            }
        });
        let mut run = run.inspect_err(|_| folder.clear_scratch())?;
        let file = &run.file;
        if run.is_finished && input.is_live() && file.plan.tasks.iter().any(|task| task.shared) {
            let compared = counted(file.input.bytes, "byte");
            self.monitor.warn(format!("the run in `{}` had finished, so its verdict is on what was read then; only the first {compared} were compared with the source now, and `--force` tests it anew", folder.path().display()));
        }
        (run.is_temporary, run.is_in_study) = (self.is_temporary, self.is_study);
        run.feed = SharedFeed::start(&run, input, &self.monitor.cancel)?;
        Ok(run)
    }

    fn read_and_plan(
        &self,
        input: &mut Input,
        origins: &[Origin],
        folder: &RunFolder,
    ) -> Result<PlanFile> {
        let (request, limits) = (self.request, self.planner.selection.limits);
        // A study would have to hold all of its files open.
        let can_listen =
            !request.is_for_slurm() && (input.is_live() || limits.time.is_some() || !self.is_study);
        let extent = Extent::of(input, limits, can_listen);
        let intake = self.planner.intake(extent).classify(Error::Request)?;
        let (wanted, is_shared) = (intake.stored_bytes, can_listen && !intake.fed.is_empty());
        ensure!(
            !(input.is_live() && self.detach),
            "`--detach` needs an input that can be read again; save the source to a file first"
        );
        if is_shared {
            input.expect_remainder();
        } else if input.is_live() && limits.bytes != Some(wanted) {
            self.monitor.note(format!(
                "reading {}, which is what the plan needs",
                counted(wanted, "byte")
            ));
        }

        folder.clear_scratch();
        let scratch = std::path::absolute(folder.scratch())?;
        fs_err::create_dir_all(&scratch)?;
        let mut prepared = input.prepare(wanted, &scratch).classify(Error::Input)?;
        refuse_if_changed(&prepared.end)?;
        let stored = match is_shared && !input.is_live() {
            true => extent.supply,
            false => Supply::Bits(prepared.record.bits.min(wanted.saturating_mul(8))),
        };
        let plan = self
            .planner
            .plan(extent, stored, &intake)
            .classify(Error::Request)?;
        if limits.time.is_some() {
            // A suite that takes a fixed amount is over soon anyway, unless it is all that runs.
            let has_effect = plan.tasks.iter().any(Task::is_streaming_engine);
            let goes_on = plan.tasks.iter().filter(|task| {
                !task.is_streaming_engine() && (task.demand.streamed || !has_effect)
            });
            let suites = Vec::from_iter(goes_on.map(|task| task.suite().as_str())).join(", ");
            prepared.warnings.extend((!suites.is_empty()).then(|| {
                format!("`--for` does not end {suites}; limit the length with `--bytes`")
            }));
        }
        for task in plan
            .tasks
            .iter()
            .filter(|task| !task.demand.parts.is_empty() && task.reads_live_source())
        {
            prepared.warnings.push(format!(
                "{} reads up to {} straight from the source; the input's hash does not cover them",
                task.suite(),
                counted(task.demand.bytes, "byte")
            ));
        }
        Ok(PlanFile {
            schema_version: SCHEMA_VERSION,
            invocation: self.invocation.asking(self.request, origins),
            selection: self.planner.selection.clone(),
            time_limit: self.request.time_limit,
            input: prepared.record,
            input_end: prepared.end,
            packed: PackedFile::observe(prepared.path)?,
            feed: input.restart(),
            warnings: prepared.warnings,
            errors: prepared.errors,
            plan,
        })
    }
}

/// The starts of the input that the results in `folder` stand on. A live source is not read again
/// for the sake of a task that has finished.
fn tested(folder: &RunFolder, earlier: &PlanFile, is_read_again: bool) -> Vec<InputRecord> {
    let suites = || earlier.plan.tasks.iter().map(Task::suite);
    let states = suites().filter_map(|suite| Some(saved::open(&folder.state_path(suite))?.0.input));
    let fed = suites().filter_map(|suite| folder.task(suite)?.fed);
    let whole = folder.manifest().map(|manifest| manifest.input);
    let finished = fed.chain(whole).filter(|_| is_read_again);
    finished
        .chain(states)
        .chain([earlier.input.clone()])
        .collect()
}

/// Takes up the run in `folder`, whose input has been read again for `file`. Nothing that it has
/// written is removed: a finished run is left alone, and an unfinished one replaces its files when
/// it has new ones.
fn resume(
    folder: RunFolder,
    input: &mut Input,
    mut file: PlanFile,
    earlier: PlanFile,
) -> Result<Run> {
    let [was, is] = [&earlier, &file].map(|plan| plan.selection.limits.cap(plan.packed.bytes));
    ensure!(
        was == is || input.is_live() || earlier.selection.limits != file.selection.limits,
        Error::Input(format!(
            "cannot resume: the run in `{}` tested other input, of {}; start again with `--force`",
            folder.path().display(),
            counted(was, "byte")
        ))
    );
    // Resumed from another folder, the input keeps the name that the user gave it.
    let request = file.invocation.request.as_ref();
    if request.is_some_and(|request| request.directory.is_some()) {
        file.input.path = earlier.input.path;
    }
    file.invocation = earlier.invocation;
    file.plan.keep_tasks_of(earlier.plan);
    let mut run = Run::new(folder, file);
    run.is_finished = run.has_current_results();
    // A feed checks the rest of a file on its way. Without one, that is done here.
    if !input.is_live() && !run.pending().any(|pending| pending.task.shared) {
        refuse_if_changed(&input.check_expected().classify(Error::Input)?)?;
    }
    if !run.is_finished {
        files::write_json(&run.folder.path().join(PLAN), &run.file)?;
    }
    Ok(run)
}
