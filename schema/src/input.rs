//! What was tested.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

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
}
