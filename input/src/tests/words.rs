//! Values that are also made into words: ranges, fractions, laws, draws and tokens.

use base64::prelude::*;
use randlab_schema::{DecodingStep, Lines, ValueKind, ValueModel};
use randlab_values::Coding;

use super::cases::{assert_reads, assert_refuses, capture, rows, spell};
use super::containers::npy;
use super::{bits_of, bits_of_bytes, decode_and_log, open};

fn model(text: &str, flags: &str) -> ValueModel {
    match decode_and_log(text.as_bytes(), flags, 99)
        .unwrap()
        .1
        .steps
        .pop()
    {
        Some(DecodingStep::Model { model }) => model,
        step => panic!("{step:?}"),
    }
}

/// The values behind the words of the first `limit` packed bytes.
fn values(text: &str, flags: &str, limit: u64, step: usize) -> Vec<u64> {
    let (mut stream, mut words) = (open(text.as_bytes(), flags, step).unwrap(), Vec::new());
    while !stream.is_exhausted && stream.bits / 8 < limit {
        stream
            .next(step.min((limit - stream.bits / 8) as usize))
            .unwrap();
        words.extend_from_slice(stream.take_words());
    }
    Coding::of(&model(text, flags).kind).values(&words, 0)
}

#[test]
fn words_keep_step_with_the_packed_bytes_however_those_are_read() {
    let rolls = Vec::from_iter(capture().iter().map(|&byte| u64::from(byte % 6)));
    let text = spell(&rolls, |roll| format!("{}\n", roll + 1));
    assert_eq!(values(&text, "--range 1..6", 9999, 7), rolls);
    let [cut, whole] = [1, 9999].map(|step| values(&text, "--range 1..6", 500, step));
    // A roll gives 2.55 bits, and 49 rolls are packed together.
    assert!(cut == whole && (1540..1640).contains(&cut.len()) && rolls.starts_with(&cut));
}

#[test]
fn an_array_of_a_range_gives_what_its_text_gives() {
    let numbers = Vec::from_iter(capture().iter().map(|&byte| i16::from(byte) - 100));
    let (text, shape) = (
        spell(&numbers, |it| format!("{it}\n")),
        format!("({},)", numbers.len()),
    );
    let body = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let array = npy("<i2", "False", &shape, &body);
    let read = |file: &[u8], flags| {
        let (mut stream, mut all) = (open(file, flags, 3001).unwrap(), [vec![], vec![]]);
        while !stream.is_exhausted {
            all[0].extend_from_slice(stream.next(3001).unwrap().0);
            all[1].extend_from_slice(stream.take_words());
        }
        let is_range = |step: &DecodingStep| matches!(step, DecodingStep::Range { .. });
        (all, stream.steps().into_iter().find(is_range).unwrap())
    };
    for flags in [
        "--range -100..155",
        "--range -100..156",
        "--range -5000..70000 --format ints",
    ] {
        assert!(
            read(&array, flags) == read(text.as_bytes(), flags),
            "{flags}"
        );
    }
    let first = 1 + numbers.iter().position(|&number| number == 155).unwrap();
    assert_refuses(
        array,
        "--range -100..154",
        &format!("value {first}: `155` is outside"),
    );
}

#[test]
fn a_source_that_is_stuck_at_its_greatest_value_still_gives_bits() {
    // 5^40 lies between 2^92 and 2^93.
    assert_reads("5\n".repeat(40), "--range 1..5", &[true; 92]);
}

#[test]
fn lines_are_named_only_where_all_are_alike() {
    let pairs = rows(|_, byte| format!("{} {}", byte % 4, byte / 64));
    let lines = |text: String| model(&text, "--range 0..3").lines;
    let expected = Lines {
        first: 3,
        values_each: 2,
    };
    assert_eq!(lines(format!("Rolls\n\n{pairs}\n\n")), Some(expected));
    assert_eq!(lines(format!("{pairs}{pairs}# again\n{pairs}")), None);
}

#[test]
fn a_row_that_is_no_draw_is_an_error_with_its_line() {
    let (flags, hands) = (
        "--range 1..49 --draws sorted",
        "n1,n2,n3\n1,20,49\n3,4,5\n7,8,9\n",
    );
    assert_refuses(
        format!("{hands}2,9,2\n"),
        flags,
        "line 5, column 5: `2` ends a row that holds 2 twice",
    );
    assert_refuses(
        format!("{hands}2,9\n1,2,3,4\n"),
        flags,
        "line 5, column 1: this row has 2 values",
    );
    assert_refuses(
        format!("{hands}2,9,50\n"),
        flags,
        "line 5, column 5: `50` is outside",
    );
    assert_refuses("", flags, "it holds no draws");
    assert_refuses(hands, "--draws sorted", "needs the `--range`");
    let dated =
        "Date;A;B;C;Prize\r\n2024-01-03;1;20;49;1000\r\n2024-01-06;3;4;5;0\r\n2024-01-10;7;8;9;50";
    let middle = format!("{flags} --column 2-4");
    assert_eq!(values(dated, &middle, 99, 3), values(hands, flags, 99, 3));
    assert_refuses(dated, &format!("{flags} --column A"), "`--column 2-7`");
    assert_refuses(dated, &format!("{flags} --column 2-6"), "no column 6");
    let listed = "[[1, 20, 49], [3, 4, 5], [7, 8, 9]]";
    assert_eq!(values(listed, flags, 99, 3), values(hands, flags, 99, 3));
    assert_eq!(
        values("3 1 2\n2 3 1", "--range 1..3 --draws ordered", 99, 3),
        [2, 0, 0, 1, 1, 0]
    );
}

