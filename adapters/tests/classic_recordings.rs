//! The built-in ENT, Borel and AIS 31 against the native engines' recorded output, digit for digit.

use std::fs;

use randlab_batteries::{ais31, borel, ent};
use randlab_parsers::ParseError;
use randlab_schema::stats::ais31::{Pass, Setup};
use randlab_schema::stats::ent::Stats;
use randlab_testkit::{Recording, TestSource, fixture};

fn assert_ent_prints(stdout: &str, input: &[u8]) {
    let printed = |stats: Stats| format!("{stats:.6?}");
    let native = randlab_parsers::ent::parse(stdout).unwrap();
    assert_eq!(
        printed(ent::Tally::of(input).stats(native.unit).unwrap()),
        printed(native)
    );
}

#[test]
fn ent_equals_the_fixtures() {
    for (case, source, bytes) in [
        ("chacha20-byte", TestSource::Chacha20, 1_000_000),
        ("lcg32-byte", TestSource::Lcg32, 1_000_000),
        ("sticky-bit", TestSource::Sticky, 1_000_000),
        ("zeros-bit", TestSource::Zeros, 1_000_000),
        ("five-bytes-bit", TestSource::Chacha20, 5),
    ] {
        let stdout = fs::read_to_string(fixture(&format!("ent/{case}-terse.txt"))).unwrap();
        assert_ent_prints(&stdout, &source.bytes(bytes, 1));
    }
}

#[test]
#[ignore = "needs the full recordings"]
fn ent_equals_every_terse_recording() {
    let mut cases = Recording::all("ent/cases");
    cases.retain(|case| case.stdout.starts_with("0,") && !case.name.starts_with("empty"));
    assert_eq!(cases.len(), 22);
    for case in cases {
        assert_ent_prints(&case.stdout, &case.input());
    }
}

#[test]
fn borel_equals_every_recorded_metric_and_deviation() {
    let mut table = csv::Reader::from_path(fixture("borel/metrics.csv")).unwrap();
    let rows: Vec<(String, usize, f64, [f64; 4], f64)> =
        table.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 12);
    for (source, bytes, metric, deviations, _) in rows {
        let input = source.parse::<TestSource>().unwrap().bytes(bytes, 1);
        let stats = borel::Tally::of(&input).stats().unwrap();
        assert_eq!(
            (stats.metric, stats.deviations),
            (metric, Some(deviations)),
            "{source}"
        );
    }
}

#[test]
#[ignore = "needs the full recordings"]
fn ais31_equals_every_recording() {
    let mut compared = 0;
    for case in Recording::all("ais31") {
        let setup = Setup {
            procedure: case.facts["procedure"].as_str().unwrap().parse().unwrap(),
            bit_width: case.facts["bit_width"].as_u64().unwrap(),
        };
        let parsed = randlab_parsers::ais31::parse(&case.stdout, setup);
        if ["short", "empty", "not-bits", "w0"]
            .iter()
            .any(|word| case.name.contains(word))
        {
            assert!(
                matches!(parsed, Err(ParseError::Reported(_))),
                "{}",
                case.name
            );
            continue;
        }
        // The runner always asks for the verbose log, which alone has the statistics.
        if case.name.contains("brief") {
            assert!(parsed.is_err());
            continue;
        }
        let parsed = parsed.unwrap();
        assert_eq!(parsed.error, None, "{}", case.name);
        let mut input = case.input();
        // What BSI's T8 reads past the end of its buffer.
        input.truncate(setup.bits().div_ceil(8) as usize);
        input.resize(setup.max_bits().div_ceil(8) as usize, 0);
        let (mut native, builtin) = (parsed.finished, ais31::run(setup, &input).unwrap());
        if let Pass::P2(readings) = &mut native {
            readings
                .iter_mut()
                .for_each(|reading| reading.padding_bits = 0);
        }
        assert_eq!(native.outcomes(), builtin.outcomes(), "{}", case.name);
        assert!(
            native == builtin,
            "{}: {:.900}",
            case.name,
            format!("{native:?} {builtin:?}")
        );
        compared += 1;
    }
    assert_eq!(compared, 29);
}
