//! A figure that a parser uses and that cannot be read is an error, never another result.

use std::fmt::Debug;

use randlab_parsers::entropy::{self, InputSize};
use randlab_parsers::{
    Partial, ais31, borel, dieharder, ent, gjrand, gmt, practrand, sts, testu01,
};
use randlab_schema::stats::ais31::{Procedure, Setup};
use randlab_schema::stats::entropy::{Origin, Track};
use randlab_schema::stats::gmt::SampleSize;
use randlab_schema::stats::sts::Test;
use randlab_schema::stats::testu01::Battery;
use randlab_testkit::fixture;

fn text(file: &str) -> String {
    std::fs::read_to_string(fixture(file)).unwrap()
}

fn complete<T>(parsed: Partial<T>) -> Option<T> {
    parsed.error.is_none().then_some(parsed.finished)
}

/// Garbles each decimal number in `file` in turn. `parse` must refuse at least `used` of them, and
/// may accept one only with an unchanged result, as it does where it has no use for the number.
#[track_caller]
fn check<T: PartialEq + Debug>(file: &str, used: usize, parse: impl Fn(&str) -> Option<T>) {
    let output = text(file);
    let undamaged = parse(&output).unwrap();
    let mut refused = 0;
    for (point, _) in output.match_indices('.') {
        let (before, after) = output.split_at(point + 1);
        if after.starts_with(|c: char| c.is_ascii_digit()) {
            match parse(&format!("{before}?{}", &after[1..])) {
                None => refused += 1,
                Some(result) => assert_eq!(result, undamaged, "{file}, byte {point}"),
            }
        }
    }
    assert!(refused >= used, "{file}: only {refused} were refused");
}

#[test]
fn in_the_classic_suites() {
    let setup = Setup {
        procedure: Procedure::P2,
        bit_width: 8,
    };
    check("ais31/p2-chacha20.txt", 9, |log| {
        complete(ais31::parse(log, setup).ok()?)
    });
    check("ent/chacha20-byte-terse.txt", 5, |out| ent::parse(out).ok());
    check("borel/chacha20-125000.txt", 1, |out| {
        borel::parse(out, "chacha20.bin").ok()
    });
    check("oracles/gmt/2e4-sticky.json", 2 * 22, |report| {
        complete(gmt::parse(
            report,
            SampleSize::TwentyThousand,
            &["0000.bin".into()],
        ))
    });
}

#[test]
fn in_the_suites_for_generators() {
    let summary = text("testu01/rabbit-good-2e25/stdout");
    check("testu01/rabbit-good-2e25/stderr", 39, |rows| {
        complete(testu01::parse(&summary, rows, Battery::Rabbit, 1 << 25))
    });
    let monobit = [dieharder::Expected {
        name: "sts_monobit",
        ntuple: None,
        psamples: 100,
    }];
    check("dieharder/single-good-csv/stdout", 1, |out| {
        complete(dieharder::parse(out, "", &monobit))
    });
    check("practrand/good-quick-unusual/stdout", 2, |out| {
        complete(practrand::parse(out, "", &[1 << 18, 1 << 19, 1 << 20]))
    });
    check("gjrand/good-tiny/stdout", 13, |out| {
        complete(gjrand::parse(out, "", 10 << 20))
    });
}

#[test]
fn in_sp800_90b() {
    let size = InputSize {
        samples: 1_000_000,
        width: 8,
    };
    check("sp800-90b/non-iid-chacha20/stdout.txt", 7 + 10, |out| {
        complete(entropy::non_iid(out, size, Origin::Raw).ok()?)
    });
    check("sp800-90b/iid-chacha20/stdout.txt", 8, |out| {
        complete(entropy::iid(out, size).ok()?)
    });
    check("sp800-90b/restart-chacha20-h8/stdout.txt", 4, |out| {
        complete(entropy::restart(out, 8, 8.0, Track::Iid).ok()?)
    });
}

#[test]
fn in_the_binary_file_of_sp800_22() {
    let file = std::fs::read(fixture("oracles/arcetri/sts.0000.10.1000.pvalues")).unwrap();
    let stderr = text("oracles/arcetri/sts.0000.10.1000.stderr");
    let expected = sts::Expected {
        tests: Test::ALL,
        template_bits: 9,
        streams: 10,
    };
    let undamaged = complete(sts::parse(&file, &stderr, expected)).unwrap();
    assert!(!undamaged.dropped.is_empty());
    for word in (0..file.len()).step_by(8 * 7) {
        let mut damaged = file.clone();
        damaged[word..word + 8].copy_from_slice(&f64::NAN.to_ne_bytes());
        assert_eq!(
            complete(sts::parse(&damaged, &stderr, expected)),
            None,
            "byte {word}"
        );
    }
}
