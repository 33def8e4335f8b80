//! Links, locks, permissions and free space.

pub use std::fs::rename;
use std::fs::{File, Metadata, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub use fs_err::os::unix::fs::symlink;

/// A name without separators, changed if the system would not give it to a file.
pub fn usable_name(name: &str) -> String {
    name.to_owned()
}

/// Makes `pointer` stand for `folder`, for [`follow_pointer`].
pub fn point_to_folder(folder: &Path, pointer: &Path) -> io::Result<()> {
    symlink(folder, pointer)
}

/// A path to the folder that `path` is or stands for.
pub fn follow_pointer(path: PathBuf) -> PathBuf {
    path
}

/// Holds a folder alone until the result is dropped, unless somebody else holds it.
pub fn lock_folder(folder: &Path) -> Result<File, TryLockError> {
    let lock = File::open(folder).map_err(TryLockError::Error)?;
    lock.try_lock().map(|()| lock)
}

/// Waits until nobody holds a folder alone, and keeps it so until the result is dropped.
pub fn share_folder(folder: &Path) -> io::Result<File> {
    let lock = File::open(folder)?;
    lock.lock_shared().map(|()| lock)
}

pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let disk = nix::sys::statvfs::statvfs(folder)?;
    let free = u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
    Ok(u64::try_from(free).unwrap_or(u64::MAX))
}

/// A file's permissions, as archives write them.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode()
}

pub fn set_mode(file: &fs_err::File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}
