//! Each test of values fails its own kind of fault, names it, and passes sound values.

use std::sync::Arc;

use randlab_schema::{Block, Draws, Grid, Lines, ValueKind, ValueModel, ValueRange};
use randlab_values::{Coding, Curve, Sampled, draws, filler};

use crate::stats::{Stats, TestId};
use crate::{Battery, Options};

fn below(size: u64, index: u64) -> u64 {
    ((u128::from(filler(7, index)) * u128::from(size)) >> 64) as u64
}

fn fair(size: u64, count: u64) -> Vec<u64> {
    (0..count).map(|index| below(size, index)).collect()
}

fn range(low: i64, high: i64) -> ValueKind {
    ValueKind::Range(ValueRange { low, high })
}

fn options(kind: &ValueKind) -> Options {
    let values_each = Coding::of(kind).row;
    Options {
        values: Some(ValueModel {
            kind: kind.clone(),
            lines: Some(Lines {
                first: 1,
                values_each,
            }),
        }),
        tests: TestId::ALL
            .iter()
            .copied()
            .filter(|test| test.is_of_values())
            .collect(),
        ..Options::default()
    }
}

fn block(words: &[u8]) -> Block {
    let words = Arc::new(words.to_vec());
    Block {
        bytes: Arc::clone(&words),
        words,
        ..Block::default()
    }
}

fn test_words(options: Options, words: &[u8]) -> Stats {
    let mut battery = Battery::new(options);
    battery.feed(&block(words), u64::MAX);
    battery.finish()
}

fn words(kind: &ValueKind, values: &[u64]) -> Vec<u8> {
    let mut words = Vec::new();
    Coding::of(kind).write(values, 0, &mut words);
    words
}

fn test(kind: &ValueKind, values: &[u64]) -> Stats {
    test_words(options(kind), &words(kind, values))
}

#[track_caller]
fn assert_says(stats: Stats, expected: &str) {
    let said = stats.causes.first().map(|cause| cause.finding.text());
    assert!(
        said.as_ref().is_some_and(|said| said.contains(expected)),
        "{said:?}"
    );
}

#[track_caller]
fn assert_passes(stats: Stats) {
    assert!(stats.tests.iter().any(|result| result.log10_p.is_some()));
    assert_eq!(stats.causes.first().map(|cause| cause.finding.text()), None);
}

#[test]
fn fair_values_pass_in_any_range_and_number() {
    for size in [2, 3, 6, 100, 256, 1000, 1 << 20, 3 << 30, 10u64.pow(18)] {
        for count in [1, 2, 40, 3001] {
            assert_passes(test(&range(1, size as i64), &fair(size, count)));
        }
    }
}

#[test]
fn faults_of_dice_are_named() {
    let (dice, rolls) = (range(1, 6), fair(6, 20_000));
    let stalled = [&rolls[..8170], &[0], &[5; 60], &[0], &rolls[8170..]].concat();
    assert_says(
        test(&dice, &stalled),
        "The value 6 comes 60 times in a row from line 8,172.",
    );
    assert_says(test(&dice, &[5; 24]), "24 times in a row");
    assert_says(
        test(&dice, &rolls[..5001].repeat(2)),
        "5,001 values from line 5,002 are the same as those from line 1.",
    );
    assert_says(
        test(&dice, &rolls[..20].repeat(2)),
        "20 values from line 21",
    );
    let loaded = Vec::from_iter(fair(13, 20_000).iter().map(|value| value.min(&11) / 2));
    assert_says(test(&dice, &loaded), "The value 6 comes too often");
    let mut shy = rolls.clone();
    for at in (2..shy.len()).step_by(3) {
        if shy[at - 2..=at] == [0, 1, 2] {
            shy[at] = 3;
        }
        if shy[at - 1..=at] == [4, 0] {
            shy[at] = 1;
        }
    }
    assert_says(test(&dice, &shy), "After 5 comes ");
}

