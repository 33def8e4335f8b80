//! `ints` and `floats`, and hex values that lack their leading zeros.

use anyhow::{Result, bail};
use randlab_schema::DecodingStep;
use randlab_schema::text::counted;

use super::parser::{ParseError, Parser, Unit, each_character};
use super::syntax::{Line, ROW_ENDS, SEPARATORS, median, shown, tokens};
use crate::decoder::Log;
use crate::packer::Packer;
use crate::values::{Converter, Number};

/// An integer of any size; one that 128 bits cannot hold comes out as the largest that they can.
#[inline]
pub fn parse(token: &[u8], radix: u32) -> Option<i128> {
    let (sign, digits) = match token {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let (radix, digits) = match digits {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] if radix != 16 => (2, digits),
        _ => (radix, digits),
    };
    // Up to 19 decimal digits fit in 64 bits, which is faster.
    if radix == 10 && (1..20).contains(&digits.len()) {
        let append = |value: u64, byte: &u8| {
            byte.is_ascii_digit()
                .then(|| value * 10 + u64::from(byte - b'0'))
        };
        return Some(sign * i128::from(digits.iter().try_fold(0, append)?));
    }
    let append = |value: u128, &byte: &u8| {
        let digit = char::from(byte).to_digit(radix)?;
        Some(value.min(1 << 100) * u128::from(radix) + u128::from(digit))
    };
    let value = digits.iter().try_fold(0, append)?;
    (!digits.is_empty()).then_some(sign * value.cast_signed())
}

/// The value of the first `length` bytes of `text`, if they are up to eight decimal digits and
/// `text` has eight bytes. No branch depends on the length.
#[inline(always)]
fn short_decimal(text: &[u8], length: usize) -> Option<u32> {
    const EACH: u64 = u64::MAX / 0xff;
    let word = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * 0x30);
    let digits = word.checked_shl(8 * 8usize.checked_sub(length)? as u32)?;
    let are_digits = (digits.wrapping_add(EACH * (0x80 - 10)) | digits) & (EACH * 0x80) == 0;
    // Neighbours merge three times: into 2, 4 and then 8 digits.
    let merge = |word: u64, scale, lane: u32| word.wrapping_mul(scale).wrapping_add(word >> lane);
    let pairs = merge(digits, 10, 8) & 0x00ff_00ff_00ff_00ff;
    let fours = merge(pairs, 100, 16) & 0x0000_ffff_0000_ffff;
    are_digits.then_some(merge(fours, 10_000, 32) as u32)
}

/// The same for a number with up to eight digits on either side of a point, if it has one.
#[inline(always)]
pub fn short_number(text: &[u8], length: usize) -> Option<Number> {
    const POWERS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    if let Some(whole) = short_decimal(text, length) {
        return Some(i128::from(whole).into());
    }
    let point = text[..length].iter().position(|&byte| byte == b'.')?;
    let places = length - point - 1;
    Some(Number {
        whole: short_decimal(text, point)?.into(),
        // Both are exact, so the quotient is the nearest double, as `str::parse` gives.
        fraction: f64::from(short_decimal(&text[point + 1..], places)?) / POWERS[places],
    })
}

/// Whether it has a decimal point, a decimal comma or an exponent.
pub fn is_float(token: &str) -> bool {
    let text = token.replace(',', ".");
    text.contains(['.', 'e', 'E']) && text.parse::<f64>().is_ok()
}

/// An integer, or in radix 10 any number.
#[inline]
pub fn parse_number(token: &[u8], radix: u32) -> Option<Number> {
    match parse(token, radix) {
        None if radix == 10 => parse_real(str::from_utf8(token).ok()?),
        whole => whole.map(Number::from),
    }
}

#[inline(never)]
fn parse_real(token: &str) -> Option<Number> {
    let number = Number::real(token.parse().ok()?)?;
    match token.find('.').map(|at| token.split_at(at)) {
        Some((whole, fraction)) if number.whole != 0 && !token.contains(['e', 'E']) => {
            Some(Number {
                whole: parse(whole.as_bytes(), 10)?,
                fraction: fraction.parse().unwrap_or(0f64).copysign(number.to_f64()),
            })
        }
        // A spreadsheet's `1.23457E+11` has lost its last digits, and so has any double this large.
        _ if (decimals(token) < 0 && token.contains('.')) || number.whole.abs() > 1 << 53 => None,
        _ => Some(number),
    }
}

pub fn parse_double(token: &[u8]) -> Option<Number> {
    Number::real(str::from_utf8(token).ok()?.parse().ok()?)
}

