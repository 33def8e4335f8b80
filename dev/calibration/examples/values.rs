//! Prints how often `deep` fails sound dice, floats, samplers, draws and tokens, as Markdown.

use anyhow::Result;
use clap::Parser;
use randlab_calibration::{FIRST_REPORTED_SEED, values};

#[derive(Parser)]
struct Arguments {
    /// Runs of 48 values of each kind. There are half as many of 500, a tenth of 10,000 and a
    /// hundredth of 200,000
    #[arg(long, default_value_t = 300)]
    runs: u64,
    /// Tune on seeds below the default, and report on the others
    #[arg(long, default_value_t = FIRST_REPORTED_SEED)]
    first_seed: u64,
}

fn main() -> Result<()> {
    let Arguments { runs, first_seed } = Arguments::parse();
    let sizes = [
        (48, runs),
        (500, runs / 2),
        (10_000, runs / 10),
        (200_000, runs / 100),
    ];
    print!("{}", values::table(&sizes, first_seed)?);
    Ok(())
}
