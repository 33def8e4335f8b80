use proptest::prelude::*;
use randlab_schema::diagnostics::{BitCycle, Fault, Outlier};
use randlab_schema::text::grouped;
use randlab_sources::TestSource;

use super::bitmap::bit;
use super::describe;
use crate::finding::{Finding, Kind};
use crate::{Deep, Options};

const BYTES: usize = 250_000;

fn good(seed: u64) -> Vec<u8> {
    TestSource::Chacha20.bytes(BYTES, seed)
}

fn pack(bits: impl Iterator<Item = bool>) -> Vec<u8> {
    let bits: Vec<bool> = bits.collect();
    let byte = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| 2 * byte + u8::from(bit));
    bits.chunks_exact(8).map(byte).collect()
}

fn findings(data: &[u8], bit_width: u32) -> Vec<Finding> {
    let mut deep = Deep::new(Options {
        bit_width,
        ..Options::default()
    });
    deep.feed(data);
    let causes = deep.finish().causes.into_iter();
    causes.map(|cause| cause.finding).collect()
}

#[track_caller]
fn faults(data: &[u8], width: u32) -> Vec<Fault> {
    let faults = findings(data, width)
        .into_iter()
        .map(|finding| match finding.kind {
            Kind::Gross { fault, .. } => fault,
            _ => panic!("{finding:?}"),
        });
    faults.collect()
}

#[track_caller]
fn only_fault(data: &[u8], width: u32) -> Fault {
    let mut faults = faults(data, width);
    assert_eq!(faults.len(), 1, "{faults:?}");
    faults.remove(0)
}

#[track_caller]
fn only_sentence(data: &[u8]) -> String {
    let sentences: Vec<String> = findings(data, 8).iter().map(Finding::sentence).collect();
    assert_eq!(sentences.len(), 1, "{sentences:?}");
    sentences.concat()
}

/// The lag (0 for a skew), the stride, the number of outliers and the worst of them.
#[track_caller]
fn outliers(fault: &Fault) -> (u64, u64, u64, Outlier) {
    let (lag, outliers) = match fault {
        Fault::Skew(outliers) => (0, outliers),
        Fault::Dependence { lag, outliers, .. } => (*lag, outliers),
        _ => panic!("{fault:?}"),
    };
    let stride = outliers.around.stride_bits;
    (lag, stride, outliers.count, outliers.worst[0])
}

fn always(position: u64) -> Outlier {
    let share = 1.0;
    Outlier { position, share }
}

#[test]
fn good_data_has_no_fault() {
    for seed in 0..20 {
        let data = TestSource::Chacha20.bytes(1 << (seed % 20), seed);
        let width = [8, 1, 3, 4, 17][seed as usize % 5];
        assert_eq!(
            super::survey::with_faults(&data, width).faults,
            [],
            "seed {seed}"
        );
    }
}

#[test]
fn each_reference_source_gets_its_cause_and_nothing_else() {
    for seed in [1, 78] {
        let fault = |source: TestSource| only_fault(&source.bytes(BYTES, seed), 8);
        assert_eq!(
            outliers(&fault(TestSource::Biased)),
            (0, 512, 1, always(504))
        );
        assert_eq!(outliers(&fault(TestSource::Sticky)), (1, 64, 1, always(56)));
        for (source, period) in [(TestSource::Repeat, 65_536), (TestSource::Zeros, 1)] {
            let fault = fault(source);
            assert!(matches!(fault,
                Fault::Cycle { from_byte: 0, period_bytes, .. } if period_bytes == period));
        }
        let linear = only_sentence(&TestSource::Xorshift32.bytes(BYTES, seed));
        assert!(
            linear.contains("linear recurrence of degree 32"),
            "{linear}"
        );
        let doubling = (0..14).map(|bit| BitCycle {
            position: bit ^ 7,
            period: 2 << bit,
        });
        let cycles = Fault::BitCycles {
            stride_bits: 32,
            cycles: doubling.collect(),
        };
        assert_eq!(fault(TestSource::Lcg32), cycles);
    }
}

