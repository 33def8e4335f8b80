//! SP 800-22 as callers see it: the standard's worked examples, limits and odd settings.

use randlab_batteries::sp800_22::api::{Error, Options, Outcome, Sequence, Test, run};
use randlab_batteries::sp800_22::{Battery, Config, Needs, Parameter};
use randlab_schema::stats::sts::Variant;
use randlab_testkit::TestSource;

/// The first 100 binary digits of pi.
const PI: &str = "1100100100001111110110101010001000100001011010001100001000110100110001001100011001100010100010111000";
const LONGEST_RUN: &str = "11001100000101010110110001001100111000000000001001001101010100010001001111010110100000001101011111001100111001101101100010110010";

fn run_digits(test: Test, digits: &str, block_bits: Option<usize>) -> Result<Outcome, Error> {
    let options = block_bits
        .into_iter()
        .fold(Options::nist(), Options::block_bits);
    run(test, &Sequence::from_symbols(digits.chars(), '1')?, options)
}

#[test]
fn the_worked_examples_come_out() {
    let examples: [(_, _, _, &[f64]); 12] = [
        (Test::Frequency, "1011010101", None, &[0.527089]),
        (Test::Frequency, PI, None, &[0.109599]),
        (Test::BlockFrequency, "0110011010", Some(3), &[0.801252]),
        (Test::BlockFrequency, PI, Some(10), &[0.706438]),
        (Test::Runs, "1001101011", None, &[0.147232]),
        (Test::Runs, PI, None, &[0.500798]),
        (Test::LongestRun, LONGEST_RUN, None, &[0.180609]),
        (Test::Serial, "0011011101", Some(3), &[0.808792, 0.670320]),
        (Test::ApproximateEntropy, "0100110101", Some(3), &[0.261961]),
        (Test::ApproximateEntropy, PI, Some(2), &[0.235301]),
        (
            Test::CumulativeSums,
            "1011010111",
            None,
            &[0.411659, 0.411659],
        ),
        (Test::CumulativeSums, PI, None, &[0.219194, 0.114866]),
    ];
    for (test, digits, block_bits, expected) in examples {
        let found = run_digits(test, digits, block_bits).unwrap().statistics;
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            assert!(
                (found.p_value.unwrap() - expected).abs() < 1e-6,
                "{test}: {found:?}"
            );
        }
    }
}

#[test]
fn counts_come_with_the_p_value() {
    let outcome = run_digits(Test::LongestRun, LONGEST_RUN, None).unwrap();
    let counts = outcome.statistics[0].counts.iter();
    let counts: Vec<_> = counts
        .map(|count| (&*count.class, count.observed, count.expected))
        .collect();
    assert_eq!(
        counts,
        [
            ("≤1", 4, 3.4375),
            ("2", 9, 5.875),
            ("3", 3, 3.6875),
            ("≥4", 0, 3.0)
        ]
    );
}

#[test]
fn bytes_and_symbols_are_the_same_sequence() {
    let bytes = Sequence::from_bytes(&[0b1001_1010, 0b1110_0000]).truncated(10);
    let symbols = Sequence::from_symbols([1, -1, -1, 1, 1, -1, 1, -1, 1, 1], 1).unwrap();
    let [bytes, symbols] =
        [bytes, symbols].map(|bits| run(Test::Runs, &bits, Options::new()).unwrap());
    assert_eq!(bytes, symbols);
}

#[test]
fn refusals_say_what_is_needed() {
    let refusal = |test, digits, block_bits| {
        run_digits(test, digits, block_bits)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(Test::Runs, "01012", None).starts_with("symbol 4 "));
    assert_eq!(
        refusal(Test::Runs, "010101010", None),
        "the test needs at least 10 bits"
    );
    assert_eq!(
        refusal(Test::Rank, "", None),
        "the test needs at least 1024 bits"
    );
    assert_eq!(
        refusal(Test::Universal, PI, None),
        "the test needs at least 387840 bits"
    );
    assert_eq!(
        refusal(Test::Serial, PI, Some(usize::MAX)),
        "the block length must be from 2 to 24 bits"
    );
    assert_eq!(
        refusal(Test::Runs, PI, Some(3)),
        "the test has no block length to set"
    );
}

