//! Live sources: read as far as the plan needs, and then ended.

use std::io::{Read, Write};

use nix::sys::signal::kill;
use nix::unistd::Pid;
use randlab_testkit::{Lab, Ran, TestSource};
use serde_json::json;

/// What `borel` takes under the `quick` profile.
const BOREL_BYTES: usize = 8192;
const QUICK_BOREL: &str = "--suite borel --profile quick --engine builtin --out out";

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, 20_000);
    lab
}

fn generate(lab: &Lab, script: &str, flags: &str) -> Ran {
    lab.stand_in("rng", script);
    lab.randlab(&format!("run --generator rng {flags}"))
}

#[test]
fn an_endless_generator_of_text_is_read_as_far_as_needed_and_ended() {
    let lab = lab();
    lab.stand_in(
        "rng",
        "echo $$ > pid; while :; do od -An -v -tx1 input.bin; done",
    );
    let mut command = lab.command();
    command
        .args(["run", "--generator", "exec rng"])
        .args(QUICK_BOREL.split(' '));
    Ran::from(command.output().unwrap())
        .exits(0)
        .says("reading 8,192 bytes");
    let input = lab.json("out/manifest.json")["input"].take();
    assert_eq!(
        json!([input["path"], input["format"], input["bytes"]]),
        json!(["exec rng", "hex", BOREL_BYTES])
    );
    let pid = Pid::from_raw(lab.read("pid").trim().parse().unwrap());
    assert!(kill(pid, None).is_err(), "the generator is still there");

    lab.input(TestSource::Chacha20, BOREL_BYTES);
    lab.run_suite("borel", "--engine builtin");
    assert_eq!(
        lab.json("out/manifest.json")["input"]["sha256"],
        input["sha256"]
    );
}

#[test]
fn a_generator_that_falls_silent_after_enough_is_not_waited_for() {
    generate(
        &lab(),
        "head -c 8192 input.bin; exec sleep 3000",
        QUICK_BOREL,
    )
    .exits(0);
}

#[test]
fn a_death_is_reported_and_suites_with_enough_data_still_count() {
    let lab = lab();
    let flags = format!("{QUICK_BOREL} --suite ais31-p2");
    generate(&lab, "cat input.bin; echo laser off >&2; exit 7", &flags)
        .exits(3)
        .says("laser off");
    let manifest = lab.json("out/manifest.json");
    assert!(
        manifest["errors"][0]
            .as_str()
            .unwrap()
            .contains("exited with code 7 after 20,000 bytes")
    );
    let statuses = [0, 1].map(|index| manifest["results"][index]["status"].clone());
    assert_eq!(statuses, ["passed", "skipped"]);
}

#[test]
fn a_death_within_a_value_loses_only_that_value() {
    let flags = format!("{QUICK_BOREL} --suite ais31-p2");
    for (script, format, bytes) in [
        (
            "od -An -v -tu1 input.bin; printf 1",
            "ints --bit-width 8",
            20_000,
        ),
        (
            "od -An -v -td1 input.bin; printf %s -",
            "ints --bit-width 8 --signed",
            20_000,
        ),
        ("head -c 9000 input.bin | base64; printf Q", "base64", 9000),
    ] {
        let lab = lab();
        generate(
            &lab,
            &format!("{script}; exit 7"),
            &format!("{flags} --format {format}"),
        )
        .exits(3);
        let manifest = lab.json("out/manifest.json");
        assert_eq!(manifest["input"]["bytes"], bytes, "{format}");
        assert_eq!(manifest["results"][0]["status"], "passed", "{format}");
    }
}

#[test]
fn an_early_end_is_reported() {
    let flags = format!("{QUICK_BOREL} --suite ais31-p2");
    generate(&lab(), "cat input.bin; echo all done >&2", &flags)
        .exits(3)
        .says("ended after 20,000 bytes")
        .says("all done");
}

#[test]
fn a_generator_that_gives_nothing_is_unreadable_input() {
    lab()
        .randlab("run --generator no-such-rng")
        .exits(2)
        .says("code 127")
        .says("no-such-rng");
}

#[test]
fn a_pipe_keeps_what_the_plan_does_not_need() {
    let lab = lab();
    let (mut reader, mut writer) = std::io::pipe().unwrap();
    writer
        .write_all(&TestSource::Chacha20.bytes(10_000, 1))
        .unwrap();
    let mut command = lab.command();
    command
        .args(["run", "-"])
        .args(QUICK_BOREL.split(' '))
        .stdin(reader.try_clone().unwrap());
    Ran::from(command.output().unwrap())
        .exits(0)
        .says("was not read or tested");
    writer.write_all(b".").unwrap();
    assert_eq!(reader.read(&mut [0; 10_000]).unwrap(), 10_001 - BOREL_BYTES);
}

#[test]
fn a_device_is_not_spooled_beyond_the_free_disk() {
    let lab = lab();
    lab.randlab("load /dev/zero").exits(2).says("`--bytes N`");
    lab.randlab("load /dev/zero --bytes 9000000000000000000")
        .exits(2)
        .says("free");
}

#[test]
fn a_streamed_suite_is_fed_the_decoded_bits_and_told_of_a_death() {
    let lab = lab();
    lab.stand_in("RNG_test", "case \"$*\" in *stdin*) cat > \"$LAB/fed\";; *) echo 'RNG_test using PractRand version 0.96';; esac");
    let script = "od -An -v -tx1 input.bin; echo laser off >&2; exit 7";
    generate(
        &lab,
        script,
        "--suite practrand --set practrand.tlmax=1TB --out out",
    )
    .exits(3);
    assert!(std::fs::read(lab.path("fed")).unwrap() == TestSource::Chacha20.bytes(20_000, 1));
    assert!(
        lab.json("out/manifest.json")["results"][0]["errors"]
            .to_string()
            .contains("laser off")
    );
}

#[test]
fn a_silent_source_is_reported_and_the_timeout_ends_the_wait() {
    let flags = format!("{QUICK_BOREL} --suite ais31-p2");
    let lab = lab();
    generate(
        &lab,
        "cat input.bin; exec sleep 3000",
        &format!("{flags} --timeout 4"),
    )
    .exits(3)
    .says("no data for 3 s")
    .says("silent for 4.");
    assert_eq!(
        lab.json("out/manifest.json")["results"][0]["status"],
        "passed"
    );
    generate(
        &lab,
        "exec sleep 3000",
        &format!("{flags} --force --timeout 1"),
    )
    .exits(2)
    .says("without giving any data");
}
