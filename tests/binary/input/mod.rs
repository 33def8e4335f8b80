//! One capture in every form that people have it, and what happens to doubtful files.

mod cases;
mod forms;

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::process::Stdio;

use forms::{listing, spell};
use randlab_testkit::{Lab, Ran, TestSource};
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
        (
            rows(|row| format!("0,{}", row * 37 % 100)),
            ints,
            "decimal comma",
        ),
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
        ("\x00\x01".into(), "--signed", "`--format samples`"),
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
    let good = TestSource::Chacha20.bytes(20_000, 1);
    let each = |change: fn(&u8) -> u8| Vec::from_iter(good.iter().map(change));
    let cases = [
        (each(|byte| byte & 1), "`--format bit-bytes --bit-width 1`"),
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
fn bytes_with_a_stuck_top_half_fail_when_written_as_single_hex_digits() {
    let lab = lab();
    let digits = spell(TestSource::Chacha20.bytes(20_000, 1), |_, byte| {
        format!("{:x}\n", byte & 15)
    });
    run(&lab, digits, "--bit-width 8")
        .exits(1)
        .says("are stuck");
    assert_eq!(recorded(&lab)["bytes"], 20_000);
}

#[test]
fn text_or_an_archive_tested_as_raw_draws_a_warning() {
    let lab = lab();
    let bytes = TestSource::Chacha20.bytes(4000, 1);
    run(&lab, hex::encode(&bytes), "--format raw").says("warning: THE INPUT IS TEXT");
    let archive = [b"\x1f\x8b\x08\0\0\0\0\0\0\x03", &bytes[..]].concat();
    run(&lab, archive, "--format raw").says("a gzip file");
    lab.randlab("plan --input input.bin --format raw")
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
    let bytes = TestSource::Chacha20.bytes(5000, 1);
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
