//! The command line.

mod deps;
mod example;
mod explain;
mod report;
mod store;
