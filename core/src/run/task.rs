//! Carrying out one task and putting its results on disk. The same here and on a cluster's node.

use std::io;
use std::path::Path;

use anyhow::Result;
use randlab_adapters::{Data, Stream, SuiteOutcome, TaskContext, suite};
use randlab_schema::{EngineKind, SCHEMA_VERSION, Status, SuiteId};
use randlab_system::Cancel;
use randlab_system::files;
use walkdir::WalkDir;

use super::feeding::TaskFeed;
use super::folder::RunFolder;
use super::parts::{PartFolder, PartsToRun};
use super::records::TaskFile;
use super::state::Run;
use crate::error::refuse_if_changed;
use crate::plan::Task;

/// Hears how a task is getting on.
pub struct TaskListener<'a> {
    /// The share of the work that is done, from 0 to 1.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// A line at each checkpoint of a streaming engine.
    pub checkpoint: &'a (dyn Fn(&str) + Sync),
}

impl TaskListener<'_> {
    /// For a task that nobody watches.
    pub const SILENT: Self = Self {
        progress: &|_| {},
        checkpoint: &|_| {},
    };
}

impl Run {
    /// Runs a task, saves its results and returns their statuses. An interrupted task saves nothing,
    /// unless it streams and so has a whole result for what it had read. Asked for only one part, it
    /// saves just that.
    pub fn execute(
        &self,
        task: &Task,
        to_run: PartsToRun,
        threads: usize,
        cancel: &Cancel,
        listener: &TaskListener<'_>,
    ) -> Result<Vec<Status>> {
        let id = task.suite();
        // Taken first, so that a task that fails early does not keep the others waiting.
        let feed = TaskFeed::take(self, task, cancel);
        let parts = PartFolder::of(&self.folder, id, to_run);
        let scratch = std::path::absolute(self.folder.scratch())?;
        fs_err::create_dir_all(&scratch)?;
        let private = tempfile::Builder::new()
            .prefix(id.as_str())
            .tempdir_in(scratch)?;
        let raw = private.path().join("raw");

        let context = TaskContext {
            data: match task.shared || task.reads_live_source() || task.is_streaming_engine() {
                true => Data::Stream(&feed),
                false => Data::File(self.file.packed.path()),
            },
            scratch: &private.path().join("work"),
            raw: &raw,
            threads,
            time_limit: self.file.time_limit,
            cancel,
            progress: listener.progress,
            checkpoint: listener.checkpoint,
            parts: Some(&parts),
            estimates: Some(&self.estimates),
        };
        let mut outcomes = suite(id).execute(&task.request, &task.engines, &context);
        let (fed, input_end) = feed.finish(&mut outcomes);
        input_end.iter().try_for_each(refuse_if_changed)?;
        let has_error = |outcome: &SuiteOutcome| outcome.result.status == Status::Error;
        if !task.is_streaming_engine() || outcomes.iter().any(has_error) {
            cancel.check()?;
        }

        if matches!(to_run, PartsToRun::Only(_)) {
            return Ok(Vec::new());
        }

        if !self.file.packed.is_unchanged() {
            for outcome in &mut outcomes {
                let input = &self.file.input.path;
                outcome.result.add_error(format!(
                    "`{input}` changed during the run; test a copy that nothing writes to"
                ));
                outcome.evidence.clear();
            }
        }
        let tested = outcomes
            .first()
            .map_or(0, |each| each.result.consumed_bytes);
        let statuses = outcomes.iter().map(|each| each.result.status).collect();
        let mut record = TaskFile {
            schema_version: SCHEMA_VERSION,
            input_sha256: self.file.input.sha256.clone(),
            request: task.request.clone(),
            outcomes,
            interrupted: task.is_streaming_engine() && cancel.is_requested(),
            fed,
            input_end,
        };
        // A live source need not show its fault a second time.
        if self.has_failure(task) && !record.has_failure() {
            return Ok(statuses);
        }
        self.folder.clear_raw(id)?;
        self.keep_files(id, &raw, &mut record.outcomes)?;
        let path = self.folder.task_path(id);
        create_parent(&path)?;
        files::write(&path, serde_json::to_vec(&record)?)?;
        if !record.has_error() {
            self.folder.clear_parts(id)?;
        }
        if task.is_streaming_engine()
            && !feed.may_go_on(tested)
            && !self.pending().any(|pending| pending.task == task)
        {
            self.folder.clear_state(id)?;
        }
        Ok(statuses)
    }

    /// Moves what the engines left in `staged` to `raw/SUITE/`, and lists it in their results.
    fn keep_files(&self, id: SuiteId, staged: &Path, outcomes: &mut [SuiteOutcome]) -> Result<()> {
        if !staged.exists() {
            return Ok(());
        }
        for entry in WalkDir::new(staged).sort_by_file_name() {
            let entry = entry?;
            if !entry.file_type().is_file() {
                continue;
            }
            let within = entry.path().strip_prefix(staged)?;
            let artifact = RunFolder::raw(id).join(within);
            let target = self.folder.path().join(&artifact);
            create_parent(&target)?;
            fs_err::rename(entry.path(), target)?;

            // With both engines, the built-in one comes last and has a subfolder.
            let is_builtin = within.starts_with(EngineKind::Builtin.to_string());
            if let Some(owner) = if is_builtin {
                outcomes.last_mut()
            } else {
                outcomes.first_mut()
            } {
                owner.result.artifacts.push(files::with_slashes(&artifact));
            }
        }
        Ok(())
    }
}

fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs_err::create_dir_all)
}
