//! Real numbers, ranges and time stamps.

use randlab_schema::ValueRange;

use super::cases::{assert_reads, assert_refuses, capture, rows, spell};
use super::{bits_of, bits_of_bytes, decode, values};

#[test]
fn a_range_gives_every_string_of_a_length_equally_often() {
    for (faces, rolls) in [(3u32, 5), (6, 3), (10, 2), (20, 2)] {
        let mut counts = std::collections::BTreeMap::new();
        for outcome in 0..faces.pow(rolls) {
            let text = spell(0..rolls, |at| {
                format!("{}\n", outcome / faces.pow(at) % faces + 1)
            });
            let bits = decode(text.as_bytes(), &format!("--range 1..{faces}"), 64).unwrap();
            *counts.entry(bits).or_insert(0) += 1;
        }
        assert!(counts.values().all(|&count| count == 1));
        for length in counts.keys().map(Vec::len) {
            assert_eq!(
                counts.keys().filter(|bits| bits.len() == length).count(),
                1 << length
            );
        }
    }
}

#[test]
fn a_range_wastes_few_bits_at_any_size() {
    for (low, high) in [(1, 6), (0, 999), (-5, 1 << 40), (i64::MIN, i64::MAX - 1)] {
        let range = ValueRange { low, high };
        let words = values(&capture(), 64);
        let text = spell(&words, |&word| {
            format!(
                "{}\n",
                i128::from(low) + (u128::from(word) % range.size()) as i128
            )
        });
        let bits = decode(text.as_bytes(), &format!("--range {range}"), 999).unwrap();
        let entropy = words.len() as f64 * (range.size() as f64).log2();
        assert!(
            (0.97..=1.001).contains(&(bits.len() as f64 / entropy)),
            "{range}"
        );
    }
}

#[test]
fn the_values_of_a_range_are_the_same_however_they_are_written() {
    let digits = Vec::from_iter(capture().iter().map(|byte| byte % 10));
    let bits = decode(&digits, "--range 0..9", 99).unwrap();
    let in_groups = |length, gap| {
        spell(digits.chunks(length), |group| {
            spell(group, u8::to_string) + gap
        })
    };
    for text in [
        in_groups(1, "\n"),
        in_groups(1, ".0, "),
        in_groups(5, " "),
        in_groups(4000, ""),
    ] {
        assert_reads(text, "--range 0..9", &bits);
    }
    let as_they_are = bits_of(digits.iter().map(|&digit| u64::from(digit) + 2), 4);
    assert_reads(
        in_groups(1, "\n"),
        "--range -2..9 --keeps-values",
        &as_they_are,
    );
    assert_refuses(
        "3\n5\n12\n",
        "--range 1..6",
        "line 3, column 1: `12` is outside",
    );
}

#[test]
fn a_counter_may_wrap_but_a_clock_may_not_go_back() {
    let deltas = bits_of_bytes(&capture()[1..]);
    let times = |start: u64| {
        Vec::from_iter(capture().iter().scan(start, |time, &byte| {
            *time += u64::from(byte);
            Some(*time)
        }))
    };
    let flags = "--deltas --bit-width 8";
    for bits in [8, 16, 24, 32] {
        let times = times((1 << bits) - 200);
        assert_reads(
            spell(&times, |time| format!("{}\n", time % (1 << bits))),
            flags,
            &deltas,
        );
        assert_reads(
            spell(&times, |time| format!("{:#010x}\n", time % (1 << bits))),
            flags,
            &deltas,
        );
        let words = Vec::from_iter(
            times
                .iter()
                .flat_map(|time| ((time % (1 << bits)) as u32).to_le_bytes()),
        );
        assert_reads(words, &format!("{flags} --word-size 32"), &deltas);
    }
    let signed = spell(times((1 << 31) - 9000), |time| format!("{}\n", time as i32));
    assert_reads(signed, flags, &deltas);
    let seconds = spell(times(999_900_000), |time| {
        format!(
            "{}.{:09}\n",
            1_700_000_000 + time / 1_000_000_000,
            time % 1_000_000_000
        )
    });
    assert_reads(seconds, &format!("{flags} --step 1e-9"), &deltas);
    assert_refuses("1000000\n1000009\n1000005\n", flags, "line 3");
}

#[test]
fn floats_are_read_with_either_decimal_mark() {
    let (flags, bits) = (
        "--format floats --step 0.0125 --bit-width 8",
        bits_of_bytes(&capture()),
    );
    let volts = |byte: u8| format!("{:.4}", f64::from(byte) * 0.0125);
    let comma = |byte| volts(byte).replace('.', ",");
    assert_reads(rows(|_, byte| comma(byte)), flags, &bits);
    let column = format!("{flags} --column 2");
    assert_reads(
        rows(|index, byte| format!("{index},5;{}", comma(byte))),
        &column,
        &bits,
    );
    assert_reads(
        rows(|index, byte| format!("{index},\"{}\"", comma(byte))),
        &column,
        &bits,
    );
    assert_refuses(
        rows(|_, byte| volts(byte)),
        "--format floats --step 0.03 --bit-width 8",
        "not a multiple",
    );
}

#[test]
fn no_more_bits_are_taken_than_the_numbers_have() {
    let fractions = |bits| {
        values(&capture(), bits)
            .into_iter()
            .map(move |value| value as f64 / (1u64 << bits) as f64)
    };
    let flags = "--format floats --bit-width 32";
    assert_refuses(
        spell(fractions(53), |x| format!("{x:.6}\n")),
        flags,
        "only 19 bits",
    );
    assert_refuses(
        spell(fractions(24), |x| format!("{x:.18e}\n")),
        flags,
        "only 24 bits",
    );
    let singles = Vec::from_iter(fractions(24).flat_map(|x| (x as f32).to_le_bytes()));
    assert_refuses(&singles, &format!("{flags} --word-size 32"), "only 24 bits");
    assert_reads(
        &singles,
        "--format floats --word-size 32",
        &bits_of(values(&capture(), 24), 24),
    );
    assert_refuses(
        "7\n1.23457E+11\n",
        "--format ints --bit-width 40",
        "rounded",
    );
    assert_refuses("0.5\nnan\n", "--format floats", "line 2");
}

#[test]
fn a_fraction_that_rounds_to_one_spills_into_no_other() {
    let text = "0.5\n0.99999999999999999999\n0.25\n";
    assert_reads(
        text,
        "--format floats --bit-width 8",
        &bits_of([128, 255, 64], 8),
    );
}

#[test]
fn bits_of_a_word_are_numbered_as_a_program_numbers_them() {
    let words = values(&capture(), 64);
    let lowest = bits_of(words.iter().map(|word| word & 1), 1);
    let little = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    assert_reads(
        &little,
        "--word-size 64 --caller-keeps-bits",
        &bits_of(words, 64),
    );
    assert_reads(little, "--word-size 64 --keep-bits 0", &lowest);
    assert_reads(
        capture(),
        "--word-size 64 --byte-order big --keep-bits 0",
        &lowest,
    );
}
