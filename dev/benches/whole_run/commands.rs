//! Many suites at once, and the commands beside `run`.

use std::fs;
use std::path::Path;
use std::process::Command;

use randlab_testkit::TestSource;
use randlab_testkit::bench::usage;

use crate::measure::{Bench, STREAM_BYTES, at_least, at_most, megabytes, middle, row};

/// The whole command on 1 GiB, its assessment and health tests included.
pub fn extract(bench: &Bench) {
    const BYTES: u64 = 1 << 30;
    let input = bench.input(TestSource::Chacha20, BYTES, 1);
    let [seed, out] = ["seed.bin", "bits.bin"].map(|name| bench.folder.path().join(name));
    fs::write(&seed, TestSource::Chacha20.bytes(1 << 16, 2)).unwrap();
    for flags in ["--bit-width 8 --claim 6", "--bit-width 1 --claim 0.5"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_randlab"));
        command.arg("extract").arg(&input).args(flags.split(' '));
        command.args(["--jobs", "1", "--seed-file"]).arg(&seed);
        let used = usage(command.arg("--out").arg(&out));
        assert_eq!(used.exit_code, 0, "nothing was extracted: {flags}");
        let speed = 8e-9 * BYTES as f64 / used.cpu.as_secs_f64();
        at_least(&format!("Gbit/s of input, {flags}"), speed, 1.0);
    }
}

pub fn assess(bench: &Bench) {
    let assess = |input: &Path, flags: &str| {
        let out = tempfile::tempdir_in(bench.folder.path()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_randlab"));
        command
            .arg("assess")
            .arg(input)
            .arg("--out")
            .arg(out.path());
        let used = usage(command.args(flags.split(' ')).args(["--jobs", "1"]));
        assert_eq!(used.exit_code, 0, "the assessment did not pass: {flags}");
        used
    };
    let restarts = bench.folder.path().join("restarts.bin");
    fs::write(&restarts, TestSource::Chacha20.bytes(1_000_000, 2)).unwrap();
    let whole = assess(
        &bench.input(TestSource::Chacha20, 1_000_000, 1),
        &format!("--claim 6 --restart {}", restarts.display()),
    );
    at_most(
        "raw data, restarts and health tests, yardsticks",
        bench.yardsticks(whole),
        700.0,
    );
    let sweep = assess(
        &bench.input(TestSource::Chacha20, 2_000_000, 1),
        "--format samples --word-size 16",
    );
    at_most(
        "a sweep of 16-bit samples, yardsticks",
        bench.yardsticks(sweep),
        3000.0,
    );
    let [few, many] = [2, 20].map(|blocks| {
        megabytes(assess(
            &bench.input(TestSource::Chacha20, blocks * 125_000, 1),
            "--bit-width 1",
        ))
    });
    at_most(
        &format!("memory for 20 blocks, as a multiple of {few:.0} MB for 2"),
        many / few,
        1.2,
    );
}

pub fn paper(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 2_500_000_000, 1);
    let used = bench.run(&input, "--suite all --profile paper --jobs 2");
    println!("  {:.1?} CPU, {:.1?} elapsed", used.cpu, used.wall);
    at_most(
        "every built-in suite on 2.5 GB, yardsticks elapsed",
        used.wall.div_duration_f64(bench.yardstick),
        8000.0,
    );
}

