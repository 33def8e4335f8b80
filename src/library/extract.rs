//! Hashes raw noise into uniform bits.

use std::fmt;

use randlab_core::Error;
use randlab_input::Origin;
use randlab_options::Command;
use randlab_schema::Verdict;
use randlab_system::Event;

use super::request::Request;
use super::source::Source;
use super::worker::{self, Cancel};
use crate::jobs;

/// What came of an extraction. Displayed, it is the verdict with its reasons.
#[derive(Clone, Debug)]
#[must_use = "nothing has been written unless the verdict is `Pass`"]
pub struct Extraction(randlab_schema::extraction::Extraction);

impl Extraction {
    /// `Pass` if the data supports the claim. Only then has the output been written.
    pub fn verdict(&self) -> Verdict {
        self.0.verdict
    }

    /// The length of the output.
    pub fn output_bytes(&self) -> u64 {
        self.0.output_bytes
    }

    /// What `randlab extract --json` prints.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Extraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = randlab_report::extraction::sentences(&self.0);
        write!(f, "{}: {}", self.verdict(), lines.join("\n"))
    }
}

/// Tests a claim against the raw samples in `source`, and hashes them into uniform bits. `request`
/// must have a [`claim`](Request::claim), a [`seed_file`](Request::seed_file) and an
/// [`output`](Request::output).
pub fn extract(source: Source<'_>, request: &Request) -> Result<Extraction, Error> {
    extract_with(source, request, &Cancel::new(), drop)
}

/// As [`extract`], and calls `on_event` on this thread with the notes and the progress.
pub fn extract_with(
    mut source: Source<'_>,
    request: &Request,
    cancel: &Cancel,
    on_event: impl FnMut(Event),
) -> Result<Extraction, Error> {
    let given = request.given(Command::Extract)?;
    let mut job = jobs::extract(&given).map_err(|error| Error::Request(format!("{error:#}")))?;
    if source.make.is_some() {
        return Err(Error::Request(
            "an extraction takes one stream, or a file".to_owned(),
        ));
    }
    let data = &mut job.source.data;
    source.join(data, &given)?;
    let stream = source.reader.is_some().then(|| source.name.clone());
    data.inputs.extend(stream.map(Origin::Reader));
    // A generator never ends, and would fill the disk.
    if source.word_size.is_some() && source.length.or(data.choices.limits.bytes).is_none() {
        return Err(Error::Request(
            "say how many `bytes` of this generator to read".to_owned(),
        ));
    }
    let (asked, decoding) = (data.asked(), job.decoding());
    let work = |monitor, input, _| job.run(input, &monitor);
    worker::serve(source, (&decoding, asked), cancel, on_event, work).map(Extraction)
}
