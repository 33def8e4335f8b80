//! Sources whose true min-entropy is known.

use std::convert::Infallible;
use std::f64::consts::TAU;

use randlab_sources::TestSource;

use super::*;

const COUNT: usize = 100_000;

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    let bytes = TestSource::Chacha20.bytes(4 * count, seed);
    let fraction = |word: &[u8; 4]| (f64::from(u32::from_le_bytes(*word)) + 0.5) / 2f64.powi(32);
    bytes.as_chunks().0.iter().map(fraction).collect()
}

fn normal(count: usize, seed: u64) -> Vec<f64> {
    let gauss = |pair: &[f64]| (-2.0 * pair[0].ln()).sqrt() * (TAU * pair[1]).cos();
    uniform(2 * count, seed).chunks(2).map(gauss).collect()
}

fn coin(ones: f64, count: usize, seed: u64) -> Vec<u64> {
    uniform(count, seed)
        .into_iter()
        .map(|it| u64::from(it < ones))
        .collect()
}

fn bytes(count: usize, seed: u64) -> Vec<u64> {
    TestSource::Chacha20
        .bytes(count, seed)
        .into_iter()
        .map(u64::from)
        .collect()
}

/// Goes on from `start` with the `rule` of the values so far.
fn extended(
    mut start: Vec<u64>,
    count: usize,
    rule: impl Fn(&dyn Fn(usize) -> u64) -> u64,
) -> Vec<u64> {
    for at in start.len()..count {
        start.push(rule(&|lag| start[at - lag]));
    }
    start
}

fn register(lags: &[usize], count: usize) -> Vec<u64> {
    let start = coin(0.5, lags[lags.len() - 1], 99);
    extended(start, count, |x| {
        lags.iter().fold(0, |sum, &lag| sum ^ x(lag))
    })
}

fn zipped(a: Vec<u64>, b: Vec<u64>, join: impl Fn(u64, u64) -> u64) -> Vec<u64> {
    a.into_iter().zip(b).map(|(a, b)| join(a, b)).collect()
}

fn capture<'a>(name: &'a str, samples: &'a [u64], width: u32) -> Capture<'a, Infallible> {
    let read =
        Box::new(
            |range: Range<u64>| Ok(samples[range.start as usize..range.end as usize].to_vec()),
        );
    Capture {
        name,
        samples: samples.len() as u64,
        width,
        read,
    }
}

fn lowest_of(samples: &[u64], width: u32, mask: u64) -> Prediction {
    let captures = [capture("a", samples, width)];
    let (Ok(within), Ok(copied)) = (predict(&captures[0], mask), copies(&captures, mask));
    Prediction::lowest(within.iter().chain(&copied))
        .unwrap()
        .clone()
}

/// Asserts which predictor gives the lowest bound, and that this is from `truth` up to `most`.
#[track_caller]
fn bounds(samples: &[u64], width: u32, name: Predictor, [truth, most]: [f64; 2]) -> Prediction {
    let found = lowest_of(samples, width, (1 << width) - 1);
    assert!(
        found.name == name && (truth..most).contains(&found.min_entropy),
        "{found:?}"
    );
    found
}

#[test]
fn registers_are_predicted_whatever_their_degree_and_through_noise() {
    for (lags, flips, most) in [
        (&[28, 31][..], 0.0, 0.001),
        (&[4187, 9689], 0.0, 0.001),
        (&[1, 2, 22, 32], 0.03, 0.2),
        (&[60, 61, 63, 64], 0.01, 0.1),
        (&[273, 607], 0.1, 0.4),
    ] {
        let noisy = zipped(register(lags, COUNT), coin(flips, COUNT, 1), |a, b| {
            a ^ b ^ 1
        });
        bounds(
            &noisy,
            1,
            Predictor::Recurrence,
            [-(1.0f64 - flips).log2(), most],
        );
    }
    let both = zipped(
        register(&[28, 31], COUNT),
        register(&[27, 29], COUNT),
        |a, b| a & b,
    );
    let found = bounds(&both, 1, Predictor::Recurrence, [0.0, 0.001]);
    assert_eq!(found.rule.reach, Some(31 * 29));
}

