//! Measures the power and the false alarms of `deep`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use randlab_calibration::FIRST_REPORTED_SEED;
use randlab_calibration::deep::false_alarms;
use randlab_calibration::deep::power::{Measured, report};
use randlab_sources::zoo::{LONG, LONG_RELATIVES, Layout, MEMBERS, RELATIVES};
use strum::VariantArray;

/// Measures `deep` on seeded sources, and prints Markdown tables.
#[derive(Parser)]
enum Command {
    /// How much of each source in the zoo it takes to fail. Exits with 1 if a target is missed
    Power {
        /// Only the sources whose names hold one of these
        names: Vec<String>,
        /// Take the zoo's relatives instead
        #[arg(long)]
        relatives: bool,
        /// Run each source in all four orders of bytes and bits
        #[arg(long)]
        layouts: bool,
        /// Give up at 2 to this power of bytes, or at a source's target if that is later
        #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(10..64))]
        log2_bytes: u32,
        /// How many seeds to take, from 1
        #[arg(long, default_value_t = 3)]
        seeds: u64,
    },
    /// How often a sound source fails, and how each test's p-values are spread
    FalseAlarms {
        /// Every run is appended here, and is not repeated. Use a new log for a new build
        #[arg(long)]
        log: PathBuf,
        /// Run 2 to this power of bytes; without it the log is only tabulated
        #[arg(long, value_parser = value_parser!(u32).range(10..64))]
        log2_bytes: Option<u32>,
        /// How many seeds to take
        #[arg(long, default_value_t = 100)]
        seeds: u64,
        /// Tune on seeds below the default, and report on the others
        #[arg(long, default_value_t = FIRST_REPORTED_SEED)]
        first_seed: u64,
    },
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Power {
            names,
            relatives,
            layouts,
            log2_bytes,
            seeds,
        } => {
            let members = match relatives {
                true => RELATIVES.iter().chain(LONG_RELATIVES),
                false => MEMBERS.iter().chain(LONG),
            };
            let layouts = match layouts {
                true => Layout::VARIANTS,
                false => &[Layout::LittleEndian],
            };
            let mut all = Vec::new();
            for member in members {
                if names.is_empty() || names.iter().any(|name| member.name.contains(name)) {
                    let limit = log2_bytes.max(member.target.unwrap_or(0));
                    let measured = Measured::new(member, seeds, layouts, limit)?;
                    eprintln!(
                        "{}: {}",
                        member.name,
                        measured.finding().as_deref().unwrap_or("no finding")
                    );
                    all.push(measured);
                }
            }
            ensure!(!all.is_empty(), "no source has such a name");
            print!("{}", report(&all));
            Ok(ExitCode::from(u8::from(
                !all.iter().all(Measured::is_on_target),
            )))
        }
        Command::FalseAlarms {
            log,
            log2_bytes,
            seeds,
            first_seed,
        } => {
            if let Some(log2_bytes) = log2_bytes {
                false_alarms::calibrate(
                    &log,
                    log2_bytes,
                    first_seed..first_seed.saturating_add(seeds),
                )?;
            }
            print!("{}", false_alarms::tables(&false_alarms::read_log(&log)?));
            Ok(ExitCode::SUCCESS)
        }
    }
}
