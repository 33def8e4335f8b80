//! Runs the build steps of a recipe.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use randlab_adapters::runner_source;
use randlab_system::{Cancel, Job, Stdin};
use walkdir::WalkDir;

use crate::packages::shell;
use crate::recipe::Recipe;
use crate::root::missing_program;

/// These limits only stop a step that has gone wrong. They are round numbers, not measured.
const STEP_TIME_LIMIT: Duration = Duration::from_secs(3600);
const STEP_OUTPUT_CAP: u64 = 64 << 20;
const LOG_LINES_SHOWN: usize = 15;

/// Builds the source in `tree` and returns the folder to install, which is in `scratch`.
pub fn build(
    recipe: &Recipe,
    tree: &Path,
    scratch: &Path,
    log: &Path,
    cancel: &Cancel,
) -> Result<PathBuf> {
    let folder = working_folder(recipe, tree)?;
    for runner in &recipe.runners {
        fs_err::write(
            folder.join(runner),
            runner_source(runner).unwrap_or_default(),
        )?;
    }
    let (prefix, temporary) = (scratch.join("prefix"), scratch.join("tmp"));
    fs_err::create_dir_all(prefix.join("bin"))?;
    fs_err::create_dir(&temporary)?;
    fs_err::write(log, "")?;
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);

    for (step, number) in recipe.build.iter().zip(1..) {
        writeln!(
            fs_err::File::options().append(true).open(log)?,
            "$ {}",
            step.trim()
        )?;
        let mut command = shell(step);
        command.current_dir(&folder).env_remove("MAKEFLAGS");
        command.env("PREFIX", &prefix).env("TMPDIR", &temporary);
        command.env("JOBS", jobs.to_string());
        let job = Job {
            command,
            stdin: Stdin::Empty,
            stdout: log.to_owned(),
            stderr: log.to_owned(),
            output_cap: STEP_OUTPUT_CAP,
            time_limit: STEP_TIME_LIMIT,
        };
        let reason = job.run(cancel)?.reason;
        if !reason.is_success() {
            bail!("the build failed: step {number} {reason}{}", log_tail(log)?);
        }
    }
    if let Some(program) = missing_program(&prefix, recipe) {
        bail!(
            "the build left no program `bin/{program}`{}",
            log_tail(log)?
        );
    }

    // Both folders are moved, so that an engine that relies on either path fails its check.
    let moved = scratch.join("built");
    fs_err::rename(prefix, &moved)?;
    fs_err::rename(tree, scratch.join("used-source"))?;
    Ok(moved)
}

/// The topmost folder that holds the recipe's `landmark` path. Archives of the same release nest
/// the source at different depths.
fn working_folder(recipe: &Recipe, tree: &Path) -> Result<PathBuf> {
    let Some(landmark) = &recipe.landmark else {
        return Ok(tree.to_owned());
    };
    let entries = WalkDir::new(tree).sort_by_file_name().into_iter().flatten();
    let highest = entries
        .filter(|entry| entry.path().join(landmark).exists())
        .min_by_key(walkdir::DirEntry::depth)
        .with_context(|| {
            format!("the source holds no `{landmark}`; is it that of another program?")
        })?;
    Ok(highest.into_path())
}

fn log_tail(log: &Path) -> Result<String> {
    let text = String::from_utf8_lossy(&fs_err::read(log)?).into_owned();
    let mut lines: Vec<_> = text.lines().rev().take(LOG_LINES_SHOWN).collect();
    lines.reverse();
    let quoted: String = lines
        .iter()
        .map(|line| format!("\n  | {line:.300}"))
        .collect();
    Ok(format!("{quoted}\n  The whole log is `{}`.", log.display()))
}
