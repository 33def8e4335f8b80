//! The `randlab` command.

mod cli;
mod deps;
mod files;
mod input;
mod places;
mod plan;
mod report;
mod run;
mod store;
mod ui;
mod verdict;

fn main() {}
