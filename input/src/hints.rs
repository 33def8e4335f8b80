//! Signs that bytes which are tested as they are were meant some other way.
//!
//! These only ever warn: a source with stuck bits looks just the same, and must fail.

use randlab_schema::text::grouped;

use crate::text::{HEAD_LENGTH, describe_invisible, is_printable, is_text};

/// How much of the input a hint goes by.
pub const SAMPLE: usize = HEAD_LENGTH;

/// This many random bytes all lack their top bit once in 2^64 times.
const ENOUGH: usize = 64;

/// The kind of file that begins with `start`. Random bytes match each at most once in 2^32 times.
fn container(start: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    Some(match start {
        // RFC 1952: flags, a time, a level and an operating system.
        [0x1f, 0x8b, 8, ..32, _, _, _, _, 0 | 2 | 4, ..20 | 255, ..] => "a gzip file",
        [0xff, 0xd8, 0xff, 0xdb, 0, ..] => "a JPEG image",
        [0xff, 0xd8, 0xff, 0xe0..=0xff, _, _, name @ ..]
            if name
                .get(..4)
                .is_some_and(|name| name.iter().all(u8::is_ascii_alphabetic)) =>
        {
            "a JPEG image"
        }
        _ if has(0, b"BZh") && has(4, b"1AY&SY") => "a bzip2 file",
        _ if has(0, b"RIFF") && has(8, b"WAVE") => "a WAV sound",
        _ if has(0, b"RIFF") && has(8, b"WEBP") => "a WebP image",
        _ => SIGNATURES.iter().find(|(mark, _)| has(0, mark))?.1,
    })
}

const SIGNATURES: [(&[u8], &str); 13] = [
    (b"\xfd7zXZ\0", "an xz file"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file"),
    (b"\x04\x22\x4d\x18", "an LZ4 file"),
    (b"PK\x03\x04", "a ZIP archive or a spreadsheet"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"),
    (b"Rar!\x1a\x07", "a RAR archive"),
    (b"\x89PNG\r\n\x1a\n", "a PNG image"),
    (b"GIF87a", "a GIF image"),
    (b"GIF89a", "a GIF image"),
    (b"II*\0", "a TIFF image"),
    (b"MM\0*", "a TIFF image"),
    (b"%PDF-", "a PDF document"),
    (b"\x93NUMPY", "a NumPy array"),
];

/// A warning about raw input that begins with `start`.
pub fn about_raw(start: &[u8]) -> Option<String> {
    if let Some(kind) = container(start) {
        return Some(format!(
            "THE INPUT IS NOT RAW DATA: it looks like {kind}, whose bytes say nothing about the \
             source; extract the data to a file and test that"
        ));
    }
    if start.windows(2).all(|pair| pair[0] == pair[1]) {
        return None;
    }
    if start.len() >= ENOUGH / 4 && is_text(start) {
        return Some(
            "THE INPUT IS TEXT, and as raw bytes text always fails; leave out `--format raw`, \
             or give `--format bits`, `hex`, `base64`, `ints` or `symbols`"
                .to_owned(),
        );
    }
    if start.len() < ENOUGH {
        return None;
    }
    let printable = start.iter().filter(|&&byte| is_printable(byte)).count();
    let zeros = start.iter().filter(|&&byte| byte == 0).count();
    let used_bits = start.iter().fold(0, |used, byte| used | byte);
    let width = 8 - used_bits.leading_zeros();
    let text_length = start.iter().take_while(|&&byte| is_printable(byte)).count();
    let is_nearly_text = printable * 100 >= start.len() * 99;
    if let Some(what) = start
        .get(text_length)
        .and_then(|&byte| describe_invisible(byte))
        && (is_nearly_text || text_length >= ENOUGH)
    {
        return Some(format!(
            "the input starts as text, but is tested as raw bytes, since at byte offset {} there \
             is {what}; if it is text, remove that",
            grouped(text_length as u64)
        ));
    }
    // The sample may end within a character.
    let valid = start.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let is_utf8 = valid.len() + 4 > start.len()
        && !valid.contains(|c: char| c.is_control() && !c.is_whitespace());
    let as_samples = format!("if each is one sample, give `--format samples --bit-width {width}`");
    let (finding, advice) = if is_nearly_text {
        let advice = "if it is text, give its `--format` to be shown the first stray byte";
        ("are nearly all text", advice)
    } else if is_utf8 {
        let advice = "if it is two symbols, give `--format symbols`";
        ("are UTF-8 text", advice)
    } else if printable + zeros == start.len() && printable.abs_diff(zeros) <= 1 {
        let advice = "if it is text, save it as UTF-8";
        ("look like UTF-16 with no byte order mark", advice)
    } else if width == 1 {
        let advice = "if each is one bit, give `--format bit-bytes`";
        ("are all 0 or 1", advice)
    } else if width < 8 {
        ("never have their top bit set", as_samples.as_str())
    } else {
        return None;
    };
    Some(format!(
        "the first bytes {finding}, and are tested as raw bytes; {advice}"
    ))
}
