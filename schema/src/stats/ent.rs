//! What Fourmilab's ENT measures.

use serde::Serialize;

/// What ENT takes as one sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Unit {
    Byte,
    Bit,
}

impl Unit {
    /// How many values a sample can take.
    pub fn values(self) -> f64 {
        match self {
            Self::Byte => 256.0,
            Self::Bit => 2.0,
        }
    }

    pub fn per_byte(self) -> u64 {
        match self {
            Self::Byte => 1,
            Self::Bit => 8,
        }
    }
}

/// Two 24-bit coordinates make one point of the estimate of pi.
pub const POINT_BYTES: usize = 6;

/// The largest coordinate, and the radius of the circle.
pub const RADIUS: u64 = (1 << 24) - 1;

/// ENT's figures for an input that is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stats {
    pub unit: Unit,
    pub samples: u64,
    /// Shannon entropy in bits a sample.
    pub entropy: f64,
    pub chi_square: f64,
    pub mean: f64,
    /// Absent when the input is shorter than one point.
    pub pi: Option<f64>,
    /// Absent when all samples are equal.
    pub serial_correlation: Option<f64>,
}
