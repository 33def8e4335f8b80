//! Carrying out one task and putting its results on disk. The same here and on a cluster's node.

use std::path::Path;

use anyhow::Result;
use randlab_adapters::{Data, SuiteOutcome, TaskContext, suite};
use randlab_common::files;
use randlab_schema::{EngineKind, SCHEMA_VERSION, Status, SuiteId};
use randlab_supervisor::Cancel;
use walkdir::WalkDir;

use super::folder::RunFolder;
use super::records::TaskFile;
use super::state::Run;
use crate::plan::Task;

impl Run {
    /// Runs a task, saves its results and returns their statuses. An interrupted task saves nothing.
    pub fn execute(
        &self,
        task: &Task,
        threads: usize,
        cancel: &Cancel,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Vec<Status>> {
        let id = task.suite();
        self.folder.clear_task(id)?;
        let scratch = std::path::absolute(self.folder.scratch())?;
        fs_err::create_dir_all(&scratch)?;
        let private = tempfile::Builder::new()
            .prefix(id.as_str())
            .tempdir_in(scratch)?;
        let raw = private.path().join("raw");

        let feed = self.file.feed.as_ref().filter(|_| task.is_fed_directly());
        let start_feed = feed.map(|feed| move || feed.start(cancel));
        let context = TaskContext {
            data: start_feed
                .as_ref()
                .map_or(Data::File(self.file.packed.path()), |start| {
                    Data::Stream(start)
                }),
            scratch: &private.path().join("work"),
            raw: &raw,
            threads,
            time_limit: self.file.time_limit,
            cancel,
            progress,
        };
        let mut outcomes = suite(id).execute(&task.request, &task.engines, &context);
        cancel.check()?;

        if !self.file.packed.is_unchanged() {
            for outcome in &mut outcomes {
                let input = &self.file.input.path;
                outcome.result.add_error(format!(
                    "`{input}` changed during the run; test a copy that nothing writes to"
                ));
                outcome.evidence.clear();
            }
        }
        self.keep_files(id, &raw, &mut outcomes)?;
        let statuses = outcomes
            .iter()
            .map(|outcome| outcome.result.status)
            .collect();
        let record = TaskFile {
            schema_version: SCHEMA_VERSION,
            input_sha256: self.file.input.sha256.clone(),
            request: task.request.clone(),
            outcomes,
        };
        let path = self.folder.task_path(id);
        create_parent(&path)?;
        files::write(&path, serde_json::to_vec(&record)?)?;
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
                owner.result.artifacts.push(artifact.display().to_string());
            }
        }
        Ok(())
    }
}

fn create_parent(file: &Path) -> std::io::Result<()> {
    file.parent().map_or(Ok(()), fs_err::create_dir_all)
}
