//! Which files of a folder an export for a paper wrote.

use std::path::Path;

use anyhow::Result;
use randlab_system::files;

/// Where an export goes by default, in the folder of the results.
pub const PAPER: &str = "paper";

/// Lists what was written, each name ended by a NUL.
pub const INDEX: &str = ".randlab-files";

/// Removes the files of the export in `folder`, if there is one, and nothing else. The empty list
/// stays, so that the next export can take a folder in which LaTeX has left files.
pub fn remove_export(folder: &Path) -> Result<()> {
    let index = folder.join(INDEX);
    if !index.exists() {
        return Ok(());
    }
    let written = fs_err::read_to_string(&index)?;
    let written = written.split_terminator('\0').map(Path::new);
    for file in written.filter(|file| files::is_plainly_relative(file)) {
        files::remove_within(folder, file)?;
    }
    files::write(&index, "")
}
