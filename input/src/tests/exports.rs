//! What simulators, logic analysers and web services write.

use base64::prelude::*;

use super::cases::{assert_reads, assert_refuses, capture, rows, spell};
use super::{bits_of, bits_of_bytes, decode_and_log, values};

#[test]
fn a_memory_dump_gives_its_words() {
    let bits = bits_of_bytes(&capture());
    let dump = |above: fn(usize) -> String| {
        spell(capture().chunks(4).enumerate(), |(index, word)| {
            let above = if index % 16 == 0 {
                above(index)
            } else {
                String::new()
            };
            format!("{above}{}\n", hex::encode(word))
        })
    };
    for text in [
        dump(|index| format!("// 0x{index:08x}\n")),
        dump(|index| format!("//{index:04x}\n")),
        dump(|index| format!("@{index:x}\n")),
        dump(|index| format!("@{:08X} ", 4 * index + 256)),
        dump(|_| "/* a\nb */ ".into()),
        rows(|index, byte| format!("{:04b}_{:04b} // {index}", byte >> 4, byte & 15)),
    ] {
        assert_reads(&text, "", &bits);
        let (_, log) = decode_and_log(text.as_bytes(), "", 999).unwrap();
        assert_eq!(log.warnings, [""; 0]);
    }
    let sparse = dump(|index| format!("@{:x}\n", 3 * index));
    let (_, log) = decode_and_log(sparse.as_bytes(), "", 999).unwrap();
    assert!(log.warnings[0].contains("jump 62 times"));
    assert_refuses(sparse + "xxxxxxxx\n", "", "line 1064");
}

#[test]
fn slashes_in_base64_begin_no_comment() {
    let bytes = [&[0xff; 3][..], &capture()].concat();
    for length in [57, 9999] {
        let text = spell(bytes.chunks(length), |line| {
            BASE64_STANDARD.encode(line) + "\n"
        });
        assert_reads(text, "", &bits_of_bytes(&bytes));
    }
}

#[test]
fn json_gives_the_values_of_one_key() {
    let (bytes, bits) = (capture(), bits_of_bytes(&capture()));
    let flags = "--format ints --bit-width 8 --column data";
    let nested = serde_json::json!({"id": 7, "result": {"note": "\"data\": [1]", "Data": bytes}});
    let objects = rows(|index, byte| format!(r#"{{"n": {index}, "data": {byte}}}"#));
    for text in [
        nested.to_string(),
        format!("{nested:#}"),
        format!("[{}]", objects.trim().replace('\n', ",")),
        objects,
    ] {
        assert_reads(text, flags, &bits);
    }
    let strings = Vec::from_iter(bytes.chunks(8).map(hex::encode));
    assert_reads(
        format!(r#"{{"size": 8, "data": {strings:?}}}"#),
        "--column data",
        &bits,
    );
    let escaped = BASE64_STANDARD.encode(&bytes).replace('/', "\\/");
    assert_reads(
        format!(r#"{{"data": "{escaped}"}}"#),
        "--column data",
        &bits,
    );

    let text = nested.to_string();
    assert_refuses(&text, "", "result.Data");
    assert_refuses(&text, "--column result.dato", "`result.Data`");
    assert_refuses(&text[..9000], flags, "cut short");
    assert_refuses(r#"{"data": [1, null]}"#, flags, "`null`");
    assert_refuses(
        r#"{"data": ["a3", ""]}"#,
        "--column data",
        "a read has failed",
    );
    assert_refuses(
        "{\"data\": [1]}\n{\"data\": []}",
        flags,
        "line 2: a value is empty",
    );
    let twice = r#"{"data": [1], "a": {"data": [2]}}"#;
    assert_refuses(twice, flags, "`.a.data`");
    assert_reads(twice, &flags.replace("data", ".data"), &bits_of([1], 8));
}

#[test]
fn a_json_record_without_its_value_is_a_failed_read() {
    let flags = "--format ints --bit-width 8 --column data";
    for text in [
        r#"[{"data": 1}, {"error": "timeout"}, {"data": 2}]"#,
        r#"{"reads": [{"data": 1}, {}, {"data": 2}]}"#,
        r#"{"result": {"data": [1]}} {"error": {"code": 7}} {"result": {"data": [2]}}"#,
    ] {
        assert_refuses(text, flags, "a record before this one");
    }
    for text in [
        r#"{"device": 3} {"data": 1, "at": {"s": 0}} {"data": 2} {"reads": 2}"#,
        r#"{"reads": [{"data": 1}], "notes": [{"a": 0}]} {"reads": [{"data": 2}]}"#,
    ] {
        assert_reads(text, flags, &bits_of([1, 2], 8));
    }
}

#[test]
fn a_logic_analysers_table_says_how_each_column_is_written() {
    let samples = values(&capture(), 10);
    let table = spell(samples.iter().enumerate(), |(index, value)| {
        let signed = (value << 54).cast_signed() >> 54;
        format!("{index},0,{value:03x},{value},{signed},{value:010b},{value:04o}\n")
    });
    let text = format!(
        "Sample in Buffer,TRIGGER,u/a[9:0],b[9:0],c[9:0],d[11:2],e[9:0]\n\
         Radix - UNSIGNED,UNSIGNED,HEX,UNSIGNED,SIGNED,BINARY,OCTAL\n{table}"
    );
    for column in ["u/a[9:0]", "3 --format ints", "4", "5", "6", "7"] {
        let flags = format!("--column {column}");
        assert_reads(&text, &flags, &bits_of(samples.clone(), 10));
    }
    assert_refuses(&text, "--column 4 --format hex", "base 10");
}

#[test]
fn a_table_that_is_too_wide_is_called_so() {
    let header = spell(0..200_000, |index| format!("c{index},"));
    for column in ["c199999", "199999"] {
        let text = format!("{header}\n{}\n", "7,".repeat(200_000));
        let error = super::decode(text.as_bytes(), &format!("--column {column}"), 1 << 20);
        assert!(error.unwrap_err().contains("rows are too long"));
    }
}
