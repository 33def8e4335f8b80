//! The command line: one module a command, and the one place that turns errors into exit codes.

mod assess;
mod check;
mod compare;
mod completions;
mod deps;
mod example;
mod exit;
mod explain;
mod extract;
mod inputs;
mod launch;
mod plan;
mod report;
mod run;
mod store;
mod tools_root;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::CompleteEnv;
use exit::Exit;
use launch::Launch;
use randlab_core::executor::slurm;
use randlab_system::Cancel;

use crate::{files, ui};

const EXAMPLES: &str = "\
Examples:
  randlab example-run                      see a good and a flawed source side by side
  randlab run capture.bin                  test a file with every suite that can run
  randlab run --input /dev/urandom --profile quick
  randlab assess noise.bin --claim 0.8     test a noise source's entropy claim
  randlab plan --input capture.bin         see what would run, and for how long
  randlab deps install                     add the native engines";

/// Tells whether a random source is sound, by every standard battery, with one command.
#[derive(Parser)]
#[command(name = "randlab", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Test a file, a device, a pipe or a program's output
    #[command(alias = "local-run")]
    Run(Box<run::RunArgs>),
    /// Estimate a noise source's min-entropy by SP 800-90B, and test a claim against it
    Assess(Box<assess::AssessArgs>),
    /// Give the cutoffs of SP 800-90B's health tests for a claim, and run them on an input
    Health(Box<assess::HealthArgs>),
    /// Hash raw noise into uniform bits, once its entropy claim has been tested
    Extract(Box<extract::ExtractArgs>),
    /// Give the entropy that comes out of a conditioning component
    Conditioning(assess::ConditioningArgs),
    /// Show what each suite needs, or what would run on an input
    Plan(Box<plan::PlanArgs>),
    /// Show which engines are installed, where, and in which version
    Check(check::CheckArgs),
    /// List, install and remove the native engines
    Deps(Box<deps::DepsArgs>),
    /// Say what a suite or a test measures, and what a failure suggests
    Explain(explain::ExplainArgs),
    /// Make a run's report again, or its tables and figures for a paper
    Report(report::ReportArgs),
    /// Put finished runs side by side
    Compare(compare::CompareArgs),
    /// Test a good and a flawed source, and show the difference
    ExampleRun(example::ExampleArgs),
    /// Decode a capture once, and keep it under a name
    Load(store::LoadArgs),
    /// List the stores
    Ls(store::LsArgs),
    /// Print a store as bits, hex or raw bytes
    Cat(store::CatArgs),
    /// Remove stores and their runs
    Rm(store::RmArgs),
    /// Remove every store and its runs
    RmAll(store::RmAllArgs),
    /// Print the script that sets up completion in a shell
    Completions(completions::CompletionsArgs),
    /// What Slurm starts on a node
    #[command(hide = true)]
    RunTask {
        list: PathBuf,
        #[arg(long, env = "SLURM_ARRAY_TASK_ID")]
        index: usize,
    },
}

impl Command {
    fn execute(self, launch: &Launch, cancel: &Cancel) -> Result<Exit> {
        match self {
            Self::Run(args) => return args.execute(launch, cancel),
            Self::Assess(args) => return args.execute(launch, cancel),
            Self::Health(args) => return args.execute(cancel),
            Self::Extract(args) => return args.execute(cancel),
            Self::Conditioning(args) => args.execute()?,
            Self::Plan(args) => args.execute(cancel)?,
            Self::Check(args) => return args.execute(cancel),
            Self::Deps(args) => return args.execute(cancel),
            Self::Explain(args) => args.execute()?,
            Self::Report(args) => args.execute(cancel)?,
            Self::Compare(args) => args.execute(cancel)?,
            Self::ExampleRun(args) => args.execute(launch, cancel)?,
            Self::Load(args) => args.execute(cancel)?,
            Self::Ls(args) => args.execute()?,
            Self::Cat(args) => args.execute(cancel)?,
            Self::Rm(args) => args.execute()?,
            Self::RmAll(args) => args.execute(cancel)?,
            Self::Completions(args) => args.execute()?,
            Self::RunTask { list, index } => slurm::run_task(&list, index, cancel)?,
        }
        Ok(Exit::Success)
    }
}

/// The whole `randlab` command, for a program that stands in for it. It prints, handles signals and
/// may exit, and otherwise gives the exit code. `launcher` has the words that start that program on
/// a Slurm node, or none for this executable.
pub fn command(launcher: Vec<String>, arguments: Vec<OsString>) -> u8 {
    let exit = execute(&Launch {
        program: launcher,
        arguments,
    });
    // Only a Rust executable does this by itself as it ends.
    let _ = io::stdout().flush();
    exit as u8
}

fn execute(launch: &Launch) -> Exit {
    let completed = CompleteEnv::with_factory(Cli::command)
        .var(completions::VARIABLE)
        .try_complete(launch.words(), std::env::current_dir().ok().as_deref());
    if completed.unwrap_or_else(|error| error.exit()) {
        return Exit::Success;
    }
    let command = Cli::parse_from(launch.words()).command;
    let cancel = Cancel::default();
    match randlab_system::signals::cancel_on_interrupt(&cancel)
        .map_err(Into::into)
        .and_then(|()| command.execute(launch, &cancel))
    {
        Ok(code) => code,
        Err(_) if cancel.is_requested() => {
            ui::note("interrupted");
            Exit::Interrupted
        }
        Err(error) => {
            ui::error(format!("{error:#}"));
            Exit::Usage
        }
    }
}

/// Prints a rendering, or writes it without colour to the file of an `--out` flag.
fn deliver(text: &str, out: Option<&Path>) -> Result<()> {
    match out.filter(|&out| out != Path::new("-")) {
        Some(out) => files::write_through(out, anstream::adapter::strip_str(text).to_string()),
        None => Ok(ui::print(text)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
