use randlab_schema::stats::ais31::P2Test;
use randlab_schema::{Profile, SuiteId};
use randlab_sources::TestSource;

use super::*;

fn setup(procedure: Procedure) -> Setup {
    Setup {
        procedure,
        bit_width: 8,
    }
}

fn pass(procedure: Procedure, source: TestSource, seed: u64) -> Pass {
    let bytes = source.bytes(setup(procedure).max_bits() as usize / 8, seed);
    randlab_batteries::ais31::run(setup(procedure), &bytes).unwrap()
}

fn weigh(procedure: Procedure, first: Pass, repeat: Option<Pass>) -> Vec<Evidence> {
    evidence::of(setup(procedure), &Stats { first, repeat })
}

#[test]
fn the_demand_includes_a_repeat_only_where_one_fits() {
    let bytes = |suite: &Ais31, supply, bit_width| {
        let request = SuiteRequest {
            bit_width,
            ..SuiteRequest::new(SuiteId::Ais31P2, Profile::Quick, supply)
        };
        suite
            .plan(&request, EngineKind::Builtin)
            .map(|(_, demand)| demand.bytes)
    };
    assert_eq!(bytes(&T0, Supply::Endless, 32), Ok(2 * 524_288));
    assert_eq!(bytes(&T1_T5, Supply::Endless, 1), Ok(2 * 645_000));
    assert_eq!(bytes(&T1_T5, Supply::Bits(10_000_000), 8), Ok(652_500));
    assert_eq!(bytes(&P2, Supply::Endless, 300), Ok(1_800_000));
    assert_eq!(bytes(&P2, Supply::Bits(10_000_000), 8), Ok(1_158_560));
    let needed_bytes = 393_216;
    assert_eq!(
        bytes(&T0, Supply::Bits(8 * needed_bytes - 1), 8),
        Err(Refusal::TooShort { needed_bytes })
    );
    assert!(matches!(
        bytes(&T0, Supply::Endless, 257),
        Err(Refusal::Unsupported(_))
    ));
}

#[test]
fn a_collision_weighs_what_it_should() {
    let t0 = |all_distinct| Pass::T0 { all_distinct };
    let shown = |repeat| -> Vec<String> {
        let all = weigh(Procedure::T0, t0(false), Some(t0(repeat)));
        all.iter().map(|piece| piece.log10_p.to_string()).collect()
    };
    assert_eq!(shown(true), ["7.6e-6", "1.0"]);
    assert_eq!(shown(false), ["7.6e-6", "5.8e-11"]);
}

#[test]
fn faults_that_the_limits_miss_are_still_evidence() {
    for (procedure, source, statistic) in [
        (Procedure::T1T5, TestSource::Biased, "T1 by bit position"),
        (Procedure::T1T5, TestSource::Sticky, "T3 consecutive bits"),
        (Procedure::T1T5, TestSource::Lcg32, "T5 scatter"),
        (Procedure::T1T5, TestSource::Zeros, "T4"),
        (Procedure::P2, TestSource::Sticky, "T7b data used"),
        (Procedure::P2, TestSource::Lcg32, "T8"),
        (Procedure::P2, TestSource::Zeros, "T6b data used"),
    ] {
        let all = weigh(procedure, pass(procedure, source, 1), None);
        let piece = all
            .iter()
            .find(|piece| piece.statistic == statistic)
            .unwrap();
        assert!(piece.log10_p.log10() < -9.0, "{source}: {piece:?}");
    }
}

#[test]
#[ignore = "runs 400 passes"]
fn a_good_source_gives_small_p_values_no_more_often_than_it_should() {
    const RUNS: u64 = 200;
    let mut t8_squares = 0.0;
    for procedure in [Procedure::T1T5, Procedure::P2] {
        let mut small = std::collections::BTreeMap::<String, u64>::new();
        for seed in 0..RUNS {
            let first = pass(procedure, TestSource::Chacha20, seed);
            let t8 = readings(&first)
                .iter()
                .filter(|reading| reading.test == P2Test::T8);
            t8_squares += t8
                .map(|reading| (reading.statistics[0] - 8.0).powi(2))
                .sum::<f64>();
            for piece in weigh(procedure, first, None) {
                assert!(piece.log10_p.log10() > -6.0, "seed {seed}: {piece:?}");
                *small.entry(piece.statistic).or_default() +=
                    u64::from(piece.log10_p.p_value() <= 0.2);
            }
        }
        assert!(small.values().all(|&count| count <= RUNS / 5), "{small:?}");
    }
    let deviation = (t8_squares / RUNS as f64).sqrt();
    assert!(
        (deviation / evidence::T8_DEVIATION - 1.0).abs() < 0.15,
        "{deviation}"
    );
}
