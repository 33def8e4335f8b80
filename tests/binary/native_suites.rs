//! TestU01, Dieharder, PractRand and gjrand through the binary: stand-ins that check their
//! arguments and input and replay recordings, and the real engines where Debian has them.

use std::process::Command;

use randlab_testkit::{Lab, Source, eventually, fixture, is_running, metric};
use serde_json::{Value, json};

const QUICK: &str = "--profile quick";

fn lab_with(source: Source, bytes: usize) -> Lab {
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

#[test]
fn testu01_recordings_are_judged() {
    let lab = lab_with(Source::Chacha20, 140_000);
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
    let lab = lab_with(Source::Chacha20, 1 << 17);
    let script = r#"case="$FIXTURES/testu01/alphabit-good-quick"
        sed '/Number of statistics/s/17/16/' "$case/stdout"
        sed '$s/[0-9.e-]*$/-1/' "$case/stderr" >&2"#;
    lab.stand_in("randlab-testu01", script);
    gives(&lab, "testu01-alphabit", QUICK, "warning inconclusive");
}

#[test]
fn practrand_recordings_are_judged() {
    let lab = lab_with(Source::Chacha20, 1_100_000);
    let run = |case: &str, answers| {
        let (checks, case) = (holds_input("-", 1 << 20), format!("practrand/{case}"));
        replay(
            &lab,
            "RNG_test",
            "stdin -tlmin 256KB -tlmax 1MB -a",
            &checks,
            &case,
            0,
        );
        gives(&lab, "practrand", QUICK, answers)
    };
    let good = run("good-quick-all", "passed pass");
    assert_eq!(rows(&good), 1 + 78 + 92 + 102);
    assert_eq!(
        metric(&good, "total_tests_at_final_checkpoint")["value"],
        102
    );
    run("good-quick-unusual", "passed pass");
    run("good-quick-mildly-suspicious", "warning pass");
    assert_eq!(
        run("sticky-quick", "failed fail")["consumed_bytes"],
        512 << 10
    );
    run("xorshift32-quick", "failed fail");
    let zeros = run("zeros-quick-all-tlmaxonly", "failed fail");
    let details = &metric(&zeros, "mod3n(5):(2,9-5) at 1MB")["details"];
    assert_eq!(details["log10_tail"].as_f64().unwrap().floor(), -6748.0);
    for case in [
        "short-600000",
        "empty",
        "bad-length",
        "bad-option",
        "good-1KB",
    ] {
        run(case, "error inconclusive");
    }
}

#[test]
fn practrand_takes_a_length_as_typed() {
    let lab = lab_with(Source::Chacha20, 5000);
    let (arguments, checks) = ("stdin -tlmin 1KB -tlmax 1KB -a", holds_input("-", 1024));
    replay(
        &lab,
        "RNG_test",
        arguments,
        &checks,
        "practrand/good-1KB",
        0,
    );
    gives(
        &lab,
        "practrand",
        "--set practrand.tlmax=2^10",
        "passed pass",
    );
    let bare_power = lab.randlab("run input.bin --suite practrand --set practrand.tlmax=30");
    bare_power.exits(2).says("`2^N`");
}

#[test]
fn practrand_gets_the_sources_own_words() {
    let lab = lab_with(Source::Chacha20, 1024);
    let bytes = Source::Chacha20.bytes(1024, 1);
    for bits in [8, 16, 32, 64] {
        let words = bytes.chunks(bits / 8);
        let swapped = Vec::from_iter(words.flat_map(|word| word.iter().rev().copied()));
        for format in ["raw", "samples"] {
            // PractRand runs only on x86, which is little-endian.
            for (order, expected) in [("little", &bytes), ("big", &swapped)] {
                lab.write("expected.bin", expected);
                let arguments = format!("stdin{bits} -tlmin 1KB -tlmax 1KB -a");
                let checks = r#"cmp - "$LAB/expected.bin""#;
                replay(
                    &lab,
                    "RNG_test",
                    &arguments,
                    checks,
                    "practrand/good-1KB",
                    0,
                );
                let flags = format!("--format {format} --word-size {bits} --byte-order {order}");
                gives(&lab, "practrand", &flags, "passed pass");
            }
        }
    }
}

#[test]
fn a_generator_is_planned_to_its_full_length_and_its_early_end_is_the_only_error() {
    let lab = lab_with(Source::Chacha20, 600_000);
    lab.stand_in("generator", r#"cat "$LAB/input.bin""#);
    let (arguments, checks) = (
        "stdin -tlmin 256KB -tlmax 1MB -a",
        holds_input("-", 600_000),
    );
    replay(
        &lab,
        "RNG_test",
        arguments,
        &checks,
        "practrand/short-600000",
        0,
    );
    for length in ["--set practrand.tlmax=1MB", "--bytes 1MiB"] {
        let flags = format!("--generator generator --suite practrand {length}");
        lab.randlab(&format!("plan {flags}"))
            .says("would read 1,048,576 bytes");
        lab.randlab(&format!("run {flags} --out out --force"))
            .exits(3);
        let result = &lab.json("out/manifest.json")["results"][0];
        let error = "the input ran out after 600,000 bytes, and this suite needs 1,048,576 bytes";
        assert_eq!(result["errors"], json!([error]));
        assert_eq!(result["consumed_bytes"], 512 << 10);
    }
}

#[test]
fn an_engine_that_explains_its_failure_gets_one_error() {
    let lab = lab_with(Source::Chacha20, 1 << 17);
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

#[test]
fn a_dieharder_row_with_nan_is_no_result_and_costs_no_other_row() {
    let lab = lab_with(Source::Zeros, 1);
    lab.use_real("yes");
    lab.write("table", dieharder_table("short-default-2500MB"));
    lab.stand_in(
        "dieharder",
        r#"sed -E '/diehard_operm5/s/\|[0-9.]{10}\|.*/|      -nan|  PASSED/' "$LAB/table""#,
    );
    lab.randlab(
        "run --generator yes --format raw --suite dieharder --set dieharder.full=true --out out",
    )
    .exits(3)
    .says("`nan` as the p-value of diehard_operm5");
    let result = &lab.json("out/manifest.json")["results"][0];
    assert_eq!(rows(result), 2 + 5);
    assert_eq!(
        metric(result, "diehard_rank_32x32")["details"]["test_id"],
        2
    );
}

#[test]
fn killing_randlab_ends_all_that_an_engine_started() {
    let lab = lab_with(Source::Zeros, 1 << 20);
    lab.stand_in(
        "RNG_test",
        r#"sleep 300 & echo $! > "$LAB/id"; mv "$LAB/id" "$LAB/grandchild"; wait"#,
    );
    let arguments = ["run", "input.bin", "--suite", "practrand"];
    let mut randlab = lab.command().args(arguments).spawn().unwrap();
    eventually("the engine runs", || lab.path("grandchild").exists());
    let grandchild = lab.read("grandchild");
    assert!(is_running(&grandchild));
    randlab.kill().unwrap();
    randlab.wait().unwrap();
    eventually("the grandchild ends", || !is_running(&grandchild));
}

#[test]
fn gjrand_recordings_are_judged() {
    let lab = lab_with(Source::Zeros, 10 << 20);
    let checks = format!(
        "[ -x bin/binr ]\n[ -z \"$(ls out)\" ]\n[ -f /dev/stdin ]\n{}",
        holds_input("-", 10 << 20)
    );
    for subtest in ["bin/binr", "bin/slicerda"] {
        lab.stand_in(subtest, "");
    }
    for (case, code, answers, metrics) in [
        ("good-tiny", 0, "warning pass", 14),
        ("good-tiny-low-p", 0, "warning suspect", 14),
        ("sticky-tiny", 0, "failed fail", 14),
        ("short-5MB", 1, "error inconclusive", 1),
        ("wrong-directory", 1, "error inconclusive", 0),
    ] {
        replay(
            &lab,
            "mcp",
            "--tiny -d out",
            &checks,
            &format!("gjrand/{case}"),
            code,
        );
        assert_eq!(
            rows(&gives(&lab, "gjrand-mcp", QUICK, answers)),
            metrics,
            "{case}"
        );
    }
}

#[test]
fn dieharder_steps_are_checked_against_what_was_asked() {
    let lab = lab_with(Source::Zeros, 40_000_000);
    let arguments = "-d 100 -p 100 -g 200 -c , -D show_num -D test_name -D ntuple -D tsamples \
                     -D psamples -D pvalues -D assessment -D no_whitespace";
    let checks = holds_input("-", 40_000_000);
    let run = |case: &str, answers| {
        replay(
            &lab,
            "dieharder",
            arguments,
            &checks,
            &format!("dieharder/{case}"),
            0,
        );
        gives(
            &lab,
            "dieharder",
            "--set dieharder.tests=sts_monobit",
            answers,
        )
    };
    let good = run("single-good-csv", "passed pass");
    assert_eq!(metric(&good, "sts_monobit")["p_value"], 0.537_802_9);
    run("single-200-without-ntuple", "error inconclusive");
}

/// A Dieharder that answers each step from the first of `tables` that has its test.
pub fn answer_steps(lab: &Lab, tables: &[&str]) {
    let good = dieharder_table("good-quick");
    let cells = |table: &str| -> Vec<Vec<String>> {
        let rows = table
            .lines()
            .filter(|line| line.contains("|0.") || line.contains("|1."));
        rows.map(|row| row.split('|').map(|cell| cell.trim().into()).collect())
            .collect()
    };
    let rows_of_tables: Vec<_> = tables.iter().copied().chain([&*good]).map(cells).collect();
    let ids = (0..=17).chain(100..=102).chain(200..=209);
    for (id, test) in ids.zip(cells(&good).chunk_by(|a, b| a[0] == b[0])) {
        let is_its = |row: &&Vec<String>| row[0] == test[0][0];
        let table = rows_of_tables
            .iter()
            .find(|rows| rows.iter().any(|row| is_its(&row)));
        let line =
            |row: &Vec<String>| format!("{},PSAMPLES,{}\n", row[..3].join(","), row[4..].join(","));
        let rows: String = table.unwrap().iter().filter(is_its).map(line).collect();
        lab.write(&format!("rows/{id}"), rows);
    }
    let script = r#"rows="$LAB/rows/$2" ntuple='[0-9]*'
        if [ "$3" = -n ]; then ntuple=$4; shift 2; fi
        sed -n "/^[^,]*,$ntuple,/s/PSAMPLES/$4/p" "$rows""#;
    lab.stand_in("dieharder", script);
}

fn dieharder_table(case: &str) -> String {
    std::fs::read_to_string(fixture(&format!("dieharder/{case}/stdout"))).unwrap()
}

#[test]
fn dieharder_recordings_are_judged() {
    let lab = lab_with(Source::Zeros, 10_000_000);
    answer_steps(&lab, &[]);
    gives(&lab, "dieharder", QUICK, "warning pass");
    for (source, answers) in [
        ("biased", "failed fail"),
        ("lcg32", "failed fail"),
        ("repeat", "failed fail"),
        ("xorshift32", "failed fail"),
        // No row of this recording shows the fault.
        ("sticky", "warning pass"),
    ] {
        answer_steps(&lab, &[&dieharder_table(&format!("{source}-quick-128MiB"))]);
        gives(&lab, "dieharder", QUICK, answers);
    }
}

#[test]
fn dieharder_rows_at_one_pass_as_a_tie_but_not_in_numbers() {
    let lab = lab_with(Source::Zeros, 2_000_000);
    let chosen = "--profile quick --set dieharder.tests=101,202";
    for (ties, answers) in [(1, "failed pass"), (3, "failed inconclusive")] {
        let row = |n| {
            let end = if n < 2 + ties {
                "1.00000000|FAILED"
            } else {
                "0.5|PASSED"
            };
            format!("rgb_permutations|{n}|100000|1|{end}\n")
        };
        answer_steps(&lab, &[&(2..=5).map(row).collect::<String>()]);
        gives(&lab, "dieharder", chosen, answers);
    }
}

#[test]
fn tests_that_dieharder_distrusts_cannot_pass_a_source_alone() {
    let lab = lab_with(Source::Zeros, 1_000_000);
    answer_steps(&lab, &[]);
    let run = "run input.bin --suite dieharder --set dieharder.tests=diehard_sums";
    lab.randlab(run).exits(3).says("Dieharder itself distrusts");
    lab.randlab(&format!("{run},sts_monobit")).exits(0);
}

#[test]
fn a_chosen_dieharder_test_must_run_at_least_one_step() {
    let lab = lab_with(Source::Zeros, 1_000_000);
    answer_steps(&lab, &[]);
    let chosen = "--set dieharder.tests=sts_monobit";
    gives(
        &lab,
        "dieharder",
        &format!("{chosen},rgb_bitdist"),
        "passed pass",
    );
    lab.randlab(&format!(
        "run input.bin --suite dieharder {chosen},marsaglia_tsang_gcd"
    ))
    .exits(3)
    .says("`marsaglia_tsang_gcd`");
}

#[test]
fn a_full_dieharder_run_is_fed_by_a_generator_and_keeps_its_rows() {
    let lab = lab_with(Source::Zeros, 1);
    lab.use_real("yes");
    let checks = "[ \"$(head -c 3)\" = \"$(printf 'y\\ny')\" ]";
    replay(
        &lab,
        "dieharder",
        "-a -g 200",
        checks,
        "dieharder/short-default-2500MB",
        0,
    );
    lab.randlab(
        "run --generator yes --format raw --suite dieharder --set dieharder.full=true --out out",
    )
    .exits(3)
    .says("ran out");
    assert_eq!(rows(&lab.json("out/manifest.json")["results"][0]), 2 + 6);
}

#[test]
#[ignore = "needs Debian's dieharder"]
fn real_dieharder_runs_what_fits_and_ends_on_zeros() {
    let lab = lab_with(Source::Chacha20, 10_000_000);
    lab.use_real("dieharder");
    let (code, good) = lab.run_suite("dieharder", QUICK);
    assert_eq!(
        (code, &good["verdict"]),
        (0, &"pass".into()),
        "{}",
        good["errors"]
    );
    assert_eq!(good["engine"]["version"], "3.31.1");
    assert_eq!(metric(&good, "diehard_birthdays")["p_value"], 0.188_193_87);
    assert_eq!(
        metric(&good, "diehard_opso")["details"]["reliability"],
        "suspect"
    );
    assert_eq!(
        good["not_tested"][0],
        "marsaglia_tsang_gcd: needs 80,000,000 bytes"
    );

    lab.input(Source::Zeros, 6_000_000);
    let chosen = "--profile quick --set dieharder.tests=2,11";
    let zeros = gives(&lab, "dieharder", chosen, "error fail");
    assert!(zeros["errors"].to_string().contains("diehard_2dsphere"));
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
    let lab = lab_with(Source::Chacha20, 1 << 17);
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
    lab.input(Source::Noise4, 1 << 17);
    assert_eq!(
        rows(&gives(&lab, "testu01-rabbit", QUICK, "error fail")),
        37
    );
}
