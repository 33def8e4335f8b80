//! `randlab extract`.

use anyhow::Result;
use randlab_core::request::ExitPolicy;
use randlab_options::Command;
use randlab_system::{Cancel, files};

use super::exit::Exit;
use crate::flags::{Flags, PATHS};
use crate::{jobs, ui};

const EXAMPLES: &str = "\
Example:
  head -c 1000000 /dev/urandom > seed.bin
  randlab extract raw.bin --claim 2.5 --seed-file seed.bin --out bits.bin

Exit codes:
  0 written, 1 the claim fails, 2 wrong usage or unreadable input, 3 inconclusive, 130 interrupted";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("bytes", |bytes| bytes.help("How much of the input to read [default: all of a file or pipe]").help_heading("Input")))]
#[command(mut_arg(PATHS, |paths| paths.help("The raw samples: a file, a device, or `-` for standard input")))]
pub struct ExtractArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    flags: Flags<{ Command::Extract as usize }>,
}

impl ExtractArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<Exit> {
        let found = jobs::extract(&self.flags.0)?.run(None, &ui::monitor(cancel))?;
        ui::print(match self.json {
            true => files::to_json(&found)?,
            false => randlab_report::extraction::terminal(&found),
        })?;
        Ok(Exit::of(found.verdict, false, ExitPolicy::default()))
    }
}
