//! Streams that are each sound, tested against each other.

use rand_chacha::ChaCha20Rng;
use randlab::rand_core::SeedableRng;
use randlab::{Error, Request, Source, Verdict};
use randlab_testkit::{Lab, TestSource};
use serde_json::Value;

fn sound(bytes: usize, seed: u64) -> Vec<u8> {
    TestSource::Chacha20.bytes(bytes, seed)
}

/// A lab where `cat s/{seed}` gives each stream.
fn lab(streams: impl IntoIterator<Item = Vec<u8>>) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    for (seed, stream) in (1..).zip(streams) {
        lab.write(&format!("s/{seed}"), stream);
    }
    lab
}

/// The exit code, and `study.json`.
fn seeded(lab: &Lab, generator: &str, flags: &str) -> (i32, Value) {
    let mut command = lab.command();
    command.args([
        "run",
        "--suite",
        "ent",
        "--out",
        "out",
        "--generator",
        generator,
    ]);
    let ran = command.args(flags.split(' ')).output().unwrap();
    (ran.status.code().unwrap(), lab.json("out/study.json"))
}

fn names(study: &Value, verdict: &str) -> String {
    let runs = study["runs"].as_array().unwrap().iter();
    let runs = runs.filter(|run| verdict.is_empty() || run["verdict"] == verdict);
    Vec::from_iter(runs.filter_map(|run| run["name"].as_str())).join(" ")
}

#[test]
fn an_overlap_is_found_in_bytes_that_no_mixed_run_reads() {
    let cycle = sound(60_000, 1);
    let lab = lab([0, 19_000, 40_000].map(|start| cycle[start..][..20_000].to_vec()));
    let (code, study) = seeded(&lab, "/bin/cat s/{seed}", "--seeds 1..3 --bytes 20000");
    assert_eq!(
        names(&study, ""),
        "seed-1 seed-2 seed-3 interleaved across differences xors"
    );
    let finding = "The streams overlap. Seed 2 is seed 1 from byte 19,000 on.";
    assert_eq!((code, study["findings"][0].as_str()), (1, Some(finding)));
    assert_eq!(
        lab.json("out/interleaved/manifest.json")["judgement"]["findings"][0],
        finding
    );
    assert!(!names(&study, "fail").contains("seed"));
    lab.randlab("run --resume --out out")
        .exits(1)
        .says("Seed 2 is seed 1");
    lab.randlab("report out --format junit")
        .exits(0)
        .says("<failure message=\"fail: The streams overlap.");
}

#[test]
fn many_seeds_have_no_folders_and_one_that_crashes_is_named() {
    let lab = lab((0..70).map(|seed| sound(256, seed)));
    let (code, study) = seeded(&lab, "/bin/cat s/{seed}", "--seeds 1..70 --bytes 256");
    assert_eq!(
        (code, &*names(&study, "")),
        (0, "joined interleaved across differences xors")
    );
    assert_eq!(study["streams"]["bytes"], 70 * 256);
    assert!(!lab.path("out/seed-1").exists() && !lab.path("out/.randlab-scratch").exists());

    let crashing = "[ {seed} != 41 ] || kill -KILL $$; /bin/cat s/{seed}";
    let (code, study) = seeded(&lab, crashing, "--seeds 1..70 --bytes 256 --force");
    assert_eq!((code, &*names(&study, "inconclusive")), (3, "seed-41"));
    assert!(study["headline"].as_str().unwrap().contains("seed-41"));
}

#[test]
fn a_study_resumes_with_more_bytes_or_a_mended_stream_and_keeps_a_failure() {
    for count in [3, 70] {
        let lab = lab((1..count).map(|seed| sound(8192, seed)));
        let flags = format!("--seeds 1..{count} --bytes 4096");
        assert_eq!(seeded(&lab, "/bin/cat s/{seed}", &flags).0, 3);
        lab.write(&format!("s/{count}"), sound(8192, 0));
        if count == 3 {
            seeded(&lab, "/bin/cat s/{seed}", &format!("{flags} --force"));
        }
        lab.randlab("run --resume --out out").exits(0);
        lab.randlab("run --resume --out out --bytes 8192").exits(0);
        assert_eq!(lab.json("out/study.json")["streams"]["bytes"], count * 8192);
    }
    let lab = lab((0..70).map(|seed| sound(512, seed % 69)));
    let (code, study) = seeded(&lab, "/bin/cat s/{seed}", "--seeds 1..70 --bytes 512");
    assert!(
        code == 1 && study["runs"][1]["failed_at_bytes"].is_null(),
        "{study}"
    );
    lab.write("s/70", sound(512, 70));
    lab.randlab("run --resume --out out").exits(1);
}

