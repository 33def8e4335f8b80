//! One capture in every form that people have it, and what happens to doubtful files.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::process::Stdio;

use base64::prelude::*;
use randlab_testkit::{Lab, Ran, Source};
use serde_json::{Value, json};

const ENT: &str = "--suite ent --engine builtin --out out --force";

fn lab() -> Lab {
    Lab::new(env!("CARGO_BIN_EXE_randlab"))
}

fn run(lab: &Lab, content: impl AsRef<[u8]>, flags: &str) -> Ran {
    lab.write("input.bin", content);
    lab.randlab(&format!("run input.bin {ENT} {flags}"))
}

fn recorded(lab: &Lab) -> Value {
    lab.json("out/manifest.json")["input"].take()
}

fn spell<T>(items: impl IntoIterator<Item = T>, each: impl Fn(usize, T) -> String) -> String {
    items
        .into_iter()
        .enumerate()
        .map(|(index, item)| each(index, item))
        .collect()
}

/// The listing of `hexdump -C`, or else of `xxd`.
fn listing(bytes: &[u8], canonical: bool) -> String {
    let rows: Vec<&[u8]> = bytes.chunks(16).collect();
    let lines = spell(&rows, |index, row| {
        let text = spell(*row, |_, &byte| {
            char::from(if byte.is_ascii_graphic() { byte } else { b'.' }).into()
        });
        let groups = spell(row.chunks(if canonical { 1 } else { 2 }), |_, group| {
            hex::encode(group) + " "
        });
        let repeats = |back| index >= back && rows[index - back] == *row;
        match canonical {
            true if repeats(1) && repeats(2) => String::new(),
            true if repeats(1) => "*\n".into(),
            true => format!("{:08x}  {groups:<49} |{text}|\n", index * 16),
            false => format!("{:08x}: {groups:<40} {text}\n", index * 16),
        }
    });
    if canonical {
        format!("{lines}{:08x}\n", bytes.len())
    } else {
        lines
    }
}

