//! Where randlab keeps things for the user.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The tools root of a project, taken if it exists.
const PROJECT_TOOLS_ROOT: &str = ".randlab/tools";

/// `RANDLAB_DATA_DIR`, or else the user's data directory.
pub fn data_dir() -> Result<PathBuf> {
    variable("RANDLAB_DATA_DIR")
        .or_else(|| {
            Some(
                directories::ProjectDirs::from("", "", "randlab")?
                    .data_dir()
                    .to_owned(),
            )
        })
        .context("there is no home directory; set `RANDLAB_DATA_DIR`")
}

/// Where native engines are installed: `chosen`, else `RANDLAB_TOOLS_ROOT`, else the project's
/// folder, else the user's. The path is absolute.
pub fn tools_root(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let project = Path::new(PROJECT_TOOLS_ROOT);
    let chosen = chosen
        .or_else(|| variable("RANDLAB_TOOLS_ROOT"))
        .or_else(|| project.is_dir().then(|| project.to_owned()));
    let root = match chosen {
        Some(root) => root,
        None => data_dir()?.join("tools"),
    };
    Ok(std::path::absolute(root)?)
}

/// A path from the environment, unless it is unset or empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