#[test]
fn what_is_past_a_limit_or_no_set_is_refused_at_once() {
    let lab = lab([sound(100, 1)]);
    for (flags, message) in [
        (
            "--generator x{seed} --seeds 1..100001",
            "at most 100,000 seeds",
        ),
        (
            "--generator x{seed} --seeds 1..100000 --bytes 1PB",
            "the disk has",
        ),
        (
            "--generator x{seed} --seeds 1..100 --bytes all",
            "a size for each",
        ),
        ("--generator x --streams", "for a generator give `--seeds`"),
        ("s/1 --streams", "several files, or the columns of one"),
    ] {
        lab.randlab(&format!("run {flags}")).exits(2).says(message);
        assert!(!lab.path("results").exists(), "{flags}");
    }
}

#[test]
fn captures_that_are_the_same_or_correlated_are_named() {
    let lab = lab([1, 2, 1].map(|seed| sound(8000, seed)));
    lab.randlab("run s --streams --suite ent")
        .exits(1)
        .says("`s/1` and `s/3` give the same stream");

    let [a, b, mut c] = [1, 2, 3].map(|seed| sound(6000, seed));
    (2..6000).step_by(4).for_each(|at| c[at] = a[at - 2]);
    let rows = (0..6000).map(|at| format!("{},{},{}\n", a[at], b[at], c[at]));
    lab.write(
        "adc.csv",
        "left,middle,right\n".to_owned() + &String::from_iter(rows),
    );
    let run = |flags: &str| {
        lab.randlab(&format!(
            "run adc.csv --streams --format ints --bit-width 8 --suite ent --json {flags}"
        ))
    };
    let finding = run("").exits(1).json()["findings"][0].to_string();
    assert!(
        finding.contains("Column left and column right are correlated")
            && finding.contains("column right lags by 2 samples"),
        "{finding}"
    );
    assert_eq!(
        run("--column left,middle").exits(0).json()["streams"]["count"],
        2
    );
}

#[test]
fn the_many_columns_of_a_table_are_streams() {
    let lab = lab([]);
    let row = |cells: &[u8]| {
        Vec::from_iter((0..80).map(|at| cells[if at == 71 { 4 } else { at }].to_string())).join(" ")
            + "\n"
    };
    lab.write(
        "wide.txt",
        String::from_iter(sound(80 * 200, 1).chunks(80).map(row)),
    );
    let ran = lab.randlab("run wide.txt --streams --format ints --bit-width 8 --suite ent --json");
    let finding = ran.exits(1).json()["findings"][0].to_string();
    assert!(
        finding.contains("Column 5 and column 72 give the same stream"),
        "{finding}"
    );
}

#[test]
fn the_library_takes_a_function_of_the_seed_or_a_list() {
    let request = Request::new().suite("ent").bytes(256);
    let seeded = request.clone().seeds("1..200");
    let outcome = randlab::run(Source::seeded(ChaCha20Rng::seed_from_u64), &seeded).unwrap();
    assert_eq!(outcome.verdict(), Verdict::Pass, "{outcome}");

    let weak = |seed: u64| {
        let first = ((seed * 0x5_DEEC_E66D + 11) >> 16) as u32;
        Source::bytes([&first.to_le_bytes()[..], &sound(252, seed)].concat())
    };
    let outcome = randlab::run(Source::seeded(weak), &seeded).unwrap();
    assert!(
        outcome.findings()[0].starts_with("The first output follows the seed."),
        "{outcome}"
    );
    let study = serde_json::from_str(&outcome.summary_json()).unwrap();
    assert!(names(&study, "fail").contains("across"));

    let twice = Source::streams([5, 6, 5].map(ChaCha20Rng::seed_from_u64));
    let outcome = randlab::run(twice, &request).unwrap();
    assert!(
        outcome
            .to_string()
            .contains("Stream 1 and stream 3 give the same"),
        "{outcome}"
    );
    let unseeded = randlab::run(Source::seeded(ChaCha20Rng::seed_from_u64), &request);
    assert!(matches!(unseeded, Err(Error::Request(_))));
}

#[test]
fn slow_generators_that_last_for_the_time_are_compared_in_full() {
    let lab = lab([]);
    let slow = "while :; do /usr/bin/head -c 2000 /dev/urandom; /bin/sleep .1; done # {seed}";
    let mut command = lab.command();
    command.args(["run", "--generator", slow]);
    command
        .args("--seeds 1,2 --suite deep --for 2s --out out".split(' '))
        .output()
        .unwrap();
    let errors = lab.json("out/interleaved/manifest.json")["errors"].to_string();
    assert!(!errors.contains("again"), "{errors}");
    let study = lab.json("out/study.json");
    let read = [0, 1].map(|run| {
        study["runs"][run]["alone"]["input"]["bytes"]
            .as_u64()
            .unwrap()
    });
    assert!(study["streams"]["bytes"].as_u64() >= Some(read[0] + read[1]));
}