#[test]
fn a_register_in_one_bit_takes_away_that_bit_and_no_more() {
    let with_register = |others, bit: u32| {
        zipped(others, register(&[28, 31], COUNT), |a, b| {
            a & !(1 << bit) | b << bit
        })
    };
    let found = lowest_of(
        &with_register(Vec::from_iter(bytes(COUNT, 1).iter().map(|it| it << 4)), 9),
        12,
        0xff0,
    );
    assert!(
        (7.0..7.001).contains(&found.min_entropy) && found.rule.bits == [9],
        "{found:?}"
    );

    let biased = zipped(coin(0.8, COUNT, 2), coin(0.8, COUNT, 3), |a, b| a << 2 | b);
    bounds(
        &with_register(biased, 1),
        3,
        Predictor::Recurrence,
        [0.643, 0.68],
    );

    // The other bits are slow noise, which only the linear predictor follows.
    let slow = normal(COUNT, 4)
        .into_iter()
        .enumerate()
        .map(|(at, noise)| (128.0 + 100.0 * (at as f64 / 7.3).sin() + 2.0 * noise) as u64);
    bounds(
        &with_register(slow.collect(), 0),
        8,
        Predictor::Recurrence,
        [1.3, 1.6],
    );
}

#[test]
fn a_long_register_is_predicted_when_its_words_are_cut_into_samples() {
    let four_to_a_word = register(&[4 * 9842, 4 * 19_937], 1_000_000);
    bounds(&four_to_a_word, 1, Predictor::Recurrence, [0.0, 0.01]);
}

/// The top bits of a generator modulo 2^64, whose multiplier and increment lie in its top bits if
/// it has fewer.
fn congruential(multiplier: u64, increment: u64, count: usize, width: u32) -> Vec<u64> {
    let step = |x: &dyn Fn(usize) -> u64| x(1).wrapping_mul(multiplier).wrapping_add(increment);
    top(&extended(vec![increment], count, step), 64 - width)
}

const MULTIPLIER: u64 = 6_364_136_223_846_793_005;

fn top(words: &[u64], shift: u32) -> Vec<u64> {
    words.iter().map(|word| word >> shift).collect()
}

fn minstd() -> Vec<u64> {
    extended(vec![7], COUNT, |x| x(1) * 48_271 % 0x7fff_ffff)
}

#[test]
fn lagged_and_congruential_generators_are_predicted_from_their_top_bits() {
    let guesses = |samples: &[u64], width: u32, name: Predictor, most: f64| {
        let Ok(found) = predict(&capture("a", samples, width), (1 << width) - 1);
        let is_it = |it: &Prediction| it.name == name && it.min_entropy < most;
        assert!(found.iter().any(is_it), "{found:?}");
    };
    let start = Vec::from_iter(uniform(607, 1).iter().map(|it| (it * 2f64.powi(32)) as u64));
    for (near, far) in [(24, 55), (273, 607)] {
        let lagged = extended(start.clone(), COUNT, |x| (x(near) + x(far)) % (1 << 32));
        guesses(&top(&lagged, 24), 8, Predictor::LaggedRelation, 1.1);
    }
    let lagged = extended(start, COUNT, |x| (x(37) + (1 << 32) - x(100)) % (1 << 32));
    guesses(&top(&lagged, 29), 3, Predictor::LaggedRelation, 1.1);
    guesses(&top(&minstd(), 23), 8, Predictor::Lattice, 0.5);
    guesses(&top(&minstd(), 27), 4, Predictor::Lattice, 3.0);
    // A relation among 21 truncated words is off by a few units, so it leaves some doubt.
    guesses(
        &congruential(MULTIPLIER, 11, COUNT, 8),
        8,
        Predictor::Lattice,
        3.0,
    );
}

