use proptest::prelude::*;
use randlab_schema::{ValueKind, ValueRange};
use randlab_sources::TestSource;

use super::finding::{Finding, Pattern, Signal};
use super::*;

const WORDS: Layout = Layout {
    bits: 32,
    is_little_endian: true,
};

const BYTES: Samples<'_> = Samples::Unsigned(Layout {
    bits: 8,
    is_little_endian: false,
});

fn sound(streams: usize, bytes: usize, seed: u64) -> Vec<Vec<u8>> {
    let all = TestSource::Chacha20.bytes(streams * bytes, seed);
    all.chunks(bytes).map(<[u8]>::to_vec).collect()
}

/// As if the set had `total` bytes, and they came in pieces of `piece`.
fn shared(streams: &[Vec<u8>], total: u64, piece: usize) -> Tested {
    shared_by(Spacing::new(total, true), streams, piece)
}

fn shared_by(spacing: Spacing, streams: &[Vec<u8>], piece: usize) -> Tested {
    let mut anchors = Vec::new();
    for (index, stream) in streams.iter().enumerate() {
        let mut sketch = Sketch::new(spacing, index);
        stream
            .chunks(piece)
            .for_each(|bytes| sketch.feed(bytes, &mut anchors));
    }
    let lengths = Vec::from_iter(streams.iter().map(|stream| stream.len() as u64));
    overlaps(anchors, spacing, &lengths, streams)
}

fn correlation(heads: &[Vec<u8>], samples: Samples<'_>) -> Tested {
    super::correlation(heads, samples).0
}

fn words(tested: &Tested) -> String {
    assert!(tested.ln_p < -20.0, "{tested:?}");
    let name = |stream| format!("seed {}", stream + 1);
    tested.describe(&name, "the seed").unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_shortest_certain_stretch_is_found_wherever_it_lies(
        seed: u64, from in 0..3000usize, to in 0..3000usize, piece in 1..5000usize, total in 0..5_000_000_000u64, is_small: bool,
    ) {
        let total = if is_small { 12_000 } else { total };
        let length = Spacing::new(total, true).certain_bytes() as usize;
        let mut streams = sound(3, 3000 + length, seed);
        prop_assert!(shared(&streams, total, piece).finding.is_none());
        let stretch = streams[0][from..][..length].to_vec();
        streams[2][to..][..length].copy_from_slice(&stretch);
        let Some(Finding::Overlaps(found, _)) = shared(&streams, total, piece).finding else {
            panic!("not found");
        };
        let [a, b] = found[0].starts.map(|start| start as i64);
        prop_assert_eq!((found[0].streams, a - b), ([0, 2], 8 * (from as i64 - to as i64)));
    }

    #[test]
    fn so_is_that_of_values(
        seed: u64, from in 0..3000usize, to in 0..3000usize, piece in 1..5000usize, total in 0..500_000_000u64, is_small: bool, high in 1..200u8,
    ) {
        let values = Values::new(ValueKind::Range(ValueRange { low: 0, high: high.into() }));
        let mut streams = sound(3, 4000, seed);
        streams.iter_mut().flatten().for_each(|byte| *byte %= high + 1);
        let spacing = Spacing::of_values(if is_small { 12_000 } else { total }, &values, &streams);
        prop_assert!(shared_by(spacing, &streams, piece).ln_p > -7.0);
        let length = spacing.certain_bytes() as usize;
        let stretch = streams[0][from..][..length].to_vec();
        streams[2][to..][..length].copy_from_slice(&stretch);
        let tested = shared_by(spacing, &streams, piece);
        prop_assert!(tested.ln_p < -16.0, "{tested:?}");
        let Some(Finding::Overlaps(found, Some(unit))) = tested.finding else {
            panic!("not found");
        };
        let [a, b] = found[0].starts.map(|start| (start / unit.bits) as i64);
        prop_assert_eq!((found[0].streams, a - b), ([0, 2], from as i64 - to as i64));
    }

    #[test]
    fn a_table_gives_back_its_columns(seed: u64, bits in 1..=64u32, columns in 1..9usize) {
        let layout = Layout { bits, is_little_endian: bits % 16 == 0 };
        let streams = sound(columns, 3 * bits as usize, seed);
        let table = layout.across(&streams, usize::MAX);
        for (index, stream) in streams.iter().enumerate() {
            prop_assert_eq!(&layout.column(&table, index, columns), stream);
        }
    }
}