#[test]
fn shortcuts_to_a_range_are_named() {
    let map = |size, each: fn(u64) -> u64| Vec::from_iter(fair(size, 5000).into_iter().map(each));
    assert_says(
        test(&range(0, 199), &map(256, |byte| byte % 200)),
        "8 random bits are taken modulo 200",
    );
    let wide = map(1 << 32, |word| (word * 3_000_000_019) >> 32);
    assert_says(
        test(&range(0, 3_000_000_018), &wide),
        "32 random bits are multiplied",
    );
    assert_says(
        test(&range(1, 7000), &map(1000, |value| 7 * value + 6)),
        "Multiples of 7 come too often",
    );
    let sparse = map(30_011, |value| value * 1_000_000 / 30_011);
    assert_says(
        test(&range(0, 999_999), &sparse),
        "Values come again too often",
    );
    let mut picks = vec![0, 1];
    for pick in fair(100, 8000) {
        picks.extend((!picks[picks.len() - 2..].contains(&pick)).then_some(pick));
    }
    assert_says(
        test(&range(1, 100), &picks),
        "never the same as one of the 2 before",
    );
    let mut deck = Vec::from_iter(0..1000);
    draws::shuffle(&mut deck, 0);
    assert_says(test(&range(1, 1000), &deck), "come too evenly");
    assert_says(test(&range(1, 1000), &deck[..400]), "too seldom");
}

#[test]
fn fractions_must_be_fine_and_seldom_at_an_end() {
    let fractions = |points, surprise| ValueKind::Fractions {
        cells: points,
        grid: Some(Grid { points, surprise }),
    };
    assert_says(
        test(&fractions(1 << 15, Some(99)), &fair(1 << 15, 99)),
        "only 15 bits",
    );
    let mut values = fair(1 << 24, 5000);
    assert_passes(test(&fractions(1 << 24, None), &values));
    [700, 900, 2000, 4000]
        .into_iter()
        .for_each(|at| values[at] = 0);
    assert_says(
        test(&fractions(1 << 24, None), &values),
        "0 or 1 comes too often: 4 times",
    );
}

fn test_law(law: &str, values: &[f64]) -> Stats {
    let sampled = Sampled::new(&law.parse().unwrap(), 0, &values[..500], None, None);
    let word = |(&value, index)| sampled.word(value, index).unwrap().to_le_bytes();
    let words = Vec::from_iter(values.iter().zip(0..).flat_map(word));
    test_words(options(&sampled.kind()), &words)
}

fn uniform(index: u64) -> f64 {
    (filler(7, index) >> 11) as f64 / (1u64 << 53) as f64
}

#[test]
fn a_law_needs_the_resolution_of_single_floats_and_no_more() {
    let on_grid = |size: u64, each: fn(f64) -> f64| {
        Vec::from_iter(
            fair(size, 100_000)
                .iter()
                .map(|&point| each(point as f64 / size as f64)),
        )
    };
    let wait = |share: f64| -(1.0 - share).ln();
    for size in [1 << 23, 1 << 24, 30_000_001, (1 << 31) - 1, 4_294_967_088] {
        assert_passes(test_law(
            "uniform(0,100)",
            &on_grid(size, |share| 100.0 * share),
        ));
        assert_passes(test_law("exponential(1)", &on_grid(size, wait)));
    }
    assert_says(
        test_law("uniform(0,1)", &on_grid(1 << 18, |share| share)),
        "only 18 bits",
    );
    assert_says(
        test_law("exponential(1)", &on_grid(1 << 22, wait)),
        "only 22 bits",
    );
    let singles = on_grid(1 << 20, |share| (share as f32).into());
    assert_says(test_law("uniform(0,1)", &singles), "only 20 bits");
    let printed = on_grid(1 << 20, |share| format!("{share:.8}").parse().unwrap());
    assert_says(test_law("uniform(0,1)", &printed), "only 20 bits");
    let signed = on_grid(1 << 53, |share| share - 0.5);
    assert_says(
        test_law("exponential(1)", &signed),
        "too far out for exponential(1): below 0.",
    );
    let wild = [on_grid(1 << 24, wait), vec![50.0]].concat();
    assert_says(test_law("exponential(1)", &wild), "lies too far out");
}

