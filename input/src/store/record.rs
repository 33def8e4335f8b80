//! Finding and reading stores.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use randlab_schema::text::{counted, grouped, suggestion};
use randlab_schema::{InputRecord, MANIFEST_FILE, SCHEMA_VERSION, Verdict};
use randlab_system::{Cancel, READ_BYTES};
use randlab_system::{files, places};
use ring::digest;
use serde::{Deserialize, Serialize};

/// The name of the decoded stream, in a store or a scratch folder.
pub const DECODED_FILE: &str = "input.bin";

pub const RECORD_VERSION: u32 = 1;
pub const RECORD_SUFFIX: &str = ".json";
pub const LONGEST_NAME: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub schema_version: u32,
    /// RFC 3339 in UTC, to the nanosecond, so that it sorts as text.
    pub loaded_at: String,
    /// The name of the folder that holds the data and the runs.
    pub folder: String,
    pub input: InputRecord,
    pub warnings: Vec<String>,
    /// What keeps a run on it from passing.
    #[serde(default)]
    pub errors: Vec<String>,
}

#[derive(Debug)]
pub struct Store {
    name: String,
    pub(super) folder: PathBuf,
    record: Record,
    /// A lock on the folder, shared by all who use the store and exclusive for whoever removes it.
    lock: Option<File>,
}

impl Store {
    pub fn open(name: &str) -> Result<Self> {
        let path = existing_record(name)?;
        let record: Record = files::read_json(&path, RECORD_VERSION)?;
        ensure!(
            Path::new(&record.folder).file_name() == Some(record.folder.as_ref()),
            "`{}` is damaged: it names a folder outside the stores",
            path.display()
        );
        Ok(Self {
            name: name.to_owned(),
            folder: path.with_file_name(&record.folder),
            record,
            lock: None,
        })
    }

    /// Until the result is dropped, the store cannot be removed or replaced.
    pub fn open_for_use(name: &str) -> Result<Self> {
        let mut store = Self::open(name)?;
        // A folder that is missing, or a file system without locks, leaves nothing to protect.
        store.lock = files::share_folder(&store.folder).ok();
        Ok(store)
    }

    /// Locks a store for removal, unless it is in use. `None` if it is missing or damaged.
    pub(super) fn open_for_removal(name: &str) -> Result<Option<Self>> {
        let Ok(mut store) = Self::open(name) else {
            return Ok(None);
        };
        let lock = files::lock_folder(&store.folder);
        ensure!(
            !matches!(lock, Err(TryLockError::WouldBlock)),
            "store `{name}` is in use by another randlab; wait until that has finished, or stop it"
        );
        store.lock = lock.ok();
        Ok(Some(store))
    }

    /// The store that was loaded last.
    pub fn latest() -> Result<Option<Self>> {
        let stores = Self::names()?
            .into_iter()
            .filter_map(|name| Self::open(&name).ok());
        Ok(stores.max_by(|a, b| a.record.loaded_at.cmp(&b.record.loaded_at)))
    }

