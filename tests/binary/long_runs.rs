//! `deep` goes on from its saved state: after `kill -9`, after Ctrl-C, and when a run is extended.

use std::process::Stdio;

use randlab_testkit::{Lab, Ran, TestSource, eventually, interrupt};
use serde_json::{Value, json};

const RUN: &str = "run --generator rng --format raw --suite deep";

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, 400_000);
    lab.stand_in("rng", "cat input.bin");
    lab
}

fn result(lab: &Lab, folder: &str) -> Value {
    let manifest = lab.json(&format!("{folder}/manifest.json"));
    json!([
        manifest["input"],
        manifest["judgement"],
        manifest["results"][0]["metrics"]
    ])
}

fn flip(lab: &Lab, at: usize) {
    let mut data = std::fs::read(lab.path("input.bin")).unwrap();
    data[at] ^= 1;
    lab.write("input.bin", data);
}

#[test]
fn a_run_that_is_stopped_and_resumed_gives_the_result_of_one_that_is_not() {
    let lab = lab();
    lab.randlab(&format!("{RUN} --bytes 400kB --out whole"))
        .exits(0);
    for out in ["killed", "interrupted"] {
        // The pause makes the checkpoint after it worth saving.
        let script = "head -c 70000 input.bin; sleep 2; head -c 140000 input.bin | tail -c 70000; exec sleep 600";
        lab.stand_in("rng", script);
        let mut command = lab.command();
        command.args(format!("{RUN} --bytes 400kB --out {out}").split(' '));
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let state = lab.path(&format!("{out}/tasks/deep.state"));
        eventually("the state is saved", || state.exists());
        match out {
            "killed" => child.kill().unwrap(),
            _ => interrupt(&child),
        }
        child.wait().unwrap();
        lab.stand_in("rng", "cat input.bin");
        let resumed = lab.randlab(&format!("run --resume --out {out}"));
        resumed.exits(0).says("going on after");
        assert_eq!(result(&lab, out), result(&lab, "whole"), "{out}");
    }
}

#[test]
fn a_finished_run_is_extended_if_the_bytes_that_it_skips_are_the_same() {
    for input in ["input.bin", "--generator rng"] {
        let lab = lab();
        let run = format!("run {input} --format raw --suite deep");
        lab.randlab(&format!("{run} --bytes 100kB --out out"))
            .exits(0);
        let first = lab.read("out/manifest.json");
        flip(&lab, 99_999);
        let extend = |bytes: &str| lab.randlab(&format!("run --resume --out out --bytes {bytes}"));
        extend("300kB").exits(2).says("tested other input");
        assert_eq!(lab.read("out/manifest.json"), first);
        flip(&lab, 99_999);
        extend("300kB")
            .exits(0)
            .says("going on after 100,000 bytes");
        lab.randlab(&format!("{run} --bytes 300kB --out whole"))
            .exits(0);
        assert_eq!(result(&lab, "out")[0], result(&lab, "whole")[0]);

        // A damaged state only costs time.
        let state = std::fs::read(lab.path("out/tasks/deep.state")).unwrap();
        lab.write("out/tasks/deep.state", &state[..state.len() / 2]);
        extend("all").exits(0).says("400,000 bytes");
        assert!(!lab.path("out/tasks/deep.state").exists());
    }
}

