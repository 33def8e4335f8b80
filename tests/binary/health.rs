//! What `health` adds to the standard's two tests.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use randlab_testkit::{Lab, TestSource};

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

#[test]
fn only_the_lag_predictor_notices_a_locked_ring() {
    let lab = lab();
    let mut bits = TestSource::Chacha20.bytes(20_000, 1);
    lab.write("sound.bin", &bits);
    bits[15_000..].fill(0b0011_0011);
    lab.write("locked.bin", &bits);
    lab.randlab("health sound.bin --bit-width 1 --claim 0.8")
        .exits(0);
    lab.randlab("health locked.bin --bit-width 1 --claim 0.8")
        .exits(1)
        .says("Only the lag predictor noticed");
    let found = lab.randlab("health locked.bin --bit-width 1 --claim 0.8 --json");
    let first = &found.json()["alarms"][0];
    assert_eq!(first["test"], "lag_prediction");
    let sample = first["sample"].as_u64().unwrap();
    assert!((120_000..120_500).contains(&sample), "{sample}");
}

#[test]
fn an_alarm_is_printed_while_the_source_still_runs() {
    let (lab, pipe) = (lab(), Stdio::piped);
    let mut command = lab.command();
    command.args("health - --format raw --claim 6 --alpha 2^-30 --timeout 2m".split(' '));
    command.stdin(pipe()).stderr(pipe()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut bytes = TestSource::Chacha20.bytes(7012, 1);
    bytes[7000..].fill(3);
    let mut source = child.stdin.take().unwrap();
    source.write_all(&bytes).unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let first = lines.next().unwrap().unwrap();
    assert!(
        first.ends_with("repetition count alarm at sample 7,005"),
        "{first}"
    );
    // It would have ended by now, had it waited for the source to fall silent.
    source.write_all(&bytes[..7000]).unwrap();
    drop(source);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_replay_fails_though_it_raises_no_alarm() {
    let lab = lab();
    let mut bytes = TestSource::Chacha20.bytes(300_000, 1);
    bytes.copy_within(1001..4001, 250_000);
    lab.write("raw.bin", &bytes);
    lab.randlab("health raw.bin --claim 6")
        .exits(1)
        .says("repeats what it gave 248,999 samples earlier");
}