#[test]
fn a_law_takes_only_values_that_it_could_give() {
    assert_refuses(
        "1\n2\n2.5\n",
        "--distribution poisson(2)",
        "line 3, column 1: `2.5` cannot occur",
    );
    assert_refuses("0\n2\n1\n", "--distribution weights(1,0,1)", "line 3");
    assert_refuses(
        "1\n2\n1\n",
        "--distribution weights(1,1,1)",
        "0..2 or of 1..3",
    );
    for (text, expected) in [("1\n0\n", 0), ("1\n3\n", 1)] {
        let kind = model(text, "--distribution weights(1,1,1)").kind;
        assert!(matches!(kind, ValueKind::Law { first, .. } if first == expected));
    }
    assert_refuses(capture(), "--distribution normal(0,1)", "`--word-size 64`");
    assert_refuses(
        "1.5\n",
        "--distribution normal(0,1) --keeps-values",
        "tested whole",
    );
}

#[test]
fn tokens_get_the_smallest_alphabet_that_holds_them() {
    let tokens = |prefix: &str, digits: &str, length: usize| {
        let digit = |byte: &u8| digits[usize::from(*byte) % digits.len()..][..1].to_owned();
        spell(capture().chunks_exact(length), |bytes| {
            format!("{prefix}{}\n", spell(bytes, digit))
        })
    };
    let shape = |text: &str, flags| match model(text, flags).kind {
        ValueKind::Tokens {
            alphabet,
            length,
            spare_bits,
        } => (alphabet.len(), length, spare_bits),
        kind => panic!("{kind:?}"),
    };
    let base62 = String::from_iter(('0'..='9').chain('A'..='Z').chain('a'..='z'));
    assert_eq!(shape(&tokens("", &base62, 24), ""), (62, 24, 0));
    assert_eq!(
        shape(&format!("api_key\n{}", tokens("sk_live_", &base62, 22)), ""),
        (62, 22, 0)
    );
    assert_eq!(shape(&tokens("", &base62[..61], 22), ""), (62, 22, 0));
    assert_eq!(
        shape(&tokens("", &base62[..36], 9), "--format tokens"),
        (36, 9, 0)
    );
    assert_eq!(shape(&tokens("", "ACGT", 9), "--alphabet ACGT"), (4, 9, 0));
    assert_eq!(shape(&tokens("", "0123", 9), "--alphabet 0-5"), (6, 9, 0));
    assert_refuses(
        tokens("", &base62, 22) + "abc\n",
        "--format tokens",
        "line 182",
    );
    assert_refuses(tokens("", &base62, 22), "--alphabet hex", "not in hex");

    for engine in [BASE64_URL_SAFE_NO_PAD, BASE64_STANDARD] {
        let text = spell(capture().chunks(16), |bytes| engine.encode(bytes) + "\n");
        assert_eq!(shape(&text, "--format tokens"), (64, 22, 4));
        assert_reads(&text, "--format tokens", &bits_of_bytes(&capture()));
    }
}

#[test]
fn uuids_give_their_random_bits_unless_their_version_has_none() {
    let uuids = |version: u8| {
        spell(capture().chunks(16), |bytes| {
            let text = hex::encode(bytes);
            let [a, b, c, d, e] = [0..8, 8..12, 13..16, 17..20, 20..32].map(|at| &text[at]);
            format!("{a}-{b}-{version}{c}-{:x}{d}-{e}\n", 8 | bytes[8] >> 4 & 3)
        })
    };
    let bits = bits_of_bytes(&capture()).into_iter().enumerate();
    let bits = bits.filter(|(at, _)| !matches!(at % 128, 48..52 | 64..66));
    let bits = Vec::from_iter(bits.map(|(_, bit)| bit));
    assert_reads(uuids(4), "", &bits);
    assert_reads(format!("id\n{}", uuids(4).to_uppercase()), "", &bits);
    assert_reads(uuids(4).replace('-', ""), "", &bits);
    for (before, after) in [("urn:uuid:", ""), ("", ".png"), ("id", "")] {
        for hyphen in ["-", ""] {
            let text = spell(uuids(4).replace('-', hyphen).lines(), |it| {
                format!("{before}{it}{after}\n")
            });
            assert_reads(text, "--format tokens", &bits);
        }
    }
    assert_refuses(uuids(7).replace('-', ""), "--format tokens", "version 7");
    assert_refuses(uuids(7), "", "version 7, which hold a time");
    assert_refuses(uuids(4) + &uuids(1)[..37], "", "line 251");
}

#[test]
fn an_offset_is_taken_off_before_the_step_and_suggested_with_it() {
    let volts = rows(|_, byte| format!("{:.5}", 0.0043 + f64::from(byte) * 0.0125));
    assert_refuses(
        &volts,
        "--format floats",
        "`--offset 0.0043 --step 0.0125 --bit-width 8`",
    );
    let bits = bits_of(capture().into_iter().map(u64::from), 8);
    assert_reads(&volts, "--offset 0.0043 --step 0.0125 --bit-width 8", &bits);
    let codes = rows(|_, byte| (i32::from(byte) - 2048).to_string());
    assert_reads(codes, "--offset -2048 --bit-width 8", &bits);
}
