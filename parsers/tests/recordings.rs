//! The parsers on the recordings that are too many or too large to be fixtures.

use std::fs;

use randlab_parsers::entropy::{self, InputSize};
use randlab_parsers::{ParseError, gjrand, gmt, practrand, sts, testu01};
use randlab_schema::stats::entropy::{Origin, Track};
use randlab_schema::stats::gmt::SampleSize;
use randlab_schema::stats::sts::Test;
use randlab_schema::stats::testu01::Battery;
use randlab_testkit::reference;

const QUICK_LENGTHS: [u64; 3] = [1 << 18, 1 << 19, 1 << 20];

fn text(path: &str) -> String {
    fs::read_to_string(reference(path)).unwrap()
}

/// What is wrong with a case of TestU01, PractRand or gjrand that was run at `size`.
fn error(case: &str, size: u64) -> Option<ParseError> {
    let [out, err] = ["stdout", "stderr"].map(|name| text(&format!("{case}/{name}")));
    match case.split(['/', '-']).collect::<Vec<_>>()[..] {
        ["testu01", "rabbit", ..] => testu01::parse(&out, &err, Battery::Rabbit, size * 8).error,
        ["testu01", ..] => testu01::parse(&out, &err, Battery::Alphabit, size * 8).error,
        ["practrand", _, "64MB"] => {
            practrand::parse(&out, &err, &[size / 8, size / 4, size / 2, size]).error
        }
        ["practrand", ..] => practrand::parse(&out, &err, &QUICK_LENGTHS).error,
        _ => gjrand::parse(&out, &err, size).error,
    }
}

#[test]
#[ignore = "reads the full recordings"]
fn every_recording_of_a_quick_size_is_whole() {
    let mut checked = 0;
    for (engine, size) in [
        ("testu01", 1 << 17),
        ("practrand", 1 << 20),
        ("gjrand/reconstructed", 10 << 20),
    ] {
        for case in fs::read_dir(reference(engine)).unwrap().map(Result::unwrap) {
            let name = case.file_name().into_string().unwrap();
            let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
            if has(&["-quick", "-tiny"]) && !has(&["block", "stdin", "pipe"]) {
                assert_eq!(error(&format!("{engine}/{name}"), size), None, "{name}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 40, "{checked}");
}

#[test]
#[ignore = "reads the full recordings"]
fn longer_runs_are_whole_and_short_ones_are_not() {
    for (case, size, is_whole) in [
        ("testu01/rabbit-good-2e25", 1 << 22, true),
        ("testu01/alphabit-good-2e25", 1 << 22, true),
        ("testu01/alphabit-good-2e30", 1 << 27, true),
        ("testu01/rabbit-empty", 1 << 17, false),
        ("testu01/alphabit-empty", 1 << 17, false),
        ("testu01/alphabit-short", 1 << 17, false),
        ("practrand/good-64MB", 1 << 26, true),
        ("practrand/short-by-one-byte", 1 << 20, false),
        ("practrand/short-before-first-checkpoint", 1 << 20, false),
        ("practrand/length-as-byte-count", 1 << 20, false),
        ("gjrand/reconstructed/good-small", 100 << 20, true),
        ("gjrand/reconstructed/good-standard", 1 << 30, true),
        ("gjrand/reconstructed/short-10000000", 10 << 20, false),
    ] {
        let error = error(case, size);
        assert_eq!(error.is_none(), is_whole, "{case}: {error:?}");
    }
}

#[test]
#[ignore = "reads the full recordings"]
fn the_published_gjrand_report_is_read() {
    let stdout = text("gjrand/published/mcp-364230400/stdout");
    let report = gjrand::parse(&stdout, "", 364_230_400);
    assert_eq!(report.error, None);
    assert_eq!(report.finished.subtests[12].p_value, 0.14);
    assert_eq!(report.finished.overall.unwrap().p_value, 0.859);
}

#[test]
#[ignore = "reads the full recordings"]
fn sp800_90b_runs_are_whole_unless_the_tool_aborted() {
    let stdout = |case: &str| text(&format!("sp800-90b/{case}/stdout.txt"));
    let size = |samples, width| InputSize { samples, width };
    let iid = entropy::iid(&stdout("iid-noise4"), size(1_000_000, 4));
    assert_eq!(iid.unwrap().error, None);
    let h_i = 7.128_049_374_016_446;
    let restart = entropy::restart(&stdout("restart-chacha20-pass"), 8, h_i, Track::NonIid);
    assert_eq!(restart.unwrap().error, None);

    let iid = entropy::iid(&stdout("iid-short-10"), size(10, 8));
    assert!(!iid.is_ok_and(|parsed| parsed.error.is_none()));
    let non_iid = entropy::non_iid(&stdout("non-iid-short-10"), size(10, 8), Origin::Raw);
    assert!(!non_iid.is_ok_and(|parsed| parsed.error.is_none()));
}

#[test]
#[ignore = "reads the full recordings"]
fn the_shortest_streams_and_samples_are_read() {
    let case = "nist-sts/cases/tiny-1000-bits-pvalues";
    let file = fs::read(reference(&format!("{case}/out/sts.0000.10.1000.pvalues"))).unwrap();
    let asked = sts::Expected {
        tests: Test::ALL,
        template_bits: 9,
        streams: 10,
    };
    let parsed = sts::parse(&file, &text(&format!("{case}/stderr.txt")), asked);
    assert_eq!(parsed.error, None);
    assert!(!parsed.finished.dropped.is_empty());

    for (case, samples) in [("2e4-chacha20-100", 100), ("2e4-sticky-20", 20)] {
        let files: Vec<_> = (0..samples).map(|at| format!("{at:04}.bin")).collect();
        let report = text(&format!("gmt/{case}/report.json"));
        let parsed = gmt::parse(&report, SampleSize::TwentyThousand, &files);
        assert_eq!((parsed.finished.len(), parsed.error), (samples, None));
    }
}
