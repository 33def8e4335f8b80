//! Running: files, exit codes, broken engines, interruption and resuming.

use std::fs;
use std::process::{Child, Stdio};

use randlab_testkit::{Lab, Ran, TestSource, eventually, interrupt, is_running};
use serde_json::{Value, json};

/// ENT from a stand-in, and Borel built in.
const TWO_SUITES: &str = "run input.bin --suite ent,borel --profile quick --out out --jobs 2";

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, 100_000);
    lab
}

fn broken_ent(lab: &Lab, script: &str) {
    lab.stand_in("ent", &format!("[ \"$1\" != -u ] || exit 0\n{script}"));
}

fn statuses(lab: &Lab) -> Value {
    let manifest = lab.json("out/manifest.json");
    manifest["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["status"].clone())
        .collect()
}

fn files_under(lab: &Lab, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(lab.path(folder))
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            file.path()
                .strip_prefix(lab.path(folder))
                .unwrap()
                .display()
                .to_string()
        })
        .collect()
}

/// Starts a run whose ENT hangs, and returns once Borel's result is on disk.
fn start_hanging(lab: &Lab, script: &str) -> Child {
    broken_ent(lab, script);
    let mut command = lab.command();
    let child = command
        .args(TWO_SUITES.split(' '))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("one suite is done and one hangs", || {
        lab.path("out/tasks/borel.json").exists()
            && fs::read_to_string(lab.path("pid")).is_ok_and(|id| id.ends_with('\n'))
    });
    child
}

#[test]
fn with_nothing_installed_every_suite_has_a_result_or_its_install_command() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 1_250_000);
    let summary = lab
        .randlab("run --input input.bin --suite all --profile quick --json")
        .exits(0)
        .json();
    let [folder] = &fs::read_dir(lab.path("results"))
        .unwrap()
        .collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    let folder = folder.as_ref().unwrap().path();
    for artifact in summary["artifacts"].as_array().unwrap() {
        assert!(
            folder.join(artifact.as_str().unwrap()).is_file(),
            "{artifact}"
        );
    }
    assert_eq!(
        lab.json(folder.join("summary.json").to_str().unwrap()),
        summary
    );

    let manifest = lab.json(folder.join("manifest.json").to_str().unwrap());
    let (skipped, ran): (Vec<_>, Vec<_>) = manifest["results"]
        .as_array()
        .unwrap()
        .iter()
        .partition(|result| result["status"] == "skipped");
    assert_eq!((ran.len(), skipped.len()), (15, 4));
    for result in skipped {
        assert!(
            result["skip"]["message"]
                .as_str()
                .unwrap()
                .contains("randlab deps install --dependency")
        );
        assert_eq!(result["verdict"], "inconclusive");
    }
    for result in ran {
        assert_eq!(
            (&result["errors"], &result["normative"]),
            (&json!([]), &json!(false))
        );
        let [consumed, left] =
            ["consumed_bytes", "untested_remainder_bytes"].map(|key| result[key].as_u64().unwrap());
        assert!(
            consumed > 0 && consumed + left == 1_250_000,
            "{}",
            result["suite"]
        );
        let metrics = result["metrics"].as_array().unwrap();
        let names: std::collections::HashSet<_> = metrics
            .iter()
            .map(|metric| metric["name"].as_str())
            .collect();
        assert_eq!(names.len(), metrics.len(), "{}", result["suite"]);
    }
}

#[test]
fn a_device_is_read_only_as_far_as_the_plan_needs() {
    let lab = lab();
    let ran = lab.randlab("run /dev/zero --suite borel,p1-t0 --profile quick --json");
    assert_eq!(
        ran.exits(1).says("reading 786,432 bytes").json()["input"]["bytes"],
        786_432
    );
}

#[test]
fn a_suite_that_was_named_and_skipped_leaves_the_run_inconclusive() {
    let lab = lab();
    lab.randlab("run input.bin --suite ent,practrand")
        .exits(3)
        .says("--dependency practrand");
    lab.randlab("run input.bin --suite ent,p2")
        .exits(3)
        .says("900,000 bytes");
    lab.randlab("run input.bin --engine native").exits(3);
    lab.randlab("run input.bin --suite ent --engine both")
        .exits(3);
}

#[test]
fn a_crash_a_hang_or_a_flood_costs_only_its_own_suite() {
    let lab = lab();
    for (script, flags, message) in [
        ("kill -SEGV $$", "", "SIGSEGV"),
        ("sleep 600", "--timeout 2s", "timed out"),
        ("yes", "", "more output than its cap"),
        ("echo all is well", "", "not understood"),
    ] {
        broken_ent(&lab, script);
        lab.randlab(&format!("{TWO_SUITES} --force {flags}"))
            .exits(3)
            .says(message);
        assert_eq!(statuses(&lab), json!(["error", "passed"]), "{script}");
        assert!(
            fs::metadata(lab.path("out/raw/ent/stdout.txt"))
                .unwrap()
                .len()
                <= 16 << 20
        );
    }
}

#[test]
fn an_input_that_changes_under_a_suite_is_an_error() {
    let lab = lab();
    broken_ent(&lab, "echo more >> \"$LAB/input.bin\"");
    lab.randlab("run input.bin --suite ent --json")
        .exits(3)
        .says("changed during the run");
}