#[test]
fn a_congruential_generators_bits_count_for_nothing_however_few_are_kept() {
    let ansi = |width| congruential(1_103_515_245, 12_345 << 33, COUNT, width);
    bounds(&ansi(1), 1, Predictor::Congruence, [0.0, 0.001]);
    let found = bounds(
        &congruential(MULTIPLIER, 11, 600_000, 2),
        2,
        Predictor::Congruence,
        [0.0, 0.001],
    );
    assert!(
        found.hit_rate < 0.54 && found.rule.bits == [0, 1],
        "{found:?}"
    );

    let among_noise = zipped(bytes(COUNT, 1), ansi(1), |a, b| a & 0b1011 | b << 2);
    let found = bounds(&among_noise, 4, Predictor::Congruence, [2.99, 3.001]);
    assert_eq!(found.rule.bits, [2]);
    // A recurrence guesses these bits too, and they are taken away only once.
    let short = congruential(1_103_515_245, 12_345 << 50, COUNT, 4);
    let found = lowest_of(
        &zipped(bytes(COUNT, 1), short, |a, b| a & 15 | b << 4),
        8,
        255,
    );
    assert!((3.95..4.001).contains(&found.min_entropy), "{found:?}");
    let late = [coin(0.5, COUNT, 2), ansi(1)].concat();
    bounds(&late, 1, Predictor::Congruence, [0.0, 0.001]);
}

#[test]
fn noise_that_is_locked_to_a_power_of_two_is_no_congruence() {
    // Every fourth sample is forced to a value that its place in a buffer gives.
    let forced = coin(0.5, 1024, 1).into_iter().cycle().enumerate();
    let locked = forced.zip(coin(0.5, COUNT, 2));
    let locked = Vec::from_iter(locked.map(|((at, a), b)| if at % 4 == 0 { a } else { b }));
    let found = congruences::congruence(&capture("a", &locked, 1), 1);
    assert_eq!(found, Ok(None));
}

#[test]
fn a_rule_that_the_battery_confirms_leaves_nothing() {
    let found = bounds(&top(&minstd(), 23), 8, Predictor::Generator, [0.0, 0.001]);
    assert_eq!(found.rule.test.as_deref(), Some("lattice"));
    // Two bits of each word show no rule, and the whole words do.
    let found = lowest_of(&minstd(), 31, 0b11 << 12);
    assert!(found.name == Predictor::Generator, "{found:?}");

    let in_range = Vec::from_iter(minstd().iter().map(|word| 1 + ((word * 200) >> 31)));
    bounds(&in_range, 8, Predictor::Generator, [0.0, 0.001]);

    // A phase whose frequency wanders is smooth, though it wraps. It holds 5.6 bits.
    let wander = normal(COUNT, 2)
        .into_iter()
        .scan((0.0, 0.0), |(phase, frequency), noise| {
            *frequency += 20.0 * noise;
            *phase += *frequency;
            Some(f64::round(*phase).rem_euclid(256.0) as u64)
        });
    let found = lowest_of(&Vec::from_iter(wander), 8, 255);
    assert!(found.min_entropy > 5.5, "{found:?}");

    // The low bits under strong tones lie on a lattice too, but hold the noise.
    let over_tones = |(at, noise): (usize, f64)| {
        let tone = |step: f64| 3000.0 * (step * at as f64).sin();
        (8192.0 + tone(0.7312) + tone(2.1173) + noise).round() as u64
    };
    let samples = Vec::from_iter(normal(COUNT, 1).into_iter().enumerate().map(over_tones));
    let found = lowest_of(&samples, 14, 255);
    assert!((1.385..2.0).contains(&found.min_entropy), "{found:?}");
}

