//! What a run prints and writes, and `randlab report`.

use std::fs;

use randlab_testkit::{Lab, Ran, TestSource, native};

const STUCK: &str = "The top bit of every 64th byte is stuck at 1.";

fn lab_with(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

fn run(lab: &Lab, more: &str) -> Ran {
    lab.randlab(&format!("run input.bin --out out {more}"))
}

#[test]
fn a_fault_is_named_in_every_format() {
    let lab = lab_with(TestSource::Biased, 400_000);
    let printed = run(&lab, "--suite ent").exits(1).stdout;
    assert!(printed.starts_with("Verdict: fail\n") && printed.contains(STUCK));
    assert!(
        lab.read("out/report.html")
            .contains(&format!("<h1>{STUCK}</h1>"))
    );
    assert!(lab.read("out/summary.json").contains(STUCK));
    for format in ["table", "markdown", "junit"] {
        lab.randlab(&format!("report out --format {format}"))
            .exits(0)
            .says(STUCK);
    }
    lab.randlab("report out --format latex")
        .says("Verdict: fail.")
        .says("\nent & fail & ");
}

#[test]
fn the_page_is_made_again_from_the_folder_alone() {
    let lab = lab_with(TestSource::Lcg32, 1_250_000);
    run(&lab, "--suite ent,nist-sts").exits(1);
    let page = lab.read("out/report.html");
    fs::remove_file(lab.path("input.bin")).unwrap();
    fs::remove_file(lab.path("out/report.html")).unwrap();
    fs::rename(lab.path("out"), lab.path("moved")).unwrap();

    lab.randlab("report moved")
        .exits(0)
        .says(&native("moved/report.html"));
    assert!(lab.read("moved/report.html") == page);
    assert!(page.len() < 300_000, "{}", page.len());
}

#[test]
#[cfg(target_os = "linux")]
fn the_page_is_handed_to_the_desktop() {
    let lab = lab_with(TestSource::Chacha20, 10_000);
    run(&lab, "--suite ent").exits(0);
    lab.randlab("report out --open")
        .exits(2)
        .says("open `out/report.html` yourself");
    lab.stand_in("xdg-open", r#"cp "$1" "$LAB/opened.html""#);
    lab.randlab("report out --open").exits(0);
    assert!(lab.read("opened.html") == lab.read("out/report.html"));
}

#[test]
fn each_test_of_sp_800_22_is_walked_through() {
    let lab = lab_with(TestSource::Chacha20, 1_250_000);
    let verbose = run(&lab, "--suite nist-sts -v").exits(0).stdout;
    assert_eq!(verbose.matches("\nstatistic ").count(), 15);
    assert!(verbose.contains("Observed") && verbose.contains("Expected"));
    let page = lab.read("out/report.html");
    assert_eq!(page.matches("its area is the p-value").count(), 15);
    let brief = lab.randlab("report out --format table").exits(0).stdout;
    assert!(
        brief.lines().count() < 20 && verbose.starts_with(&brief),
        "{brief}"
    );
}

#[test]
fn the_csv_has_a_row_for_each_metric() {
    let lab = lab_with(TestSource::Chacha20, 100_000);
    run(&lab, "--suite ent,borel").exits(0);
    let mut reader = csv::Reader::from_path(lab.path("out/summary.csv")).unwrap();
    let header = [
        "suite", "engine", "name", "value", "p_value", "passed", "details",
    ];
    assert_eq!(reader.headers().unwrap(), header.as_slice());
    let mut rows = reader.records().map(Result::unwrap);
    for result in lab.json("out/manifest.json")["results"].as_array().unwrap() {
        for metric in result["metrics"].as_array().unwrap() {
            let row = rows.next().unwrap();
            assert_eq!(
                (&row[1], &row[2]),
                ("builtin", metric["name"].as_str().unwrap())
            );
            assert_eq!(row[3].parse().ok(), metric["value"].as_f64());
            assert_eq!(row[4].parse().ok(), metric["p_value"].as_f64());
            let passed = metric["passed"].as_bool();
            assert_eq!(
                &row[5],
                passed.map_or("", |yes| if yes { "True" } else { "False" })
            );
            assert_eq!(row[6], metric["details"].to_string());
        }
    }
    assert!(rows.next().is_none());
}

#[test]
fn a_suite_that_did_not_run_is_never_a_junit_pass() {
    let lab = lab_with(TestSource::Chacha20, 2000);
    let case = |name: &str| {
        let xml = lab.randlab("report out --format junit").exits(0).stdout;
        let (_, case) = xml.split_once(&format!("name=\"{name}")).unwrap();
        case.split_once("</testcase>").unwrap().0.to_owned()
    };
    run(&lab, "").exits(0).says("Not tested");
    assert!(case("gmt-sts").contains("<skipped ") && case("ent ").contains("<system-out>"));
    run(&lab, "--force --suite ent,gmt-sts").exits(3);
    assert!(case("gmt-sts").contains("<error ") && case("verdict").contains("<error "));
}

#[test]
fn file_names_and_engine_output_stay_text() {
    let lab = lab_with(TestSource::Chacha20, 10_000);
    run(&lab, "--suite ent").exits(0);
    let odd = "=<b>\"&|\\input{x}\u{1b}[2J\nend";
    let mut manifest = lab.json("out/manifest.json");
    manifest["input"]["path"] = odd.into();
    manifest["command"][0] = odd.into();
    manifest["results"][0]["engine"]["version"] = odd.into();
    manifest["results"][0]["metrics"][0]["name"] = odd.into();
    manifest["results"][0]["errors"] = vec![odd].into();
    lab.write("out/manifest.json", manifest.to_string());

    let cases = [
        ("html", "<b>\"", "&lt;b&gt;&quot;&amp;"),
        ("junit", "\u{1b}", "&lt;b&gt;&quot;&amp;"),
        ("markdown", "<b>", "&lt;b>\"&amp;\\|"),
        ("latex", "\nend", "\\textbackslash{}input\\{x\\}"),
        ("table -v", "\u{1b}", "\u{fffd}[2J"),
    ];
    for (format, raw, escaped) in cases {
        lab.randlab(&format!("report out --out text --format {format}"))
            .exits(0);
        let text = lab.read("text");
        assert!(text.contains(escaped) && !text.contains(raw), "{format}");
    }
}

#[test]
fn a_store_stands_for_its_latest_run() {
    let lab = lab_with(TestSource::Biased, 400_000);
    lab.randlab("load input.bin --name chip").exits(0);
    lab.randlab("report chip").exits(2).says("no run yet");
    lab.randlab("run --store chip --suite ent").exits(1);
    lab.randlab("report chip --format markdown")
        .exits(0)
        .says(STUCK);
}

#[test]
fn what_cannot_be_reported_is_refused() {
    let lab = lab_with(TestSource::Chacha20, 1);
    lab.randlab("report nowhere").exits(2).says("`nowhere`");
    run(&lab, "--suite ent");
    lab.randlab("report out").exits(0);
    lab.randlab("report out --format latex --open")
        .exits(2)
        .says("--open");
    lab.write("out/diagnostics.json", "{");
    lab.randlab("report out").exits(2).says("diagnostics.json");
    lab.randlab("report out --format markdown").exits(0);
}
