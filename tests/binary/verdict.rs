//! The verdict through the binary, with a seeded slice of the calibration.

use std::io::Write;

use randlab_calibration::{FIRST_REPORTED_SEED, Record, Session, Study, read_log, tables};
use randlab_schema::Verdict;
use randlab_testkit::{Lab, TestSource};

const RANDLAB: &str = env!("CARGO_BIN_EXE_randlab");

fn calibrate(lab: &Lab, study: Study, seeds: u64, bytes: Option<u64>) -> Vec<Record> {
    let session = Session {
        binary: RANDLAB.into(),
        log: lab.path("log.jsonl"),
        workers: 2,
        budget: None,
        timeout: None,
    };
    let seeds = FIRST_REPORTED_SEED..FIRST_REPORTED_SEED + seeds;
    session.run(study.trials(seeds, bytes)).unwrap();
    read_log(&session.log).unwrap()
}

fn count(records: &[Record], verdict: Verdict) -> usize {
    records.iter().filter(|r| r.verdict == verdict).count()
}

#[test]
#[ignore = "a slice of the calibration, which takes half a minute"]
fn good_seeds_pass_and_every_flawed_source_fails() {
    let good = calibrate(&Lab::new(RANDLAB), Study::Quick, 20, None);
    assert_eq!(count(&good, Verdict::Fail), 0, "{}", tables(&good));
    assert!(count(&good, Verdict::Pass) >= 18, "{}", tables(&good));
    let flawed = calibrate(&Lab::new(RANDLAB), Study::Power, 1, None);
    assert_eq!(count(&flawed, Verdict::Fail), 7, "{}", tables(&flawed));
}

#[test]
fn a_calibration_goes_on_from_a_log_that_was_cut_short() {
    let lab = Lab::new(RANDLAB);
    calibrate(&lab, Study::Quick, 2, Some(10_000));
    let log = std::fs::File::options()
        .append(true)
        .open(lab.path("log.jsonl"));
    log.unwrap().write_all(b"{\"schema_ver").unwrap();
    let records = calibrate(&lab, Study::Quick, 3, Some(10_000));
    assert_eq!(records.len(), 3);
    assert!(tables(&records).contains("| `ent` alone | 10,000 | 3 | 0: 0.0% (0.0 to 70.8) |"));
}

#[test]
fn rows_that_fail_by_chance_do_not_fail_the_run() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Chacha20, 125_000);
    let (code, result) = lab.run_suite("nist-sts", "--set nist-sts.alpha=0.08");
    assert_eq!(code, 0);
    assert_eq!([&result["status"], &result["verdict"]], ["failed", "pass"]);
    let notes = lab.json("out/manifest.json")["judgement"]["notes"].to_string();
    assert!(
        notes.contains("of 188 rows; chance alone flags 15.0"),
        "{notes}"
    );
}

#[test]
fn a_handful_of_bytes_does_not_pass() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Chacha20, 4);
    let (code, result) = lab.run_suite("ent", "");
    assert_eq!(
        (code, result["verdict"].as_str()),
        (3, Some("inconclusive"))
    );
}

#[test]
fn what_failed_or_was_asked_for_but_cannot_be_weighed_is_no_pass() {
    let lab = Lab::new(RANDLAB);
    lab.write(
        "counter.bin",
        (0..=255).cycle().take(9999).collect::<Vec<u8>>(),
    );
    lab.input(TestSource::Xorshift32, 250_000);
    for (arguments, message) in [
        (
            "input.bin --test rank,frequency --set nist-sts.stream_bits=10000",
            "Rank fails its own rule",
        ),
        (
            "input.bin --test rank,frequency --set nist-sts.stream_bits=1000",
            "asked for did not run",
        ),
        (
            "counter.bin --suite entropy-non-iid --set entropy-non-iid.samples=9999",
            "fewer than 10,000 samples",
        ),
    ] {
        lab.randlab(&format!("run {arguments}"))
            .exits(3)
            .says(message);
    }
}

#[test]
fn input_that_no_suite_read_is_named() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Chacha20, 400_000);
    lab.randlab("run input.bin --suite p1-t0")
        .exits(0)
        .says("the last 6,784 bytes of the input");
}

#[test]
fn input_that_only_the_counting_suites_read_is_named() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Chacha20, 240_000);
    lab.randlab("run input.bin --suite nist-sts,ent,borel")
        .exits(0)
        .says("the last 115,000 bytes of the input, which only ent and borel read");
}

#[test]
fn a_copy_or_a_stall_fails_a_run_that_every_other_suite_passes() {
    let lab = Lab::new(RANDLAB);
    let good = TestSource::Chacha20.bytes(101_000, 1);
    let (mut copied, mut stalled) = (good.clone(), good.clone());
    copied.copy_within(1000..5000, 70_001);
    // Past the last whole sample of `gmt-sts`, whose poker test would see it.
    stalled[100_500..100_570].fill(0x35);
    for (name, data, finding) in [
        ("copied", copied, "occur more than once"),
        ("stalled", stalled, "stalls on one byte value"),
    ] {
        lab.write(&format!("study/{name}"), data);
        lab.randlab(&format!("run study/{name} --suite ent,borel"))
            .exits(0);
        // On so short an input, the serial test would see these faults too.
        lab.randlab(&format!("run study/{name} --set nist-sts.tests=frequency"))
            .exits(1)
            .says("Clear evidence of a fault, from deep")
            .says(finding);
    }
    lab.write("study/good", good);
    lab.randlab("run study")
        .exits(1)
        .says("2 of 3 inputs: copied and stalled");
}

#[test]
fn a_missing_second_engine_is_not_called_a_suite_that_did_not_run() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Chacha20, 20_000);
    lab.randlab("run input.bin --suite borel --engine both")
        .exits(3)
        .says("borel could not be run by both engines")
        .says("the engines were not compared; the native one: not installed");
}

#[test]
fn the_iid_track_neither_vouches_for_uniformity_nor_passes_what_it_cannot_weigh() {
    let lab = Lab::new(RANDLAB);
    let run = "run input.bin --suite entropy-iid --set entropy-iid.samples=20000";
    lab.input(TestSource::Noise4, 20_000);
    lab.randlab(run)
        .exits(0)
        .says("Whether the bits are uniform was not tested");

    let bytes = TestSource::Chacha20.bytes(20_000, 1).into_iter();
    lab.write(
        "input.bin",
        Vec::from_iter(bytes.map(|byte| u8::from(byte < 3))),
    );
    lab.randlab(run)
        .exits(3)
        .says("too rare for the independence test");
}
