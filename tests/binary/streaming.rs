//! A source that is fed straight to `deep`: `--bytes`, `--for`, Ctrl-C and `--seeds`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use randlab_testkit::{Lab, Ran, TestSource};
use serde_json::{Value, json};

const BYTES: usize = 200_000;

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, BYTES);
    lab
}

/// The bytes that `deep` tested, its status and the run's verdict.
fn deep(lab: &Lab) -> Value {
    let manifest = lab.json("out/manifest.json");
    let mut results = manifest["results"].as_array().unwrap().iter();
    let deep = results.find(|result| result["suite"] == "deep").unwrap();
    json!([deep["consumed_bytes"], deep["status"], manifest["verdict"]])
}

#[test]
fn a_live_source_is_read_once_as_far_as_asked_and_gives_what_the_file_gives() {
    let lab = lab();
    let flags =
        "--suite deep,borel --profile quick --engine builtin --bytes 150kB --out out --force";
    lab.randlab(&format!("run input.bin {flags}")).exits(0);
    let of_file = lab.json("out/manifest.json");
    lab.stand_in(
        "rng",
        "echo started >> \"$LAB/starts\"; cat input.bin; sleep 600",
    );
    lab.randlab(&format!("run --generator rng {flags}"))
        .exits(0)
        .says("deep: 128 KiB");
    let live = lab.json("out/manifest.json");
    assert_eq!(deep(&lab), json!([150_000, "passed", "pass"]));
    assert_eq!(lab.read("starts"), "started\n");
    assert_eq!(lab.json("out/plan.json")["input"]["bytes"], 8192);
    assert_eq!(live["input"]["sha256"], of_file["input"]["sha256"]);
    let metrics = |manifest: &Value| {
        let mut results = manifest["results"].as_array().unwrap().iter();
        results.find(|result| result["suite"] == "deep").unwrap()["metrics"].clone()
    };
    assert_eq!(metrics(&live), metrics(&of_file));
}

#[test]
fn a_source_that_ends_passes_only_if_no_more_was_asked_and_it_did_not_die() {
    let lab = lab();
    for (script, flags, code, verdict) in [
        ("cat input.bin", "", 0, "pass"),
        ("cat input.bin", "--bytes all", 0, "pass"),
        ("cat input.bin", "--bytes 1MB", 3, "inconclusive"),
        ("cat input.bin; exit 7", "", 3, "inconclusive"),
    ] {
        lab.stand_in("rng", script);
        lab.randlab(&format!(
            "run --generator rng --suite deep --out out --force {flags}"
        ))
        .exits(code);
        assert_eq!(
            deep(&lab),
            json!([BYTES, "passed", verdict]),
            "{script} {flags}"
        );
    }
}

#[test]
fn a_file_and_a_pipe_that_are_too_short_give_the_same_result() {
    let lab = lab();
    lab.stand_in("rng", "cat input.bin");
    for input in ["input.bin", "--generator rng"] {
        lab.randlab(&format!(
            "run {input} --suite deep --bytes 1MB --out out --force"
        ))
        .exits(3);
        let deep = &lab.json("out/manifest.json")["results"][0];
        assert_eq!(
            json!([deep["verdict"], deep["normative"]]),
            json!(["inconclusive", false])
        );
    }
}

#[test]
fn a_live_source_too_short_to_fail_does_not_pass() {
    let lab = lab();
    let command = "run --generator rng --format raw --suite deep --out out --force";
    lab.stand_in("rng", "head -c 15 input.bin");
    lab.randlab(command).exits(3).says("needs at least 16");
    lab.stand_in("rng", "head -c 16 input.bin");
    lab.randlab(command).exits(0);
}

#[test]
fn what_time_left_of_a_file_is_counted_and_planned() {
    const LONG: u64 = 1 << 40;
    let lab = lab();
    // Zeros that take no space.
    let file = std::fs::File::create(lab.path("long.bin")).unwrap();
    file.set_len(LONG).unwrap();
    lab.randlab("run long.bin --format raw --suite deep --for 10m --out out")
        .exits(1);
    let deep = &lab.json("out/manifest.json")["results"][0];
    let [tested, left] =
        ["consumed_bytes", "untested_remainder_bytes"].map(|key| deep[key].as_u64().unwrap());
    assert_eq!(tested + left, LONG);

    let planned = |flags: &str| {
        let command = format!("plan --input long.bin --format raw --jobs 2 --json {flags}");
        lab.randlab(&command).exits(0).json()["estimated_seconds"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(planned("--suite deep --for 10m").round(), 600.0);
    // The hash alone takes this long.
    assert!(planned("--suite ais31-p2") > 600.0);
}

#[test]
fn seeds_that_stay_silent_end_at_the_timeout() {
    let lab = lab();
    lab.stand_in("rng1", "cat input.bin");
    lab.stand_in("rng2", "sleep 600");
    lab.randlab("run --generator rng{seed} --seeds 1,2 --suite deep --bytes 64KiB --timeout 2s")
        .exits(3);
}

#[test]
fn ctrl_c_gives_a_whole_result_that_is_marked_and_is_no_pass() {
    let lab = lab();
    lab.stand_in("rng", "head -c 131072 input.bin; sleep 600");
    let mut command = lab.command();
    command.args("run --generator rng --suite deep --bytes 1TB --out out".split(' '));
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("deep: 128 KiB")));
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    Ran::from(child.wait_with_output().unwrap())
        .exits(130)
        .says("interrupted after 131,072 bytes");
    assert_eq!(deep(&lab), json!([131_072, "passed", "inconclusive"]));
    assert_eq!(lab.json("out/manifest.json")["interrupted"], true);
}