#[test]
fn an_overlap_is_named_by_its_pair_and_offset() {
    let cycle = sound(1, 20_000, 1).remove(0);
    let from = |start: usize| cycle[start..][..4000].to_vec();
    let said = words(&shared(&[from(0), from(3000), from(9000)], 12_000, 999));
    assert_eq!(
        said,
        "The streams overlap. Seed 2 is seed 1 from byte 3,000 on."
    );
    let said = words(&shared(
        &[from(7), from(9000), from(7), from(7)],
        16_000,
        999,
    ));
    assert!(
        said.ends_with("Seed 1, seed 3 and seed 4 give the same stream."),
        "{said}"
    );
    let later = Vec::from_iter(from(0).windows(2).map(|pair| pair[0] << 3 | pair[1] >> 5));
    assert!(
        words(&shared(&[later, from(0)], 8000, 999)).contains("Seed 1 is seed 2 from bit 3 on")
    );
}

#[test]
fn so_is_one_that_is_inverted_off_the_bytes_of_a_large_set_or_very_short() {
    let cycle = sound(1, 20_000, 2).remove(0);
    let inverted = Vec::from_iter(cycle[3000..].iter().map(|byte| !byte));
    let said = words(&shared(&[cycle.clone(), inverted], 40_000, 999));
    assert!(
        said.ends_with("from byte 3,000 on. One has every bit inverted."),
        "{said}"
    );

    for (shift, total) in (1..8).zip([20 << 20, 1 << 30].into_iter().cycle()) {
        let length = Spacing::new(total, true).bytes_off_step().unwrap() as usize;
        let mut streams = sound(2, 20_000, shift);
        let shifted = cycle
            .windows(2)
            .map(|it| it[0] << shift | it[1] >> (8 - shift));
        streams[0].extend(&cycle[..length]);
        streams[1].splice(..0, shifted.take(length));
        let found = [7, 9999].map(|piece| words(&shared(&streams, total, piece)));
        assert!(
            found[0].contains("Seed 1 from bit 1") && found[0] == found[1],
            "{found:?}"
        );
    }

    let mut nonces = sound(1000, 8, 3);
    assert!(shared(&nonces, 8000, 8).finding.is_none());
    nonces[699] = nonces[2].clone();
    assert!(words(&shared(&nonces, 8000, 8)).contains("Seed 3 and seed 700 give the same"));
}

#[test]
fn any_two_of_many_channels_are_compared_and_over_their_length() {
    for (count, length, every) in [(300, 1000, 2), (64, 100_000, 25)] {
        let mut streams = sound(count, length, 7);
        (0..length)
            .step_by(every)
            .for_each(|at| streams[40][at] = streams[2][at]);
        streams[9].truncate(99);
        let (tested, reach) = super::correlation(&streams, BYTES);
        assert!(words(&tested).starts_with("Seed 3 and seed 41 are correlated"));
        assert_eq!((reach.unlagged, reach.left_out), (Some(length), 1));
    }
}

#[test]
fn files_with_the_same_head_and_tail_are_not_called_the_same() {
    let mut streams = sound(2, 8000, 1);
    let first = streams[0].clone();
    streams[1][..100].copy_from_slice(&first[..100]);
    streams[1][7900..].copy_from_slice(&first[7900..]);
    assert!(words(&shared(&streams, 16_000, 999)).contains("share at least"));
}

#[test]
fn the_output_that_follows_the_seed_is_named() {
    let congruential = |seed: u64| ((seed * 0x5_DEEC_E66D + 11) >> 16) as u32;
    let linear = |seed: u64| {
        (0..11).fold(0, |sum, bit| {
            sum ^ ((seed >> bit & 1) as u32 * 0x9e37_79b9u32.rotate_left(3 * bit))
        })
    };
    let cases: [(&dyn Fn(u64) -> [u8; 4], _, _); 3] = [
        (
            &|seed| congruential(seed).to_le_bytes(),
            0,
            Pattern::Differences,
        ),
        (
            &|seed| congruential(seed).to_be_bytes(),
            36,
            Pattern::Differences,
        ),
        (&|seed| linear(seed).to_le_bytes(), 127, Pattern::Xors),
    ];
    for (output, at, expected) in cases {
        let mut streams = sound(200, 512, 2);
        for (seed, stream) in (1..).zip(&mut streams) {
            stream[4 * at..][..4].copy_from_slice(&output(seed));
        }
        let tested = outputs(&streams, WORDS, Outputs::Guessed);
        assert!(words(&tested).contains("output follows the seed"));
        assert!(
            matches!(tested.finding, Some(Finding::Output { index, pattern, others: 0, .. }) if (index, pattern) == (at, expected)),
            "{tested:?}"
        );
    }
}

