//! Digits in groups whose ends matter.

use anyhow::Result;
use randlab_schema::text::counted;

use super::digits::{Alphabet, Digits};
use super::{Fault, Notation, Unit, each_token, is_separator, pieces, shown};
use crate::packer::Packer;

/// Groups of one length. One of another would shift all that follows, so only the last may be short.
pub(super) struct Even {
    digits: Digits,
    alphabet: Alphabet,
    length: usize,
    /// The characters of a usual group, with its prefix.
    span: usize,
    /// Whether they are lines of a run of hex, where any number of whole bytes shifts nothing.
    is_run: bool,
    /// What to say of the latest group, should another follow it.
    short: Option<String>,
    marks: Vec<u8>,
}

impl Even {
    pub fn new(alphabet: Alphabet, length: usize, prefix: usize, is_run: bool) -> Self {
        Self {
            digits: Digits::new(alphabet),
            alphabet,
            length,
            span: prefix + length,
            is_run,
            short: None,
            marks: Vec::new(),
        }
    }

    /// Whether a group ends `span` after each place where one starts, and nowhere else. It has no
    /// branches, so that it keeps up with the digits.
    fn is_even(&mut self, text: &[u8]) -> bool {
        let (marks, span) = (&mut self.marks, self.span);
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

impl Notation for Even {
    fn unit(&self) -> Unit {
        Unit::Group
    }

    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault> {
        if self.short.is_none() && self.is_even(text) {
            return self.digits.decode(text, out);
        }
        let mut short_at = None;
        for (at, group) in pieces(text, is_separator).filter(|(_, group)| !group.is_empty()) {
            if let Some(problem) = self.short.take() {
                return Err(match short_at {
                    Some(at) => Fault::new(at, problem),
                    None => Fault::new(at, format!("just before this, {problem}")),
                });
            }
            (self.digits.decode(group, out)).map_err(|fault| fault.after(at))?;
            let length = self.alphabet.digits(group).len();
            if length == self.length || (self.is_run && length.is_multiple_of(2)) {
                continue;
            }
            let problem = format!(
                "{} has {} where most have {}, which would shift all that follows; mend it, or \
                 if the values vary in length, write them with their leading zeros",
                shown(group),
                counted(length as u64, "digit"),
                self.length
            );
            if length > self.length {
                return Err(Fault::new(at, problem + " or give their `--bit-width`"));
            }
            (self.short, short_at) = (Some(problem), Some(at));
        }
        Ok(text.len())
    }

    fn finish(&mut self, out: &mut Packer) -> Result<()> {
        self.digits.finish(out)
    }
}

/// Pieces of base64 that each end as if they were padded.
pub(super) struct StandAlone(pub Digits);

impl Notation for StandAlone {
    fn unit(&self) -> Unit {
        Unit::Group
    }

    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault> {
        each_token(text, |piece| {
            self.0.decode(piece, out).map_err(|fault| fault.problem)?;
            self.0.finish(out).map_err(|error| error.to_string())
        })
    }

    fn finish(&mut self, _: &mut Packer) -> Result<()> {
        Ok(())
    }
}
