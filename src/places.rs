//! Where randlab keeps things for the user.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use randlab_adapters::Tools;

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

/// The `--tools-root` flag.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ToolsRoot {
    /// Where native engines are installed [default: $RANDLAB_TOOLS_ROOT, else ./.randlab/tools if
    /// it exists, else the user's data directory]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    tools_root: Option<PathBuf>,
}

impl ToolsRoot {
    /// Keeps the flag's meaning when the working directory changes.
    pub fn anchor(&mut self) -> Result<()> {
        self.tools_root = self
            .tools_root
            .as_ref()
            .map(std::path::absolute)
            .transpose()?;
        Ok(())
    }

    /// Takes an earlier command's flag if this one has none.
    pub fn inherit(&mut self, earlier: Self) {
        self.tools_root = self.tools_root.take().or(earlier.tools_root);
    }

    pub fn resolve(&self) -> Result<Tools> {
        let project = Path::new(PROJECT_TOOLS_ROOT);
        let chosen = (self.tools_root.clone())
            .or_else(|| variable("RANDLAB_TOOLS_ROOT"))
            .or_else(|| project.is_dir().then(|| project.to_owned()));
        let root = match chosen {
            Some(root) => root,
            None => data_dir()?.join("tools"),
        };
        Ok(Tools {
            root: std::path::absolute(root)?,
        })
    }
}

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
