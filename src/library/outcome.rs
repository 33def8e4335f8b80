//! What the library returns.

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};
use randlab_core::run::RunFolder;
use randlab_core::{Conclusion, Error};
use randlab_schema::{Manifest, Number, Verdict};

use super::worker::Cancel;

/// The verdict of a run or a study, and its statistics. Displayed, it is the verdict with its reasons.
#[derive(Clone, Debug)]
pub struct Outcome {
    verdict: Verdict,
    headline: String,
    findings: Vec<String>,
    errors: Vec<String>,
    manifests: Vec<Manifest>,
    json: String,
}

/// One statistic of one suite: a row of `summary.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metric<'a> {
    /// The suite's id.
    pub suite: &'a str,
    /// Unique for each suite and engine.
    pub name: &'a str,
    /// The count or measurement, if it has one.
    pub value: Option<f64>,
    /// Its p-value, if it has one.
    pub p_value: Option<f64>,
    /// By the suite's own rule, which a sound source often fails. Rely on the verdict instead.
    pub passed: Option<bool>,
}

impl Outcome {
    pub(super) fn of(conclusion: Conclusion, folder: &Path) -> Result<Self> {
        match conclusion {
            Conclusion::Run(run) => Ok(Self {
                verdict: run.manifest.verdict,
                headline: run.manifest.judgement.headline.clone(),
                findings: run.manifest.judgement.findings.clone(),
                json: serde_json::to_string_pretty(&run.summary)?,
                errors: run.summary.errors,
                manifests: vec![run.manifest],
            }),
            Conclusion::Study(study) => {
                let tested = study.runs.iter().filter(|run| run.alone.is_some());
                let manifests =
                    tested.map(|run| RunFolder::at(folder.join(&run.judged.name)).manifest());
                let failed = study.runs.iter().filter(|run| {
                    run.judged.verdict == Verdict::Fail
                        && (!run.is_mix || study.findings.is_empty())
                });
                let reasons = Vec::from_iter(failed.filter_map(|run| {
                    Some(format!(
                        "{}: {}",
                        run.judged.name,
                        run.alone.as_ref()?.reason.as_ref()?
                    ))
                }));
                Ok(Self {
                    manifests: manifests.collect::<Result<_>>()?,
                    json: serde_json::to_string_pretty(&study)?,
                    verdict: study.verdict,
                    headline: study.headline,
                    findings: study.findings.into_iter().chain(reasons).collect(),
                    errors: study.runs.into_iter().filter_map(|run| run.error).collect(),
                })
            }
            Conclusion::Unfinished(error) => Err(error),
            Conclusion::Detached(_) | Conclusion::OutOfTouch => bail!(
                "there is no verdict yet, and Slurm may still be at work; `--resume` collects the results"
            ),
        }
    }

    /// The answer, which allows for the number of statistics that were looked at.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// What is wrong with the data, in sentences, where that is known.
    pub fn findings(&self) -> &[String] {
        &self.findings
    }

    /// Every statistic of every suite.
    pub fn metrics(&self) -> impl Iterator<Item = Metric<'_>> {
        let results = self.manifests.iter().flat_map(|run| &run.results);
        results.flat_map(|result| {
            result.metrics.iter().map(|metric| Metric {
                suite: result.suite.as_str(),
                name: &metric.name,
                value: metric.value.map(Number::as_f64),
                p_value: metric.p_value,
                passed: metric.passed,
            })
        })
    }

    /// The text of `summary.json` or `study.json`, which have a published schema.
    pub fn summary_json(&self) -> String {
        self.json.clone()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.verdict, self.headline)?;
        let mut lines = self.findings.iter().chain(&self.errors);
        lines.try_for_each(|line| write!(f, "\n{line}"))
    }
}

/// What the command printed of the run, study or assessment in `folder`. `verbose` is `--verbose`.
pub fn table(folder: &Path, verbose: bool) -> Result<String, Error> {
    let text = crate::reports::table(folder, verbose);
    let text = text.map_err(|error| Error::Output(format!("{error:#}")))?;
    Ok(anstream::adapter::strip_str(&text).to_string())
}

/// Writes the tables, figures and methods of the results in `folder` to the folder `out`.
pub fn paper(folder: &Path, out: &Path, cancel: &Cancel) -> Result<(), Error> {
    match randlab_core::paper::export(folder, Some(out), &cancel.0) {
        Err(_) if cancel.0.is_requested() => Err(Error::Cancelled),
        exported => exported
            .map(drop)
            .map_err(|error| Error::Output(format!("{error:#}"))),
    }
}
