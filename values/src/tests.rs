use std::collections::BTreeSet;

use randlab_schema::{Grid, ValueKind};

use crate::table::ALL_WORDS;
use crate::*;

/// Three values of each law, with SciPy's `cdf` of the first two and its `sf` of the third.
#[rustfmt::skip]
const SCIPY: [(&str, [f64; 3], [f64; 3]); 17] = [
    ("normal(3,2)", [-10.412046, 2.7486773, 16.412046], [1.0000010650e-11, 4.4999999876e-01, 1.0000010650e-11]),
    ("lognormal(1,0.5)", [0.095082383, 2.5527452, 77.712147], [1.0000000555e-11, 4.5000000202e-01, 1.0000000075e-11]),
    ("exponential(4)", [2.5e-12, 0.14945925, 6.332109], [9.9999999999e-12, 4.4999999958e-01, 1.0000000229e-11]),
    ("uniform(-1,3)", [-0.9996, 0.8, 2.9996], [1.0000000000e-04, 4.5000000000e-01, 1.0000000000e-04]),
    ("gamma(0.05,2)", [1.1689264e-220, 1.3553064e-07, 38.985058], [9.9999999951e-12, 4.5000000073e-01, 9.9999981693e-12]),
    ("gamma(3,2)", [0.00078305017, 4.9518766, 63.210342], [1.0000000012e-11, 4.4999999918e-01, 9.9999983888e-12]),
    ("gamma(10000,1)", [9343.9831, 9987.106, 10685.329], [1.0000015961e-11, 4.4999983629e-01, 1.0000118979e-11]),
    ("beta(0.1,3)", [2.3669014e-111, 8.0606292e-05, 0.99936205], [1.0000000020e-11, 4.5000000000e-01, 1.0000177750e-11]),
    ("beta(2,5)", [8.1649747e-07, 0.24325963, 0.99558745], [1.0000000004e-11, 4.4999998809e-01, 9.9999896321e-12]),
    ("beta(10000,10000)", [0.47630365, 0.49955571, 0.52369635], [9.9999309873e-12, 4.4999948708e-01, 9.9999309873e-12]),
    ("beta(0.5,10000)", [7.854178e-27, 1.7866145e-05, 0.0023138007], [1.0000000009e-11, 4.4999999482e-01, 1.0000003555e-11]),
    ("poisson(30)", [2.0, 29.0, 73.0], [4.5010166480e-11, 4.7571698611e-01, 9.5063097710e-12]),
    ("poisson(1e5)", [97887.0, 99960.0, 102128.0], [1.0173422347e-11, 4.5050280571e-01, 9.8814194107e-12]),
    ("binomial(1000,0.3)", [206.0, 298.0, 400.0], [1.1794545834e-11, 4.6059077181e-01, 7.0301475303e-12]),
    ("binomial(1e9,0.001)", [993305.0, 999874.0, 1006710.0], [1.0058621272e-11, 4.5010383952e-01, 9.9644211745e-12]),
    ("geometric(0.2)", [1.0, 3.0, 114.0], [2.0000000000e-01, 4.8800000000e-01, 8.9589789687e-12]),
    ("geometric(1e-7)", [1.0, 5978370.0, 253284350.0], [1.0000000000e-07, 4.5000001602e-01, 9.9999975651e-12]),
];

fn uniform(index: u64) -> f64 {
    (filler(9, index) >> 11) as f64 / (1u64 << 53) as f64
}

fn read(text: String) -> f64 {
    text.parse().unwrap()
}

/// How many standard deviations the counts of `cells` are from even, by chi-square.
fn unevenness(cells: impl Iterator<Item = u64>, size: u64) -> f64 {
    let mut counts = vec![0.0; size as usize];
    cells.for_each(|cell| counts[cell as usize] += 1.0);
    let mean = counts.iter().sum::<f64>() / size as f64;
    let squares = counts.iter().map(|count| (count - mean).powi(2) / mean);
    (squares.sum::<f64>() - (size - 1) as f64) / (2.0 * size as f64).sqrt()
}

