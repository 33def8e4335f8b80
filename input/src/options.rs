//! The options that say how an input is written down. Messages name them by their flags.

use std::str::FromStr;

use anyhow::{Result, ensure};
use randlab_schema::{ByteOrder, Format};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// The width of a sample unless something says otherwise.
pub const DEFAULT_WIDTH: u32 = 8;

/// How to turn an input into bits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decoding {
    /// Without it, the content decides.
    pub format: Option<Format>,
    /// The width of the source's samples, 1 to 256.
    pub bit_width: Option<u32>,
    /// The column of a table: its name, its number from 1, or `all`.
    pub column: Option<String>,
    /// How many lines at the top of a text to leave out.
    pub skip_lines: Option<u64>,
    /// The symbol that stands for 1.
    pub one: Option<String>,
    /// The bits in a binary word: 8, 16, 32 or 64.
    pub word_size: Option<u32>,
    /// The order of the bytes in a binary word.
    pub byte_order: Option<ByteOrder>,
    /// Whether values may be negative. They are packed in two's complement.
    pub signed: bool,
    /// The bits of each sample to test.
    pub keep_bits: Option<BitMask>,
    /// Which bit of each sample comes first.
    pub bit_order: Option<BitOrder>,
}

impl Decoding {
    /// The same options for a caller that wants the source's values themselves as samples.
    pub fn values_as_they_are(self) -> Self {
        self
    }

    /// Whether an option is given that only text has a use for.
    pub(crate) fn needs_text(&self) -> bool {
        self.column.is_some() || self.skip_lines.is_some()
    }

    /// Whether the bits of each sample are picked or reordered.
    pub(crate) fn selects_bits(&self) -> bool {
        self.keep_bits.is_some() || self.bit_order == Some(BitOrder::Lsb)
    }

    /// Refuses a flag that would have no effect on `format`.
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        use Format::*;
        let text = &[Ints, Symbols, Bits, Hex, Base64];
        let flags: [(&str, bool, &[Format]); _] = [
            ("--column", self.column.is_some(), text),
            ("--skip-lines", self.skip_lines.is_some(), text),
            ("--one", self.one.is_some(), &[Symbols]),
            ("--word-size", self.word_size.is_some(), &[Samples, Raw]),
            ("--byte-order", self.byte_order.is_some(), &[Samples, Raw]),
            ("--signed", self.signed, &[Ints, Samples]),
        ];
        for (flag, given, formats) in flags {
            let names: Vec<&str> = formats.iter().map(Into::into).collect();
            ensure!(
                !given || formats.contains(&format),
                "`{flag}` does not apply to `{format}` input; it goes with `--format {}`",
                names.join("|")
            );
        }
        if format == Samples {
            let word_size = self.word_size.unwrap_or(DEFAULT_WIDTH);
            ensure!(
                self.bit_width.is_none_or(|width| width <= word_size),
                "`--bit-width` is more than a word of {word_size} bits holds; \
                 give `--word-size 16`, `32` or `64`"
            );
            ensure!(
                self.byte_order.is_none() || self.word_size.is_some(),
                "`--byte-order` needs `--word-size 16`, `32` or `64`"
            );
        }
        Ok(())
    }
}

/// Which end of a sample comes first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum BitOrder {
    Msb,
    Lsb,
}

/// Some of the bits of a sample, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitMask(pub(crate) u64);

impl BitMask {
    /// Bit 0 stands for the lowest bit of a sample.
    pub fn bits(self) -> u64 {
        self.0
    }
}

impl FromStr for BitMask {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let bit = |text: &str| {
            let number = text.trim().parse::<u32>().ok().filter(|&bit| bit < 64);
            number.ok_or("give bits from 0 to 63, such as `0-3` or `0,2,4-5`")
        };
        let mut mask = 0;
        for range in list.split(',') {
            let (from, to) = range.split_once('-').unwrap_or((range, range));
            let (from, to) = (bit(from)?, bit(to)?);
            mask |= (u64::MAX << from.min(to)) & (u64::MAX >> (63 - from.max(to)));
        }
        Ok(Self(mask))
    }
}
