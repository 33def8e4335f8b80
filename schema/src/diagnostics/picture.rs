//! A fault as something to draw.

use serde::{Deserialize, Serialize};

/// A plot of at most a few thousand points. Every number in it must be finite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// What is shown, and what a sound source would show instead.
    pub caption: String,
    pub x_label: String,
    pub y_label: String,
    pub marks: Marks,
    pub points: Vec<[f64; 2]>,
    /// The range of y within which a sound source nearly always stays.
    pub band: Option<[f64; 2]>,
}

/// How the points are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Marks {
    Dots,
    Line,
}
