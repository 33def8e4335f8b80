//! `entropy-restart`.

use super::*;

#[test]
fn without_h_i_the_restart_test_estimates_it_and_warns() {
    let lab = native_lab(TestSource::Noise4, MILLION);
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
    let lab = native_lab(TestSource::Noise4, MILLION);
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
    let numbers = "the sanity check fails: the value 8 occurs 242 times in row 333 (the samples of \
                   restart 333, counting from 1), and the cutoff is 135";
    assert_eq!(result["warnings"], json!([numbers]));
    assert_eq!(run(&fails, "--engine native").1["verdict"], "inconclusive");

    let (_, result) = run(
        &replay("restart-short", 255),
        "--restart-data --engine native",
    );
    assert_status(&result, "error");
    assert_says(&result, "errors", "does not contain 1000000 samples");
    assert_status(
        &run(&replay("restart-noise4-sanity-fails", 1), "--engine native").1,
        "error",
    );
}

#[test]
fn ea_restart_is_not_given_more_entropy_than_the_values_can_hold() {
    let lab = native_lab(TestSource::Zeros, 1);
    lab.write("input.bin", [0, 1, 2, 3, 4].repeat(MILLION / 5));
    stand_in(
        &lab,
        "ea_restart",
        "-n",
        "input.bin",
        "4 2.33",
        "kill -ABRT $$",
    );
    let flags = format!("{NOISE4} --engine native --set entropy-restart.h_i=2.33");
    let (code, result) = lab.run_suite("entropy-restart", &flags);
    assert_eq!((code, &result["commands"]), (3, &json!([])));
    assert_says(&result, "errors", "5 values can hold at most 2.322 bits");
}

#[test]
fn the_native_iid_track_hands_the_columns_to_ea_iid() {
    let lab = native_lab(TestSource::Chacha20, MILLION);
    let rows = TestSource::Chacha20.bytes(MILLION, 1);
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
    let (_, result) = lab.run_suite("entropy-restart", &format!("{options} --engine native"));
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
    let lab = lab(TestSource::Chacha20, 0);
    let mut rows = TestSource::Chacha20.bytes(MILLION, 1);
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
    lab.randlab("report out --format paper").exits(0);
    let table = lab.read("out/paper/tables/entropy-restart.md");
    assert!(
        table.contains("| Lowest | not valid | not valid |"),
        "{table}"
    );
}

#[test]
fn h_i_is_the_same_whether_or_not_the_non_iid_suite_has_estimated_it() {
    let lab = lab(TestSource::Noise4, MILLION);
    let figures = |suites: &str, settings: &str| {
        lab.run_suite(suites, &format!("{NOISE4} --jobs 1 {settings}"));
        let results = lab.json("out/manifest.json")["results"].take();
        Vec::from_iter(
            results
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["metrics"].clone()),
        )
    };
    let both = "entropy-non-iid,entropy-restart";
    let shared = figures(both, "");
    let apart = figures(both, "--set entropy-non-iid.samples=20000");
    assert_eq!(shared[1], apart[1]);
    assert_eq!(shared[0][0]["value"], shared[1][3]["value"]);
    assert_ne!(shared[0][0]["value"], apart[0][0]["value"]);
}
