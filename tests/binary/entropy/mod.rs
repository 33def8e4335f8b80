//! The three SP 800-90B suites through the binary, built in and on stand-ins for NIST's programs.

mod iid;
mod restart;

use randlab_testkit::{Lab, TestSource, metric};
use serde_json::{Value, json};

const ALIAS: &str = "min(H_original, 8 X H_bitstring)";
const AWARDED: &str = "min(H_r, H_c, H_I)";
const MILLION: usize = 1_000_000;
const NOISE4: &str = "--format samples --bit-width 4";

fn lab(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

/// A lab whose three programs all refuse to run until [`replay`] gives them something to say.
fn native_lab(source: TestSource, bytes: usize) -> Lab {
    let lab = lab(source, bytes);
    for program in ["ea_non_iid", "ea_iid", "ea_restart"] {
        lab.stand_in(program, "exit 9");
    }
    lab
}

/// Has `program` insist on `mode`, on the samples in the lab's file `samples`, and on the
/// arguments after them, and then run `then`, in which `$CASES` holds the recordings.
fn stand_in(lab: &Lab, program: &str, mode: &str, samples: &str, rest: &str, then: &str) {
    let script = format!(
        r#"[ "$1" != --version ] || {{ echo "{program} 1.1.7"; exit; }}
for expected in {mode} -vv -o; do [ "$1" = "$expected" ]; shift; done
echo '{{}}' >"$1"
cmp "$2" "$LAB/{samples}"
shift 2
[ "$*" = "{rest}" ]
[ "$OMP_NUM_THREADS" -ge 1 ]
CASES="$FIXTURES/sp800-90b"
{then}"#
    );
    lab.stand_in(program, &script);
}

fn replay(case: &str, code: i32) -> String {
    format!("cat \"$CASES/{case}/stdout.txt\"; exit {code}")
}

fn value(result: &Value, name: &str) -> f64 {
    metric(result, name)["value"].as_f64().unwrap()
}

#[track_caller]
fn assert_near(result: &Value, name: &str, expected: f64) {
    let found = value(result, name);
    assert!((found - expected).abs() < 1e-9, "{name} is {found}");
}

#[track_caller]
fn assert_says(result: &Value, field: &str, text: &str) {
    assert!(result[field].to_string().contains(text), "{result:#}");
}

#[track_caller]
fn assert_status(result: &Value, status: &str) {
    assert_eq!(result["status"], status, "{result:#}");
}

#[test]
fn non_iid_takes_the_first_million_samples_and_both_engines_agree() {
    let lab = native_lab(TestSource::Chacha20, MILLION + 500);
    lab.write("first.bin", TestSource::Chacha20.bytes(MILLION, 1));
    stand_in(
        &lab,
        "ea_non_iid",
        "-i -a",
        "first.bin",
        "8",
        &replay("non-iid-chacha20", 0),
    );
    assert_eq!(lab.run_suite("entropy-non-iid", "--engine both").0, 0);
    let manifest = lab.json("out/manifest.json");
    for result in [&manifest["results"][0], &manifest["results"][1]] {
        assert_status(result, "passed");
        assert_eq!(result["normative"], true);
        assert_eq!(result["untested_remainder_bytes"], 500);
        assert_says(result, "warnings", "first 1,000,000 of 1,000,500 samples");
        assert_near(result, ALIAS, 7.128049374016446);
        assert_eq!(
            metric(result, "min_entropy")["details"]["estimator"],
            "compression_bitstring"
        );
        let lag = &metric(result, "lag_symbols")["details"];
        assert_eq!([&lag["C"], &lag["r"], &lag["N"]], [3902, 3, 999_999]);
        assert_eq!(result["metrics"].as_array().unwrap().len(), 2 + 8 + 11);
    }
}

#[test]
fn auto_avoids_programs_that_bad_data_can_keep_busy_for_an_hour() {
    let lab = native_lab(TestSource::Sticky, MILLION);
    for suite in ["entropy-iid", "entropy-non-iid", "entropy-restart"] {
        let plan = |flags: &str| lab.randlab(&format!("plan input.bin --suite {suite} {flags}"));
        plan("")
            .says(&format!("{suite} uses the built-in engine"))
            .says("`--engine native`");
        plan("--engine native").says("depending on the data");
        let native = plan("--engine native --json").json();
        assert!(native["suites"][0]["worst_case_seconds"].as_f64() >= Some(3600.0));
    }
    let few = lab.randlab(
        "plan input.bin --suite entropy-non-iid --set entropy-non-iid.samples=10000 --json",
    );
    assert_eq!(few.json()["suites"][0]["engines"][0]["kind"], "native");
    lab.randlab("run input.bin --suite entropy-iid")
        .exits(1)
        .says("entropy-iid uses the built-in engine");
}

#[test]
fn narrow_samples_are_unpacked_for_the_native_engine() {
    let lab = native_lab(TestSource::Noise4, MILLION);
    let samples = TestSource::Noise4.bytes(MILLION, 1);
    lab.write("samples.bin", &samples);
    lab.write(
        "input.bin",
        Vec::from_iter(samples.chunks(2).map(|two| two[0] << 4 | two[1])),
    );
    stand_in(
        &lab,
        "ea_non_iid",
        "-i -a",
        "samples.bin",
        "4",
        &replay("non-iid-noise4", 0),
    );
    let (code, result) = lab.run_suite("entropy-non-iid", "--bit-width 4 --engine native");
    assert_eq!((code, &result["consumed_bytes"]), (0, &json!(500_000)));
    assert_near(&result, "min_entropy", 1.2327811896727716);
    assert!(!result.to_string().contains(ALIAS));
}

#[test]
fn output_cut_short_keeps_its_estimates_but_gives_no_result() {
    let lab = native_lab(TestSource::Chacha20, MILLION);
    let half = r#"head -n 40 "$CASES/non-iid-chacha20/stdout.txt""#;
    stand_in(&lab, "ea_non_iid", "-i -a", "input.bin", "8", half);
    let (code, result) = lab.run_suite("entropy-non-iid", "--engine native");
    assert_eq!(code, 3);
    assert_says(&result, "errors", "cut short");
    assert_near(&result, "markov_bitstring", 0.9992421786342697);
    assert_eq!(metric(&result, "min_entropy")["value"], Value::Null);
}

#[test]
fn constant_data_fails_with_zero_entropy_on_both_engines() {
    let lab = native_lab(TestSource::Zeros, MILLION);
    stand_in(
        &lab,
        "ea_non_iid",
        "-i -a",
        "input.bin",
        "8",
        &replay("non-iid-zeros", 255),
    );
    stand_in(
        &lab,
        "ea_iid",
        "-i -a",
        "input.bin",
        "8",
        &replay("iid-zeros", 255),
    );
    stand_in(
        &lab,
        "ea_restart",
        "-n",
        "input.bin",
        "8 0",
        &replay("restart-zeros", 255),
    );
    for (suite, name) in [
        ("non-iid", "min_entropy"),
        ("iid", ALIAS),
        ("restart", AWARDED),
    ] {
        let (code, result) = lab.run_suite(&format!("entropy-{suite}"), "--engine both");
        assert_status(&result, "failed");
        assert_eq!((code, value(&result, name)), (1, 0.0));
    }
}

#[test]
fn short_data_says_what_it_needs() {
    let lab = lab(TestSource::Chacha20, 1000);
    let (code, result) = lab.run_suite("entropy-non-iid", "");
    assert_eq!(
        (code, &result["skip"]["needed_bytes"]),
        (3, &json!(MILLION))
    );

    let (_, result) = lab.run_suite("entropy-non-iid", "--set entropy-non-iid.samples=1000");
    assert_status(&result, "warning");
    assert_eq!(result["normative"], false);
    assert_says(
        &result,
        "not_tested",
        "multi_mcw_symbols: needs 4,096 symbols",
    );
    assert_near(&result, "min_entropy", 5.451698183021914);

    let (_, result) = lab.run_suite("entropy-iid", "--set entropy-iid.samples=1000");
    assert_status(&result, "warning");
    assert_eq!(
        metric(&result, "chi_square_independence")["passed"],
        Value::Null
    );
}

#[test]
fn wrong_settings_and_wide_samples_are_refused() {
    let lab = lab(TestSource::Chacha20, 1000);
    for (setting, why) in [
        ("non-iid.samples=10", "needs 20 to"),
        ("non-iid.blocks=0", "at least 1"),
        ("restart.h_i=0", "above 0"),
        ("restart.h_i=nan", "above 0"),
        ("restart.h_i=8.5", "at most the width"),
        ("restart.samples=5000", "1000 restarts"),
        ("restart.track=both", "`non-iid` or `iid`"),
    ] {
        lab.randlab(&format!("run input.bin --set entropy-{setting}"))
            .exits(2)
            .says(why);
    }
    let (_, result) = lab.run_suite("entropy-iid", "--bit-width 12");
    assert_says(&result, "skip", "--keep-bits");
}

#[test]
fn blocks_report_their_minimum_median_and_spread() {
    // Blocks of 5,001 three-bit samples start in the middle of a byte.
    let lab = lab(TestSource::Chacha20, 0);
    let blocks = [TestSource::Chacha20, TestSource::Noise4, TestSource::Sticky]
        .map(|source| Vec::from_iter(source.bytes(5001, 1).iter().map(|byte| byte >> 1 & 7)));
    let options = "--format samples --bit-width 3 --set entropy-non-iid.samples=5001";
    let mut alone = blocks.each_ref().map(|block| {
        lab.write("input.bin", block);
        value(&lab.run_suite("entropy-non-iid", options).1, "min_entropy")
    });
    lab.write("input.bin", [&blocks.concat()[..], &[0; 99]].concat());
    let (_, result) = lab.run_suite(
        "entropy-non-iid",
        &format!("{options} --set entropy-non-iid.blocks=all"),
    );
    assert_eq!(
        [0, 1, 2].map(|i| value(&result, &format!("min_entropy_block_{i}"))),
        alone
    );
    assert_eq!(metric(&result, "min_entropy")["details"]["block"], 1);
    alone.sort_by(f64::total_cmp);
    let figures =
        ["", "_median", "_spread"].map(|name| value(&result, &format!("min_entropy{name}")));
    assert_eq!(figures, [alone[0], alone[1], alone[2] - alone[0]]);
    assert_eq!(result["consumed_bits"], 3 * 3 * 5001);
}

#[test]
fn conditioned_data_is_assessed_as_bits_only() {
    let lab = native_lab(TestSource::Chacha20, 10_000);
    let bits_only = r#"grep -v ^Literal "$CASES/non-iid-short-10000/stdout.txt" | sed '$d'
sed -n 's/H_bitstring Per Symbol =/Assessed min entropy:/p' "$CASES/non-iid-short-10000/stdout.txt""#;
    stand_in(&lab, "ea_non_iid", "-c -a", "input.bin", "8", bits_only);
    let options =
        "--engine both --set entropy-non-iid.samples=10000 --set entropy-non-iid.conditioned=true";
    let (_, result) = lab.run_suite("entropy-non-iid", options);
    assert_status(&result, "passed");
    assert_near(&result, "min_entropy", 8.0 * value(&result, "h_bitstring"));
    assert!(!result.to_string().contains("_symbols"));
}
