//! Digits in groups whose ends matter.

use randlab_schema::text::counted;

use super::digits::Digits;
use super::parser::{ParseError, Parser, Unit, each_token};
use super::syntax::{SEPARATORS, shown};
use crate::packer::Packer;

/// Groups of one length. A group of another length would shift all the bits that follow it, so
/// only the last may be short.
pub struct FixedGroups {
    pub digits: Digits,
    /// The digits in a group.
    pub length: usize,
    /// Whether each starts with `0x` or `0b`.
    pub is_prefixed: bool,
    /// Whether they are lines of a run of hex, where any number of whole bytes shifts nothing.
    pub is_run: bool,
    /// The error for the latest group, which was short, should another follow it.
    pub short: Option<String>,
}

impl FixedGroups {
    /// Whether every group has the right length: one ends `span` bytes after each place where one
    /// starts, and nowhere else. It has no branches, so that it keeps up with the digits.
    fn is_even(&self, text: &[u8]) -> bool {
        let span = self.length + 2 * usize::from(self.is_prefixed);
        let mark = |&byte: &u8| {
            u8::from((byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26))
        };
        let mut marks = Vec::with_capacity(text.len() + 2 * (span + 1));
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
        let mut groups = SEPARATORS.split(text).peekable();
        if let (Some(problem), Some(&(at, _))) = (&self.short, groups.peek()) {
            return Err(ParseError(at, format!("just before this, {problem}")));
        }
        let alphabet = self.digits.alphabet;
        let is_odd = |&(_, group): &(usize, &[u8])| {
            let length = alphabet.digits(group).len();
            length != self.length && !(self.is_run && length.is_multiple_of(2))
        };
        let Some((at, group)) = groups.find(is_odd) else {
            return self.digits.parse(text, out);
        };
        self.digits.parse(&text[..at + group.len()], out)?;
        let length = alphabet.digits(group).len();
        let problem = format!(
            "{} has {} where most have {}, which would shift all that follows; mend it, or \
             if the values vary in length, write them with their leading zeros",
            shown(group),
            counted(length as u64, "digit"),
            self.length
        );
        if length > self.length {
            return Err(ParseError(at, problem + " or give their `--bit-width`"));
        } else if groups.peek().is_some() {
            return Err(ParseError(at, problem));
        }
        self.short = Some(problem);
        Ok(text.len())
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