/// Compares what `randlab plan` expects with the time that one thread takes.
pub fn plan(bench: &Bench) {
    let cases: &[(u64, &str)] = &[
        (125_000, "all"),
        (1_250_000, "all"),
        (65_536, "deep"),
        (8_000_000, "deep"),
        (250_000_000, "deep"),
        (250_000_000, "ent,borel,fips-140-2"),
        (1_000_000, "ais31-p1-t0,ais31-p1-t1-t5,ais31-p2"),
        (12_500_000, "nist-sts"),
        (1_250_000, "nist-sts stream_bits=1000 streams=10000"),
        (1_250_000, "nist-sts stream_bits=10000 streams=1000"),
        (1_250_000, "nist-sts stream_bits=1000003 streams=5"),
        (5_000_000, "nist-sts stream_bits=10000000 streams=4"),
        (125_000_000, "nist-sts tests=frequency"),
        (12_500_000, "gmt-sts"),
        (2_500_000, "gmt-sts sample_bits=20000"),
        (12_500_000, "gmt-sts sample_bits=100000000"),
        (1_000_000, "entropy-non-iid"),
        (1_000_000, "entropy-iid"),
        (100_000, "entropy-non-iid samples=20 blocks=all"),
        (1_000_000, "entropy-restart"),
        (1_000_000, "entropy-non-iid samples=10000 blocks=all"),
    ];
    for &(bytes, case) in cases {
        let mut words = case.split(' ');
        let suites = words.next().unwrap();
        let settings: String = words
            .map(|each| format!(" --set {suites}.{each}"))
            .collect();
        let flags = format!("--suite {suites}{settings} --jobs 1");
        let input = bench.input(TestSource::Chacha20, bytes, 1);
        let mut command = Command::new(env!("CARGO_BIN_EXE_randlab"));
        command.args(["plan", "--json", "--engine", "builtin", "--input"]);
        let printed = command.arg(&input).args(flags.split(' ')).output().unwrap();
        let plan: serde_json::Value = serde_json::from_slice(&printed.stdout).unwrap();
        let planned = plan["estimated_seconds"].as_f64().unwrap();
        // Very short streams are `inconclusive`.
        let ratio = bench.run_to_any_verdict(&input, &flags).cpu.as_secs_f64() / planned;
        let what = format!("{case}, {bytes} bytes");
        row(&what, ratio, "0.5 to 2", (0.5..=2.0).contains(&ratio));
    }
}

/// Its time varies with the shuffles that the IID tests need.
pub fn default_run(bench: &Bench) {
    let run = |seed| {
        bench.run(
            &bench.input(TestSource::Chacha20, 1_250_000, seed),
            "--jobs 1",
        )
    };
    let runs = Vec::from_iter((1..=100).map(run));
    at_most(
        "every built-in suite on 1.25 MB, median, yardsticks",
        bench.yardsticks(middle(runs.iter().copied())),
        1000.0,
    );
    let yardsticks = runs.into_iter().map(|used| bench.yardsticks(used));
    at_most(
        "the same, worst of 100 seeds, yardsticks",
        yardsticks.fold(0.0, f64::max),
        3000.0,
    );
}

pub fn memory(bench: &Bench) {
    for size in [100, 2500] {
        let input = bench.input(TestSource::Chacha20, size * 1_000_000, 1);
        let used = bench.run(&input, "--suite ent,borel,p1-t0,p1-t1-t5,p2");
        at_most(
            &format!("ENT, Borel and AIS 31 on {size} MB, MB"),
            megabytes(used),
            200.0,
        );
    }
}

pub fn study(bench: &Bench) {
    let [hundred, thousand] = [100, 1000].map(|inputs| {
        let folder = bench.folder.path().join(inputs.to_string());
        fs::create_dir(&folder).unwrap();
        for seed in 0..inputs {
            let bytes = TestSource::Chacha20.bytes(STREAM_BYTES as usize, seed);
            fs::write(folder.join(format!("{seed}.bin")), bytes).unwrap();
        }
        let used = bench.run(&folder, "--suite all --jobs 2");
        println!(
            "  {inputs} inputs of 125,000 bytes: {:.2?} CPU, {:.2?} wall",
            used.cpu, used.wall
        );
        used
    });
    at_most(
        "time an input at 1,000 against 100",
        thousand.cpu.div_duration_f64(hundred.cpu) / 10.0,
        1.2,
    );
    at_most("MB at 1,000 inputs", megabytes(thousand), 300.0);
}