#[test]
fn force_removes_only_what_randlab_wrote() {
    let lab = lab();
    broken_ent(&lab, "echo output");
    lab.randlab(TWO_SUITES).exits(3);
    lab.write("out/notes.txt", "mine");
    lab.write("out/raw/ent/notes.txt", "mine");
    let before = files_under(&lab, "out");
    lab.randlab(TWO_SUITES).exits(2).says("--force");
    lab.randlab("run absent.bin --out out --force").exits(2);
    lab.randlab("run out/summary.csv --format raw --out out --force")
        .exits(2)
        .says("write over its input");
    assert_eq!(files_under(&lab, "out"), before);

    lab.randlab("run input.bin --suite borel --out out --force")
        .exits(0);
    let left = "diagnostics.json manifest.json notes.txt plan.json raw/ent/notes.txt report.html summary.csv summary.json tasks/borel.json";
    assert_eq!(files_under(&lab, "out").join(" "), left);
}

#[test]
fn ctrl_c_leaves_no_child_and_no_scratch_file() {
    let lab = lab();
    let child = start_hanging(
        &lab,
        "trap '' TERM; sleep 600 & echo $! > \"$LAB/pid\"; wait",
    );
    lab.randlab(&format!("{TWO_SUITES} --resume"))
        .exits(2)
        .says("another randlab");
    interrupt(&child);
    Ran::from(child.wait_with_output().unwrap())
        .exits(130)
        .says("--resume");
    eventually("the grandchild is gone", || !is_running(&lab.read("pid")));
    assert!(!lab.path("out/.randlab-scratch").exists());
    assert_eq!(statuses(&lab), json!(["error", "passed"]));
    assert_eq!(lab.json("out/manifest.json")["verdict"], "inconclusive");
}

#[test]
fn after_a_kill_resume_runs_only_what_is_missing() {
    let lab = lab();
    let mut child = start_hanging(&lab, "echo $$ > \"$LAB/pid\"; exec sleep 600");
    child.kill().unwrap();
    child.wait().unwrap();
    #[cfg(target_os = "linux")]
    eventually("the engine is gone", || !is_running(&lab.read("pid")));
    let borel = lab.read("out/tasks/borel.json");
    fs::remove_file(lab.path("bin/ent")).unwrap();

    lab.randlab("run input.bin --profile paper --out out --resume")
        .exits(2)
        .says("another `--profile`");
    lab.write("other.bin", TestSource::Chacha20.bytes(100_000, 2));
    lab.randlab(&format!("{TWO_SUITES} --resume").replace("input", "other"))
        .exits(2)
        .says("other input");

    lab.randlab("run --resume --out out")
        .exits(0)
        .says("1 of 2 suites are already done");
    assert_eq!(statuses(&lab), json!(["passed", "passed"]));
    assert_eq!(lab.read("out/tasks/borel.json"), borel);
    assert!(!lab.path("out/.randlab-scratch").exists());
}

#[test]
fn results_that_cannot_be_saved_are_no_pass_and_can_be_resumed() {
    let lab = lab();
    // The engine puts a file where its folder must go, so saving fails as it would on a full disk.
    broken_ent(&lab, "echo output; touch \"$LAB/out/raw\"");
    lab.randlab(TWO_SUITES)
        .exits(3)
        .says("`--resume` runs it again");
    for obstacle in ["out/raw", "bin/ent"] {
        fs::remove_file(lab.path(obstacle)).unwrap();
    }
    lab.randlab(&format!("{TWO_SUITES} --resume"))
        .exits(0)
        .says("1 of 2 suites are already done");
}

#[test]
fn resuming_keeps_the_exit_flags_and_a_suite_whose_engine_is_gone() {
    let lab = lab();
    lab.input(TestSource::Chacha20, 1 << 20);
    lab.stand_in("RNG_test", "exit 1");
    lab.randlab("run input.bin --suite all --profile quick --engine native --out out")
        .exits(3);
    fs::remove_file(lab.path("bin/RNG_test")).unwrap();
    lab.randlab("run --resume --out out")
        .exits(3)
        .says("practrand did not finish");

    lab.input(TestSource::Zeros, 1000);
    lab.randlab("run input.bin --suite ent --engine builtin --exit-zero --out out --force")
        .exits(0);
    lab.randlab("run --resume --out out --engine builtin")
        .exits(0);
    lab.randlab("run --resume --out out --bit-width 4")
        .exits(2)
        .says("another `--bit-width`");
}

#[test]
fn what_is_missing_is_named_without_advice_on_other_things() {
    let lab = lab();
    lab.randlab("run --resume --out nothing")
        .exits(2)
        .says("`nothing` holds no run to resume");
    lab.randlab("run --generator no-such-program")
        .exits(2)
        .says("without giving any data");
}

#[test]
fn a_closed_terminal_leaves_no_child_and_no_scratch() {
    // Under `nohup` the child would inherit the ignoring of hangups; a handler is not inherited.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Default::default()).unwrap();
    let lab = lab();
    let mut child = start_hanging(&lab, "sleep 600 & echo $! > \"$LAB/pid\"; wait");
    let id = nix::unistd::Pid::from_raw(child.id().cast_signed());
    nix::sys::signal::kill(id, nix::sys::signal::Signal::SIGHUP).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    eventually("the engine's child has ended", || {
        !is_running(&lab.read("pid"))
    });
    assert!(!lab.path("out/.randlab-scratch").exists());
}
