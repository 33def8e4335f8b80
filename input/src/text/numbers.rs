//! `ints`, and hex values that lack their leading zeros: each number fills a given width.

use anyhow::{Result, bail};
use randlab_schema::DecodingStep;
use randlab_schema::text::{counted, grouped};

use super::digits::Alphabet;
use super::head::Line;
use super::{Fault, Notation, Unit, each_token, shown};
use crate::packer::{Packer, low_bits};
use crate::stream::Account;

pub(super) const FLOAT_ADVICE: &str = "floats are not tested, as their bits are not uniform: save \
    the integers that they were made from, or map [0, 1) by floor(x * 2^N) for `--format ints --bit-width N`";

/// With this many values, a top bit that is never set is no accident.
const ENOUGH_VALUES: u64 = 64;

/// An integer of any size; one that 128 bits cannot hold comes out as the largest that they can.
pub(super) fn parse(token: &[u8], radix: u32) -> Option<i128> {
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
    let value = digits
        .iter()
        .try_fold(0, append)
        .filter(|_| !digits.is_empty())?;
    Some(sign * value.cast_signed())
}

/// Whether it has a decimal point, a decimal comma or an exponent.
pub(super) fn is_float(token: &[u8]) -> bool {
    let text = String::from_utf8_lossy(token).replace(',', ".");
    text.contains(['.', 'e', 'E']) && text.parse::<f64>().is_ok()
}

/// The flags that `values` suggest, and why: "the values so far run from 0 to 9, which suggests …".
pub(super) fn suggest_width(values: impl Iterator<Item = i128> + Clone) -> Option<String> {
    let (least, most) = (values.clone().min()?, values.max()?);
    let length = |value: i128| 128 - value.max(0).leading_zeros();
    let (width, signed) = match least {
        0.. => (length(most).max(1), ""),
        _ => (length(most).max(length(!least)) + 1, " --signed"),
    };
    (width <= 64).then(|| format!("the first values run from {least} to {most}, which suggests `--bit-width {width}{signed}`"))
}

/// The three lines at the top of one of Dieharder's ASCII files.
pub(super) struct DieharderHeader {
    kind: String,
    pub count: u64,
    pub width: u32,
}

impl DieharderHeader {
    pub const LINES: usize = 3;

    pub fn find(lines: &[Line]) -> Option<Self> {
        let field = |key: &str| {
            let mut fields = lines
                .iter()
                .take(Self::LINES)
                .filter_map(|line| line.content().split_once(':'));
            Some(
                fields
                    .find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?
                    .1
                    .trim(),
            )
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

pub(super) struct Numbers {
    radix: u32,
    width: u32,
    signed: bool,
    /// How many values a header promised.
    promised: Option<u64>,
    /// Whether to warn if no value needs the whole width.
    expects_full_width: bool,
    count: u64,
    bits_used: u64,
    finished: bool,
}

impl Numbers {
    /// Without a `width`, any value of up to 64 bits will do.
    pub fn new(
        radix: u32,
        width: Option<u32>,
        signed: bool,
        promised: Option<u64>,
    ) -> Result<Self> {
        if let Some(width @ (0 | 65..)) = width {
            bail!("values are 1 to 64 bits wide, not {width}; check `--bit-width`");
        }
        Ok(Self {
            radix,
            width: width.unwrap_or(64),
            signed,
            promised,
            expects_full_width: width.is_some() && !signed,
            count: 0,
            bits_used: 0,
            finished: false,
        })
    }

    pub fn in_alphabet(alphabet: Alphabet, width: u32) -> Result<Self> {
        Self::new(1 << alphabet.bits(), Some(width), false, None)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    #[cold]
    fn complaint(&self, token: &[u8]) -> String {
        let (text, bits) = (shown(token), counted(self.width.into(), "bit"));
        match parse(token, self.radix) {
            Some(..0) if !self.signed => {
                format!("{text} is negative; give `--signed` to pack values in two's complement")
            }
            Some(_) if self.signed => format!(
                "{text} does not fit in {bits} with a sign; check `--bit-width` and `--signed`"
            ),
            Some(_) => format!("{text} does not fit in {bits}; check `--bit-width`"),
            None if is_float(token) => {
                format!("{text} is not written as an integer; {FLOAT_ADVICE}")
            }
            None => format!(
                "{text} is not an integer; write digits only, put `#` before a remark, \
                 or pick a column of a table with `--column`"
            ),
        }
    }
}

impl Notation for Numbers {
    fn unit(&self) -> Unit {
        Unit::Token
    }

    fn decode(&mut self, text: &[u8], out: &mut Packer) -> Result<usize, Fault> {
        let least = if self.signed {
            -1i128 << (self.width - 1)
        } else {
            0
        };
        let range = least..least + (1 << self.width);
        each_token(text, |token| {
            let value = parse(token, self.radix).filter(|value| range.contains(value));
            let bits = value.ok_or_else(|| self.complaint(token))? as u64 & low_bits(self.width);
            out.push(bits, self.width);
            self.count += 1;
            self.bits_used |= bits;
            Ok(())
        })
    }

    fn finish(&mut self, _: &mut Packer) -> Result<()> {
        self.finished = true;
        Ok(())
    }

    fn report(&self, account: &mut Account) {
        account.steps.push(DecodingStep::Values {
            bit_width: self.width,
            signed: self.signed,
        });
        let used = 64 - self.bits_used.leading_zeros();
        if self.expects_full_width && self.count >= ENOUGH_VALUES && (1..self.width).contains(&used)
        {
            account.warnings.push(format!(
                "no value needs more than {used} of its {} bits; unless the others are stuck, give `--bit-width {used}`",
                self.width
            ));
        }
        if let Some(promised) = self
            .promised
            .filter(|&promised| self.finished && promised != self.count)
        {
            account.warnings.push(format!(
                "the header promises {}, and there are {}",
                counted(promised, "value"),
                grouped(self.count)
            ));
        }
    }
}
