//! Signs that bytes which are tested as they are were meant some other way.
//!
//! These only ever warn: a source with stuck bits looks just the same, and must fail.

use super::text::{is_printable, is_text};

/// How much of the input a hint goes by, and the least that says anything by its values.
pub(super) const SAMPLE: usize = 4096;
const ENOUGH: usize = 64;

const SIGNATURES: [(&[u8], &str); 16] = [
    (b"\x1f\x8b\x08", "a gzip file"),
    (b"BZh", "a bzip2 file"),
    (b"\xfd7zXZ\0", "an xz file"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file"),
    (b"\x04\x22\x4d\x18", "an LZ4 file"),
    (b"PK\x03\x04", "a ZIP archive or a spreadsheet"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"),
    (b"Rar!\x1a\x07", "a RAR archive"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF8", "a GIF image"),
    (b"II*\0", "a TIFF image"),
    (b"MM\0*", "a TIFF image"),
    (b"RIFF", "a WAV sound or a WebP image"),
    (b"%PDF-", "a PDF document"),
    (b"\x93NUMPY", "a NumPy array"),
];

/// A warning about raw input that begins with `start`.
pub(super) fn about_raw(start: &[u8]) -> Option<String> {
    if let Some((_, kind)) = SIGNATURES
        .iter()
        .find(|(signature, _)| start.starts_with(signature))
    {
        return Some(format!(
            "THE INPUT IS NOT RAW DATA: it looks like {kind}, whose bytes say nothing about the \
             source; extract the data and test that"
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
    let width = 8 - start
        .iter()
        .fold(0, |used, byte| used | byte)
        .leading_zeros();
    let (finding, advice) = if printable * 100 >= start.len() * 99 {
        (
            "are nearly all text",
            "if it is text, give its `--format` to be shown the first stray byte".to_owned(),
        )
    } else if printable + zeros == start.len() && printable.abs_diff(zeros) <= 1 {
        (
            "look like UTF-16 with no byte order mark",
            "if it is text, save it as UTF-8".to_owned(),
        )
    } else if width == 1 {
        (
            "are all 0 or 1",
            "if each is one bit, give `--format bit-bytes`".to_owned(),
        )
    } else if width < 8 {
        (
            "never have their top bit set",
            format!("if each is one sample, give `--format samples --bit-width {width}`"),
        )
    } else {
        return None;
    };
    Some(format!(
        "the first bytes {finding}, and are tested as raw bytes; {advice}"
    ))
}
