//! The SP 800-90B parser on recordings of NIST's tool, whole, cut short and damaged.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use randlab_parsers::ParseError;
use randlab_parsers::entropy::{self, InputSize, Parsed};
use randlab_schema::stats::entropy::{Assessed, Counts, Estimator, Origin, Statistic, Track};
use randlab_testkit::fixture;

const BYTES: InputSize = InputSize {
    samples: 1_000_000,
    width: 8,
};
const CHACHA20: f64 = 7.128049374016446;
const VALIDATION_FAILS: &str = "restart-chacha20-tail-repeats-validation-fails";

fn recording(case: &str) -> String {
    fs::read_to_string(fixture(&format!("sp800-90b/{case}/stdout.txt"))).unwrap()
}

fn whole<T>(parsed: Parsed<T>) -> T {
    let parsed = parsed.unwrap();
    assert_eq!(parsed.error, None);
    match parsed.finished {
        Assessed::Varied(found) => found,
        Assessed::Constant => panic!("the data is not constant"),
    }
}

fn error<T>(parsed: Parsed<T>) -> Option<ParseError> {
    parsed.map_or_else(Some, |partial| partial.error)
}

type Reader = fn(&str) -> Option<ParseError>;

/// A recording of each kind, and what is wrong with a text when it is read as that kind.
const KINDS: [(&str, Reader); 5] = [
    ("non-iid-chacha20", |text| {
        error(entropy::non_iid(text, BYTES, Origin::Raw))
    }),
    ("iid-chacha20", |text| error(entropy::iid(text, BYTES))),
    ("restart-chacha20-h8", |text| {
        error(entropy::restart(text, 8, 8.0, Track::Iid))
    }),
    (VALIDATION_FAILS, |text| {
        error(entropy::restart(text, 8, CHACHA20, Track::NonIid))
    }),
    ("restart-noise4-sanity-fails", |text| {
        error(entropy::restart(text, 4, 3.5, Track::NonIid))
    }),
];

#[test]
fn estimates_come_with_their_counts() {
    let found = whole(entropy::non_iid(
        &recording("non-iid-chacha20"),
        BYTES,
        Origin::Raw,
    ));
    assert_eq!((found.symbols.len(), found.bitstring.len()), (7, 10));
    assert_eq!(found.min_entropy(), CHACHA20);
    let lag = found.bitstring[7];
    let (correct, run, total) = (3_999_254, 27, 7_999_999);
    assert_eq!(
        (lag.estimator, lag.counts),
        (
            Estimator::Lag,
            Counts::Guesses {
                correct,
                run,
                total
            }
        )
    );
}

#[test]
fn failed_iid_tests_are_a_whole_result() {
    let size = InputSize {
        samples: 5000,
        width: 4,
    };
    let tests = whole(entropy::iid(&recording("iid-noise4-held-5000"), size)).tests;
    assert_eq!(tests.independence_passed(), Some(false));
    let failed = tests
        .permutations
        .iter()
        .filter(|test| test.passed() == Some(false));
    assert_eq!(failed.count(), 8);
    let last = tests.permutations[18];
    assert_eq!(
        (last.statistic, last.value, last.above),
        (Statistic::Compression, 2009.0, 10_000)
    );
}

#[test]
fn failed_restart_tests_are_a_whole_result() {
    let insane = whole(entropy::restart(
        &recording("restart-noise4-sanity-fails"),
        4,
        3.5,
        Track::NonIid,
    ));
    assert_eq!(
        (
            insane.sanity.highest_count,
            insane.sanity.cutoff,
            insane.readings
        ),
        (242, 135, None)
    );

    let invalid = whole(entropy::restart(
        &recording(VALIDATION_FAILS),
        8,
        CHACHA20,
        Track::NonIid,
    ));
    assert_eq!(invalid.validated(), Some(false));
    let entropies = invalid
        .readings
        .unwrap()
        .map(|reading| reading.min_entropy().unwrap());
    assert_eq!(entropies, [0.0029700523382937237, 2.8800664389419173]);
}

#[test]
fn the_second_shuffle_of_the_rows_is_not_taken_for_the_columns() {
    let restart = whole(entropy::restart(
        &recording("restart-chacha20-h8"),
        8,
        8.0,
        Track::Iid,
    ));
    let [rows, columns] = restart
        .readings
        .unwrap()
        .map(|reading| reading.tests.unwrap());
    assert_eq!(
        (rows.permutations.len(), columns.permutations.len()),
        (19, 0)
    );
    assert_eq!(columns.independence.statistic, 65144.89040261458);
}

