//! An assessment and its folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use randlab_adapters::{Assessor, Engine};
use randlab_input::{Input, Origin};
use randlab_report::assessment as render;
use randlab_schema::SCHEMA_VERSION;
use randlab_schema::assessment::{Assessment, Findings, Pictures, SubmittedFile};
use randlab_system::{Monitor, files};

use super::inputs::Reader;
use super::judge::judge;
use super::request::AssessRequest;
use super::steps::Steps;
use super::submission::{self, Submission};
use crate::error::{Classify, Error};
use crate::exported::{PAPER, remove_export};
use crate::request::Invocation;
use crate::run::folder::REPORT;
use crate::run::{OutFolder, RunFolder};

pub const ASSESSMENT: &str = "assessment.json";
pub const PICTURES: &str = "pictures.json";

/// An assessment, and where its files go.
pub struct AssessJob {
    pub request: AssessRequest,
    /// By default a new dated folder under `results/`.
    pub out: Option<PathBuf>,
    /// Whether an earlier assessment in that folder may be replaced.
    pub replace: bool,
    pub command: Vec<String>,
    pub monitor: Monitor,
}

/// A finished assessment, and the folder of its files.
pub struct Assessed {
    pub assessment: Assessment,
    pub folder: PathBuf,
}

impl AssessJob {
    pub fn run(&self) -> Result<Assessed, Error> {
        self.run_on(None)
    }

    /// With `input`, that is the one capture that the request names. The caller has opened it with
    /// [`AssessRequest::decoding`].
    pub fn run_on(&self, input: Option<Input>) -> Result<Assessed, Error> {
        let run = || {
            let engines = self.request.engines().classify(Error::Request)?;
            let out = self.out.as_deref();
            let out = out.map_or_else(OutFolder::dated, OutFolder::claim)?;
            let (folder, shared) = (out.path().to_owned(), RunFolder::at(out.path()));
            let earlier = self.earlier_submission(&folder)?;
            shared.clear_scratch();
            let assessment = self.assess(input, &engines, &folder, &earlier);
            shared.clear_scratch();
            assessment.map(|assessment| Assessed { assessment, folder })
        };
        run().map_err(|error| Error::of(error, &self.monitor))
    }

    /// The assessment of `input` alone, with no files.
    pub(crate) fn figures(&self, input: Input) -> Result<Assessment> {
        let out = tempfile::tempdir().context("cannot make a temporary folder")?;
        Ok((self.judged(Some(input), &[Engine::Builtin], out.path(), false)?).0)
    }

    fn judged(
        &self,
        input: Option<Input>,
        engines: &[Engine],
        out: &Path,
        is_shown: bool,
    ) -> Result<(Assessment, Submission, Pictures)> {
        let (request, monitor, threads) =
            (&self.request, &self.monitor, self.request.data.threads());
        let invocation = Invocation::now(self.command.clone())?;
        let scratch = &std::path::absolute(RunFolder::at(out).scratch())?;
        let mut steps = Steps {
            request,
            assessor: Assessor {
                engines,
                scratch,
                threads,
                monitor,
            },
            submission: Submission::begin(scratch)?,
            pictures: Pictures::default(),
            is_shown,
            findings: Findings::default(),
        };
        // All input is read first, so that a wrong path or flag costs no waiting.
        let findings = &mut steps.findings;
        let data = Reader {
            request,
            monitor,
            scratch,
            findings,
        }
        .read(input, out);
        let mut assessment = steps.run(invocation, data.classify(Error::Input)?)?;
        monitor.cancel.check()?;
        judge(&mut assessment, steps.findings);
        render::put_in_words(&mut assessment);
        Ok((assessment, steps.submission, steps.pictures))
    }

    fn assess(
        &self,
        input: Option<Input>,
        engines: &[Engine],
        out: &Path,
        earlier: &[SubmittedFile],
    ) -> Result<Assessment> {
        let (assessment, submission, mut pictures) = self.judged(input, engines, out, true)?;
        remove_export(&out.join(PAPER))?;
        let results = render::csv(&assessment)?;
        submission.commit(&assessment, &results, out, earlier)?;
        pictures.schema_version = SCHEMA_VERSION;
        files::write(&out.join(REPORT), render::html(&assessment, &pictures))?;
        files::write(&out.join(PICTURES), serde_json::to_vec(&pictures)?)?;
        files::write_json(&out.join(ASSESSMENT), &assessment)?;
        Ok(assessment)
    }

    /// The data sets of the assessment that is to be replaced. Fails if anything would be lost.
    fn earlier_submission(&self, out: &Path) -> Result<Vec<SubmittedFile>> {
        let (shown, request) = (out.display(), &self.request);
        let [file, submission] = [ASSESSMENT, submission::FOLDER].map(|name| out.join(name));
        if !file.exists() {
            ensure!(
                !RunFolder::at(out).is_taken() && !submission.exists(),
                "`{shown}` holds other results; choose another `--out`"
            );
            return Ok(Vec::new());
        }
        ensure!(
            self.replace,
            "`{shown}` holds an earlier assessment; use `--force` to replace it, or another `--out`"
        );
        let captures = request.data.inputs.iter().filter_map(|it| match it {
            Origin::Path(path) => Some(path),
            _ => None,
        });
        for input in captures.chain(&request.restart).chain(&request.conditioned) {
            let paths = input
                .canonicalize()
                .ok()
                .zip(submission.canonicalize().ok());
            ensure!(
                !paths.is_some_and(|(input, folder)| input.starts_with(folder)),
                "the assessment would write over its input `{}`; choose another `--out`",
                input.display()
            );
        }
        Ok(files::read_json::<Assessment>(&file, SCHEMA_VERSION)?.submission)
    }
}
