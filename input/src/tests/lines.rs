//! Lines and rows that are not plain data: logs, quoted line breaks, and what `od` leaves out.

use super::cases::{assert_reads, assert_refuses, capture, rows, spell};
use super::{bits_of, bits_of_bytes};
use crate::hints::about_raw;

#[test]
fn a_quoted_line_break_stays_in_its_cell_and_a_stray_quote_hides_no_row() {
    let bits = bits_of_bytes(&capture());
    for (gap, note) in [
        (",", "\"two\nlines\""),
        (";", "\"a\r\n\r\nb, c\""),
        (",", "\""),
        (",", "5\" disk"),
    ] {
        for every in [1, 7] {
            let note = |index: usize| {
                if index.is_multiple_of(every) {
                    note
                } else {
                    "ok"
                }
            };
            let table = rows(|index, byte| format!("{index}{gap}{byte}{gap}{}", note(index)));
            assert_reads(
                format!("n{gap}v{gap}note\n{table}"),
                "--format ints --bit-width 8 --column v",
                &bits,
            );
        }
    }
}

#[test]
fn lines_are_skipped_as_told_and_still_counted() {
    let data = rows(|_, byte| byte.to_string());
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("2024\n\n{}{data}", "1 2 3\n".repeat(30)).replace('\n', end);
        let flags = "--format ints --bit-width 8 --skip-lines 32";
        assert_reads(&text, flags, &bits_of_bytes(&capture()));
        assert_refuses(text + "x", flags, "line 4033,");
    }
}

#[test]
fn a_log_gives_its_whole_lines_of_data_whatever_their_colour() {
    let (flags, bits) = ("--line-prefix rng:", bits_of_bytes(&capture()));
    let log = |start: &str, end: &str| {
        spell(capture().chunks(4).enumerate(), |(index, word)| {
            let status = if index % 9 == 0 {
                "I (7) power: 3298 mV\n"
            } else {
                ""
            };
            format!("{status}{start}I ({index}) rng: {}{end}", hex::encode(word))
        })
    };
    for log in [log("", "\n"), log("\x1b[0;32m", "\x1b[0m\r\n")] {
        assert_reads(log.trim_end(), flags, &bits);
        for last in [
            "I (9) rn",
            "I (9) rng: a3f",
            "I (9) rng: a3\n--- exit ---\n",
        ] {
            assert_reads(format!("g: 1f2e\n{log}{last}"), flags, &bits);
        }
        assert_refuses(format!("{log}rng: a3f\n{log}"), flags, "`a3f` has 3 digits");
        assert_refuses(&log, "--line-prefix trng:", "no line has data");
    }
    assert!(
        about_raw(log("\x1b[32m", "\n").as_bytes())
            .unwrap()
            .contains("`--line-prefix`")
    );
}

#[test]
fn the_star_of_od_is_never_to_be_removed() {
    let lines = spell(capture().chunks(16), |row| {
        spell(row, |byte| format!(" {byte:02x}")) + "\n"
    });
    for text in [
        format!("{lines}*\n{lines}"),
        format!("{}*\n", lines.repeat(3)),
        " 00 00 00 00\n*\n".into(),
    ] {
        for flags in ["", "--format hex"] {
            assert_refuses(&text, flags, "`od -v`");
        }
    }
}

#[test]
fn a_column_of_zeros_and_ones_is_not_a_counter() {
    let pair = |index: usize, byte: u8| [u64::from(index > 100), u64::from(byte & 1)];
    let text = rows(|index, byte| format!("{} {}", pair(index, byte)[0], pair(index, byte)[1]));
    let values = capture()
        .into_iter()
        .enumerate()
        .flat_map(|(index, byte)| pair(index, byte));
    assert_reads(text, "", &bits_of(values, 1));
}
