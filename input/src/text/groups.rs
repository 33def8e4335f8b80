//! Digits in groups whose ends matter.

use randlab_schema::text::counted;

use super::digits::{Alphabet, Digits};
use super::parser::{ParseError, Parser, Unit, each_token, pieces};
use super::syntax::{is_separator, shown};
use crate::packer::Packer;

/// Groups of one length. A group of another length would shift all the bits that follow it, so
/// only the last may be short.
#[derive(Clone, Copy)]
pub struct GroupFormat {
    pub alphabet: Alphabet,
    /// The digits in a group.
    pub length: usize,
    /// Whether each starts with `0x` or `0b`.
    pub is_prefixed: bool,
    /// Whether they are lines of a run of hex, where any number of whole bytes shifts nothing.
    pub is_run: bool,
}

pub struct FixedGroups {
    format: GroupFormat,
    digits: Digits,
    /// The error for the latest group, which was short, should another follow it.
    short: Option<String>,
    /// Scratch space: 1 for each byte of the text that is in a group.
    marks: Vec<u8>,
}

impl FixedGroups {
    pub fn new(format: GroupFormat) -> Self {
        Self {
            format,
            digits: Digits::new(format.alphabet),
            short: None,
            marks: Vec::new(),
        }
    }

    /// Whether every group has the right length: one ends `span` bytes after each place where one
    /// starts, and nowhere else. It has no branches, so that it keeps up with the digits.
    fn is_even(&mut self, text: &[u8]) -> bool {
        let span = self.format.length + 2 * usize::from(self.format.is_prefixed);
        let marks = &mut self.marks;
        let mark = |&byte: &u8| {
            u8::from((byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26))
        };
        marks.clear();
        marks.resize(span + 1, 0);
        marks.extend(text.iter().map(mark));
        marks.resize(marks.len() + span + 1, 0);
        let pairs = |from: usize| marks[from..].iter().zip(&marks[from + 1..]);
        let mismatches = pairs(0).zip(pairs(span));
        mismatches.fold(0, |any, ((a, b), (c, d))| any | ((!a & b) ^ (c & !d))) == 0
    }
}

impl Parser for FixedGroups {
    fn unit(&self) -> Unit {
        Unit::Group
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        if self.short.is_none() && self.is_even(text) {
            return self.digits.parse(text, out);
        }
        let mut short_at = None;
        for (at, group) in pieces(text, is_separator) {
            if let Some(problem) = self.short.take() {
                return Err(match short_at {
                    Some(at) => ParseError(at, problem),
                    None => ParseError(at, format!("just before this, {problem}")),
                });
            }
            (self.digits.parse(group, out)).map_err(|error| error.after(at))?;
            let length = self.format.alphabet.digits(group).len();
            if length == self.format.length || (self.format.is_run && length.is_multiple_of(2)) {
                continue;
            }
            let problem = format!(
                "{} has {} where most have {}, which would shift all that follows; mend it, or \
                 if the values vary in length, write them with their leading zeros",
                shown(group),
                counted(length as u64, "digit"),
                self.format.length
            );
            if length > self.format.length {
                return Err(ParseError(at, problem + " or give their `--bit-width`"));
            }
            (self.short, short_at) = (Some(problem), Some(at));
        }
        Ok(text.len())
    }

    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.digits.finish(out)
    }
}

/// Pieces of base64 that each end as if they were padded.
pub struct Base64Pieces(pub Digits);

impl Parser for Base64Pieces {
    fn unit(&self) -> Unit {
        Unit::Group
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        each_token(text, |piece| {
            self.0.parse(piece, out).map_err(|error| error.1)?;
            self.0.finish(out)
        })
    }
}
