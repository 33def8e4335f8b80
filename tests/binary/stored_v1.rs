//! What format version 1 stored must always open. `fixtures/v1/` is never regenerated.

use randlab_testkit::{Lab, fixture};
use serde_json::Value;

const RUN: &str = "run input.bin --out run --suite nist-sts,ent,borel,practrand \
                   --test frequency,runs --set nist-sts.stream_bits=10000";
const STUDY: &str = "run a.bin b.bin --out study --suite ent,borel --engine builtin";

/// A lab with a copy of the run `run`, the study `study`, the store `coin` and their inputs.
pub fn lab() -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    let stored = fixture("v1");
    for entry in walkdir::WalkDir::new(&stored) {
        let entry = entry.unwrap();
        let copy = lab
            .path("")
            .join(entry.path().strip_prefix(&stored).unwrap());
        match entry.file_type().is_dir() {
            true => std::fs::create_dir_all(copy).unwrap(),
            false => _ = std::fs::copy(entry.path(), copy).unwrap(),
        }
    }
    lab
}

/// Later releases may add fields, but must keep each one that was there.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, field) in fields {
                assert_keeps(&now[name], field, &format!("{place}/{name}"));
            }
        }
        (Value::Array(now), Value::Array(then)) => {
            assert_eq!(now.len(), then.len(), "{place}");
            for (index, (now, then)) in now.iter().zip(then).enumerate() {
                assert_keeps(now, then, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn a_run_gives_every_report_from_its_folder_alone() {
    let lab = lab();
    std::fs::remove_file(lab.path("input.bin")).unwrap();
    std::fs::remove_file(lab.path("run/report.html")).unwrap();
    lab.randlab("report run").exits(0);
    let page = lab.read("run/report.html");
    for text in ["copies the bit before it", "Runs, over 20 streams", "<svg"] {
        assert!(page.contains(text), "{text}");
    }
    for format in ["markdown", "latex", "junit"] {
        lab.randlab(&format!("report run --format {format}"))
            .exits(0)
            .says("1 of 2 rows flagged")
            .says("entropy 7.99331");
    }
}

#[test]
fn a_run_resumes_with_its_stored_results() {
    let lab = lab();
    let stored = lab.json("run/manifest.json");
    std::fs::remove_file(lab.path("run/manifest.json")).unwrap();
    lab.randlab(&format!("{RUN} --resume"))
        .exits(1)
        .says("3 of 3 suites are already done");
    let resumed = lab.json("run/manifest.json");
    for field in ["input", "results", "verdict", "status"] {
        assert_keeps(&resumed[field], &stored[field], field);
    }
}

#[test]
fn a_study_resumes_and_runs_only_what_it_lacks() {
    let lab = lab();
    let mut stored = lab.json("study/study.json");
    // The suite that is run again names the release that ran it.
    stored["runs"][1]["alone"]["suites"][1]["engine"]["version"] = env!("CARGO_PKG_VERSION").into();
    for lost in ["study.json", "b/manifest.json", "b/tasks/borel.json"] {
        std::fs::remove_file(lab.path("study").join(lost)).unwrap();
    }
    lab.randlab(&format!("{STUDY} --resume"))
        .exits(0)
        .says("3 of 4 suites are already done");
    let resumed = lab.json("study/study.json");
    assert_eq!(stored["runs"].as_array().unwrap().len(), 2);
    assert_keeps(&resumed["runs"], &stored["runs"], "runs");
}

#[test]
fn a_store_keeps_its_bits_and_its_run() {
    let lab = lab();
    lab.randlab("ls").exits(0).says("2,003").says("pass");
    let tosses = lab.read("coin.txt").replace('H', "0").replace('T', "1");
    let printed = lab.randlab("cat coin").exits(0).stdout;
    assert_eq!(String::from_iter(printed.split_whitespace()), tosses.trim());
    for command in [
        "report coin --format markdown",
        "run --store coin --suite ent",
    ] {
        lab.randlab(command).exits(0).says("entropy 7.21191");
    }
}

#[test]
fn a_failure_of_deep_keeps_its_finding_and_its_picture() {
    let lab = lab();
    std::fs::remove_file(lab.path("deep-run/report.html")).unwrap();
    lab.randlab("report deep-run").exits(0);
    let page = lab.read("deep-run/report.html");
    for text in ["words lie on a lattice", "38 x[n] - 64 x[n-1]", "<svg"] {
        assert!(page.contains(text), "{text}");
    }
    let stored = lab.json("deep-run/manifest.json");
    std::fs::remove_file(lab.path("deep-run/manifest.json")).unwrap();
    lab.randlab("run lcg.bin --suite deep --out deep-run --engine builtin --resume")
        .exits(1)
        .says("38 x[n] - 64 x[n-1]");
    let resumed = lab.json("deep-run/manifest.json");
    for field in ["input", "results", "status"] {
        assert_keeps(&resumed[field], &stored[field], field);
    }
}

#[test]
fn a_study_with_a_failure_of_deep_resumes_and_gives_a_paper() {
    let lab = lab();
    lab.randlab("report deep-study --format paper").exits(0);
    lab.randlab("compare deep-study").exits(0).says("lcg");
    let stored = lab.json("deep-study/study.json");
    std::fs::remove_file(lab.path("deep-study/study.json")).unwrap();
    lab.randlab(
        "run a.bin b.bin lcg.bin --suite deep,ent --out deep-study --engine builtin --resume",
    )
    .exits(1)
    .says("6 of 6 suites are already done");
    let resumed = lab.json("deep-study/study.json");
    assert_keeps(&resumed["runs"], &stored["runs"], "runs");
}

#[test]
fn an_assessment_gives_its_figures_from_its_folder_alone() {
    let lab = lab();
    lab.randlab("report assessment --format paper").exits(0);
    let files = std::fs::read_dir(lab.path("assessment/paper")).unwrap();
    let texts = files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    let paper = String::from_iter(texts);
    for text in ["0.689", "Compression", "748"] {
        assert!(paper.contains(text), "{text}");
    }
}

#[test]
fn all_three_compare() {
    let table = lab().randlab("compare run study coin --format csv");
    let table = table.exits(0).stdout;
    let rows = table.lines().skip(1);
    let verdicts = rows.map(|row| Vec::from_iter(row.split(',').take(2)).join(" "));
    assert_eq!(
        Vec::from_iter(verdicts),
        ["run fail", "a pass", "b pass", "coin pass"]
    );
}

#[test]
fn a_later_version_is_refused_and_left_as_it_is() {
    for (file, command) in [
        ("run/manifest.json", "report run".to_owned()),
        ("run/plan.json", format!("{RUN} --resume")),
        ("study/study-plan.json", format!("{STUDY} --resume")),
        (
            "assessment/assessment.json",
            "report assessment --format paper".to_owned(),
        ),
        ("data/stores/coin.json", "cat coin".to_owned()),
    ] {
        let lab = lab();
        let mut later = lab.json(file);
        later["schema_version"] = 1000.into();
        lab.write(file, later.to_string());
        lab.randlab(&command).exits(2).says("upgrade randlab");
        assert_eq!(lab.json(file), later);
    }
}