/// The rows of `text`, each with its offset. A `]` ends one too, as in a printed list of lists.
pub fn rows(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    ROW_ENDS.split(text)
}

/// The decimal places that a number is written to. Negative if it stops short of the units.
fn decimals(token: &str) -> i32 {
    let (digits, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let places = digits.split_once('.').map_or(0, |(_, places)| places.len());
    (places as i32).saturating_sub(exponent.parse().unwrap_or(0))
}

/// The median number of decimal places in `lines`.
pub fn usual_decimals(lines: &[Line]) -> Option<u32> {
    median(tokens(lines).map(decimals).collect()).map(i32::unsigned_abs)
}

/// The numbers in `lines`. Anything else is left for the parser to name.
pub fn numbers_in(lines: &[Line], radix: u32) -> Vec<Number> {
    Vec::from_iter(tokens(lines).filter_map(|token| parse_number(token.as_bytes(), radix)))
}

/// The three lines at the top of one of Dieharder's ASCII files.
pub struct DieharderHeader {
    kind: String,
    pub count: u64,
    pub width: u32,
}

impl DieharderHeader {
    pub const LINES: usize = 3;

    pub fn find(lines: &[Line]) -> Option<Self> {
        let field = |key: &str| {
            let lines = lines.get(..Self::LINES)?.iter();
            let mut fields = lines.filter_map(|line| line.data.split_once(':'));
            let (_, value) = fields.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
            Some(value.trim())
        };
        Some(Self {
            kind: field("type")?.to_owned(),
            count: field("count")?.parse().ok()?,
            width: field("numbit")?.parse().ok()?,
        })
    }

    pub fn radix(&self) -> Result<u32> {
        match self.kind.as_str() {
            "d" | "i" | "u" => Ok(10),
            "x" | "X" => Ok(16),
            "o" => Ok(8),
            "b" => Ok(2),
            "e" | "E" | "f" | "F" | "g" => Ok(10),
            kind => bail!("its Dieharder header has the unknown type `{kind}`; `d` is decimal"),
        }
    }
}

pub struct Numbers {
    pub radix: u32,
    /// Whether each digit is a value, as in `314159`.
    pub are_digits: bool,
    /// Whether each is read as the nearest double, however few digits it has.
    pub are_reals: bool,
    /// How many values each row must have.
    pub row: Option<u64>,
    pub converter: Converter,
}

impl Numbers {
    fn push_all(&mut self, text: &[u8], out: &mut Packer) -> Result<(), ParseError> {
        for (at, token) in SEPARATORS.split(text) {
            (self.push(token, &text[at..], out)).map_err(|problem| ParseError(at, problem))?;
        }
        Ok(())
    }

    /// `rest` is the text from the start of `token` on.
    #[inline(always)]
    fn push(&mut self, token: &[u8], rest: &[u8], out: &mut Packer) -> Result<(), String> {
        let number = match self.are_reals {
            true => parse_double(token),
            false => (short_number(rest, token.len()).filter(|_| self.radix == 10))
                .or_else(|| parse_number(token, self.radix)),
        };
        let pushed = match number {
            Some(number) => self.converter.push(number, out),
            None if str::from_utf8(token).is_ok_and(is_float) && self.radix == 10 => Err(
                "has been rounded, or is too large; save the values with all their digits".into(),
            ),
            None => Err(
                "is not a number; write digits only, put `#` before a remark, pick a column \
                 with `--column`, or give the `--line-prefix` of a log"
                    .into(),
            ),
        };
        pushed.map_err(|problem| format!("{} {problem}", shown(token)))
    }
}

impl Parser for Numbers {
    fn unit(&self) -> Unit {
        match (self.are_digits, self.row) {
            (true, _) => Unit::Character,
            (_, Some(_)) => Unit::Row,
            _ => Unit::Value,
        }
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        if self.are_digits {
            return each_character(text, |digit| self.push(digit, digit, out));
        }
        let Some(length) = self.row else {
            return self.push_all(text, out).map(|()| text.len());
        };
        for (at, row) in rows(text) {
            let count = SEPARATORS.split(row).count() as u64;
            if count != 0 && count != length {
                let count = counted(count, "value");
                return Err(ParseError(
                    at,
                    format!("this row has {count}, and the others have {length}"),
                ));
            }
            self.push_all(row, out).map_err(|error| error.after(at))?;
        }
        Ok(text.len())
    }

    fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.converter.finish(out)
    }

    fn describe(&self, log: &mut Log) {
        log.steps
            .extend(self.are_digits.then_some(DecodingStep::SingleDigits));
        self.converter.describe(log);
    }
}