#[test]
fn correlated_channels_are_named_with_their_lag() {
    let mut streams = sound(5, 20_000, 3);
    for at in (7..20_000).step_by(10) {
        streams[1][at] = streams[4][at - 7];
    }
    let tested = correlation(&streams, BYTES);
    assert!(
        words(&tested).contains("where seed 2 lags by 7 samples"),
        "{tested:?}"
    );

    let mut streams = sound(2, 20_000, 4);
    for at in (0..20_000).step_by(3) {
        streams[1][at] = streams[1][at] & 0xfe | streams[0][at] & 1;
    }
    let found = correlation(&streams, BYTES).finding;
    assert!(matches!(
        found,
        Some(Finding::Correlated {
            signal: Signal::LowestBits,
            lag: 0,
            ..
        })
    ));
}

#[test]
fn independent_channels_of_smooth_noise_are_not_related() {
    for memory in [0.9, 0.999] {
        let smooth = |stream: &Vec<u8>| {
            let levels = stream.iter().scan(0.0, |level: &mut f64, &byte| {
                *level = memory * *level + (f64::from(byte) - 127.5) / 60.0;
                Some((128.0 + *level) as u8)
            });
            Vec::from_iter(levels)
        };
        let streams = Vec::from_iter(sound(6, 30_000, 5).iter().map(smooth));
        let tested = correlation(&streams, BYTES);
        assert!(tested.ln_p > -4.0, "{memory}: {:?}", tested.finding);
        assert!(shared(&streams, 180_000, 4096).ln_p > -4.0);
    }
}

#[test]
fn sound_streams_raise_no_more_alarms_than_the_p_values_allow() {
    let mut alarms = 0;
    for seed in 0..120 {
        let streams = sound([2, 9, 70][seed as usize % 3], 256, seed);
        let tested = [
            outputs(&streams, WORDS, Outputs::Guessed),
            correlation(&streams, BYTES),
        ];
        alarms += tested.iter().filter(|it| it.ln_p < 0.05f64.ln()).count();
    }
    assert!(alarms <= 12, "{alarms} of 240");
}

#[test]
fn signed_samples_have_the_correlation_of_their_numbers() {
    let noise = sound(2, 20_000, 6);
    let small = |byte: &u8| (byte % 32) as i8 - 16;
    let first = Vec::from_iter(noise[0].iter().map(|byte| small(byte) as u8));
    let sums = noise[0].iter().zip(&noise[1]);
    let second = Vec::from_iter(sums.map(|(a, b)| (small(b) - small(a)) as u8));
    let found = correlation(&[first, second], Samples::Signed(Layout::packed(8))).finding;
    assert!(
        matches!(found, Some(Finding::Correlated { correlation, .. }) if (correlation + 0.5f64.sqrt()).abs() < 0.02),
        "{found:?}"
    );
}

#[test]
fn rare_events_that_meet_by_chance_are_no_relation() {
    let law = "bernoulli(0.004)".parse().unwrap();
    let values = Values::new(ValueKind::Law {
        law,
        first: 0,
        bits: 1,
        class_bits: 1,
        grid: None,
    });
    let events = |stream: &Vec<u8>| {
        let doubles = stream.iter().map(|&byte| f64::from(byte == 0));
        Vec::from_iter(doubles.flat_map(f64::to_le_bytes))
    };
    for seed in 0..10 {
        let streams = Vec::from_iter(sound(6, 1000, seed).iter().map(events));
        let spacing = Spacing::of_values(48_000, &values, &streams);
        for tested in [
            correlation(&streams, Samples::Values(&values)),
            shared_by(spacing, &streams, 999),
        ] {
            assert!(tested.ln_p > -5.0, "{tested:?}");
        }
    }
}
