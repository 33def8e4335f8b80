//! TestU01's Rabbit, Alphabit and BlockAlphabit.

use std::process::Command;

use randlab_testkit::{Lab, TestSource, metric};

use super::{QUICK, gives, holds_input, lab_with, replay, rows};

#[test]
fn testu01_recordings_are_judged() {
    let lab = lab_with(TestSource::Chacha20, 140_000);
    let checks = holds_input("\"$2\"", 1 << 17);
    for (battery, case, code, answers, metrics) in [
        ("rabbit", "rabbit-good-quick", 0, "passed pass", 39),
        (
            "rabbit",
            "rabbit-good-quick-false-alarm",
            0,
            "failed pass",
            39,
        ),
        ("rabbit", "rabbit-zeros-quick", 0, "failed fail", 39),
        ("rabbit", "rabbit-xorshift32-quick", 0, "failed fail", 39),
        ("rabbit", "rabbit-good-quick", 1, "error inconclusive", 39),
        ("rabbit", "rabbit-short", 1, "error inconclusive", 0),
        ("rabbit", "missing-file", 1, "error inconclusive", 0),
        ("alphabit", "alphabit-good-quick", 0, "passed pass", 18),
        (
            "alphabit",
            "alphabit-good-quick-false-alarm",
            0,
            "failed pass",
            18,
        ),
        ("alphabit", "alphabit-sticky-quick", 0, "failed fail", 18),
        (
            "block-alphabit",
            "block-alphabit-by-width-good-quick",
            0,
            "passed pass",
            103,
        ),
    ] {
        let (arguments, case) = (
            format!("{battery} input.bin 1048576"),
            format!("testu01/{case}"),
        );
        replay(&lab, "randlab-testu01", &arguments, &checks, &case, code);
        let result = gives(&lab, &format!("testu01-{battery}"), QUICK, answers);
        assert_eq!(rows(&result), metrics, "{case}");
    }
}

#[test]
fn a_statistic_that_testu01_gave_up_on_is_no_pass() {
    let lab = lab_with(TestSource::Chacha20, 1 << 17);
    let script = r#"case="$FIXTURES/testu01/alphabit-good-quick"
        sed '/Number of statistics/s/17/16/' "$case/stdout"
        sed '$s/[0-9.e-]*$/-1/' "$case/stderr" >&2"#;
    lab.stand_in("randlab-testu01", script);
    gives(&lab, "testu01-alphabit", QUICK, "warning inconclusive");
}

#[test]
fn an_engine_that_explains_its_failure_gets_one_error() {
    let lab = lab_with(TestSource::Chacha20, 1 << 17);
    let arguments = "rabbit input.bin 1048576";
    replay(
        &lab,
        "randlab-testu01",
        arguments,
        "",
        "testu01/rabbit-short",
        1,
    );
    let result = gives(&lab, "testu01-rabbit", QUICK, "error inconclusive");
    let errors = result["errors"].as_array().unwrap();
    assert!(
        errors.len() == 1 && errors[0].to_string().contains("Not enough bits"),
        "{errors:?}"
    );
}

/// Puts the real runner on the lab's `PATH`.
pub fn build_testu01_runner(lab: &Lab) {
    let source = randlab_adapters::runner_source("randlab-testu01.c").unwrap();
    let built = Command::new("cc")
        .arg(lab.write("runner.c", source))
        .args(["-Wall", "-Werror", "-I/usr/include/testu01", "-o"])
        .arg(lab.path("bin/randlab-testu01"))
        .args(["-ltestu01", "-ltestu01probdist", "-ltestu01mylib", "-lm"])
        .status();
    assert!(built.unwrap().success());
}

#[test]
#[ignore = "needs cc and Debian's libtestu01-0-dev"]
fn real_testu01_gives_the_recorded_values() {
    let lab = lab_with(TestSource::Chacha20, 1 << 17);
    build_testu01_runner(&lab);
    for (suite, metrics, name, p_value) in [
        ("testu01-rabbit", 39, "LinearComp_2", 0.493_141_872),
        (
            "testu01-block-alphabit",
            103,
            "HammingIndep, L = 16, width 2",
            0.772_553_577,
        ),
        ("testu01-alphabit", 18, "HammingCorr, L = 32", 0.003_437_996),
    ] {
        let result = gives(&lab, suite, QUICK, "passed pass");
        assert_eq!(rows(&result), metrics);
        assert!((metric(&result, name)["p_value"].as_f64().unwrap() - p_value).abs() < 1e-9);
    }
    // The test of runs reads past the end of this source, which must cost only that test.
    lab.input(TestSource::Noise4, 1 << 17);
    assert_eq!(
        rows(&gives(&lab, "testu01-rabbit", QUICK, "error fail")),
        37
    );
}
