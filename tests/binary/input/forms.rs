//! One capture in every form.

use base64::prelude::*;
use randlab_testkit::TestSource;
use serde_json::json;

use super::{lab, recorded, run};

pub fn spell<T>(items: impl IntoIterator<Item = T>, each: impl Fn(usize, T) -> String) -> String {
    items
        .into_iter()
        .enumerate()
        .map(|(index, item)| each(index, item))
        .collect()
}

/// The listing of `hexdump -C`, or else of `xxd`.
pub fn listing(bytes: &[u8], canonical: bool) -> String {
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
    let mut bytes = TestSource::Chacha20.bytes(8198, 1);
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