#[test]
fn a_rule_with_noise_in_it_leaves_that_noise() {
    // Both hold 2.9 bits or more.
    for (angle, seed) in [(0.7, 1), (1.3, 2), (1.9, 3), (2.6, 4)] {
        let resonant = |values: Vec<f64>| {
            let step = |[last, before]: &mut [f64; 2], value: f64| {
                (*last, *before) = (
                    value + 1.98 * f64::cos(angle) * *last - 0.9801 * *before,
                    *last,
                );
                Some(*last)
            };
            Vec::from_iter(values.into_iter().scan([0.0; 2], step))
        };
        let filtered = resonant(resonant(normal(2 * COUNT, seed))).into_iter();
        let low_bytes = filtered.map(|it| (3.0 * it).round().rem_euclid(256.0) as u64);
        let found = lowest_of(&Vec::from_iter(low_bytes), 8, 255);
        assert!(found.min_entropy > 2.9, "{angle}: {found:?}");
    }
    let noisy = zipped(top(&minstd(), 23), bytes(COUNT, 1), |a, b| {
        (a + b % 8) % 256
    });
    bounds(&noisy, 8, Predictor::Lattice, [3.0, 4.5]);
}

#[test]
fn a_generator_is_predicted_through_a_sampler() {
    let logistic = |&word: &u64| {
        let share = word as f64 / 2f64.powi(31);
        (128.0 + 18.0 * (share / (1.0 - share)).ln()) as u8
    };
    let samples = Vec::from_iter(minstd().iter().map(logistic).map(u64::from));
    bounds(&samples, 8, Predictor::Lattice, [0.0, 2.5]);
}

#[test]
fn a_waveform_that_is_played_again_leaves_only_its_noise() {
    let waveform = normal(140_003, 1)
        .repeat(2)
        .into_iter()
        .zip(normal(280_006, 2));
    let codes = waveform.map(|(level, noise)| (2048.0 + 300.0 * level + 3.0 * noise) as u64);
    let found = lowest_of(&Vec::from_iter(codes), 12, 255);
    assert!(
        found.rule.reach == Some(140_003) && (2.9..3.8).contains(&found.min_entropy),
        "{found:?}"
    );
}

#[test]
fn copies_are_followed_through_bias_noise_inversion_and_into_other_captures() {
    let block = coin(0.8, 70_001, 1);
    let found = bounds(&block.repeat(2), 1, Predictor::Copy, [0.0, 0.001]);
    assert!(found.rule.reach == Some(70_001) && found.first_sample > 70_000);
    let noisy = zipped(
        coin(0.5, 70_001, 2).repeat(2),
        coin(0.02, 140_002, 3),
        |a, b| a ^ b,
    );
    bounds(&noisy, 1, Predictor::Copy, [0.029, 0.08]);

    let first = bytes(COUNT, 4);
    let second = [
        bytes(777, 5),
        Vec::from_iter(first[5000..15_000].iter().map(|it| 255 - it)),
    ]
    .concat();
    let Ok(found) = copies(&[capture("a", &first, 8), capture("b", &second, 8)], 255);
    let [found] = &found[..] else {
        panic!("{found:?}")
    };
    assert!(
        found.capture == "b" && found.rule.original == Some("a".into()) && found.min_entropy < 0.01
    );
}

#[test]
fn hum_tones_and_oscillators_without_jitter_are_predicted() {
    let tones = |count: usize, seed| {
        let drawn = uniform(2 * count, seed);
        let sum = move |at: usize| {
            drawn
                .chunks(2)
                .map(|it| (TAU * (it[0] + it[1] / 2.0 * at as f64)).sin())
                .sum::<f64>()
        };
        // Signed 12-bit codes in the top of a 16-bit word, which nobody has said.
        Vec::from_iter(
            (0..6 * COUNT)
                .map(|at| (((900.0 / count as f64 * sum(at)).round() as i64) << 4) as u64 & 0xffff),
        )
    };
    for (count, most) in [(1, 0.1), (80, 0.6)] {
        let found = lowest_of(&tones(count, 1), 16, 0xf0);
        assert!(found.min_entropy < most, "{count}: {found:?}");
    }
    let rings = uniform(16, 2);
    let bit = |at: usize| {
        rings
            .chunks(2)
            .map(|it| (2.0 * (it[0] + it[1] * at as f64)) as u64)
            .sum::<u64>()
            & 1
    };
    bounds(
        &Vec::from_iter((0..600_000).map(bit)),
        1,
        Predictor::Linear,
        [0.0, 0.42],
    );
}

