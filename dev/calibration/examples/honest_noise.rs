//! Measures how often the predictors of `assess` wrongly lower the figure of honest noise.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use randlab_calibration::FIRST_REPORTED_SEED;
use randlab_calibration::honest_noise::{Kind, Trial, trial};
use strum::VariantArray;

/// Prints a Markdown table. Exits with 1 if more than one bound in 1,000 is below the true entropy.
#[derive(Parser)]
struct Args {
    /// The samples of each source
    #[arg(long, default_value_t = 100_000)]
    samples: usize,
    /// How many sources of each kind
    #[arg(long, default_value_t = 500)]
    seeds: u64,
    /// Tune on seeds below the default, and report on the others
    #[arg(long, default_value_t = FIRST_REPORTED_SEED)]
    first_seed: u64,
}

fn main() -> Result<ExitCode> {
    let Args {
        samples,
        seeds,
        first_seed,
    } = Args::parse();
    println!(
        "| Noise | Sources | Bound below the true entropy | Figure lowered below the mean entropy | Median excess of the bound |"
    );
    println!("|---|---|---|---|---|");
    let (mut wrong, mut all) = (0, 0);
    for (&kind, first) in Kind::VARIANTS
        .iter()
        .zip((first_seed..).step_by(seeds.max(1) as usize))
    {
        let trials = (first..first + seeds)
            .map(|seed| trial(kind, samples, seed))
            .collect::<Result<Vec<_>>>()?;
        let count = |is: fn(&Trial) -> bool| trials.iter().filter(|it| is(it)).count();
        let (below, lowered) = (count(Trial::is_below_truth), count(Trial::lowers_figure));
        let mut excess = Vec::from_iter(trials.iter().map(|it| it.bound - it.mean_entropy));
        excess.sort_by(f64::total_cmp);
        let median = excess.get(excess.len() / 2).unwrap_or(&0.0);
        println!("| {kind} | {seeds} | {below} | {lowered} | {median:.3} |");
        (wrong, all) = (wrong + below, all + trials.len());
    }
    Ok(ExitCode::from(u8::from(1000 * wrong > all)))
}
