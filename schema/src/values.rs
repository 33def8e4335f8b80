//! What the values of an input should be, where `deep` is given each of them as one word.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::law::Law;
use crate::range::ValueRange;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ValueModel {
    pub kind: ValueKind,
    /// Where they stand, if they came from a text that has as many on every line.
    pub lines: Option<Lines>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Lines {
    /// Counted from 1.
    pub first: u64,
    pub values_each: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ValueKind {
    Range(ValueRange),
    /// Fractions of 0 to 1, each of which falls in one of so many equal `cells`.
    Fractions {
        cells: u64,
        grid: Option<Grid>,
    },
    /// `first` is the value of the first of `weights`. The top `bits` of a word follow from its value,
    /// and equal values nearly always agree in the top `class_bits`. `grid` is that of F(x).
    Law {
        law: Law,
        first: i64,
        bits: u32,
        class_bits: u32,
        grid: Option<Grid>,
    },
    /// Rows of `count` different items.
    Draws {
        range: ValueRange,
        count: u32,
        order: Draws,
    },
    /// `length` characters, the last of which lacks `spare_bits` where tokens spell whole bytes.
    Tokens {
        alphabet: String,
        length: u32,
        spare_bits: u32,
    },
    /// Those of version 4, as 16 bytes each.
    Uuids,
}

/// The evenly spaced points that the first fractions lie on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Grid {
    pub points: u64,
    /// If nothing accounts for so few points: chance gives this once in 2^`surprise` times.
    pub surprise: Option<u32>,
}

/// Whether the order within a row was drawn too.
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
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Draws {
    Ordered,
    Sorted,
}
