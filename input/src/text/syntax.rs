//! The lines, separators and comments that all text formats share.

use super::scan::ByteSet;

/// A line of the head.
#[derive(Clone)]
pub struct Line {
    /// From 1.
    pub number: u64,
    /// The offset just past it.
    pub end: usize,
    pub text: String,
    /// The part that is read: the chosen column's cell, or else all but a comment.
    pub data: String,
}

impl Line {
    pub fn tokens(&self) -> impl Iterator<Item = &str> + Clone {
        split(&self.data)
    }
}

/// The pieces of `text` between separators.
pub fn split(text: &str) -> impl Iterator<Item = &str> + Clone {
    let pieces = text.split(|c: char| c.is_ascii() && is_separator(c as u8));
    pieces.filter(|token| !token.is_empty())
}

pub fn tokens(lines: &[Line]) -> impl Iterator<Item = &str> + Clone {
    lines.iter().flat_map(Line::tokens)
}

/// Leaves out the last line, which may be short, unless it is the only one.
pub fn full_lines(lines: &[Line]) -> &[Line] {
    match lines {
        [full @ .., _] if !full.is_empty() => full,
        _ => lines,
    }
}

pub fn median<T: Ord + Copy>(mut values: Vec<T>) -> Option<T> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// Brackets are among them, so that a printed list or a C array reads as it is.
pub const SEPARATORS: &ByteSet<14> = &ByteSet::new(*b" \t\n\x0c\r,;\"[]{}()");

pub const LINE_ENDS: &ByteSet<2> = &ByteSet::new(*b"\n\r");

pub const ROW_ENDS: &ByteSet<3> = &ByteSet::new(*b"\n\r]");

pub fn is_separator(byte: u8) -> bool {
    SEPARATORS.contains(byte)
}

pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn is_printable(byte: u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}

pub fn replace(text: &mut [u8], from: u8, to: u8) {
    for byte in text {
        *byte = if *byte == from { to } else { *byte };
    }
}

/// What to say of the `*` that `od` prints in place of lines that repeat.
pub const OD_STAR: &str = "`od` writes `*` in place of repeated lines, so their number is lost, \
    and they may be a stall of the source; make the text again with `od -v`";

/// Whether it is a later byte of a UTF-8 character.
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// Whether the rest of a line is a comment. `#N/A` and the like are a spreadsheet's errors.
pub fn is_comment(text: &[u8]) -> bool {
    const ERRORS: [&str; 7] = ["N/A", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    match text {
        [b'#', rest @ ..] => !ERRORS.iter().any(|name| rest.starts_with(name.as_bytes())),
        // `xxd -i` declares the length below its array.
        _ => {
            let is_statement = text.trim_ascii_end().ends_with(b";") && !text.contains(&b'{');
            text.starts_with(b"unsigned int ") && is_statement
        }
    }
}

/// Names a byte that tools leave in text, and that editors do not show.
pub fn describe_invisible(byte: u8) -> Option<&'static str> {
    match byte {
        0 => Some("a NUL byte, which serial lines, truncated logs and UTF-16 leave"),
        0x1a => Some("a Ctrl-Z, which DOS and XMODEM put at the end of a file"),
        0x1b => Some(
            "an escape character, which starts a terminal's colour code (`--line-prefix` drops those)",
        ),
        _ => None,
    }
}

/// As much of a text as a message has room for.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A value in backticks, with its invisible characters spelled out.
pub fn shown(value: impl AsRef<[u8]>) -> String {
    let spell = |c: char| match c {
        ' ' | '\'' | '"' | '\\' => c.to_string(),
        _ if c.is_whitespace() || c.escape_debug().len() > 1 => format!("<U+{:04X}>", u32::from(c)),
        _ => c.to_string(),
    };
    let text = excerpt(&String::from_utf8_lossy(value.as_ref()));
    format!("`{}`", text.chars().map(spell).collect::<String>())
}
