//! The streaming battery, as its users run it.

use randlab_sources::zoo;
use randlab_testkit::{Lab, TestSource, metric};
use serde_json::Value;

const RANDLAB: &str = env!("CARGO_BIN_EXE_randlab");

fn lab_with(member: &str, bytes: usize) -> Lab {
    let lab = Lab::new(RANDLAB);
    lab.write("input.bin", zoo::find(member).unwrap().bytes(bytes, 1));
    lab
}

fn finding(summary: &Value) -> &str {
    summary["judgement"]["findings"][0].as_str().unwrap()
}

#[test]
fn a_sound_source_passes_with_a_line_for_each_doubling_and_a_row_for_each_test() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Chacha20, 300_001);
    let (code, result) = lab.run_suite("deep", "");
    assert_eq!((code, &result["status"]), (0, &"passed".into()));
    assert_eq!(metric(&result, "tested_bytes")["value"], 300_001);
    assert!(metric(&result, "failed_at_bytes")["value"].is_null());
    assert!(metric(&result, "lattice")["p_value"].as_f64().unwrap() > 1e-4);
    lab.randlab("run input.bin --suite deep --out run")
        .exits(0)
        .says("256 KiB: no fault");
    let page = lab.read("run/report.html");
    assert!(page.contains("Evidence against length") && page.contains("test's evidence against"));
    lab.randlab("explain deep/residues")
        .exits(0)
        .says("It thins");
}

#[test]
fn a_weak_generator_fails_early_and_is_named() {
    let lab = lab_with("xorshift128_plus", 400_000);
    let summary = lab
        .randlab("run input.bin --suite deep --json")
        .exits(1)
        .json();
    for words in [
        "little-endian 64-bit word",
        "linear recurrence of degree 128",
    ] {
        assert!(finding(&summary).contains(words), "{}", finding(&summary));
    }
    let lengths = |flags: &str| {
        let (code, result) = lab.run_suite("deep", flags);
        assert_eq!((code, &result["status"]), (1, &"failed".into()));
        ["failed_at_bytes", "tested_bytes"]
            .map(|name| metric(&result, name)["value"].as_u64().unwrap())
    };
    let [failed_at, tested] = lengths("");
    assert!(failed_at <= 1 << 16 && tested == failed_at);
    assert_eq!(lengths(" --keep-going"), [failed_at, 400_000]);
}

#[test]
fn the_twisters_picture_is_half_plateau() {
    let lab = lab_with("mt19937", 1 << 18);
    lab.randlab("run input.bin --suite deep --out run").exits(1);
    let picture = &lab.json("run/diagnostics.json")["fault_picture"];
    let at = |point: usize, axis: usize| picture["points"][point][axis].as_f64().unwrap();
    assert_eq!([at(1, 1), at(2, 1)], [19_937.0; 2]);
    assert_eq!(at(2, 0) - at(1, 0), at(1, 0) - at(0, 0));
    assert!(lab.read("run/report.html").contains("stops at 19,937"));
}

#[test]
fn a_run_of_other_suites_that_fails_gets_its_cause_named() {
    let lab = Lab::new(RANDLAB);
    lab.input(TestSource::Xorshift32, 125_000);
    let summary = lab
        .randlab("run input.bin --suite nist-sts --json")
        .exits(1)
        .json();
    assert!(finding(&summary).contains("linear recurrence of degree 32"));
}

#[test]
fn a_short_fault_is_named_and_no_later_line_says_no_fault() {
    let lab = Lab::new(RANDLAB);
    let mut data = TestSource::Chacha20.bytes(40_000, 1);
    data[..8].fill(0);
    lab.write("input.bin", data);
    let ran = lab.randlab("run input.bin --suite deep --keep-going --out run");
    ran.exits(1)
        .says("What is wrong")
        .says("64-bit words are all zeros")
        .says("32 KiB: failed");
}

#[test]
fn a_known_fault_can_be_left_out_and_the_headline_says_so() {
    let lab = lab_with("xoshiro256_plus", 20_000);
    lab.randlab("run input.bin --suite deep --json").exits(1);
    let summary = lab
        .randlab("run input.bin --suite deep --set deep.skip=Linear-Complexity,rank --json")
        .exits(0)
        .json();
    let headline = summary["judgement"]["headline"].as_str().unwrap();
    assert!(
        headline.ends_with("deep ran without linear_complexity, rank."),
        "{headline}"
    );

    let (code, result) = lab.run_suite("deep", " --set deep.tests=bias --set deep.effort=full");
    assert_eq!((code, result["metrics"].as_array().unwrap().len()), (0, 3));
    assert_eq!(metric(&result, "bias")["details"]["read_bytes"], 20_000);
    for (setting, why) in [
        ("tests=latice", "no test `latice`"),
        ("tests=bias --set deep.skip=bias", "leaves no test"),
        ("effort=most", "`standard` or `full`"),
    ] {
        lab.randlab(&format!("run input.bin --suite deep --set deep.{setting}"))
            .exits(2)
            .says(why);
    }
}

#[test]
fn the_report_draws_the_fault() {
    let lab = Lab::new(RANDLAB);
    let mut data = TestSource::Chacha20.bytes(100_000, 1);
    (40_960..43_008).for_each(|at| data[at] |= 1 << (at % 7));
    lab.write("input.bin", data);
    lab.randlab("run input.bin --suite deep --out run").exits(1);
    let page = lab.read("run/report.html");
    for words in [
        "There is a burst",
        "Bytes from the start of the burst",
        "fails at 64 KiB",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
#[cfg(unix)]
fn what_it_finds_fails_the_run_though_another_engine_broke() {
    let lab = lab_with("lcg64_high32", 50_000);
    lab.stand_in("ent", "exit 9");
    let ran = lab.randlab("run input.bin --suite deep,ent --engine both --json");
    let summary = ran.exits(1).json();
    assert!(
        summary.to_string().contains(r#""status":"error""#),
        "{summary}"
    );
    assert!(finding(&summary).contains("32-bit word"));
}
