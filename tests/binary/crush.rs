//! SmallCrush, Crush and BigCrush through the binary: a strict stand-in, and the real library.

use std::fs;

use randlab_testkit::{Lab, Ran, TestSource, metric};
use serde_json::Value;

use crate::native_suites::build_testu01_runner;

const SUITE: &str = "testu01-small-crush";

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

/// A runner that checks its arguments, reads what each test read in the recording, and replays that
/// test. It lists its calls in `calls`, and dies in test N while the file `break-N` exists. The
/// generator `yes` comes with it.
pub fn stand_in(lab: &Lab, recording: &str) {
    let script = r#"
        [ $# -gt 2 ] || exit 2
        echo "$*${SLURM_JOB_ID:+ on a node}" >> "$LAB/calls"
        [ "$1" = small-crush ]
        case $2 in 1 | 2 | 4 | 8) shift 2 ;; *) exit 2 ;; esac
        for test; do
            [ ! -e "$LAB/break-$test" ] || kill -SEGV $$
            rows=$(awk -v n="$test" '{ all = all $0 "\n" }
                $1 == "test" { if ($2 == n) printf "%s", all; all = "" }' "$case/stderr")
            bytes=$(echo "$rows" | awk '$1 == "test" { print $4 }')
            given=$(head -c "$bytes" | wc -c)
            [ "$given" = "$bytes" ] || { echo "test $test ran out of data after $given bytes" >&2; exit 1; }
            awk -v n="$test" '/^=====/ { seen++ } seen == n' "$case/stdout"
            echo "$rows" >&2
        done"#;
    let case = format!("case=\"$FIXTURES/testu01/small-crush-{recording}\"");
    lab.stand_in("randlab-testu01", &(case + script));
    lab.stand_in("yes", "exec yes");
}

fn on_generator(lab: &Lab, generator: &str, flags: &str) -> (Ran, Value) {
    let ran = lab.randlab(&format!(
        "run --generator {generator} --format raw --suite {SUITE} --out out --force {flags}"
    ));
    (ran, lab.json("out/manifest.json")["results"][0].take())
}

/// The arguments of the runner's calls since the last look.
fn calls(lab: &Lab) -> Vec<String> {
    let mut calls: Vec<String> = lab.read("calls").lines().map(String::from).collect();
    fs::remove_file(lab.path("calls")).unwrap();
    calls.sort();
    calls
}

#[test]
fn a_generator_is_started_for_each_test_and_recordings_are_judged() {
    let lab = lab();
    stand_in(&lab, "good");
    let (ran, good) = on_generator(&lab, "yes", "");
    ran.exits(0)
        .says("10 of 10: test ")
        .says("test 3, Gap, p = 0.295");
    assert_eq!(calls(&lab).len(), 10);
    assert_eq!(metric(&good, "suspect_p_values")["value"], 0);
    assert_eq!(
        metric(&good, "suspect_p_values")["details"]["statistics"],
        15
    );
    assert_eq!(metric(&good, "MaxOft AD")["details"]["test_number"], 6);
    assert_eq!(good["consumed_bytes"], 204_800_000);
    assert_eq!(good["normative"], true);
    assert!(!lab.path(&format!("out/tasks/{SUITE}.parts")).exists());

    stand_in(&lab, "lcg32");
    let flags = format!("--word-size 32 --set {SUITE}.tests=collision,10");
    let (ran, bad) = on_generator(&lab, "yes", &flags);
    ran.exits(1);
    assert_eq!(calls(&lab), ["small-crush 4 10", "small-crush 4 2"]);
    assert_eq!(metric(&bad, "suspect_p_values")["value"], 6);
    assert_eq!(bad["normative"], false);
}

#[test]
fn a_file_is_read_once_from_test_to_test() {
    let lab = lab();
    stand_in(&lab, "good");
    lab.input(TestSource::Zeros, 50_000_000);
    let (code, result) = lab.run_suite(SUITE, &format!("--format raw --set {SUITE}.tests=10,8"));
    assert_eq!((code, &result["consumed_bytes"]), (0, &48_800_000.into()));
    assert_eq!(calls(&lab), ["small-crush 1 8 10"]);

    let (code, result) = lab.run_suite(SUITE, "--format raw");
    assert_eq!(
        (code, &result["skip"]["needed_bytes"]),
        (3, &916_676_000.into())
    );
}

#[test]
fn a_generator_that_ends_early_is_an_error_and_no_pass() {
    let lab = lab();
    stand_in(&lab, "good");
    lab.stand_in("brief", "yes | head -c 30000000");
    for (sequential, error) in [(false, "test 1 ran out"), (true, "test 10 ran out")] {
        let tests = if sequential { "8,10" } else { "1,8" };
        let flags = format!("--set {SUITE}.tests={tests} --set {SUITE}.sequential={sequential}");
        let (ran, result) = on_generator(&lab, "brief", &flags);
        ran.exits(3).says(error);
        assert_eq!(result["status"], "error");
        assert_eq!(metric(&result, "MatrixRank")["passed"], true);
    }
}

