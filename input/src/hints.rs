//! Signs that bytes which are tested as they are were meant some other way.
//!
//! These only ever warn: a source with stuck bits looks just the same, and must fail.

use randlab_schema::text::grouped;

use crate::container::Container;
use crate::text::{HEAD_LENGTH, describe_invisible, is_printable, is_text};

/// How much of the input a hint goes by.
pub const SAMPLE: usize = HEAD_LENGTH;

/// This many random bytes all lack their top bit once in 2^64 times.
const ENOUGH: usize = 64;

/// The flags for the binary floats that `start` could be, if they would all be ordinary numbers.
/// One random double in 16 has an exponent in this span, and one random single in 2.
fn float_flags(start: &[u8]) -> Option<&'static str> {
    fn fits<const N: usize, F: Into<f64>>(start: &[u8], read: fn([u8; N]) -> F) -> bool {
        let words = start.as_chunks::<N>().0.iter();
        let sizes = words.map(|&word| read(word).into().abs());
        let sizes = sizes.filter(|&size| size != 0.0);
        sizes.clone().count() >= ENOUGH && sizes.clone().all(|size| (1e-19..1e19).contains(&size))
    }
    let doubles = [f64::from_le_bytes, f64::from_be_bytes].map(|read| fits(start, read));
    let singles = [f32::from_le_bytes, f32::from_be_bytes].map(|read| fits(start, read));
    match (doubles, singles) {
        ([true, _], [false, _]) => Some("--word-size 64"),
        ([_, true], [_, false]) => Some("--word-size 64 --byte-order big"),
        (_, [true, _]) => Some("--word-size 32"),
        (_, [_, is_big]) => is_big.then_some("--word-size 32 --byte-order big"),
    }
}

/// A warning about raw input that begins with `start`.
pub fn about_raw(start: &[u8]) -> Option<String> {
    if let Some(container) = Container::of(start) {
        return Some(container.warning());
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
    let is_log = start.iter().all(|&byte| is_printable(byte) || byte == 0x1b);
    if is_log && start.windows(2).any(|pair| pair == b"\x1b[") {
        return Some(
            "the input is text with a terminal's colour codes, and is tested as raw bytes; for a \
             console log, give the `--line-prefix` that stands before the data, or `--line-prefix ''`"
                .to_owned(),
        );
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
    let as_floats =
        float_flags(start).map(|flags| format!("if they are, give `--format floats {flags}`"));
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
        let advice = "if each is one bit, give `--format bit-bytes --bit-width 1`";
        ("are all 0 or 1", advice)
    } else if width < 8 {
        ("never have their top bit set", as_samples.as_str())
    } else {
        ("look like floating-point numbers", as_floats.as_deref()?)
    };
    Some(format!(
        "the first bytes {finding}, and are tested as raw bytes; {advice}"
    ))
}