#[test]
fn narrow_samples_show_their_padding_and_their_shape() {
    let raw = TestSource::Noise4.bytes(BYTES, 1);
    let faults = faults(&raw, 8);
    assert!(matches!(outliers(&faults[0]), (0, 8, 4, _)));
    assert!(matches!(faults[1..], [Fault::UnevenValues { .. }]));
    let packed: Vec<u8> = raw.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect();
    let fault = only_fault(&packed, 4);
    assert!(matches!(fault, Fault::UnevenValues { width: 4, .. }));
}

#[test]
fn bias_and_dependence_are_told_apart_and_measured() {
    for threshold in [132, 180, 250] {
        let share = f64::from(threshold) / 256.0;
        let coin = || good(3).into_iter().map(|byte| byte < threshold);
        let mut last = false;
        let sticky = pack(coin().map(|stay| {
            last ^= !stay;
            last
        }));
        for (data, expected_lag) in [(pack(coin()), 0), (sticky, 1)] {
            let (lag, stride, _, worst) = outliers(&only_fault(&data, 8));
            assert_eq!((lag, stride), (expected_lag, 1));
            assert!((worst.share - share).abs() < 0.004, "{worst:?}");
        }
    }
}

#[test]
fn rare_ones_are_a_bias_and_not_stalls() {
    let coin = TestSource::Chacha20.bytes(4 * BYTES, 3);
    let data = pack(coin.chunks(2).map(|pair| pair[0] == 0 && pair[1] < 64));
    assert!(matches!(outliers(&only_fault(&data, 8)), (0, 1, 1, _)));
}

#[test]
fn odd_strides_and_longer_lags_are_found() {
    let bits = good(4).into_iter().enumerate();
    let framed = pack(bits.map(|(index, byte)| index % 10 == 9 || byte < 128));
    assert_eq!(outliers(&only_fault(&framed, 8)), (0, 10, 1, always(9)));

    let mut echoing = good(5);
    for index in (1..BYTES).filter(|index| index % 17 < 2) {
        echoing[index] = echoing[index] & 0x7f | echoing[index - 1] & 0x80;
    }
    let (lag, stride, _, worst) = outliers(&only_fault(&echoing, 8));
    assert_eq!((lag, stride, worst.position), (8, 8, 0));
}

#[test]
fn a_copy_is_found_at_any_distance() {
    for (to, length) in [(10_016, 70), (10_001, 3000), (77_777, 5000)] {
        let mut data = good(6);
        data.copy_within(32..32 + length, to);
        let [length, to] = [length, to].map(|number| grouped(number as u64));
        let expected = format!(": {length} bytes at offset {to} repeat those at 32,");
        assert!(only_sentence(&data).contains(&expected), "{expected}");
    }
}

#[test]
fn capture_faults_are_located() {
    let mut data = good(6);
    data.copy_within(4096..8192, 8192);
    assert!(only_sentence(&data).contains("4,096 bytes at offset 8,192 repeat those at 4,096"));
    data[1000..1500].fill(0xff);
    assert!(only_sentence(&data).contains("500 bytes at offset 1,000 are all 0xff"));
    data[200_000..].fill(0);
    assert!(matches!(
        only_fault(&data, 8),
        Fault::Cycle {
            from_byte: 200_000,
            period_bytes: 1,
            first_value: 0
        }
    ));
    let mut dropped = good(6);
    dropped.retain(|&byte| byte != 0xff);
    assert_eq!(
        only_fault(&dropped, 8),
        Fault::OddBytes { values: vec![0xff] }
    );
    let digits: Vec<u8> = good(6).iter().map(|byte| b'0' + byte % 2).collect();
    assert_eq!(only_fault(&digits, 8), Fault::Text);
}

#[test]
fn text_mode_is_named_only_if_every_line_feed_has_its_return() {
    let with_returns = |before: u8| {
        let written = |byte| (byte == before).then_some(b'\r').into_iter().chain([byte]);
        Vec::from_iter(good(6).into_iter().flat_map(written))
    };
    let sentence = only_sentence(&with_returns(b'\n'));
    assert!(
        sentence.starts_with("The data was written in text mode"),
        "{sentence}"
    );
    assert!(!only_sentence(&with_returns(b'x')).contains("written in text mode"));
}