#[test]
fn resuming_runs_only_the_tests_that_did_not_finish() {
    let lab = lab();
    stand_in(&lab, "good");
    lab.write("break-8", "");
    let tests = format!("--set {SUITE}.tests=8,10");
    on_generator(&lab, "yes", &tests)
        .0
        .exits(3)
        .says("test 8: ");
    on_generator(&lab, "yes", &tests).0.exits(3);
    assert_eq!(calls(&lab).len(), 4, "`--force` must keep nothing");
    fs::remove_file(lab.path("break-8")).unwrap();
    lab.randlab("run --resume --out out").exits(0);
    assert_eq!(calls(&lab), ["small-crush 1 8"]);
}

#[test]
fn output_that_is_not_that_of_the_tests_is_no_pass() {
    let lab = lab();
    stand_in(&lab, "good");
    let flags = format!("--set {SUITE}.sequential=true");
    for (case, stdout, stderr, code) in [
        ("good", "", "", 0),
        ("short", "", "", 3),
        ("good", "s/SmallCrush/Crush/", "", 3),
        ("good", "", "/MaxOft AD/d", 3),
        ("good", "", "s/Gap/Run/", 3),
        ("good", "", "$d", 3),
        ("good", "", "s/0.29548700477248613/nan/", 3),
        ("good", "", "s/0.29548700477248613/-1/", 3),
    ] {
        let script = format!(
            "case=\"$FIXTURES/testu01/small-crush-{case}\"\n\
             sed '{stdout}' \"$case/stdout\"; sed '{stderr}' \"$case/stderr\" >&2"
        );
        lab.stand_in("randlab-testu01", &script);
        on_generator(&lab, "yes", &flags).0.exits(code);
    }
}

#[test]
fn a_runner_of_the_first_release_asks_to_be_reinstalled() {
    let lab = lab();
    lab.use_real("yes");
    let usage =
        "echo 'usage: randlab-testu01 rabbit|alphabit|block-alphabit FILE BITS' >&2; exit 2";
    lab.stand_in("randlab-testu01", usage);
    let (ran, _) = on_generator(&lab, "yes", "");
    ran.exits(3)
        .says("install it again with `randlab deps install --dependency testu01`");
}

#[test]
fn an_unknown_test_is_refused() {
    let plan = |tests| {
        lab().randlab(&format!(
            "run x --suite {SUITE} --set {SUITE}.tests={tests}"
        ))
    };
    plan("11").exits(2).says("from 1 to 10");
    plan("MatrixRnak").exits(2).says("`MatrixRank`");
}

#[test]
#[ignore = "needs cc and Debian's libtestu01-0-dev"]
fn real_small_crush_passes_chacha20_and_fails_lcg32() {
    let lab = lab();
    build_testu01_runner(&lab);
    lab.stand_in("source", r#"exec cat "$LAB/input.bin""#);
    lab.input(TestSource::Chacha20, 210_000_000);
    let (ran, good) = on_generator(&lab, "source", "");
    ran.exits(0);
    // As in the recording, where this test was the first.
    let p_value = metric(&good, "BirthdaySpacings")["p_value"]
        .as_f64()
        .unwrap();
    assert!((p_value - 0.383_019_004).abs() < 1e-9);

    let (ran, _) = on_generator(&lab, "source", &format!("--set {SUITE}.sequential=true"));
    ran.exits(3)
        .says("test 3 ran out of data after 210000000 bytes");

    lab.input(TestSource::Lcg32, 210_000_000);
    let (ran, bad) = on_generator(&lab, "source", "--word-size 32");
    ran.exits(1);
    assert_eq!(bad["status"], "failed");
    assert_eq!(metric(&bad, "BirthdaySpacings")["p_value"], 0.0);
}

#[test]
#[ignore = "needs cc and Debian's libtestu01-0-dev"]
fn real_words_of_any_size_and_order_give_the_same_numbers() {
    let lab = lab();
    build_testu01_runner(&lab);
    let p_value = |word_bytes: usize| {
        let mut bytes = TestSource::Chacha20.bytes(20_200_000, 1);
        bytes.chunks_mut(word_bytes).for_each(<[u8]>::reverse);
        lab.write("input.bin", bytes);
        let flags = format!(
            "--format raw --word-size {} --set {SUITE}.tests=10",
            8 * word_bytes
        );
        let (code, result) = lab.run_suite(SUITE, &flags);
        assert_eq!(code, 0, "{result:#}");
        metric(&result, "RandomWalk1 M")["p_value"]
            .as_f64()
            .unwrap()
    };
    assert_eq!([2, 4, 8].map(p_value), [p_value(1); 3]);
}