fn forms(bytes: &[u8]) -> Vec<(Vec<u8>, &'static str, &'static str)> {
    let bits = spell(bytes, |_, byte| format!("{byte:08b}"));
    let hex = spell(bytes.chunks(30), |_, line| hex::encode(line) + "\n");
    let base64 = spell(bytes.chunks(57), |_, line| {
        BASE64_STANDARD.encode(line) + "\n"
    });
    let pairs = Vec::from_iter(
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&pair| u16::from_be_bytes(pair)),
    );
    let symbols = |zero: &str, one: &str| {
        spell(bits.chars(), |_, bit| {
            if bit == '1' { one } else { zero }.into()
        })
    };
    let table = |gap: &str| {
        format!("Bench log, unit 7\n\ntime{gap}ADC{gap}note\n")
            + &spell(&pairs, |row, value| {
                format!("{row}.5{gap}{value}{gap}\"run #2; ok, fine\"\r\n")
            })
    };
    let words = |size: usize, at: usize| {
        Vec::from_iter(
            bytes
                .iter()
                .flat_map(|&byte| (0..size).map(move |place| if place == at { byte } else { 0 })),
        )
    };
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{hex}").encode_utf16().flat_map(order))
    };

    let texts = [
        (bits.clone(), "", "bits"),
        (
            format!("\u{feff}# Größe\r\nbit\r\n{}", symbols("0\r\n", "1\r\n")),
            "",
            "bits",
        ),
        (
            format!(
                "b0,b1,b2,b3\n{}",
                spell(bits.chars(), |at, bit| format!(
                    "{bit}{}",
                    if at % 4 == 3 { '\n' } else { ',' }
                ))
            ),
            "",
            "bits",
        ),
        (hex.clone(), "", "hex"),
        (format!("ADC\n{}", hex.to_uppercase()), "", "hex"),
        (
            format!("Random data from board 2\n{}", hex.replace('\n', "\r")),
            "",
            "hex",
        ),
        (
            format!("{{{}}};", spell(bytes, |_, byte| format!("{byte:#04x}, "))),
            "",
            "hex",
        ),
        (spell(bytes, |_, byte| format!("{byte:#x}\n")), "", "hex"),
        (
            spell(&pairs, |_, value| format!("{value:x}\n")),
            "--bit-width 16",
            "hex",
        ),
        (listing(bytes, false), "", "hex"),
        (listing(bytes, true), "", "hex"),
        (base64.clone(), "", "base64"),
        (format!("Random data\nvalue\n{base64}"), "", "base64"),
        (format!("{bytes:?}"), "--format ints --bit-width 8", "ints"),
        (
            format!(
                "value\n{}",
                spell(&pairs, |_, value| format!("{}\n", value.cast_signed()))
            ),
            "--format ints --bit-width 16 --signed",
            "ints",
        ),
        (
            spell(bytes, |time, &byte| {
                format!("{}\n", time * 4096 + usize::from(byte))
            }),
            "--format ints --keep-bits 0-7",
            "ints",
        ),
        (
            table(","),
            "--format ints --bit-width 16 --column adc",
            "ints",
        ),
        (
            table(";"),
            "--format ints --bit-width 16 --column 2",
            "ints",
        ),
        (
            table("\t"),
            "--format ints --bit-width 16 --column ADC",
            "ints",
        ),
        (
            format!(
                "# n value\n{}",
                spell(bytes, |row, byte| format!("{row:6} {byte:4}\n"))
            ),
            "--format ints --bit-width 8 --column value",
            "ints",
        ),
        (
            format!(
                ",0\n{}",
                spell(bytes, |row, byte| format!("{row},{byte}\n"))
            ),
            "--format ints --bit-width 8 --column 2",
            "ints",
        ),
        (
            format!(
                "#===\ntype: d\ncount: {}\nnumbit: 16\n{}",
                pairs.len(),
                spell(&pairs, |_, value| format!("{value:10}\n"))
            ),
            "--format ints",
            "ints",
        ),
        (symbols("H", "T"), "--format symbols", "symbols"),
        (
            format!("coin\n{}", symbols("T\n", "H\n")),
            "--format symbols --one H",
            "symbols",
        ),
        (symbols("false,", "true,"), "--format symbols", "symbols"),
        (symbols("1 ", "-1 "), "--format symbols --one -1", "symbols"),
    ];
    let binaries = [
        (utf16(u16::to_le_bytes), "", "hex"),
        (utf16(u16::to_be_bytes), "", "hex"),
        (
            bits.bytes().map(|bit| bit & 1).collect(),
            "--format bit-bytes",
            "bit-bytes",
        ),
        (
            bytes
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .collect(),
            "--format samples --bit-width 4",
            "samples",
        ),
        (
            words(2, 0),
            "--format samples --word-size 16 --bit-width 8",
            "samples",
        ),
        (
            words(4, 3),
            "--format samples --word-size 32 --byte-order big --bit-width 8",
            "samples",
        ),
        (
            words(8, 1),
            "--format samples --word-size 64 --keep-bits 8-15",
            "samples",
        ),
        (
            bytes.iter().map(|byte| byte.reverse_bits()).collect(),
            "--bit-order lsb",
            "raw",
        ),
    ];
    texts
        .map(|(text, flags, format)| (text.into_bytes(), flags, format))
        .into_iter()
        .chain(binaries)
        .collect()
}

#[test]
fn one_capture_gives_the_same_metrics_in_every_form() {
    let lab = lab();
    let mut bytes = Source::Chacha20.bytes(8198, 1);
    // Listings fold repeated rows into a `*`.
    bytes[4000..4064].fill(0);
    let outcome = |content: &[u8], flags: &str| {
        let ran = run(&lab, content, &format!("--suite borel {flags}"));
        assert!(ran.code < 2, "{flags}: {ran:#?}");
        let manifest = lab.json("out/manifest.json");
        assert_eq!(manifest["warnings"], json!([]), "{flags}");
        let (input, results) = (&manifest["input"], &manifest["results"]);
        json!([
            input["sha256"],
            input["bits"],
            results[0]["metrics"],
            results[1]["metrics"]
        ])
    };
    let expected = outcome(&bytes, "");
    assert!(expected[2][0].is_object() && expected[3][0].is_object());
    for (content, flags, format) in forms(&bytes) {
        let start = String::from_utf8_lossy(&content[..60]);
        assert!(outcome(&content, flags) == expected, "{flags}: {start}");
        assert_eq!(recorded(&lab)["format"], format, "{flags}: {start}");
    }
}