#[test]
fn both_tails_of_every_law_agree_with_scipy() {
    for (law, values, chances) in SCIPY {
        let curve = Curve::new(&law.parse().unwrap(), 0);
        let [low, middle, high] = values.map(|value| match &curve.table {
            Some(table) => table.cell((value as i64 - table.first) as usize)[1],
            None => curve.position(value),
        });
        for (words, chance) in [low, middle, !high].into_iter().zip(chances) {
            let error = words as f64 / ALL_WORDS / chance - 1.0;
            assert!(error.abs() < 2e-8, "{law}: {chance} is off by {error}");
        }
        assert!(
            (curve.quantile(middle - 1) / values[1] - 1.0).abs() < 1e-7,
            "{law}"
        );
    }
}

#[test]
fn every_value_comes_back_from_its_word() {
    for size in [
        2,
        6,
        255,
        256,
        1000,
        3 << 30,
        1 << 32,
        10u128.pow(18),
        (1 << 64) - 1,
        1 << 64,
    ] {
        let coding = Coding::uniform(size);
        let some = (0..2000).map(|index| (u128::from(filler(9, index)) % size) as u64);
        let values = Vec::from_iter(some.chain([0, (size - 1) as u64]));
        let mut words = Vec::new();
        coding.write(&values, 7, &mut words);
        assert_eq!(coding.values(&words, 7), values);
        for ((word, &value), index) in coding.words(&words).into_iter().zip(&values).zip(7..) {
            assert_eq!(
                (coding.word(value, index), coding.value(word, index)),
                (word, value)
            );
        }
    }
}

#[test]
fn each_draw_has_ranks_of_its_own() {
    let rows = (0..125).map(|code| [code / 25, code / 5 % 5, code % 5]);
    let mut seen = BTreeSet::new();
    for row in rows {
        let mut ranks = row;
        if draws::to_ranks(&mut ranks).is_ok() {
            assert!(ranks[1] < 4 && ranks[2] < 3 && seen.insert(ranks));
            draws::to_items(&mut ranks);
            assert_eq!(ranks, row);
        }
    }
    assert_eq!(seen.len(), 60);
}

#[test]
fn the_grid_is_found_whatever_its_step_offset_and_rounding() {
    let grid = |steps: u64, offset: f64, places: Option<usize>, width| {
        let exact =
            (0..800).map(|index| ((filler(9, index) % steps) as f64 + offset) / steps as f64);
        let written = |value: f64| places.map_or(value, |places| read(format!("{value:.places$}")));
        let precision = places.map_or(Precision::Binary(53), |places| {
            Precision::Text(places as u32)
        });
        let found = Fractions::new(&Vec::from_iter(exact.map(written)), precision, width).grid();
        found.map(|Grid { points, surprise }| (points, surprise.is_some_and(|bits| bits > 100)))
    };
    assert_eq!(grid(1 << 53, 0.0, None, None), Some((1 << 53, false)));
    assert_eq!(grid(1 << 24, 0.5, None, None), Some((1 << 24, false)));
    assert_eq!(grid(1 << 24, 0.0, Some(9), None), Some((1 << 24, false)));
    assert_eq!(grid((1 << 31) - 1, 0.0, None, None), Some((1 << 31, false)));
    assert_eq!(
        grid(4_294_967_088, 0.0, None, None),
        Some((4_294_967_088, false))
    );
    assert_eq!(grid(1_000_003, 0.3, None, None), Some((1_000_003, true)));
    assert_eq!(grid(32_767, 0.0, Some(6), None), Some((32_768, true)));
    assert_eq!(grid(32_768, 0.0, None, Some(15)), Some((32_768, false)));
    assert_eq!(grid(10, 0.0, Some(6), None), Some((10, true)));
    assert_eq!(grid(2, 0.0, Some(1), None), Some((2, true)));
    for places in 1..=15 {
        assert_eq!(grid(1 << 53, 0.0, Some(places), None), None, "{places}");
    }
}