#[test]
fn a_few_equal_values_of_a_law_are_found() {
    let with = |change: fn(&mut [f64], usize)| {
        let mut values = Vec::from_iter((0..10_000).map(|index| 2.0 * uniform(index) - 1.0));
        (1..20).for_each(|step| change(&mut values, 500 * step));
        test_law("uniform(-1,1)", &values)
    };
    assert_says(
        with(|values, at| values[at] = 0.0),
        "The value 0 comes too often: 19 times",
    );
    let mut clamped = Vec::from_iter(
        fair(1 << 24, 9_000)
            .iter()
            .map(|&it| it as f64 / 16_777_216.0),
    );
    clamped[1000..]
        .iter_mut()
        .step_by(500)
        .for_each(|value| *value = 1.0);
    assert_says(
        test_law("uniform(0,1)", &clamped),
        "The value 1 comes too often",
    );
    assert_says(
        with(|values, at| values[at] = 0.25),
        "near 0.25 comes too often",
    );
    assert_says(
        with(|values, at| values[at] = values[at / 7]),
        "Values come again too often",
    );
}

#[test]
fn a_law_is_tested_in_its_body_and_in_each_tail() {
    let normal = |at: u64| {
        (-2.0 * uniform(2 * at).ln()).sqrt() * (uniform(2 * at + 1) * std::f64::consts::TAU).cos()
    };
    let values = Vec::from_iter((0..30_000).map(normal));
    let kept = |is_kept: fn(&f64) -> bool| Vec::from_iter(values.iter().copied().filter(is_kept));
    assert_passes(test_law("normal(0,1)", &values));
    assert_says(
        test_law("normal(0,1)", &kept(|x| x.abs() < 3.0)),
        "the tails are cut off",
    );
    assert_says(
        test_law("normal(0,1)", &kept(|&x| x < 2.9)),
        "the upper tail is cut off",
    );
    assert_says(
        test_law("normal(0,1)", &kept(|x| !(0.5..0.52).contains(x))),
        "Values from 0.49984 to 0.51097 come too seldom",
    );
    assert_says(
        test_law("normal(0,1)", &[&values[..], &[-9.0]].concat()),
        "line 30,001 lies too far out",
    );
    let curve = Curve::new(&"poisson(3)".parse().unwrap(), 0);
    let counts = Vec::from_iter((0..30_000).map(|index| curve.quantile(filler(7, index))));
    assert_passes(test_law("poisson(3)", &counts));
    assert_says(test_law("geometric(0.3)", &counts), "give `--offset -1`");
    assert_says(
        test_law("binomial(10,0.3)", &counts),
        "binomial(10,0.3): above 10.",
    );
    assert_says(test_law("poisson(3.3)", &counts), "follows another law");
}

/// Each row of ten is made from the one before, or at first from the sorted one.
fn test_shuffles(mut shuffle: impl FnMut(&mut [u64], &mut dyn FnMut(usize) -> usize)) -> Stats {
    let (mut row, mut ranks, mut index) = (Vec::from_iter(0..10), Vec::new(), 0);
    for start in (0..40_000).step_by(10) {
        shuffle(&mut row, &mut |size| {
            (index += 1, below(size as u64, index) as usize).1
        });
        ranks.extend(&row);
        draws::to_ranks(&mut ranks[start..]).unwrap();
    }
    let (range, order) = (ValueRange { low: 1, high: 10 }, Draws::Ordered);
    test(
        &ValueKind::Draws {
            range,
            count: 10,
            order,
        },
        &ranks,
    )
}

