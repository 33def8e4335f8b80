//! `--resume` loses nothing, and says what stands in its way.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use randlab_testkit::{Lab, Ran, TestSource, fixture};

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    for (name, seed) in [("a.bin", 1), ("b.bin", 2)] {
        lab.write(name, TestSource::Chacha20.bytes(125_000, seed));
    }
    lab
}

#[test]
fn finished_runs_of_a_study_are_left_alone() {
    let lab = lab();
    lab.randlab("run a.bin b.bin --suite ent,borel --out out")
        .exits(0);
    let identity = |run: &str| {
        ["manifest.json", "report.html", "plan.json"].map(|file| {
            let metadata = fs::metadata(lab.path(&format!("out/{run}/{file}"))).unwrap();
            (metadata.ino(), metadata.modified().unwrap())
        })
    };
    let (before, study) = ([identity("a"), identity("b")], lab.read("out/study.json"));
    fs::remove_file(lab.path("out/b/tasks/ent.json")).unwrap();
    lab.randlab("run --resume --out out")
        .exits(0)
        .says("3 of 4 suites are already done");
    assert!(identity("a") == before[0] && identity("b") != before[1]);
    assert_eq!(lab.read("out/study.json"), study);
}

#[test]
fn a_resume_that_is_refused_or_cannot_write_keeps_the_earlier_results() {
    let lab = lab();
    lab.randlab("run a.bin b.bin --suite ent --out out")
        .exits(0);
    fs::remove_file(lab.path("out/a/summary.csv")).unwrap();
    // Under this limit the plans can be written and the reports cannot.
    let mut limited = Command::new("/bin/sh");
    limited
        .current_dir(lab.path(""))
        .env_clear()
        .env("RANDLAB_TOOLS_ROOT", lab.path("tools"))
        .env("PATH", lab.path("bin"));
    limited.args([
        "-c",
        "ulimit -f 8; exec \"$0\" run --resume --out out",
        env!("CARGO_BIN_EXE_randlab"),
    ]);
    Ran::from(limited.output().unwrap())
        .exits(3)
        .says("cannot write")
        .says("too large");
    for file in [
        "a/manifest.json",
        "a/report.html",
        "b/manifest.json",
        "study.json",
        "study.html",
    ] {
        assert!(lab.path("out").join(file).exists(), "{file}");
    }
    lab.randlab("run --resume --out out").exits(0);
    assert!(lab.path("out/a/summary.csv").exists());
}

#[test]
fn a_deleted_artifact_is_made_again_and_a_damaged_plan_is_named() {
    let lab = lab();
    lab.randlab("run a.bin --suite nist-sts,ent --test frequency --out out")
        .exits(0);
    fs::remove_file(lab.path("out/raw/nist-sts/p_values.csv")).unwrap();
    lab.randlab("run --resume --out out")
        .exits(0)
        .says("1 of 2 suites are already done");
    assert!(lab.path("out/raw/nist-sts/p_values.csv").exists());

    lab.write("out/plan.json", "{\"schema_version\": 1, \"invoc");
    for command in ["run --resume --out out", "run a.bin --resume --out out"] {
        lab.randlab(command)
            .exits(2)
            .says("`out/plan.json` is damaged");
    }
}

#[test]
fn a_run_resumes_from_another_folder_without_going_there() {
    let lab = lab();
    lab.write("sub/a.bin", TestSource::Chacha20.bytes(125_000, 3));
    lab.randlab("run a.bin sub --suite ent --out out").exits(0);
    let study = lab.read("out/study.json");
    fs::remove_file(lab.path("out/sub-a/tasks/ent.json")).unwrap();
    let mut elsewhere = lab.command();
    elsewhere
        .current_dir(lab.path("sub"))
        .args(["run", "--resume", "--out", "../out"]);
    Ran::from(elsewhere.output().unwrap())
        .exits(0)
        .says("1 of 2 suites")
        .says("Report: ../out/study.html");
    assert_eq!(lab.read("out/study.json"), study);
}

#[test]
fn a_folder_of_version_1_resumes_from_its_saved_command_with_the_suites_that_it_had() {
    let lab = lab();
    let mut copy = Command::new("cp");
    assert!(
        copy.arg("-R")
            .arg(fixture("v1").join("."))
            .arg(lab.path(""))
            .status()
            .unwrap()
            .success()
    );
    // As if it had been made here, with `all` meaning these two suites.
    for file in
        ["study-plan.json", "a/plan.json", "b/plan.json"].map(|file| format!("study/{file}"))
    {
        let mut plan = lab.json(&file);
        plan["invocation"]["working_directory"] = lab.path("").to_str().into();
        plan["invocation"]["command"] =
            Vec::from_iter("randlab run a.bin b.bin --out study --engine builtin".split(' '))
                .into();
        plan["selection"]["named"] = Vec::<String>::new().into();
        lab.write(&file, plan.to_string());
    }
    lab.randlab("run --resume --out study")
        .exits(0)
        .says("4 of 4 suites are already done");
}

#[test]
fn one_more_flag_leaves_the_rest_as_it_was_saved() {
    let lab = lab();
    lab.randlab("run a.bin --suite ent,borel --profile quick --bytes 100000 --out out")
        .exits(0);
    for flag in [
        "--jobs 1",
        "--suite borel,ent",
        "--bytes 100kB",
        "--profile quick",
    ] {
        lab.randlab(&format!("run --resume --out out {flag}"))
            .exits(0)
            .says("2 of 2 suites are already done");
    }
    for flag in [
        "--suite ent",
        "--profile auto",
        "--bytes 99999",
        "--deltas",
        "--engine both",
    ] {
        let name = flag.split(' ').next().unwrap();
        lab.randlab(&format!("run --resume --out out {flag}"))
            .exits(2)
            .says(&format!("another `{name}`"));
    }
}

#[test]
fn a_first_length_may_not_be_less_than_what_was_tested() {
    for (inputs, result) in [("a.bin", "manifest.json"), ("a.bin b.bin", "study.json")] {
        let (lab, result) = (lab(), format!("out/{result}"));
        lab.randlab(&format!("run {inputs} --suite ent --out out"))
            .exits(0);
        let before = lab.read(&result);
        let resume = |bytes: &str| lab.randlab(&format!("run --resume --out out --bytes {bytes}"));
        resume("124999").exits(2).says("tests 125,000 bytes");
        assert_eq!(lab.read(&result), before);
        resume("125000").exits(0);
    }
}

#[test]
fn a_saved_request_may_spell_a_suite_as_an_earlier_release_did() {
    let lab = lab();
    lab.randlab("run a.bin --suite fips-140-2 --out out")
        .exits(0);
    let mut plan = lab.json("out/plan.json");
    plan["invocation"]["request"]["choices"]["suites"][0] = "rngtest".into();
    lab.write("out/plan.json", plan.to_string());
    lab.randlab("run --resume --out out")
        .exits(0)
        .says("1 of 1");
}
