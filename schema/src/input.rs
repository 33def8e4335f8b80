//! What was tested.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::text::counted;

/// How an input is written down.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Format {
    Raw,
    Bits,
    BitBytes,
    Samples,
    Hex,
    Base64,
    Ints,
    Symbols,
}

/// An input, as the packed bit stream that it was decoded to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InputRecord {
    /// The file or device; `-` for standard input; the command for a generator.
    pub path: String,
    pub format: Format,
    /// The length of the packed stream, a padded last byte included.
    pub bytes: u64,
    /// The true number of bits.
    pub bits: u64,
    /// The hash of the packed stream; for a raw file, that of the file.
    pub sha256: String,
    /// The width of one sample in the packed stream.
    pub bit_width: u32,
    /// What was done to the input besides reading its format, in order.
    #[serde(default)]
    pub steps: Vec<DecodingStep>,
}

/// Which end of a word of several bytes comes first.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum ByteOrder {
    #[default]
    Little,
    Big,
}

/// One thing that was done on the way from an input to its bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum DecodingStep {
    /// The format was chosen by content.
    Detect,
    /// A title or header above the data was left out. Lines count from 1.
    SkipLine {
        line: u64,
        text: String,
    },
    /// `--skip-lines` left out this many lines at the top.
    SkipTop {
        lines: u64,
    },
    SkipComments {
        count: u64,
    },
    /// The offsets and text of an `xxd` or `hexdump -C` listing were left out.
    HexDump,
    /// One column of a table was read. Columns count from 1.
    Column {
        number: u64,
        name: Option<String>,
    },
    Words {
        bits: u32,
        byte_order: ByteOrder,
    },
    /// Each number became this many bits; a signed one in two's complement.
    Values {
        bit_width: u32,
        signed: bool,
    },
    /// Either is missing if the input never had it.
    Symbols {
        zero: Option<String>,
        one: Option<String>,
    },
    /// These bits of each sample were kept. Bit 0 is the least significant.
    KeepBits {
        bits: Vec<u32>,
        sample_width: u32,
    },
    /// Each sample was written lowest bit first.
    ReverseBits,
}

impl fmt::Display for DecodingStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Detect => f.write_str("chose the format by content"),
            Self::SkipLine { line, text } => {
                write!(f, "skipped line {line} as a heading: `{text}`")
            }
            Self::SkipTop { lines } => write!(f, "skipped the first {}", counted(*lines, "line")),
            Self::SkipComments { count } => write!(f, "skipped {}", counted(*count, "comment")),
            Self::HexDump => f.write_str("left out the offsets and text of a hex dump"),
            Self::Column { number, name: None } => write!(f, "read column {number}"),
            Self::Column {
                number,
                name: Some(name),
            } => write!(f, "read column {number}, `{name}`"),
            Self::Words { bits, byte_order } => {
                write!(f, "read {bits}-bit {byte_order}-endian words")
            }
            Self::Values { bit_width, signed } => {
                let kind = if *signed { "signed" } else { "unsigned" };
                write!(
                    f,
                    "packed {kind} values in {} each",
                    counted((*bit_width).into(), "bit")
                )
            }
            Self::Symbols { zero, one } => {
                let meanings = [(zero, 0), (one, 1)].into_iter();
                let meanings: Vec<String> = meanings
                    .filter_map(|(symbol, bit)| Some(format!("`{}` as {bit}", symbol.as_ref()?)))
                    .collect();
                write!(f, "read {}", meanings.join(" and "))
            }
            Self::KeepBits { bits, sample_width } => {
                let bits: Vec<String> = bits.iter().map(u32::to_string).collect();
                write!(
                    f,
                    "kept bits {} of each {sample_width}-bit sample",
                    bits.join(",")
                )
            }
            Self::ReverseBits => f.write_str("wrote each sample lowest bit first"),
        }
    }
}
