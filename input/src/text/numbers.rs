//! `ints`, and hex values that lack their leading zeros: each number fills a given width.

use anyhow::{Result, bail};
use randlab_schema::DecodingStep;
use randlab_schema::text::{counted, grouped};

use super::parser::{ParseError, Parser, Unit, each_token};
use super::syntax::{Line, shown, tokens};
use crate::decoder::Log;
use crate::packer::{Packer, low_bits};

pub const FLOAT_ADVICE: &str = "floats are not tested, as their bits are not uniform: save \
    the integers that they were made from, or map [0, 1) by floor(x * 2^N) for `--format ints --bit-width N`";

/// With this many values, a top bit that is never set is no accident.
const ENOUGH_VALUES: u64 = 64;

/// An integer of any size; one that 128 bits cannot hold comes out as the largest that they can.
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
    let append = |value: u128, &byte: &u8| {
        let digit = char::from(byte).to_digit(radix)?;
        Some(value.min(1 << 100) * u128::from(radix) + u128::from(digit))
    };
    let value = digits.iter().try_fold(0, append)?;
    (!digits.is_empty()).then_some(sign * value.cast_signed())
}

/// Whether it has a decimal point, a decimal comma or an exponent.
pub fn is_float(token: &str) -> bool {
    let text = token.replace(',', ".");
    text.contains(['.', 'e', 'E']) && text.parse::<f64>().is_ok()
}

/// The flags that the integers in `lines` suggest, and why.
pub fn suggest_width(lines: &[Line]) -> Option<String> {
    let values = tokens(lines).filter_map(|token| parse(token.as_bytes(), 10));
    let (least, most) = (values.clone().min()?, values.max()?);
    let length = |value: i128| 128 - value.max(0).leading_zeros();
    let (width, signed) = match least {
        0.. => (length(most).max(1), ""),
        _ => (length(most).max(length(!least)) + 1, " --signed"),
    };
    (width <= 64).then(|| format!("the first values run from {least} to {most}, which suggests `--bit-width {width}{signed}`"))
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
            "e" | "E" | "f" | "F" | "g" => bail!(FLOAT_ADVICE),
            kind => bail!("its Dieharder header has the unknown type `{kind}`; `d` is decimal"),
        }
    }
}

/// How integers are written, and how many bits each fills.
#[derive(Clone, Copy)]
pub struct NumberFormat {
    pub radix: u32,
    /// Without one, any value of up to 64 bits will do.
    pub width: Option<u32>,
    pub signed: bool,
    /// How many values a header promised.
    pub count: Option<u64>,
}

impl NumberFormat {
    pub fn new(radix: u32, width: Option<u32>) -> Self {
        Self {
            radix,
            width,
            signed: false,
            count: None,
        }
    }
}

pub struct Numbers {
    format: NumberFormat,
    width: u32,
    count: u64,
    /// The bits that are set in any value so far.
    bits_used: u64,
    has_finished: bool,
}

impl Numbers {
    pub fn new(format: NumberFormat) -> Self {
        Self {
            format,
            width: format.width.unwrap_or(64),
            count: 0,
            bits_used: 0,
            has_finished: false,
        }
    }

    #[cold]
    fn problem(&self, token: &[u8]) -> String {
        let bits = counted(self.width.into(), "bit");
        let problem = match (parse(token, self.format.radix), self.format.signed) {
            (Some(..0), false) => "is negative; give `--signed` to pack values in two's complement",
            (Some(_), false) => &format!("does not fit in {bits}; check `--bit-width`"),
            (Some(_), true) => {
                &format!("does not fit in {bits} with a sign; check `--bit-width` and `--signed`")
            }
            _ if str::from_utf8(token).is_ok_and(is_float) => {
                &format!("is not written as an integer; {FLOAT_ADVICE}")
            }
            _ => {
                "is not an integer; write digits only, put `#` before a remark, \
                 or pick a column of a table with `--column`"
            }
        };
        format!("{} {problem}", shown(token))
    }
}

impl Parser for Numbers {
    fn unit(&self) -> Unit {
        Unit::Value
    }

    fn parse(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, ParseError> {
        let least = -i128::from(self.format.signed) << (self.width - 1);
        let range = least..least + (1 << self.width);
        each_token(text, |token| {
            let value = parse(token, self.format.radix).filter(|value| range.contains(value));
            let bits = value.ok_or_else(|| self.problem(token))? as u64 & low_bits(self.width);
            out.push(bits, self.width);
            self.count += 1;
            self.bits_used |= bits;
            Ok(())
        })
    }

    fn finish(&mut self, _: &mut Packer) -> Result<(), String> {
        self.has_finished = true;
        Ok(())
    }

    fn describe(&self, log: &mut Log) {
        let (bit_width, signed) = (self.width, self.format.signed);
        log.steps.push(DecodingStep::Values { bit_width, signed });
        let used = 64 - self.bits_used.leading_zeros();
        let should_fill = self.format.width.is_some() && !signed && self.count >= ENOUGH_VALUES;
        if should_fill && (1..bit_width).contains(&used) {
            log.warnings.push(format!(
                "no value needs more than {used} of its {bit_width} bits; unless the others are stuck, give `--bit-width {used}`"
            ));
        }
        if let Some(promised) = self.format.count
            && self.has_finished
            && promised != self.count
        {
            let (promised, found) = (counted(promised, "value"), grouped(self.count));
            (log.warnings).push(format!(
                "the header promises {promised}, and there are {found}"
            ));
        }
    }
}
