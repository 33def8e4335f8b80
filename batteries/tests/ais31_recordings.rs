//! The built-in AIS 31 engine against logs of BSI's program, digit for digit.

use randlab_batteries::ais31;
use randlab_parsers::Partial;
use randlab_schema::stats::ais31::{Pass, Procedure, Round, Setup};
use randlab_testkit::{TestSource, fixture};

/// What a log says, and what the built-in engine finds on the same input.
fn both(
    case: &str,
    source: TestSource,
    procedure: Procedure,
    bit_width: u64,
) -> (Partial<Pass>, Pass) {
    let setup = Setup {
        procedure,
        bit_width,
    };
    let log = std::fs::read_to_string(fixture(&format!("ais31/{case}.txt"))).unwrap();
    let input = source.bytes(setup.max_bits().div_ceil(8) as usize, 1);
    (
        randlab_parsers::ais31::parse(&log, setup).unwrap(),
        ais31::run(setup, &input).unwrap(),
    )
}

fn rounds(pass: &Pass) -> &[Round] {
    match pass {
        Pass::T1T5(rounds) => rounds,
        other => panic!("{other:?} has no rounds"),
    }
}

#[test]
fn t0_and_p2_are_equal() {
    for (case, source, procedure, width) in [
        ("t0-chacha20-w32", TestSource::Chacha20, Procedure::T0, 32),
        ("t0-repeat", TestSource::Repeat, Procedure::T0, 8),
        ("p2-chacha20", TestSource::Chacha20, Procedure::P2, 8),
        ("p2-zeros", TestSource::Zeros, Procedure::P2, 8),
    ] {
        let (native, builtin) = both(case, source, procedure, width);
        assert_eq!((native.error, native.finished), (None, builtin), "{case}");
    }
}

#[test]
fn the_first_rounds_are_equal_at_widths_1_and_8() {
    for (case, source, width) in [
        ("t1-t5-sticky-w1-start", TestSource::Sticky, 1),
        ("t1-t5-lcg32-start", TestSource::Lcg32, 8),
        ("t1-t5-lcg32-shipped-classes-start", TestSource::Lcg32, 8),
    ] {
        let (native, builtin) = both(case, source, Procedure::T1T5, width);
        assert_eq!(rounds(&native.finished), &rounds(&builtin)[..3], "{case}");
    }
}
