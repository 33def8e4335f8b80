//! Dieharder.

use randlab_testkit::{Lab, TestSource, fixture, metric};

use super::{QUICK, gives, holds_input, lab_with, replay, rows};

#[test]
fn a_dieharder_row_with_nan_is_no_result_and_costs_no_other_row() {
    let lab = lab_with(TestSource::Zeros, 1);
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
fn dieharder_steps_are_checked_against_what_was_asked() {
    let lab = lab_with(TestSource::Zeros, 40_000_000);
    let arguments = "-d 100 -p 100 -g 200 -c , -D show_num -D test_name -D ntuple -D tsamples \
                     -D psamples -D pvalues -D assessment -D 32768";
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

/// A Dieharder that answers each step from the first of `tables` that has its test. Like the
/// author's own 3.31.1, it takes `no_whitespace` only by its number.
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
        case $* in *no_whitespace*) echo 'Invalid -T option: no_whitespace' >&2; exit 1 ;; esac
        if [ "$3" = -n ]; then ntuple=$4; shift 2; fi
        sed -n "/^[^,]*,$ntuple,/s/PSAMPLES/$4/p" "$rows""#;
    lab.stand_in("dieharder", script);
}

fn dieharder_table(case: &str) -> String {
    std::fs::read_to_string(fixture(&format!("dieharder/{case}/stdout"))).unwrap()
}

#[test]
fn dieharder_recordings_are_judged() {
    let lab = lab_with(TestSource::Zeros, 10_000_000);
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
    let lab = lab_with(TestSource::Zeros, 2_000_000);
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
    let lab = lab_with(TestSource::Zeros, 1_000_000);
    answer_steps(&lab, &[]);
    let run = "run input.bin --suite dieharder --set dieharder.tests=diehard_sums";
    lab.randlab(run).exits(3).says("Dieharder itself distrusts");
    lab.randlab(&format!("{run},sts_monobit")).exits(0);
}

#[test]
fn a_chosen_dieharder_test_must_run_at_least_one_step() {
    let lab = lab_with(TestSource::Zeros, 1_000_000);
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
    let lab = lab_with(TestSource::Zeros, 1);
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
    let lab = lab_with(TestSource::Chacha20, 10_000_000);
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
        good["not_tested"][1],
        "marsaglia_tsang_gcd: needs 80,000,000 bytes"
    );

    lab.input(TestSource::Zeros, 6_000_000);
    let chosen = "--profile quick --set dieharder.tests=2,11";
    let zeros = gives(&lab, "dieharder", chosen, "error fail");
    assert!(zeros["errors"].to_string().contains("diehard_2dsphere"));
}