    /// In alphabetical order.
    pub fn names() -> Result<Vec<String>> {
        let entries = entries(&root()?)?;
        let names = entries.iter().filter_map(|entry| {
            let name = entry.trim_start_matches('_').strip_suffix(RECORD_SUFFIX)?;
            (record_name(name) == *entry).then_some(name)
        });
        let mut names = Vec::from_iter(names.filter(|name| is_name(name)).map(str::to_owned));
        names.sort();
        Ok(names)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn input(&self) -> &InputRecord {
        &self.record.input
    }

    /// What there was to warn of when it was loaded.
    pub fn warnings(&self) -> &[String] {
        &self.record.warnings
    }

    /// RFC 3339, in UTC.
    pub fn loaded_at(&self) -> &str {
        &self.record.loaded_at
    }

    pub fn data_path(&self) -> PathBuf {
        self.folder.join(DECODED_FILE)
    }

    /// Fails unless `sha256`, the hash of the data as it is now, is the one that was loaded.
    pub fn verify(&self, sha256: &str) -> Result<()> {
        ensure!(
            sha256 == self.input().sha256,
            "store `{}` has changed on disk since it was loaded; load it again with `--overwrite`",
            self.name
        );
        Ok(())
    }

    /// Opens the data, once it has been read through and found to be what was loaded.
    pub fn open_data(&self, cancel: &Cancel) -> Result<fs_err::File> {
        let mut file = fs_err::File::open(self.data_path())?;
        let (length, expected) = (file.metadata()?.len(), self.input().bytes);
        ensure!(
            length == expected,
            "store `{}` is damaged: it has {} of its {}; load it again with `--overwrite`",
            self.name,
            grouped(length),
            counted(expected, "byte")
        );
        let (mut hash, mut block) = (digest::Context::new(&digest::SHA256), vec![0; READ_BYTES]);
        while let count @ 1.. = file.read(&mut block)? {
            cancel.check()?;
            hash.update(&block[..count]);
        }
        self.verify(&hex::encode(hash.finish()))?;
        file.rewind()?;
        Ok(file)
    }

    /// Version 0.1 loaded an archive's own bytes with only a warning, which is known by its end.
    pub fn reasons_not_to_pass(&self) -> impl Iterator<Item = String> {
        let is_archive =
            |warning: &String| warning.ends_with("extract the data to a file and test that");
        let archive = self.warnings().iter().any(is_archive).then(|| {
            format!("store `{}` holds the bytes of an archive or image, not its data; load the file again", self.name)
        });
        self.record.errors.iter().cloned().chain(archive)
    }

    /// Makes an empty folder for a run, whose name sorts after those of earlier runs.
    pub fn new_run_folder(&self) -> Result<PathBuf> {
        let runs = self.folder.join("runs");
        fs_err::create_dir_all(&runs)?;
        loop {
            let now = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
            let folder = runs.join(now.replace(':', ""));
            match fs_err::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return Ok(made.map(|()| folder)?),
            }
        }
    }

    /// Lists a run that is kept elsewhere among its own.
    pub fn link_run(&self, run: &Path) -> Result<()> {
        let run = fs_err::canonicalize(run)?;
        if !run.starts_with(fs_err::canonicalize(&self.folder)?) {
            let link = self.new_run_folder()?;
            fs_err::remove_dir(&link)?;
            files::point_to_folder(&run, &link)?;
        }
        Ok(())
    }

    /// The verdict of the newest run that has one.
    pub fn last_verdict(&self) -> Option<Verdict> {
        self.verdict_in(&self.latest_run_folder().ok()??)
    }

    /// The folder of the newest run that has a verdict.
    pub fn latest_run_folder(&self) -> Result<Option<PathBuf>> {
        let folder = self.folder.join("runs");
        let names = entries(&folder)?;
        let mut runs = names
            .iter()
            .rev()
            .map(|name| files::follow_pointer(folder.join(name)));
        Ok(runs.find(|run| self.verdict_in(run).is_some()))
    }

    /// A linked folder may since have been used for other input.
    fn verdict_in(&self, run: &Path) -> Option<Verdict> {
        #[derive(Deserialize)]
        struct Judged {
            verdict: Verdict,
            input: InputRecord,
        }

        let judged: Judged = files::read_json(&run.join(MANIFEST_FILE), SCHEMA_VERSION).ok()?;
        (judged.input.sha256 == self.input().sha256).then_some(judged.verdict)
    }
}

pub fn root() -> Result<PathBuf> {
    Ok(std::path::absolute(places::data_dir()?.join("stores"))?)
}

/// The sorted names in a folder, which need not exist.
pub fn entries(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if folder.exists() {
        for entry in fs_err::read_dir(folder)? {
            names.extend(entry?.file_name().into_string());
        }
    }
    names.sort();
    Ok(names)
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || "._-".contains(character)
}

fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_name_character)
}

pub fn record_path(name: &str) -> Result<PathBuf> {
    ensure!(
        is_name(name),
        "`{name}` cannot name a store; use up to {LONGEST_NAME} letters, digits, `.`, `_` and `-`, \
         starting with a letter or digit"
    );
    Ok(root()?.join(record_name(name)))
}

/// Where the system reserves a name, it gets a `_` in front, with which no store's name starts.
fn record_name(name: &str) -> String {
    files::usable_name(&format!("{name}{RECORD_SUFFIX}"))
}

pub fn existing_record(name: &str) -> Result<PathBuf> {
    let path = record_path(name)?;
    ensure!(
        path.exists(),
        "there is no store `{name}`; {}",
        suggestion(name, Store::names()?)
    );
    Ok(path)
}