#[test]
fn a_state_that_cannot_be_saved_costs_neither_the_verdict_nor_the_next_resume() {
    let lab = lab();
    lab.randlab(&format!("{RUN} --bytes 100kB --out out"))
        .exits(0);
    let state = lab.path("out/tasks/deep.state");
    let (before, blocks) = (std::fs::read(&state).unwrap(), 600);
    assert!(
        before.len() > 1024 * blocks,
        "the limit must be below the state's size"
    );
    // As on a full disk: the reports fit under this limit, and the state does not.
    let binary = env!("CARGO_BIN_EXE_randlab");
    lab.stand_in(
        "limited",
        &format!("ulimit -f {blocks}; exec '{binary}' \"$@\""),
    );
    let mut limited = std::process::Command::new(lab.path("bin/limited"));
    limited
        .current_dir(lab.path(""))
        .env("RANDLAB_TOOLS_ROOT", lab.path("tools"));
    limited.args("run --resume --out out --bytes 200kB --generator".split(' '));
    let ran = Ran::from(limited.arg("cat input.bin").output().unwrap());
    ran.exits(0).says("state was not saved");
    assert!(std::fs::read(&state).unwrap() == before);
    lab.randlab("run --resume --out out --bytes 300kB")
        .exits(0)
        .says("going on after 100,000 bytes");
}

#[test]
fn a_study_keeps_no_state_of_short_runs_and_still_compares_their_bytes() {
    let lab = lab();
    lab.write("b.bin", TestSource::Chacha20.bytes(400_000, 2));
    lab.randlab("run input.bin b.bin --suite deep --bytes 100kB --out out")
        .exits(0);
    assert!(!lab.path("out/input/tasks/deep.state").exists());
    flip(&lab, 99_999);
    let extended = lab.randlab("run --resume --out out --bytes 200kB");
    extended.exits(3).says("tested other input");
    assert_eq!(lab.json("out/b/manifest.json")["input"]["bytes"], 200_000);
}

#[test]
fn a_task_on_another_machine_starts_the_generator_and_goes_on_from_the_state() {
    let lab = lab();
    lab.randlab(&format!("{RUN} --bytes 100kB --out out"))
        .exits(0);
    // The plan that an extension on Slurm makes, where no task shares the command's feed.
    lab.randlab(&format!("{RUN} --bytes 300kB --out whole"))
        .exits(0);
    let mut plan = lab.json("whole/plan.json");
    plan["tasks"][0]["shared"] = false.into();
    let start = TestSource::Chacha20.bytes(4096, 1);
    let stored = lab.write("whole/.randlab-scratch/input.bin", start);
    let modified = stored.metadata().unwrap().modified().unwrap();
    plan["packed"]["modified"] = json!(modified.duration_since(std::time::UNIX_EPOCH).unwrap());
    lab.write("out/plan.json", plan.to_string());
    let list = json!({"schema_version": 1, "threads": 1, "tasks": [["out", "deep"]]});
    lab.write("list.json", list.to_string());
    flip(&lab, 50_000);
    let task = || lab.randlab("run-task list.json --index 0");
    task().says("tested other input");
    flip(&lab, 50_000);
    task().exits(0);
    let whole = lab.json("whole/manifest.json");
    let saved = lab.json("out/tasks/deep.json");
    assert_eq!(saved["fed"], whole["input"]);
    assert_eq!(saved["outcomes"][0]["result"]["status"], "passed");
}

#[test]
fn an_extension_finds_a_later_fault_and_keeps_it() {
    let lab = lab();
    lab.stand_in("rng", "cat input.bin /dev/zero");
    lab.randlab(&format!("{RUN} --bytes 200kB --out out"))
        .exits(0);
    lab.randlab("run --resume --out out --bytes 1MB").exits(1);
    lab.stand_in("rng", "cat input.bin; cat /dev/urandom");
    lab.randlab("run --resume --out out --bytes 2MB").exits(1);
}

#[test]
fn a_longer_time_extends_a_run() {
    let lab = lab();
    let script = "while :; do dd bs=50 count=1 2>/dev/null; sleep 0.02; done < input.bin";
    lab.stand_in("rng", &format!("tail -c 100000 input.bin; {script}"));
    let tested = || {
        lab.json("out/manifest.json")["input"]["bytes"]
            .as_u64()
            .unwrap()
    };
    lab.randlab(&format!("{RUN} --for 2s --out out")).exits(0);
    let first = tested();
    lab.randlab("run --resume --out out --for 4s")
        .exits(0)
        .says("going on after");
    assert!(tested() > first);
}
