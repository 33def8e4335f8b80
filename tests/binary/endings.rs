//! How a source ends, and that nothing else about the arrival of its bytes matters.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::process::Stdio;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};
use randlab_testkit::{Lab, Ran, TestSource, eventually};
use serde_json::{Value, json};

const BYTES: usize = 200_000;

fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(TestSource::Chacha20, BYTES);
    lab
}

fn generate(lab: &Lab, script: &str, flags: &str) -> Ran {
    lab.stand_in("rng", script);
    lab.randlab(&format!("run --generator rng --out out --force {flags}"))
}

fn pipe(lab: &Lab, flags: &str) -> Ran {
    let mut command = lab.command();
    command.args(format!("run --out out --force {flags}").split(' '));
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = piped.stderr(Stdio::piped()).spawn().unwrap();
    let data = std::fs::read(lab.path("input.bin")).unwrap();
    child.stdin.take().unwrap().write_all(&data).unwrap();
    Ran::from(child.wait_with_output().unwrap())
}

/// How the source ended, the bytes that the first suite tested, and the verdict.
fn ending(lab: &Lab) -> Value {
    let manifest = lab.json("out/manifest.json");
    let tested = &manifest["results"][0]["consumed_bytes"];
    json!([manifest["input_end"]["how"], tested, manifest["verdict"]])
}

#[test]
fn a_pipe_that_ends_passes_only_if_no_more_was_asked() {
    let lab = lab();
    for (flags, how, verdict) in [
        ("--bytes all --for 1h", "short-of-time", "inconclusive"),
        ("--for 1h", "short-of-time", "inconclusive"),
        ("--bytes 200001", "short-of-bytes", "inconclusive"),
        ("--bytes 200000 --for 1h", "reached", "pass"),
        ("--bytes all", "ended", "pass"),
    ] {
        pipe(&lab, &format!("--suite deep {flags}"));
        assert_eq!(ending(&lab), json!([how, BYTES, verdict]), "{flags}");
    }
    for suites in ["deep", "deep,borel"] {
        pipe(&lab, &format!("--suite {suites}")).exits(0);
        let headline = lab.json("out/manifest.json")["judgement"]["headline"].to_string();
        assert!(headline.contains("ended after 200,000 bytes, before the default"));
    }
}

#[test]
fn a_source_that_fails_and_ends_early_fails() {
    let lab = lab();
    generate(&lab, "head -c 3000 /dev/zero", "--suite deep --for 1h").exits(1);
}

#[test]
fn a_stall_ends_at_the_time_with_all_that_came_tested_and_no_pass() {
    let lab = lab();
    // Within the bytes that settle the format, and after them.
    for bytes in [2000, 150_001] {
        let script = format!("head -c {bytes} input.bin; exec sleep 600");
        generate(&lab, &script, "--suite deep --for 3s").says("stalled");
        assert_eq!(ending(&lab), json!(["stalled", bytes, "inconclusive"]));
    }
    generate(&lab, "exec sleep 600", "--suite deep --for 1s")
        .exits(2)
        .says("without giving any data");
}

#[test]
fn a_slow_source_that_lasts_for_the_time_passes_on_what_it_gave() {
    let lab = lab();
    let script = "while :; do dd bs=20 count=1 2>/dev/null; sleep 0.05; done < input.bin";
    generate(&lab, script, "--suite deep --for 4s").exits(0);
    let input = lab.json("out/manifest.json")["input"].take();
    assert_eq!(ending(&lab), json!(["reached", input["bytes"], "pass"]));
}

