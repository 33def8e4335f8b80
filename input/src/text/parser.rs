//! What turns the characters of one notation into bits.

use super::syntax::{ROW_ENDS, SEPARATORS, is_continuation, is_line_end, is_separator};
use crate::decoder::Log;
use crate::packer::Packer;

pub trait Parser: Send {
    fn unit(&self) -> Unit;

    /// Parses whole units, and returns how much of `text` it took. It is offered the rest again.
    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError>;

    /// Called once, at the end of the text.
    fn finish(&mut self, _: &mut Packer) -> Result<(), String> {
        Ok(())
    }

    fn describe(&self, _: &mut Log) {}
}

/// What must not be split between two calls of [`Parser::parse`].
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// A character, or a `0` and the `x` that may follow it.
    Character,
    /// Digits between separators. A table's cell may hold several groups.
    Group,
    /// A value between separators. A table's cell must hold exactly one.
    Value,
    /// The values of one draw.
    Row,
    Line,
}

impl Unit {
    /// The length of the whole units at the start of `text`.
    pub fn whole(self, text: &[u8]) -> usize {
        let last = |is_it: fn(u8) -> bool| text.iter().rposition(|&byte| is_it(byte));
        match (self, text) {
            (Self::Character, [b'0']) => 0,
            (Self::Character, [.., before, b'0']) if is_separator(*before) => text.len() - 1,
            (Self::Character, _) => last(|byte| !is_continuation(byte))
                .map_or(0, |at| at + usize::from(text[at].is_ascii())),
            (Self::Group | Self::Value, _) => last(is_separator).map_or(0, |at| at + 1),
            (Self::Row, _) => last(|byte| ROW_ENDS.contains(byte)).map_or(0, |at| at + 1),
            (Self::Line, _) => last(is_line_end).map_or(0, |at| at + 1),
        }
    }
}

/// An offset in the text that was being parsed, and what is wrong there.
pub struct ParseError(pub usize, pub String);

impl ParseError {
    /// The same error, in a text that starts `offset` bytes sooner.
    pub fn after(self, offset: usize) -> Self {
        Self(offset + self.0, self.1)
    }
}

/// Parses all of `text`, one token at a time.
pub fn each_token(
    text: &[u8],
    mut take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<usize, ParseError> {
    for (at, token) in SEPARATORS.split(text) {
        take(token).map_err(|problem| ParseError(at, problem))?;
    }
    Ok(text.len())
}

/// Parses all of `text`, one character at a time, less its separators.
pub fn each_character(
    text: &[u8],
    mut take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<usize, ParseError> {
    for (mut at, token) in SEPARATORS.split(text) {
        for character in token.chunk_by(|a, &b| !a.is_ascii() && is_continuation(b)) {
            take(character).map_err(|problem| ParseError(at, problem))?;
            at += character.len();
        }
    }
    Ok(text.len())
}
