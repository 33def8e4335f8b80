//! The `--tools-root` flag.

use anyhow::Result;
use randlab_adapters::Tools;
use randlab_core::Request;
use randlab_options::Command;
use randlab_system::places;

pub type ToolsRoot = crate::flags::Flags<{ Command::Tools as usize }>;

impl ToolsRoot {
    pub fn resolve(&self) -> Result<Tools> {
        let root = places::tools_root(self.0.over(Request::default())?.tools_root)?;
        Ok(Tools { root })
    }
}
