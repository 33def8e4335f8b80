//! Values a second of CPU time through `deep`: from text, from an array and from a closure.
//!
//! `cargo bench --bench values [-- COUNT]`. It takes 100 values, and then COUNT or 10^8.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use rand_chacha::ChaCha8Rng;
use randlab::rand_core::{Rng, SeedableRng};
use randlab::{Request, Source, Value, Verdict};
use randlab_testkit::bench::cpu_time;

/// In millions a second, from a long array.
const RANGE_TARGET: f64 = 20.0;
const LAW_TARGET: f64 = 5.0;

/// Prints a row, and returns the speed from an array.
fn time<T: Value + ToString>(
    name: &str,
    request: Request,
    count: usize,
    sample: fn(u64) -> T,
) -> f64 {
    let request = request.suite("deep");
    let samples = || {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        move || sample(rng.next_u64())
    };
    let seconds = |source: Source| {
        let run = || {
            assert_eq!(
                randlab::run(source, &request).unwrap().verdict(),
                Verdict::Pass
            )
        };
        cpu_time(run).as_secs_f64()
    };
    let values = Vec::from_iter(std::iter::repeat_with(samples()).take(count));
    let mut file = BufWriter::new(tempfile::NamedTempFile::new().unwrap());
    (values.iter()).for_each(|value| writeln!(file, "{}", value.to_string()).unwrap());
    let file = file.into_inner().unwrap();
    let sources = [
        Source::path(file.path()),
        Source::values(&values),
        Source::calls(count, samples()),
    ];
    let times = sources.map(seconds);
    let [text, array, calls] = times.map(|seconds| format!("{seconds:.3} s"));
    let speed = count as f64 / times[1] / 1e6;
    println!("{name:12}{count:>11}{text:>11}{array:>11}{calls:>11}{speed:>10.1}");
    speed
}

fn main() -> ExitCode {
    let long = std::env::args()
        .find_map(|word| word.parse().ok())
        .unwrap_or(100_000_000);
    let wait = |word: u64| -((word >> 11) as f64 / (1u64 << 53) as f64).ln();
    println!(
        "{:12}{:>11}{:>11}{:>11}{:>11}{:>10}",
        "kind", "values", "text", "array", "closure", "M/s"
    );
    let [_, speeds] = [100, long].map(|count| {
        let (range, law) = (
            |range| Request::new().range(range),
            Request::new().distribution("exponential(1)"),
        );
        [
            time("dice", range("1..6"), count, |word| (word % 6 + 1) as u8) / RANGE_TARGET,
            time("a million", range("0..999999"), count, |word| {
                (word % 1_000_000) as u32
            }) / RANGE_TARGET,
            time("exponential", law, count, wait) / LAW_TARGET,
        ]
    });
    ExitCode::from(u8::from(speeds.iter().any(|&share| share < 1.0)))
}