#[test]
fn faults_of_shuffles_are_named() {
    assert_passes(test_shuffles(|row, pick| {
        (1..10).for_each(|at| row.swap(at, pick(at + 1)))
    }));
    let afresh = |swaps: fn(&mut [u64], &mut dyn FnMut(usize) -> usize)| {
        test_shuffles(|row, pick| {
            row.sort_unstable();
            swaps(row, pick);
        })
    };
    assert_says(
        afresh(|row, pick| (1..10).for_each(|at| row.swap(at, pick(at)))),
        "Sattolo",
    );
    assert_says(
        afresh(|row, pick| (0..10).for_each(|at| row.swap(at, pick(10)))),
        "lands in place",
    );
    let even = afresh(|row, pick| {
        for _ in 0..100 {
            let first = pick(10);
            row.swap(first, (first + 1 + pick(9)) % 10);
        }
    });
    assert_says(even, "odd number of swaps");
    let cycled = test_shuffles(|row, pick| (1..10).for_each(|at| row.swap(at, pick(at))));
    assert_says(cycled, "the one before");
}

#[test]
fn faults_of_tokens_are_named() {
    let tokens = ValueKind::Tokens {
        alphabet: ('a'..='z').collect(),
        length: 20,
        spare_bits: 0,
    };
    let sound = fair(26, 40_000);
    assert_passes(test(&tokens, &sound));
    let twice = [&sound[..], &sound[200..220]].concat();
    assert_says(
        test(&tokens, &twice),
        "The token at line 2,001 is the same as that at line 11.",
    );
    let by_remainder = Vec::from_iter(fair(256, 400_000).iter().map(|byte| byte % 26));
    assert_says(test(&tokens, &by_remainder), "The character `");
    assert_says(
        test(&tokens, &fair(25, 40_000)),
        "The character `z` comes too seldom",
    );
    let mut narrow = sound;
    narrow
        .chunks_mut(20)
        .take(200)
        .for_each(|token| token[6] = 2);
    assert_says(
        test(&tokens, &narrow),
        "Character `c` stands in place 7 too often",
    );
}

#[test]
fn a_saved_state_goes_on_as_if_it_had_never_stopped() {
    let dice = range(1, 6);
    let options = Options {
        tests: [options(&dice).tests, vec![TestId::Bias]].concat(),
        ..options(&dice)
    };
    let all = block(&words(&dice, &fair(6, 9001)));
    let mut battery = Battery::new(options.clone());
    battery.feed(&all, 5003);
    let mut battery = Battery::restore(options.clone(), &battery.save()).unwrap();
    battery.feed(&all, u64::MAX);
    assert_eq!(battery.finish(), test_words(options, &all.words));
}

#[test]
fn a_rule_in_the_lowest_bit_or_in_samples_of_an_odd_width_is_found() {
    // x^127 + x + 1 is primitive.
    let mut bits = fair(2, 127);
    (127..40_000).for_each(|at| bits.push(bits[at - 127] ^ bits[at - 126]));
    let values = |half: u64| {
        Vec::from_iter(
            fair(half, 40_000)
                .iter()
                .zip(&bits)
                .map(|(high, low)| 2 * high + low),
        )
    };
    let (dice, tests) = (range(1, 6), vec![TestId::LinearComplexity]);
    let of_dice = Options {
        tests: tests.clone(),
        ..options(&dice)
    };
    assert_says(
        test_words(of_dice, &words(&dice, &values(3))),
        "only the lowest bit",
    );

    let spelled = String::from_iter(values(1 << 26).iter().map(|value| format!("{value:027b}")));
    let byte = |at: usize| u8::from_str_radix(&spelled[8 * at..][..8], 2).unwrap();
    let packed = Vec::from_iter((0..spelled.len() / 8).map(byte));
    let mut battery = Battery::new(Options {
        bit_width: 27,
        tests,
        ..Options::default()
    });
    for until in [1000, 1001, u64::MAX] {
        battery.feed(&block(&packed), until);
    }
    assert_says(battery.finish(), "32-bit word, whose top 27 bits");
}
