//! One suite at a time.

use std::path::Path;
use std::process::Command;

use randlab_testkit::TestSource;
use randlab_testkit::bench::usage;

use crate::measure::{Bench, STREAM_BYTES, at_least, at_most, megabytes, middle};

pub fn deep(bench: &Bench) {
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

pub fn ent(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 512 << 20, 1);
    let theirs = usage(Command::new("ent").arg("-t").arg(&input));
    assert_eq!(theirs.exit_code, 0, "this part needs `ent`");
    let ours = bench.typical(&input, "--suite ent --jobs 1");
    println!(
        "  512 MiB: ent {:.2?}, built in {:.2?}",
        theirs.cpu, ours.cpu
    );
    at_least(
        "times as fast as ent",
        theirs.cpu.div_duration_f64(ours.cpu),
        12.0,
    );
}

pub fn fips(bench: &Bench) {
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

pub fn ais31(bench: &Bench) {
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
pub fn alphabit(bench: &Bench) {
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

pub fn streams(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 1000 * STREAM_BYTES, 1);
    let per_stream = [("nist-sts", 0.7), ("gmt-sts", 0.6)].map(|(suite, target)| {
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

/// Lengths with a large prime factor, against their nearest round neighbour.
pub fn dft(bench: &Bench) {
    let input = bench.input(TestSource::Chacha20, 101 * STREAM_BYTES, 1);
    let time = |bits: u64, streams: u64| {
        let settings = format!("tests=dft stream_bits={bits} streams={streams}");
        let settings = settings.replace(' ', " --set nist-sts.");
        let flags = format!("--suite nist-sts --jobs 1 --set nist-sts.{settings}");
        middle((0..3).map(|_| bench.run_to_any_verdict(&input, &flags))).cpu
    };
    let cases: [(u64, &[u64]); 3] = [
        (100_000, &[100_003]),
        (1_000_000, &[1_000_003, 2 * 500_009, 16 * 62_501]),
        (10_000_000, &[2 * 5_000_011]),
    ];
    for (round, awkward) in cases {
        let streams = 100_000_000 / round;
        let usual = time(round, streams);
        for &bits in awkward {
            let what = format!("{bits} bits, times as slow as {round}");
            at_most(&what, time(bits, streams).div_duration_f64(usual), 6.0);
        }
    }
}

pub fn entropy(bench: &Bench) {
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
        ("non-IID", non_iid, 120.0),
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
            300.0,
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
