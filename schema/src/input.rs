//! What was tested.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::range::{RangeCounts, ValueRange};
use crate::values::ValueModel;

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
    Tokens,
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

    /// What its values should be, if each was also made into a word.
    pub fn model(&self) -> Option<&ValueModel> {
        self.steps.iter().find_map(|step| match step {
            DecodingStep::Model { model } => Some(model),
            _ => None,
        })
    }

    /// The samples a second, as the user or else a sound's header gave them.
    pub fn sample_rate(&self) -> Option<f64> {
        self.steps.iter().find_map(|step| match *step {
            DecodingStep::SampleRate { rate } => Some(rate.0),
            DecodingStep::Sound {
                hertz: hertz @ 1.., ..
            } => Some(hertz.into()),
            _ => None,
        })
    }
}

/// A frequency, which is finite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hertz(pub f64);

impl Eq for Hertz {}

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
    /// Neighbouring columns were read, row by row.
    Columns {
        first: u64,
        last: u64,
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
    /// The user gave the samples a second. It is the first step.
    SampleRate {
        rate: Hertz,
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
    /// This decimal number was taken from each value.
    Subtract {
        offset: String,
    },
    /// This start of every token was left out.
    TokenPrefix {
        text: String,
    },
    /// Each value was also made into one word, for `deep`.
    Model {
        model: ValueModel,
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
