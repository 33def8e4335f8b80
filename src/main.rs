//! The `randlab` command.

mod cli;
mod ui;

use randlab_common::files;
use randlab_input::{self as input, store};
use randlab_report::{self as report, compare};

fn main() -> std::process::ExitCode {
    cli::main()
}