#[test]
fn a_long_recurrence_is_found() {
    let word = |bytes: &[u8]| u32::from_le_bytes(bytes.try_into().unwrap());
    let mut words: Vec<u32> = good(7).chunks(4).map(word).collect();
    for index in 9689..words.len() {
        words[index] = words[index - 9689] ^ words[index - 4187];
    }
    let data: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let sentence = only_sentence(&data);
    assert!(
        ["9,689", "9689"].iter().any(|lag| sentence.contains(lag)),
        "{sentence}"
    );
}

#[test]
fn shuffled_decks_are_too_even() {
    let mut data: Vec<u8> = (0..=255).cycle().take(BYTES).collect();
    let picks = TestSource::Chacha20.bytes(4 * BYTES, 8);
    for (index, pick) in picks.chunks(4).enumerate() {
        let pick = u32::from_le_bytes(pick.try_into().unwrap());
        data.swap(index, pick as usize % (index + 1));
    }
    assert!(matches!(only_fault(&data, 8), Fault::TooEven { .. }));
}

#[test]
fn each_reference_source_is_named_for_what_it_is() {
    let cases = [
        (
            TestSource::Biased,
            "The top bit of every 64th byte is stuck at 1. That is in bytes 63, 127, 191",
        ),
        (
            TestSource::Sticky,
            "The top bit of every 8th byte always copies the bit before it. That is bit 63 of",
        ),
        (
            TestSource::Repeat,
            "The same 65,536 bytes repeat over and over.",
        ),
        (
            TestSource::Lcg32,
            "Some bits of every 32-bit word repeat in short cycles.",
        ),
        (
            TestSource::Noise4,
            "The top 4 bits of every byte are always 0.",
        ),
        (
            TestSource::Zeros,
            "The output never changes: every byte is 0x00.",
        ),
    ];
    for (source, start) in cases {
        let text = findings(&source.bytes(150_000, 1), 8)[0].text();
        assert!(text.starts_with(start), "{text}");
    }
}

/// Samples that are independent and uneven, or that wander, are not said to cycle, stall or repeat.
#[test]
fn low_entropy_is_not_mistaken_for_structure() {
    let noise = TestSource::Chacha20.bytes(4 * BYTES, 10);
    let (fours, _) = noise.as_chunks::<4>();
    let shapes: [fn(&[u8; 4]) -> u8; 4] = [
        |four| four.iter().map(|byte| byte / 4).sum(),
        |four| four[0] & four[1] & four[2],
        |four| if four[0] < 200 { 0x80 } else { four[1] },
        |four| four[0].leading_zeros() as u8,
    ];
    let mut level = 0u8;
    let wandering = fours.iter().map(|four| {
        level = level.wrapping_add(four[0] % 3).wrapping_sub(1);
        level
    });
    let uneven = shapes.map(|shape| fours.iter().map(shape).collect::<Vec<u8>>());
    for data in uneven.into_iter().chain([wandering.collect()]) {
        let faults = faults(&data, 8);
        let is_count = |fault: &Fault| {
            use Fault::*;
            matches!(
                fault,
                Skew(_) | Dependence { .. } | UnevenValues { .. } | OddBytes { .. }
            )
        };
        assert!(
            !faults.is_empty() && faults.iter().all(is_count),
            "{faults:?}"
        );
    }
}

#[test]
fn bell_shaped_samples_over_a_hum_obey_no_rule() {
    let noise = TestSource::Chacha20.bytes(4 * BYTES, 11);
    let samples = noise.chunks(4).enumerate().map(|(at, four)| {
        let hum = 10.0 * (at as f64 * std::f64::consts::TAU / 160.0).sin();
        (64.0 + hum) as u8 + four.iter().map(|byte| byte / 8).sum::<u8>()
    });
    let found = findings(&samples.collect::<Vec<u8>>(), 8);
    assert!(
        !found.is_empty() && found.iter().all(|each| each.kind != Kind::Rule),
        "{found:?}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn shares_equal_a_count_bit_by_bit(length in 0usize..70_000, width in 2usize..33, mask: u8) {
        let data: Vec<u8> = TestSource::Chacha20.bytes(length, 9).iter().map(|b| b | mask).collect();
        let ones = describe(&data, width as u32).ones;
        for (position, &share) in ones.shares.iter().enumerate() {
            let indices = (position..8 * length).step_by(width);
            let count = indices.clone().filter(|&index| bit(&data, index) == 1).count();
            prop_assert_eq!(share, count as f64 / indices.len().max(1) as f64);
        }
    }
}
