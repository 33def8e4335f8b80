//! An assessment and its folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use randlab_adapters::{Assessor, Data, Engine, TaskContext};
use randlab_input::{Input, Origin};
use randlab_schema::SCHEMA_VERSION;
use randlab_schema::assessment::{Assessment, Pictures, SubmittedFile};
use randlab_system::{Monitor, files};

use super::judge::{self, Remarks};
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
        self.try_run(input)
            .map_err(|error| Error::of(error, &self.monitor))
    }

    fn try_run(&self, input: Option<Input>) -> Result<Assessed> {
        let engines = self.request.engines().classify(Error::Request)?;
        let claimed = self
            .out
            .as_deref()
            .map_or_else(OutFolder::dated, OutFolder::claim)?;
        let out = claimed.path();
        let earlier = self.earlier_submission(out)?;
        let folder = RunFolder::at(std::path::absolute(out)?);
        folder.clear_scratch();
        fs_err::create_dir(folder.scratch())?;
        let assessed = self.assess(input, &engines, out, &earlier, &folder.scratch());
        folder.clear_scratch();
        assessed
    }

    fn assess(
        &self,
        input: Option<Input>,
        engines: &[Engine],
        out: &Path,
        earlier: &[SubmittedFile],
        scratch: &Path,
    ) -> Result<Assessed> {
        let (block_file, work) = (scratch.join("block.bin"), scratch.join("work"));
        let checkpoint = |line: &str| self.monitor.note(line);
        let assessor = |engines| Assessor {
            engines,
            context: TaskContext {
                data: Data::File(&block_file),
                scratch: &work,
                raw: &work,
                threads: self.request.data.threads(),
                time_limit: None,
                cancel: &self.monitor.cancel,
                progress: &|_| {},
                checkpoint: &checkpoint,
                parts: None,
                estimates: None,
            },
        };
        let mut steps = Steps {
            request: &self.request,
            monitor: &self.monitor,
            scratch,
            assessor: assessor(engines),
            builtin: assessor(&[Engine::Builtin]),
            submission: Submission::begin(scratch)?,
            pictures: Pictures {
                schema_version: SCHEMA_VERSION,
                ..Pictures::default()
            },
            remarks: Remarks::default(),
        };
        let mut assessment = steps.run(Invocation::now(self.command.clone())?, input, out)?;
        self.monitor.cancel.check()?;
        judge::judge(&mut assessment, steps.remarks);
        remove_export(&out.join(PAPER))?;
        steps.submission.commit(&assessment, out, earlier)?;
        files::write(
            &out.join(REPORT),
            randlab_report::assessment::html(&assessment, &steps.pictures),
        )?;
        files::write(&out.join(PICTURES), serde_json::to_vec(&steps.pictures)?)?;
        files::write_json(&out.join(ASSESSMENT), &assessment)?;
        Ok(Assessed {
            assessment,
            folder: out.to_owned(),
        })
    }

    /// The data sets of the assessment that is to be replaced. Fails if anything would be lost.
    fn earlier_submission(&self, out: &Path) -> Result<Vec<SubmittedFile>> {
        let (shown, file, submission) = (
            out.display(),
            out.join(ASSESSMENT),
            out.join(submission::FOLDER),
        );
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
        let captures = self
            .request
            .data
            .inputs
            .iter()
            .filter_map(|origin| match origin {
                Origin::Path(path) => Some(path),
                _ => None,
            });
        for input in captures
            .chain(&self.request.restart)
            .chain(&self.request.conditioned)
        {
            let is_inside = input
                .canonicalize()
                .and_then(|input| Ok(input.starts_with(submission.canonicalize()?)));
            ensure!(
                !is_inside.unwrap_or(false),
                "the assessment would write over its input `{}`; choose another `--out`",
                input.display()
            );
        }
        Ok(files::read_json::<Assessment>(&file, SCHEMA_VERSION)?.submission)
    }
}