#[test]
fn seeds_whose_streams_are_sound_alone_fail_together_if_they_are_related() {
    let lab = lab();
    for seed in 1..=3 {
        lab.write(
            &format!("own{seed}"),
            TestSource::Chacha20.bytes(BYTES, seed),
        );
        // Each stream is the one before, three words later.
        lab.write(
            &format!("shifted{seed}"),
            &TestSource::Chacha20.bytes(BYTES, 9)[24 * seed as usize..],
        );
    }
    lab.stand_in("rng", "cat \"$1\"");
    let study = |name: &str| {
        let mut command = lab.command();
        command.args([
            "run",
            "--generator",
            &format!("rng {name}{{seed}}"),
            "--out",
            name,
        ]);
        Ran::from(
            command
                .args("--seeds 1..3 --suite deep --bytes 64KiB --json".split(' '))
                .output()
                .unwrap(),
        )
    };
    let rows = |study: &Value| {
        let runs = study["runs"].as_array().unwrap().iter();
        Vec::from_iter(runs.map(|run| format!("{} {}", run["name"], run["verdict"])))
            .join(" ")
            .replace('"', "")
    };
    assert_eq!(
        rows(&study("own").exits(0).json()),
        "seed-1 pass seed-2 pass seed-3 pass interleaved pass across pass differences pass xors pass"
    );
    let related = study("shifted")
        .exits(1)
        .says("related to each other")
        .json();
    assert!(rows(&related).starts_with("seed-1 pass seed-2 pass seed-3 pass interleaved fail"));

    lab.randlab("run --generator rng --seeds 1,2")
        .exits(2)
        .says("`{seed}`");
    lab.randlab("run --generator rng{seed} --seeds 1..1000000000000")
        .exits(2)
        .says("at most 100,000");
}

#[test]
fn a_failure_is_recorded_at_its_checkpoint_however_far_the_reader_had_come() {
    let lab = lab();
    lab.input(TestSource::Xorshift32, 2_000_000);
    lab.stand_in("rng", "cat input.bin");
    let live = lab
        .randlab("run --generator rng --suite deep --out out --json")
        .exits(1)
        .json();
    let tested = deep(&lab)[0].as_u64().unwrap().max(4096);
    let cut = lab
        .randlab(&format!(
            "run input.bin --suite deep --bytes {tested} --out cut --json"
        ))
        .exits(1)
        .json();
    assert_eq!(
        json!([live["input"]["bytes"], live["input"]["sha256"]]),
        json!([tested, cut["input"]["sha256"]])
    );
    assert_eq!(live["judgement"]["not_tested"], json!([]));
}

#[test]
fn a_long_file_that_is_hashed_as_it_is_tested_gives_the_same_results() {
    const LONG: usize = 72_000_005;
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let mut data = TestSource::Chacha20.bytes(LONG, 1);
    lab.write("input.bin", &data);
    let run = |flags: &str| {
        lab.randlab(&format!("run input.bin --engine builtin --out out {flags}"))
            .exits(0);
        let manifest = lab.json("out/manifest.json");
        let results = manifest["results"].as_array().unwrap().iter();
        let results =
            results.map(|each| json!([each["metrics"], each["untested_remainder_bytes"]]));
        let hashed_first = lab.json("out/plan.json")["input"]["bytes"].clone();
        (
            hashed_first,
            manifest["input"].clone(),
            Vec::from_iter(results),
        )
    };
    let suites = "--suite ent,borel,fips-140-2,ais31-p1-t0";
    let together = run(&format!("{suites} --jobs 1"));
    let (hashed_first, input, results) = together.clone();
    assert_eq!(hashed_first, 4 << 20);
    // In a study, each file is hashed first and then read by each suite.
    lab.write("other.bin", &data[..1000]);
    lab.randlab(&format!(
        "run input.bin other.bin --engine builtin --out study {suites}"
    ));
    assert_eq!(lab.json("study/input/plan.json")["input"], input);
    let studied = lab.json("study/input/manifest.json");
    for (index, result) in results.iter().enumerate() {
        assert_eq!(studied["results"][index]["metrics"], result[0]);
    }

    let alone = run("--suite fips-140-2 --jobs 1 --force");
    assert_eq!((&alone.0, &alone.1), (&json!(4 << 20), &input));
    assert!(results.contains(&alone.2[0]));
    assert_eq!(run(&format!("{suites} --jobs 2 --force")), together);

    assert_eq!(run(&format!("{suites} --jobs 1 --resume")), together);

    let modified = lab
        .path("input.bin")
        .metadata()
        .unwrap()
        .modified()
        .unwrap();
    data[LONG - 1] ^= 1;
    let file = std::fs::File::open(lab.write("input.bin", &data)).unwrap();
    file.set_modified(modified).unwrap();
    lab.randlab("run --resume --out out")
        .exits(2)
        .says("tested other input");
    assert_eq!(lab.json("out/manifest.json")["input"], input);
}