#[test]
fn constant_data_is_a_result_and_a_refusal_is_not() {
    let non_iid = |case| entropy::non_iid(&recording(case), BYTES, Origin::Raw);
    let restart = |case| entropy::restart(&recording(case), 8, 7.0, Track::NonIid);
    assert_eq!(
        non_iid("non-iid-zeros").unwrap().finished,
        Assessed::Constant
    );
    assert_eq!(
        restart("restart-zeros").unwrap().finished,
        Assessed::Constant
    );
    assert_eq!(
        entropy::iid(&recording("iid-zeros"), BYTES)
            .unwrap()
            .finished,
        Assessed::Constant
    );
    for (error, reason) in [
        (error(non_iid("non-iid-empty")), "is empty"),
        (error(non_iid("non-iid-width-too-small")), "does not fit"),
        (
            error(restart("restart-short")),
            "does not contain 1000000 samples",
        ),
        (
            error(non_iid("non-iid-short-10000")),
            "was given 1000000 samples",
        ),
    ] {
        assert!(error.unwrap().to_string().contains(reason), "{reason}");
    }
}

#[test]
fn output_cut_anywhere_before_its_conclusion_is_an_error() {
    for (case, read) in KINDS {
        let text = recording(case);
        assert_eq!(read(&text), None, "{case}");
        let end = text.find("min(H_r, H_c, H_I)").unwrap_or(text.len());
        let end = text[..end].trim_end().len();
        for cut in (0..=end).rev().step_by(41) {
            assert_ne!(read(&text[..cut]), None, "{case} cut at {cut}");
        }
    }
}

#[test]
fn estimates_before_a_cut_are_kept() {
    let text = recording("non-iid-chacha20");
    let cut = text
        .find("Bitstring Markov Estimate: min entropy = 0.999")
        .unwrap()
        + 46;
    let parsed = entropy::non_iid(&text[..cut], BYTES, Origin::Raw).unwrap();
    assert!(matches!(parsed.error, Some(ParseError::CutShort(_))));
    assert!(matches!(parsed.finished, Assessed::Varied(found) if found.bitstring.len() == 2));
}

#[test]
fn an_estimator_that_had_enough_data_must_be_there() {
    for estimator in [
        Estimator::Compression,
        Estimator::TTuple,
        Estimator::MultiMcw,
    ] {
        let whole = recording("non-iid-chacha20");
        let lines = whole.split_inclusive('\n');
        let rest: String = lines
            .filter(|line| !line.contains(estimator.title()))
            .collect();
        let error = error(entropy::non_iid(&rest, BYTES, Origin::Raw)).unwrap();
        assert!(error.to_string().contains(estimator.title()), "{error}");
    }
}

#[test]
fn figures_that_contradict_the_conclusion_are_an_error() {
    for (kind, figure, changed) in [
        (
            0,
            "Compression Estimate: min entropy",
            "Compression Estimate: lost",
        ),
        (0, "min entropy = 0.99894567599514417", "min entropy = nan"),
        (1, "P-value = 0.65130981975942848", "P-value = 0.0001"),
        (1, "325       3       3", "325       0       3"),
        (2, "H_c: 7.870618", "H_c: 7.5"),
        (4, "X_max: 242", "X_max: 42"),
    ] {
        let (case, read) = KINDS[kind];
        let text = recording(case);
        assert!(text.contains(figure));
        assert_ne!(read(&text.replace(figure, changed)), None, "{changed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(90),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn noise_is_refused_and_no_insertion_completes_half_a_report(
        noise in prop::collection::vec(any::<u8>(), 0..40),
        digits in "-?[0-9]{0,25}",
        place in any::<prop::sample::Index>(),
    ) {
        for (case, read) in KINDS {
            prop_assert!(read(&String::from_utf8_lossy(&noise)).is_some());
            for insertion in [&noise, digits.as_bytes()] {
                let text = recording(case).into_bytes();
                let (before, after) = text.split_at(place.index(text.len()));
                // Inserted digits can make another valid figure, so only a panic fails this call.
                // `garbled_figures.rs` has the damage that can be detected.
                read(&String::from_utf8_lossy(&[before, insertion, after].concat()));
                let half = [&text[..text.len() / 2], insertion, b"\n"].concat();
                prop_assert!(read(&String::from_utf8_lossy(&half)).is_some());
            }
        }
    }
}
