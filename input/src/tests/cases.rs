//! Forms that are easily taken for one another: each gives its true bits, or names its cause.

use base64::prelude::*;
use randlab_sources::TestSource;

use super::{bits_of, bits_of_bytes, decode, values};
use crate::hints::about_raw;

const INTS: &str = "--format ints --bit-width 32";

pub fn capture() -> Vec<u8> {
    TestSource::Chacha20.bytes(4000, 1)
}

pub fn spell<T>(items: impl IntoIterator<Item = T>, each: impl Fn(T) -> String) -> String {
    items.into_iter().map(each).collect()
}

/// A line for each byte of the capture, given its index too.
pub fn rows(row: impl Fn(usize, u8) -> String) -> String {
    spell(capture().into_iter().enumerate(), |(index, byte)| {
        row(index, byte) + "\n"
    })
}

/// Sixteen bytes a line, each line after its offset.
fn listing(offset: fn(usize) -> String, row: impl Fn(&[u8]) -> String) -> String {
    spell(capture().chunks(16).enumerate(), |(index, bytes)| {
        format!("{} {}\n", offset(16 * index), row(bytes))
    })
}

fn spaced(bytes: &[u8]) -> String {
    spell(bytes, |byte| format!("{byte:02x} "))
}

#[track_caller]
pub fn assert_reads(text: impl AsRef<[u8]>, flags: &str, expected: &[bool]) {
    for step in [7, 1 << 20] {
        let bits = decode(text.as_ref(), flags, step).unwrap();
        assert!(
            bits == expected,
            "{} bits for {}",
            bits.len(),
            expected.len()
        );
    }
}

