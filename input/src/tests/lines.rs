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
fn ditto_marks_before_the_column_are_not_taken_for_a_cell_of_two_lines() {
    for start in ["\",x", "x,\""] {
        let table = format!(
            "a,b,v\nx,y,7\n{}",
            rows(|_, byte| format!("{start},{byte}"))
        );
        assert_refuses(
            table,
            "--format ints --bit-width 8 --column 3",
            "no column 3",
        );
    }
}

#[test]
fn a_quote_within_a_cell_is_read_so_that_the_row_fits() {
    // The first is a row's last cell, and the others may stand anywhere.
    let notes = [
        (" ", "5\" floppy disk"),
        (" ", "5\""),
        (" ", "note=\"a 5 b\""),
        (" ", "\"a \\\"b\\\" c\""),
        (",", "note=\"a,5,b\""),
        (",", "5\" disk"),
        ("\t", "5\" by 3\""),
    ];
    for (place, (gap, note)) in notes.into_iter().enumerate() {
        for (every, has_header) in [(1, true), (1, false), (7, true), (3999, false)] {
            let column = if place == 0 { 2 } else { 3 };
            let row = |[index, note, value]: [&str; 3]| match column {
                2 => [index, value, note].join(gap),
                _ => [index, note, value].join(gap),
            };
            let table = rows(|index, byte| {
                let note = if index % every == 0 { note } else { "ok" };
                row([&index.to_string(), note, &byte.to_string()])
            });
            let (header, column) = match has_header {
                true => (row(["n", "note", "v"]), "v".to_owned()),
                false => (String::new(), column.to_string()),
            };
            let flags = format!("--format ints --bit-width 8 --column {column}");
            assert_reads(
                format!("{header}\n{table}"),
                &flags,
                &bits_of_bytes(&capture()),
            );
        }
    }
}

#[test]
fn a_damaged_first_row_beside_a_date_is_no_heading() {
    let table = rows(|index, byte| format!("2024-01-05 12:{:02},{byte}", index % 60));
    for (flags, cell) in [("v", "n/a"), ("2", "about 7")] {
        let text = format!("time,v\n2024-01-05 11:59,{cell}\n{table}");
        assert_refuses(
            text,
            &format!("--format ints --bit-width 8 --column {flags}"),
            "line 2",
        );
    }
}

#[test]
fn a_prefix_is_not_found_at_the_end_of_a_longer_word() {
    let log = rows(|_, byte| format!("max=ff\nidx=00 x={byte:02x}"));
    assert_reads(log, "--line-prefix x=", &bits_of_bytes(&capture()));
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
fn a_prefix_with_no_value_is_a_failed_read() {
    let log = rows(|_, byte| format!("rng: {byte:02x}"));
    for failed in [
        "rng:",
        "I (7) rng: ",
        "rng: []",
        "rng: \x1b[0m",
        "rng: # timeout",
    ] {
        for end in ["\n", "\r\n"] {
            let text = format!("{log}{failed}\n{log}").replace('\n', end);
            assert_refuses(text, "--line-prefix rng:", "line 4001: no value follows");
        }
    }
    let bits = bits_of_bytes(&capture());
    assert_reads(log + "rng: ", "--line-prefix rng:", &bits);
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
