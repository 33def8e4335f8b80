//! TestU01, Dieharder, PractRand and gjrand through the binary: stand-ins that check their
//! arguments and input and replay recordings, and the real engines where Debian has them.

mod dieharder;
mod gjrand;
mod practrand;
mod testu01;

pub use dieharder::answer_steps;
use randlab_testkit::{Lab, TestSource};
use serde_json::Value;
pub use testu01::build_testu01_runner;

const QUICK: &str = "--profile quick";

fn lab_with(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

/// A program that takes only `arguments`, makes `checks`, and then replays a recording.
pub fn replay(lab: &Lab, program: &str, arguments: &str, checks: &str, case: &str, code: i32) {
    let script = format!(
        "[ \"$*\" = '{arguments}' ]\n{checks}\n\
         cat \"$FIXTURES/{case}/stdout\"\ncat \"$FIXTURES/{case}/stderr\" >&2\nexit {code}\n"
    );
    lab.stand_in(program, &script);
}

/// A check that `file` holds the first `bytes` bytes of the input and no more.
fn holds_input(file: &str, bytes: u64) -> String {
    format!("[ \"$(cat {file} | cksum)\" = \"$(head -c {bytes} \"$LAB/input.bin\" | cksum)\" ]")
}

/// Runs a suite, and asserts its status and verdict.
#[track_caller]
fn gives(lab: &Lab, suite: &str, arguments: &str, answers: &str) -> Value {
    let (_, result) = lab.run_suite(suite, arguments);
    let [status, verdict] = ["status", "verdict"].map(|key| result[key].as_str().unwrap());
    let errors = &result["errors"];
    assert_eq!(format!("{status} {verdict}"), answers, "{suite}: {errors}");
    result
}

fn rows(result: &Value) -> usize {
    result["metrics"].as_array().unwrap().len()
}
