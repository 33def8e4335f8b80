//! The TestU01, Dieharder, PractRand and gjrand parsers on recorded, cut and damaged output.

use std::fmt::Debug;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use randlab_parsers::dieharder::Expected;
use randlab_parsers::{ParseError, Partial, dieharder, gjrand, practrand, testu01};
use randlab_schema::stats::testu01::Battery;
use randlab_testkit::fixture;

const QUICK_LENGTHS: [u64; 3] = [1 << 18, 1 << 19, 1 << 20];
const TINY: u64 = 10 << 20;
const MONOBIT: [Expected<'_>; 1] = [Expected {
    name: "sts_monobit",
    ntuple: None,
    psamples: 100,
}];

fn streams(case: &Path) -> [String; 2] {
    ["stdout", "stderr"].map(|name| fs::read_to_string(case.join(name)).unwrap())
}

/// Checks that a case is whole, and that no cut of either stream gives another whole result.
fn whole<T: PartialEq + Debug>(case: &str, parse: impl Fn(&str, &str) -> Partial<T>) -> T {
    let [stdout, stderr] = streams(&fixture(case));
    let whole = parse(&stdout, &stderr);
    assert_eq!(whole.error, None, "{case}");
    let cuts_of_stdout = (0..stdout.len()).map(|end| parse(&stdout[..end], &stderr));
    let cuts_of_stderr = (0..stderr.len()).map(|end| parse(&stdout, &stderr[..end]));
    for cut in cuts_of_stdout.chain(cuts_of_stderr) {
        assert!(cut.error.is_some() || cut == whole, "{case}: {cut:?}");
    }
    whole.finished
}

fn broken<T>(case: &str, parse: impl Fn(&str, &str) -> Partial<T>, says: &str) -> T {
    let [stdout, stderr] = streams(&fixture(case));
    let partial = parse(&stdout, &stderr);
    let error = partial.error.unwrap().to_string();
    assert!(error.contains(says), "{case}: {error}");
    partial.finished
}

#[test]
fn testu01_gives_every_statistic_or_an_error() {
    let run = |battery, bits| move |out: &str, err: &str| testu01::parse(out, err, battery, bits);
    let rabbit = run(Battery::Rabbit, 1 << 20);
    let good = whole("testu01/rabbit-good-quick", rabbit);
    assert_eq!(
        (good.len(), good[0].p_value),
        (38, Some(0.406_502_986_051_109_07))
    );
    let zeros = whole("testu01/rabbit-zeros-quick", rabbit);
    assert_eq!((zeros[20].family(), zeros[20].p_value), ("Run", None));
    whole(
        "testu01/alphabit-sticky-quick",
        run(Battery::Alphabit, 1 << 20),
    );

    broken("testu01/rabbit-short", rabbit, "Not enough bits in file");
    broken(
        "testu01/alphabit-short",
        run(Battery::Alphabit, 1 << 20),
        "Not enough bits in file",
    );
    broken("testu01/missing-file", rabbit, "No such file");
    assert_eq!(
        broken("testu01/alphabit-good-quick", rabbit, "asked for"),
        []
    );
    broken(
        "testu01/rabbit-good-quick",
        run(Battery::Rabbit, 1 << 25),
        "asked for",
    );
}

#[test]
fn dieharder_gives_the_rows_asked_for_or_an_error() {
    let monobit = |out: &str, err: &str| dieharder::parse(out, err, &MONOBIT);
    assert_eq!(
        whole("dieharder/single-good-csv", monobit)[0].p_value,
        0.537_802_9
    );
    assert_eq!(broken("dieharder/good-quick", monobit, "asked for"), []);
    broken(
        "dieharder/single-200-without-ntuple",
        monobit,
        "positive ntuples",
    );

    let [table, _] = streams(&fixture("dieharder/good-quick"));
    let expected: Vec<_> = (table.lines().filter(|line| line.contains("|0.")))
        .map(|line| line.split('|').map(str::trim).collect::<Vec<_>>())
        .map(|row| Expected {
            name: row[0],
            ntuple: None,
            psamples: row[3].parse().unwrap(),
        })
        .collect();
    let all = |out: &str, err: &str| dieharder::parse(out, err, &expected);
    assert_eq!(whole("dieharder/good-quick", all).len(), 114);
    assert_eq!(
        broken("dieharder/zeros-quick-128MiB", all, "ran out").len(),
        11
    );
}

