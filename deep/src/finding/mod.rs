//! What a test found, in the user's terms.

mod counts;
mod gross;
mod hardware;
mod structure;

pub use counts::*;
pub use gross::frame;
pub use hardware::*;
use randlab_schema::diagnostics::{Fault, Survey};
pub use structure::*;

/// Something about the data that chance cannot explain.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Structure(Structure),
    Defect(Defect),
    Imbalance(Imbalance),
    /// A fault that is plain in the start of the stream, which `survey` describes.
    Gross {
        fault: Fault,
        survey: Box<Survey>,
    },
}

impl Finding {
    /// What was found, and then what it means.
    pub fn text(&self) -> String {
        format!("{} {}", self.sentence(), self.meaning())
            .trim_end()
            .to_owned()
    }

    /// What was found. Its first sentence can stand as a heading.
    pub fn sentence(&self) -> String {
        match self {
            Self::Structure(structure) => structure.sentence(),
            Self::Defect(defect) => defect.sentence(),
            Self::Imbalance(imbalance) => imbalance.sentence(),
            Self::Gross { fault, survey } => gross::describe(fault, survey).unwrap_or_default(),
        }
    }

    /// What it means for someone who would use the source: a sentence or two.
    pub fn meaning(&self) -> String {
        match self {
            Self::Structure(structure) => structure.meaning(),
            Self::Defect(defect) => defect.meaning().to_owned(),
            Self::Imbalance(imbalance) => imbalance.meaning().to_owned(),
            Self::Gross { fault, .. } => gross::meaning(fault).to_owned(),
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
