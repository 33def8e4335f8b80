//! The flags that say how an input is written down.

use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use randlab_schema::{ByteOrder, Format};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// The width of a sample unless something says otherwise.
pub(super) const DEFAULT_WIDTH: u32 = 8;

/// How to turn an input into bits.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(next_help_heading = "Input format")]
pub struct Decoding {
    /// How the input is written down [default: by content; anything but text is raw]
    #[arg(long, value_parser = one_of::<Format>(), ignore_case = true)]
    pub format: Option<Format>,

    /// The width of the source's samples [default: 8, or the word size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=256))]
    pub bit_width: Option<u32>,

    /// The column of a table to read: its name, its number from 1, or `all`
    #[arg(long, value_name = "NAME|N")]
    pub column: Option<String>,

    /// For `symbols`: the value that stands for 1 [default: the greater]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub one: Option<String>,

    /// For `samples`: the bits in the word that holds each sample [default: 8]
    #[arg(long, value_name = "BITS")]
    #[arg(value_parser = PossibleValuesParser::new(["8", "16", "32", "64"]).try_map(|bits| bits.parse::<u32>()))]
    pub word_size: Option<u32>,

    /// For `samples`: the order of the bytes in a word [default: little]
    #[arg(long, value_name = "ORDER", value_parser = one_of::<ByteOrder>(), ignore_case = true)]
    pub byte_order: Option<ByteOrder>,

    /// For `ints` and `samples`: values may be negative, and are packed in two's complement
    #[arg(long)]
    pub signed: bool,

    /// Test only these bits of each sample, such as `0-3` or `0,2`; 0 is the lowest
    #[arg(long, value_name = "BITS")]
    pub keep_bits: Option<BitMask>,

    /// Which bit of each sample, or of each byte of packed data, comes first [default: msb]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    pub bit_order: Option<BitOrder>,
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + FromStr<Err = strum::ParseError> + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&variant| variant.into()))
        .try_map(|name| name.parse::<T>())
}

impl Decoding {
    /// Whether the bits of each sample are picked or reordered.
    pub(super) fn reshapes(&self) -> bool {
        self.keep_bits.is_some() || self.bit_order == Some(BitOrder::Lsb)
    }

    /// Refuses a flag that would have no effect on `format`.
    pub(super) fn check(&self, format: Format) -> Result<()> {
        use Format::*;
        let flags: [(&str, bool, &[Format]); 5] = [
            (
                "--column",
                self.column.is_some(),
                &[Ints, Symbols, Bits, Hex, Base64],
            ),
            ("--one", self.one.is_some(), &[Symbols]),
            ("--word-size", self.word_size.is_some(), &[Samples]),
            ("--byte-order", self.byte_order.is_some(), &[Samples]),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum BitOrder {
    Msb,
    Lsb,
}

/// Some of the bits of a sample, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitMask(pub(super) u64);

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
