//! Tests that drive the binary. They are one crate, so that they link once and run side by side.

mod assess;
mod browser;
mod classic;
mod cli;
mod deep;
mod deps;
mod deps_real;
mod entropy;
mod explain;
mod generator;
mod gmt;
mod input;
mod library;
mod native_suites;
mod report;
mod requests;
mod resume;
mod run;
mod slurm;
mod store;
mod stored_v1;
mod streaming;
mod sts;
mod study;
mod verdict;