#[test]
fn every_step_is_stated_and_recorded() {
    let lab = lab();
    let table = format!("# v2\ntime,word\n{}", "1,a3\n2,5f\n3,c4\n".repeat(5));
    run(&lab, table, "--column word --keep-bits 0-2 --bit-order lsb")
        .says("as `hex`")
        .says("skipped line 2")
        .says("padded on the right with 3 zeros");
    let input = recorded(&lab);
    let steps = json!([
        {"step": "detect"},
        {"step": "skip-line", "line": 2, "text": "time,word"},
        {"step": "skip-comments", "count": 1},
        {"step": "column", "number": 2, "name": "word"},
        {"step": "keep-bits", "bits": [0, 1, 2], "sample_width": 8},
        {"step": "reverse-bits"},
    ]);
    assert_eq!(
        json!([
            input["steps"],
            input["bits"],
            input["bytes"],
            input["bit_width"]
        ]),
        json!([steps, 45, 6, 3])
    );
}

#[test]
fn doubtful_input_stops_with_one_line_that_names_the_cause() {
    let lab = lab();
    let rows = |row: fn(usize) -> String| spell(0..40, |index, _| row(index) + "\n");
    let ints = "--format ints --bit-width 16";
    let cases = [
        (String::new(), "", "is empty"),
        ("# nothing\n\n".into(), "", "holds no data"),
        (
            "0101\r\n01x1\r\n".into(),
            "--format bits",
            "line 2, column 3: `x`",
        ),
        (
            "0101x101\n01010101\n".into(),
            "--format bits",
            "line 1, column 5: `x`",
        ),
        (
            "01010101\n".repeat(9000) + "0a",
            "",
            "line 9001, column 2: `a`",
        ),
        (
            "0101a101\n".to_owned() + &"01010101\n".repeat(20),
            "",
            "line 1, column 5: `a`",
        ),
        ("01\u{a0}01".into(), "--format bits", "<U+00A0>"),
        (
            "bits: 0101010101010101\n0101\n".into(),
            "--format bits",
            "line 1, column 1",
        ),
        (
            format!("# title {}", "01".repeat(5000)),
            "--format bits",
            "put a line break",
        ),
        ("12 34 10x5".into(), "--format hex", "column 9: `x`"),
        ("0x1a3 0x5f2c 0x7".into(), "", "`--bit-width 16`"),
        (
            "00000000: a3f1  ..\n00000010: 5f00  _.\n".into(),
            "",
            "line 2, column 1: the offset",
        ),
        (
            "0000000 f1a3 005f\n0000004\n".into(),
            "",
            "byte order is not known",
        ),
        ("QUJDR".into(), "--format base64", "lone character"),
        ("3 1 4 1 5 9 2 6".into(), "", "`--format ints`"),
        ("3 1 4 1 5 1000".into(), "--format ints", "`--bit-width 10`"),
        (
            "1\n2\n65536\n".into(),
            ints,
            "line 3, column 1: `65536` does not fit",
        ),
        ("value\nNaN\n3\n".into(), ints, "line 2, column 1"),
        ("value\nabout 12\n3\n".into(), ints, "line 2, column 1"),
        (
            "7,\"1,234\",12\n5,6,7\n".into(),
            ints,
            "thousands separators",
        ),
        ("0x5 0xa 0x0 0xf".into(), "", "without leading zeros"),
        ("1\n-2\n".into(), ints, "`--signed`"),
        ("1\n#N/A\n3\n".into(), ints, "line 2, column 1"),
        ("0.25\n0.5\n".into(), "", "floats are not tested"),
        ("1\n2.5\n".into(), ints, "floats are not tested"),
        (rows(|row| format!("0,{}", row * 37)), ints, "decimal comma"),
        (
            rows(|row| format!("{},{:03}", row + 1, row * 20)),
            ints,
            "thousands separators",
        ),
        (rows(|row| format!("{row},7")), ints, "counts the rows"),
        ("time,value\n5,7\n9,3\n".into(), ints, "columns time, value"),
        (
            "time,value\n5,7\n9,3\n".into(),
            "--format ints --column valeu",
            "did you mean `value`?",
        ),
        (
            "n,v\n1,7\n2,\n3,1\n4,1\n".into(),
            "--format ints --bit-width 4 --column v",
            "line 3, column 3: the cell is empty",
        ),
        (
            "n,v\n1,7\n2,1,234\n3,1\n4,1\n5,1\n".into(),
            "--format ints --bit-width 9 --column v",
            "line 3, column 1: this row has 3 cells",
        ),
        ("HTTHHT".repeat(20), "", "`--format symbols`"),
        (
            "H T T H X".into(),
            "--format symbols",
            "`H`, `T` and now `X`",
        ),
        (
            "H T T H".into(),
            "--format symbols --one K",
            "`--one` gives `K`",
        ),
        (
            "These are only some words of prose.".into(),
            "",
            "`--format raw`",
        ),
        (
            "\x00\x01\x02".into(),
            "--format bit-bytes",
            "byte offset 2 is 2",
        ),
        (
            "\x0f\x10".into(),
            "--format samples --bit-width 4",
            "`--keep-bits 0-3`",
        ),
        ("\x00\x01".into(), "--keep-bits 8", "beyond bit 7"),
        ("\x00\x01".into(), "--word-size 16", "`--format samples`"),
    ];
    for (content, flags, cause) in cases {
        let ran = run(&lab, content, flags)
            .exits(2)
            .says(cause)
            .says("`input.bin`");
        assert_eq!(
            ran.stderr
                .lines()
                .filter(|line| !line.starts_with("reading"))
                .count(),
            1,
            "{ran:#?}"
        );
    }
    lab.randlab("run missing.bin")
        .exits(2)
        .says("`missing.bin`");
}

