//! What a test found, in the user's terms. Each test words its own.

mod gross;

use std::ops::Range;

pub use gross::frame;
use randlab_schema::diagnostics::{Fault, Survey};
use randlab_schema::text::{counted, grouped};
use serde::{Deserialize, Serialize};

/// Something about the data that chance cannot explain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    sentence: String,
    meaning: String,
}

/// What sort of fault a finding is, by which a cause is told from its consequences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// A fault among the values from which the words were made.
    Value,
    /// A stretch that stands out from the rest of the stream.
    Local,
    /// The same, but so short that a gross fault would explain it.
    Brief,
    /// A rule that the words obey.
    Rule,
    /// A byte that is fixed or counts.
    Frame,
    /// A line in the spectrum. Its picture counts cycles in a million bytes.
    Line { period_bytes: f64 },
    /// A matter of degree, which many other faults bring with them.
    Degree,
    /// What a test saw, though it may well be the consequence of something else.
    Doubtful,
    /// A fault that is plain in the start of the stream, which `survey` describes.
    Gross { fault: Fault, survey: Box<Survey> },
}

impl Kind {
    /// This kind if the fault `stands_out`, else [`Self::Doubtful`].
    pub fn if_it(self, stands_out: bool) -> Self {
        if stands_out { self } else { Self::Doubtful }
    }
}

impl Finding {
    /// `sentence` says what was found, and its first sentence can stand as a heading. `meaning`
    /// says what follows for someone who would use the source.
    pub fn new(kind: Kind, sentence: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self {
            kind,
            sentence: sentence.into(),
            meaning: meaning.into(),
        }
    }

    pub(crate) fn gross(fault: &Fault, survey: &Survey) -> Self {
        let kind = Kind::Gross {
            fault: fault.clone(),
            survey: Box::new(survey.clone()),
        };
        let sentence = gross::describe(fault, survey).unwrap_or_default();
        Self::new(kind, sentence, gross::meaning(fault))
    }

    /// Adds that it comes from these bytes alone.
    pub(crate) fn locate(&mut self, bytes: Range<u64>) {
        self.sentence += &format!(
            " This was found in the {} from offset {}.",
            counted(bytes.end - bytes.start, "byte"),
            grouped(bytes.start)
        );
    }

    /// Adds a last sentence.
    pub(crate) fn add(&mut self, remark: &str) {
        self.meaning = format!("{} {remark}", self.meaning).trim_start().to_owned();
    }

    pub fn sentence(&self) -> String {
        self.sentence.clone()
    }

    /// What was found, and then what it means.
    pub fn text(&self) -> String {
        format!("{} {}", self.sentence, self.meaning)
            .trim_end()
            .to_owned()
    }
}
