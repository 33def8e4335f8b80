//! Tests that drive the binary. They are one crate, so that they link once and run side by side.
//! Those that are only for Unix use shell scripts as generators and engines.

mod assess;
#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod classic;
#[cfg(unix)]
mod cli;
#[cfg(unix)]
mod crush;
mod deep;
#[cfg(unix)]
mod deps;
#[cfg(unix)]
mod deps_real;
#[cfg(unix)]
mod endings;
#[cfg(unix)]
mod entropy;
mod explain;
#[cfg(unix)]
mod extract;
mod fips;
#[cfg(unix)]
mod generator;
#[cfg(unix)]
mod gmt;
mod health;
mod input;
mod library;
#[cfg(unix)]
mod long_runs;
mod migrating;
#[cfg(unix)]
mod native_suites;
#[cfg(unix)]
mod paper;
#[cfg(unix)]
mod related;
mod related_values;
mod report;
mod requests;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
mod run;
#[cfg(unix)]
mod slurm;
mod store;
mod stored_v1;
#[cfg(unix)]
mod streaming;
#[cfg(unix)]
mod sts;
mod study;
mod values;
#[cfg(unix)]
mod vary;
mod verdict;
