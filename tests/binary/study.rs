//! Many inputs in one command, and `compare`.

use std::fs;

use randlab_testkit::{Lab, TestSource, native};
use serde_json::{Value, json};

const BYTES: usize = 200_000;

fn lab(inputs: &[(&str, TestSource, u64)]) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    for &(name, source, seed) in inputs {
        lab.write(name, source.bytes(BYTES, seed));
    }
    lab
}

fn column(study: &Value, key: &str) -> Value {
    study["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run[key].clone())
        .collect()
}

#[test]
fn each_input_gets_an_ordinary_run_and_an_unreadable_one_stops_nothing() {
    let lab = lab(&[
        ("chips/cold/a.bin", TestSource::Chacha20, 1),
        ("chips/hot/a.bin", TestSource::Chacha20, 2),
        ("chips/.hidden", TestSource::Zeros, 1),
        ("copy.bin", TestSource::Chacha20, 1),
    ]);
    let run = "run chips copy.bin absent.bin --suite ent,borel --out chips/study";
    let study = lab
        .randlab(&format!("{run} --json"))
        .exits(3)
        .says("absent.bin")
        .json();
    assert_eq!(
        column(&study, "name"),
        json!(["cold-a", "hot-a", "copy", "absent"])
    );
    assert_eq!(
        column(&study, "verdict"),
        json!(["pass", "pass", "pass", "inconclusive"])
    );
    assert_eq!(study["identical"], json!([["cold-a", "copy"]]));
    assert_eq!(lab.json("chips/study/study.json"), study);
    assert_eq!(lab.read("chips/study/study.csv").lines().count(), 5);
    assert!(
        lab.read("chips/study/study.html")
            .contains("href=\"hot-a/report.html\"")
    );

    lab.randlab("run chips/hot/a.bin --suite ent,borel --out alone")
        .exits(0);
    assert_eq!(
        lab.read("chips/study/hot-a/summary.csv"),
        lab.read("alone/summary.csv")
    );

    lab.randlab(run).exits(2).says("--force");
    lab.randlab("run chips --suite ent,borel --out chips/study --resume")
        .exits(2)
        .says("other inputs");
    lab.write("absent.bin", TestSource::Chacha20.bytes(BYTES, 3));
    fs::remove_file(lab.path("chips/study/copy/tasks/ent.json")).unwrap();
    let resumed = lab.randlab(&format!("{run} --resume")).exits(0);
    resumed
        .says("5 of 8 suites are already done")
        .says("identical");

    lab.write("chips/study/copy/notes.txt", "mine");
    lab.randlab("run copy.bin --suite ent --out chips/study --force")
        .exits(0);
    assert!(
        !lab.path("chips/study/hot-a").exists() && !lab.path("chips/study/study.json").exists()
    );
    assert_eq!(
        fs::read_dir(lab.path("chips/study/copy")).unwrap().count(),
        1
    );
}

#[test]
fn many_good_inputs_pass_and_one_bad_one_among_them_is_named() {
    let lab = lab(&[]);
    for seed in 1..=256 {
        lab.write(
            &format!("wafer/{seed:03}.bin"),
            TestSource::Chacha20.bytes(20_000, seed),
        );
    }
    let good = lab
        .randlab("run wafer --suite ent --out good --json")
        .exits(0)
        .json();
    assert_eq!(good["verdict"], "pass");

    lab.write("wafer/117.bin", TestSource::Noise4.bytes(20_000, 1));
    let bad = lab
        .randlab("run wafer --suite ent --out bad --json")
        .exits(1)
        .json();
    assert!(
        bad["headline"]
            .as_str()
            .unwrap()
            .ends_with("1 of 256 inputs: 117."),
        "{}",
        bad["headline"]
    );
    let run = &bad["runs"][116];
    let log10 = |run: &Value| run["adjusted_log10_p"].as_f64().unwrap();
    assert!((log10(run) - log10(&run["alone"]) - 256f64.log10()).abs() < 1e-9);
}

#[test]
#[cfg(unix)] // Windows allows no `<` in a name.
fn file_names_stay_text() {
    let lab = lab(&[
        ("=1+1.bin", TestSource::Chacha20, 1),
        ("<b>&_.bin", TestSource::Chacha20, 2),
    ]);
    lab.randlab("run =1+1.bin <b>&_.bin --suite ent --out study")
        .exits(0);
    assert!(lab.read("study/study.csv").contains(",'=1+1.bin,"));
    assert!(lab.read("study/study.html").contains("&lt;b&gt;&amp;_.bin"));
}

#[test]
fn compare_puts_runs_side_by_side_in_every_format() {
    let lab = lab(&[
        ("good_1.bin", TestSource::Chacha20, 1),
        ("bad.bin", TestSource::Noise4, 1),
    ]);
    lab.randlab("run good_1.bin bad.bin --suite ent,borel --out study")
        .exits(1);
    let compare = |format: &str| {
        lab.randlab(&format!("compare study --format {format}"))
            .exits(0)
    };

    let table = compare("table");
    assert_eq!(table.stderr, "");
    assert!(
        table
            .stdout
            .lines()
            .any(|line| line.split_whitespace().eq(["verdict", "pass", "fail"]))
    );
    compare("markdown").says("| borel verdict | pass | fail |");
    compare("latex").says("good\\_1");
    compare("html").says("<svg");

    let csv = compare("csv").stdout;
    let mut rows = csv::Reader::from_reader(csv.as_bytes());
    let first: std::collections::HashMap<String, String> =
        rows.deserialize().next().unwrap().unwrap();
    let manifest = lab.json("study/good_1/manifest.json");
    let metric = randlab_testkit::metric(&manifest["results"][1], "borel_normality_metric");
    assert_eq!(
        first["borel borel_normality_metric"],
        metric["value"].to_string()
    );
}

#[test]
fn compare_warns_where_runs_were_not_made_alike() {
    let lab = lab(&[("a.bin", TestSource::Chacha20, 1)]);
    lab.write("b.bin", TestSource::Chacha20.bytes(2 * BYTES, 2));
    lab.randlab("run a.bin --suite nist-sts,ent --test frequency --out a")
        .exits(0);
    lab.randlab("run b.bin --test frequency --set nist-sts.alpha=0.001 --out b")
        .exits(0);
    let mut manifest = lab.json("b/manifest.json");
    manifest["results"][0]["engine"]["version"] = json!("0.0.1");
    lab.write("b/manifest.json", manifest.to_string());

    let ran = lab.randlab("compare a b").exits(0);
    let ran = ran.says("input sizes differ: 200,000 bytes (a); 400,000 bytes (b)");
    ran.says("nist-sts: engines differ")
        .says("`alpha` differ")
        .says("not every run has ent");
    lab.randlab("compare a nowhere")
        .exits(2)
        .says("no folder or store `nowhere`");
}

#[test]
fn a_study_loses_neither_earlier_runs_nor_inputs() {
    let lab = lab(&[
        ("a.bin", TestSource::Chacha20, 1),
        ("b.bin", TestSource::Chacha20, 2),
    ]);
    let run = |flags: &str| lab.randlab(&format!("run --suite ent {flags}"));
    run("a.bin --out out/a").exits(0);
    run("a.bin b.bin --out out").exits(2).says("`--force`");
    assert_eq!(lab.json("out/a/manifest.json")["verdict"], "pass");

    run("a.bin b.bin --out out --force").exits(0);
    for flags in ["a.bin b.bin --format bits", "out/b/summary.csv a.bin"] {
        run(&format!("{flags} --out out --force")).exits(2);
        assert_eq!(
            column(&lab.json("out/study.json"), "name"),
            json!(["a", "b"])
        );
        assert!(lab.path("out/b/summary.csv").exists());
    }

    lab.write("mine/summary.csv", "my own");
    run("a.bin --out mine --force")
        .exits(2)
        .says("did not write");
    assert_eq!(lab.read("mine/summary.csv"), "my own");
}

#[test]
fn a_capture_beside_its_results_is_tested() {
    let lab = lab(&[
        ("w/1/good.bin", TestSource::Chacha20, 1),
        ("w/2/bad.bin", TestSource::Zeros, 1),
    ]);
    lab.randlab("run w/2/bad.bin --suite ent --out w/2")
        .exits(1);
    let study = lab
        .randlab("run w --suite ent --out out --json")
        .exits(1)
        .json();
    assert_eq!(column(&study, "name"), json!(["good", "bad"]));
}

#[test]
fn a_study_says_what_it_did_not_test_and_compare_shows_no_stale_pass() {
    let lab = lab(&[]);
    lab.write("a.bin", TestSource::Chacha20.bytes(500, 1));
    lab.write("b.bin", TestSource::Chacha20.bytes(500, 2));
    lab.randlab("run a.bin b.bin --out out")
        .exits(0)
        .says("only a gross one")
        .says("dieharder did not run on any input: no engine");
    lab.write("b.bin", [0; 500]);
    lab.randlab("run --resume --out out").exits(3);
    let compared = lab
        .randlab("compare out --format csv")
        .says(&native("`out/b` is left out"));
    assert_eq!(compared.stdout.lines().count(), 2);
}

#[test]
#[cfg(unix)]
fn assessments_are_compared_and_may_read_all_of_a_pipe() {
    let lab = lab(&[]);
    let bytes = TestSource::Chacha20.bytes(5000, 1);
    lab.write(
        "cold.bin",
        Vec::from_iter(bytes.iter().map(|byte| byte & 3)),
    );
    lab.write("hot.bin", &bytes);
    lab.stand_in("gen", "exec /bin/cat hot.bin");
    lab.randlab("assess cold.bin --claim 4 --bytes all --out cold");
    lab.randlab("assess --generator gen --claim 4 --bytes all --out hot");
    let csv = lab.randlab("compare cold hot --format csv").exits(0).stdout;
    let mut table = csv::Reader::from_reader(csv.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        table.deserialize().flatten().collect();
    assert_eq!(rows.len(), 2);
    for row in rows {
        let assessed = lab.json(&format!("{}/assessment.json", row["run"]));
        assert_eq!(
            row["min_entropy"].parse().ok(),
            assessed["min_entropy"].as_f64()
        );
        assert_eq!(
            (&*row["samples"], Some(&*row["verdict"])),
            ("5000", assessed["verdict"].as_str())
        );
    }
    lab.randlab("compare cold hot --format html")
        .exits(0)
        .says("largest_claim");
}
