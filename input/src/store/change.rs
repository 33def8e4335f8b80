//! Making, replacing and removing stores.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use randlab_schema::Ending;
use randlab_system::files;
use tempfile::{TempDir, TempPath};

use super::record::{
    DECODED_FILE, LONGEST_NAME, RECORD_SUFFIX, RECORD_VERSION, Record, Store, entries,
    existing_record, is_name_character, record_path, root,
};
use crate::recorded::Recorded;

const FOLDER_PREFIX: &str = "capture-";

/// Where a record is written before it is moved into place.
const DRAFT_RECORD: &str = "record.draft";

/// Every load holds a shared lock on this file, so that `remove_orphans` leaves its folder alone.
const LOCK: &str = ".lock";

/// What a new store is called.
pub enum Naming {
    /// This name, which must be free.
    New(String),
    /// This name, in place of any store that has it.
    Overwrite(String),
    /// This name, or if it is taken the first of `NAME-2`, `NAME-3` and so on that is not.
    Generated(String),
}

impl Naming {
    /// A valid name made from any text.
    pub fn name_from(text: &str) -> String {
        let name = text.replace(|c| !is_name_character(c), "-");
        let name = name.trim_matches(|c: char| !c.is_alphanumeric());
        match &name[..name.floor_char_boundary(LONGEST_NAME - 20)] {
            "" => "capture".to_owned(),
            name => name.to_owned(),
        }
    }
}

/// A store that is being loaded. Unless it is committed, nothing changes.
pub struct Draft {
    naming: Naming,
    folder: TempDir,
    _lock: File,
}

impl Draft {
    pub fn begin(naming: Naming) -> Result<Self> {
        let (Naming::New(name) | Naming::Overwrite(name) | Naming::Generated(name)) = &naming;
        if record_path(name)?.exists() && !matches!(naming, Naming::Generated(_)) {
            ensure!(
                Store::names()?.contains(name),
                "there is a store whose name differs from `{name}` only in case, which this file system ignores; give another `--name`"
            );
            ensure!(matches!(naming, Naming::Overwrite(_)), taken(name));
        }
        if let Naming::Overwrite(name) = &naming {
            Store::open_for_removal(name)?;
        }
        remove_orphans()?;
        let lock = lock_file()?;
        // Where there are no locks, `remove_orphans` does nothing either.
        let _ = lock.lock_shared();
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .rand_bytes(10)
            .tempdir_in(root()?)?;
        Ok(Self {
            naming,
            folder,
            _lock: lock,
        })
    }

    /// Where the decoded data goes.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Makes the store, once its data has been written.
    pub fn commit(self, loaded: Recorded) -> Result<Store> {
        // Whoever gives `load` a timeout has asked to keep what came before a stall.
        let is_wanted = matches!(loaded.end.ending, Ending::Stalled { .. });
        let data = self.folder().join(DECODED_FILE);
        fs_err::File::options().write(true).open(data)?.sync_all()?;
        let folder = self.folder().file_name().unwrap_or_default();
        let record = Record {
            schema_version: RECORD_VERSION,
            loaded_at: humantime::format_rfc3339_nanos(SystemTime::now()).to_string(),
            folder: folder.to_string_lossy().into_owned(),
            input: loaded.record,
            warnings: [loaded.warnings, loaded.errors.clone()].concat(),
            errors: if is_wanted { vec![] } else { loaded.errors },
        };
        let draft = self.folder().join(DRAFT_RECORD);
        files::write_json(&draft, &record)?;
        let draft = TempPath::try_from_path(draft)?;
        let name = match &self.naming {
            Naming::Overwrite(name) => {
                let replaced = Store::open_for_removal(name)?;
                files::replace(draft, &record_path(name)?)?;
                replaced.iter().for_each(|store| discard(&store.folder));
                name.clone()
            }
            Naming::New(name) => persist_if_free(draft, name, 1)?,
            Naming::Generated(name) => persist_if_free(draft, name, u64::MAX)?,
        };
        let _ = self.folder.keep();
        Store::open(&name)
    }
}

/// Moves `draft` into place as `name`, `name-2` and so on, and returns the first name that is free.
fn persist_if_free(mut draft: TempPath, name: &str, attempts: u64) -> Result<String> {
    let numbered = (2..=attempts).map(|copy| format!("{name}-{copy}"));
    for name in std::iter::once(name.to_owned()).chain(numbered) {
        match draft.persist_noclobber(record_path(&name)?) {
            Ok(()) => return Ok(name),
            Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => draft = failed.path,
            Err(failed) => return Err(failed.error).context(format!("cannot save store `{name}`")),
        }
    }
    bail!(taken(name))
}

fn taken(name: &str) -> String {
    format!(
        "there is already a store `{name}`; give `--overwrite` to replace it and its runs, or another `--name`"
    )
}

/// Removes stores, damaged or not, and their runs. If any is unknown or in use, none is removed.
pub fn remove(names: &[String]) -> Result<()> {
    let records: Vec<_> = names
        .iter()
        .map(|name| Store::open_for_removal(name).and_then(|_| existing_record(name)))
        .collect::<Result<_>>()?;
    for (name, record) in names.iter().zip(records) {
        let store = Store::open_for_removal(name)?;
        // A name may have been given twice.
        if record.exists() {
            fs_err::remove_file(record)?;
        }
        store.iter().for_each(|store| discard(&store.folder));
    }
    remove_orphans()
}

/// What cannot be removed now is left for a later `remove_orphans`.
fn discard(folder: &Path) {
    let _ = fs_err::remove_dir_all(folder);
}

fn lock_file() -> Result<File> {
    fs_err::create_dir_all(root()?)?;
    let mut options = fs_err::File::options();
    options.read(true).append(true).create(true);
    Ok(options.open(root()?.join(LOCK))?.into_file())
}

/// Removes the folders that no store owns, unless a load is under way or some record cannot be read.
fn remove_orphans() -> Result<()> {
    let lock = lock_file()?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    let (root, names) = (root()?, Store::names()?);
    let owned = names.iter().map(|name| Ok(Store::open(name)?.folder));
    let Ok(owned) = owned.collect::<Result<Vec<_>>>() else {
        return Ok(());
    };
    for entry in entries(&root)? {
        let is_capture = entry.starts_with(FOLDER_PREFIX) && !entry.ends_with(RECORD_SUFFIX);
        if is_capture && !owned.contains(&root.join(&entry)) {
            discard(&root.join(entry));
        }
    }
    Ok(())
}
