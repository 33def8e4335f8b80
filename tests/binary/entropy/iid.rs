//! `entropy-iid`.

use super::*;

#[test]
fn data_that_is_not_iid_has_no_valid_figure_and_no_passes_that_did_not_run() {
    let lab = native_lab(TestSource::Noise4, 0);
    let mut held = TestSource::Noise4.bytes(5000, 1);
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
    let lab = lab(TestSource::Chacha20, 10_000);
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
    let lab = native_lab(TestSource::Noise4, 5000);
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
    let lab = native_lab(TestSource::Repeat, MILLION);
    let abort = r#"cat "$CASES/iid-repeat/stderr.txt" >&2; ulimit -c 0; kill -ABRT $$"#;
    stand_in(&lab, "ea_iid", "-i -a", "input.bin", "8", abort);
    let (_, result) = lab.run_suite("entropy-iid", "--engine native");
    assert_status(&result, "error");
    assert_says(&result, "errors", "--engine builtin");

    let (code, result) = lab.run_suite("entropy-iid", "--engine builtin");
    let log10_p = &metric(&result, "longest_repeated_substring")["details"]["log10_p"];
    assert!(code == 1 && log10_p.as_f64().unwrap() < -2e6, "{result:#}");
}

/// Sound bits, of which the compression statistic is far out.
fn slow_to_settle() -> Vec<u8> {
    let block = |number: u32| ring::digest::digest(&ring::digest::SHA256, &number.to_le_bytes());
    let blocks = (35 * 3907..).flat_map(|number| block(number).as_ref().to_vec());
    blocks.take(MILLION / 8).collect()
}

#[test]
fn unless_the_suite_is_named_a_test_that_outlasts_the_budget_is_neither_passed_nor_failed() {
    let lab = lab(TestSource::Chacha20, 0);
    lab.write("input.bin", slow_to_settle());
    let run = "run input.bin --bit-width 1 --engine builtin --out out";
    lab.randlab(run).exits(0);
    let manifest = lab.json("out/manifest.json");
    let mut results = manifest["results"].as_array().unwrap().iter();
    let result = results.find(|it| it["suite"] == "entropy-iid").unwrap();
    assert_status(result, "warning");
    assert_eq!(result["normative"], false);
    assert_says(
        result,
        "not_tested",
        "permutation_compression: not finished after 180 shuffles",
    );
    assert_eq!(
        metric(result, "permutation_compression")["passed"],
        Value::Null
    );
    assert_eq!(metric(result, "min_entropy")["details"]["valid"], false);
    assert_eq!(metric(result, "valid_min_entropy")["value"], Value::Null);

    lab.randlab("report out --format paper").exits(0);
    let table = |file: &str| lab.read(&format!("out/paper/tables/entropy-iid{file}"));
    assert!(table(".md").contains("did not all finish"));
    assert!(table(".csv").contains("Lowest,not valid"));
    let tests = table("-tests.csv");
    let mut open = tests.lines().filter(|row| row.ends_with(",incomplete"));
    assert!(
        open.any(|row| row.starts_with("permutation_compression,")),
        "{tests}"
    );

    let saved = lab.read("out/tasks/entropy-iid.json");
    lab.randlab("run --resume --out out").exits(0);
    assert_eq!(lab.read("out/tasks/entropy-iid.json"), saved);
}

#[test]
fn naming_the_suite_lifts_the_budget() {
    let lab = lab(TestSource::Chacha20, MILLION);
    let worst = |flags: &str| {
        let plan = lab
            .randlab(&format!("plan input.bin --engine builtin --json{flags}"))
            .json();
        let mut suites = plan["suites"].as_array().unwrap().iter();
        let suite = suites.find(|it| it["suite"] == "entropy-iid").unwrap();
        suite["worst_case_seconds"].as_f64().unwrap()
    };
    let named = worst(" --suite entropy-iid");
    assert!(named > 10.0 * worst(""));
    assert_eq!(worst(" --suite all"), worst(""));
    assert_eq!(worst(" --suite all,entropy-iid"), named);
    assert_eq!(worst(" --set entropy-iid.seed=2"), named);
}
