//! What was tested.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::range::{RangeCounts, ValueRange};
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
    Floats,
    Npy,
    Wav,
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

impl InputRecord {
    /// Whether the samples in the packed stream are in two's complement.
    pub fn is_signed(&self) -> bool {
        matches!(
            self.steps.last(),
            Some(DecodingStep::Values { signed: true, .. })
        )
    }

    /// The samples a second of each channel, if the input was a sound.
    pub fn sample_rate(&self) -> Option<u32> {
        self.steps.iter().find_map(|step| match *step {
            DecodingStep::Sound {
                hertz: hertz @ 1.., ..
            } => Some(hertz),
            _ => None,
        })
    }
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

/// How a file was compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Compression {
    Gzip,
    Xz,
    Zstd,
    Bzip2,
}

/// What a binary number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum NumberKind {
    Unsigned,
    Signed,
    Boolean,
    Float,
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
    Decompress {
        compression: Compression,
    },
    /// Only what follows `prefix` was read, and `other_lines` were left out for lack of it.
    LinePrefix {
        prefix: String,
        other_lines: u64,
    },
    /// Rows amid the data had no cell filled in.
    SkipEmptyRows {
        count: u64,
    },
    /// A comma within a number was read as its decimal point.
    DecimalComma,
    /// Each decimal digit was read as one value.
    SingleDigits,
    /// Binary numbers of this type were read.
    Array {
        kind: NumberKind,
        bits: u32,
        byte_order: ByteOrder,
    },
    /// The numbers were a sound's samples, less the `spare_bits` zeros below their valid bits.
    Sound {
        hertz: u32,
        spare_bits: u32,
    },
    /// The values of this key of a JSON text were read.
    Key {
        path: String,
    },
    /// Each value became its difference from the one before. `wraps` of them were negative, and
    /// had 2^`counter_bits` added.
    Deltas {
        wraps: u64,
        counter_bits: Option<u32>,
    },
    /// Each value was divided by this decimal number, and rounded to the nearest integer.
    Divide {
        by: String,
    },
    /// Each fraction x became floor(x * 2^`bit_width`).
    Fractions {
        bit_width: u32,
    },
    /// Each value less the low end of `range` was packed in `bit_width` bits, or without one, the
    /// values were turned into unbiased bits.
    Range {
        range: ValueRange,
        bit_width: Option<u32>,
        counts: RangeCounts,
    },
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
            Self::Decompress { compression } => write!(f, "decompressed it as {compression}"),
            Self::LinePrefix {
                prefix,
                other_lines,
            } => {
                let others = counted(*other_lines, "other line");
                write!(f, "read what follows `{prefix}`, and left out {others}")
            }
            Self::SkipEmptyRows { count } => write!(f, "skipped {}", counted(*count, "empty row")),
            Self::DecimalComma => f.write_str("read commas as decimal points"),
            Self::SingleDigits => f.write_str("read each digit as one value"),
            Self::Array {
                kind,
                bits,
                byte_order,
            } => write!(f, "read {bits}-bit {byte_order}-endian {kind} numbers"),
            Self::Sound { hertz, spare_bits } => {
                write!(f, "read a sound of {hertz} Hz")?;
                match counted((*spare_bits).into(), "unused bit") {
                    bits if *spare_bits > 0 => write!(f, ", less the {bits} of each sample"),
                    _ => Ok(()),
                }
            }
            Self::Key { path } => write!(f, "read the key `{path}`"),
            Self::Deltas {
                wraps,
                counter_bits,
            } => {
                f.write_str("took the differences of successive values")?;
                counter_bits.map_or(Ok(()), |bits| {
                    write!(
                        f,
                        ", of a {bits}-bit counter that wrapped {}",
                        counted(*wraps, "time")
                    )
                })
            }
            Self::Divide { by } => write!(f, "divided each value by {by}"),
            Self::Fractions { bit_width } => {
                write!(f, "turned each fraction x into floor(x * 2^{bit_width})")
            }
            Self::Range {
                range,
                bit_width,
                counts,
            } => {
                let values = counted(counts.values.iter().sum(), "value");
                match bit_width.map(|width| counted(width.into(), "bit")) {
                    Some(bits) => write!(
                        f,
                        "packed {values} of {range}, less {}, in {bits} each",
                        range.low
                    ),
                    None => write!(f, "turned {values} of {range} into unbiased bits"),
                }
            }
        }
    }
}
