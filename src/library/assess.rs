//! Estimates the min-entropy of a noise source.

use std::fmt;

use randlab_core::Error;
use randlab_core::assess::{AssessJob, AssessRequest, DEFAULT_ALPHA};
use randlab_core::request::Choices;
use randlab_schema::Verdict;
use randlab_schema::stats::entropy::Track;
use randlab_system::{Event, Monitor};

use super::request::Request;
use super::run::Cancel;
use super::source::Source;
use super::worker;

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

/// Estimates the min-entropy of the raw samples in `source` on the non-IID track, and tests `claim`,
/// in bits a sample, against it. `request` says how the samples are read, and chooses no suites.
pub fn assess(
    source: Source<'_>,
    request: &Request,
    claim: Option<f64>,
) -> Result<Assessment, Error> {
    assess_with(source, request, claim, &Cancel::new(), drop)
}

/// As [`assess`], and calls `on_event` on this thread with the notes and the progress.
pub fn assess_with(
    source: Source<'_>,
    request: &Request,
    claim: Option<f64>,
    cancel: &Cancel,
    mut on_event: impl FnMut(Event),
) -> Result<Assessment, Error> {
    let refuse = |why: &str| Err(Error::Request(why.to_owned()));
    let mut data = request.resolve()?;
    let mut allowed = Choices::default();
    allowed.limits.bytes = data.choices.limits.bytes;
    if data.choices != allowed {
        return refuse("an assessment takes no suite, profile, setting, duration or `keep_going`");
    }
    if claim.is_some_and(|bits| !(bits.is_finite() && bits > 0.0)) {
        return refuse("the claim must be a number of bits above zero");
    }
    let (folder, _temporary) = request.work_folder()?;
    let stream = source.join(&mut data)?;
    let job = AssessJob {
        request: AssessRequest {
            data,
            claim,
            restart: None,
            track: Track::NonIid,
            alpha: DEFAULT_ALPHA,
            conditioner: None,
            conditioned: None,
            sweep: false,
        },
        out: Some(folder),
        replace: false,
        command: Vec::new(),
        monitor: Monitor::default(),
    };
    let listener = |event: Option<Event>| event.into_iter().for_each(&mut on_event);
    let assessed = worker::assess(job, stream, &cancel.0, listener)?;
    Ok(Assessment(assessed.assessment))
}
