//! Making, replacing and removing stores.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::{
    RECORD_VERSION, Record, Store, entries, existing_record, is_name_character, record_path, root,
};
use crate::Prepared;
use randlab_common::files;

const FOLDER_PREFIX: &str = "capture-";

/// Where a record is written before it is moved into place.
const DRAFT_RECORD: &str = "record.draft";

/// Held shared by every load, and alone by whoever clears away what killed loads left.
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
        match &name[..name.floor_char_boundary(super::LONGEST_NAME - 20)] {
            "" => "capture".to_owned(),
            name => name.to_owned(),
        }
    }
}

/// A store that is being loaded. Unless it is committed, nothing changes.
pub struct Draft {
    naming: Naming,
    folder: TempDir,
    lock: File,
}

impl Draft {
    pub fn begin(naming: Naming) -> Result<Self> {
        let (Naming::New(name) | Naming::Overwrite(name) | Naming::Generated(name)) = &naming;
        if record_path(name)?.exists() && matches!(naming, Naming::New(_)) {
            bail!(taken(name));
        }
        sweep()?;
        let lock = lock_file()?;
        // Where there are no locks, `sweep` does nothing either.
        let _ = lock.lock_shared();
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .rand_bytes(10)
            .tempdir_in(root()?)?;
        Ok(Self {
            naming,
            folder,
            lock,
        })
    }

    /// Where the decoded data goes.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn commit(self, prepared: Prepared) -> Result<Store> {
        fs_err::File::open(&prepared.path)?.sync_all()?;
        let record = Record {
            schema_version: RECORD_VERSION,
            loaded_at: humantime::format_rfc3339_nanos(SystemTime::now()).to_string(),
            folder: self
                .folder()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            input: prepared.record,
            warnings: prepared.warnings,
        };
        let draft = self.folder().join(DRAFT_RECORD);
        files::write_json(&draft, &record)?;
        let draft = tempfile::TempPath::try_from_path(draft)?;
        let (name, replaced) = match &self.naming {
            Naming::Overwrite(name) => {
                let replaced = Store::open(name).ok();
                draft.persist(record_path(name)?)?;
                (name.clone(), replaced)
            }
            Naming::New(name) => (
                claim(draft, [name.clone()])?.with_context(|| taken(name))?,
                None,
            ),
            Naming::Generated(name) => {
                let names = std::iter::once(name.clone())
                    .chain((2u64..).map(|copy| format!("{name}-{copy}")));
                (claim(draft, names)?.with_context(|| taken(name))?, None)
            }
        };
        let folder = self.folder.keep();
        if let Some(replaced) = replaced {
            discard(&replaced.folder);
        }
        drop(self.lock);
        Ok(Store {
            name,
            folder,
            record,
        })
    }
}

/// Moves `draft` into place under the first of `names` that is free.
fn claim(
    mut draft: tempfile::TempPath,
    names: impl IntoIterator<Item = String>,
) -> Result<Option<String>> {
    for name in names {
        match draft.persist_noclobber(record_path(&name)?) {
            Ok(()) => return Ok(Some(name)),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => {
                draft = refusal.path
            }
            Err(refusal) => {
                return Err(refusal.error).with_context(|| format!("cannot save store `{name}`"));
            }
        }
    }
    Ok(None)
}

fn taken(name: &str) -> String {
    format!(
        "there is already a store `{name}`; give `--overwrite` to replace it and its runs, or another `--name`"
    )
}

/// Removes stores, damaged or not, and their runs. If any name is unknown, none is removed.
pub fn remove(names: &[String]) -> Result<()> {
    let records: Result<Vec<_>> = names.iter().map(|name| existing_record(name)).collect();
    for (name, record) in names
        .iter()
        .zip(records?)
        .filter(|(_, record)| record.exists())
    {
        let store = Store::open(name);
        fs_err::remove_file(record)?;
        if let Ok(store) = store {
            discard(&store.folder);
        }
    }
    sweep()
}

/// What cannot be removed now is left for a later `sweep`.
fn discard(folder: &Path) {
    let _ = fs_err::remove_dir_all(folder);
}

fn lock_file() -> Result<File> {
    fs_err::create_dir_all(root()?)?;
    let mut options = fs_err::File::options();
    Ok(options
        .read(true)
        .append(true)
        .create(true)
        .open(root()?.join(LOCK))?
        .into_file())
}

/// Removes the folders that no store owns, unless a load is under way or some record cannot be read.
fn sweep() -> Result<()> {
    let lock = lock_file()?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    let stores: Result<Vec<Store>> = Store::names()?
        .iter()
        .map(|name| Store::open(name))
        .collect();
    let Ok(stores) = stores else {
        return Ok(());
    };
    let root = root()?;
    for entry in entries(&root)? {
        if entry.starts_with(FOLDER_PREFIX)
            && !entry.ends_with(super::RECORD_SUFFIX)
            && stores.iter().all(|store| store.record.folder != entry)
        {
            discard(&root.join(entry));
        }
    }
    Ok(())
}
