//! SP 800-22 against the recorded p-values of arcetri/sts and NIST's own program.

use std::fs;
use std::path::Path;

use randlab_batteries::sp800_22::{Battery, Config};
use randlab_schema::stats::sts::{PValue, Row, Test, Variant};
use randlab_testkit::{TestSource, fixture, reference};

const TOLERANCE: f64 = 1e-8;
const STREAM_BYTES: usize = 125_000;
const PROGRAMS: [(Variant, &str); 2] =
    [(Variant::Arcetri, "arcetri"), (Variant::Nist, "nist-2.1.2")];

/// The difference from a recorded value. For no p-value, arcetri records nothing and NIST zero.
fn difference(variant: Variant, found: PValue, recorded: Option<f64>) -> f64 {
    match (found.computed(), recorded, variant) {
        (Some(found), Some(recorded), _) => (found - recorded).abs(),
        (None, None, Variant::Arcetri) | (None, Some(0.0), Variant::Nist) => 0.0,
        _ => f64::INFINITY,
    }
}

/// Checks a `stream,test,variant,p` file. `input` gives the bytes of a stream by its name.
fn check_file(path: &Path, config: &Config, input: impl Fn(&str) -> Vec<u8>) {
    let battery = Battery::new(config).unwrap();
    let (rows, mut tester) = (battery.rows(), battery.tester());
    let records = csv::Reader::from_path(path).unwrap().into_deserialize();
    let records: Vec<(String, Test, String, Option<f64>)> = records.map(Result::unwrap).collect();
    assert!(!records.is_empty());
    let mut worst = 0f64;
    for stream in records.chunk_by(|a, b| a.0 == b.0) {
        let found = tester.run(&input(&stream[0].0), 0).unwrap().stream.p_values;
        assert_eq!((stream.len(), found.len()), (188, 188));
        for ((record, row), found) in stream.iter().zip(&rows).zip(found) {
            assert_eq!(
                row,
                &Row {
                    test: record.1,
                    variant: record.2.clone()
                }
            );
            let difference = difference(config.variant, found, record.3);
            assert!(
                difference < TOLERANCE,
                "{}: {found:?} for {record:?}",
                path.display()
            );
            worst = worst.max(difference);
        }
    }
    println!(
        "{}: {} values within {worst:.1e}",
        path.display(),
        records.len()
    );
}

fn generated_stream(source: &str, index: &str) -> Vec<u8> {
    let start = STREAM_BYTES * index.parse::<usize>().unwrap();
    source
        .parse::<TestSource>()
        .unwrap()
        .bytes(start + STREAM_BYTES, 1)
        .split_off(start)
}

fn check_sources(folder: &Path, sources: &[&str]) {
    for (variant, program) in PROGRAMS {
        let config = Config {
            block_frequency_bits: 16_384,
            ..Config::new(variant)
        };
        for source in sources {
            let path = folder.join(program).join(format!("{source}.csv"));
            check_file(&path, &config, |index| generated_stream(source, index));
        }
    }
}

fn only_p_value(config: Config, test: Test, bytes: &[u8]) -> f64 {
    let battery = Battery::new(&Config {
        tests: vec![test],
        ..config
    })
    .unwrap();
    battery.tester().run(bytes, 0).unwrap().stream.p_values[0]
        .computed()
        .unwrap()
}

fn public_data(name: &str) -> Vec<u8> {
    fs::read(reference(&format!("nist-sts/public/{name}.bin"))).unwrap()
}

#[test]
fn good_bad_and_zero_streams_match_both_programs() {
    check_sources(
        &fixture("oracles"),
        &[
            "chacha20",
            "biased",
            "sticky",
            "lcg32",
            "xorshift32",
            "noise4",
            "zeros",
        ],
    );
}

