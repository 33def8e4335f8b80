//! The three SP 800-90B suites through the binary, built in and on stand-ins for NIST's programs.

use randlab_testkit::{Lab, Source, metric};
use serde_json::{Value, json};

const ALIAS: &str = "min(H_original, 8 X H_bitstring)";
const AWARDED: &str = "min(H_r, H_c, H_I)";
const MILLION: usize = 1_000_000;
const NOISE4: &str = "--format samples --bit-width 4";

fn lab(source: Source, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

/// A lab whose three programs all refuse to run until [`replay`] gives them something to say.
fn native_lab(source: Source, bytes: usize) -> Lab {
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
    let lab = native_lab(Source::Chacha20, MILLION + 500);
    lab.write("first.bin", Source::Chacha20.bytes(MILLION, 1));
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
fn narrow_samples_are_unpacked_for_the_native_engine() {
    let lab = native_lab(Source::Noise4, MILLION);
    let samples = Source::Noise4.bytes(MILLION, 1);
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
    let (code, result) = lab.run_suite("entropy-non-iid", "--bit-width 4");
    assert_eq!((code, &result["consumed_bytes"]), (0, &json!(500_000)));
    assert_near(&result, "min_entropy", 1.2327811896727716);
    assert!(!result.to_string().contains(ALIAS));
}

#[test]
fn output_cut_short_keeps_its_estimates_but_gives_no_result() {
    let lab = native_lab(Source::Chacha20, MILLION);
    let half = r#"head -n 40 "$CASES/non-iid-chacha20/stdout.txt""#;
    stand_in(&lab, "ea_non_iid", "-i -a", "input.bin", "8", half);
    let (code, result) = lab.run_suite("entropy-non-iid", "");
    assert_eq!(code, 3);
    assert_says(&result, "errors", "cut short");
    assert_near(&result, "markov_bitstring", 0.9992421786342697);
    assert_eq!(metric(&result, "min_entropy")["value"], Value::Null);
}

#[test]
fn constant_data_fails_with_zero_entropy_on_both_engines() {
    let lab = native_lab(Source::Zeros, MILLION);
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
    let lab = lab(Source::Chacha20, 1000);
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
    let lab = lab(Source::Chacha20, 1000);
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
    let lab = lab(Source::Chacha20, 0);
    let blocks = [Source::Chacha20, Source::Noise4, Source::Sticky]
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
    let lab = native_lab(Source::Chacha20, 10_000);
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

#[test]
fn data_that_is_not_iid_has_no_valid_figure_and_no_passes_that_did_not_run() {
    let lab = native_lab(Source::Noise4, 0);
    let mut held = Source::Noise4.bytes(5000, 1);
    held.chunks_mut(4).for_each(|four| four[3] = four[2]);
    lab.write("input.bin", held);
    stand_in(
        &lab,
        "ea_iid",
        "-i -a",
        "input.bin",
        "4",
        &replay("iid-noise4-held-5000", 0),
    );
    lab.run_suite(
        "entropy-iid",
        &format!("{NOISE4} --engine both --set entropy-iid.samples=5000"),
    );
    let manifest = lab.json("out/manifest.json");
    for result in manifest["results"].as_array().unwrap() {
        assert_status(result, "failed");
        assert_eq!(metric(result, "min_entropy")["details"]["valid"], false);
        assert_eq!(metric(result, "valid_min_entropy")["value"], Value::Null);
        assert_says(result, "warnings", "entropy-non-iid");
        let outcomes = ["excursion", "compression"]
            .map(|name| metric(result, &format!("permutation_{name}"))["passed"].as_bool());
        if result["engine"]["kind"] == "native" {
            assert_eq!(outcomes, [Some(true), Some(false)]);
        } else {
            assert_eq!(outcomes, [None, None]);
            assert_says(result, "not_tested", "19 permutation tests");
        }
    }
}

#[test]
fn a_false_alarm_of_the_chi_square_test_on_short_data_does_not_condemn_the_source() {
    let lab = lab(Source::Chacha20, 10_000);
    let (code, result) = lab.run_suite("entropy-iid", "--set entropy-iid.samples=10000");
    assert!(
        metric(&result, "chi_square_independence")["p_value"]
            .as_f64()
            .unwrap()
            < 1e-10
    );
    assert_status(&result, "failed");
    assert_eq!((code, &result["verdict"]), (0, &json!("pass")));
}

#[test]
fn a_seed_needs_the_built_in_engine_and_gives_the_same_answer_twice() {
    let lab = native_lab(Source::Noise4, 5000);
    let run = |options: &str| {
        let options =
            format!("{NOISE4} --set entropy-iid.samples=5000 --set entropy-iid.{options}");
        lab.run_suite("entropy-iid", &options).1
    };
    let first = run("seed=7 --jobs 1");
    assert_status(&first, "passed");
    assert_near(&first, "valid_min_entropy", value(&first, "min_entropy"));
    assert_eq!(
        (&first["engine"]["kind"], &first["settings"]["seed"]),
        (&json!("builtin"), &json!(7))
    );
    assert_eq!(first["metrics"], run("seed=7 --jobs 3")["metrics"]);
    assert_ne!(first["metrics"], run("seed=8")["metrics"]);
    assert_says(&run("seed=7 --engine native"), "skip", "--engine builtin");
}

#[test]
fn periodic_data_aborts_the_native_engine_and_fails_the_built_in_one() {
    let lab = native_lab(Source::Repeat, MILLION);
    let abort = r#"cat "$CASES/iid-repeat/stderr.txt" >&2; ulimit -c 0; kill -ABRT $$"#;
    stand_in(&lab, "ea_iid", "-i -a", "input.bin", "8", abort);
    let (_, result) = lab.run_suite("entropy-iid", "");
    assert_status(&result, "error");
    assert_says(&result, "errors", "--engine builtin");

    let (code, result) = lab.run_suite("entropy-iid", "--engine builtin");
    let log10_p = &metric(&result, "longest_repeated_substring")["details"]["log10_p"];
    assert!(code == 1 && log10_p.as_f64().unwrap() < -2e6, "{result:#}");
}

#[test]
fn without_h_i_the_restart_test_estimates_it_and_warns() {
    let lab = native_lab(Source::Noise4, MILLION);
    stand_in(
        &lab,
        "ea_non_iid",
        "-i -a",
        "input.bin",
        "4",
        &replay("non-iid-noise4", 0),
    );
    stand_in(
        &lab,
        "ea_restart",
        "-n",
        "input.bin",
        "4 1.2327811896727716",
        &replay("restart-noise4-pass", 0),
    );
    let (code, result) = lab.run_suite("entropy-restart", &format!("{NOISE4} --engine both"));
    assert_status(&result, "passed");
    assert_eq!((code, &result["normative"]), (0, &json!(false)));
    assert_near(&result, AWARDED, 1.2327811896727716);
    assert_says(&result, "warnings", "entropy-restart.h_i=");
    assert_says(&result, "warnings", "--restart-data");
}

#[test]
fn a_failed_restart_test_is_told_from_a_broken_one() {
    let lab = native_lab(Source::Noise4, MILLION);
    let run = |then: &str, options: &str| {
        stand_in(&lab, "ea_restart", "-n", "input.bin", "4 3.5", then);
        lab.run_suite(
            "entropy-restart",
            &format!("{NOISE4} --set entropy-restart.h_i=3.5 {options}"),
        )
    };
    let fails = replay("restart-noise4-sanity-fails", 255);
    let (code, result) = run(&fails, "--restart-data --engine both");
    assert_status(&result, "failed");
    assert_eq!((code, &result["normative"]), (1, &json!(true)));
    assert_eq!(metric(&result, AWARDED)["value"], Value::Null);
    assert_eq!(result["warnings"], json!([]));
    assert_ne!(run(&fails, "").1["verdict"], "fail");

    let (_, result) = run(&replay("restart-short", 255), "--restart-data");
    assert_status(&result, "error");
    assert_says(&result, "errors", "does not contain 1000000 samples");
    assert_status(
        &run(&replay("restart-noise4-sanity-fails", 1), "").1,
        "error",
    );
}

#[test]
fn the_native_iid_track_hands_the_columns_to_ea_iid() {
    let lab = native_lab(Source::Chacha20, MILLION);
    let rows = Source::Chacha20.bytes(MILLION, 1);
    lab.write(
        "columns.bin",
        Vec::from_iter((0..MILLION).map(|i| rows[i % 1000 * 1000 + i / 1000])),
    );
    stand_in(
        &lab,
        "ea_restart",
        "-i",
        "input.bin",
        "8 8",
        &replay("restart-chacha20-h8", 0),
    );
    let one_fails = r#"sed 's/ 55       0       6/ 9999 0 1/; $s/Passed/Failed/' "$CASES/iid-chacha20/stdout.txt""#;
    stand_in(&lab, "ea_iid", "-i -a", "columns.bin", "8", one_fails);
    let options = "--restart-data --set entropy-restart.h_i=8 --set entropy-restart.track=iid";
    let (_, result) = lab.run_suite("entropy-restart", options);
    assert_status(&result, "failed");
    assert_eq!(
        metric(&result, "permutation_increases_decreases_rows")["passed"],
        true
    );
    assert_eq!(
        metric(&result, "permutation_increases_decreases_columns")["passed"],
        false
    );
}

#[test]
fn the_built_in_iid_track_sees_restarts_that_depend_on_each_other() {
    let lab = lab(Source::Chacha20, 0);
    let mut rows = Source::Chacha20.bytes(MILLION, 1);
    for place in (1000..MILLION).step_by(101) {
        rows[place] = rows[place - 1000];
    }
    lab.write("input.bin", rows);
    let options = "--restart-data --set entropy-restart.h_i=7 --set entropy-restart.track=iid";
    let (code, result) = lab.run_suite("entropy-restart", options);
    let passed = |name| metric(&result, name)["passed"].as_bool();
    assert_eq!(passed("chi_square_independence_rows"), Some(true));
    assert_eq!(passed("chi_square_independence_columns"), Some(false));
    assert_says(&result, "not_tested", "19 permutation tests of the columns");
    assert_eq!((code, passed(AWARDED)), (1, Some(false)));
}
