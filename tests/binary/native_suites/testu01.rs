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

#[test]
fn alphabit_needs_nothing_installed() {
    let lab = lab_with(TestSource::Chacha20, 1 << 17);
    for (suite, metrics) in [("testu01-alphabit", 18), ("testu01-block-alphabit", 103)] {
        lab.input(TestSource::Chacha20, 1 << 17);
        assert_eq!(rows(&gives(&lab, suite, QUICK, "passed pass")), metrics);
        lab.input(TestSource::Zeros, 1 << 17);
        gives(&lab, suite, QUICK, "failed fail");
    }
}

#[test]
#[ignore = "needs cc and Debian's libtestu01-0-dev"]
fn the_built_in_alphabit_agrees_with_the_library_at_every_length() {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    build_testu01_runner(&lab);
    let both = "testu01-alphabit,testu01-block-alphabit";
    for (source, bytes, suites) in [
        (TestSource::Chacha20, 8192, both),
        (TestSource::Chacha20, 8199, both),
        (TestSource::Zeros, 10_000, both),
        (TestSource::Sticky, 54_321, both),
        (TestSource::Lcg32, 300_004, both),
        (TestSource::Chacha20, 1_400_012, both),
        // Past 10^9 bits, the patterns are counted in two halves.
        (TestSource::Chacha20, 125_000_012, "testu01-alphabit"),
    ] {
        lab.input(source, bytes);
        lab.randlab(&format!(
            "run input.bin --suite {suites} --engine both --out both --force"
        ));
        let manifest = lab.json("both/manifest.json");
        let results = manifest["results"].as_array().unwrap();
        assert_eq!(results.len(), 2 * suites.split(',').count());
        for result in results {
            assert_eq!(result["errors"], serde_json::json!([]), "{bytes}");
            assert!(rows(result) >= 18);
        }
    }
}
