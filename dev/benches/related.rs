//! The speed of a study of many streams, and how often a sound one raises an alarm.
//!
//! `cargo bench --bench related` times 10,000 and 100,000 streams of 1 KiB from Rust. With
//! `-- calibrate N` it runs N studies of sound streams of each of several shapes.

use std::time::Instant;

use rand_chacha::ChaCha8Rng;
use randlab::rand_core::SeedableRng;
use randlab::{Outcome, Request, Source, Verdict};

fn study(streams: u64, bytes: u64, trial: u64) -> Outcome {
    let request = Request::new()
        .suite("deep")
        .bytes(bytes)
        .seeds(format!("1..{streams}"));
    let source = Source::seeded(|seed| ChaCha8Rng::seed_from_u64(trial << 32 | seed));
    randlab::run(source, &request).unwrap()
}

fn main() {
    let trials = std::env::args()
        .skip_while(|word| word != "calibrate")
        .nth(1);
    let Some(trials) = trials.map(|count| count.parse::<u64>().unwrap()) else {
        for (streams, target) in [(10_000, 3.0), (100_000, 30.0)] {
            let start = Instant::now();
            let verdict = study(streams, 1024, 0).verdict();
            let seconds = start.elapsed().as_secs_f64();
            let met = if seconds < target { "met" } else { "missed" };
            println!(
                "{streams} streams of 1 KiB: {verdict} in {seconds:.1} s; target {target} s {met}"
            );
        }
        return;
    };
    for (streams, bytes) in [(2, 4096), (8, 1024), (100, 256), (2000, 16)] {
        let verdicts =
            Vec::from_iter((1..=trials).map(|trial| study(streams, bytes, trial).verdict()));
        let counts = [
            Verdict::Pass,
            Verdict::Suspect,
            Verdict::Fail,
            Verdict::Inconclusive,
        ]
        .map(|kind| {
            format!(
                "{} {kind}",
                verdicts.iter().filter(|&&verdict| verdict == kind).count()
            )
        });
        println!("{streams} streams of {bytes} bytes: {}", counts.join(", "));
    }
}
