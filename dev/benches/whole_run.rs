//! The speed and memory targets, measured on the whole `randlab run` process.
//!
//! `cargo bench --bench whole_run [-- PART...]`, where a part is `deep`, `ent`, `fips`, `ais31`,
//! `alphabit`, `streams`, `entropy`, `default`, `assess`, `extract`, `paper`, `plan`, `memory` or
//! `study`. It needs GNU `time`, Debian's `ent` and `rngtest`, TestU01, and 5 GB of temporary
//! space.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use randlab_testkit::TestSource;
use randlab_testkit::bench::{Usage, usage, yardstick};
use tempfile::TempDir;

const STREAM_BYTES: u64 = 125_000;

type Part = fn(&Bench);

fn main() {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: &[(&str, Part)] = &[
        ("deep", deep),
        ("ent", ent),
        ("fips", fips),
        ("ais31", ais31),
        ("alphabit", alphabit),
        ("streams", streams),
        ("entropy", entropy),
        ("default", default_run),
        ("assess", assess),
        ("extract", extract),
        ("paper", paper),
        ("plan", plan),
        ("memory", memory),
        ("study", study),
    ];
    for &(name, part) in parts {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            let bench = Bench {
                folder: tempfile::tempdir().unwrap(),
                yardstick: yardstick(),
            };
            println!("\n{name} (one yardstick is {:.2?})", bench.yardstick);
            part(&bench);
        }
    }
}

struct Bench {
    folder: TempDir,
    yardstick: Duration,
}

impl Bench {
    fn input(&self, source: TestSource, bytes: u64, seed: u64) -> PathBuf {
        let path = self.folder.path().join("input.bin");
        let mut file = File::create(&path).unwrap();
        io::copy(&mut source.reader(seed).take(bytes), &mut file).unwrap();
        file.sync_all().unwrap();
        path
    }

    fn run(&self, input: &Path, flags: &str) -> Usage {
        let used = self.run_to_any_verdict(input, flags);
        assert_eq!(used.exit_code, 0, "the run was not whole: {flags}");
        used
    }

    fn run_to_any_verdict(&self, input: &Path, flags: &str) -> Usage {
        let out = tempfile::tempdir_in(self.folder.path()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_randlab"));
        command.arg("run").arg(input).arg("--out").arg(out.path());
        usage(
            command
                .args(["--engine", "builtin", "--exit-zero"])
                .args(flags.split(' ')),
        )
    }

    /// The run with the middle CPU time of three.
    fn typical(&self, input: &Path, flags: &str) -> Usage {
        middle((0..3).map(|_| self.run(input, flags)))
    }

    fn yardsticks(&self, used: Usage) -> f64 {
        used.cpu.div_duration_f64(self.yardstick)
    }
}

fn middle(runs: impl Iterator<Item = Usage>) -> Usage {
    let mut runs: Vec<Usage> = runs.collect();
    runs.sort_by_key(|used| used.cpu);
    runs[runs.len() / 2]
}

fn megabytes(used: Usage) -> f64 {
    used.peak_bytes as f64 / 1e6
}

fn at_most(what: &str, figure: f64, target: f64) {
    row(what, figure, &format!("at most {target}"), figure <= target);
}

fn at_least(what: &str, figure: f64, target: f64) {
    row(
        what,
        figure,
        &format!("at least {target}"),
        figure >= target,
    );
}

fn row(what: &str, figure: f64, target: &str, met: bool) {
    println!(
        "  {what:62}{figure:10.2}  {target:14}{}",
        if met { "" } else { "MISSED" }
    );
}

fn deep(bench: &Bench) {
    const ONE_THREAD: &str = "--suite deep --jobs 1";
    for (what, bytes, target) in [("4 kB", 4096, 20.0), ("1 MiB", 1 << 20, 100.0)] {
        let used = bench.typical(&bench.input(TestSource::Chacha20, bytes, 1), ONE_THREAD);
        at_most(
            &format!("{what}, yardsticks"),
            bench.yardsticks(used),
            target,
        );
    }
    let input = bench.input(TestSource::Chacha20, 4 << 30, 1);
    let [one, two] = [ONE_THREAD, "--suite deep --jobs 2"].map(|flags| bench.run(&input, flags));
    at_most(
        "4 GiB, yardsticks a GiB",
        bench.yardsticks(one) / 4.0,
        600.0,
    );
    // Even with `--jobs 1` a second thread reads and hashes, so one thread's time is the CPU time.
    let speed_up = one.cpu.div_duration_f64(two.wall);
    at_least("two threads against one", speed_up, 1.85);
    // Amdahl's law, solved for that share (Karp and Flatt). The hash runs beside the tests.
    at_most(
        "percent that cannot be split",
        100.0 * (2.0 / speed_up - 1.0),
        5.0,
    );
    let long = bench.run(
        Path::new("/dev/urandom"),
        "--suite deep --jobs 2 --bytes 64GiB --keep-going",
    );
    // The kernel's time to make the bytes is not the battery's.
    let making =
        usage(Command::new("dd").args(["if=/dev/urandom", "of=/dev/null", "bs=1M", "count=1024"]));
    let each = bench.yardsticks(long) / 64.0 - bench.yardsticks(making);
    at_most("64 GiB, yardsticks a GiB", each, 300.0);
    at_most("MB at 64 GiB", megabytes(long), 600.0);
}

fn ent(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 1 << 30, 1);
    let theirs = usage(Command::new("ent").arg("-t").arg(&input));
    assert_eq!(theirs.exit_code, 0, "this part needs `ent`");
    let ours = bench.typical(&input, "--suite ent --jobs 1");
    println!("  1 GiB: ent {:.2?}, built in {:.2?}", theirs.cpu, ours.cpu);
    at_least(
        "times as fast as ent",
        theirs.cpu.div_duration_f64(ours.cpu),
        10.0,
    );
}

