//! Measures `deep` on the zoo.

use clap::Parser;
use randlab_calibration::deep::run;
use randlab_sources::zoo::{Layout, MEMBERS, RELATIVES};

/// Prints where `deep` fails each source, and why.
#[derive(Parser)]
struct Arguments {
    /// Only the sources whose names hold one of these
    names: Vec<String>,
    /// Give up at 2 to this power of bytes
    #[arg(long, default_value_t = 24)]
    limit: u32,
    /// How many seeds to take, from 1
    #[arg(long, default_value_t = 1)]
    seeds: u64,
    /// How the words are written
    #[arg(long, default_value_t)]
    layout: Layout,
}

fn main() {
    let Arguments {
        names,
        limit,
        seeds,
        layout,
    } = Arguments::parse();
    for member in MEMBERS.iter().chain(RELATIVES) {
        if !names.is_empty() && !names.iter().any(|name| member.name.contains(name)) {
            continue;
        }
        for seed in 1..=seeds {
            let mut stream = member.stream(seed).written(layout);
            let stats = run(|chunk| stream.fill(chunk), 1 << limit);
            let size = |size: Option<u32>| size.map_or("-".to_owned(), |size| size.to_string());
            let strongest = stats.checkpoints.last().and_then(|last| last.strongest);
            println!(
                "{:26} {:>2} (target {:>2}) {} {}",
                member.name,
                size(stats.failed_at_bytes.map(u64::ilog2)),
                size(member.target),
                strongest.map_or(String::new(), |(test, p)| format!(
                    "{test} 1e{:.0}",
                    p.log10()
                )),
                stats
                    .causes
                    .first()
                    .map_or(String::new(), |cause| cause.finding.sentence()),
            );
        }
    }
}
