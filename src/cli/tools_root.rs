//! The `--tools-root` flag.

use std::path::PathBuf;

use anyhow::Result;
use randlab_adapters::Tools;
use randlab_system::places;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ToolsRoot {
    /// Where native engines are installed [default: $RANDLAB_TOOLS_ROOT, else ./.randlab/tools if
    /// it exists, else the user's data directory]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub tools_root: Option<PathBuf>,
}

impl ToolsRoot {
    pub fn resolve(&self) -> Result<Tools> {
        Ok(Tools {
            root: places::tools_root(self.tools_root.clone())?,
        })
    }
}
