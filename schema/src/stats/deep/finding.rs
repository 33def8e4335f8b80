//! What a test found, in the user's terms.

use super::structure::Structure;

/// Something about the data that chance cannot explain.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Structure(Structure),
}

impl Finding {
    /// What was found: one whole sentence.
    pub fn sentence(&self) -> String {
        match self {
            Self::Structure(structure) => structure.sentence(),
        }
    }

    /// What it means for someone who would use the source: a sentence or two.
    pub fn meaning(&self) -> String {
        match self {
            Self::Structure(structure) => structure.meaning(),
        }
    }
}
