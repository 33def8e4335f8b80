//! What a test found, in the user's terms.

use super::counts::Imbalance;
use super::hardware::Defect;
use super::structure::Structure;

/// Something about the data that chance cannot explain.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Structure(Structure),
    Defect(Defect),
    Imbalance(Imbalance),
}

impl Finding {
    /// What was found: one whole sentence.
    pub fn sentence(&self) -> String {
        match self {
            Self::Structure(structure) => structure.sentence(),
            Self::Defect(defect) => defect.sentence(),
            Self::Imbalance(imbalance) => imbalance.sentence(),
        }
    }

    /// What it means for someone who would use the source: a sentence or two.
    pub fn meaning(&self) -> String {
        match self {
            Self::Structure(structure) => structure.meaning(),
            Self::Defect(defect) => defect.meaning().to_owned(),
            Self::Imbalance(imbalance) => imbalance.meaning().to_owned(),
        }
    }
}

impl From<Defect> for Finding {
    fn from(defect: Defect) -> Self {
        Self::Defect(defect)
    }
}

impl From<Imbalance> for Finding {
    fn from(imbalance: Imbalance) -> Self {
        Self::Imbalance(imbalance)
    }
}
