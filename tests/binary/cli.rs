//! Usage, `plan`, `check` and completion.

use randlab_testkit::{Lab, Ran, TestSource};
use serde_json::{Value, json};

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

fn entry<'a>(plan: &'a Value, suite: &str) -> &'a Value {
    let mut suites = plan["suites"].as_array().unwrap().iter();
    suites.find(|entry| entry["suite"] == suite).unwrap()
}

#[test]
fn mistakes_are_refused_in_one_line_before_anything_is_written() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 1000);
    lab.write("empty.bin", "");
    for (arguments, message) in [
        ("input.bin --suite nist-sst", "did you mean `nist-sts`?"),
        (
            "input.bin --set nist-sts.stream=3",
            "did you mean `streams`?",
        ),
        (
            "input.bin --set nist-sts.streams=many",
            "nist-sts.streams=many",
        ),
        (
            "input.bin --set practrand.tlmax=lots",
            "practrand.tlmax=lots",
        ),
        ("input.bin --set streams=3", "SUITE.KEY=VALUE"),
        ("input.bin --detach", "need `--executor slurm`"),
        ("input.bin --executor slurm", "needs `sbatch`"),
        ("input.bin --format jpeg", "give one of raw, bits"),
        ("--generator gen-{seed}", "`--seeds 1..8`"),
        ("absent.bin", "absent.bin"),
        ("empty.bin", "empty"),
        ("", "name an input"),
    ] {
        let ran = lab
            .randlab(&format!("run {arguments}"))
            .exits(2)
            .says(message);
        assert_eq!(ran.stderr.lines().count(), 1, "{ran:?}");
        assert!(!lab.path("results").exists(), "{arguments}");
    }
}

#[test]
fn plan_states_the_size_of_every_profile() {
    let sizes = lab().randlab("plan --json").exits(0).json();
    assert_eq!(sizes["suites"].as_array().unwrap().len(), 19);
    for (suite, needed) in [
        ("nist-sts", [1_250_000, 12_500_000, 1_250_000_000]),
        ("entropy-restart", [1_000_000; 3]),
        ("practrand", [1 << 20, 1 << 26, 1 << 28]),
        ("ent", [1, 1_000_000, 1_000_000]),
        ("fips-140-2", [2_504, 2_500_004, 25_000_004]),
        ("gjrand-mcp", [10 << 20, 100 << 20, 1 << 30]),
        ("testu01-rabbit", [1 << 17, 1 << 22, 1 << 27]),
        ("borel", [1 << 13, 1 << 20, 1 << 23]),
        ("ais31-p1-t0", [393_216; 3]),
        ("ais31-p1-t1-t5", [652_500; 3]),
        ("ais31-p2", [900_000; 3]),
        ("ais31-v3", [255_000; 3]),
        ("gmt-sts", [1_250_000, 125_000_000, 125_000_000]),
    ] {
        let profiles = &entry(&sizes, suite)["profiles"];
        let stated =
            ["quick", "nist-minimum", "paper"].map(|profile| &profiles[profile]["needed_bytes"]);
        assert_eq!(json!(stated), json!(needed), "{suite}");
    }
}

#[test]
fn plan_says_what_would_run_on_an_input_and_why_the_rest_would_not() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 500_000);
    let plan = lab
        .randlab("plan --input input.bin --profile quick --json")
        .exits(0)
        .json();
    assert_eq!(entry(&plan, "ent")["engines"][0]["kind"], "builtin");
    assert_eq!(entry(&plan, "ent")["skip"], Value::Null);
    assert_eq!(entry(&plan, "nist-sts")["skip"]["needed_bytes"], 1_250_000);
    lab.randlab("plan input.bin")
        .exits(0)
        .says("randlab deps install --dependency practrand");
    assert!(!lab.path("results").exists());
}

#[test]
fn a_slow_native_engine_is_pointed_out_with_both_estimates() {
    let lab = lab();
    lab.stand_in("sts", "");
    let plan = |flags: &str| {
        lab.randlab(&format!("plan /dev/zero --suite nist-sts --json {flags}"))
            .exits(0)
            .json()
    };
    let engine = |streams: u32| {
        plan(&format!("--set nist-sts.streams={streams}"))["suites"][0]["engines"][0]["kind"]
            .clone()
    };
    assert_eq!([engine(5), engine(10)], ["native", "builtin"]);
    let hours = plan("");
    assert_eq!(hours["suites"][0]["engines"][0]["kind"], "builtin");
    assert!(
        hours["advice"][0]
            .to_string()
            .contains("the native one about 3.6 h")
    );
    assert_eq!(plan("--set nist-sts.streams=5")["advice"], json!([]));
    assert_eq!(plan("--engine native")["advice"], json!([]));
}

#[test]
fn the_tools_root_comes_before_the_path() {
    let lab = lab();
    let ent = |flags: &str| {
        let inventory = lab
            .randlab(&format!("check --json {flags}"))
            .exits(0)
            .json();
        let mut engines = inventory["engines"].as_array().unwrap().iter();
        engines
            .find(|engine| engine["dependency"] == "ent")
            .unwrap()["path"]
            .clone()
    };
    assert_eq!(ent(""), Value::Null);
    lab.stand_in("ent", "");
    assert_eq!(ent(""), json!(lab.path("bin/ent")));
    lab.stand_in("../tools/ent/bin/ent", "");
    assert_eq!(ent(""), json!(lab.path("tools/ent/bin/ent")));
    assert_eq!(ent("--tools-root elsewhere"), json!(lab.path("bin/ent")));
}

#[test]
fn the_shell_is_offered_suites_and_settings() {
    let lab = lab();
    lab.randlab("completions bash")
        .exits(0)
        .says("RANDLAB_COMPLETE");
    let complete = |words: &str| {
        let mut command = lab.command();
        command
            .env("RANDLAB_COMPLETE", "fish")
            .args(["--", "randlab"])
            .args(words.split(' '));
        Ran::from(command.output().unwrap())
    };
    complete("run --suite testu01-r").says("testu01-rabbit");
    complete("run --set practrand").says("practrand.tlmax=");
}
