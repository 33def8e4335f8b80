//! Files that are written whole or not at all, and versioned JSON.

use std::io::{self, Write};
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::os;
pub use crate::os::files::{
    follow_pointer, lock_folder, mode, point_to_folder, set_mode, share_folder, symlink,
    usable_name,
};

/// How the name of a file starts while it is being written.
pub const DRAFT_PREFIX: &str = ".draft-";

/// Writes a temporary file beside `path` and renames it into place.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    write_pieces(path, &[content.as_ref()])
}

pub fn write_pieces(path: &Path, pieces: &[&[u8]]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        // Left to itself, `tempfile` makes files that only their owner can read.
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder, |draft| std::fs::File::create_new(draft))?;
        pieces.iter().try_for_each(|piece| draft.write_all(piece))?;
        draft.as_file().sync_data()?;
        replace(draft.into_temp_path(), path)
    };
    write().with_context(|| format!("cannot write `{}`", path.display()))
}

/// Puts `draft` in the place of `path`, in one step.
pub fn replace(mut draft: TempPath, path: &Path) -> io::Result<()> {
    os::files::rename(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// Writes to a path that the user chose, which may be a link, a pipe or a device.
pub fn write_through(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    match fs_err::metadata(path) {
        Ok(found) if found.is_file() => write(&fs_err::canonicalize(path)?, content),
        Ok(_) => Ok(fs_err::write(path, content)?),
        Err(_) => write(path, content),
    }
}

/// Whether a stored path stays inside the folder that it is joined to.
pub fn is_plainly_relative(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(_)))
}

/// Removes a file under `folder` if it is there, and the subfolders that this leaves empty.
pub fn remove_within(folder: &Path, relative: &Path) -> Result<()> {
    match fs_err::remove_file(folder.join(relative)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        removed => removed?,
    }
    let mut subfolders = relative
        .ancestors()
        .skip(1)
        .filter(|subfolder| *subfolder != Path::new(""));
    let _ = subfolders.try_for_each(|subfolder| fs_err::remove_dir(folder.join(subfolder)));
    Ok(())
}

/// A relative path as it is stored and linked to: with `/`, on any system.
pub fn with_slashes(relative: &Path) -> String {
    Vec::from_iter(relative.iter().map(|part| part.to_string_lossy())).join("/")
}

/// The bytes that can still be written in `folder`.
pub fn free_bytes(folder: &Path) -> Result<u64> {
    os::files::free_bytes(folder)
        .with_context(|| format!("cannot tell the free space in `{}`", folder.display()))
}

/// Indented JSON with a final newline.
pub fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, to_json(value)?)
}

#[derive(Deserialize)]
struct Versioned {
    schema_version: u32,
}

/// Whether `path` is a JSON file with a `schema_version`, as all of randlab's are.
pub fn is_versioned(path: &Path) -> bool {
    fs_err::read(path).is_ok_and(|json| serde_json::from_slice::<Versioned>(&json).is_ok())
}

/// Reads a JSON file whose `schema_version` is at most `newest_version`.
pub fn read_json<T: DeserializeOwned>(path: &Path, newest_version: u32) -> Result<T> {
    let json = fs_err::read(path)?;
    let damaged = || {
        format!(
            "`{}` is damaged, or randlab did not write it",
            path.display()
        )
    };
    let Versioned { schema_version } = serde_json::from_slice(&json).with_context(damaged)?;
    ensure!(
        schema_version <= newest_version,
        "`{}` has format version {schema_version}, and this randlab reads up to {newest_version}; \
         upgrade randlab",
        path.display()
    );
    serde_json::from_slice(&json).with_context(damaged)
}
