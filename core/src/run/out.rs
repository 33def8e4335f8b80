//! The folder that a command writes to, held for as long as it runs.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};
use randlab_system::files;

use super::folder::RunFolder;

/// Where runs go when `--out` is not given.
const RESULTS: &str = "results";

/// An output folder that no other randlab is writing to. If nothing is put in a folder that was
/// made for the purpose, it is removed again.
pub struct OutFolder {
    path: PathBuf,
    /// The folders that did not exist before, innermost first.
    created: Vec<PathBuf>,
    _lock: Option<File>,
}

impl OutFolder {
    pub fn claim(path: &Path) -> Result<Self> {
        let created = missing_ancestors(path);
        fs_err::create_dir_all(path)?;
        let lock = files::lock_folder(path);
        // Some network file systems cannot lock a folder; that is no reason to refuse the run.
        if let Err(TryLockError::WouldBlock) = lock {
            bail!(
                "another randlab is writing to `{}`; wait for it, or choose another `--out`",
                path.display()
            );
        }
        Ok(Self {
            path: path.to_owned(),
            created,
            _lock: lock.ok(),
        })
    }

    /// A new folder under `results/`, named for the time in UTC.
    pub fn dated() -> Result<Self> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let stem = time.replace('T', "_").replace([':', 'Z'], "");
        let mut created = missing_ancestors(Path::new(RESULTS));
        fs_err::create_dir_all(RESULTS)?;
        remove_abandoned();
        let mut path = Path::new(RESULTS).join(&stem);
        for copy in 2.. {
            match fs_err::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    path.set_file_name(format!("{stem}-{copy}"))
                }
                made => {
                    made?;
                    break;
                }
            }
        }
        created.insert(0, path.clone());
        let mut folder = Self::claim(&path)?;
        folder.created = created;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for OutFolder {
    fn drop(&mut self) {
        // Only an empty folder can be removed.
        let _ = self.created.iter().try_for_each(fs_err::remove_dir);
    }
}

/// Removes the dated folders in which a killed command left nothing but scratch files. No later
/// command would come back to them.
fn remove_abandoned() {
    let entries = |folder: &Path| {
        fs_err::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    for path in entries(Path::new(RESULTS)) {
        let folder = RunFolder::at(&path);
        if entries(&path).eq([folder.scratch()])
            && let Ok(_lock) = files::lock_folder(&path)
        {
            folder.clear_scratch();
            let _ = fs_err::remove_dir(&path);
        }
    }
}

fn missing_ancestors(path: &Path) -> Vec<PathBuf> {
    let missing = |folder: &&Path| *folder != Path::new("") && !folder.exists();
    path.ancestors()
        .take_while(missing)
        .map(Path::to_owned)
        .collect()
}
