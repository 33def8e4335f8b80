//! `bits`, `hex` and `base64`: text in which every character is a fixed number of bits.
//!
//! One pass without branches drops the separators, and a second packs eight digits at a time, so
//! the speed does not depend on how the text is laid out.

use memchr::memchr;

use super::Buffer;
use super::gather::{Gatherer, PREFIX, SEPARATOR, STRAY};
use super::parser::{ParseError, Parser, Unit};
use super::syntax::{is_separator, shown};
use crate::packer::Packer;
use crate::values::FLOAT_ADVICE;

/// How much text is taken at a time, so that its digits stay in the nearest cache.
const PIECE: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    Bits,
    Hex,
    Base64,
    /// RFC 4648, section 5.
    Base64Url,
}

impl Alphabet {
    pub fn value(self, byte: u8) -> Option<u8> {
        match (self, byte) {
            (Self::Bits | Self::Hex, _) => char::from(byte)
                .to_digit(1 << self.bits())
                .map(|digit| digit as u8),
            (_, b'A'..=b'Z') => Some(byte - b'A'),
            (_, b'a'..=b'z') => Some(byte - b'a' + 26),
            (_, b'0'..=b'9') => Some(byte - b'0' + 52),
            (Self::Base64, b'+') | (Self::Base64Url, b'-') => Some(62),
            (Self::Base64, b'/') | (Self::Base64Url, b'_') => Some(63),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bits => 1,
            Self::Hex => 4,
            Self::Base64 | Self::Base64Url => 6,
        }
    }

    /// The letter of `0b` or `0x`.
    fn prefix(self) -> Option<u8> {
        match self {
            Self::Bits => Some(b'b'),
            Self::Hex => Some(b'x'),
            Self::Base64 | Self::Base64Url => None,
        }
    }

    /// A token less its `0b` or `0x`, or less its padding.
    pub fn digits(self, token: &[u8]) -> &[u8] {
        match token {
            [b'0', letter, digits @ ..] if Some(letter.to_ascii_lowercase()) == self.prefix() => {
                digits
            }
            [digits @ .., b'=', b'='] | [digits @ .., b'='] if self.prefix().is_none() => digits,
            _ => token,
        }
    }

    pub fn accepts(self, token: &str) -> bool {
        let is_padding = |byte| byte == b'=' && self.prefix().is_none();
        self.digits(token.as_bytes())
            .iter()
            .all(|&byte| self.value(byte).is_some() || is_padding(byte))
    }

    fn stray(self, text: &[u8], at: usize) -> ParseError {
        let rest = String::from_utf8_lossy(&text[at..text.len().min(at + 4)]);
        let character = rest.chars().next();
        let expected = match self {
            Self::Bits => "0 or 1",
            Self::Hex => "a hex digit",
            Self::Base64 | Self::Base64Url => "base64",
        };
        let advice = match character {
            Some('.') if text.get(at + 1).is_some_and(u8::is_ascii_digit) => FLOAT_ADVICE,
            _ => "remove it, put `#` before a remark, or check `--format` and `--line-prefix`",
        };
        let character = shown(String::from_iter(character));
        ParseError(at, format!("{character} is not {expected}; {advice}"))
    }
}

pub struct Digits {
    pub alphabet: Alphabet,
    gatherer: Gatherer,
    digits: Box<Buffer>,
    /// The digits of a base64 group that is not yet whole.
    held: usize,
}

impl Digits {
    pub fn new(alphabet: Alphabet) -> Self {
        let is_prefix = |byte: u8| Some(byte.to_ascii_lowercase()) == alphabet.prefix();
        let class = |byte: u8| match alphabet.value(byte) {
            Some(value) => value,
            None if is_separator(byte) => SEPARATOR,
            None if is_prefix(byte) => PREFIX,
            None => STRAY,
        };
        Self {
            alphabet,
            gatherer: Gatherer::new(class),
            digits: Box::new([0; 1 << 16]),
            held: 0,
        }
    }

