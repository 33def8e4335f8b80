//! The layout of the tools root, its lock, and how an engine gets into and out of it.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use randlab_adapters::RECEIPT_FILE;
use randlab_schema::Receipt;
use randlab_system::{Monitor, files};
use serde::Serialize;
use tempfile::TempDir;

use crate::recipe::{Recipe, Recipes};

// No dependency's name starts with `_`, so these cannot collide with an engine's folder.
const CACHE: &str = "_sources";
const LOGS: &str = "_logs";
const SCRATCH: &str = "_building";
/// Holds the old build of an engine while the new one is renamed into its place.
const PREVIOUS: &str = "_previous";
const LOCK: &str = "_lock";

/// The tools root: a folder for each installed engine, and the cache of sources.
pub struct Root {
    pub path: PathBuf,
}

/// Whether an engine is installed and usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Installed,
    /// Built from an earlier recipe.
    Outdated,
    /// A program is gone, or the receipt cannot be read.
    Damaged,
    /// Not under the root, but found on `PATH`.
    OnPath,
    Missing,
}

impl Root {
    pub fn folder(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn cached(&self, file_name: &str) -> PathBuf {
        self.path.join(CACHE).join(file_name)
    }

    pub fn recorded_hashes(&self) -> PathBuf {
        self.cached("hashes.json")
    }

    pub fn log(&self, name: &str) -> PathBuf {
        self.path.join(LOGS).join(format!("{name}.log"))
    }

    pub fn receipt(&self, name: &str) -> Option<Receipt> {
        files::read_json(
            &self.folder(name).join(RECEIPT_FILE),
            Receipt::SCHEMA_VERSION,
        )
        .ok()
    }

    fn has_receipt(&self, name: &str) -> bool {
        self.folder(name).join(RECEIPT_FILE).exists()
    }

    /// The state under the root, so never [`State::OnPath`].
    pub fn state(&self, recipes: &Recipes, recipe: &Recipe) -> State {
        let is_complete = missing_program(&self.folder(&recipe.name), recipe).is_none();
        match self.receipt(&recipe.name).filter(|_| is_complete) {
            Some(receipt) if receipt.recipe == recipes.digest(recipe) => State::Installed,
            Some(_) => State::Outdated,
            None if self.has_receipt(&recipe.name) => State::Damaged,
            None => State::Missing,
        }
    }

    /// Refuses to go on where the engine's folder holds somebody else's files.
    pub fn ensure_replaceable(&self, name: &str) -> Result<()> {
        let folder = self.folder(name);
        let is_empty = folder.read_dir().is_ok_and(|mut all| all.next().is_none());
        ensure!(
            self.has_receipt(name) || is_empty || !folder.exists(),
            "`{}` has no receipt, so randlab leaves it alone; move it away first",
            folder.display()
        );
        Ok(())
    }

    /// Waits until no other install is at work here, then clears up after any that was killed.
    pub fn lock(&self, monitor: &Monitor) -> Result<RootLock<'_>> {
        for folder in [CACHE, LOGS, SCRATCH, PREVIOUS] {
            fs_err::create_dir_all(self.path.join(folder))
                .context("cannot write to the tools root; choose another with `--tools-root`")?;
        }
        let file = fs_err::File::create(self.path.join(LOCK))?.into_file();
        let mut announced = false;
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) => monitor.cancel.check()?,
                Err(error) => return Err(error).context("cannot lock the tools root"),
            }
            if !std::mem::replace(&mut announced, true) {
                let root = self.path.display();
                monitor.note(format!(
                    "Waiting for another `randlab deps` to finish in `{root}`"
                ));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        for leftover in fs_err::read_dir(self.path.join(SCRATCH))? {
            // A compiler that outlived its install may still be writing there.
            let _ = fs_err::remove_dir_all(leftover?.path());
        }
        let lock = RootLock {
            root: self,
            _file: file,
        };
        for previous in fs_err::read_dir(self.path.join(PREVIOUS))? {
            lock.finish_replacing(&previous?.file_name().to_string_lossy())?;
        }
        Ok(lock)
    }
}

/// The first program of a recipe that is not in `prefix/bin`.
pub fn missing_program<'a>(prefix: &Path, recipe: &'a Recipe) -> Option<&'a String> {
    let is_missing = |program: &&String| which::which(prefix.join("bin").join(program)).is_err();
    recipe.programs.iter().find(is_missing)
}

/// An exclusive lock on the root, needed to change it. The system releases it if the process dies.
pub struct RootLock<'a> {
    root: &'a Root,
    _file: std::fs::File,
}

impl RootLock<'_> {
    /// A new folder on the root's own file system.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(self.root.path.join(SCRATCH))?)
    }

    /// Puts a finished folder in the place of whatever was installed under `name`.
    pub fn replace(&self, name: &str, finished: &Path) -> Result<()> {
        self.root.ensure_replaceable(name)?;
        let folder = self.root.folder(name);
        if folder.exists() {
            fs_err::rename(&folder, self.root.path.join(PREVIOUS).join(name))?;
        }
        let renamed = fs_err::rename(finished, &folder);
        self.finish_replacing(name)?;
        Ok(renamed?)
    }

    /// Deletes the old build if the new one is in place, and otherwise restores the old one.
    fn finish_replacing(&self, name: &str) -> Result<()> {
        let (previous, folder) = (
            self.root.path.join(PREVIOUS).join(name),
            self.root.folder(name),
        );
        match (previous.exists(), folder.exists()) {
            (true, true) => self.discard(&previous),
            (true, false) => Ok(fs_err::rename(previous, folder)?),
            (false, _) => Ok(()),
        }
    }

    /// Returns whether there was anything to remove.
    pub fn remove(&self, name: &str) -> Result<bool> {
        self.root.ensure_replaceable(name)?;
        let is_there = self.root.has_receipt(name);
        if is_there {
            self.discard(&self.root.folder(name))?;
        }
        Ok(is_there)
    }

    /// Deletes a folder by first renaming it, so that an interruption never leaves half of it.
    pub fn discard(&self, folder: &Path) -> Result<()> {
        let trash = self.scratch()?;
        Ok(fs_err::rename(folder, trash.path().join("discarded"))?)
    }
}
