//! `entropy-iid`.

use super::*;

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
    let (_, result) = lab.run_suite("entropy-iid", "--engine native");
    assert_status(&result, "error");
    assert_says(&result, "errors", "--engine builtin");

    let (code, result) = lab.run_suite("entropy-iid", "--engine builtin");
    let log10_p = &metric(&result, "longest_repeated_substring")["details"]["log10_p"];
    assert!(code == 1 && log10_p.as_f64().unwrap() < -2e6, "{result:#}");
}