#[test]
fn a_dieharder_grade_must_suit_its_p_value() {
    let is_read = |end: &str| {
        let row = format!("sts_monobit,100,1,100000,100,{end}\n");
        dieharder::parse(&row, "", &MONOBIT).error.is_none()
    };
    for end in ["0.5,FAILED", "0.5,WEAK", "0.00000000,PASSED", "1.0,WEAK"] {
        assert!(!is_read(end), "{end}");
    }
    for end in [
        "0.00000100,FAILED",
        "0.00000100,WEAK",
        "0.99500000,WEAK",
        "0.99500000,PASSED",
    ] {
        assert!(is_read(end), "{end}");
    }
}

#[test]
fn practrand_reaches_its_last_length_or_a_failure() {
    let run =
        |lengths: &'static [u64]| move |out: &str, err: &str| practrand::parse(out, err, lengths);
    let quick = run(&QUICK_LENGTHS);
    let unusual = whole("practrand/good-quick-unusual", quick);
    assert_eq!(
        unusual.iter().map(|at| at.results()).collect::<Vec<_>>(),
        [78, 92, 102]
    );
    assert_eq!(whole("practrand/sticky-quick", quick).len(), 2);
    whole("practrand/biased-quick", quick);
    whole("practrand/good-1500KB", run(&[1 << 20, 1500 << 10]));

    assert_eq!(
        broken("practrand/short-600000", quick, "error reading").len(),
        2
    );
    broken("practrand/short-by-one-byte", quick, "error reading");
    broken("practrand/length-as-byte-count", quick, "out of bounds");
    broken("practrand/bad-length", quick, "invalid test length");
    broken("practrand/bad-option", quick, "unrecognized");
    broken("practrand/good-256MB", quick, "asked for");
}

#[test]
fn a_practrand_table_of_all_results_is_whole_only_with_its_last_row() {
    let [stdout, _] = streams(&fixture("practrand/good-quick-all"));
    let parse = |end| practrand::parse(&stdout[..end], "", &QUICK_LENGTHS);
    assert_eq!(parse(stdout.len()).finished[2].rows.len(), 102);
    for (end, _) in stdout.match_indices('\n') {
        assert!(matches!(parse(end).error, Some(ParseError::CutShort(_))));
    }
}

#[test]
fn a_practrand_row_outside_its_table_is_an_error() {
    let [stdout, _] = streams(&fixture("practrand/good-quick-unusual"));
    let stray = stdout + "  Gap-16:B   R= +15.1  p =  8.7e-12    FAIL\n";
    let error = practrand::parse(&stray, "", &QUICK_LENGTHS).error;
    assert!(matches!(error, Some(ParseError::NotUnderstood(_))));
}

#[test]
fn gjrand_keeps_only_the_subtests_that_finished() {
    let tiny = |out: &str, err: &str| gjrand::parse(out, err, TINY);
    let good = whole("gjrand/good-tiny", tiny);
    assert_eq!(
        (good.subtests.len(), good.overall.unwrap().p_value),
        (13, 0.591)
    );
    assert_eq!(whole("gjrand/zeros-tiny", tiny).subtests[12].p_value, 0.0);

    assert_eq!(
        broken("gjrand/short-5MB", tiny, "saw only 5000000")
            .subtests
            .len(),
        1
    );
    assert_eq!(broken("gjrand/empty", tiny, "trouble").subtests, []);
    broken("gjrand/wrong-directory", tiny, "bin/binr");
    broken(
        "gjrand/good-tiny",
        |out, err| gjrand::parse(out, err, TINY * 10),
        "should",
    );
}

fn parse_with_all(stdout: &[u8], stderr: &[u8]) -> [bool; 4] {
    let [out, err] = [stdout, stderr].map(String::from_utf8_lossy);
    [
        testu01::parse(&out, &err, Battery::Rabbit, 1 << 20).error,
        dieharder::parse(&out, &err, &MONOBIT).error,
        practrand::parse(&out, &err, &QUICK_LENGTHS).error,
        gjrand::parse(&out, &err, TINY).error,
    ]
    .map(|error| error.is_none())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn noise_is_never_a_result(stdout: Vec<u8>, stderr: Vec<u8>) {
        prop_assert_eq!(parse_with_all(&stdout, &stderr), [false; 4]);
    }

    #[test]
    fn damaged_output_causes_no_panic_and_suits_no_other_parser(engine in 0..4usize, edits: Vec<(bool, Index, u8)>) {
        let cases = ["testu01/rabbit-zeros-quick", "dieharder/single-good-csv", "practrand/biased-quick", "gjrand/zeros-tiny"];
        let mut streams = streams(&fixture(cases[engine])).map(String::into_bytes);
        for (stream, place, byte) in edits {
            let stream = &mut streams[usize::from(stream)];
            stream.insert(place.index(stream.len() + 1), byte);
        }
        let mut accepted = parse_with_all(&streams[0], &streams[1]);
        accepted[engine] = false;
        prop_assert_eq!(accepted, [false; 4]);
    }
}