    /// Where the letter of a prefix first stands anywhere but after the `0` that starts a value.
    fn misplaced_prefix(&self, text: &[u8]) -> Option<usize> {
        let letter = self.alphabet.prefix()?;
        let is_misplaced = |before: u8, zero: u8, byte: u8| {
            (byte | 0x20 == letter) & ((zero != b'0') | before.is_ascii_alphanumeric())
        };
        let back = |at: usize, by: usize| at.checked_sub(by).map_or(b' ', |at| text[at]);
        let find =
            |end: usize| (0..end).find(|&at| is_misplaced(back(at, 2), back(at, 1), text[at]));
        let from = |start: usize| text.get(start..).unwrap_or_default().iter();
        let triples = from(0).zip(from(1)).zip(from(2));
        let any = triples.fold(false, |any, ((&a, &b), &c)| any | is_misplaced(a, b, c));
        find(if any { text.len() } else { text.len().min(2) })
    }

    /// Packs `text` up to its first stray byte, and returns where that is.
    fn pack(&mut self, text: &[u8], out: &mut Packer) -> Option<usize> {
        let mut start = 0;
        while start < text.len() {
            let mut end = text.len().min(start + PIECE);
            // A prefix stays with its `0`.
            end +=
                usize::from(text.get(end).map(|&next| self.gatherer.class(next)) == Some(PREFIX));
            let piece = &text[start..end];
            let Some(count) = self.gatherer.gather(piece, &mut self.digits, self.held) else {
                let is_valid = |byte: &&u8| self.gatherer.class(**byte) != STRAY;
                let valid = piece.iter().take_while(is_valid).count();
                self.pack(&piece[..valid], out);
                return Some(start + valid);
            };
            match self.alphabet.bits() {
                1 => self.pack_digits::<1>(count, out),
                4 => self.pack_digits::<4>(count, out),
                _ => self.pack_digits::<6>(count, out),
            }
            start = end;
        }
        None
    }

    fn pack_digits<const BITS: u32>(&mut self, count: usize, out: &mut Packer) {
        // Neighbours merge three times: into 2, 4 and then 8 digits.
        let merge = |word: u64, lane: u32, mask: u64| {
            (word & mask) | (word >> lane & mask) << (lane / 8 * BITS)
        };
        let join = |&eight: &[u8; 8]| {
            let pairs = merge(u64::from_be_bytes(eight), 8, 0x00ff_00ff_00ff_00ff);
            merge(merge(pairs, 16, 0x0000_ffff_0000_ffff), 32, 0xffff_ffff)
        };
        let (eights, rest) = self.digits[..count].as_chunks::<8>();
        let words = eights.chunks_exact(8 / BITS as usize);
        let last = words.remainder();
        for word in words {
            let value = (word.iter()).fold(0, |value, eight| value << (8 * BITS) | join(eight));
            out.push(value, word.len() as u32 * 8 * BITS);
        }
        last.iter()
            .for_each(|eight| out.push(join(eight), 8 * BITS));
        self.held = if BITS == 6 { count % 4 } else { 0 };
        for &digit in &rest[..rest.len() - self.held] {
            out.push(digit.into(), BITS);
        }
        self.digits.copy_within(count - self.held..count, 0);
    }
}

impl Parser for Digits {
    fn unit(&self) -> Unit {
        Unit::Character
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        let mut start = 0;
        loop {
            let rest = &text[start..];
            let stop = match self.alphabet.prefix() {
                Some(_) => self.misplaced_prefix(rest),
                None => memchr(b'=', rest),
            };
            let Some(found) = self.pack(&rest[..stop.unwrap_or(rest.len())], out).or(stop) else {
                return Ok(text.len());
            };
            let at = start + found;
            if self.alphabet.prefix().is_some() || text[at] != b'=' {
                return Err(self.alphabet.stray(text, at));
            }
            self.finish(out)
                .map_err(|problem| ParseError(at, problem))?;
            start = at + 1;
        }
    }

    /// Ends a run of base64, whose last digit has spare bits.
    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        let held = &self.digits[..std::mem::take(&mut self.held)];
        let group = (held.iter()).fold(0, |group, &digit| group << 6 | u64::from(digit));
        match held.len() {
            0 => {}
            1 => return Err("the base64 ends with a lone character, so some is missing".into()),
            2 => out.push(group >> 4, 8),
            _ => out.push(group >> 2, 16),
        }
        Ok(())
    }
}
