//! Estimates the min-entropy of a noise source.

use std::fmt;

use randlab_core::Error;
use randlab_core::assess::AssessJob;
use randlab_input::Origin;
use randlab_options::Command;
use randlab_schema::Verdict;
use randlab_system::Event;

use super::request::{Request, command_words, temporary_folder};
use super::source::Source;
use super::worker::{self, Cancel};
use crate::jobs;

/// What SP 800-90B says of a noise source. Displayed, it is the verdict with its reasons.
#[derive(Clone, Debug)]
pub struct Assessment(randlab_schema::assessment::Assessment);

impl Assessment {
    /// `Pass` if every step that ran supports the claim. Never `Suspect`.
    pub fn verdict(&self) -> Verdict {
        self.0.verdict
    }

    /// The estimate, in bits a sample. There is none if the samples were too few.
    pub fn min_entropy(&self) -> Option<f64> {
        self.0.min_entropy
    }

    /// The text of `assessment.json`, which has a published schema.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict(), self.0.headline)?;
        let mut lines = self.0.reasons.iter();
        lines.try_for_each(|line| write!(f, "\n{line}"))
    }
}

/// Estimates the min-entropy of the raw samples in `source`, and tests `claim`, in bits a sample,
/// against it. `request` takes the options of `randlab assess`, such as `restart` and `conditioner`.
pub fn assess(
    source: Source<'_>,
    request: &Request,
    claim: Option<f64>,
) -> Result<Assessment, Error> {
    assess_with(source, request, claim, &Cancel::new(), drop)
}

/// As [`assess`], and calls `on_event` on this thread with the notes and the progress.
pub fn assess_with(
    mut source: Source<'_>,
    request: &Request,
    claim: Option<f64>,
    cancel: &Cancel,
    on_event: impl FnMut(Event),
) -> Result<Assessment, Error> {
    let request = claim.into_iter().fold(request.clone(), Request::claim);
    let given = request.given(Command::Assess)?;
    let mut job = jobs::assess(&given).map_err(|error| Error::Request(format!("{error:#}")))?;
    if source.make.is_some() {
        return Err(Error::Request(
            "an assessment takes one stream, or files".to_owned(),
        ));
    }
    source.join(&mut job.request.data, &given)?;
    let stream = source
        .reader
        .as_ref()
        .map(|_| Origin::Reader(source.name.clone()));
    job.request.data.inputs.extend(stream);
    job.command = command_words(Command::Assess, &given);
    let temporary = temporary_folder()?;
    job.out.get_or_insert_with(|| temporary.path().to_owned());
    let (decoding, asked) = (job.request.decoding(), job.request.data.asked());
    let work = |monitor, input, _| AssessJob { monitor, ..job }.run_on(input);
    let assessed = worker::serve(source, (&decoding, asked), cancel, on_event, work)?;
    Ok(Assessment(assessed.assessment))
}