#[track_caller]
pub fn assert_refuses(text: impl AsRef<[u8]>, flags: &str, cause: &str) {
    for step in [7, 1 << 20] {
        let error = decode(text.as_ref(), flags, step)
            .map(|bits| bits.len())
            .unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn short_values_keep_their_stuck_top_bits() {
    let check = |bits, width, each: fn(&u64) -> String| {
        let values = values(&capture(), bits);
        let flags = format!("--bit-width {width}");
        assert_reads(spell(&values, each), &flags, &bits_of(values, width));
    };
    check(4, 8, |value| format!("{value:x}\n"));
    check(4, 8, |value| format!("{value:x} "));
    check(4, 8, |value| format!("{value:#x},"));
    check(4, 4, |value| format!("{value:x}\n"));
    check(8, 16, |value| format!("{value:02x}\n"));
    check(12, 16, |value| format!("{value:03x} "));
    check(7, 8, |value| format!("{value:07b}\n"));
    check(6, 8, |value| format!("{value:b}\n"));
    check(12, 12, |value| format!("{value:02x}\n"));
    check(9, 9, |value| format!("{value:02x} "));
    check(12, 12, |value| format!("{value:04x}\n"));
    assert_refuses(
        rows(|_, byte| format!("{:x}", byte & 15)),
        "",
        "`--bit-width 8`",
    );
}

#[test]
fn unpadded_values_are_never_run_together() {
    let bytes = capture();
    let wide = || {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| u128::from_be_bytes(bytes))
    };
    for flags in ["", "--bit-width 128"] {
        assert_refuses(
            spell(wide(), |value| format!("{value:x}\n")),
            flags,
            "wider than 64",
        );
        assert_refuses(
            spell(wide(), |value| format!("{value:#x}\n")),
            flags,
            "wider than 64",
        );
        assert_reads(
            spell(wide(), |value| format!("{value:032x}\n")),
            flags,
            &bits_of_bytes(&bytes),
        );
    }
    let twelves = spell(values(&bytes, 12), |value| format!("{value:02x}\n"));
    assert_refuses(twelves, "", "`--bit-width 12`");
}

#[test]
fn a_value_of_another_length_is_an_error_wherever_it_is() {
    let bytes = rows(|_, byte| format!("{byte:02x}"));
    for slip in ["a", "a3f", "a3f1"] {
        for above in [&bytes[..30], &bytes.repeat(3)] {
            let text = format!("{above}{slip}\n{bytes}");
            assert_refuses(&text, "", &format!("`{slip}` has"));
            let line = format!("line {}, column 1", above.lines().count() + 1);
            assert!(
                decode(text.as_bytes(), "", 1 << 20)
                    .unwrap_err()
                    .contains(&line)
            );
        }
    }
    let lines = spell(capture().chunks(30), |line| hex::encode(line) + "\n");
    assert_reads(lines.repeat(3), "", &bits_of_bytes(&capture().repeat(3)));
    assert_refuses(format!("{lines}a3f\n{lines}"), "", "`a3f` has 3 digits");
    let bits = rows(|_, byte| format!("{byte:08b}"));
    assert_refuses(format!("{bits}0101010\n{bits}"), "", "has 7 digits");
}

#[test]
fn bytes_filled_lowest_bit_first_give_one_stream_at_any_width() {
    let mirrored = Vec::from_iter(capture().iter().map(|byte| byte.reverse_bits()));
    let forms = [
        mirrored.clone(),
        hex::encode(&mirrored).into(),
        spaced(&mirrored).into(),
        BASE64_STANDARD.encode(&mirrored).into(),
    ];
    for form in forms {
        for width in [1, 4, 5, 8, 16] {
            let flags = format!("--bit-order lsb --bit-width {width}");
            assert_reads(&form, &flags, &bits_of_bytes(&capture()));
        }
    }
    assert_refuses("0110", "--bit-order lsb --bit-width 1", "changes nothing");
}

#[test]
fn bits_are_kept_of_each_written_value() {
    let values = values(&capture(), 12);
    let low = bits_of(values.iter().map(|value| value & 15), 4);
    let forms: [fn(&u64) -> String; 3] = [
        |value| format!("{value:03x}\n"),
        |value| format!("{value:#06x}, "),
        |value| format!("{value:012b}\n"),
    ];
    for form in forms {
        assert_reads(spell(&values, form), "--keep-bits 0-3", &low);
    }
}

#[test]
fn offsets_are_never_data() {
    let offsets: [fn(usize) -> String; 5] = [
        |offset| format!("{offset:07o}"),
        |offset| format!("{offset:07}"),
        |offset| format!("{:06x}", offset + 0x1000),
        |offset| format!("{offset:04x}"),
        |offset| format!("{offset:#06x}:"),
    ];
    for offset in offsets {
        assert_reads(listing(offset, spaced), "", &bits_of_bytes(&capture()));
    }
    let words = |row: &[u8]| spell(row.chunks(4), |word| hex::encode(word) + " ");
    assert_refuses(
        listing(|offset| format!("{offset:08x}"), words),
        "",
        "byte order",
    );
    let decimals = |row: &[u8]| spell(row, |byte| format!("{byte:4}"));
    assert_refuses(listing(offsets[0], decimals), INTS, "`od -An -v`");

    let with_text = |words: &str| format!("00000000: {words}  ...S' .z\n");
    assert_refuses(with_text("5317a01a 7acd2027"), "", "`xxd -e`");
    assert_reads(
        with_text("1aa01753 2720cd7a"),
        "",
        &bits_of([0x1aa0_1753_2720_cd7a], 64),
    );
}

#[test]
fn an_index_or_a_clock_is_not_mixed_into_the_data() {
    let clock = |index: usize, byte: u8| 1_700_000 + 300 * index + usize::from(byte);
    let check = |flags, column, row: &dyn Fn(usize, u8) -> String| {
        assert_refuses(rows(row), flags, &format!("column {column} counts"));
    };
    check(INTS, 1, &|index, byte| {
        format!("{},{byte}", clock(index, byte))
    });
    check(INTS, 2, &|index, byte| {
        format!("{byte} {} {byte}", index % 256)
    });
    check(INTS, 1, &|index, byte| format!("{}\t{byte}", index / 500));
    check("", 1, &|index, byte| {
        format!("{:02x} {byte:02x}", index % 256)
    });

    let times = Vec::from_iter(
        capture()
            .into_iter()
            .enumerate()
            .map(|(i, byte)| clock(i, byte) as u64),
    );
    let four_a_line = spell(times.chunks(4), |row| {
        spell(row, |time| format!("{time} ")) + "\n"
    });
    assert_reads(four_a_line, INTS, &bits_of(times, 32));
}

#[test]
fn symbols_are_words_or_characters_in_any_script() {
    let bits = bits_of_bytes(&capture());
    let text = |zero: &str, one: &str| spell(&bits, |&bit| if bit { one } else { zero }.into());
    for (zero, one, flags) in [
        ("00 ", "FF ", ""),
        ("0\n", "11\n", ""),
        ("00\n", "01\n", "--one 01"),
        ("○", "●", ""),
        ("О", "Р", "--one Р"),
        ("true\n", "false\n", "--one FALSE"),
    ] {
        assert_reads(text(zero, one), &format!("--format symbols {flags}"), &bits);
    }
    let stuck_coin = text("HH\n", "TT\n");
    assert_refuses(&stuck_coin, "--format symbols", "`--one`");
    let doubled = Vec::from_iter(bits.iter().flat_map(|&bit| [bit; 2]));
    assert_reads(&stuck_coin, "--format symbols --one T", &doubled);
    assert!(
        about_raw(text("○", "●").as_bytes())
            .unwrap()
            .contains("`--format symbols`")
    );
}

#[test]
fn unpadded_base64_may_be_wrapped_or_stand_alone() {
    for length in [96, 4000] {
        let bytes = &capture()[..length];
        let alone = spell(bytes.chunks(32), |piece| {
            BASE64_STANDARD_NO_PAD.encode(piece) + "\n"
        });
        assert_reads(alone, "", &bits_of_bytes(bytes));
        let run = BASE64_STANDARD_NO_PAD.encode(bytes);
        let wrapped = Vec::from_iter(run.as_bytes().chunks(43)).join(&b'\n');
        assert_reads(wrapped, "", &bits_of_bytes(bytes));
    }
}

#[test]
fn printed_lists_read_as_they_are() {
    let (bytes, bits) = (capture().repeat(2), bits_of_bytes(&capture().repeat(2)));
    let joined = |bytes: &[u8], mark| spaced(bytes).trim_end().replace(' ', mark);
    assert_reads(joined(&bytes, ":"), "", &bits);
    assert_reads(
        spell(bytes.chunks(15), |line| joined(line, "-") + "\n"),
        "",
        &bits,
    );
    assert_reads(format!("['0x{}']", joined(&bytes, "', '0x")), "", &bits);
    let tuple = format!("({})", spell(&bytes, |byte| format!("{byte}, ")));
    assert_reads(tuple, "--format ints --bit-width 8", &bits);
    let pairs = spell(bytes.chunks(2), |pair| format!("{},{}\n", pair[0], pair[1]));
    assert_reads(pairs, "--format ints --bit-width 8 --column ALL", &bits);
    for bytes in [&bytes[..40], &bytes] {
        let lines = spell(bytes.chunks(12), |line| {
            format!("  0x{},\n", joined(line, ", 0x"))
        });
        let array = format!("unsigned char a[] = {{\n{lines}}};\nunsigned int a_len = 40;\n");
        assert_reads(array, "", &bits_of_bytes(bytes));
    }
}

#[test]
fn a_refusal_names_its_true_cause() {
    for flags in ["", INTS] {
        assert_refuses(
            rows(|_, byte| format!("{},{}", byte / 10, byte % 10)),
            flags,
            "decimal comma",
        );
        assert_refuses(
            rows(|_, byte| format!("0,{byte:03}")),
            flags,
            "decimal comma",
        );
        assert_refuses(
            rows(|_, byte| format!("0,{byte:04}")),
            flags,
            "decimal comma",
        );
    }
    assert_refuses("12\n(7)\n3\n", INTS, "negative");
    assert_refuses("12\n1'234\n3\n", INTS, "`1'234`");
    assert_refuses("b'a3f1'\nb'5c00'\n", "--format hex", "`'`");
    assert_refuses("a3\n-f1\n-5c\n", "--format hex", "`-`");
    assert_refuses("12\n7\n\x1a", INTS, "Ctrl-Z");
    assert_refuses("12\n7\0\n3\n", INTS, "NUL");
    assert_refuses("a3 f1\n\x1a", "--format hex", "Ctrl-Z");
    assert_refuses("-----BEGIN X-----\nQUJD\n-----END X-----\n", "", "PEM");
    assert_refuses(
        "a3 f1 5c\nb4 oops e2\n12 34 c6\n9d 0e 77\n",
        "",
        "line 2, column 4",
    );
    let table = format!("n,v\n{}", rows(|index, byte| format!("{index},{byte}")));
    for label in ["max", "Min:", "Average"] {
        assert_refuses(
            format!("{table}{label},255\n"),
            &format!("{INTS} --column v"),
            "summary",
        );
    }
    let hex = hex::encode(capture());
    for (end, cause) in [("\x1a", "Ctrl-Z"), ("\0\0\0", "NUL"), ("\x1b[0m", "colour")] {
        assert!(
            about_raw((hex.clone() + end).as_bytes())
                .unwrap()
                .contains(cause)
        );
    }
}

#[test]
fn random_bytes_that_start_like_a_container_draw_no_warning() {
    let warning = |start: &[u8]| about_raw(&[start, &capture()].concat());
    for (chance, whole) in [
        (&b"\x1f\x8b\x08"[..], &b"\x1f\x8b\x08\0\0\0\0\0\0\x03"[..]),
        (b"BZh", b"BZh91AY&SY"),
        (b"\xff\xd8\xff", b"\xff\xd8\xff\xe0\0\x10JFIF"),
    ] {
        assert_eq!(warning(chance), None);
        assert!(warning(whole).unwrap().contains("NOT RAW"));
    }
}
