//! A plain description of the input.

use serde::{Deserialize, Serialize};

/// What the start of the input looks like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub bytes: u64,
    pub byte_counts: Vec<u64>,
}