#[test]
fn a_review_names_limits_and_broken_advice() {
    let defaults = Config::new(Variant::Arcetri);
    let review = defaults.review().unwrap();
    assert_eq!((review.runnable.len(), review.warnings.len()), (15, 0));

    let warnings = Config::new(Variant::Nist).review().unwrap().warnings;
    assert_eq!(
        (warnings.len(), warnings[0].condition, warnings[0].harmless),
        (1, "M > n/100", true)
    );

    let with_length = |stream_bits| {
        Config {
            stream_bits,
            ..defaults.clone()
        }
        .review()
    };
    let needs = |stream_bits| {
        with_length(stream_bits)
            .unwrap()
            .unrunnable
            .iter()
            .map(|test| (test.test, test.needs))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        needs(100_000),
        [(Test::Universal, Needs::AtLeast { bits: 387_840 })]
    );
    assert_eq!(
        needs(1 << 30),
        [(Test::Dft, Needs::AtMost { bits: 1 << 27 })]
    );
    assert_eq!(with_length(9).unwrap_err().parameter, Parameter::Stream);
    let no_blocks = Config {
        block_frequency_bits: 0,
        ..defaults
    };
    assert_eq!(
        Battery::new(&no_blocks).err().unwrap().parameter,
        Parameter::BlockFrequency
    );
}

#[test]
fn whatever_a_review_accepts_gives_p_values_and_finite_details() {
    let inputs = [
        TestSource::Chacha20.bytes(50_000, 1),
        vec![0; 50_000],
        vec![0xff; 50_000],
        vec![0x55; 50_000],
    ];
    let lengths = [
        10, 11, 16, 17, 63, 64, 128, 1000, 1024, 1033, 6272, 6273, 10_007, 387_840,
    ];
    for (index, stream_bits) in lengths.into_iter().enumerate() {
        for (variant, block_bits) in [(Variant::Arcetri, 2), (Variant::Nist, 3 + index)] {
            let mut config = Config {
                stream_bits,
                ..Config::new(variant)
            };
            for &test in Test::ALL {
                if let Some(bits) = config.block_bits_mut(test) {
                    *bits = block_bits;
                }
            }
            let battery = Battery::new(&config).unwrap();
            let (rows, mut tester) = (battery.rows(), battery.tester());
            for bytes in &inputs {
                let tested = tester.run(bytes, index).unwrap();
                assert_eq!(
                    (tested.stream.p_values.len(), tested.details.len()),
                    (rows.len(), rows.len())
                );
                for ((row, p), detail) in rows
                    .iter()
                    .zip(&tested.stream.p_values)
                    .zip(&tested.details)
                {
                    let expected = detail.counts.iter().map(|count| count.expected);
                    let mut figures = detail
                        .quantities
                        .iter()
                        .map(|quantity| quantity.1)
                        .chain(expected)
                        .chain([detail.statistic]);
                    assert!(figures.all(f64::is_finite), "{config:?} {row:?} {detail:?}");
                    assert!(
                        p.computed().is_none_or(|p| (0.0..=1.0).contains(&p)),
                        "{config:?} {row:?} {p:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_tester_keeps_nothing_from_the_stream_before() {
    let battery = Battery::new(&Config::new(Variant::Nist)).unwrap();
    let good = TestSource::Chacha20.bytes(125_000, 1);
    let mut tester = battery.tester();
    let first = tester.run(&good, 0).unwrap();
    tester
        .run(&TestSource::Noise4.bytes(125_001, 1), 3)
        .unwrap();
    assert_eq!(tester.run(&good, 0).unwrap(), first);
}
