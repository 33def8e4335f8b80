//! SP 800-90B in yardsticks, with its scaling and memory. An argument picks rows by name.
//!
//! Each row runs in a process of its own, so that its peak memory is its own.

use std::env;
use std::process::{Command, ExitCode};
use std::time::Duration;

use randlab_batteries::Unattended;
use randlab_batteries::sp800_90b::{self, Samples, Shuffling};
use randlab_schema::stats::entropy::{Assessed, Origin, STANDARD_SAMPLES, Track};
use randlab_testkit::TestSource;
use randlab_testkit::bench::{Usage, median, usage, yardstick};

const MOST_MEGABYTES: u64 = 300;

/// What ten times the samples may cost.
const MOST_GROWTH: f64 = 15.0;

/// Name, work, source, seeds to take the median of, and target in yardsticks.
const ROWS: [(&str, &str, TestSource, usize, f64); 6] = [
    ("non-IID", "non-iid", TestSource::Chacha20, 3, 120.0),
    (
        "non-IID, periodic data",
        "non-iid",
        TestSource::Repeat,
        1,
        400.0,
    ),
    (
        "restart, H_I estimated",
        "restart",
        TestSource::Chacha20,
        1,
        800.0,
    ),
    (
        "IID, data that fails chi-square",
        "iid",
        TestSource::Sticky,
        3,
        400.0,
    ),
    ("IID, periodic data", "iid", TestSource::Repeat, 1, 400.0),
    ("IID, good data", "iid", TestSource::Chacha20, 20, 300.0),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    if let [work, source, count, seed] = &arguments[..] {
        assess(
            work,
            source.parse().unwrap(),
            count.parse().unwrap(),
            seed.parse().unwrap(),
        );
        return ExitCode::SUCCESS;
    }
    let wanted = |name: &str| arguments.iter().all(|word| name.contains(word));
    let mut met = true;
    let mut judge = |within: bool| {
        met &= within;
        if within { "" } else { "  MISSED" }
    };

    let yardstick = yardstick();
    println!("SP 800-90B, one thread, 1,000,000 bytes; a yardstick is {yardstick:.2?}");
    for (name, work, source, seeds, target) in ROWS.into_iter().filter(|row| wanted(row.0)) {
        let (cpu, megabytes) = measure(work, source, STANDARD_SAMPLES, seeds);
        let yardsticks = cpu.div_duration_f64(yardstick);
        let mark = judge(yardsticks <= target && megabytes < MOST_MEGABYTES);
        println!(
            "{name:<40}{cpu:>9.2?}{yardsticks:>6.0} yardsticks (target {target:>4}){megabytes:>5} MB{mark}"
        );
    }
    for (name, work, source, ..) in [ROWS[0], ROWS[1], ROWS[3]] {
        if wanted(&format!("scaling {name}")) {
            let (small, _) = measure(work, source, STANDARD_SAMPLES, 3);
            let (large, megabytes) = measure(work, source, 10 * STANDARD_SAMPLES, 1);
            let growth = large.div_duration_f64(small);
            let mark = judge(growth <= MOST_GROWTH);
            println!(
                "{:<40}{large:>9.2?}{growth:>6.1} times      (target {MOST_GROWTH:>4}){megabytes:>5} MB{mark}",
                format!("{name}, x10")
            );
        }
    }
    ExitCode::from(u8::from(!met))
}

/// The median CPU time and the highest peak memory over seeds 1 to `seeds`.
fn measure(work: &str, source: TestSource, count: usize, seeds: usize) -> (Duration, u64) {
    let (mut seed, mut peak) = (0, 0);
    let cpu = median(seeds, || {
        seed += 1;
        let mut command = Command::new(env::current_exe().unwrap());
        command
            .arg(work)
            .args([source.to_string(), count.to_string(), seed.to_string()]);
        let Usage {
            exit_code,
            cpu,
            peak_bytes,
            ..
        } = usage(command.env("RAYON_NUM_THREADS", "1"));
        assert_eq!(exit_code, 0);
        peak = peak_bytes.max(peak);
        cpu
    });
    (cpu, peak / 1_000_000)
}

fn assess(work: &str, source: TestSource, count: usize, seed: u64) {
    let samples = Samples::cut(&source.bytes(count, seed), 0, 8, count).unwrap();
    let shuffling = Shuffling {
        seed: 1,
        exhaustive: false,
        budgeted: false,
    };
    if work == "iid" {
        sp800_90b::iid(&samples, shuffling, &Unattended).unwrap();
        return;
    }
    let estimates = sp800_90b::non_iid(&samples, Origin::Raw, &Unattended).unwrap();
    if let ("restart", Assessed::Varied(estimates)) = (work, estimates) {
        let h_i = estimates.min_entropy();
        sp800_90b::restart(&samples, h_i, Track::NonIid, shuffling, &Unattended).unwrap();
    }
}