/// Runs `command` on a serial port, which is unplugged once 3,000 bytes have been read of it.
fn unplug(lab: &Lab, command: &str) -> Ran {
    let terminal = nix::pty::openpty(None, None).unwrap();
    for end in [&terminal.master, &terminal.slave] {
        fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).unwrap();
    }
    let mut mode = tcgetattr(&terminal.slave).unwrap();
    cfmakeraw(&mut mode);
    tcsetattr(&terminal.slave, SetArg::TCSANOW, &mode).unwrap();
    let mut device = File::from(terminal.master);
    let data = TestSource::Chacha20.bytes(3000, 1);
    device.write_all(&data).unwrap();
    let has_data = || {
        let mut port = [PollFd::new(terminal.slave.as_fd(), PollFlags::POLLIN)];
        poll(&mut port, 0u8) == Ok(1)
    };
    eventually("the data arrives", has_data);
    let mut randlab = lab.command();
    randlab.args(command.split(' '));
    randlab.arg(nix::unistd::ttyname(&terminal.slave).unwrap());
    let piped = randlab.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = piped.spawn().unwrap();
    eventually("the data is read", || !has_data());
    drop(device);
    Ran::from(child.wait_with_output().unwrap())
}

#[test]
fn a_device_that_hangs_up_has_failed() {
    let lab = lab();
    for command in [
        "health --claim 7",
        "assess --format raw --out assessed",
        "run --suite deep --format raw --bytes all --out all",
        "run --suite deep --out out",
    ] {
        unplug(&lab, command)
            .exits(3)
            .says("hung up after 3,000 bytes");
    }
    assert_eq!(ending(&lab), json!(["hung-up", 3000, "inconclusive"]));
    let gaps = &lab.json("assessed/assessment.json")["findings"]["gaps"];
    assert_eq!(gaps[0]["fact"], "incomplete");
}

#[test]
fn resuming_keeps_a_failure_that_the_source_does_not_show_again() {
    let lab = lab();
    let script = "head -c 70000 input.bin; head -c 70000 /dev/zero; exit 7";
    generate(&lab, script, "--suite deep --keep-going").exits(1);
    std::fs::remove_file(lab.path("out/manifest.json")).unwrap();
    lab.stand_in("rng", "cat input.bin");
    let resume = || lab.randlab("run --resume --out out");
    resume().exits(2).says("tested other input");
    std::fs::remove_file(lab.path("out/tasks/deep.state")).unwrap();
    resume().exits(1);
    generate(&lab, "cat input.bin", "--suite deep --keep-going").exits(0);
}

#[test]
fn a_result_depends_neither_on_the_jobs_nor_on_how_the_bytes_arrive() {
    let lab = lab();
    let results = || {
        let manifest = lab.json("out/manifest.json");
        let results = manifest["results"].as_array().unwrap().iter();
        let metrics = Vec::from_iter(results.map(|each| &each["metrics"]));
        json!([metrics, manifest["input"]["sha256"], manifest["judgement"]])
    };
    let flags = "--suite deep,borel,ent,fips-140-2 --engine builtin --bytes 200kB";
    let file = lab.randlab(&format!("run input.bin --out out --jobs 1 {flags}"));
    file.exits(0);
    let of_file = results();
    pipe(&lab, &format!("--jobs 3 {flags}")).exits(0);
    assert_eq!(results(), of_file);
    for script in ["dd if=input.bin bs=777", "od -An -v -tx1 input.bin"] {
        generate(&lab, script, &format!("--jobs 2 {flags}")).exits(0);
        assert_eq!(results(), of_file, "{script}");
    }
}

#[test]
fn a_file_that_is_cut_short_does_not_pass_as_a_store_either() {
    let lab = lab();
    let values = TestSource::Chacha20.bytes(2000, 1);
    let lines = String::from_iter(values.iter().map(|value| format!("{value}\n")));
    lab.write(
        "cut.txt",
        format!("type: d\ncount: 3000\nnumbit: 8\n{lines}"),
    );
    lab.randlab("load cut.txt").exits(0);
    for input in ["cut.txt", "--store cut"] {
        lab.randlab(&format!("run {input} --suite deep"))
            .exits(3)
            .says("promises 3,000 values");
    }
}
