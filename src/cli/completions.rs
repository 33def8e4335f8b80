//! `randlab completions`.

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap_complete::env::Shells;

use crate::ui;

/// The variable by which the shell's script asks randlab for candidates.
pub const VARIABLE: &str = "RANDLAB_COMPLETE";

const EXAMPLES: &str = "\
Examples:
  echo 'source <(randlab completions bash)' >> ~/.bashrc
  echo 'source <(randlab completions zsh)' >> ~/.zshrc
  echo 'randlab completions fish | source' >> ~/.config/fish/config.fish";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArgs {
    #[arg(value_parser = PossibleValuesParser::new(Shells::builtins().names()))]
    shell: String,
}

impl CompletionsArgs {
    pub fn execute(self) -> Result<()> {
        let shells = Shells::builtins();
        let shell = shells.completer(&self.shell).context("unknown shell")?;
        let mut script = Vec::new();
        shell.write_registration(VARIABLE, "randlab", "randlab", "randlab", &mut script)?;
        Ok(ui::print(String::from_utf8(script)?)?)
    }
}