#[test]
fn rounded_fractions_fill_their_cells_evenly() {
    let forms: [fn(f64) -> String; 3] = [
        |value| format!("{value:.2}"),
        |value| format!("{value:.1e}"),
        |value| format!("0.{:02}", (value * 100.0) as u32),
    ];
    for form in forms {
        let values = Vec::from_iter((0..50_000).map(|index| read(form(uniform(index)))));
        let fractions = Fractions::new(&values[..2000], Precision::Text(2), None);
        assert!(matches!(
            fractions.kind(),
            ValueKind::Fractions { cells: 100, .. }
        ));
        let cells = values
            .iter()
            .zip(0..)
            .map(|(&value, index)| fractions.cell(value, index));
        assert!(unevenness(cells, 100) < 4.0);
    }
}

#[test]
fn rounded_values_of_a_law_give_uniform_words_but_a_stuck_one_does_not() {
    let law = "exponential(1)".parse().unwrap();
    let score = |form: fn(f64) -> f64| {
        let values = Vec::from_iter((0..50_000).map(|index| form(-uniform(index).ln())));
        let sampled = Sampled::new(&law, 0, &values[..2000], None, None);
        let words = values
            .iter()
            .zip(0..)
            .map(|(&value, index)| sampled.word(value, index));
        unevenness(words.map(|word| word.unwrap() >> 55), 512)
    };
    assert!(score(|value| value) < 4.0);
    assert!(score(|value| (value as f32).into()) < 4.0);
    assert!(score(|value| read(format!("{value:.1}"))) < 4.0);
    assert!(score(|value| read(format!("{value:.1e}"))) < 4.0);
    assert!(score(|value| (read(format!("{value:.2}")) as f32).into()) < 4.0);
    assert!(score(f64::round) > 100.0);
    assert!(score(|value| value * 1.1) > 6.0);
}

#[test]
fn rounding_is_told_from_the_first_values() {
    use crate::rounding::Digits::{self, *};
    assert_eq!(
        Digits::of(&[0.0, 3.0, -1.0, 10.0, 0.0, 2.0], None),
        Some(Places(0))
    );
    assert_eq!(
        Digits::of(&[8.12, 7.5, 10.1, 9.33], None),
        Some(Significant(3))
    );
    assert_eq!(
        Digits::of(&[0.123, 0.0456, 1.23], None),
        Some(Significant(3))
    );
    assert_eq!(Digits::of(&[0.123, 0.045, 1.234], None), Some(Places(3)));
}

#[test]
fn the_bits_of_a_law_are_those_that_its_sampler_and_its_text_can_have() {
    // Its bits, and whether a grid was too coarse.
    let seen = |law: &str, places, each: &dyn Fn(f64) -> f64| {
        let head = Vec::from_iter((0..2000).map(|index| each(uniform(index))));
        match Sampled::new(&law.parse().unwrap(), 0, &head, places, None).kind() {
            ValueKind::Law { bits, grid, .. } => {
                (bits, grid.is_some_and(|it| it.surprise.is_some()))
            }
            kind => panic!("{kind:?}"),
        }
    };
    let cut = |share: f64, bits: i32| (share * 2f64.powi(bits)).ceil() / 2f64.powi(bits);
    let single = |share: f64| f64::from(cut(share, 31) as f32);
    let wait = "exponential(1)";
    assert_eq!(seen(wait, None, &|u| -u.ln()), (28, false));
    assert_eq!(seen(wait, None, &|u| -single(u).ln()), (18, false));
    assert_eq!(
        seen("uniform(0,10)", None, &|u| 10.0 * single(u)),
        (18, false)
    );
    for places in [10, 12, 13, 15] {
        let printed = |u| read(format!("{:.places$}", -cut(u, 24).ln()));
        assert_eq!(seen(wait, Some(places as u32), &printed), (24, false));
    }
    let times = |u| read(format!("{:.3}", 1.7e9 + 3600.0 * u));
    assert_eq!(
        seen("uniform(1700000000,1700003600)", Some(3), &times),
        (18, false)
    );
    let scaled = |u| (cut(u, 19) as f32 * 0.6 - 0.3).into();
    assert!(seen("uniform(-0.3,0.3)", None, &scaled).1);
    let thousandths = |u: f64| (u * 1000.0).floor() / 1000.0;
    assert!(seen("uniform(0,1)", Some(6), &thousandths).1);
    assert!(!seen("uniform(0,1)", Some(3), &thousandths).1);
    assert!(!seen(wait, Some(6), &|u| read(format!("{:.2}", -u.ln()))).1);
}
