//! The calibration program. It is an example so that `cargo install` finds only one binary.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use randlab_calibration::{FIRST_REPORTED_SEED, Session, Study, read_log, tables};

/// Runs randlab on seeded sources and prints how often its verdict is wrong, as Markdown.
#[derive(Parser)]
struct Arguments {
    /// The randlab binary, built for release
    binary: PathBuf,
    /// Every run is appended here, and is not repeated. Use a new log for a new binary
    #[arg(long)]
    log: PathBuf,
    /// What to run; without it the log is only tabulated
    #[arg(long, value_enum)]
    study: Option<Study>,
    /// How many seeds to take
    #[arg(long, default_value_t = 100)]
    seeds: u64,
    /// Tune on seeds below the default, and report on the others
    #[arg(long, default_value_t = FIRST_REPORTED_SEED)]
    first_seed: u64,
    /// The size of each input, in place of the study's own
    #[arg(long)]
    bytes: Option<u64>,
    /// Runs at a time, each on one thread
    #[arg(long, default_value = "1")]
    workers: NonZeroUsize,
    /// Start no run after this long: 90s, 20m, 1h
    #[arg(long)]
    budget: Option<humantime::Duration>,
    /// Stop a suite after this long; its run then counts as inconclusive
    #[arg(long)]
    timeout: Option<humantime::Duration>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let session = Session {
        binary: arguments.binary,
        log: arguments.log,
        workers: arguments.workers.get(),
        budget: arguments.budget.map(Into::into),
        timeout: arguments.timeout.map(Into::into),
    };
    if let Some(study) = arguments.study {
        let seeds = arguments.first_seed..arguments.first_seed.saturating_add(arguments.seeds);
        session.run(study.trials(seeds, arguments.bytes))?;
    }
    print!("{}", tables(&read_log(&session.log)?));
    Ok(())
}
