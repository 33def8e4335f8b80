//! Marks that separate values in some texts only. In others they belong to a value, as in `-a3`,
//! `12:30`, `1'234` and `b'a3'`, and must stay errors.

use super::head::{Line, full_rows};
use super::tokens;

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Mark {
    /// `['a3', 'f1']`
    Quote = b'\'',
    /// `a3:f1`
    Colon = b':',
    /// `A3-F1`
    Dash = b'-',
}

impl Mark {
    /// The mark that the last lines all use, since a title may hold anything.
    pub fn find(lines: &[Line], is_table: bool) -> Option<Self> {
        let sample = full_rows(&lines[lines.len() / 2..]);
        let has_letter = |line: &Line| line.content().contains(char::is_alphabetic);
        let marks: &[Self] = if !is_table && sample.iter().any(has_letter) {
            &[Self::Quote, Self::Colon, Self::Dash]
        } else {
            &[Self::Quote]
        };
        let is_used =
            |mark: &Self| !sample.is_empty() && sample.iter().all(|line| mark.divides(line));
        marks.iter().copied().find(is_used)
    }

    pub fn divides(self, line: &Line) -> bool {
        let mark = char::from(self as u8);
        let mut tokens = tokens(line.content());
        if let Self::Quote = self {
            return tokens.all(|token| token.starts_with(mark) && token.ends_with(mark));
        }
        let (Some(token), None) = (tokens.next(), tokens.next()) else {
            return false;
        };
        let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
        // The head may end within a byte.
        token.rsplit_once(mark).is_some_and(|(bytes, last)| {
            bytes
                .split(mark)
                .all(|byte| byte.len() == 2 && is_hex(byte))
                && last.len() <= 2
                && is_hex(last)
        })
    }

    pub fn blank(self, text: &mut [u8]) {
        for byte in text {
            *byte = if *byte == self as u8 { b' ' } else { *byte };
        }
    }
}