/// arcetri's `.pvalues`: for each test its number, a count and that many values, in 8 bytes each.
fn check_pvalues(path: &Path, source: TestSource, streams: usize, stream_bits: usize) {
    const NOT_COMPUTED: f64 = -99_999_999.0;
    let bytes = source.bytes(streams * stream_bits / 8, 1);
    let recording = fs::read(path).unwrap();
    let mut fields = recording.as_chunks::<8>().0.iter().copied();
    let mut checked = 0;
    while let Some(number) = fields.next() {
        let test = Test::from_number(u64::from_le_bytes(number) as usize).unwrap();
        let count = u64::from_le_bytes(fields.next().unwrap()) as usize;
        let recorded: Vec<_> = fields
            .by_ref()
            .take(count)
            .map(f64::from_le_bytes)
            .collect();
        let config = Config {
            tests: vec![test],
            stream_bits,
            ..Config::new(Variant::Arcetri)
        };
        if test == Test::BlockFrequency && stream_bits < config.block_frequency_bits {
            // arcetri gives p = 1 for no blocks at all.
            assert_eq!(config.review().unwrap().runnable, []);
            continue;
        }
        let battery = Battery::new(&config).unwrap();
        let mut tester = battery.tester();
        let run = |stream| {
            tester
                .run(&bytes, stream * stream_bits)
                .unwrap()
                .stream
                .p_values
        };
        let found: Vec<_> = (0..streams).flat_map(run).collect();
        assert_eq!(found.len(), count, "{test}");
        for (found, recorded) in found.into_iter().zip(recorded) {
            let recorded = Some(recorded).filter(|&p| p != NOT_COMPUTED);
            assert!(
                difference(Variant::Arcetri, found, recorded) < TOLERANCE,
                "{test}: {found:?}, {recorded:?}"
            );
        }
        checked += 1;
    }
    assert!(checked >= 6);
}

#[test]
fn short_streams_match_arcetri() {
    for (streams, bits) in [(10, 1000), (3, 100_000)] {
        let path = fixture(&format!(
            "oracles/arcetri/sts.0000.{streams}.{bits}.pvalues"
        ));
        check_pvalues(&path, TestSource::Chacha20, streams, bits);
    }
}

#[test]
#[ignore = "needs the full recordings"]
fn every_oracle_stream_matches_both_programs() {
    let sources = [
        "chacha20",
        "biased",
        "sticky",
        "repeat",
        "lcg32",
        "xorshift32",
        "noise4",
        "zeros",
    ];
    check_sources(&reference("nist-sts/oracles"), &sources);
}

#[test]
fn nists_default_block_frequency_matches() {
    let path = fixture("oracles/nist-2.1.2/block-frequency-128.csv");
    for record in csv::Reader::from_path(path).unwrap().into_deserialize() {
        let (source, index, recorded): (String, String, f64) = record.unwrap();
        let bytes = generated_stream(&source, &index);
        let found = only_p_value(Config::new(Variant::Nist), Test::BlockFrequency, &bytes);
        assert!((found - recorded).abs() < TOLERANCE, "{source} {index}");
    }
}

#[test]
#[ignore = "needs the full recordings"]
fn a_hundred_streams_match_arcetri() {
    let path = reference("nist-sts/cases/chacha20-100-pvalues/out/sts.0000.100.1000000.pvalues");
    check_pvalues(&path, TestSource::Chacha20, 100, 1_000_000);
}

#[test]
#[ignore = "needs NIST's sample data"]
fn appendix_b_data_match_both_programs() {
    for (variant, program) in PROGRAMS {
        let path = reference(&format!("nist-sts/public/{program}.csv"));
        check_file(&path, &Config::new(variant), public_data);
    }
}

#[test]
#[ignore = "needs NIST's sample data"]
fn linear_complexity_of_e_is_right_for_blocks_of_1000() {
    for (variant, _) in PROGRAMS {
        let config = Config {
            linear_complexity_bits: 1000,
            ..Config::new(variant)
        };
        let p = only_p_value(config, Test::LinearComplexity, &public_data("e"));
        assert!((p - 0.845406).abs() < 1e-6, "{p}");
    }
}
