//! FIPS 140-2 through the binary, and against Debian's `rngtest`.

use std::fs::File;
use std::process::Command;

use randlab_testkit::{Lab, TestSource, metric};
use ring::digest::{SHA256, digest};
use serde_json::Value;

const SUITE: &str = "fips-140-2";

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

fn counts(result: &Value) -> [u64; 7] {
    [
        "blocks",
        "failed_blocks",
        "monobit",
        "poker",
        "runs",
        "long_run",
        "continuous",
    ]
    .map(|name| metric(result, name)["value"].as_u64().unwrap())
}

/// The SHA-256 digests of the 8-byte big-endian counters, cut to 10,000 blocks.
fn hashed_counters() -> Vec<u8> {
    let mut bytes = Vec::new();
    for counter in 0..781_251u64 {
        bytes.extend_from_slice(digest(&SHA256, &counter.to_be_bytes()).as_ref());
    }
    bytes.truncate(25_000_004);
    bytes
}

#[test]
fn a_sound_source_fails_seven_known_blocks_and_still_passes() {
    let (lab, bytes) = (lab(), hashed_counters());
    lab.write("input.bin", &bytes);
    lab.randlab(&format!("run input.bin --suite {SUITE} --out out"))
        .exits(0)
        .says("7 of 10,000 blocks failed. A perfect source fails 8.0 on average");
    let result = &lab.json("out/manifest.json")["results"][0];
    assert_eq!(counts(result), [10_000, 7, 2, 1, 3, 1, 0]);
    assert_eq!([&result["status"], &result["verdict"]], ["failed", "pass"]);

    for (block, test) in [
        (3486, "long_run"),
        (5580, "runs"),
        (5713, "monobit"),
        (7092, "monobit"),
        (7647, "runs"),
        (7942, "runs"),
        (9624, "poker"),
    ] {
        lab.write("input.bin", &bytes[2500 * block..][..2504]);
        assert_eq!(
            metric(&lab.run_suite(SUITE, "").1, test)["value"],
            1,
            "{block}"
        );
    }
}

#[test]
fn too_many_failed_blocks_fail_and_a_part_of_a_block_is_not_tested() {
    let lab = lab();
    lab.input(TestSource::Sticky, 1_250_003);
    let (code, result) = lab.run_suite(SUITE, "");
    assert_eq!((code, counts(&result)[0]), (1, 499));
    assert_eq!(result["untested_remainder_bytes"], 2_499);

    lab.input(TestSource::Chacha20, 2_503);
    let (code, result) = lab.run_suite(SUITE, "");
    assert_eq!((code, &result["skip"]["needed_bytes"]), (3, &2_504.into()));
}

#[test]
#[ignore = "needs Debian's rng-tools-debian"]
fn the_counts_are_those_of_rngtest() {
    // About half of these blocks fail each test, so a count that is off by one run would show.
    let mut marginal = TestSource::Chacha20.bytes(10_000_004, 2);
    for (index, block) in marginal[4..].chunks_mut(2500).enumerate() {
        for byte in block.iter_mut().step_by(3 + index % 4) {
            *byte = [*byte | 1, *byte & !1 | *byte >> 1 & 1][index / 4 % 2];
        }
        match index % 7 {
            0 => block[..3].fill(0),
            1 => block[2497..].fill(0xff),
            2 => block.copy_within(8..12, 12),
            _ => {}
        }
    }
    let flawed = [
        TestSource::Biased,
        TestSource::Sticky,
        TestSource::Lcg32,
        TestSource::Zeros,
    ];
    let flawed = flawed.map(|source| source.bytes(1_000_000, 1));
    let lab = lab();
    for bytes in [hashed_counters(), marginal].into_iter().chain(flawed) {
        let input = File::open(lab.write("input.bin", bytes)).unwrap();
        let output = Command::new("rngtest").stdin(input).output();
        let report = String::from_utf8(output.expect("this test needs `rngtest`").stderr).unwrap();
        let lines = report.lines().filter(|line| line.contains("FIPS 140-2"));
        let number = |line: &str| line.rsplit(' ').next().unwrap().parse().unwrap();
        let mut theirs: Vec<u64> = lines.map(number).collect();
        // It counts the blocks that passed.
        theirs[0] += theirs[1];
        assert_eq!(counts(&lab.run_suite(SUITE, "--format raw").1)[..], theirs);
    }
}
