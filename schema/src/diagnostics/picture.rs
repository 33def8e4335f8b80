//! A fault, or the values of an input, as something to draw.

use serde::{Deserialize, Serialize};

/// A plot of at most a few thousand points. Every number in it must be finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// What is shown, and what a sound source would show instead.
    pub caption: String,
    pub x_label: String,
    pub y_label: String,
    pub marks: Marks,
    pub points: Vec<[f64; 2]>,
    /// The range of y within which a sound source nearly always stays.
    pub band: Option<[f64; 2]>,
    /// A dashed line to compare the points with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reference: Vec<[f64; 2]>,
    /// The x of the fault, and a few words to stand above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<(f64, String)>,
    /// Named amounts of `x_label`, in place of points. The first is the fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bars: Vec<(String, f64)>,
    /// Rows of cells, one unit apart from the only point on: how often each came over what is due.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub map: Vec<Vec<f64>>,
}

/// How the points are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Marks {
    #[default]
    Dots,
    Line,
}
