//! The `randlab` command.

mod cli;
mod compare;
mod deps;
mod files;
mod input;
mod places;
mod plan;
mod report;
mod run;
mod store;
mod study;
mod ui;
mod verdict;

fn main() -> std::process::ExitCode {
    cli::main()
}