fn fips(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 250_000_004, 1);
    let script = ["-c", r#"exec rngtest < "$0""#];
    let theirs = usage(Command::new("sh").args(script).arg(&input));
    // Some of 100,000 sound blocks are sure to fail.
    assert_eq!(theirs.exit_code, 1, "this part needs `rngtest`");
    let ours = bench.typical(&input, "--suite fips-140-2 --jobs 1");
    println!(
        "  100,000 blocks: rngtest {:.2?}, built in {:.2?}",
        theirs.cpu, ours.cpu
    );
    at_least(
        "times as fast as rngtest",
        theirs.cpu.div_duration_f64(ours.cpu),
        20.0,
    );
}

fn ais31(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 900_000, 1);
    for suite in ["ais31-p1-t0", "ais31-p1-t1-t5", "ais31-p2", "ais31-v3"] {
        let used = bench.typical(&input, &format!("--suite {suite} --jobs 1"));
        at_most(
            &format!("{suite}, yardsticks"),
            bench.yardsticks(used),
            20.0,
        );
    }
}

/// Against the library, which must be installed.
fn alphabit(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 128 << 20, 1);
    for suite in ["testu01-alphabit", "testu01-block-alphabit"] {
        let ours = bench.typical(&input, &format!("--suite {suite} --jobs 1"));
        let mut native = Command::new(env!("CARGO_BIN_EXE_randlab"));
        native
            .arg("run")
            .arg(&input)
            .current_dir(bench.folder.path());
        let theirs = usage(native.args(["--suite", suite, "--engine", "native"]));
        assert_eq!(theirs.exit_code, 0, "this part needs TestU01");
        let times = theirs.cpu.div_duration_f64(ours.cpu);
        at_least(&format!("{suite}, times as fast as TestU01"), times, 10.0);
    }
}

/// The whole command on 1 GiB, its assessment and health tests included.
fn extract(bench: &Bench) {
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

fn streams(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 1000 * STREAM_BYTES, 1);
    let per_stream = [("nist-sts", 1.0), ("gmt-sts", 0.7)].map(|(suite, target)| {
        let [one, two] =
            [1, 2].map(|jobs| bench.typical(&input, &format!("--suite {suite} --jobs {jobs}")));
        at_most(
            &format!("{suite}, yardsticks a stream at 1,000"),
            bench.yardsticks(one) / 1000.0,
            target,
        );
        at_least(
            &format!("{suite}, two threads against one"),
            one.wall.div_duration_f64(two.wall),
            1.8,
        );
        two.cpu / 1000
    });

    let input = bench.input(TestSource::Chacha20, 10_000 * STREAM_BYTES, 1);
    let paper = bench.run(&input, "--suite nist-sts --profile paper --jobs 2");
    let growth = (paper.cpu / 10_000).div_duration_f64(per_stream[0]);
    at_most(
        "nist-sts, time a stream at 10,000 against 1,000",
        growth,
        1.1,
    );
    at_most("nist-sts, MB at 10,000 streams", megabytes(paper), 150.0);
    let both = paper.wall
        + bench
            .run(&input, "--suite gmt-sts --profile paper --jobs 2")
            .wall;
    println!("  both at the paper size on two cores: {both:.1?}");

    let input = bench.input(TestSource::Chacha20, 100 * STREAM_BYTES, 1);
    let large = bench.run(
        &input,
        "--suite gmt-sts --set gmt-sts.sample_bits=100000000",
    );
    at_most(
        "gmt-sts, MB for a sample of 10^8 bits",
        megabytes(large),
        2500.0,
    );
}

fn assess(bench: &Bench) {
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

fn entropy(bench: &Bench) {
    let run = |source, samples: u64, seed, suite: &str| {
        let input = bench.input(source, samples, seed);
        bench.run(
            &input,
            &format!("--suite {suite} --jobs 1 --set {suite}.samples={samples}"),
        )
    };
    let non_iid = run(TestSource::Chacha20, 1_000_000, 1, "entropy-non-iid");
    let periodic = run(TestSource::Repeat, 1_000_000, 1, "entropy-non-iid");
    let restart = bench.run(
        &bench.input(TestSource::Chacha20, 1_000_000, 1),
        "--suite entropy-restart --jobs 1 --set entropy-restart.h_i=7.128",
    );
    let rows = [
        ("non-IID", non_iid, 160.0),
        ("non-IID, periodic data", periodic, 400.0),
        ("restart, with H_I given", restart, 800.0),
        (
            "IID, data that fails chi-square",
            run(TestSource::Sticky, 1_000_000, 1, "entropy-iid"),
            400.0,
        ),
        (
            "IID, good data, median of 20 seeds",
            middle((1..=20).map(|seed| run(TestSource::Chacha20, 1_000_000, seed, "entropy-iid"))),
            400.0,
        ),
    ];
    for (what, used, target) in rows {
        at_most(
            &format!("{what}, yardsticks"),
            bench.yardsticks(used),
            target,
        );
    }
    at_most(
        "MB, the most of these",
        rows.map(|(_, used, _)| megabytes(used))
            .into_iter()
            .fold(0.0, f64::max),
        300.0,
    );
    let tenfold = run(TestSource::Chacha20, 10_000_000, 1, "entropy-non-iid");
    at_most(
        "non-IID, cost of ten times the samples",
        tenfold.cpu.div_duration_f64(non_iid.cpu),
        15.0,
    );
}

fn paper(bench: &Bench) {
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
fn plan(bench: &Bench) {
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
fn default_run(bench: &Bench) {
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

fn memory(bench: &Bench) {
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

fn study(bench: &Bench) {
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