#[test]
fn a_source_that_degrades_for_a_while_is_bounded_there() {
    let weak = [
        coin(0.5, 60_000, 1),
        coin(0.85, 10_000, 2),
        coin(0.5, 30_000, 3),
    ]
    .concat();
    let found = lowest_of(&weak, 1, 1);
    assert!((0.234..0.33).contains(&found.min_entropy), "{found:?}");
    assert!(
        found.first_sample >= 59_000 && found.range().end <= 71_000,
        "{found:?}"
    );
    let tail = [coin(0.5, COUNT, 4), register(&[28, 31], 5_000)].concat();
    assert!(bounds(&tail, 1, Predictor::Recurrence, [0.0, 0.04]).first_sample >= COUNT as u64);
}

#[test]
fn honest_noise_is_bounded_just_above_its_entropy() {
    let is_just_above = |samples: &[u64], width, mask, truth: f64| {
        let found = lowest_of(samples, width, mask);
        assert!(
            (truth..=truth + 0.15).contains(&found.min_entropy),
            "{truth}: {found:?}"
        );
    };
    is_just_above(&bytes(COUNT, 1), 8, 255, 8.0);
    is_just_above(&coin(0.9, COUNT, 2), 1, 1, 0.152);
    // The ones in a nibble are 2 with a chance of 6 in 16, and a guess can do no better.
    let over_hum = |(at, byte): (usize, u64)| {
        (2000.0 + 300.0 * (at as f64 / 31.7).sin()).round() as u64
            + u64::from((byte & 15).count_ones())
    };
    is_just_above(
        &Vec::from_iter(bytes(COUNT, 3).into_iter().enumerate().map(over_hum)),
        12,
        15,
        1.415,
    );
}

#[test]
fn any_length_and_constant_samples_are_taken() {
    for count in [0, 1, 2, 63, 1023, 1025, 2049, 5000, 32_769] {
        for (width, mask) in [(1, 1), (3, 7), (64, 0xff << 56)] {
            let noise = bytes(count, 1)
                .into_iter()
                .map(|it| it.wrapping_mul(u64::MAX / 255) >> (64 - width));
            for samples in [noise.collect(), vec![1; count]] {
                let captures = [capture("a", &samples, width)];
                let (Ok(within), Ok(copied)) =
                    (predict(&captures[0], mask), copies(&captures, mask));
                assert!(copied.is_empty() && (count < 30_000 || !within.is_empty()));
            }
        }
    }
}

#[test]
fn rows_that_are_no_restarts_are_told_from_those_that_are() {
    let noise = normal(300_000, 1);
    let rows = |restarts: bool| {
        let mut level = 0.0;
        let sample = |(at, noise): (usize, &f64)| {
            level = if restarts && at % 300 == 0 {
                5.0
            } else {
                0.6 * level
            } + noise;
            // Each row also has an offset, which drifts.
            (128.0 + 4.0 * level + 9.0 * ((at / 300) as f64 / 40.0).sin()) as u64
        };
        Vec::from_iter(noise.iter().enumerate().map(sample))
    };
    assert!(rows_continue(&rows(false), 300, 8) && !rows_continue(&rows(true), 300, 8));
    let (all, fresh) = (rows(false), rows(true));
    let some = [&all[261_900..263_100], &fresh[..3000]].concat();
    assert_eq!(rows_found(&some, 300, &capture("a", &all, 8)), Ok(4));
}

#[test]
fn the_transforms_give_the_plain_convolution() {
    let (values, taps, mut transforms) = (uniform(50, 1), uniform(7, 2), Transforms::default());
    let spectrum = transforms.forward(&taps, 64);
    for (at, sum) in transforms.filter(&values, &spectrum)[..50]
        .iter()
        .enumerate()
    {
        let plain: f64 = taps
            .iter()
            .zip(values[..=at].iter().rev())
            .map(|(a, b)| a * b)
            .sum();
        assert!((sum - plain).abs() < 1e-12);
    }
}
