//! The AIS 31, ENT, Borel, GM/T and SP 800-22 parsers on noise and on damaged recordings.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use randlab_parsers::{ais31, borel, ent, gmt, sts};
use randlab_schema::stats::ais31::{Procedure, Setup};
use randlab_schema::stats::gmt::SampleSize;
use randlab_schema::stats::sts::Test;
use randlab_testkit::fixture;

/// A recording for each place in [`accepted`].
const CASES: [&str; 7] = [
    "ais31/t0-chacha20.txt",
    "ais31/t1-t5-lcg32-start.txt",
    "ais31/p2-chacha20.txt",
    "ent/chacha20-byte-terse.txt",
    "borel/chacha20-125000.txt",
    "gmt/zeros-2.json",
    "nist-sts/biased-3.pvalues",
];

/// Which parsers take `output` for a whole result.
fn accepted(output: &[u8]) -> [bool; 7] {
    let text = String::from_utf8_lossy(output);
    let ais31 = |procedure| {
        let bit_width = 8;
        ais31::parse(
            &text,
            Setup {
                procedure,
                bit_width,
            },
        )
        .is_ok_and(|pass| pass.error.is_none())
    };
    let files = ["0000.bin", "0001.bin"].map(String::from);
    let asked = sts::Expected {
        tests: Test::ALL,
        template_bits: 9,
        streams: 3,
    };
    [
        ais31(Procedure::T0),
        ais31(Procedure::T1T5),
        ais31(Procedure::P2),
        ent::parse(&text).is_ok(),
        borel::parse(&text, "chacha20.bin").is_ok(),
        gmt::parse(&text, SampleSize::Million, &files)
            .error
            .is_none(),
        sts::parse(output, "", asked).error.is_none(),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn noise_is_never_a_result(output: Vec<u8>) {
        prop_assert_eq!(accepted(&output), [false; 7]);
    }

    #[test]
    fn damaged_output_causes_no_panic_and_suits_no_other_parser(
        case in 0..CASES.len(),
        bytes in prop::collection::vec(any::<(Index, u8)>(), 0..4),
        (place, digits) in (any::<Index>(), "-?[0-9]{0,25}"),
    ) {
        let mut output = std::fs::read(fixture(CASES[case])).unwrap();
        for (place, byte) in bytes {
            *place.get_mut(&mut output) = byte;
        }
        let place = place.index(output.len());
        output.splice(place..place, digits.bytes());
        let mut accepted = accepted(&output);
        accepted[case] = false;
        prop_assert_eq!(accepted, [false; 7]);
    }
}
