//! `report --format paper`, and the proportions of `compare`.

mod latex;

use randlab_testkit::{Lab, TestSource, fixture, metric};

use crate::native_suites::{answer_steps, replay};

fn lab_with(source: TestSource, bytes: usize) -> Lab {
    let lab = Lab::new(env!("CARGO_BIN_EXE_randlab"));
    lab.input(source, bytes);
    lab
}

fn export(lab: &Lab, folder: &str) {
    let ran = lab.randlab(&format!("report {folder} --format paper"));
    assert_eq!(ran.exits(0).stdout, format!("{folder}/paper\n"));
}

/// The rows of a CSV file of `out/paper/`.
fn rows(lab: &Lab, file: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_path(lab.path(&format!("out/paper/{file}.csv"))).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn holds(lab: &Lab, file: &str, parts: &[&str]) {
    let text = lab.read(file);
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

/// Lets Dieharder and Rabbit answer with recordings, in which each has a row that stands out.
fn with_native_engines(lab: &Lab) {
    answer_steps(lab, &[]);
    let case = "testu01/rabbit-good-quick-false-alarm";
    replay(
        lab,
        "randlab-testu01",
        "rabbit input.bin 1048576",
        "",
        case,
        0,
    );
}

#[test]
fn the_listing_is_nists_own_to_the_byte() {
    let lab = lab_with(TestSource::Chacha20, 1_250_000);
    let settings = "--set nist-sts.variant=nist --set nist-sts.block_frequency_m=16384";
    let (_, result) = lab.run_suite("nist-sts", settings);
    export(&lab, "out");
    let recorded = std::fs::read_to_string(fixture("nist-sts/chacha20-10-final-analysis.txt"));
    let recorded = recorded.unwrap().replace("chacha20.bin", "input.bin");
    let listing = lab.read("out/paper/finalAnalysisReport.txt");
    let (theirs, remark) = listing.split_at(recorded.len());
    assert_eq!(theirs, recorded);
    assert!(remark.starts_with("\nNot normative"));

    let (tests, all) = (
        rows(&lab, "tables/nist-sts"),
        rows(&lab, "tables/nist-sts-all"),
    );
    assert_eq!([tests.len(), all.len()], [15, 188]);
    let least = |column: usize| {
        let templates = all.iter().filter(|row| row[12].starts_with("NonOver"));
        let values = templates.map(|row| row[column].parse::<f64>().unwrap());
        format!("{:?}", values.fold(1.0, f64::min))
    };
    let worst = [
        "Non-overlapping template (worst of 148)",
        &least(10),
        &least(11),
    ];
    assert_eq!(tests[7][..3], worst);
    assert_eq!(
        tests[0][1],
        metric(&result, "Frequency")["p_value"].to_string()
    );
    let parts = [
        "| FFT | 0.213309 | 10/10 | no failure\\* |",
        "at least 8 of 10",
        "Not normative",
    ];
    holds(&lab, "out/paper/tables/nist-sts.md", &parts);

    let compared = lab.randlab("compare out").exits(0).stdout;
    assert_eq!(compared.matches(" proportion").count(), 15, "{compared}");
    assert!(compared.contains("template proportion, worst of 148"));
    let released = "nist-sts status,nist-sts Frequency,nist-sts Runs,nist-sts DFT,";
    lab.randlab("compare out --format csv")
        .says(released)
        .says("nist-sts Serial proportion");
}

#[test]
fn failures_are_starred_and_what_did_not_run_says_so() {
    let lab = lab_with(TestSource::Zeros, 1_250_000);
    lab.run_suite("nist-sts", "--test frequency,random-excursions");
    export(&lab, "out");
    let lines = [
        "\n 10   0   0   0   0   0   0   0   0   0  0.000000 *    0/10   *  Frequency\n",
        "\n  0   0   0   0   0   0   0   0   0   0     ----     ------     RandomExcursions\n",
        "(variant) test is undefined.",
    ];
    holds(&lab, "out/paper/finalAnalysisReport.txt", &lines);
    let results = Vec::from_iter(
        rows(&lab, "tables/nist-sts")
            .into_iter()
            .map(|row| row[3].clone()),
    );
    assert_eq!(results, [&["fail"][..], &["not run"; 14]].concat());
}

#[test]
fn only_a_whole_and_normative_result_is_called_a_pass() {
    let lab = lab_with(TestSource::Chacha20, 1_000_000);
    lab.run_suite("ais31-p2,nist-sts", "--test frequency");
    let mut manifest = lab.json("out/manifest.json");
    let results = |lab: &Lab| {
        export(lab, "out");
        let mut words = Vec::from_iter(
            rows(lab, "tables/ais31-p2")
                .into_iter()
                .map(|row| row[3].clone()),
        );
        words.dedup();
        words
    };
    assert_eq!(results(&lab), ["pass"]);
    let hash = manifest["input"]["sha256"].as_str().unwrap();
    let said = [
        hash,
        "8,000,000 bits of input.bin",
        "8 sequences of 1,000,000 bits",
        "not normative for NIST SP 800-22.",
        "None of the 7 results was flagged",
        "no fault was found in the data (least adjusted p-value",
    ];
    holds(&lab, "out/paper/methods.tex", &said);
    assert!(lab.path("out/paper/finalAnalysisReport.txt").exists());

    for result in manifest["results"].as_array_mut().unwrap() {
        result["status"] = "error".into();
        result["errors"] = vec!["it broke off"].into();
    }
    lab.write("out/manifest.json", manifest.to_string());
    assert_eq!(results(&lab), ["inconclusive"]);
    holds(
        &lab,
        "out/paper/methods.md",
        &["is inconclusive. Errors: it broke off."],
    );
    assert!(!lab.path("out/paper/finalAnalysisReport.txt").exists());
}

#[test]
fn each_standard_has_its_own_table() {
    let lab = lab_with(TestSource::Chacha20, 10_000_000);
    with_native_engines(&lab);
    lab.run_suite(
        "gmt-sts,entropy-non-iid,ais31-p1-t1-t5,dieharder,testu01-rabbit",
        "--profile quick",
    );
    export(&lab, "out");
    for (table, part) in [
        ("gmt-sts", "| Poker (worst of 2) |"),
        ("entropy-non-iid", "| Collision | – | 0."),
        (
            "ais31-p1-t1-t5",
            "| T2 poker | 257/257 | all 257 | no failure",
        ),
        ("dieharder", "| weak |"),
        ("testu01-rabbit", "| suspect |"),
    ] {
        let file = format!("out/paper/tables/{table}.md");
        holds(&lab, &file, &[part, "Not normative"]);
        assert!(!lab.read(&file).contains("| pass |"), "{table}");
    }
    assert_eq!(rows(&lab, "tables/gmt-sts").len(), 15);
    assert_eq!(rows(&lab, "tables/testu01-rabbit-all").len(), 38);
}

#[test]
fn only_a_faulty_source_leaves_the_bands() {
    let strays = |data: Vec<u8>| {
        let lab = lab_with(TestSource::Zeros, 0);
        lab.write("input.bin", data);
        lab.run_suite("ent", "");
        export(&lab, "out");
        holds(
            &lab,
            "out/report.html",
            &["Autocorrelation", "Spectrum", "simultaneous"],
        );
        // How to read a chart is for the page alone.
        holds(&lab, "out/report.html", &["hum or a clock"]);
        assert!(!lab.read("out/paper/figures/spectrum.tex").contains("hum"));
        holds(
            &lab,
            "out/paper/figures/autocorrelation.tex",
            &["Computed over 1,120,000 bits."],
        );
        ["autocorrelation", "spectrum"].map(|name| {
            let rows = rows(&lab, &format!("figures/{name}"));
            let rows = rows
                .iter()
                .map(|row| [0, 1, 2, 3].map(|at| row[at].parse::<f64>().unwrap()));
            let outside = rows.filter(|[_, y, low, high]| y < low || y > high);
            Vec::from_iter(outside.map(|[x, ..]| x))
        })
    };
    let mut data = TestSource::Chacha20.bytes(140_000, 1);
    assert_eq!(strays(data.clone()), [[0.0; 0]; 2]);
    // In every 16th byte, the lowest bit copies the one five places before it.
    for byte in data.iter_mut().step_by(16) {
        *byte = *byte & !1 | *byte >> 5 & 1;
    }
    assert_eq!(strays(data)[0], [5.0]);
}

#[test]
fn an_assessment_keeps_its_pictures_and_an_older_one_says_what_it_lacks() {
    let lab = lab_with(TestSource::Noise4, 20_000);
    lab.randlab("assess input.bin --claim 1 --out out").exits(3);
    export(&lab, "out");
    assert_eq!(rows(&lab, "figures/spectrum").len(), 512);
    let table = lab.read("out/paper/tables/assessment.md");
    assert!(
        !table.contains("| Restart") && !table.contains("pass"),
        "{table}"
    );
    std::fs::remove_file(lab.path("out/pictures.json")).unwrap();
    export(&lab, "out");
    assert!(!lab.path("out/paper/figures/spectrum.pdf").exists());
    holds(
        &lab,
        "out/paper/README.md",
        &["did not store their numbers", "figures/estimators"],
    );
}

#[test]
fn an_assessment_passes_only_with_its_restart_tests_and_shows_no_void_estimate() {
    let lab = lab_with(TestSource::Chacha20, 125_000);
    lab.write("restarts.bin", TestSource::Chacha20.bytes(125_000, 2));
    let assess = "assess input.bin --bit-width 1 --claim 0.5 --out out --force";
    let table = "out/paper/tables/assessment.md";
    lab.randlab(assess).exits(0);
    export(&lab, "out");
    holds(
        &lab,
        table,
        &["| 0.5 | no failure\\* |", "also asks for the restart tests"],
    );

    lab.randlab(&format!("{assess} --restart restarts.bin"))
        .exits(0);
    assert!(!lab.path(table).exists());
    export(&lab, "out");
    holds(&lab, table, &["| 0.5 | pass |"]);

    let mut assessment = lab.json("out/assessment.json");
    assessment["restart"]["failed_iid_tests"] = vec!["chi_square_independence_rows"].into();
    lab.write("out/assessment.json", assessment.to_string());
    export(&lab, "out");
    holds(&lab, table, &["| Restart rows | – | not run |"]);
    holds(&lab, "out/paper/methods.md", &["restart tests failed"]);
}

#[test]
fn a_study_says_which_inputs_had_which_settings_and_latex_holds_six_runs_a_table() {
    let lab = lab_with(TestSource::Chacha20, 0);
    for seed in 0..7 {
        let bytes = if seed == 3 { 2_000 } else { 1_000 };
        lab.write(
            &format!("chips/{seed}.bin"),
            TestSource::Chacha20.bytes(bytes, seed),
        );
    }
    lab.randlab("run chips --suite ent --engine builtin --out out");
    export(&lab, "out");
    holds(
        &lab,
        "out/paper/tables/settings.md",
        &["| bytes = 2,000, unit = byte | 3 |"],
    );
    let found = "ENT, on 1,000 to 2,000 bytes of each, found no fault in 7 inputs.";
    holds(&lab, "out/paper/methods.md", &[found]);
    let latex = lab.randlab("compare out --format latex").exits(0).stdout;
    assert_eq!(latex.matches("\\begin{tabular}").count(), 2);
}

#[test]
fn folders_of_version_1_are_exported() {
    let lab = crate::stored_v1::lab();
    export(&lab, "run");
    holds(
        &lab,
        "run/paper/tables/nist-sts.md",
        &["| Runs | 0.000000 | 14/20 | fail |"],
    );
    holds(
        &lab,
        "run/paper/README.md",
        &["no autocorrelation or spectrum"],
    );
    holds(
        &lab,
        "run/paper/tables/suites.md",
        &["Not run, for lack of an engine: PractRand."],
    );
    export(&lab, "study");
    holds(
        &lab,
        "study/paper/tables/comparison.md",
        &[
            "| ent normative | no | no |",
            "| ent verdict | no fault\\* |",
            "| verdict | no fault\\* |",
        ],
    );
    assert!(!lab.read("study/paper/tables/inputs.csv").contains(",pass,"));
    assert!(lab.path("study/paper/runs/b/tables/ent.tex").exists());
    lab.randlab("report coin --format paper --out coin-paper")
        .exits(0);
}

#[test]
fn an_export_replaces_only_an_export() {
    let lab = lab_with(TestSource::Chacha20, 10_000);
    lab.run_suite("ent,borel", "");
    lab.write("article/main.tex", "mine");
    lab.randlab("report out --format paper --out article")
        .exits(2)
        .says("holds other files");
    export(&lab, "out");
    lab.write("out/paper/tables/mine.tex", "mine");
    lab.run_suite("ent", "");
    assert!(!lab.path("out/paper/tables/ent.tex").exists());
    export(&lab, "out");
    assert!(!lab.path("out/paper/tables/borel.tex").exists());
    assert_eq!(
        [
            lab.read("article/main.tex"),
            lab.read("out/paper/tables/mine.tex")
        ],
        ["mine"; 2]
    );
    lab.write("out/paper/tables/borel.tex", "mine");
    lab.run_suite("borel", "");
    lab.randlab("report out --format paper")
        .exits(2)
        .says("borel.tex` is not from an earlier export");
    assert_eq!(lab.read("out/paper/tables/borel.tex"), "mine");
}

#[test]
fn hum_is_given_in_hertz_where_the_sample_rate_is_known() {
    // In bytes at 12.8 kHz, the share of ones follows 50 Hz.
    let noise = TestSource::Chacha20.bytes(8 << 18, 1);
    let hum = noise.chunks(8).enumerate().map(|(at, draws)| {
        let level = 127.5 + 10.0 * (at as f64 * std::f64::consts::TAU / 256.0).sin();
        (draws.iter()).fold(0, |byte, &draw| {
            byte << 1 | u8::from(f64::from(draw) < level)
        })
    });
    let lab = lab_with(TestSource::Zeros, 0);
    lab.write("input.bin", Vec::from_iter(hum));
    let run = "run input.bin --suite deep --out out --force";
    lab.randlab(run).exits(1).says("`--sample-rate` gives");
    lab.randlab(&format!("{run} --sample-rate 12.8kS/s"))
        .says("about 50 Hz");
    export(&lab, "out");
    let column = |rows: &[Vec<String>], at: usize| {
        Vec::from_iter(rows.iter().map(|row| row[at].parse::<f64>().unwrap()))
    };
    let line = rows(&lab, "figures/fault-picture");
    let power = column(&line, 1).into_iter().zip(column(&line, 0));
    let (_, peak) = power.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert!((peak - 50.0).abs() < 1.0, "{peak}");
    let spectrum = rows(&lab, "figures/spectrum");
    let power = column(&spectrum, 1).into_iter().zip(column(&spectrum, 0));
    assert_eq!(power.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1, 0.05);
    lab.randlab("assess input.bin --bytes 20000 --sample-rate 12800 --out noise");
    export(&lab, "noise");
    holds(
        &lab,
        "noise/paper/figures/spectrum.tex",
        &["strongest line is at 50 Hz"],
    );
    holds(
        &lab,
        "noise/paper/figures/spectrum.csv",
        &["in kHz", "\n6.4,"],
    );
    lab.randlab(&format!("{run} --sample-rate fast")).exits(2);
}

#[test]
fn a_run_has_a_restart_table_only_if_it_had_restarts() {
    let lab = lab_with(TestSource::Chacha20, 125_000);
    let run = "run input.bin --suite entropy-restart --bit-width 1 --set entropy-restart.h_i=0.5";
    for (out, flag, has_table) in [("plain", "", false), ("restarts", "--restart-data", true)] {
        lab.randlab(&format!("{run} --out {out} {flag}"));
        export(&lab, out);
        let table = lab.path(&format!("{out}/paper/tables/entropy-restart.tex"));
        let methods = lab.read(&format!("{out}/paper/methods.md"));
        assert_eq!([table.exists(), methods.contains("estart")], [has_table; 2]);
    }
}

#[test]
fn a_papers_autocorrelation_is_of_all_that_was_tested_while_the_file_is_unchanged() {
    let lab = lab_with(TestSource::Chacha20, 17_000_000);
    lab.run_suite("ent", "");
    let caption = "out/paper/figures/autocorrelation.tex";
    export(&lab, "out");
    holds(&lab, caption, &["Computed over 136,000,000 bits."]);
    lab.input(TestSource::Sticky, 17_000_000);
    export(&lab, "out");
    holds(&lab, caption, &["Computed over 134,217,728 bits."]);
}