#[test]
fn a_bad_binary_source_is_tested_as_it_is_and_fails() {
    let lab = lab();
    let good = Source::Chacha20.bytes(20_000, 1);
    let each = |change: fn(&u8) -> u8| Vec::from_iter(good.iter().map(change));
    let cases = [
        (each(|byte| byte & 1), "`--format bit-bytes`"),
        (each(|byte| byte & 15), "`--format samples --bit-width 4`"),
        (each(|byte| byte & 63 | 64), "fail"),
        (each(|_| 0), "fail"),
        (each(|_| 0x55), "fail"),
        (
            good.iter()
                .flat_map(|byte| [b'0' + (byte & 1), 0])
                .collect(),
            "UTF-16",
        ),
        (
            [vec![0xff, 0xfe], each(|byte| byte & 0x71)].concat(),
            "fail",
        ),
    ];
    for (bytes, hint) in cases {
        run(&lab, &bytes, "").exits(1).says(hint);
        assert_eq!(
            json!([recorded(&lab)["format"], recorded(&lab)["bytes"]]),
            json!(["raw", bytes.len()])
        );
    }
}

#[test]
fn text_or_an_archive_tested_as_raw_draws_a_warning() {
    let lab = lab();
    let bytes = Source::Chacha20.bytes(4000, 1);
    run(&lab, hex::encode(&bytes), "--format raw").says("warning: THE INPUT IS TEXT");
    run(&lab, [b"\x1f\x8b\x08", &bytes[..]].concat(), "").says("a gzip file");
    lab.randlab("plan --input input.bin")
        .exits(0)
        .says("a gzip file");
}

#[test]
fn a_listing_of_a_stuck_source_has_its_true_length() {
    let lab = lab();
    run(&lab, listing(&vec![0; 400_000], true), "").exits(1);
    assert_eq!(recorded(&lab)["bytes"], 400_000);
}

#[test]
fn standard_input_may_be_a_pipe_or_the_rest_of_a_file() {
    let lab = lab();
    let bytes = Source::Chacha20.bytes(5000, 1);
    run(&lab, &bytes[100..], "").exits(0);
    let expected = recorded(&lab)["sha256"].take();
    let mut command = lab.command();
    command
        .arg("run")
        .args(ENT.split(' '))
        .stdout(Stdio::null())
        .stderr(Stdio::null());

    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(hex::encode(&bytes[100..]).as_bytes())
        .unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(
        json!([recorded(&lab)["path"], recorded(&lab)["sha256"]]),
        json!(["-", expected])
    );

    let mut file = File::open(lab.write("whole.bin", &bytes)).unwrap();
    file.seek(SeekFrom::Start(100)).unwrap();
    assert!(command.stdin(file).status().unwrap().success());
    assert_eq!(
        json!([recorded(&lab)["format"], recorded(&lab)["sha256"]]),
        json!(["raw", expected])
    );
}

#[test]
fn the_example_shows_a_pass_and_a_failure() {
    let lab = lab();
    lab.randlab("example-run --out shown")
        .exits(0)
        .says("keystream): pass")
        .says("before it): fail");
    assert_eq!(lab.json("shown/good/manifest.json")["verdict"], "pass");
    assert_eq!(lab.json("shown/flawed/manifest.json")["verdict"], "fail");
    lab.randlab("example-run --out shown")
        .exits(2)
        .says("is not empty");
}
