//! Names, links, locks and free space.

use std::fs::{File, Metadata, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    GetDiskFreeSpaceExW, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::checked;

/// Makes `link` give what `target` holds. A true link takes a privilege, which a file can do without.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    match target.as_ref().is_dir() {
        true => fs_err::os::windows::fs::symlink_dir(target, link),
        false => {
            std::fs::hard_link(&target, &link).or_else(|_| fs_err::copy(target, link).map(drop))
        }
    }
}

/// Virus scanners and indexers hold a new file for a moment, so it tries for a second.
pub fn rename(draft: &Path, path: &Path) -> io::Result<()> {
    for milliseconds in (0..10).map(|doublings| 1 << doublings) {
        match std::fs::rename(draft, path) {
            Err(error) if matches!(code(&error), ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION) => {
                std::thread::sleep(Duration::from_millis(milliseconds));
            }
            renamed => return renamed,
        }
    }
    std::fs::rename(draft, path)
}

fn code(error: &io::Error) -> u32 {
    error.raw_os_error().unwrap_or_default().cast_unsigned()
}

/// A name without separators, changed if the system would not give it to a file: `aux` and
/// `COM1.json` are devices, and a final dot is dropped.
pub fn usable_name(name: &str) -> String {
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_device = ["con", "prn", "aux", "nul"].contains(&&*stem)
        || port
            .and_then(|number| number.parse().ok())
            .is_some_and(|digit: char| "0123456789¹²³".contains(digit));
    let mark = |is_needed| if is_needed { "_" } else { "" };
    [mark(is_device), name, mark(name.ends_with('.'))].concat()
}

/// Makes `pointer` stand for `folder`, for [`follow_pointer`]. It is a file with the path in it.
pub fn point_to_folder(folder: &Path, pointer: &Path) -> io::Result<()> {
    fs_err::write(
        pointer,
        dunce::simplified(folder).to_string_lossy().as_bytes(),
    )
}

/// A path to the folder that `path` is or stands for.
pub fn follow_pointer(path: PathBuf) -> PathBuf {
    std::fs::read_to_string(&path).map_or(path, PathBuf::from)
}

/// Holds a folder alone until the result is dropped, unless somebody else holds it.
pub fn lock_folder(folder: &Path) -> Result<File, TryLockError> {
    let locked = lock(folder, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY);
    locked.map_err(|error| match code(&error) {
        ERROR_LOCK_VIOLATION => TryLockError::WouldBlock,
        _ => TryLockError::Error(error),
    })
}

/// Waits until nobody holds a folder alone, and keeps it so until the result is dropped.
pub fn share_folder(folder: &Path) -> io::Result<File> {
    lock(folder, 0)
}

/// A folder cannot be locked, so each stands for one byte of a file that all the user's runs share.
fn lock(folder: &Path, flags: u32) -> io::Result<File> {
    let mut hasher = DefaultHasher::new();
    folder
        .canonicalize()?
        .to_string_lossy()
        .to_lowercase()
        .hash(&mut hasher);
    let (hash, mut place) = (hasher.finish(), OVERLAPPED::default());
    // An offset is signed, and one past it must not overflow.
    place.Anonymous.Anonymous.OffsetHigh = (hash >> 34) as u32;
    place.Anonymous.Anonymous.Offset = hash as u32;
    let path = std::env::temp_dir().join("randlab-folders.lock");
    let file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    // SAFETY: the handle is open, and synchronous, so `place` is not used after the call.
    checked(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &raw mut place) })?;
    Ok(file)
}

pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    // The name of a network share must end in a backslash.
    let name = Vec::from_iter(folder.join("").as_os_str().encode_wide().chain([0]));
    let mut free = 0;
    // SAFETY: the name ends in a zero, and the totals may be left out.
    checked(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &raw mut free, null_mut(), null_mut()) })?;
    Ok(free)
}

/// A file's permissions, as archives write them.
pub fn mode(_: &Metadata) -> u32 {
    0o644
}

/// Windows has no such permissions.
pub fn set_mode(_: &fs_err::File, _: u32) -> io::Result<()> {
    Ok(())
}
